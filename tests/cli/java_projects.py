"""Small Java projects for `culprit find`: one library with one bug, under each build tool and
framework.

clamp() returns 11 where it should return 10, on line 10. last() throws on line 16.
"""
import os
import shutil
from pathlib import Path

from support import write_tree

MAIN, TESTS = "src/main/java/com/example/", "src/test/java/com/example/"
LIBRARY = """package com.example;

public class Lib {
    static final int[] LIMITS = {0, 10};

    public static int clamp(int x) {
        if (x < LIMITS[0])
            return 0;
        if (x > LIMITS[1])
            return 11;
        return x;
    }

    public static int last(int[] items) {
        int count = items.length;
        return items[count - 1];
    }
}
"""
CHECKS = {
    "Low": "Lib.clamp(-1) == 0",
    "Crash": "Lib.last(new int[0]) == 0",
    "High": "Lib.clamp(20) == 10",
    "Middle": "Lib.clamp(5) == 5",
}
EXPECTED = {
    "testLow": (True, {4, 7, 8}),
    "testCrash": (False, {4, 15, 16}),
    "testHigh": (False, {4, 7, 9, 10}),
    "testMiddle": (True, {4, 7, 9, 11}),
}

# What each framework imports, and how it marks a test and one that is skipped.
FRAMEWORKS = {
    "junit3": ("junit.framework.*", "junit.framework.Assert", "", None),
    "junit4": ("org.junit.*", "org.junit.Assert", "@Test", "Assume.assumeTrue(false)"),
    "junit5": (
        "org.junit.jupiter.api.*",
        "org.junit.jupiter.api.Assertions",
        "@Test",
        "Assumptions.assumeTrue(false)",
    ),
    "testng": (
        "org.testng.annotations.*",
        "org.testng.Assert",
        "@Test",
        'throw new org.testng.SkipException("")',
    ),
}


def java_class(framework, body, name="LibTest"):
    package, assertions, _, _ = FRAMEWORKS[framework]
    base = "extends TestCase" if framework == "junit3" else ""
    return (
        f"package com.example;\nimport {package};\nimport static {assertions}.*;\n"
        f"public class {name} {base} {{\n{body}\n}}\n"
    )


def usual_tests(framework):
    _, _, mark, skip = FRAMEWORKS[framework]
    tests = [
        f"{mark} public void test{name}() {{ assertTrue({check}); }}"
        for name, check in CHECKS.items()
    ]
    if skip:
        tests.append(f"{mark} public void testSkipped() {{ Lib.clamp(20); {skip}; }}")
    return "\n".join(tests)


def sources(framework, tests=None, library=LIBRARY):
    return {
        MAIN + "Lib.java": library,
        TESTS + "LibTest.java": java_class(framework, tests or usual_tests(framework)),
    }


def class_path(*patterns):
    jars = (jar for pattern in patterns for jar in Path("/usr/share/java").glob(pattern + ".jar"))
    return ":".join(sorted({str(jar.resolve()) for jar in jars}))


JUNIT4 = class_path("junit4", "hamcrest")
RUNNERS = {
    "junit3": (JUNIT4, "junit.textui.TestRunner"),
    "junit4": (JUNIT4, "org.junit.runner.JUnitCore"),
    "junit5": (
        class_path(
            "junit-jupiter-*",
            "junit-platform-[celr]*",
            "opentest4j*",
            "apiguardian-api",
            "picocli",
            "univocity-parsers",
        ),
        "org.junit.platform.console.ConsoleLauncher --scan-classpath out",
    ),
    "testng": (class_path("testng", "jcommander"), "org.testng.TestNG -testclass"),
}


def with_class_path(folder, framework, files=None, javac="javac"):
    """It has its commands in its file of flags."""
    files = files or sources(framework)
    jars, runner = RUNNERS[framework]
    classes = [f"com.example.{Path(path).stem}" for path in files if path.endswith("Test.java")]
    named = {"junit5": "", "testng": ",".join(classes)}.get(framework, " ".join(classes))
    flags = (
        f"--build '{javac} -cp {jars} -d out {' '.join(files)}'\n"
        f"-- java -cp out:{jars} {runner} {named}\n"
    )
    return write_tree(folder, {**files, ".culprit": flags})


def with_maven(folder, framework, surefire=""):
    """Offline, with links to Debian's repository in place of the one that Maven would fill."""
    repository = folder.parent / "repository"
    shutil.copytree("/usr/share/maven-repo", repository, copy_function=os.symlink)
    group, artifact, version = {
        "junit4": ("junit", "junit", "4.x"),
        "junit5": ("org.junit.jupiter", "junit-jupiter-engine", "debian"),
    }[framework]
    plugins = ""
    for name, settings in ("resources", ""), ("compiler", ""), ("surefire", surefire):
        versions = (repository / f"org/apache/maven/plugins/maven-{name}-plugin").iterdir()
        newest = max((path.name.split(".") for path in versions), key=lambda v: [*map(int, v)])
        plugins += f"""<plugin><artifactId>maven-{name}-plugin</artifactId>
          <version>{".".join(newest)}</version><configuration>{settings}</configuration></plugin>"""
    pom = f"""<project><modelVersion>4.0.0</modelVersion>
      <groupId>com.example</groupId><artifactId>lib</artifactId><version>1</version>
      <properties><maven.compiler.source>8</maven.compiler.source>
        <maven.compiler.target>8</maven.compiler.target></properties>
      <dependencies><dependency><groupId>{group}</groupId><artifactId>{artifact}</artifactId>
        <version>{version}</version><scope>test</scope></dependency></dependencies>
      <build><plugins>{plugins}</plugins></build></project>"""
    options = f"--offline\n-Dmaven.repo.local={repository}\n"
    return write_tree(folder, {**sources(framework), "pom.xml": pom, ".mvn/maven.config": options})


def with_gradle(folder):
    build = f"""apply plugin: 'java'
      dependencies {{ testImplementation files('{JUNIT4}'.split(':')) }}"""
    return write_tree(folder, {**sources("junit4"), "build.gradle": build})


def with_ant(folder, fork):
    """As Ant does by default, it keeps no line numbers. It also stops at the first failure."""
    build = f"""<project><target name="test">
      <mkdir dir="out"/>
      <javac srcdir="src/main/java:src/test/java" destdir="out" classpath="{JUNIT4}"
             includeantruntime="no"/>
      <junit fork="{fork}" haltonfailure="yes"><classpath path="out:{JUNIT4}"/>
        <batchtest><fileset dir="src/test/java"/></batchtest></junit>
    </target></project>"""
    return write_tree(folder, {**sources("junit4"), "build.xml": build})

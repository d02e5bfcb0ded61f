"""What tests need besides the program, and what happens where it is missing.

Mark a test with `@pytest.mark.needs("go")` or `@pytest.mark.slow`, or call `need` or `slow` at the
point from which that holds. Import other people's Python modules through `optional`.

scripts/test sets CULPRIT_SUITE. In "core", slow tests and those that lack something are skipped.
In "all", lacking something is a failure, unless CULPRIT_UNAVAILABLE names its package or the build
turned it off. When pytest is run by hand, whatever can run does.
"""
import importlib
import importlib.util
import os
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CULPRIT_BUILD", ROOT / "build"))
SETTINGS = (BUILD / "CMakeCache.txt").read_text().splitlines()
SUITE = os.environ.get("CULPRIT_SUITE")
UNAVAILABLE = os.environ.get("CULPRIT_UNAVAILABLE", "").split()
RUN_BY_ALL = "scripts/test --all"


def is_on(option):
    values = [line.partition("=")[2] for line in SETTINGS if line.startswith(f"{option}:")]
    return any(value.upper() in ("1", "ON", "YES", "TRUE", "Y") for value in values)


SANITIZED = is_on("CULPRIT_SANITIZE")


def programs(*names):
    """A snap does not count, since it has a /tmp of its own."""
    paths = [shutil.which(name) for name in names]
    return all(path and not path.startswith("/snap/") for path in paths)


def modules(*names):
    return all(importlib.util.find_spec(name) for name in names)


def jars(*names):
    return all(Path(f"/usr/share/java/{name}.jar").exists() for name in names)


def headers(*names):
    return all(Path(f"/usr/include/{name}").exists() for name in names)


def built(name):
    return (BUILD / name).exists()


def can_probe():
    """The stand-in for libclang is compiled only where the real thing was not found."""
    return "/no_libclang.c" not in (BUILD / "compile_commands.json").read_text()


class Need(NamedTuple):
    what: str
    is_met: bool
    packages: str  # as scripts/packages.sh names them
    option: str = ""  # of CMake, which turns it off


NEEDS = {
    "libclang": Need("libclang 17 or later", can_probe(), "libclang-N-dev", "CULPRIT_LIBCLANG"),
    "mpi": Need(
        "Open MPI",
        programs("mpirun") and built("support/mpi.so"),
        "libopenmpi-dev openmpi-bin",
        "CULPRIT_MPI",
    ),
    "simde": Need("SIMDe", built("tests/check_emulated"), "libsimde-dev"),
    "arm": Need(
        "a compiler and an emulator for Arm",
        built("tests/check_arm"),
        "gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user",
    ),
    "qemu": Need("qemu", programs("qemu-x86_64"), "qemu-user"),
    "clang": Need("clang", programs("clang", "clang++"), "clang"),
    "meson": Need("Meson and Ninja", programs("meson", "ninja"), "meson ninja-build"),
    "autotools": Need("autotools", programs("autoreconf", "automake"), "autoconf automake"),
    "googletest": Need("GoogleTest", headers("gtest/gtest.h"), "libgtest-dev"),
    "catch2": Need(
        "Catch2", headers("catch2/catch.hpp") or headers("catch2/catch_all.hpp"), "catch2"
    ),
    "doctest": Need("doctest", headers("doctest/doctest.h"), "doctest-dev"),
    "cmocka": Need("cmocka", headers("cmocka.h"), "libcmocka-dev"),
    "check": Need("Check", headers("check.h"), "check"),
    "dpkg": Need("dpkg's tools", programs("dpkg-shlibdeps", "file"), "dpkg-dev file"),
    "man": Need("man", programs("man", "groff"), "man-db"),
    "h5dump": Need("h5dump", programs("h5dump"), "hdf5-tools"),
    "browser": Need(
        "Chromium, its driver and Selenium",
        programs("chromium", "chromedriver") and modules("selenium"),
        "chromium chromium-driver python3-selenium",
    ),
    "libreoffice": Need("LibreOffice", programs("soffice"), "libreoffice-calc-nogui"),
    "go": Need("Go", programs("go"), "golang-go"),
    "nyc": Need("nyc", programs("nyc"), "node-istanbul"),
    "java": Need(
        "a JDK, ASM, JUnit and TestNG",
        built("support/agent.jar") and jars("junit4", "junit-jupiter-api", "testng"),
        "default-jdk-headless libasm-java junit4 junit5 testng",
        "CULPRIT_JAVA",
    ),
    "ant": Need("Ant", programs("ant") and jars("ant-junit4"), "ant ant-optional"),
    "gradle": Need("Gradle", programs("gradle"), "gradle"),
    "maven": Need(
        "Maven and its plugins",
        programs("mvn") and jars("surefire-api"),
        "maven libsurefire-java libmaven-compiler-plugin-java libmaven-resources-plugin-java",
    ),
    "h5py": Need("h5py", modules("h5py"), "python3-h5py"),
    "numpy": Need("NumPy", modules("numpy"), "python3-numpy"),
    "openpyxl": Need("openpyxl", modules("openpyxl"), "python3-openpyxl"),
    "pandas": Need("pandas", modules("pandas"), "python3-pandas"),
    "sklearn": Need("scikit-learn", modules("sklearn"), "python3-sklearn"),
    "pip": Need("pip", modules("pip"), "python3-pip"),
    "latex": Need("LaTeX", programs("latex"), "texlive-latex-base"),
    "poppler": Need("Poppler's tools", programs("pdftotext"), "poppler-utils"),
    "scipy": Need("SciPy", modules("scipy"), "python3-scipy"),
    "selenium": Need("Selenium", modules("selenium"), "python3-selenium"),
}


def need(name):
    what, is_met, packages, option = NEEDS[name]
    if is_met:
        return
    if option and not is_on(option):
        pytest.skip(f"needs {what}, and this build has {option} off")
    lacking = [package for package in packages.split() if package in UNAVAILABLE]
    if lacking:
        pytest.skip(f"needs {what}, and apt offers no usable {lacking[0]} on this system")
    if SUITE == "all":
        pytest.fail(f"needs {what}, which was not found; install {packages}", pytrace=False)
    pytest.skip(f"needs {what} ({RUN_BY_ALL})")


def slow(what="slow", sanitize=True):
    """Give sanitize=False if the time goes to other programs, which the sanitizers do not watch."""
    if SANITIZED and not sanitize:
        pytest.skip(f"{what}, and gains nothing from sanitizers; the plain build's run has it")
    if SUITE == "core":
        pytest.skip(f"{what} ({RUN_BY_ALL})")


class Absent:
    """Stands for a module that is not installed, and ends the first test to use it."""

    def __init__(self, package):
        self._package = package

    def __getattr__(self, name):
        if name.startswith(("_", "pytest")):  # pytest looks for fixtures and marks
            raise AttributeError(name)
        need(self._package)


def optional(module):
    package = module.partition(".")[0]
    return importlib.import_module(module) if NEEDS[package].is_met else Absent(package)

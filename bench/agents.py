"""The studies of docs/java.md and docs/python.md, on a project that you name."""
import argparse
import csv
import os
import random
import shlex
import shutil
import sqlite3
import statistics
import subprocess
import zipfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from measure import BUILD, ROOT, Command, culprit, medians, output, ratio, require, rows, seconds_of

JARS = Path("/usr/share/java")

Cells = set[tuple[str, str]]  # of a test, and a line as FILE:NUMBER


@dataclass
class Project:
    """A copy of the one that was named, and built."""

    folder: Path
    build: str
    test: str
    work: Path

    def shell(self, command: str) -> Command:
        return ["sh", "-c", f"cd {shlex.quote(str(self.folder))} && {command}"]

    def job(self, name: str, *options: object) -> Command:
        return [*culprit(name, self.folder, *options), "--", *shlex.split(self.test)]

    def find(self, *options: object) -> Command:
        return self.job("find", "--reruns", 0, *options)

    def mutate(self, most: int) -> Path:
        folder = self.work / "mutants" / self.folder.name
        shutil.rmtree(folder, ignore_errors=True)
        seconds = seconds_of(self.job("mutate", "--max", most, "-o", folder))
        count = len(mutants_in(folder))
        print(f"{count} mutants in {seconds:.1f} s: {1000 * seconds / count:.0f} ms each")
        return folder


def mutants_in(folder: Path) -> list[dict[str, str]]:
    with open(folder / "mutants.csv") as file:
        return list(csv.DictReader(file))


def cost(project: Project, options: argparse.Namespace) -> None:
    plain = project.shell(f"{project.test} || true")
    times = medians(project.find(), project.find("--clean"), plain, runs=options.runs)
    print(ratio("`find` / the tests alone", times[0], times[2]).row())
    print(ratio("`find --clean` / the tests alone", times[1], times[2]).row())


def our_cells(project: Project) -> tuple[Cells, set[str], set[str], set[str]]:
    """The covered cells, the tests, the lines, and those of them in static initializers."""
    store, text = project.work / "found.h5", project.work / "found"
    shutil.rmtree(text, ignore_errors=True)
    output(project.find("-o", store))
    output(culprit("export", store, "-o", text))
    (version,) = text.iterdir()
    names = (version / "spectra").read_text().splitlines()
    lines = [Path(name).name if ".java:" in name else name for name in names]
    tests = [row.rsplit(",", 2)[0] for row in (version / "tests").read_text().splitlines()[1:]]
    with open(version / "matrix") as matrix:
        cells = {
            (test, line)
            for test, row in zip(tests, matrix)
            for line, cell in zip(lines, row.split())
            if cell == "1"
        }
    places = (version / "source_locations").read_text().splitlines()
    initializers = {line for line, place in zip(lines, places) if place.endswith("<clinit>()")}
    return cells, set(tests), set(lines), initializers


def coverage_cells(project: Project) -> tuple[Cells, set[str]]:
    """The cells of coverage.py, and the lines that it saw run outside any test."""
    flags = "--cov=. --cov-config=/dev/null --cov-context=test --cov-report="
    measured = f"COVERAGE_CORE=ctrace {project.test} {flags}"
    output(project.shell(f"{measured} || true"))
    query = """SELECT context, path, numbits FROM line_bits
               JOIN context ON context.id = context_id JOIN file ON file.id = file_id"""
    cells = {
        (context.rpartition("|")[0], f"{os.path.relpath(path, project.folder)}:{8 * at + bit}")
        for context, path, bits in sqlite3.connect(project.folder / ".coverage").execute(query)
        for at, byte in enumerate(bits)
        for bit in range(8)
        if byte >> bit & 1
    }
    return cells, {line for test, line in cells if not test}


def jacoco_cells(project: Project) -> Cells:
    """The tests must be run by `java -cp CLASSES:JARS org.junit.runner.JUnitCore CLASS...`."""
    words = shlex.split(project.test)
    path, runner = words.index("-cp") + 1, words.index("org.junit.runner.JUnitCore")
    classes, found = words[path].split(":")[0], project.work / "jacoco.tsv"
    jars = (f"{JARS}/{name}.jar" for name in ("org.jacoco.core", "org.jacoco.agent.rt", "asm-all"))
    words[path] = ":".join((words[path], *jars, str(project.work)))
    javac = ["javac", "-cp", words[path], "-d", str(project.work), f"{ROOT}/bench/JacocoRows.java"]
    agent = (
        f"-javaagent:{project.work}/jacoco.jar=output=none,excludes=org.jacoco.*:org.objectweb.*"
    )
    with zipfile.ZipFile(project.work / "jacoco.jar", "w") as jar:  # Debian's jar names no agent
        jar.writestr(
            "META-INF/MANIFEST.MF", "Premain-Class: org.jacoco.agent.rt.internal.PreMain\n"
        )
    words[runner : runner + 1] = agent, "JacocoRows", str(found), classes
    output(project.shell(f"{shlex.join(javac)} && {shlex.join(words)} > /dev/null"))
    pairs = (row.rpartition("\t") for row in found.read_text().splitlines())
    return {(test, line) for test, _, line in pairs}


def agreement(project: Project, options: argparse.Namespace) -> None:
    """Java's files are told apart by their base names."""
    ours, tests, lines, initializers = our_cells(project)
    is_java = any(".java:" in line for line in lines)
    theirs, outside = (jacoco_cells(project), set()) if is_java else coverage_cells(project)
    files = {line.split(":")[0] for line in lines}
    runs = Counter(line for _, line in ours)
    shared = initializers | {line for line in lines if runs[line] == len(tests)}
    require(is_java or bool(outside), "coverage.py recorded no import")
    theirs = {cell for cell in theirs if cell[0] in tests and cell[1].split(":")[0] in files}
    ours, theirs = ({cell for cell in cells if cell[1] not in shared} for cells in (ours, theirs))
    print(f"{len(shared)} lines run on loading, and are left out")
    common = {line for _, line in ours} & {line for _, line in theirs}
    for name, kept in ("all others", None), ("those that both have as code", common):
        a, b = ({c for c in cells if kept is None or c[1] in kept} for cells in (ours, theirs))
        counts = f"{len(a & b)} cells of both, {len(a - b)} only ours, {len(b - a)} only theirs"
        print(f"{name}: {len(a & b) / len(a | b):.2%} agree; {counts}")
    for name, cells in ("ours", ours - theirs), ("theirs", theirs - ours):
        print(f"most often only {name}:", Counter(line for _, line in cells).most_common(12))


def mutants(project: Project, options: argparse.Namespace) -> None:
    """`culprit suites WORK/mutants/*` then compares the criteria."""
    print(output(culprit("suites", project.mutate(options.max))))


def zooming(project: Project, options: argparse.Namespace) -> None:
    folder = project.mutate(3 * options.faults)
    killed = [row["id"] for row in mutants_in(folder) if row["status"] == "killed"]
    strategies = "sfl", "dcc", "auto"
    found = []
    for mutant in random.Random(1).sample(killed, options.faults):
        diff = subprocess.check_output(
            [BUILD / "culprit", "mutate", "-o", folder, "--show", mutant]
        )
        patch = ["patch", "-sp1", "--binary", "-d", str(project.folder)]
        subprocess.run(patch, input=diff, check=True)
        output(project.shell(project.build))
        stores = [project.work / f"{name}.h5" for name in strategies]
        jobs = (project.find("--strategy", s, "-o", store) for s, store in zip(strategies, stores))
        seconds = [seconds_of(job) for job in jobs]
        sizes = [len(rows(culprit("rank", store, "--top", "all"))) for store in stores[:2]]
        found.append([*seconds, *sizes])
        print(mutant, *(f"{figure:.2f}" for figure in found[-1]), flush=True)
        subprocess.run([*patch, "-R"], input=diff, check=True)
    print("| sfl, s | dcc, s | auto, s | sfl's report | dcc's |")
    print("|", " | ".join(f"{statistics.mean(column):.2f}" for column in zip(*found)), "|")


def main() -> None:
    studies = {study.__name__: study for study in (cost, agreement, mutants, zooming)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("project", type=Path)
    parser.add_argument("--build", default="true", help="a command for the shell; it is not timed")
    parser.add_argument("--test", required=True, help="the words that run the tests")
    parser.add_argument("--work", type=Path, default=BUILD / "studies")
    parser.add_argument("--runs", type=int, default=7, help="for cost")
    parser.add_argument("--max", type=int, default=100000, help="for mutants")
    parser.add_argument("--faults", type=int, default=15, help="for zooming")
    options = parser.parse_args()
    work = options.work.resolve()
    project = Project(work / options.project.resolve().name, options.build, options.test, work)
    shutil.rmtree(project.folder, ignore_errors=True)
    shutil.copytree(options.project, project.folder, symlinks=True)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # it would slow only the plain run
    os.environ["XDG_CACHE_HOME"] = str(work / "cache")
    output(project.shell(project.build))
    studies[options.study](project, options)


if __name__ == "__main__":
    main()

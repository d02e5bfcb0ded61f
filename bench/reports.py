"""A text matrix, written again as the coverage tools would have reported it."""
import json
import re
import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.int64]
LINES_PER_FUNCTION = 8


@dataclass(frozen=True)
class Source:
    package: str
    name: str
    lines: tuple[int, ...]
    columns: tuple[int, ...]

    def functions(self) -> range:
        return range(0, len(self.lines), LINES_PER_FUNCTION)

    def path(self, ending: str) -> str:
        return f"{self.package}/{self.name}.{ending}"


class Matrix:
    def __init__(self, version: Path, tests: int | None, repeats: bool) -> None:
        """Unless records may repeat, each test runs a tenth of the lines more, at random."""
        names = (version / "spectra").read_text().split("\n")[:-1]
        text = np.fromfile(version / "matrix", np.uint8).reshape(-1, 2 * len(names) + 2)
        failed = text[:, -2] == ord("-")
        text = text[np.sort(np.argsort(~failed, kind="stable")[:tests])]
        self.failed = text[:, -2] == ord("-")
        self.counts: Counts = (text[:, :-2:2] == ord("1")).astype(np.int64)
        if not repeats:
            random = np.random.default_rng(1)
            more = random.random(self.counts.shape) < 0.1
            self.counts = (self.counts | more) * random.integers(1, 999, self.counts.shape)
        by_class: dict[str, dict[int, int]] = {}
        for column, name in enumerate(names):
            parts = re.split("[#:]", name)
            by_class.setdefault(parts[0].replace("$", "_"), {})[int(parts[-1])] = column
        self.sources = [
            Source(
                ("project." + name).rpartition(".")[0].replace(".", "/"),
                name.rpartition(".")[2],
                tuple(sorted(lines)),
                tuple(lines[line] for line in sorted(lines)),
            )
            for name, lines in sorted(by_class.items())
        ]

    def tallies(self) -> list[tuple[int, int]]:
        """The ef and ep of each line that some failing test ran, sorted."""
        ran = self.counts[:, [c for source in self.sources for c in source.columns]] > 0
        pairs = zip(ran[self.failed].sum(0).tolist(), ran[~self.failed].sum(0).tolist())
        return sorted(pair for pair in pairs if pair[0])

    def records(self, test: int) -> Iterator[tuple[Source, tuple[int, ...]]]:
        row = self.counts[test].tolist()
        for source in self.sources:
            yield source, tuple(row[column] for column in source.columns)


def lcov_record(source: Source, counts: tuple[int, ...]) -> str:
    text = f"SF:{source.path('c')}\n"
    text += "".join(f"FN:{source.lines[i]},function{i}\n" for i in source.functions())
    text += "".join(f"FNDA:{counts[i]},function{i}\n" for i in source.functions())
    text += "".join(f"DA:{line},{count}\n" for line, count in zip(source.lines, counts))
    return f"{text}LF:{len(counts)}\nLH:{sum(map(bool, counts))}\nend_of_record\n"


def go_record(source: Source, counts: tuple[int, ...]) -> str:
    path = source.path("go")
    return "".join(f"{path}:{n}.2,{n}.40 1 {count}\n" for n, count in zip(source.lines, counts))


def jacoco_counters(counts: tuple[int, ...]) -> str:
    ran = sum(map(bool, counts))
    instructions = f'<counter type="INSTRUCTION" missed="0" covered="{sum(counts)}"/>'
    return f'{instructions}<counter type="LINE" missed="{len(counts) - ran}" covered="{ran}"/>'


def jacoco_record(source: Source, counts: tuple[int, ...]) -> str:
    file = f"{source.name}.java"
    text = f'<package name="{source.package}">'
    text += f'<class name="{source.package}/{source.name}" sourcefilename="{file}">'
    for i in source.functions():
        text += f'<method name="method{i}" desc="(J)V" line="{source.lines[i]}">'
        text += f"{jacoco_counters(counts[i:i + LINES_PER_FUNCTION])}</method>"
    text += f'{jacoco_counters(counts)}</class><sourcefile name="{file}">'
    for line, count in zip(source.lines, counts):
        text += f'<line nr="{line}" mi="{0 if count else 3}" ci="{count}" mb="0" cb="0"/>'
    return f"{text}{jacoco_counters(counts)}</sourcefile></package>"


def cobertura_record(source: Source, counts: tuple[int, ...]) -> str:
    lines = "".join(f'<line number="{n}" hits="{c}"/>\n' for n, c in zip(source.lines, counts))
    start = f'<class name="{source.name}" filename="{source.path("py")}" line-rate="0">'
    return f"{start}<methods/><lines>\n{lines}</lines></class>\n"


def gcov_record(source: Source, counts: tuple[int, ...]) -> str:
    lines = [
        {"branches": [], "count": count, "line_number": line, "unexecuted_block": not count}
        for line, count in zip(source.lines, counts)
    ]
    return json.dumps({"lines": lines, "functions": [], "file": source.path("c")})


def istanbul_record(source: Source, counts: tuple[int, ...]) -> str:
    places = [
        {"start": {"line": n, "column": 2}, "end": {"line": n, "column": 9}} for n in source.lines
    ]
    fields = {"statementMap": dict(enumerate(places)), "s": dict(enumerate(counts))}
    return f'"{source.path("js")}":{json.dumps(fields, separators=(",", ":"))}'


Record = Callable[[Source, tuple[int, ...]], str]

# Each file's ending, what comes before, between and after its records, and those.
PER_TEST: dict[str, tuple[str, str, str, str, Record]] = {
    "LCOV": ("info", "TN:\n", "", "", lcov_record),
    "Go": ("out", "mode: count\n", "", "", go_record),
    "JaCoCo": (
        "xml",
        '<?xml version="1.0" encoding="UTF-8"?><report name="p"><sessioninfo id="s"/>',
        "",
        "</report>",
        jacoco_record,
    ),
    "Cobertura": (
        "xml",
        '<coverage line-rate="0"><packages><package name="p"><classes>\n',
        "",
        "</classes></package></packages></coverage>\n",
        cobertura_record,
    ),
    "gcov JSON": ("json", '{"gcc_version": "12", "files": [', ", ", "]}", gcov_record),
    "Istanbul": ("json", "{", ",", "}", istanbul_record),
}


def write_verdicts(folder: Path, matrix: Matrix) -> None:
    rows = (f"t{test},{'fail' if bad else 'pass'}\n" for test, bad in enumerate(matrix.failed))
    (folder / "verdicts.csv").write_text("test,result\n" + "".join(rows))


def write_per_test(folder: Path, matrix: Matrix, name: str) -> Path:
    ending, before, between, after, record = PER_TEST[name]
    remembered = cache(record)
    for test in range(len(matrix.failed)):
        text = between.join(remembered(*pair) for pair in matrix.records(test))
        (folder / f"t{test}.{ending}").write_text(before + text + after)
    write_verdicts(folder, matrix)
    return folder


def write_tcm(folder: Path, matrix: Matrix) -> Path:
    columns = [column for source in matrix.sources for column in source.columns]
    with open(folder / "all.tcm", "w") as file:
        file.write("#tests\n")
        file.writelines(
            f"t{t} {'FAILED' if f else 'PASSED'}\n" for t, f in enumerate(matrix.failed)
        )
        file.write("\n#uuts\n" + "".join(f"line{column}\n" for column in columns) + "\n#matrix\n")
        for row in matrix.counts[:, columns]:
            file.write(" ".join(f"{i} 1" for i in np.flatnonzero(row).tolist()) + "\n")
    return folder / "all.tcm"


def write_csv(folder: Path, matrix: Matrix) -> Path:
    columns = [column for source in matrix.sources for column in source.columns]
    with open(folder / "all.csv", "w") as file:
        file.write(f"test,{','.join(f'line{column}' for column in columns)},result\n")
        for test, row in enumerate(matrix.counts[:, columns]):
            cells = ",".join("1" if count else "0" for count in row.tolist())
            file.write(f"t{test},{cells},{'fail' if matrix.failed[test] else 'pass'}\n")
    return folder / "all.csv"


def write_sqlite(folder: Path, matrix: Matrix) -> Path:
    with sqlite3.connect(folder / "all.coverage") as database:
        database.executescript(
            "create table coverage_schema (version integer);"
            "create table file (id integer primary key, path text);"
            "create table context (id integer primary key, context text);"
            "create table line_bits (file_id integer, context_id integer, numbits blob);"
            "create table arc (file_id integer, context_id integer, fromno integer, tono integer);"
        )
        paths = enumerate(source.path("py") for source in matrix.sources)
        database.executemany("insert into file values (?, ?)", paths)
        for test in range(len(matrix.failed)):
            database.execute("insert into context values (?, ?)", (test, f"t{test}|run"))
            for number, (source, counts) in enumerate(matrix.records(test)):
                if bits := sum(1 << line for line, n in zip(source.lines, counts) if n):
                    row = number, test, bits.to_bytes(bits.bit_length() // 8 + 1, "little")
                    database.execute("insert into line_bits values (?, ?, ?)", row)
    write_verdicts(folder, matrix)
    return folder


def write_contexts(folder: Path, matrix: Matrix) -> Path:
    names = np.array([f"t{test}|run" for test in range(len(matrix.failed))])
    files = {}
    for source in matrix.sources:
        ran_by = (names[matrix.counts[:, column] > 0].tolist() for column in source.columns)
        files[source.path("py")] = {"contexts": dict(zip(source.lines, ran_by))}
    (folder / "all.json").write_text(json.dumps({"meta": {"show_contexts": True}, "files": files}))
    write_verdicts(folder, matrix)
    return folder


WHOLE = {
    "TCM": write_tcm,
    "CSV": write_csv,
    "coverage.py's SQLite": write_sqlite,
    "coverage.py's JSON": write_contexts,
}


def write_reports(folder: Path, matrix: Matrix, name: str) -> Path:
    """Returns the input to give culprit. The files are kept for the next run."""
    done = folder.with_name(folder.name + ".done")
    if not done.exists():
        folder.mkdir(parents=True, exist_ok=True)
        for stale in folder.iterdir():
            stale.unlink()
        path = (
            WHOLE[name](folder, matrix) if name in WHOLE else write_per_test(folder, matrix, name)
        )
        done.write_text(str(path))
    return Path(done.read_text())

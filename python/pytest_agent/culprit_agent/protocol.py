"""The request that culprit has written, and the log that it will read (docs/development.md)."""
from __future__ import annotations

import mmap
import os
import time
from collections import deque
from os import write  # now, since a test may replace it

VERSION = "1"
HITS_VARIABLE = "CULPRIT_HITS"
PLACEHOLDER = "\0culprit's hits"  # stands for them in code until it is loaded
FOLDER = os.environ.get("CULPRIT_RUN", "")


def unescape(field: str) -> str:
    parts = field.split("\\\\")
    return "\\".join(
        p.replace("\\t", "\t").replace("\\n", "\n").replace("\\r", "\r") for p in parts
    )


def escape(field: object) -> str:
    return str(field).replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n")


class Source:
    """Each line has two numbers: for its own probe, and for that of a function that starts there.

    So all processes agree on the numbers, whatever they import.
    """

    def __init__(self, path: str, criteria: str, first_number: int) -> None:
        self.path = path
        self.criteria = criteria
        self.first_number = first_number
        self.replacement: str | None = None  # the file with a mutant's text

    def line_number(self, line: int) -> int:
        return self.first_number + 2 * line

    def function_number(self, line: int) -> int:
        return self.line_number(line) + 1


class Request:
    def __init__(self) -> None:
        self.settings: dict[str, str] = {}
        self.sources: dict[str, Source] = {}
        self.only: dict[str, float] = {}  # with the seconds that each may take
        self.skip: set[str] = set()
        self.operators: set[str] = set()
        self.numbers = 1
        with open(os.path.join(FOLDER, "request"), "rb") as file:
            records = os.fsdecode(file.read()).split("\n")[:-1]
        for record in records:
            kind, value, *rest = map(unescape, record.split("\t"))
            if kind == "file":
                self.sources[value] = Source(value, rest[0], self.numbers)
                self.numbers += 2 * (int(rest[1]) + 1)
            elif kind == "source":
                self.sources[value].replacement = rest[0]
            elif kind == "only":
                self.only[value] = int(rest[1]) / 1000
            elif kind == "skip":
                self.skip.add(value)
            elif kind == "operator":
                self.operators.add(value)
            else:
                self.settings[kind] = value
        if self.settings["protocol"] != VERSION:
            raise RuntimeError("this agent belongs to another culprit; install culprit again")


class Hits(mmap.mmap):
    """A byte for each probe. It is a file, so it outlives a crash and other processes share it."""

    def __reduce__(self) -> str:  # for libraries that pickle a function's code
        return "recorder.hits"


class Trail:
    """Stands in for the hits, and keeps their order. Only a run of failing tests pays for that."""

    def __init__(self, hits: Hits) -> None:
        self.hits = hits
        self.latest: deque[int] = deque(maxlen=4096)

    def __setitem__(self, number: int, value: int) -> None:
        self.hits[number] = value
        self.latest.append(number)

    def __reduce__(self) -> str:
        return "recorder.target"


class Recorder:
    """Its files are made when first needed, since most interpreters run nothing of the project."""

    WINDOW = 2048
    AS_DIGITS = bytes.maketrans(b"\0\1", b"01")

    def __init__(self, request: Request) -> None:
        self.request = request
        self.stem = os.path.join(FOLDER, f"{os.getpid()}-{time.monotonic_ns()}")
        self.is_inside_test = HITS_VARIABLE in os.environ
        self.hits_path = os.environ.get(HITS_VARIABLE, self.stem + ".hits")
        self._hits: Hits | None = None
        self._trail: Trail | None = None
        self._log = -1

    @property
    def hits(self) -> Hits:
        if self._hits is None:
            descriptor = os.open(self.hits_path, os.O_RDWR | os.O_CREAT)
            os.ftruncate(descriptor, self.request.numbers)
            self._hits = Hits(descriptor, self.request.numbers)
            os.close(descriptor)
        return self._hits

    @property
    def target(self) -> Hits | Trail:
        """What probes store into."""
        if self._trail is None and "trails" in self.request.settings:
            self._trail = Trail(self.hits)
        return self._trail or self.hits

    def take_trail(self) -> tuple[object, ...]:
        """A record of the probes that have run since the last call, the latest first."""
        latest = self._trail.latest if self._trail else deque()
        record = ("trail", *dict.fromkeys(reversed(latest.copy())))
        latest.clear()
        return record

    def log(self, *records: tuple[object, ...]) -> None:
        self.log_text(format_records(records))

    def log_text(self, text: str) -> None:
        """In one write, since forked processes and threads share the file."""
        if self._log < 0:
            self._log = os.open(self.stem + ".log", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
            text = "numbering\tpython\n" + text
        write(self._log, text.encode(errors="backslashreplace"))

    def take_hits(self) -> tuple[object, ...]:
        """A record of the probes that have run since the last call."""
        hits = self.hits
        record: list[object] = ["hits"]
        first = hits.find(b"\1", 0)
        while first >= 0:
            window = hits[first : first + self.WINDOW]
            hits[first : first + len(window)] = bytes(len(window))
            record += first, format(int(window.translate(self.AS_DIGITS)[::-1], 2), "x")
            first = hits.find(b"\1", first + len(window))
        return tuple(record)


def format_records(records: tuple[tuple[object, ...], ...]) -> str:
    return "".join("\t".join(map(escape, record)) + "\n" for record in records)


request = Request()
recorder = Recorder(request)

"""Timing whole processes side by side."""
import csv
import io
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"

EVERYTHING = "-f", "all", "--dedup", "both"

Command = Sequence[object]


@dataclass
class Figure:
    job: str
    detail: str
    value: float

    def row(self) -> str:
        return f"| {self.job} | {self.detail} | {self.value:.{2 if self.value < 100 else 0}f} |"


def ratio(job: str, over: float, under: float) -> Figure:
    scale, unit = (1000, "ms") if max(over, under) < 9 else (1, "s")
    return Figure(job, f"{scale * over:.4g} / {scale * under:.4g} {unit}", over / under)


@dataclass
class Rival:
    """Another build of culprit, which takes its turn wherever this one is measured."""

    build: Path | None = None
    figures: list[Figure] = field(default_factory=list)
    copies: set[Path] = field(default_factory=set)

    def version_of(self, command: Command) -> Command | None:
        programs = BUILD / "culprit", BUILD / "bench/bench_stream"
        if not self.build or not any(word in programs for word in command):
            return None
        return [
            self.build / word.relative_to(BUILD)
            if isinstance(word, Path) and word in programs
            else self.readable(word)
            for word in command
        ]

    def readable(self, word: object) -> object:
        """The other build may be too old for our stores, so it gets its own, of format 1."""
        if not isinstance(word, Path) or not word.name.endswith(".format2.h5"):
            return word
        copy = word.with_name(word.name.replace("format2", "rival"))
        if copy not in self.copies:
            output(culprit("merge", word, "-o", copy, "--store-format", 1))
            self.copies.add(copy)
        return copy


rival = Rival()


def describe(command: Command) -> str:
    words = ("/".join(w.parts[-2:]) if isinstance(w, Path) else str(w) for w in command)
    return f"`{' '.join(word for word in words if word != '--quiet')}`"


def culprit(*arguments: object) -> Command:
    return [BUILD / "culprit", *arguments, "--quiet"]


def output(command: Command) -> str:
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    require(result.returncode == 0, f"{command}: {result.stderr}")
    return result.stdout


def rows(command: Command) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(output([*command, "--format", "csv"]))))


def require(holds: bool, what: str) -> None:
    if not holds:
        raise SystemExit(f"a benchmark's result is wrong: {what}")


def seconds_of(command: Command) -> float:
    words = [str(word) for word in command]
    start = time.perf_counter()
    subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def medians(*commands: Command, runs: int = 21) -> list[float]:
    """Seconds for each command. They take turns, after one round that warms the cache."""
    ours: list[list[float]] = [[] for _ in commands]
    theirs: list[list[float]] = [[] for _ in commands]
    for run in range(runs + 1):
        for i, command in enumerate(commands):
            turns = [(command, ours[i])]
            if other := rival.version_of(command):
                # Whichever goes second finds the caches warmer.
                turns.insert(run % 2, (other, theirs[i]))
            for words, taken in turns:
                taken.append(seconds_of(words))
    found = [statistics.median(taken[1:]) for taken in ours]
    for command, own, taken in zip(commands, found, theirs):
        if taken:
            rival.figures.append(ratio(describe(command), own, statistics.median(taken[1:])))
    return found


def peak_of(command: Command) -> tuple[float, float]:
    """A child of Python would inherit Python's own peak."""
    words = ["time", "-f", "%M %e", *map(str, command)]
    result = subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    kibibytes, seconds = result.stderr.split()[-2:]
    return int(kibibytes) * 1024 / 1e6, float(seconds)


def peak_megabytes(command: Command) -> tuple[float, float]:
    """Peak resident memory, and seconds."""
    other = rival.version_of(command)
    their_peak = peak_of(other)[0] if other else 0
    peak, seconds = peak_of(command)
    if other:
        detail = f"{peak:.0f} / {their_peak:.0f} MB"
        rival.figures.append(Figure(describe(command), detail, peak / their_peak))
    return peak, seconds

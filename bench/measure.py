"""Timing whole processes side by side."""
import csv
import io
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"

Command = Sequence[object]


@dataclass
class Figure:
    job: str
    detail: str
    value: float
    at_most: float | None = None
    at_least: float | None = None

    def row(self) -> str:
        target, met = "", True
        if self.at_most is not None:
            target, met = f"≤ {self.at_most:g}", self.value <= self.at_most
        if self.at_least is not None:
            target, met = f"≥ {self.at_least:g}", self.value >= self.at_least
        value = f"{self.value:.{2 if self.value < 100 else 0}f}"
        return f"| {self.job} | {self.detail} | {value} | {target}{'' if met else ', **missed**'} |"


def ratio(job: str, over: float, under: float, **target: float) -> Figure:
    scale, unit = (1000, "ms") if max(over, under) < 9 else (1, "s")
    return Figure(job, f"{scale * over:.4g} / {scale * under:.4g} {unit}", over / under, **target)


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


def medians(*commands: Command, runs: int = 21) -> list[float]:
    """Seconds for each command. They take turns, after one round that warms the cache."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(runs + 1):
        for command, taken in zip(commands, times):
            words = [str(word) for word in command]
            start = time.perf_counter()
            subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken[1:]) for taken in times]


def peak_megabytes(command: Command) -> tuple[float, float]:
    """Peak resident memory, and seconds. A child of Python would inherit Python's own peak."""
    words = ["time", "-f", "%M %e", *map(str, command)]
    result = subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    kibibytes, seconds = result.stderr.split()[-2:]
    return int(kibibytes) * 1024 / 1e6, float(seconds)

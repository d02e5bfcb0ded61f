"""The tables of docs/accuracy.md: what evidence is worth on bugs that its model has not seen.

Each INPUT gets rows of its own, but the models are fitted to all of them.
"""
import argparse
import math
import tempfile
from pathlib import Path

import numpy as np
from measure import ROOT, culprit, medians, ratio, rows
from numpy.typing import NDArray

TOPS = 1, 5, 10
MUTANTS = "mended", "repair"

Chances = dict[str, NDArray[np.float64]]  # of each version: that a fault is in each of the TOPS


def chances_of(row: dict[str, str]) -> NDArray[np.float64]:
    above = int(row["best_rank"]) - 1
    tied = int(row["worst_rank"]) - above
    faulty = round((tied + 1) / (float(row["expected_rank"]) - above) - 1)
    read = (min(max(top - above, 0), tied) for top in TOPS)
    return np.array([1 - math.comb(tied - faulty, n) / math.comb(tied, n) for n in read])


def evaluate(*arguments: object) -> Chances:
    found = rows(culprit("eval", *arguments, "-f", "ochiai", "--per-version"))
    return {row["version"]: chances_of(row) for row in found if row["status"] == "ok"}


def without(features: tuple[str, ...], options: argparse.Namespace) -> Chances:
    flags = "--method", "evidence", "--cross-validate", "--source-root", options.source_root
    with tempfile.NamedTemporaryFile("w") as model:
        print("formula 1", *(f"{name} 0" for name in features), sep="\n", file=model, flush=True)
        return evaluate(*options.inputs, *flags, "--model", model.name)


def gains(better: Chances, worse: Chances, versions: list[str]) -> str:
    """With a 95% bootstrap interval over the versions."""
    differences = np.array([better[version] - worse[version] for version in versions])
    draws = np.random.default_rng(1).integers(len(versions), size=(2000, len(versions)))
    lows, highs = np.percentile(differences[draws].sum(axis=1), [2.5, 97.5], axis=0)
    cells = zip(differences.sum(axis=0), lows, highs)
    return " | ".join(f"{gain:+.1f} ({low:+.0f} to {high:+.0f})" for gain, low, high in cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+", type=Path)
    parser.add_argument("--source-root", default=".")
    options = parser.parse_args()
    plain = evaluate(*options.inputs)
    evidence, everything = without(MUTANTS, options), without((), options)
    for source in options.inputs:
        versions = list(evaluate(source))
        for name, found in ("Ochiai", plain), ("evidence", evidence), ("mutation", everything):
            totals = " | ".join(f"{total:.1f}" for total in np.sum([found[v] for v in versions], 0))
            print(f"| {source.name}, {len(versions)} | {name} | {totals} |", end=" ")
            print(gains(found, plain, versions), "|")
        both = (
            culprit("eval", source, "-f", "ochiai", "--method", m) for m in ("evidence", "plain")
        )
        print(ratio("`eval --method evidence` / `eval`", *medians(*both)).row())

    lines = (ROOT / "engine/evidence/shipped.model").read_text().splitlines()
    for name in (line.split()[0] for line in lines if not line.startswith(("#", "formula"))):
        whole = everything if name in MUTANTS else evidence
        lesser = without((name,) if name in MUTANTS else (name, *MUTANTS), options)
        print(f"| `{name}` | {gains(whole, lesser, list(plain))} |")


if __name__ == "__main__":
    main()

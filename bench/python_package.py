"""The Python package, beside the command and beside numpy. Its times leave out `import`."""
import argparse
import importlib
import statistics
import sys
import time
from collections.abc import Callable, Iterator

import numpy as np
import yardstick
from measure import BUILD, EVERYTHING, Figure, culprit, ratio, require, rows, seconds_of
from numpy.typing import NDArray
from workloads import Workloads


def medians_of_calls(*calls: Callable[[], object], runs: int = 21) -> list[float]:
    taken: list[list[float]] = [[] for _ in calls]
    for _ in range(runs + 1):
        for call, seconds in zip(calls, taken):
            start = time.perf_counter()
            call()
            seconds.append(time.perf_counter() - start)
    return [statistics.median(seconds[1:]) for seconds in taken]


def ochiai_in_numpy(
    matrix: NDArray[np.bool_], failed: NDArray[np.bool_], counter: type = int
) -> NDArray[np.float64]:
    """The scores, in order. A narrow `counter` is quicker, but overflows with many tests."""
    ef, runs = matrix[failed].sum(0, dtype=counter), matrix.sum(0, dtype=counter)
    scores = ef / np.sqrt(np.maximum(failed.sum() * runs.astype(float), 1))
    return np.array(scores[np.argsort(-scores, kind="stable")])


def python(work: Workloads, options: argparse.Namespace) -> Iterator[Figure]:
    sys.path.insert(0, str(BUILD / "python"))
    package = importlib.import_module("culprit")

    store = work.store(work.tree(48, 2000, 20000, 48))
    command = culprit("eval", store, *EVERYTHING)
    expected = [float(row["mfr"]) for row in rows(command)]
    require(list(package.evaluate(store, dedup="both")["mfr"]) == expected, "evaluate")
    times = medians_of_calls(
        lambda: package.evaluate(store, dedup="both"), lambda: seconds_of(command)
    )
    yield ratio("Python's `evaluate` / the command, on the 48 versions", *times)

    matrix = np.array(list(yardstick.rows(5000, 50000, np.random.default_rng(1))))
    failed = np.random.default_rng(2).random(len(matrix)) < 0.01
    scores = package.rank(package.Spectrum(matrix, failed))["score"]
    require(np.allclose(scores, ochiai_in_numpy(matrix, failed)), "the ranking of an array")
    ours, plain, tuned = medians_of_calls(
        lambda: package.rank(package.Spectrum(matrix, failed)),
        lambda: ochiai_in_numpy(matrix, failed),
        lambda: ochiai_in_numpy(matrix, failed, np.uint16),
    )
    yield ratio("numpy / Python's `rank`, of a boolean array of 5,000 × 50,000", plain, ours)
    yield ratio("numpy with 16-bit counters / that `rank`", tuned, ours)

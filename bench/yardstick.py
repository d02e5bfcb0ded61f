"""The fixed workload, and the fastest way found to rank it without culprit.

    yardstick.py DIR    prints the Ochiai ranking of DIR, with tuned numpy and no validation

The matrix imitates a unit-test suite: classes of 100 lines, methods of 10, blocks within methods,
a hot core with a long tail, families of 20 similar tests, about 14% repeated rows and 8% density.
"""
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def rows(tests: int, components: int, rng: np.random.Generator) -> Iterator[NDArray[np.bool_]]:
    """Yield one boolean coverage row per test."""
    line = np.arange(components)
    methods, classes = -(-components // 10), -(-components // 100)
    starts_block = (rng.random(components) < 0.25) | (line % 10 == 0)
    block_of_line = np.cumsum(starts_block) - 1
    method_of_block = (line // 10)[starts_block]
    blocks = len(method_of_block)
    block_odds = np.where((line % 10 == 0)[starts_block], 1, rng.beta(1.2, 0.6, blocks))
    method_odds = rng.beta(2, 1, methods)
    method_odds[::10] = 1
    class_odds = rng.permutation(
        np.minimum(1, (np.arange(1, classes + 1) / (classes * 0.018)) ** -0.85)
    )
    for test in range(tests):
        if test % 20 == 0:
            used = rng.random(classes) < class_odds * rng.uniform(0.8, 2.2)
            used[rng.integers(classes)] = True
            family_methods = used[np.arange(methods) // 10] & (rng.random(methods) < method_odds)
            live = np.flatnonzero(family_methods[method_of_block])
            family_draw = rng.random(len(live))
        if test % 20 == 0 or rng.random() >= 0.15:
            draw = np.where(rng.random(len(live)) < 0.15, rng.random(len(live)), family_draw)
            called = rng.random(methods) < 0.93
            hit = np.zeros(blocks, bool)
            hit[live] = called[method_of_block[live]] & (draw < block_odds[live])
            row = hit[block_of_line]
        yield row


def generate(folder: Path, tests: int, components: int, seed: int = 1) -> None:
    """Write one version. The fault is a line that about 1% of tests run; a third of those fail."""
    folder.mkdir(parents=True, exist_ok=True)
    text = np.full(2 * components + 2, ord(" "), np.uint8)
    text[-2:] = ord("+"), ord("\n")
    runs = np.zeros(components, np.uint32)
    rng = np.random.default_rng(seed)
    with open(folder / "matrix", "wb") as matrix:
        for row in rows(tests, components, rng):
            text[0:-2:2] = row.view(np.uint8) + np.uint8(ord("0"))
            matrix.write(text.data)
            runs += row
    fault = int(np.argmin(np.abs(runs.astype(np.int64) - max(tests // 100, 3))))
    cells = np.memmap(folder / "matrix", np.uint8, "r+", shape=(tests, len(text)))
    cells[np.flatnonzero(cells[:, 2 * fault] == ord("1"))[::3], -2] = ord("-")
    cells.flush()
    names = [f"p$C{i // 100}#m{i // 10 % 10}():{i % 100 + 1}" for i in range(components)]
    (folder / "spectra").write_text("\n".join(names) + "\n")
    (folder / "faults").write_text(names[fault] + "\n")


def rank(folder: Path) -> str:
    names = (folder / "spectra").read_text().split()
    count = len(names)
    runs, ef, failing = np.zeros(count, np.uint32), np.zeros(count, np.uint32), 0
    buffer = np.empty((16, 2 * count + 2), np.uint8)
    with open(folder / "matrix", "rb", buffering=0) as matrix:
        while got := (matrix.readinto(buffer.data) or 0) // buffer.shape[1]:
            hit = (buffer[:got].view("<u2")[:, :count] == 0x2031).view(np.uint8)
            failed = buffer[:got, -2] == ord("-")
            runs += hit.sum(0, dtype=np.uint8)
            if failed.any():
                ef += hit[failed].sum(0, dtype=np.uint8)
                failing += int(failed.sum())
    score = np.divide(ef, np.sqrt(failing * runs.astype(float)), out=np.zeros(count), where=ef > 0)
    values = score.tolist()
    return "".join(
        f"{names[i]},{values[i]!r}\n" for i in np.argsort(-score, kind="stable").tolist()
    )


if __name__ == "__main__":
    sys.stdout.write(rank(Path(sys.argv[1])))

"""The benchmarks' inputs, and numpy's answers for them. Text is generated once and kept."""
import csv
import shutil
import subprocess
from pathlib import Path

import numpy as np
import yardstick
from measure import Command, culprit, output, require, rows


class Workloads:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.imported: set[Path] = set()
        folder.mkdir(parents=True, exist_ok=True)

    def text(self, tests: int, components: int, seed: int = 1) -> Path:
        folder = self.folder / f"text/{tests}x{components}/{seed}"
        if not (folder / "ochiai.csv").exists():
            yardstick.generate(folder, tests, components, seed)
            (folder / "ochiai.csv").write_text(yardstick.rank(folder))
        return folder

    def tree(self, versions: int, tests: int, components: int, different: int) -> Path:
        """Versions that cycle through some different matrices, too far apart to be a family."""
        folder = self.folder / f"tree/{versions}x{tests}x{components}"
        folder.mkdir(parents=True, exist_ok=True)
        for i in range(versions):
            if not (folder / f"v{i}").exists():
                (folder / f"v{i}").symlink_to(self.text(tests, components, 1 + i % different))
        return folder

    def family(self, versions: int, tests: int, components: int) -> Path:
        """Versions of one program. In each, 3% of the tests take other branches, and some fail."""
        folder = self.folder / f"family/{versions}x{tests}x{components}"
        if (folder / f"v{versions - 1}/ochiai.csv").exists():
            return folder
        original = self.text(tests, components)
        text = np.fromfile(original / "matrix", np.uint8).reshape(tests, -1)
        text[:, -2] = ord("+")
        names = (original / "spectra").read_text().split()
        runs = (text[:, :-2:2] == ord("1")).sum(0, dtype=np.int64)
        for i in range(versions):
            rng = np.random.default_rng(i)
            changed = rng.choice(tests, tests * 3 // 100, replace=False)
            rows = text[changed]
            fault = int(rng.integers(components))
            for row in rows:
                for start in rng.integers(components - 10, size=30):
                    row[2 * start : 2 * (start + rng.integers(1, 10)) : 2] ^= 1
            rows[:, 2 * fault] = ord("1")
            rows[::3, -2] = ord("-")
            version = folder / f"v{i}"
            version.mkdir(parents=True, exist_ok=True)
            whole = text.copy()
            whole[changed] = rows
            subprocess.run(
                ["zstd", "-1qfo", version / "matrix.zst"], input=whole.tobytes(), check=True
            )
            shutil.copy(original / "spectra", version)
            (version / "faults").write_text(names[fault] + "\n")
            ran, ran_before = (cells[:, :-2:2] == ord("1") for cells in (rows, text[changed]))
            ef, ran_by = ran[::3].sum(0), runs + ran.sum(0) - ran_before.sum(0)
            scores = ef / np.sqrt(len(ran[::3]) * np.maximum(ran_by, 1))
            lines = (f"{name},{score!r}\n" for name, score in zip(names, scores.tolist()))
            (version / "ochiai.csv").write_text("".join(lines))
        return folder

    def store(self, source: Path, store_format: int = 2) -> Path:
        """Imported afresh in each run, so that it is the work of the program being measured."""
        path = self.folder / f"{source.parent.name}-{source.name}.format{store_format}.h5"
        if path not in self.imported:
            output(culprit("import", source, "-o", path, "--store-format", store_format))
            self.imported.add(path)
        return path

    def packed_bits(self, tree: Path) -> Path:
        """Every version's bits, component-major, in one file compressed at zstd's level 3."""
        path = self.folder / f"{tree.name}.zst"
        if not path.exists():
            parts = []
            for version in sorted(tree.iterdir()):
                width = 2 * len((version / "spectra").read_text().split()) + 2
                cells = np.fromfile(version / "matrix", np.uint8).reshape(-1, width)[:, :-2:2]
                parts.append(np.packbits(np.ascontiguousarray(cells.T) == ord("1"), 1).tobytes())
            subprocess.run(["zstd", "-3", "-q", "-o", path], input=b"".join(parts), check=True)
        return path


def numpy_scores(version: Path) -> dict[str, float]:
    with open(version / "ochiai.csv") as file:
        return {name: float(score) for name, score in csv.reader(file)}


def check_ranking(command: Command, version: Path) -> None:
    expected = numpy_scores(version)
    found = {row["component"]: float(row["score"]) for row in rows(command)}
    agree = all(abs(found[name] - score) < 1e-12 for name, score in expected.items())
    require(agree and len(found) == len(expected), f"the ranking of {version}")


def check_evaluation(store: Path, tree: Path) -> None:
    found = rows(culprit("eval", store, "-f", "ochiai", "--per-version"))
    require(len(found) == len(list(tree.iterdir())), f"the versions of {store}")
    for row in found[:: max(len(found) // 48, 1)]:
        version = tree / row["version"]
        by_name = numpy_scores(version)
        scores = np.array(list(by_name.values()))
        fault = by_name[(version / "faults").read_text().strip()]
        expected = 1 + (scores > fault + 1e-12).sum(), (scores >= fault - 1e-12).sum()
        ranks = row["best_rank"], row["worst_rank"]
        require(row["status"] != "ok" or ranks == tuple(map(str, expected)), f"ranks of {version}")

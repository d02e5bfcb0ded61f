"""The benchmarks on real data: reports, matrices and stores. They come first, as users' jobs do."""
import argparse
import gzip
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from measure import (
    EVERYTHING,
    ROOT,
    Command,
    Figure,
    culprit,
    medians,
    output,
    ratio,
    require,
    rows,
)
from reports import PER_TEST, WHOLE, Matrix, write_reports
from workloads import Workloads


def real_text(work: Workloads, options: argparse.Namespace) -> Path | None:
    if not options.real:
        print("skipped: real matrices need --real", file=sys.stderr)
        return None
    folder = work.folder / "real"
    if not folder.exists():
        output(culprit("export", options.real, "-o", folder))
    return folder


def time_reports(work: Workloads, version: Path, name: str, repeats: bool) -> Figure:
    is_slow = name in PER_TEST and not repeats
    matrix = Matrix(version, 500 if is_slow else None, repeats)
    folder = work.folder / "reports" / version.name / re.sub(r"\W+", "-", f"{name} {repeats:d}")
    source = write_reports(folder, matrix, name)
    rank = culprit("rank", source)
    found = sorted((int(r["ef"]), int(r["ep"])) for r in rows(rank) if r["ef"] != "0")
    require(found == matrix.tallies(), f"the counts of {source}")
    files = sorted(folder.iterdir())
    ours, lines = medians([*rank, "--format", "csv"], ["wc", "-l", *files], runs=5)
    megabytes = sum(path.stat().st_size for path in files) / 1e6
    kind = "" if repeats else ", in which no record repeats"
    job = f"`rank` of {version.name} as {megabytes:.0f} MB of {name}{kind} / `wc -l`"
    return ratio(job, ours, lines)


def reports(work: Workloads, options: argparse.Namespace) -> Iterator[Figure]:
    """Of the largest real matrix."""
    if not (folder := real_text(work, options)):
        return
    largest = max(folder.rglob("matrix"), key=lambda path: path.stat().st_size).parent
    for name in "LCOV", "JaCoCo":
        yield time_reports(work, largest, name, repeats=True)
    for name in *PER_TEST, *WHOLE:
        yield time_reports(work, largest, name, repeats=False)


def matrices(work: Workloads, options: argparse.Namespace) -> Iterator[Figure]:
    if not (folder := real_text(work, options)):
        return
    store = work.store(options.real)
    paths = sorted(folder.rglob("matrix"))
    for row in rows(culprit("info", store)):
        path = next((options.real / row["version"]).glob("matrix*"))
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        cells = int(row["tests"]) * int(row["components"])
        require(round(float(row["density"]) * cells) == data.count(b"1"), f"the density of {path}")
    ranks = [culprit("rank", source, "--format", "csv") for source in (folder, store)]
    require(output(ranks[0]) == output(ranks[1]), "the real rankings")
    imports = culprit("import", folder, "-o", work.folder / "real.h5")
    lines, rank, stored, imported = medians(["wc", "-l", *paths], *ranks, imports)
    name = f"{len(paths)} real matrices"
    yield ratio(f"{name}: `rank` of the text / `wc -l`", rank, lines)
    yield ratio(f"{name}: `rank` of the store / `wc -l`", stored, lines)
    yield ratio(f"{name}: `import` / `wc -l`", imported, lines)
    sizes = sum(path.stat().st_size for path in paths), store.stat().st_size
    detail = f"{sizes[0] / 1e6:.0f} / {sizes[1] / 1e6:.2f} MB"
    yield Figure(f"{name}: the text / the store", detail, sizes[0] / sizes[1])


def both_formats(work: Workloads, source: Path, name: str, *jobs: Command) -> Iterator[Figure]:
    new, old = work.store(source), work.store(source, store_format=1)
    sizes = old.stat().st_size, new.stat().st_size
    detail = f"{sizes[0] / 1e3:,.0f} / {sizes[1] / 1e3:,.0f} kB"
    yield Figure(f"{name}: a store of format 1 / format 2", detail, sizes[0] / sizes[1])
    for job in jobs:
        pair = culprit(*job, old), culprit(*job, new)
        require(output(pair[0]) == output(pair[1]), f"{job} of {name}")
        words = " ".join(map(str, job))
        yield ratio(f"{name}: `{words}` of format 1 / format 2", *medians(*pair))


def stores(work: Workloads, options: argparse.Namespace) -> Iterator[Figure]:
    for path in sorted((ROOT / "datasets/sir").glob("*.h5")):
        yield from both_formats(work, path, f"SIR's {path.stem}", ("eval", *EVERYTHING))
    yield from both_formats(work, ROOT / "datasets/siemens/siemens.tar.zst", "Siemens")
    folder = work.folder / "mutants/all"
    folder.mkdir(parents=True, exist_ok=True)
    for program in sorted(path.parent for path in (ROOT / "datasets/programs").glob("*/universe")):
        if not (folder / f"{program.name}.h5").exists():
            flags = "--source", program / f"{program.name}.c", "--tests", program / "universe"
            made = folder.with_name(program.name)
            output(culprit("mutate", *flags, "--inputs", program, "-o", made))
            (made / "mutants.h5").rename(folder / f"{program.name}.h5")
    count = len(rows(culprit("verify", folder)))
    yield from both_formats(work, folder, f"{count:,} mutants", ("eval", *EVERYTHING))

"""Measures culprit, checks each result, and prints a Markdown table."""
import argparse
import csv
import random
import shlex
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from collection import collection
from measure import (
    BUILD,
    EVERYTHING,
    ROOT,
    Figure,
    culprit,
    medians,
    output,
    peak_megabytes,
    ratio,
    require,
    rival,
    rows,
)
from python_package import python
from real_data import both_formats, matrices, reports, stores
from workloads import Workloads, check_evaluation, check_ranking

SIEMENS = ROOT / "datasets/siemens"


def text(work: Workloads, options: argparse.Namespace) -> Iterator[Figure]:
    version = work.text(5000, 50000)
    store = work.store(version)
    check_ranking(culprit("rank", version), version)
    check_ranking(culprit("rank", store), version)
    times = medians(
        ["wc", "-l", version / "matrix"],
        culprit("rank", version, "--top", "all", "--format", "csv"),
        [sys.executable, ROOT / "bench/yardstick.py", version],
        culprit("import", version, "-o", store),
        culprit("rank", store, "--top", "all", "--format", "csv"),
    )
    lines, rank, numpy, imported, stored = times
    yield ratio("`rank` of 5,000 × 50,000 text / `wc -l`", rank, lines)
    yield ratio("tuned numpy / that `rank`", numpy, rank)
    yield ratio("`import` of that text / `wc -l`", imported, lines)
    yield ratio("tuned numpy / `rank` of its store", numpy, stored)
    sizes = (version / "matrix").stat().st_size, store.stat().st_size
    detail = f"{sizes[0] / 1e6:.0f} / {sizes[1] / 1e6:.2f} MB"
    yield Figure("that text / its store", detail, sizes[0] / sizes[1])
    if options.plot:
        plot(
            options.plot,
            {
                "numpy, from text": numpy,
                "wc -l": lines,
                "culprit, from text": rank,
                "culprit, from its store": stored,
            },
        )


def plot(path: Path, seconds: dict[str, float]) -> None:
    import matplotlib

    matplotlib.use("svg")
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "culprit"})
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(7, 2.3), layout="constrained")
    colours = ["#1f6fb2" if "culprit" in name else "#999999" for name in seconds]
    bars = axes.barh(list(seconds), [1000 * s for s in seconds.values()], color=colours)
    axes.bar_label(bars, fmt="%.0f ms", padding=4)
    axes.set(title="Ranking 5,000 tests × 50,000 lines (500 MB of text)", xticks=[])
    axes.margins(x=0.12)
    axes.invert_yaxis()
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def corpus(work: Workloads, options: argparse.Namespace) -> Iterator[Figure]:
    tree = work.tree(48, 2000, 20000, 48)
    store = work.store(tree)
    check_evaluation(store, tree)
    ours, zstd = medians(
        culprit("eval", store, *EVERYTHING), ["zstd", "-t", work.packed_bits(tree)]
    )
    job = "`eval -f all --dedup both`, 48 of 2,000 × 20,000 / `zstd -t` of their bits"
    yield ratio(job, ours, zstd)


def family(work: Workloads, options: argparse.Namespace) -> Iterator[Figure]:
    tree = work.family(200, 2000, 20000)
    check_evaluation(work.store(tree), tree)
    name = "200 of 2,000 × 20,000 that differ in 3% of their tests"
    yield from both_formats(
        work, tree, name, ("eval", "-f", "ochiai"), ("rank", "--select", "v150")
    )


def siemens(work: Workloads, options: argparse.Namespace) -> Iterator[Figure]:
    store = work.store(SIEMENS / "siemens.tar.zst")
    found = {
        (r["version"], r["formula"], r["dedup"]): (r["best_rank"], r["worst_rank"])
        for r in rows(culprit("eval", store, *EVERYTHING, "--per-version"))
    }
    with open(SIEMENS / "expected.tsv") as file:
        for r in csv.DictReader(file, delimiter="\t"):
            key = (
                f"{r['program']}/{r['version']}",
                r["formula"],
                r["dedup"].replace("original", "none"),
            )
            require(found[key] == (r["best_rank"], r["worst_rank"]), f"the ranks of {key}")
    times = medians(
        culprit("eval", store, *EVERYTHING), ["zstd", "-t", SIEMENS / "siemens.tar.zst"]
    )
    yield ratio("Siemens: `eval -f all --dedup both` of its store / `zstd -t` of its text", *times)


def kernel(work: Workloads, options: argparse.Namespace) -> Iterator[Figure]:
    for line in output([BUILD / "bench/bench_kernel"]).splitlines():
        name, *rates = line.split()
        memory, read, cached, scalar = map(float, rates)
        job = f"{name} count / a bare read, from memory"
        yield Figure(job, f"{memory:.1f} / {read:.1f} GB/s", memory / read)
        job = f"{name} count / scalar POPCNT, in L2"
        yield Figure(job, f"{cached:.1f} / {scalar:.1f} GB/s", cached / scalar)


def threads(work: Workloads, options: argparse.Namespace) -> Iterator[Figure]:
    many, huge = work.tree(480, 2000, 20000, 48), work.text(20000, 200000)
    small = work.store(work.tree(10000, 200, 200, 500))
    check_evaluation(work.store(many), many)
    check_ranking(culprit("rank", work.store(huge)), huge)
    jobs = {
        "`eval` of 480 versions": culprit("eval", work.store(many), *EVERYTHING),
        "`rank` of 20,000 × 200,000 text": culprit("rank", huge),
        "`eval` of its store": culprit("eval", work.store(huge), *EVERYTHING),
        "`eval` of that text among 10,000 small versions": culprit("eval", small, huge),
    }
    for job, command in jobs.items():
        pair = [*command, "--threads", 1], [*command, "--threads", 2]
        require(output(pair[0]) == output(pair[1]), job)
        yield ratio(f"one thread / two: {job}", *medians(*pair, runs=7))
    # Virtual cores may share hardware, so this is the most that any program could get.
    alone = shlex.join(map(str, [*jobs["`eval` of 480 versions"], "--threads", 1]))
    times = medians(*(["sh", "-c", f"{alone} {joint} {alone}; wait"] for joint in ";&"), runs=7)
    yield ratio("the machine's ceiling: two one-thread processes in turn / at once", *times)


def growth(work: Workloads, options: argparse.Namespace) -> Iterator[Figure]:
    versions = work.text(2000, 20000), work.text(20000, 20000), work.text(2000, 200000)
    for version in versions:
        check_ranking(culprit("rank", version), version)
    base, tall, wide = medians(*(culprit("rank", v, "--format", "csv") for v in versions))
    yield ratio("10 × the tests: `rank` of text", tall, base)
    yield ratio("10 × the components: `rank` of text", wide, base)
    paths = [work.store(work.tree(count, 2000, 20000, 48)) for count in (480, 48)]
    times = medians(*(culprit("eval", store, *EVERYTHING) for store in paths), runs=11)
    yield ratio("10 × the versions: `eval`", *times)


def memory(work: Workloads, options: argparse.Namespace) -> Iterator[Figure]:
    path = work.folder / "streamed.h5"
    peak, seconds = peak_megabytes([BUILD / "bench/bench_stream", path, 100000, 1000000, 512])
    job = "peak MB, 512M budget: stream, store and rank 100,000 × 1,000,000"
    yield Figure(job, f"{seconds:.0f} s, a store of {path.stat().st_size / 1e6:.0f} MB", peak)
    huge = work.text(20000, 200000)
    path = work.store(huge)
    jobs = {
        "`import` of 20,000 × 200,000 text": culprit("import", huge, "-o", path),
        "`rank` of its store": culprit("rank", path, "--format", "csv"),
        "`rank` of the text": culprit("rank", huge, "--format", "csv"),
    }
    for job, command in jobs.items():
        peak, seconds = peak_megabytes([*command, "--memory", "128M"])
        yield Figure(f"peak MB, `--memory 128M`: {job}", f"{seconds:.2f} s", peak)
    check_ranking(culprit("rank", path, "--memory", "128M"), huge)


def small(work: Workloads, options: argparse.Namespace) -> Iterator[Figure]:
    trees = work.tree(10000, 200, 200, 500), work.tree(100, 2000, 2000, 100)
    for tree in trees:
        check_evaluation(work.store(tree), tree)
    for formulas in "ochiai", "all":
        times = medians(*(culprit("eval", work.store(t), "-f", formulas) for t in trees))
        job = f"`eval -f {formulas}`: 10,000 of 200 × 200 / 100 of 2,000 × 2,000"
        yield ratio(job, *times)
    paths = work.store(trees[0]), work.store(work.tree(100, 200, 200, 500))
    picks = [culprit("rank", store, "--select", "v77") for store in paths]
    check_ranking(picks[0], trees[0] / "v77")
    yield ratio("`rank --select` among 10,000 versions / among 100", *medians(*picks, runs=101))


def random_expression(generator: random.Random, operations: int) -> str:
    if operations == 0:
        return generator.choice(["ef", "ep", "nf", "np", "ef", "ep", "F", "P", "1", "2"])
    if generator.random() < 0.15:
        return (
            f"{generator.choice(['sqrt', 'abs'])}({random_expression(generator, operations - 1)})"
        )
    left = generator.randrange(operations)
    a, b = (random_expression(generator, n) for n in (left, operations - 1 - left))
    return f"({a}{generator.choice('+-*/')}{b})"


def research(work: Workloads, options: argparse.Namespace) -> Iterator[Figure]:
    store, path = work.store(SIEMENS / "siemens.tar.zst"), work.folder / "population.txt"
    generator = random.Random(1)
    lines = [f"g{i}={random_expression(generator, 15)}\n" for i in range(9999)]
    path.write_text("".join(lines) + "known=ef-ep/(P+1)\n")
    search = culprit("eval", store, "--formula-file", path, "--format", "csv")
    found, (op2,) = rows(search), rows(culprit("eval", store, "-f", "op2"))
    require(len(found) == 10000 and found[-1] == {**op2, "formula": "known"}, "the search")
    times = medians(search, culprit("eval", store, "--format", "csv"), runs=5)
    yield ratio("10,000 formulas of 15 operations / `eval -f all`, on Siemens", *times)

    store = work.store(work.tree(48, 2000, 20000, 48))
    one = culprit("eval", store, "-f", "ochiai", "--sample", 500)
    many = [*one, "--repeat", 100]
    require(rows([*many, "--per-version"])[::100] == rows([*one, "--per-version"]), "the samples")
    yield ratio("100 samples of 500 tests / one, on the 48 versions", *medians(many, one))


def methods(work: Workloads, options: argparse.Namespace) -> Iterator[Figure]:
    version = work.text(5000, 50000)
    plain = culprit("rank", version, "--format", "csv")
    reduced = culprit("rank", version, "--format", "csv", "--method", "reduce")
    suites = culprit("suites", version, "--per-suite")
    ranking = rows(reduced)
    explained = {test for row in ranking for test in row["explains"].split()}
    require(len(explained) == int(ranking[0]["ef"]) + int(ranking[0]["nf"]), "the basis")
    covered = sum(row["ef"] != "0" or row["ep"] != "0" for row in ranking)
    require(
        sum(int(row["adds"]) for row in rows(culprit("suites", version))) == covered, "the suite"
    )
    times = medians(plain, reduced, suites, runs=9)
    yield ratio("`rank --method reduce` / `rank`, on 5,000 × 50,000 text", times[1], times[0])
    yield ratio("25 suites from that text / `rank`", times[2], times[0])


def cluster(work: Workloads, options: argparse.Namespace) -> Iterator[Figure]:
    if not (BUILD / "support/mpi.so").exists():
        return
    store = work.store(work.tree(48, 2000, 20000, 48))
    job = culprit("eval", store, "--sample", 500, "--repeat", 800, "--threads", 1, "--mpi")
    one, two = (
        ["mpirun", "--allow-run-as-root", "--oversubscribe", "-np", n, *job] for n in (1, 2)
    )
    require(output(one) == output(two), "the ranks' output")
    yield ratio("one MPI rank / two, of one thread each", *medians(one, two, runs=3))


Benchmark = Callable[[Workloads, argparse.Namespace], Iterator[Figure]]
BENCHMARKS: list[Benchmark] = [
    reports,
    matrices,
    stores,
    siemens,
    text,
    corpus,
    family,
    kernel,
    threads,
    growth,
    memory,
    small,
    research,
    python,
    collection,
    methods,
    cluster,
]


def main() -> None:
    names = [benchmark.__name__ for benchmark in BENCHMARKS]
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--work", type=Path, default=BUILD / "workloads", help="needs 20 GB")
    parser.add_argument("--real", type=Path, help="a folder of real versions, such as Defects4J's")
    parser.add_argument("--plot", type=Path, help="an SVG file to draw the first figures in")
    parser.add_argument("--against", type=Path, help="another build folder, to measure beside ours")
    options = parser.parse_args()
    rival.build = options.against and options.against.resolve()
    work = Workloads(options.work.resolve())
    print("| job | measured | result |\n|---|--:|--:|")
    for benchmark in BENCHMARKS:
        if benchmark.__name__ in options.only:
            for figure in benchmark(work, options):
                print(figure.row(), flush=True)
    if rival.figures:
        print("\n| command | this build / the other | ratio |\n|---|--:|--:|")
        print("\n".join(figure.row() for figure in rival.figures))


if __name__ == "__main__":
    main()

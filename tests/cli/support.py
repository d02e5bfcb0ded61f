"""Running the real program, and making small inputs for it."""
import csv
import io
import os
import re
import subprocess
from pathlib import Path

import pytest
from needs import BUILD, ROOT, SANITIZED, need

PROGRAM = BUILD / "culprit"
MID = ROOT / "datasets/mid"
SIEMENS = ROOT / "datasets/siemens"

# Data that may not be redistributed. Tests on it skip where it is absent.
OUTSIDE = Path(os.environ.get("CULPRIT_DATA", ROOT.parent / "shared/data"))
needs_outside_data = pytest.mark.skipif(
    not OUTSIDE.is_dir(), reason="set CULPRIT_DATA to the folder of third-party data"
)
not_sanitized = pytest.mark.skipif(SANITIZED, reason="does not work under the sanitizers")

# A sanitizer's report must not be mistaken for a refusal of bad input.
# GCC 12's __tls_get_addr interceptor can misread the bounds of libclang's thread-local data, and
# the leak check then crashes (google/sanitizers#1322). Doing without it hides no leak.
os.environ["ASAN_OPTIONS"] = "exitcode=99:allocator_may_return_null=1:intercept_tls_get_addr=0"
os.environ["UBSAN_OPTIONS"] = "exitcode=99"
os.environ["LSAN_OPTIONS"] = f"suppressions='{ROOT}/tests/leaks.supp':print_suppressions=0"


def run(*arguments, status=0, prefix=(), **options):
    command = [*prefix, PROGRAM, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, timeout=120, **options)
    result.stdout = result.stdout.decode(errors="surrogateescape")
    result.stderr = result.stderr.decode(errors="surrogateescape")
    if "probing needs libclang" in result.stderr:
        need("libclang")
    assert status is None or result.returncode == status, result.stderr
    return result


def table(*arguments, **options):
    text = run(*arguments, "--format", "csv", **options).stdout
    return list(csv.DictReader(io.StringIO(text, newline="")))


def refusal(*arguments, status=1, **options):
    """The message of a command that must fail and print no results."""
    result = run(*arguments, status=status, **options)
    assert result.stdout == ""
    return result.stderr


def read_tsv(path):
    with open(path) as file:
        return list(csv.DictReader(file, delimiter="\t"))


def write_files(folder, **files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def write_version(folder, rows, names=None, **files):
    """Rows are written like "101-"."""
    names = names or [f"a.c#{i + 1}" for i in range(len(rows[0]) - 1)]
    matrix = "".join(" ".join(row) + "\n" for row in rows)
    return write_files(folder, matrix=matrix, spectra="\n".join(names) + "\n", **files)


def random_rows(random, tests, components):
    return [
        format(random.getrandbits(components), f"0{components}b") + random.choice("+++-")
        for _ in range(tests)
    ]


def write_family(folder, random, versions, tests, components):
    """Versions in which a few tests run one line more or less, or other lines altogether."""
    usual, written = random_rows(random, tests, components), {}
    for number in range(versions):
        rows = list(usual)
        for test in random.sample(range(tests), tests // 20):
            at = random.randrange(components)
            near = rows[test][:at] + "10"[int(rows[test][at])] + rows[test][at + 1 : -1] + "-"
            rows[test] = near if test % 2 else random_rows(random, 1, components)[0]
        write_version(folder / f"v{number}", rows, faults="a.c#1\n")
        written[f"v{number}"] = rows
    return written


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


def run_script(script, folder):
    """Runs commands from the docs, with the program on the PATH."""
    environment = {**os.environ, "PATH": f"{BUILD}:/usr/bin:{os.environ['PATH']}"}
    result = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def usable_kernels():
    settings = {row["setting"]: row["value"] for row in table("info", "--machine")}
    return settings["usable_kernels"].split()


def write_tree(folder, files):
    for name, content in files.items():
        write_files((folder / name).parent, **{(folder / name).name: content})
    return folder


def sheet(*rows):
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_ALL).writerows(rows)
    return out.getvalue()


def coverage_in(store, folder, version):
    """Each test's verdict and the set of components that it ran."""
    run("export", store, "-o", folder)
    place = folder / version
    names = (place / "spectra").read_text().splitlines()
    tests = [line.rsplit(",", 2)[0] for line in (place / "tests").read_text().splitlines()[1:]]
    rows = [line.split() for line in (place / "matrix").read_text().splitlines()]
    return {
        test: (row[-1] == "+", {name for name, cell in zip(names, row) if cell == "1"})
        for test, row in zip(tests, rows)
    }

"""The installed library, package files and .deb, used as an outsider would."""
import os
import re
import shutil
import subprocess
import sys

import pytest
from needs import need
from support import BUILD, ROOT, not_sanitized, table

pytestmark = not_sanitized
EXPECTED = "mid.c:7 1.333\nmid.c:6 1.048\nmid.c:4 0.875\nthe fault has rank 1\n"


def output(*command, **options):
    return subprocess.check_output(list(map(str, command)), text=True, **options)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    output("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def test_the_example_builds_with_pkg_config(prefix, tmp_path):
    (description,) = prefix.rglob("culprit.pc")
    environment = build_against(prefix, ROOT / "examples/mid.c", tmp_path)
    assert output("./a.out", cwd=tmp_path, env=environment) == EXPECTED
    assert table("eval", tmp_path / "mid.h5", "-f", "ochiai")[0]["top1"] == "1"
    plugins = output("pkg-config", "--variable=plugindir", description).strip()
    assert os.listdir(plugins) == ["libculprit_h5zstd.so"]


def test_the_example_builds_with_cmake_as_cxx(prefix, tmp_path):
    output("cmake", "-S", ROOT / "tests/consumer", "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    output("cmake", "--build", tmp_path)
    assert output("./mid", cwd=tmp_path) == EXPECTED


def build_against(prefix, source, folder, *flags):
    (description,) = prefix.rglob("culprit.pc")
    found = output("pkg-config", "--cflags", "--libs", description).split()
    strict = "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"
    output("cc", *strict, *flags, source, *found, cwd=folder)
    return {**os.environ, "LD_LIBRARY_PATH": str(description.parents[1])}


def test_the_benchmark_example_prints_what_the_manual_s_commands_do(prefix, tmp_path):
    environment = build_against(prefix, ROOT / "examples/benchmark.c", tmp_path)
    archive = ROOT / "datasets/siemens/siemens.tar.zst"
    printed = output("./a.out", archive, cwd=tmp_path, env=environment).splitlines()
    verdicts = [line for line in printed if line.startswith(("mine beats", "mine loses"))]
    assert verdicts == [
        "mine beats ochiai",
        "mine beats dstar2",
        "mine loses to op2",
        "mine beats tarantula",
    ]

    shell = tmp_path / "shell"
    shell.mkdir()
    (shell / "datasets").symlink_to(ROOT / "datasets")
    manual = (ROOT / "docs/benchmarking.md").read_text()
    script = "".join(re.findall(r"```sh\n(.*?)```", manual, re.DOTALL))
    path = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"}
    expected = output("sh", "-ec", script, cwd=shell, env=path).splitlines()
    assert [line for line in printed if line not in verdicts] == expected
    assert (tmp_path / "significance.tex").read_text() == (shell / "significance.tex").read_text()


def test_a_program_built_against_the_first_header_still_runs(prefix, tmp_path):
    first = ROOT / "tests/releases/0.1.0"
    environment = build_against(prefix, first / "mid.c", tmp_path, "-I", first)
    assert output("./a.out", cwd=tmp_path, env=environment) == EXPECTED


def test_the_public_headers_are_cxx_too(prefix, tmp_path):
    source = "#include <culprit/study.h>\nculprit_input input = CULPRIT_INPUT_INIT;\n"
    source += "culprit_output output = CULPRIT_OUTPUT_INIT;\n"
    flags = "-std=c++11", "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only"
    output("c++", *flags, "-I", prefix / "include", "-x", "c++", "-", input=source)


def test_the_library_exports_the_released_functions_and_no_others():
    exported = output(
        "nm", "-D", "--defined-only", "--format=just-symbols", BUILD / "libculprit.so"
    )
    header = "".join(path.read_text() for path in (ROOT / "include").rglob("*.h"))
    released = (ROOT / "tests/public_symbols.txt").read_text().split()
    assert (
        sorted(exported.split())
        == sorted(set(re.findall(r"CULPRIT_API[^;(]*(culprit_\w+)\(", header)))
        == released
    )


def use_every_part(root, folder):
    program, median = root / "bin/culprit", root / "share/doc/culprit/examples/median"
    shutil.copytree(median, folder := folder / "work")
    output(program, "import", root / "share/doc/culprit/datasets/mid", "-o", "mid.h5", cwd=folder)
    assert ",1," in output(program, "eval", "mid.h5", "-f", "ochiai", "--format", "csv", cwd=folder)
    output(program, "report", "mid.h5", "-o", "mid.html", cwd=folder)
    assert "mid.c#7" in (folder / "mid.html").read_text()
    need("libclang")
    flags = "--build", "gcc mid.c -o mid", "--program", "mid", "--tests", "tests.csv"
    assert "mid.c:11 " in output(program, "run", *flags, "--top", 1, cwd=folder)


def rank_from_python(site):
    need("pandas")
    script = f"import culprit; print(culprit.rank('{ROOT}/datasets/mid').component[0])"
    assert output(sys.executable, "-Bc", script, cwd=site) == "mid.c#7\n"


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
@pytest.mark.needs("pip")
@pytest.mark.slow
def test_pip_installs_from_a_git_url(tmp_path):
    flags = "--quiet", "--no-index", "--no-deps", "--target", tmp_path
    quick = {**os.environ, "CMAKE_BUILD_TYPE": "None"}
    output(sys.executable, "-m", "pip", "install", *flags, f"git+{ROOT.as_uri()}", env=quick)
    rank_from_python(tmp_path)


@pytest.mark.needs("dpkg")
def test_the_deb_works_without_the_checkout(tmp_path):
    output("cpack", "--config", BUILD / "CPackConfig.cmake", cwd=tmp_path)
    (package,) = tmp_path.glob("*.deb")
    assert "libzstd" in output("dpkg-deb", "--field", package, "Depends")
    output("dpkg-deb", "--extract", package, tmp_path / "root")
    use_every_part(tmp_path / "root/usr", tmp_path)
    rank_from_python(tmp_path / "root/usr/lib/python3/dist-packages")


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
@pytest.mark.slow
def test_a_clone_installs_and_works_once_it_is_removed(tmp_path):
    output("git", "clone", "--quiet", ROOT.as_uri(), clone := tmp_path / "clone")
    quick = "-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_C_FLAGS_DEBUG=", "-DCULPRIT_TESTS=OFF"
    output("cmake", "-S", clone, "-B", clone / "build", *quick, "-DCULPRIT_MPI=OFF")
    output("cmake", "--build", clone / "build", "--parallel", os.cpu_count())
    output("cmake", "--install", clone / "build", "--prefix", tmp_path / "root")
    shutil.rmtree(clone)
    result = subprocess.run(
        [tmp_path / "root/bin/culprit", "eval", "x", "--mpi"], capture_output=True
    )
    assert result.returncode == 1 and b"built without MPI" in result.stderr
    use_every_part(tmp_path / "root", tmp_path)


@pytest.mark.needs("man")
def test_the_man_page_and_completion(prefix):
    page = subprocess.run(
        ["man", "--warnings", "-l", prefix / "share/man/man1/culprit.1"],
        capture_output=True,
        text=True,
    )
    assert page.stderr == "" and "--from-results" in page.stdout

    def complete(*words):
        script = 'source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); '
        script += f'_culprit x "{words[-1]}" "{words[-2]}"; echo "${{COMPREPLY[@]}}"'
        return output(
            "bash", "-c", script, prefix / "share/bash-completion/completions/culprit", *words
        ).split()

    assert complete("culprit", "r") == ["run", "rank", "report"]
    assert complete("culprit", "rank", "--dist") == ["--distinct"]
    assert complete("culprit", "eval", "--dedup", "") == ["none", "distinct", "both"]
    assert complete("culprit", "rank", "a") == []

"""The installed library, package files and .deb, used as an outsider would."""
import os
import re
import shutil
import subprocess

import pytest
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
    flags = output("pkg-config", "--cflags", "--libs", description).split()
    output(
        "cc",
        "-std=c99",
        "-Wall",
        "-Wextra",
        "-pedantic",
        "-Werror",
        ROOT / "examples/mid.c",
        *flags,
        cwd=tmp_path,
    )
    environment = {**os.environ, "LD_LIBRARY_PATH": str(description.parents[1])}
    assert output("./a.out", cwd=tmp_path, env=environment) == EXPECTED
    assert table("eval", tmp_path / "mid.h5", "-f", "ochiai")[0]["top1"] == "1"
    plugins = output("pkg-config", "--variable=plugindir", description).strip()
    assert os.listdir(plugins) == ["libculprit_h5zstd.so"]


def test_the_example_builds_with_cmake_as_cxx(prefix, tmp_path):
    output("cmake", "-S", ROOT / "tests/consumer", "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    output("cmake", "--build", tmp_path)
    assert output("./mid", cwd=tmp_path) == EXPECTED


def test_the_library_exports_the_released_functions_and_no_others():
    exported = output(
        "nm", "-D", "--defined-only", "--format=just-symbols", BUILD / "libculprit.so"
    )
    header = (ROOT / "include/culprit.h").read_text()
    released = (ROOT / "tests/public_symbols.txt").read_text().split()
    assert (
        sorted(exported.split()) == sorted(set(re.findall(r"(culprit_\w+)\(", header))) == released
    )


def test_the_deb_works_without_the_checkout(tmp_path):
    output("cpack", "--config", BUILD / "CPackConfig.cmake", cwd=tmp_path)
    (package,) = tmp_path.glob("*.deb")
    assert "libzstd" in output("dpkg-deb", "--field", package, "Depends")
    output("dpkg-deb", "--extract", package, tmp_path / "root")
    usr = tmp_path / "root/usr"
    output(
        usr / "bin/culprit",
        "import",
        usr / "share/doc/culprit/datasets/mid",
        "-o",
        tmp_path / "mid.h5",
    )
    assert "mid.c#7" in output(usr / "bin/culprit", "rank", tmp_path / "mid.h5", "--top", 1)


def test_an_installed_copy_builds_and_runs_a_project(prefix, tmp_path):
    shutil.copytree(ROOT / "examples/median", tmp_path, dirs_exist_ok=True)
    flags = "--build", "gcc mid.c -o mid", "--program", "mid", "--tests", "tests.csv"
    assert "mid.c:11 " in output(prefix / "bin/culprit", "run", *flags, "--top", 1, cwd=tmp_path)

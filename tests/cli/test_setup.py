"""The choice of packages on several systems, whose apt is played by small scripts, and the rules
for skipping."""
import os
import platform
import re
import shutil
import subprocess
import sys

import pytest
from needs import NEEDS
from support import BUILD, ROOT, not_sanitized, write_files

# The files `offered` and `installed` have a package and its version on each line.
FAKES = {
    "id": 'echo "$USER_ID"',
    "uname": "echo x86_64",
    "nproc": "echo 1",
    "cmake": 'echo "cmake $*" >>log',
    "ctest": "exit 9",
    "sudo": 'echo sudo >>log; exec "$@"',
    "dpkg-query": 'sed -n "s/^$4 /installed /p" installed | grep .',
    "apt-get": """
        echo "apt-get $*" >>log
        if [ "$1" = update ]; then [ -e offline ] || cp offered lists; exit 0; fi
        for word; do
            case $word in install | -*) continue ;; esac
            grep "^$word [0-9]" lists >>installed || exit 100
        done""",
    "apt-cache": """
        case $1:$2 in
        pkgnames:*) cat lists installed | cut -d ' ' -f 1 | grep "^$2" ;;
        policy:) [ ! -s lists ] || echo ' 500 file:/archive stable/main amd64 Packages' ;;
        policy:*) sed -n "s/^$2 /$2:\\n  Candidate: /p" lists ;;
        esac
        exit 0""",
}
REAL_TOOLS = "bash", "cat", "cp", "cut", "dirname", "env", "grep", "sed", "sort", "tr"

EVERYWHERE = """ant ant-optional clang cmake default-jdk-headless dpkg-dev file g++ gcc
    gcc-aarch64-linux-gnu git golang-go hdf5-tools junit4 libarchive-dev libc6-dev
    libc6-dev-arm64-cross libcunit1-dev libexpat1-dev libhdf5-dev libhwloc-dev
    liblzma-dev libomp-dev libopenmpi-dev libreoffice-calc libsimde-dev libsqlite3-dev
    libxlsxwriter-dev libxxhash-dev libyajl-dev libzstd-dev make man-db node-istanbul openmpi-bin
    patch pkg-config procps python3 python3-h5py python3-numpy python3-openpyxl python3-pytest
    python3-pytest-xdist python3-scipy python3-selenium qemu-user time
    universal-ctags zlib1g-dev zstd
    autoconf automake catch2 check doctest-dev libcmocka-dev libgtest-dev meson ninja-build
    gradle junit5 libasm-java libmaven-compiler-plugin-java libmaven-resources-plugin-java
    libsurefire-java maven testng
    libcairo2-dev poppler-utils python3-pandas python3-pip python3-sklearn texlive-latex-base"""
SNAPS = {"chromium": "(none)", "chromium-driver": "(none)", "chromium-browser": "2:1snap1-0ubuntu2"}
NEWER = "libclang-rt-dev libreoffice-calc-nogui libclang-17-dev libclang-19-dev libclang-18-dev"
SYSTEMS = {
    "ubuntu22.04": ("libclang-14-dev libclang-15-dev libclang-common-14-dev", SNAPS),
    "ubuntu24.04": (f"libclang-16-dev libclang-20-dev {NEWER}", SNAPS),
    "debian13": (f"chromium chromium-driver {NEWER}", {}),
}


class System:
    """A new machine, with a copy of the scripts and no lists of packages yet."""

    def __init__(self, folder, name, user_id=0, changes=()):
        self.folder, self.user_id = folder, user_id
        names, versions = SYSTEMS[name]
        offered = {**dict.fromkeys(f"{EVERYWHERE} {names}".split(), "1.0"), **versions}
        offered.update(changes)
        lines = "".join(f"{name} {version}\n" for name, version in offered.items())
        write_files(folder, offered=lines, lists="", installed="", log="")
        shutil.copytree(ROOT / "scripts", folder / "scripts")
        write_files(
            folder / "bin", **{name: f"#!/bin/sh\n{text}\n" for name, text in FAKES.items()}
        )
        for fake in (folder / "bin").iterdir():
            fake.chmod(0o755)
        for tool in REAL_TOOLS:
            (folder / "bin" / tool).symlink_to(shutil.which(tool))

    def shell(self, script):
        """Only the fakes and REAL_TOOLS are on the PATH, so the real apt is out of reach."""
        (self.folder / "log").write_text("")
        environment = {"PATH": str(self.folder / "bin"), "USER_ID": str(self.user_id)}
        command = [self.folder / "bin/bash", "-c", script]
        return subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True
        )

    def test(self, options=""):
        """The messages of scripts/test, which gets as far as ctest."""
        result = self.shell(f"scripts/test {options}")
        assert result.returncode == 9, result.stderr
        return result.stderr

    def log(self):
        return (self.folder / "log").read_text()

    def installed(self, pattern=""):
        names = (self.folder / "installed").read_text().split()[::2]
        return sorted(name for name in names if re.search(pattern, name))


@pytest.mark.parametrize(
    "name, libclang",
    [("ubuntu22.04", []), ("ubuntu24.04", ["libclang-20-dev"]), ("debian13", ["libclang-19-dev"])],
)
@pytest.mark.slow(sanitize=False)
def test_the_core_takes_the_newest_libclang_and_nothing_heavy(tmp_path, name, libclang):
    system = System(tmp_path, name)
    messages = system.test()
    assert system.installed("clang") == libclang
    assert ("cannot probe C programs" in messages) == (not libclang)
    assert system.installed("chromium|selenium|office|qemu|aarch64|mpi|jdk|golang|node") == []
    assert "sudo" not in system.log()


@pytest.mark.parametrize(
    "name, office, browser",
    [
        ("ubuntu22.04", "libreoffice-calc", []),
        ("ubuntu24.04", "libreoffice-calc-nogui", []),
        ("debian13", "libreoffice-calc-nogui", ["chromium", "chromium-driver"]),
    ],
)
@pytest.mark.slow(sanitize=False)
def test_all_installs_what_is_offered_and_only_once(tmp_path, name, office, browser):
    system = System(tmp_path, name, user_id=1000)
    messages = system.test("--all -DCULPRIT_WERROR=ON")
    assert (system.installed("office"), system.installed("chromium")) == ([office], browser)
    assert ("no usable chromium," in messages) == (not browser)
    assert system.log().count("sudo\napt-get") == system.log().count("apt-get") == 2
    assert "-DCULPRIT_WERROR=ON" in system.log() and "--all" not in system.log()
    system.test("--all")
    assert "sudo" not in system.log()


def test_a_stub_for_a_snap_is_reported_as_unavailable(tmp_path):
    system = System(tmp_path, "ubuntu24.04", changes={"chromium": "2:1snap1-0ubuntu2"})
    script = "source scripts/packages.sh; require_packages 'chromium?' make; echo ${unavailable[*]}"
    assert (system.shell(script).stdout, system.installed()) == ("chromium\n", ["make"])


@pytest.mark.slow(sanitize=False)
def test_an_installed_alternative_is_kept(tmp_path):
    system = System(tmp_path, "debian13")
    write_files(tmp_path, installed="libclang-17-dev 1.0\nlibreoffice-calc 1.0\n")
    system.test("--all")
    assert system.installed("libclang|office") == ["libclang-17-dev", "libreoffice-calc"]


@pytest.mark.parametrize(
    "name, runtime", [("ubuntu22.04", "libclang-common-14-dev"), ("debian13", "libclang-rt-dev")]
)
def test_the_fuzzers_runtime(tmp_path, name, runtime):
    system = System(tmp_path, name)
    system.shell('source scripts/packages.sh; require_packages "${fuzz_packages[@]}"')
    assert system.installed("libclang") == [runtime]


@pytest.mark.parametrize(
    "trouble, message",
    [
        ("sed -i /libhdf5/d offered", "apt does not offer libhdf5-dev."),
        (": >offline", "could not fetch its lists"),
        ("cp offered lists", "As root, run: apt-get update && apt-get install gcc"),
    ],
)
def test_what_stops_the_script_is_explained(tmp_path, trouble, message):
    system = System(tmp_path, "debian13", user_id=1000)
    system.shell(trouble)
    if "As root" in message:
        (tmp_path / "bin/sudo").unlink()
    result = system.shell("scripts/demo")
    assert result.returncode == 1 and message in result.stderr
    assert system.installed() == [] and "cmake" not in system.log()


@pytest.mark.slow(sanitize=False)
def test_all_installs_each_package_that_a_test_needs(tmp_path):
    system = System(tmp_path, "debian13")
    system.test("--all")
    needed = {name for entry in NEEDS.values() for name in entry.packages.split()}
    assert needed - set(system.installed()) == {"libclang-N-dev"}


@pytest.mark.parametrize(
    "suite, unavailable, status, message",
    [
        ("core", "", 0, "scripts/test --all installs what 1 of these need, and runs them."),
        ("all", "", 1, "needs Go, which was not found; install golang-go"),
        ("all", "ant golang-go", 0, "needs Go, and apt offers no usable golang-go"),
    ],
)
def test_a_missing_tool(tmp_path, suite, unavailable, status, message):
    write_files(tmp_path, **{"test_x.py": "import needs\ndef test_x(): needs.need('go')\n"})
    environment = {
        "PATH": str(tmp_path),
        "PYTHONPATH": os.pathsep.join([str(ROOT / "tests/cli"), *sys.path]),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "CULPRIT_BUILD": str(BUILD.resolve()),
        "CULPRIT_SUITE": suite,
        "CULPRIT_UNAVAILABLE": unavailable,
    }
    command = [sys.executable, "-B", "-m", "pytest", "-p", "conftest"]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert result.returncode == status and message in result.stdout


ON_X86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="this CPU is not x86-64")


@not_sanitized
@pytest.mark.parametrize(
    "program",
    [
        pytest.param("check_emulated", marks=pytest.mark.needs("simde")),
        pytest.param("check_arm", marks=[ON_X86, pytest.mark.needs("arm")]),
    ],
)
def test_ctest_runs_the_emulated_kernels(program):
    """CTest gives no reason for a skip, and never fails for one. The marks here do both."""
    assert f"/{program}" in (BUILD / "tests/CTestTestfile.cmake").read_text()

import signal
import subprocess
from collections import Counter

import pytest
from browser import browser, chromium  # noqa: F401
from needs import RUN_BY_ALL, need, slow
from support import SIEMENS, run

# A shell's background jobs ignore Ctrl-C, and culprit would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_runtest_setup(item):
    for mark in item.iter_markers("slow"):
        slow(**mark.kwargs)
    for mark in item.iter_markers("needs"):
        for name in mark.args:
            need(name)


def pytest_terminal_summary(terminalreporter):
    """Lists the reasons for skipping, each with its number of tests and their files."""
    counts, files = Counter(), {}
    for report in terminalreporter.stats.get("skipped", []):
        reason = report.longrepr[2].replace("Skipped: ", "", 1)
        counts[reason] += 1
        files.setdefault(reason, set()).add(report.nodeid.split("::")[0].split("/")[-1])
    if counts:
        terminalreporter.section("skipped")
    for reason, count in sorted(counts.items()):
        terminalreporter.line(f"{count:4}  {reason}: {', '.join(sorted(files[reason]))}")
    left = sum(count for reason, count in counts.items() if RUN_BY_ALL in reason)
    if left:
        terminalreporter.line(f"{RUN_BY_ALL} installs what {left} of these need, and runs them.")


@pytest.fixture
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def siemens_text(tmp_path_factory):
    folder = tmp_path_factory.mktemp("siemens")
    subprocess.run(["tar", "--zstd", "-xf", SIEMENS / "siemens.tar.zst", "-C", folder], check=True)
    return folder


@pytest.fixture(scope="session")
def siemens_store(tmp_path_factory):
    path = tmp_path_factory.mktemp("store") / "siemens.h5"
    run("import", SIEMENS / "siemens.tar.zst", "-o", path)
    return path

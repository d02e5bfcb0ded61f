import signal
import subprocess

import pytest
from browser import browser, chromium  # noqa: F401
from support import SIEMENS, run

# A shell's background jobs ignore Ctrl-C, and culprit would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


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

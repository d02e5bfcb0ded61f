"""The manual's recipes, run for real on the sample program, whose bug is on line 15."""
import shutil

import pytest
from support import ROOT, code_blocks, run_script

SOURCE = ROOT / "tests/samples/source"
pytestmark = pytest.mark.slow(sanitize=False)


def recipe(word):
    (block,) = [block for block in code_blocks("docs/inputs.md", "sh") if word in block]
    return block


def top_suspect(script, folder):
    lines = run_script(script, folder).splitlines()
    header = next(i for i, line in enumerate(lines) if line.startswith("formula  component"))
    return lines[header + 1].split()[1]


def copy(language, folder):
    shutil.copytree(SOURCE, folder, dirs_exist_ok=True)
    return folder / language


def test_gcov(tmp_path):
    assert top_suspect(recipe("gcov"), copy("c", tmp_path)).endswith("fee.c:15")


@pytest.mark.needs("go")
def test_go(tmp_path):
    assert "fee.go:14." in top_suspect(recipe("go test"), copy("go", tmp_path))


@pytest.mark.needs("nyc")
def test_nyc(tmp_path, monkeypatch):
    # Only Debian's own build of Node.js looks for modules where Debian's nyc keeps them.
    monkeypatch.setenv("NODE_PATH", "/usr/share/nodejs", prepend=":")
    assert top_suspect(recipe("nyc"), copy("js", tmp_path)).endswith("fee.js:15")

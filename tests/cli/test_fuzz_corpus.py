"""Replays the fuzzing corpus, with seeded mutations. The sanitized build makes this sharp."""
import os
import subprocess

import pytest
from support import BUILD, ROOT

CORPUS = ROOT / "tests/fuzz/corpus"


@pytest.mark.parametrize("target", sorted(path.name for path in CORPUS.iterdir()))
def test_replay(target):
    environment = {**os.environ, "CULPRIT_FUZZ_TARGET": target, "CULPRIT_FUZZ_VERBOSE": "1"}
    command = [BUILD / "tests/fuzz_replay", *sorted((CORPUS / target).iterdir())]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    assert "accepted" in result.stdout

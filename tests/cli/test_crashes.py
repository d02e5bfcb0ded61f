"""Whatever goes wrong, a store is the old one or the new one, whole.

CULPRIT_EFFORT multiplies the number of random cases, and CULPRIT_SEED changes them."""
import itertools
import os
import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import BUILD, MID, PROGRAM, SANITIZED, random_rows, run, write_family, write_version

EFFORT = float(os.environ.get("CULPRIT_EFFORT", 0.2 if SANITIZED else 1))
SEED = int(os.environ.get("CULPRIT_SEED", 1))


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Text, and a store of it, with enough in them for several chunks."""
    folder, generator = tmp_path_factory.mktemp("corpus"), random.Random(1)
    write_family(folder / "text", generator, 4, 700, 3000)
    write_version(folder / "text/w", random_rows(generator, 700, 3000), faults="a.c#1\n")
    run("import", folder / "text", "-o", folder / "new.h5")
    run("import", MID, "-o", folder / "old.h5")
    write_family(folder / "family", generator, 3, 40, 260)
    run("import", folder / "family", "-o", folder / "family.h5")
    return folder


def command_for(name, corpus, target):
    """Sets the target to the old store. Returns the command, and the old and new bytes."""
    command = [name, corpus / ("text" if name == "import" else "new.h5"), "-o", target, "-q"]
    run(*command)
    new, old = target.read_bytes(), (corpus / "old.h5").read_bytes()
    target.write_bytes(old)
    return command, old, new


def with_fault(fault, *arguments):
    environment = {**os.environ, "CULPRIT_FAULT": fault}
    command = [BUILD / "tests/culprit_with_faults", *arguments, "--threads", "1"]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize("name", ["import", "merge"])
@pytest.mark.slow
def test_kill_at_random_moments(corpus, tmp_path, name):
    command, old, new = command_for(name, corpus, target := tmp_path / "s.h5")
    started = time.perf_counter()
    run(*command)
    duration, generator, killed = time.perf_counter() - started, random.Random(SEED), 0
    for _ in range(int(200 * EFFORT)):
        target.write_bytes(old)
        process = subprocess.Popen([PROGRAM, *command])
        time.sleep(generator.uniform(0, duration))
        process.kill()
        killed += process.wait() != 0
        assert target.read_bytes() in (old, new) and len(list(tmp_path.iterdir())) <= 2
    run(*command)
    assert killed and list(tmp_path.iterdir()) == [target]


@pytest.mark.parametrize("name", ["import", "merge"])
@pytest.mark.parametrize("kind", ["write", "full", "sync", "rename", "kill", "interrupt"])
def test_each_call_fails_in_turn(corpus, tmp_path, name, kind):
    command, old, new = command_for(name, corpus, target := tmp_path / "s.h5")
    for call in itertools.count(1, 7 if SANITIZED and kind not in ("sync", "rename") else 1):
        target.write_bytes(old)
        result = with_fault(f"{kind} {call}", *command)
        if "struck" not in result.stderr:
            break
        assert result.returncode == {"kill": -9, "interrupt": -2}.get(kind, 1), result.stderr
        assert result.returncode < 0 or str(target) in result.stderr
        assert target.read_bytes() in (old, new)
        assert len(list(tmp_path.iterdir())) <= 1 + (kind == "kill")
    assert call > 1 and result.returncode == 0 and target.read_bytes() == new


@pytest.mark.parametrize("name", ["import", "rank", "eval", "merge"])
def test_each_allocation_fails_in_turn(corpus, tmp_path, name):
    source = corpus / "family.h5" if name in ("eval", "merge") else MID
    command = [
        name,
        source,
        "-o",
        tmp_path / "out",
        *(["-f", "ochiai,hybrid"] * (name in ("rank", "eval"))),
    ]
    run(*command)
    expected = (tmp_path / "out").read_bytes()
    for call in itertools.count(1):
        result = with_fault(f"allocate {call}", *command)
        if "struck" not in result.stderr:
            break
        assert result.returncode == 0 or (result.returncode == 1 and "memory" in result.stderr), (
            call,
            result.stderr,
        )
        assert (tmp_path / "out").read_bytes() == expected and len(list(tmp_path.iterdir())) == 1
    assert call > 50


def test_two_writers(corpus, tmp_path):
    stores = [(corpus / name).read_bytes() for name in ("new.h5", "old.h5")]
    for _ in range(int(20 * EFFORT)):
        command = PROGRAM, "import", "-q", "-o", tmp_path / "s.h5"
        writers = [subprocess.Popen([*command, source]) for source in (corpus / "text", MID) * 2]
        assert [writer.wait() for writer in writers] == [0] * 4
        assert (tmp_path / "s.h5").read_bytes() in stores and len(list(tmp_path.iterdir())) == 1


def test_a_closed_pipe_and_a_full_output(corpus):
    command = PROGRAM, "rank", corpus / "new.h5", "--format", "csv"
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdout.close()
    assert process.stderr.read() == b"" and process.wait() == -13
    with open("/dev/full", "w") as full:
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE)
    assert result.returncode == 1 and b"No space" in result.stderr


@pytest.mark.slow
def test_flipped_bits_and_truncation(tmp_path):
    generator = random.Random(SEED)
    write_family(tmp_path / "text", generator, 4, 90, 300)
    run("import", tmp_path / "text", "-o", tmp_path / "s.h5")
    whole, flags = (tmp_path / "s.h5").read_bytes(), ("--format", "csv", "--threads", 1)
    expected = run("rank", tmp_path / "s.h5", *flags).stdout
    cases = [
        (generator.randrange(len(whole)), 1 << generator.randrange(8))
        for _ in range(int(2000 * EFFORT))
    ]
    cases += [(generator.randrange(len(whole)), 0) for _ in range(int(200 * EFFORT))]

    def is_refused(number):
        (at, bit), path = cases[number], tmp_path / f"{number}.h5"
        path.write_bytes(whole[:at] + (bytes([whole[at] ^ bit]) + whole[at + 1 :] if bit else b""))
        result = run("rank", path, *flags, status=None)
        path.unlink()
        assert (result.returncode, result.stdout) in ((0, expected), (1, "")), (
            at,
            bit,
            result.stderr,
        )
        assert result.returncode == 0 or str(path) in result.stderr
        return result.returncode

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        assert sum(pool.map(is_refused, range(len(cases)))) > len(cases) / 4

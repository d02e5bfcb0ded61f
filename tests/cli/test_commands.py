"""The command line's contract: usage, columns, formats and exit status."""
import json
import os
import pty
import re
import subprocess
import time

import pytest
from support import MID, PROGRAM, ROOT, refusal, run, table, write_version

COMMANDS = re.findall(r"^  (\w+)  ", run("--help").stdout, re.M)


def test_version():
    assert re.fullmatch(r"culprit \d+\.\d+\.\d+\n", run("--version").stdout)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_and_the_manual_agree(command):
    text = run(command, "--help").stdout
    assert text == run("help", command).stdout and text.startswith(f"usage: culprit {command}")
    manual = (ROOT / "docs/commands.md").read_text()
    assert f"## {command}" in manual
    assert [
        flag for flag in re.findall(r"^ +(?:-\w, )?(--[\w-]+)", text, re.M) if flag not in manual
    ] == []


@pytest.mark.parametrize(
    "arguments, hint",
    [
        (["rnak"], "did you mean 'rank'"),
        (["rank", MID, "--distict"], "did you mean '--distinct'"),
        (["rank", MID, "-format", "csv"], "did you mean '--format'"),
        (["rank", MID, "-f", "tarantla"], "did you mean 'tarantula'"),
        (["rank", MID, "--format", "xml"], "csv|tsv|json"),
        (["rank", MID, "--top", "0"], "above 0"),
        (["rank", MID, "--top"], "needs a value"),
        (["rank", MID, "--memory", "lots"], "512M"),
        (["rank", MID, "--kernel", "gpu"], "portable"),
        (["rank", MID, "--threads", "99999"], "limit"),
        (["rank"], "input"),
        (["import", MID], "-o STORE.h5"),
    ],
)
def test_bad_usage(arguments, hint):
    assert hint in refusal(*arguments, status=2)


def test_inputs_that_are_not_coverage(tmp_path):
    assert "No such file" in refusal("rank", tmp_path / "absent")
    assert "no store or coverage" in refusal("rank", tmp_path)
    assert "LICENSE: not a store" in refusal("rank", ROOT / "LICENSE")


@pytest.mark.parametrize(
    "arguments, columns",
    [
        (["rank"], "version,formula,component,score,best_rank,worst_rank,ef,ep,nf,np"),
        (["eval"], "formula,dedup,versions,exam_best,exam_worst,rcc,top1,top3,top5,top10"),
        (["info"], "version,tests,failing,components,distinct_tests,density"),
        (
            ["eval", "--per-version"],
            "version,formula,dedup,status,components,best_rank,worst_rank,dense_rank,"
            "expected_rank,positive,exam_best,exam_worst,rcc",
        ),
    ],
)
def test_formats_hold_the_same_columns_and_values(arguments, columns):
    text = run(*arguments, MID, "--format", "csv").stdout
    assert text.startswith(columns)
    assert run(*arguments, MID, "--format", "tsv").stdout == text.replace(",", "\t")
    objects = json.loads(run(*arguments, MID, "--format", "json").stdout)
    as_text = [{k: "" if v is None else str(v) for k, v in row.items()} for row in objects]
    assert as_text == table(*arguments, MID)


def test_top_finishes_a_tie(tmp_path):
    write_version(tmp_path, ["1" * 30 + "-", "0" + "1" * 29 + "+", "0000" + "1" * 26 + "+"])
    assert [r["component"] for r in table("rank", tmp_path, "--top", 2)] == [
        f"a.c#{i}" for i in (1, 2, 3, 4)
    ]
    write_version(tmp_path, ["1" * 30 + "-"] + ["0" * i + "1" * (30 - i) + "+" for i in range(30)])
    assert len(run("rank", tmp_path).stdout.splitlines()) == 21
    assert len(table("rank", tmp_path)) == 30


def test_infinity(tmp_path):
    write_version(tmp_path, ["10-", "01+"])
    assert table("rank", tmp_path, "-f", "dstar")[0]["score"] == "inf"
    assert (
        json.loads(run("rank", tmp_path, "-f", "dstar", "--format", "json").stdout)[0]["score"]
        == "inf"
    )


def test_statuses(tmp_path):
    write_version(tmp_path / "a", ["1-"], faults="a.c#1\n")
    write_version(tmp_path / "b", ["1+"], faults="a.c#1\n")
    write_version(tmp_path / "c", ["1-"])
    write_version(tmp_path / "d", ["1-"], faults="a.c#2\n")
    rows = table("eval", tmp_path, "-f", "ochiai", "--per-version")
    assert [r["status"] for r in rows] == [
        "ok",
        "no-failing-test",
        "no-known-fault",
        "fault-not-in-spectrum",
    ]
    assert [r["best_rank"] for r in rows] == ["1", "", "", ""]
    result = run("rank", tmp_path / "b")
    assert result.stdout == "" and "no failing test" in result.stderr
    assert json.loads(run("rank", tmp_path / "b", "--format", "json").stdout) == []
    assert "source_lines" in refusal("eval", tmp_path, "--denominator", "source")


def test_names_stay_text(tmp_path):
    names = ['=cmd("a",1)', "\x1b[2Jx", "caf\u00e9"]
    write_version(tmp_path, ["111-"], names)
    assert [r["component"] for r in table("rank", tmp_path)] == ["'" + names[0], *names[1:]]
    assert [
        r["component"] for r in json.loads(run("rank", tmp_path, "--format", "json").stdout)
    ] == names
    assert "\x1b" not in run("rank", tmp_path).stdout + refusal("rank", tmp_path / "\x1b[2J")


def test_output_files(tmp_path):
    expected = run("rank", MID).stdout
    assert run("rank", MID, "-o", tmp_path / "out").stdout == ""
    assert (
        (tmp_path / "out").read_text() == run("rank", MID, "-o", "/dev/stdout").stdout == expected
    )
    assert "No space left" in refusal("rank", MID, "-o", "/dev/full")


@pytest.mark.parametrize("quiet", [False, True])
def test_progress_shows_in_a_terminal(siemens_text, quiet):
    """The input arrives late, so that the job is a long one on any machine."""
    ours, theirs = pty.openpty()
    archive = subprocess.check_output(["tar", "-c", "-C", siemens_text, "tcas/v1"])
    with subprocess.Popen(
        [PROGRAM, "info", "-", *["--quiet"] * quiet],
        env={**os.environ, "TERM": "xterm"},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=theirs,
    ) as process:
        process.stdin.write(archive)  # more than a pipe holds, so the program has started
        process.stdin.flush()
        time.sleep(0.6)
    os.write(theirs, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(ours, 4096)
    assert process.returncode == 0
    assert shown == b"end" if quiet else re.search(rb"\] +\d+%.*\x1b\[Kend$", shown)

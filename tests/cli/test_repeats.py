"""Reports whose records repeat, and lines of the usual form, are read by short cuts. Those must
give what the full parsers do."""
import random

import pytest
from support import coverage_in, refusal, run, write_tree

VERDICTS = {
    "verdicts.csv": "test,result\n" + "".join(f"t{i},pass\n" for i in range(7)) + "t7,fail\n"
}


def lcov_record(name, hits, end="\n"):
    lines = [f"SF:{name}.c", "FN:1,f", f"FNDA:{hits[0]},f"]
    lines += [f"DA:{number},{count}" for number, count in enumerate(hits, 1)]
    return end.join([*lines, "end_of_record", ""])


def jacoco_record(name, hits, end=""):
    lines = [f'<line nr="{number}" mi="1" ci="{count}"/>' for number, count in enumerate(hits, 1)]
    return end.join([f'<sourcefile name="{name}.c">', *lines, "</sourcefile>", ""])


def jacoco(body, doctype=""):
    return (
        f'{doctype}<report name="r"><sessioninfo id="s"/><package name="">{body}</package></report>'
    )


def rows_of(folder, reports, ending):
    files = {f"t{i}.{ending}": text for i, text in enumerate(reports)}
    write_tree(folder / "v", {**files, **VERDICTS})
    run("import", folder / "v", "-o", folder / "v.h5")
    return [lines for _, lines in coverage_in(folder / "v.h5", folder / "out", "v").values()]


@pytest.mark.parametrize(
    "ending, end",
    [("info", "\n"), ("info", "\r\n"), ("info", "\r"), ("xml", ""), ("xml", "\r\n  ")],
)
def test_each_test_gets_its_own_records(tmp_path, ending, end):
    generator, reports, expected = random.Random(1), [], []
    record = lcov_record if ending == "info" else jacoco_record
    for _ in range(8):
        # The long one spans several reads.
        hits = {name: [generator.choice([0, 7])] * size for name, size in zip("abc", (2, 2, 30000))}
        hits["a"] = [generator.choice([0, 1]) for _ in range(2)]
        text = "".join(record(name, counts, end) for name, counts in hits.items())
        reports.append(text if ending == "info" else jacoco(text))
        expected.append({f"{n}.c:{i}" for n in hits for i, ran in enumerate(hits[n], 1) if ran})
    assert rows_of(tmp_path, reports, ending) == expected


RAN, NOT_RUN = jacoco_record("a", [1]), jacoco_record("a", [0])


@pytest.mark.parametrize(
    "last, expected",
    [
        (jacoco(f"<!-- {RAN} -->{NOT_RUN}"), set()),
        (jacoco(f"<![CDATA[{RAN}]]>{NOT_RUN}"), set()),
        (jacoco(f"<?note {RAN} ?>{NOT_RUN}"), set()),
        (jacoco(f'</package><package name="p">{RAN}'), {"p/a.c:1"}),
        (jacoco(RAN.replace('ci="1"', "ci = '&#49;'")), {"a.c:1"}),
        (
            jacoco(RAN.replace(' ci="1"', ""), '<!DOCTYPE report [<!ATTLIST line ci CDATA "1">]>'),
            {"a.c:1"},
        ),
    ],
)
def test_known_bytes_mean_what_their_place_says(tmp_path, last, expected):
    assert rows_of(tmp_path, [jacoco(RAN)] * 7 + [last], "xml")[-1] == expected


@pytest.mark.parametrize(
    "ending, good, bad, line",
    [
        ("info", lcov_record("a", [1, 0]), "SF:b.c\nDA:1,1\nDA:2,x\nend_of_record\n", 9),
        (
            "xml",
            jacoco_record("a", [1, 0], "\n"),
            '<line nr="1" ci="1"/>\n<line nr="1" nr="2"/>',
            6,
        ),
        ("xml", jacoco_record("a", [1, 0], "\n"), '\n<line nr="1" ci="x"/>', 6),
        ("xml", jacoco_record("a", [1, 0], "\n"), '<line nr="1"ci="1"/>', 5),
    ],
)
def test_an_error_after_a_known_record_has_its_line(tmp_path, ending, good, bad, line):
    wrap = jacoco if ending == "xml" else str
    files = {f"t{i}.{ending}": wrap(good + bad * (i == 7)) for i in range(8)}
    write_tree(tmp_path, {**files, **VERDICTS})
    assert f"t7.{ending}:{line}: " in refusal("rank", tmp_path, "--threads", 1)


def test_a_record_with_a_remark_is_counted_each_time(tmp_path):
    write_tree(tmp_path, {**{f"t{i}.info": lcov_record("a", [-1]) for i in range(8)}, **VERDICTS})
    assert "and 7 more" in run("rank", tmp_path).stderr

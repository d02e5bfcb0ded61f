"""The store as others read it, and as it behaves when damaged."""
import csv
import os
import random
import resource
import shutil
import subprocess
import sys

import pytest
from needs import need, optional
from support import BUILD, MID, ROOT, code_blocks, contents, random_rows, refusal, run, table
from support import write_family, write_version

h5py = optional("h5py")
np = optional("numpy")
WITH_PLUGIN = {**os.environ, "HDF5_PLUGIN_PATH": str(BUILD / "hdf5-plugins")}


@pytest.fixture
def store(tmp_path):
    run("import", MID, "-o", tmp_path / "mid.h5")
    return tmp_path / "mid.h5"


def python_with_plugin(script, folder):
    need("h5py")
    subprocess.run([sys.executable, "-c", script], cwd=folder, env=WITH_PLUGIN, check=True)


@pytest.mark.parametrize("store_format", [1, 2])
def test_the_h5py_example_recovers_each_matrix(tmp_path, store_format):
    versions = write_family(tmp_path / "in", random.Random(6), 4, 2300, 700)
    versions["w"] = [row[:300] + row[300] * 5 + row[300:] for row in versions["v0"]] * 2
    write_version(tmp_path / "in/w", versions["w"])
    run("import", tmp_path / "in", "-o", tmp_path / "store.h5", "--store-format", store_format)
    with h5py.File(tmp_path / "store.h5") as file:
        assert file.attrs["culprit_format"] == store_format
        assert ("edits" in file) == ("changed_rows" in file) == (store_format == 2)
    (example,) = code_blocks("docs/store.md", "python")
    python_with_plugin(example + "for i in range(5): np.savez(f'{i}', *read(f, i))", tmp_path)
    for i, rows in enumerate(versions.values()):
        matrix, failed = np.load(tmp_path / f"{i}.npz").values()
        cells = np.array([list(row) for row in rows])
        assert (matrix == (cells[:, :-1] == "1")).all() and (failed == (cells[:, -1] == "-")).all()


@pytest.fixture
def family(tmp_path):
    write_family(tmp_path / "in", random.Random(8), 6, 60, 600)
    run("import", tmp_path / "in", "-o", tmp_path / "family.h5")
    return tmp_path / "family.h5"


def test_a_family_gives_what_its_text_does_in_either_format(family, tmp_path):
    old, again = tmp_path / "old.h5", tmp_path / "again.h5"
    run("merge", family, "-o", old, "--store-format", 1)
    for source in old, family:
        run("merge", source, "-o", again, "--threads", 3, "--memory", "1M")
        assert again.read_bytes() == family.read_bytes()
    for command in (
        ["rank", "--method", "reduce"],
        ["rank", "--exclude-tests", "1*", "--distinct"],
        ["eval", "--per-version", "--dedup", "both"],
        ["eval", "--sample", 20, "--repeat", 3],
        ["info"],
    ):
        assert table(*command, family) == table(*command, tmp_path / "in") == table(*command, old)
    for source in old, family:
        run("report", source, "--select", "v4", "-o", source.with_suffix(".html"))
    assert old.with_suffix(".html").read_bytes() == family.with_suffix(".html").read_bytes()


def test_large_matrices_merge_to_the_same_bytes_from_either_format(tmp_path):
    chance = random.Random(1)
    small, large = random_rows(chance, 768, 1000), random_rows(chance, 2000, 4000)
    for name, rows in ("v1", small), ("v2", small), ("v3", large):
        write_version(tmp_path / "in" / name, rows)
    for store_format in 1, 2:
        run(
            "import",
            tmp_path / "in",
            "-o",
            tmp_path / f"{store_format}.h5",
            "--store-format",
            store_format,
        )
    for source, target in "12", "21", "22", "11":
        run(
            "merge",
            tmp_path / f"{source}.h5",
            "-o",
            tmp_path / "again.h5",
            "--store-format",
            target,
        )
        assert (tmp_path / "again.h5").read_bytes() == (tmp_path / f"{target}.h5").read_bytes()


def test_a_store_format_needs_a_store():
    assert "--store-format needs -o" in refusal("find", "--store-format", 1, status=2)


@pytest.mark.needs("h5dump")
def test_h5dump_reads_through_the_plugin(store):
    dump = subprocess.check_output(["h5dump", "-d", "test_failed", store], env=WITH_PLUGIN)
    assert b"0, 0, 0, 0, 0, 0, 1" in dump


@pytest.mark.parametrize("name", ["format1", "format2"])
def test_each_format_stays_readable(tmp_path, name):
    sample = ROOT / "tests/stores" / name
    run("verify", sample.with_suffix(".h5"))
    run("export", sample.with_suffix(".h5"), "-o", tmp_path)
    assert contents(tmp_path) == contents(sample)


def test_merge(siemens_store, store, tmp_path):
    for name, pattern in ("a", "[pr]*"), ("b", "[st]*"):
        run("merge", siemens_store, "--select", pattern, "-o", tmp_path / f"{name}.h5")
    parts = [tmp_path / "b.h5", tmp_path / "a.h5"]
    expected = run("eval", siemens_store, "--format", "csv").stdout
    assert run("eval", *parts, "--format", "csv").stdout == expected
    run("merge", *parts, "-o", parts[0])
    assert parts[0].read_bytes() == siemens_store.read_bytes()
    assert "two versions are called mid" in refusal("merge", store, store, "-o", parts[0])


def test_importing_a_folder_into_itself_twice(tmp_path):
    shutil.copytree(MID, tmp_path / "mid")
    for _ in range(2):
        run("import", tmp_path, "-o", tmp_path / "all.h5")
    assert [r["version"] for r in table("info", tmp_path / "all.h5")] == ["mid"]


def test_foreign_and_newer_files(store, tmp_path):
    with h5py.File(tmp_path / "other.h5", "w") as file:
        file["x"] = [1]
    assert "other.h5: an HDF5 file but not a culprit store" in refusal(
        "rank", tmp_path / "other.h5"
    )
    with h5py.File(store, "r+") as file:
        file.attrs["culprit_format"] = 3
    assert "format 3" in refusal("rank", store) and "upgrade" in refusal("rank", store)


@pytest.mark.parametrize("fixture", ["store", "family"])
def test_damage_never_gives_a_wrong_answer(request, fixture, tmp_path):
    store = request.getfixturevalue(fixture)
    generator = random.Random(7)
    good, expected = store.read_bytes(), run("rank", store).stdout
    damaged = tmp_path / "damaged.h5"
    for _ in range(20):
        damaged.write_bytes(good[: generator.randrange(len(good))])
        assert "damaged.h5" in refusal("rank", damaged)
    refused = 0
    for _ in range(150):
        data = bytearray(good)
        data[generator.randrange(len(data))] ^= 1 << generator.randrange(8)
        damaged.write_bytes(data)
        result = run("rank", damaged, status=None)
        assert (result.returncode, result.stdout) in [(0, expected), (1, "")], result.stderr
        assert result.returncode == 0 or "damaged.h5" in result.stderr
        refused += result.returncode
    assert refused > 50


def test_verify_names_damaged_versions_and_merge_saves_the_rest(siemens_store, tmp_path):
    with h5py.File(siemens_store) as file:
        chunk = file["bits"].id.get_chunk_info(1)
    data = bytearray(siemens_store.read_bytes())
    data[chunk.byte_offset + chunk.size // 2] ^= 4
    (tmp_path / "bad.h5").write_bytes(data)
    result = run("verify", tmp_path / "bad.h5", "--format", "csv", status=1)
    rows = list(csv.DictReader(result.stdout.splitlines()))
    intact = [r["version"] for r in rows if r["status"] == "ok"]
    lost = [r["version"] for r in rows if r["status"] != "ok"]
    assert len(rows) == 132 and intact
    assert f"that takes {len(lost)} versions with it: {lost[0]}, {lost[1]}" in result.stderr
    for row in rows[:16]:
        ranked = run("rank", tmp_path / "bad.h5", "--select", row["version"], status=None)
        assert (ranked.returncode == 0) == (row["status"] == "ok")
    assert all("/bits: chunk 1" in r["problem"] for r in rows if r["status"] != "ok")
    run("merge", tmp_path / "bad.h5", "--keep-going", "-o", tmp_path / "saved.h5", status=1)
    assert [r["version"] for r in table("verify", tmp_path / "saved.h5")] == intact


def set_field(dataset, field, value):
    return f"r = f['{dataset}'][0]; r['{field}'] = {value}; f['{dataset}'][0] = r"


CRAFTED = {
    "link": "del f['bits']; f['bits'] = h5py.ExternalLink('other.h5', '/x')",
    "external": "del f['bits']; f.create_dataset('bits', (9,), 'u1', external=[('other', 0, 9)])",
    "filter": "d = f['bits'][:]; del f['bits']; f.create_dataset('bits', data=d, compression=4)",
    "petabytes": "f['test_rows'].resize((2**50,))",
    "row": "f['test_rows'][0] = 99",
    "verdict": "f['test_failed'][0] = 1",
    "fault": "f['fault_components'][0] = 13",
    "bitmap": "f['bits'][0] = 0xff",
    "padding": "f['bits'][15] = 1",
    "columns": set_field("tiles", "columns", "2**61"),
    "offset": set_field("tiles", "offset", "2**63"),
    "tests": set_field("versions", "tests", "2**40"),
    "slice": set_field("versions", "component_names", "(0, 2**40)"),
}


CRAFTED_IN_FAMILY = {
    "test": "f['changed_tests'][0] = 60",
    "changed row": "f['changed_rows'][0] = 9999",
    "no changes": "del f['changed_rows']",
    "changes": set_field("memberships", "changes_end", "2**40"),
    "edits": set_field("memberships", "edits_end", "2**40"),
    "alone": set_field("memberships", "versions", "1"),
    "edited row": set_field("edits", "row", "1"),
    "parent": set_field("edits", "parent", "9999"),
    "length": set_field("edits", "length", "2**32 - 1"),
    "value": set_field("edits", "value", "1 - r['value']"),
    "unnamed": "r = f['versions'][0]; r['component_names'] = (0, 1); f['versions'][0] = r",
}


@pytest.mark.parametrize("case", [*CRAFTED, *CRAFTED_IN_FAMILY])
def test_crafted_stores_with_good_checksums(request, case):
    store = request.getfixturevalue("store" if case in CRAFTED else "family")
    # HDF5 loads a plugin by itself only when reading.
    prelude = f"import h5py; h5py.h5z.filter_avail(32015)\nwith h5py.File('{store}', 'r+') as f:"
    python_with_plugin(f"{prelude} {(CRAFTED | CRAFTED_IN_FAMILY)[case]}", store.parent)
    assert f"{store.name}: damaged store: /" in run("verify", store, status=1).stderr


def test_a_failed_write_keeps_the_old_store(siemens_store, store):
    old = contents(store.parent)
    for size in 100, 5000, 100000, siemens_store.stat().st_size - 1:
        message = refusal(
            "merge",
            siemens_store,
            "-o",
            store,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        )
        assert "cannot write" in message and "mid.h5" in message
        assert contents(store.parent) == old


def test_a_killed_writers_file_is_swept_up(store):
    (store.parent / ".mid.h5.1-0.culprit-partial").write_bytes(store.read_bytes()[:100])
    assert len(table("info", store.parent)) == 1
    run("import", MID, "-o", store)
    assert list(store.parent.iterdir()) == [store]

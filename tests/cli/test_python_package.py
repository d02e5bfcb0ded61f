"""The Python package, against the command and against NumPy."""
import io
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time

import pytest
from needs import optional
from support import BUILD, MID, OUTSIDE, ROOT, code_blocks, needs_outside_data, not_sanitized, run

np, pd, sparse = optional("numpy"), optional("pandas"), optional("scipy.sparse")
pytestmark = [
    not_sanitized,
    pytest.mark.needs("pandas"),
    # xdist could not pass on a warning whose class it cannot import. `pytest.warns` still sees it.
    pytest.mark.filterwarnings("ignore::UserWarning"),
]


@pytest.fixture(scope="module")
def culprit():
    sys.path.insert(0, str(BUILD / "python"))
    yield __import__("culprit")
    sys.path.pop(0)


def python(script, folder, path=BUILD / "python"):
    environment = {**os.environ, "PYTHONPATH": str(path)}
    return subprocess.check_output(
        [sys.executable, "-Bc", script], cwd=folder, env=environment, text=True
    )


@pytest.mark.parametrize(
    "function, keywords, command",
    [
        ("rank", dict(formulas=["op2", "x=ef^2"], top=3), "rank -f op2,x=ef^2 --top 3"),
        (
            "rank",
            dict(formulas="op2", wide=True, select="tcas/v1"),
            "rank -f op2 --wide --select tcas/v1",
        ),
        ("evaluate", dict(formulas="op2", per_version=True), "eval -f op2 --per-version"),
        (
            "evaluate",
            dict(top_n=[2, 20], sample=50, seed=0),
            "eval --top-n 2,20 --sample 50 --seed 0",
        ),
        (
            "compare",
            dict(formulas="op2", method=["plain", "reduce"]),
            "compare -f op2 --method plain,reduce",
        ),
        ("info", dict(select=["tcas/v1", "tcas/v2"]), "info --select tcas/v1 --select tcas/v2"),
    ],
)
def test_studies_return_the_command_s_csv(culprit, siemens_store, function, keywords, command):
    text = run(*command.split(), siemens_store, "--format", "csv").stdout
    expected = pd.read_csv(io.StringIO(text), float_precision="round_trip")
    found = getattr(culprit, function)(siemens_store, **keywords).replace("", np.nan)
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_exact=True)


def test_the_structs_are_those_of_the_headers(culprit, tmp_path):
    names = {
        "ContextOptions": "options",
        "Input": "input",
        "Techniques": "techniques",
        "Output": "output",
    }
    names |= {
        f"{name.title()}Options": f"{name}_options"
        for name in ("rank", "eval", "suites", "report", "import")
    }
    source = "#include <culprit/study.h>\n"
    for name, own in names.items():
        struct = getattr(culprit._library, name)
        source += f'_Static_assert(sizeof(culprit_{own}) == {struct().size}, "");\n'
        for field, _ in struct._fields_:
            offset = getattr(struct, field).offset
            source += f'_Static_assert(offsetof(culprit_{own}, {field}) == {offset}, "");\n'
    subprocess.run(
        ["cc", "-I", ROOT / "include", "-fsyntax-only", "-x", "c", "-"],
        input=source,
        text=True,
        check=True,
    )


@pytest.mark.parametrize("form", ["bool", "counts", "columns", "sparse", "frame"])
def test_a_spectrum_comes_from_arrays_and_goes_back(culprit, form):
    chance = np.random.default_rng(1)
    matrix, failed = chance.random((1100, 203)) < 0.3, chance.random(1100) < 0.1
    given = {
        "bool": lambda: matrix,
        "counts": lambda: matrix * 256,
        "columns": lambda: np.asfortranarray(matrix),
        "sparse": lambda: sparse.coo_matrix(matrix),
        "frame": lambda: pd.DataFrame(matrix, columns=range(1, 204)),
    }[form]()
    spectrum = culprit.Spectrum(given, failed.tolist(), faults=[7])
    assert (spectrum.to_numpy() == matrix).all() and (
        spectrum.to_sparse().toarray() == matrix
    ).all()
    assert (spectrum.failed == failed).all()
    scores = matrix[failed].sum(0) / np.sqrt(failed.sum() * matrix.sum(0))
    ranking = culprit.rank(spectrum)
    assert ranking["score"].to_numpy() == pytest.approx(
        scores[ranking["component"].astype(int) - 1]
    )
    assert (
        culprit.evaluate(spectrum, "ochiai", per_version=True)["best_rank"][0]
        == (scores > scores[7]).sum() + 1
    )


def test_spectra_are_inputs_like_any_path(culprit, tmp_path):
    (mid,) = culprit.load(MID)
    parts = dict(
        components=mid.components, tests=list(mid.tests["test"]), faults=mid.faults["component"]
    )
    copy = culprit.Spectrum(mid.to_sparse(), mid.failed, name="copy", **parts)
    for flags in {}, dict(exclude="*#1", fault_unit="line"), dict(level="file"), {}:
        found = culprit.evaluate([MID, copy], "ochiai", per_version=True, **flags).drop(
            columns=["version", "program"]
        )
        assert found.iloc[0].equals(found.iloc[1]) and found["status"][0] == "ok"
    culprit.save(copy, tmp_path / "s.h5")
    assert culprit.rank(tmp_path / "s.h5").equals(culprit.rank(pickle.loads(pickle.dumps(copy))))


def test_a_function_or_a_frame_can_be_the_scorer(culprit, siemens_store):
    def own(spectrum, counts):
        kept.append(spectrum)
        assert spectrum.shape[1] == len(counts)
        return counts.ef - counts.ep / (counts.ep + counts.np + 1)

    kept = []
    frame = culprit.rank(siemens_store, "op2")
    found = culprit.evaluate(siemens_store, "op2", scorer=own, scores={"frame": frame})
    assert list(found["formula"]) == ["op2", "own", "frame"] and found["mfr"].nunique() == 1
    with pytest.raises(culprit.UsageError, match="only until"):
        kept[0].to_numpy()
    with pytest.raises(ZeroDivisionError):
        culprit.evaluate(siemens_store, scorer=lambda *_: 1 / 0)
    with pytest.raises(culprit.UsageError, match="shape"):
        culprit.rank(MID, scorer=lambda *_: [1, 2])


def test_mistakes_are_exceptions_and_doubts_are_warnings(culprit, tmp_path):
    with pytest.raises(culprit.Error, match="nowhere"):
        culprit.rank(tmp_path / "nowhere")
    with pytest.raises(ValueError, match="did you mean 'ochiai'"):
        culprit.rank(MID, "ochai")
    with pytest.raises(TypeError, match="per_verison"):
        culprit.evaluate(MID, per_verison=True)
    with pytest.raises(ValueError, match="`top`"):
        culprit.rank(MID, top=-1)
    for matrix, failed in (
        ([[1, float("nan")]], [1]),
        ([[1, 0]], ["pass"]),
        ([[1, 0]], [1, 0]),
        ([1], [1]),
    ):
        with pytest.raises(culprit.UsageError):
            culprit.Spectrum(matrix, failed)
    with pytest.warns(culprit.ResultWarning, match="no failing test"):
        assert culprit.rank(culprit.Spectrum([[1, 0]], [False])).empty


def test_labels_of_pandas_are_followed_and_a_mask_is_not_taken_for_positions(culprit):
    matrix = pd.DataFrame([[1, 1, 0], [1, 0, 1], [1, 0, 0]], list("xyz"), list("abc"))
    spectrum = culprit.Spectrum(matrix, pd.Series({"z": False, "y": False, "x": True}))
    assert list(spectrum.tests.query("failed == 1")["test"]) == ["x"]
    ranking = culprit.rank(spectrum, scorer=lambda _, counts: (-counts.ep).sort_values())
    assert list(ranking["component"]) == ["b", "c", "a"]
    with pytest.raises(culprit.UsageError, match="index of `failed`"):
        culprit.Spectrum(matrix, pd.Series([True, False, False]))
    for mask in [False, False, True], np.array([False, False, True]):
        with pytest.raises(culprit.UsageError, match="flatnonzero"):
            culprit.Spectrum(matrix, [1, 0, 0], faults=mask)


def test_other_threads_run_meanwhile_and_ctrl_c_stops_it(culprit, siemens_store):
    """Uninterrupted, this would take many minutes."""

    def interrupt():
        time.sleep(0.3)
        os.kill(os.getpid(), signal.SIGINT)

    threads = threading.active_count()
    (other := threading.Thread(target=interrupt)).start()
    with pytest.raises(KeyboardInterrupt):
        culprit.evaluate(siemens_store, method="reduce", sample=1000, repeat=3000)
    other.join()
    assert threading.active_count() == threads and len(culprit.rank(MID)) == 13


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_multiprocessing(culprit, siemens_store, start):
    spectra = list(culprit.load(siemens_store, select="tcas/v[1-4]"))
    expected = [culprit.rank(spectrum) for spectrum in spectra]
    culprit.evaluate(siemens_store, threads=2)
    with multiprocessing.get_context(start).Pool(2) as pool:
        found = pool.map_async(culprit.rank, spectra).get(60)
    assert all(a.equals(b) for a, b in zip(found, expected))


@pytest.mark.needs("pip")
@pytest.mark.slow
def test_the_wheel(tmp_path):
    pip = sys.executable, "-m", "pip", "--quiet"
    offline = "--no-index", "--no-deps"
    subprocess.run(
        [*pip, "wheel", *offline, f"--config-settings=build={BUILD}", "-w", tmp_path, ROOT],
        check=True,
    )
    subprocess.run(
        [*pip, "install", *offline, "--target", tmp_path / "site", *tmp_path.glob("*.whl")],
        check=True,
    )
    assert not (tmp_path / "site/culprit/libculprit.so").is_symlink()
    script = f"import culprit; print(culprit.rank('{MID}').component[0])"
    assert python(script, tmp_path, tmp_path / "site") == "mid.c#7\n"


def test_the_manual_s_examples(siemens_store, tmp_path):
    (tmp_path / "siemens.h5").symlink_to(siemens_store)
    assert "mid.c:7" in python("".join(code_blocks("docs/package.md", "python")), tmp_path)


@pytest.mark.needs("sklearn")
@pytest.mark.slow
@pytest.mark.parametrize("data", ["siemens", pytest.param("defects4j", marks=needs_outside_data)])
def test_learning_to_rank(siemens_text, tmp_path, data):
    """Without Defects4J's files, some of Siemens' versions are laid out as those are."""
    folders = {
        "gzoltars": "defects4j",
        "buggy-lines": "defects4j-truth",
        "trigger-tests": "defects4j-failures",
    }
    for name, real in folders.items():
        (tmp_path / name).symlink_to(OUTSIDE / real) if data == "defects4j" else (
            tmp_path / name
        ).mkdir()
    for faults in siemens_text.glob("**/v[12]/faults") if data == "siemens" else []:
        name = f"{faults.parts[-3].replace('2', 'b')}-{faults.parts[-2][1:]}"
        (tmp_path / "gzoltars" / name).symlink_to(faults.parent)
        lines = [line.split()[0] for line in faults.read_text().splitlines()]
        (tmp_path / "buggy-lines" / f"{name}.buggy.lines").write_text(
            "".join(f"{line}#x\n" for line in lines)
        )
        (tmp_path / "trigger-tests" / name).write_text("--- test\nfailed\n")
    (script,) = code_blocks("docs/learning.md", "python")
    assert len(script.splitlines()) < 30
    assert "learnt" in python(script, tmp_path)
    assert "learnt" in (tmp_path / "significance.tex").read_text()
    assert (tmp_path / "exam.pdf").read_bytes().startswith(b"%PDF")

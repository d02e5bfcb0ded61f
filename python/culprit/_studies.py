"""The studies. Each gathers its keywords into the library's structs, and makes one call."""
import contextlib
import ctypes
import os
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from ctypes import byref, c_size_t, c_void_p, pointer
from pathlib import Path
from typing import Any, Union

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from culprit import _library as c
from culprit._calls import CANCELLED, Handle, Job, UsageError, call, context, create
from culprit._options import take
from culprit._spectrum import Spectrum, in_order_of
from culprit._tables import array_at, frame_of

File = Union[str, "os.PathLike[str]"]
Inputs = Union[File, Spectrum, Iterable[Union[File, Spectrum]]]
Formulas = Union[str, Iterable[str], None]
Scorer = Callable[[Spectrum, pd.DataFrame], ArrayLike]


def _score_function(scorer: Scorer, job: Job) -> Any:
    def score(data: int, address: int, counts: int, scores: int, error: int) -> int:
        handle = Handle(address)
        try:
            width = c.library.culprit_spectrum_components(handle)
            tallies = np.empty((width, 4), np.int64)
            c.library.culprit_counts_tallies(c_void_p(tallies.ctypes.data), c_void_p(counts))
            spectrum = Spectrum._of(handle)
            frame = pd.DataFrame(tallies, columns=["ef", "ep", "nf", "np"])
            result = scorer(spectrum, frame)
            given = np.asarray(in_order_of(pd.RangeIndex(width), result, "the scores"), float)
            if given.shape != (width,):
                raise UsageError(
                    f"version {spectrum.name}: the scorer gave an array of shape {given.shape} "
                    f"for {width} components"
                )
            array_at(scores, ctypes.c_double, width)[:] = given
            return 0
        except BaseException as failure:
            job.fail(failure)
            return CANCELLED
        finally:
            handle.value = None

    return c.ScoreFunction(score)


class _Study(contextlib.ExitStack):
    """What every study takes. Leaving it removes the files that it made of DataFrames."""

    def __init__(self, inputs: Inputs, keywords: dict[str, Any]) -> None:
        super().__init__()
        self.keywords, self.job = keywords, Job()
        self.context = context(
            *(keywords.pop(name, 0) or 0 for name in ("threads", "memory", "store_format"))
        )
        items = [inputs] if isinstance(inputs, (str, os.PathLike, Spectrum)) else list(inputs)
        if not all(isinstance(item, (str, os.PathLike, Spectrum)) for item in items):
            raise TypeError(
                "an input is a path or a Spectrum; make one with Spectrum(matrix, failed)"
            )
        self.spectra = [item._handle for item in items if isinstance(item, Spectrum)]
        keywords["paths"] = [item for item in items if not isinstance(item, Spectrum)]
        self.input = take(c.Input, keywords)
        self.input.spectra = (c_void_p * (len(self.spectra) + 1))(
            *(handle.value for handle in self.spectra)
        )

    def _file_of(self, scores: Union[File, pd.DataFrame]) -> File:
        if not isinstance(scores, pd.DataFrame):
            return scores
        path = Path(self.enter_context(tempfile.TemporaryDirectory()), "scores.csv")
        scores.filter(["version", "component", "score", "rank"]).to_csv(
            path, index=False, errors="surrogateescape"
        )
        return path

    def techniques(self, formulas: Formulas) -> Any:
        keywords = self.keywords
        if formulas is not None:
            keywords["formula"] = formulas
        if isinstance(scores := keywords.get("scores"), Mapping):
            keywords["scores"] = {name: self._file_of(given) for name, given in scores.items()}
        if scorer := keywords.pop("scorer", None):
            keywords.setdefault("score_name", getattr(scorer, "__name__", "scorer").strip("<>"))
        techniques = take(c.Techniques, keywords)
        if scorer:
            techniques.score = _score_function(scorer, self.job)
        return pointer(techniques)

    def check_keywords(self) -> None:
        for name in self.keywords:
            raise TypeError(f"unexpected keyword argument {name!r}")

    def table(self, function: str, *options: c.Options) -> pd.DataFrame:
        self.keywords["path"] = self.keywords.pop("output", None)
        columns = None if self.keywords["path"] else self.keywords.pop("columns", None)
        output = take(c.Output, self.keywords)
        self.check_keywords()
        arguments = self.context, byref(self.input), *map(byref, options), byref(output)
        frame = frame_of(self.job.finish(lambda: create("table", function, *arguments)))
        return (
            frame
            if columns is None
            else frame[columns.split(",") if isinstance(columns, str) else list(columns)]
        )

    def write(self, function: str, path: File, options: object) -> None:
        self.check_keywords()
        self.job.finish(
            lambda: call(function, c.encode(path), self.context, byref(self.input), options)
        )

    def options(self, kind: type[c.Options], formulas: Formulas) -> c.Options:
        options = take(kind, self.keywords)
        options.techniques = self.techniques(formulas)
        return options


def rank(input: Inputs, formulas: Formulas = None, **flags: Any) -> pd.DataFrame:
    """The components of each version, most suspicious first; or with `wide`, their features."""
    with _Study(input, flags) as study:
        return study.table("study_rank", study.options(c.RankOptions, formulas))


def evaluate(input: Inputs, formulas: Formulas = None, **flags: Any) -> pd.DataFrame:
    """How soon each technique finds the known faults."""
    with _Study(input, flags) as study:
        return study.table("study_eval", study.options(c.EvalOptions, formulas))


def compare(input: Inputs, formulas: Formulas = None, **flags: Any) -> pd.DataFrame:
    """Whether one technique beats another."""
    with _Study(input, flags) as study:
        return study.table("study_compare", study.options(c.EvalOptions, formulas))


def info(input: Inputs, **flags: Any) -> pd.DataFrame:
    """The size of each version, and how diagnosable it is."""
    return _Study(input, flags).table("study_info")


def suites(input: Inputs, **flags: Any) -> pd.DataFrame:
    """Small test suites, and coverage criteria compared by them."""
    return _Study(input, flags).table("study_suites", take(c.SuitesOptions, flags))


def report(input: Inputs, path: File, formulas: Formulas = None, **flags: Any) -> None:
    """Writes a page or a workbook, as the path ends in .html or .xlsx."""
    with _Study(input, flags) as study:
        study.write("study_report", path, byref(study.options(c.ReportOptions, formulas)))


def learn(input: Inputs, path: File, formulas: Formulas = None, **flags: Any) -> None:
    """Fits the weights of the evidence method, and writes them as a model."""
    with _Study(input, flags) as study:
        study.write("study_learn", path, study.techniques(formulas))


def save(input: Inputs, path: File, **flags: Any) -> None:
    """Writes a store, as `culprit import` does."""
    _Study(input, flags).write("study_import", path, byref(take(c.ImportOptions, flags)))


def load(input: Inputs, **flags: Any) -> Iterator[Spectrum]:
    """The versions, one at a time."""
    study = _Study(input, flags)
    study.check_keywords()
    corpus = Handle()
    study.job.finish(
        lambda: call("corpus_open_input", byref(corpus), study.context, byref(study.input))
    )
    corpus.own("corpus", study.spectra)
    for index in range(c.library.culprit_corpus_size(corpus)):
        yield Spectrum._of(
            Job().finish(lambda: create("spectrum", "corpus_load", corpus, c_size_t(index)))
        )


def store_of(spectrum: Spectrum) -> bytes:
    """For pickling. A store is small, and keeps all that a spectrum has."""
    with tempfile.TemporaryDirectory() as folder:
        save(spectrum, path := Path(folder, "spectrum.h5"))
        return path.read_bytes()


def spectrum_from_store(store: bytes) -> Spectrum:
    folder = tempfile.TemporaryDirectory()
    (path := Path(folder.name, "spectrum.h5")).write_bytes(store)
    (spectrum,) = load(path)
    weakref.finalize(spectrum._handle, folder.cleanup)
    return spectrum

"""The structs and functions of the public headers, as ctypes has them."""
import ctypes
import os
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_double, c_int, c_size_t, c_uint32
from ctypes import c_uint64, c_void_p
from pathlib import Path
from typing import Any, Union

Texts = POINTER(c_char_p)
NO_COMPONENT = c_size_t(-1).value


def encode(text: Union[str, "os.PathLike[str]"]) -> bytes:
    encoded = os.fspath(text).encode(errors="surrogateescape")
    if b"\0" in encoded:
        raise ValueError(f"{text!r} holds a NUL")
    return encoded


def decode(text: bytes) -> str:
    return text.decode(errors="surrogateescape")


def members(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class ErrorReport(ctypes.Structure):
    _fields_ = [("status", c_int), ("message", ctypes.c_char * 2044)]


class Column(ctypes.Structure):
    _fields_ = [("name", c_char_p), *members(c_void_p, "integers reals texts")]


ProgressFunction = CFUNCTYPE(c_bool, c_void_p, c_double)
MessageFunction = CFUNCTYPE(None, c_void_p, c_int, c_char_p)
ScoreFunction = CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p, c_void_p, c_void_p)


class Options(ctypes.Structure):
    """One of the structs that begin with their size."""

    def __init__(self) -> None:
        super().__init__(ctypes.sizeof(self))


class ContextOptions(Options):
    _fields_ = [
        ("size", c_size_t),
        ("memory", c_uint64),
        ("kernel", c_char_p),
        *members(c_uint32, "threads pin_threads"),
        ("on_progress", ProgressFunction),
        ("on_message", MessageFunction),
        ("data", c_void_p),
        ("store_format", c_uint64),
    ]


class Input(Options):
    _fields_ = [
        ("size", c_size_t),
        *members(Texts, "paths select"),
        ("input_format", c_char_p),
        ("verdicts", Texts),
        *members(c_char_p, "fail_value truth failures source_root"),
        *members(Texts, "include exclude include_tests exclude_tests"),
        *members(c_char_p, "level aggregate"),
        *members(c_uint32, "shard shards"),
        ("fault_unit", c_char_p),
        ("spectra", POINTER(c_void_p)),
    ]


class Techniques(Options):
    _fields_ = [
        ("size", c_size_t),
        *members(Texts, "formula formula_file"),
        *members(c_char_p, "method model score_name"),
        ("score", ScoreFunction),
        ("score_data", c_void_p),
        ("scores", Texts),
        ("kills", c_char_p),
    ]


class Output(Options):
    _fields_ = [
        ("size", c_size_t),
        *members(c_char_p, "path format"),
        ("terminal_width", c_uint32),
        ("terminal_has_colour", c_bool),
        *members(c_void_p, "on_rows data"),
        ("columns", c_char_p),
    ]


class RankOptions(Options):
    _fields_ = [
        ("size", c_size_t),
        ("techniques", POINTER(Techniques)),
        ("distinct", c_bool),
        ("top", c_uint64),
        ("wide", c_bool),
    ]


class EvalOptions(Options):
    _fields_ = [
        ("size", c_size_t),
        ("techniques", POINTER(Techniques)),
        *members(c_char_p, "dedup denominator ranks"),
        *members(c_uint64, "sample repeat"),
        ("seed", POINTER(c_uint64)),
        ("from_results", c_bool),
        ("cluster", c_void_p),
        ("cross_validate", c_bool),
        *members(c_char_p, "by ties fault missing"),
        ("plot", Texts),
        ("per_version", c_bool),
        *members(c_char_p, "top_n precision_at recall_at pivot strategy first_level last_level"),
        *members(c_double, "min_score percentile"),
        *members(c_char_p, "baseline metric"),
        ("friedman", c_bool),
    ]


class SuitesOptions(Options):
    _fields_ = [
        ("size", c_size_t),
        ("kills", c_char_p),
        ("count", c_uint64),
        ("seed", POINTER(c_uint64)),
        ("per_suite", c_bool),
        *members(c_char_p, "table report"),
        ("plot", Texts),
    ]


class ReportOptions(Options):
    _fields_ = [
        ("size", c_size_t),
        ("techniques", POINTER(Techniques)),
        ("distinct", c_bool),
        ("denominator", c_char_p),
    ]


class ImportOptions(Options):
    _fields_ = [("size", c_size_t), *members(c_bool, "keep_going store_per_shard")]


# ctypes releases the GIL for each call. The functions that are not named here return a status or
# nothing, and every argument is passed as a ctypes object, so none is cut to an int.
library = ctypes.CDLL(str(Path(__file__).with_name("libculprit.so")))
for _name, _result in [
    *members(c_char_p, "version spectrum_name"),
    *members(c_size_t, "spectrum_tests spectrum_components corpus_size table_rows"),
    ("table_column_at", Column),
]:
    getattr(library, f"culprit_{_name}").restype = _result

VERSION = decode(library.culprit_version())

"""The library's tables as DataFrames."""
import ctypes
from ctypes import c_size_t, c_void_p
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from culprit._library import Column, decode, library

BLANK = -1


def array_at(address: int, kind: Any, count: int) -> NDArray[Any]:
    """A view, which lasts only as long as the memory does."""
    return np.frombuffer((kind * count).from_address(address), dtype=kind)


def _texts(address: int, rows: int) -> NDArray[Any]:
    """Equal neighbours have one address, and are decoded once."""
    addresses = array_at(address, c_size_t, rows)
    starts = np.flatnonzero(np.diff(addresses, prepend=~addresses[:1]))
    firsts = addresses[starts]
    known = firsts[firsts != 0]
    texts = np.full(len(firsts), None, dtype=object)
    if len(known):
        strings = (ctypes.c_char_p * len(known)).from_buffer(known)[:]
        joined = b"\0".join(cast(list[bytes], strings))
        texts[firsts != 0] = decode(joined).split("\0")
    return texts if len(texts) == rows else np.repeat(texts, np.diff(starts, append=rows))


def _values(column: Column, rows: int) -> NDArray[Any]:
    if column.texts:
        return _texts(column.texts, rows)
    if column.reals:
        return array_at(column.reals, ctypes.c_double, rows).copy()
    counts = array_at(column.integers, ctypes.c_int64, rows)
    return np.where(counts == BLANK, np.nan, counts) if BLANK in counts else counts.copy()


def frame_of(table: c_void_p) -> pd.DataFrame:
    rows = library.culprit_table_rows(table)
    columns: dict[str, NDArray[Any]] = {}
    while (column := library.culprit_table_column_at(table, c_size_t(len(columns)))).name:
        columns[decode(column.name)] = _values(column, rows)
    return pd.DataFrame(columns, copy=False)

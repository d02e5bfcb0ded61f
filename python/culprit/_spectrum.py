"""One version of one program, between the library and arrays."""
import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from ctypes import byref, c_char_p, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any, Optional, Union

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from culprit._calls import Handle, UsageError, call, context, create
from culprit._library import NO_COMPONENT, decode, encode, library
from culprit._tables import frame_of

Place = Union[int, str]  # a component's position or name
CELLS_AT_ONCE = 1 << 26


def _address(array: NDArray[Any]) -> c_void_p:
    return c_void_p(array.ctypes.data)


def _optional(text: Any) -> Optional[bytes]:
    return encode(text) if isinstance(text, str) and text else None


def _cells(block: Any) -> NDArray[Any]:
    cells = np.asarray(block.toarray() if hasattr(block, "toarray") else block)
    if cells.dtype.kind not in "biuf" or (cells.dtype.kind in "if" and not (cells >= 0).all()):
        raise UsageError("a matrix has booleans or counts, with no negative or missing value")
    return np.ascontiguousarray(cells if cells.itemsize == 1 else cells != 0)


def in_order_of(labels: pd.Index, values: Any, what: str) -> Any:
    """A Series goes by its labels, as everywhere in pandas, and anything else by position."""
    if not isinstance(values, pd.Series) or values.index.equals(labels):
        return values
    if not values.index.is_unique or set(values.index) != set(labels):
        raise UsageError(f"the index of {what} does not match; `.to_numpy()` takes it by position")
    return values.reindex(labels)


def _verdicts(failed: ArrayLike, tests: int) -> NDArray[np.bool_]:
    verdicts = np.asarray(failed)
    if (
        verdicts.shape != (tests,)
        or verdicts.dtype.kind not in "biuf"
        or not np.isin(verdicts, (0, 1)).all()
    ):
        raise UsageError(f"`failed` takes True or False for each of the matrix's {tests} rows")
    return np.ascontiguousarray(verdicts, dtype=bool)


def _add_components(builder: Handle, components: Union[Sequence[str], pd.DataFrame]) -> list[str]:
    table = (
        components
        if isinstance(components, pd.DataFrame)
        else pd.DataFrame({"component": list(components)})
    )
    table = table.reindex(columns=["component", "file", "function", "line"]).fillna({"line": 0})
    for name, file, function, line in table.itertuples(index=False):
        call(
            "builder_add_component",
            builder,
            encode(str(name)),
            _optional(file),
            _optional(function),
            c_uint32(int(line)),
        )
    return [str(name) for name in table["component"]]


def _add_faults(
    builder: Handle, faults: Union[Iterable[Place], Mapping[str, Iterable[Place]]], names: list[str]
) -> None:
    positions = {name: position for position, name in enumerate(names)}
    for fault, places in faults.items() if isinstance(faults, Mapping) else [("", faults)]:
        listed: list[Any] = [places] if isinstance(places, str) else list(places)
        if any(isinstance(place, (bool, np.bool_)) for place in listed):
            raise UsageError("`faults` takes positions or names; np.flatnonzero gives a mask's")
        for place in listed:
            if isinstance(place, str):
                position, name = positions.get(place, NO_COMPONENT), encode(place)
            elif (position := operator.index(place)) < 0:
                raise UsageError(f"there is no component {position}")
            else:
                name = None
            call("builder_add_fault", builder, c_size_t(position), name, encode(str(fault)))


class Spectrum:
    """Which tests ran which components, and which failed. It is an input like any path.

    `matrix` has a row for each test: a NumPy array, a DataFrame or a SciPy sparse matrix. `tests`
    and `components` name the rows and columns, which are otherwise numbered from 1. The latter may
    also be a DataFrame with `component`, `file`, `function` and `line`. `faults` has the positions
    or names of the components of one fault, or maps each fault's id to those.
    """

    def __init__(
        self,
        matrix: Any,
        failed: ArrayLike,
        *,
        components: Union[Sequence[str], pd.DataFrame, None] = None,
        tests: Optional[Sequence[str]] = None,
        faults: Union[Iterable[Place], Mapping[str, Iterable[Place]]] = (),
        name: str = "spectrum",
        program: Optional[str] = None,
        source_lines: int = 0,
    ) -> None:
        if isinstance(matrix, pd.DataFrame):
            components = list(matrix.columns) if components is None else components
            if tests is None and matrix.index.inferred_type == "string":
                tests = list(matrix.index)
            failed = in_order_of(matrix.index, failed, "`failed`")
            matrix = matrix.to_numpy()
        matrix = matrix.tocsr() if hasattr(matrix, "tocsr") else np.asarray(matrix)
        if len(matrix.shape) != 2:
            raise UsageError("a matrix has a row for each test, and a column for each component")
        height, width = matrix.shape
        verdicts = _verdicts(failed, height)
        if tests is not None and len(tests) != height:
            raise UsageError(f"there are {len(tests)} names of tests for {height} rows")

        builder = create("builder", "builder_new", context(), encode(name), c_size_t(width))
        call("builder_describe", builder, encode(program or name), None, c_uint64(source_lines))
        _add_faults(
            builder, faults, [] if components is None else _add_components(builder, components)
        )
        test_names = [encode(str(test)) for test in (() if tests is None else tests)]
        step = max(CELLS_AT_ONCE // max(width, 1), 1)
        for first in range(0, height, step):
            cells, some = _cells(matrix[first : first + step]), test_names[first : first + step]
            names = (c_char_p * len(some))(*some) if some else None
            call(
                "builder_add_tests",
                builder,
                names,
                _address(cells),
                _address(verdicts[first:]),
                c_size_t(len(cells)),
            )
        self._owned = Handle()
        call("builder_finish", byref(self._owned), builder)
        self._owned.own("spectrum")

    @classmethod
    def _of(cls, handle: Handle) -> "Spectrum":
        spectrum = cls.__new__(cls)
        spectrum._owned = handle
        return spectrum

    @property
    def _handle(self) -> Handle:
        if not self._owned:
            raise UsageError("a scorer's spectrum lasts only until the scorer returns")
        return self._owned

    def _table(self, part: str) -> pd.DataFrame:
        return frame_of(create("table", "spectrum_table", self._handle, encode(part), None))

    @property
    def name(self) -> str:
        return decode(library.culprit_spectrum_name(self._handle))

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of tests and of components."""
        return library.culprit_spectrum_tests(self._handle), library.culprit_spectrum_components(
            self._handle
        )

    @property
    def tests(self) -> pd.DataFrame:
        """With `test`, `failed` and `distinct_row`."""
        return self._table("tests")

    @property
    def components(self) -> pd.DataFrame:
        """With `component`, `file`, `function` and `line`."""
        return self._table("components")

    @property
    def faults(self) -> pd.DataFrame:
        """With `fault`, `index` and `component`, for each place of a known fault."""
        return self._table("faults")

    @property
    def failed(self) -> NDArray[np.bool_]:
        return np.array(self.tests["failed"], dtype=bool)

    def _blocks(self) -> Iterator[NDArray[np.bool_]]:
        height, width = self.shape
        step = max(CELLS_AT_ONCE // max(width, 1), 1)
        for first in range(0, max(height, 1), step):
            packed = np.empty((min(step, height - first), (width + 7) // 8), np.uint8)
            call(
                "spectrum_coverage",
                _address(packed),
                self._handle,
                c_size_t(first),
                c_size_t(len(packed)),
            )
            yield np.unpackbits(packed, axis=1, count=width, bitorder="little").view(bool)

    def to_numpy(self) -> NDArray[np.bool_]:
        return np.concatenate(list(self._blocks()))

    def to_sparse(self) -> Any:
        """A scipy.sparse.csr_matrix. The whole matrix is never dense."""
        from scipy import sparse

        return sparse.vstack([sparse.csr_matrix(block) for block in self._blocks()], format="csr")

    def __repr__(self) -> str:
        return "<Spectrum {!r}: {} tests, {} components>".format(self.name, *self.shape)

    def __reduce__(self) -> tuple[Any, ...]:
        from culprit._studies import spectrum_from_store, store_of

        return spectrum_from_store, (store_of(self),)

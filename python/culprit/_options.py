"""Keywords as the library's options. It checks their values itself."""
import operator
import os
from collections.abc import Iterable, Mapping
from ctypes import POINTER, c_bool, c_char_p, c_double, c_uint32, c_uint64, pointer
from typing import Any, TypeVar

from culprit._library import Options, Texts, encode

T = TypeVar("T", bound=Options)


def _words(value: Any) -> list[bytes]:
    if isinstance(value, Mapping):
        return [encode(name) + b"=" + encode(path) for name, path in value.items()]
    items = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return [encode(item if isinstance(item, os.PathLike) else str(item)) for item in items]


def _count(value: Any, kind: Any) -> Any:
    count = kind(operator.index(value))
    if count.value != value:
        raise ValueError(f"{value} is out of range")
    return count


def _flag(value: Any) -> bool:
    if value not in (True, False):
        raise ValueError(f"expected True or False, not {value!r}")
    return bool(value)


def _texts(value: Any) -> Any:
    words = _words(value)
    return (c_char_p * (len(words) + 1))(*words)


CONVERSIONS: dict[Any, Any] = {
    c_char_p: lambda value: b",".join(_words(value)),
    Texts: _texts,
    c_bool: _flag,
    c_double: float,
    c_uint32: lambda value: _count(value, c_uint32),
    c_uint64: lambda value: _count(value, c_uint64),
    POINTER(c_uint64): lambda value: pointer(_count(value, c_uint64)),
}


def take(kind: type[T], keywords: dict[str, Any]) -> T:
    """Moves the keywords that are fields of the struct into a new one. None leaves the default."""
    options = kind()
    for name, field_kind, *_ in options._fields_[1:]:
        value = keywords.pop(name, None) if field_kind in CONVERSIONS else None
        try:
            if value is not None:
                setattr(options, name, CONVERSIONS[field_kind](value))
        except (TypeError, ValueError) as error:
            raise type(error)(f"`{name}`: {error}") from None
    return options

"""Parameters as plain Python values, and as JSON for stored views."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any
from uuid import UUID

import numpy

from incdb.errors import ConstraintError

_READERS: dict[type, Callable[[str], object]] = {
    float: float,
    Decimal: Decimal,
    datetime: datetime.fromisoformat,
    date: date.fromisoformat,
    time: time.fromisoformat,
    UUID: UUID,
    bytes: bytes.fromhex,
}
_READERS_BY_NAME = {kind.__name__: read for kind, read in _READERS.items()}
_COLLECTIONS = {kind.__name__: kind for kind in (tuple, set, frozenset)}


def plain(value: Any) -> Any:
    """Convert a NumPy, pandas, Polars or Arrow value to a plain Python one."""
    if value is None or type(value) in (str, int, bool, list, tuple, set, frozenset):
        return value
    if isinstance(value, numpy.generic | numpy.ndarray) and value.ndim == 0:
        return _from_numpy(value)
    if hasattr(value, "to_datetime64"):
        return value.to_pydatetime(warn=False) if value == value else None  # NaT is unequal
    if hasattr(value, "as_py"):
        return value.as_py()
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes | Mapping):
        narrow = str(getattr(value, "dtype", "")).lower() == "float32"
        return list(numpy.asarray(value, dtype="float32") if narrow else value)
    return value


def _from_numpy(scalar: Any) -> Any:
    if scalar.dtype.kind == "f":
        return float(str(scalar))  # widening a float32 would add digits that nobody typed
    if scalar.dtype.name == "datetime64[ns]":
        return scalar.astype("datetime64[us]").item()
    return scalar.item()


def dump_params(params: Mapping[str, object] | None) -> dict[str, Any]:
    """The parameters as a value for `json.dumps`, from which `load_params` restores them."""
    return {name: _dump(name, value) for name, value in (params or {}).items()}


def load_params(dumped: Mapping[str, Any]) -> dict[str, object]:
    return {name: _load(value) for name, value in dumped.items()}


def _dump(name: str, value: object) -> Any:
    value = plain(value)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, list):
        return [_dump(name, element) for element in value]
    if isinstance(value, tuple | set | frozenset):
        ordered = value if isinstance(value, tuple) else sorted(value, key=repr)
        return {type(value).__name__: _dump(name, list(ordered))}
    for kind in _READERS:
        if isinstance(value, kind):
            return {kind.__name__: value.hex() if isinstance(value, bytes) else str(value)}
    raise ConstraintError(
        f"${name} holds a {type(value).__name__}, which cannot be stored. "
        "Pass text, a number, a date or a list of them."
    )


def _load(dumped: Any) -> object:
    if isinstance(dumped, list):
        return [_load(element) for element in dumped]
    if not isinstance(dumped, dict):
        return dumped
    [(kind, content)] = dumped.items()
    if kind in _COLLECTIONS:
        return _COLLECTIONS[kind](map(_load, content))
    return _READERS_BY_NAME[kind](content)

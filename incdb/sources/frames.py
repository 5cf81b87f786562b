"""Data frames, as DuckDB can read them."""

from typing import Any

from incdb.sources.needs import Needs, folded

_PLAIN = ("bool", "int8", "int16", "int32", "int64", "uint", "float", "str", "datetime")


def readable(frame: Any, needs: Needs) -> object:
    """The frame itself or, for pandas, a shallow copy with what DuckDB would miss or refuse."""
    if type(frame).__module__.partition(".")[0] != "pandas" or not hasattr(frame, "columns"):
        return frame
    wanted = set(map(folded, needs.named)) - {folded(str(column)) for column in frame.columns}
    levels = [level for level in frame.index.names if level and folded(str(level)) in wanted]
    frame = frame.reset_index(levels) if levels else frame.copy(deep=False)
    for place, kind in enumerate(frame.dtypes):
        is_plain = str(kind).startswith(_PLAIN)
        if not is_plain and (converted := _converted(frame.iloc[:, place])) is not None:
            frame.isetitem(place, converted)
    return frame


def _converted(column: Any) -> Any:
    """DuckDB knows few of pandas' own types, and judges a column of objects by a sample."""
    import pandas  # slow to load, and already loaded by whoever has a frame

    if isinstance(column.dtype, pandas.SparseDtype):
        return column.sparse.to_dense()
    if isinstance(column.dtype, pandas.PeriodDtype):
        return column.dt.to_timestamp()
    holds = pandas.api.types.infer_dtype(getattr(column.dtype, "categories", column))
    if holds in ("interval", "mixed-integer"):
        return column.astype(object).map(str, na_action="ignore")
    if holds == "mixed-integer-float":
        return column.astype(float)
    if holds == "mixed" and isinstance(column.iloc[0], set | frozenset):
        return column.map(list, na_action="ignore")
    return None

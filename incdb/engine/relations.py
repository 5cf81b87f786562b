"""DuckDB relations that any thread may use.

A relation runs on its connection whenever it is read, and a connection serves one call at a time.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, cast

import duckdb

Turn = Callable[[], AbstractContextManager[object]]

_RELATIONS = ("DuckDBPyRelation", "GroupedRelation")
_READERS = ("arrow", "to_arrow_reader", "fetch_arrow_reader", "fetch_record_batch")
_IN_PARTS = ("fetchone", "fetchmany", "fetch_df_chunk")  # only DuckDB 1.x has these


def taking_turns(relation: duckdb.DuckDBPyRelation, turn: Turn) -> duckdb.DuckDBPyRelation:
    """Wrap a relation so that calls on it, and on relations derived from it, hold `turn()`."""
    is_relation = type(relation).__name__ in _RELATIONS
    return cast(duckdb.DuckDBPyRelation, _Proxy(relation, turn)) if is_relation else relation


class _Proxy:
    """Forwards calls to a relation. It fetches streams eagerly, as they block the connection."""

    def __init__(self, relation: Any, turn: Turn):
        self.__relation, self.__turn, self.__has_run = relation, turn, False

    @property  # type: ignore[misc]
    def __class__(self) -> type:  # for isinstance
        return type(self.__relation)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_Proxy"):  # in a copy that has no fields yet
            raise AttributeError(name)
        with self.__turn():
            found = getattr(self.__relation, name)
        return partial(self.__call, name) if callable(found) else taking_turns(found, self.__turn)

    def __call(self, method: str, /, *args: Any, **kwargs: Any) -> Any:
        def plain(value: Any) -> Any:
            return value.__relation if type(value) is _Proxy else value

        args, kwargs = tuple(map(plain, args)), {key: plain(v) for key, v in kwargs.items()}
        is_lazy = method == "pl" and kwargs.pop("lazy", False)
        with self.__turn():
            if method in _IN_PARTS and not self.__has_run:
                self.__relation.execute()
                self.__has_run = True
            found = getattr(self.__relation, method)(*args, **kwargs)
            if method in _READERS:
                return found.read_all().to_reader()
        return found.lazy() if is_lazy else taking_turns(found, self.__turn)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.__call("to_arrow_table").__arrow_c_stream__(requested_schema)

    def __len__(self) -> int:
        return int(self.__call("__len__"))

    def __contains__(self, column: str) -> bool:
        return bool(self.__call("__contains__", column))

    def __getitem__(self, column: str) -> Any:
        return self.__call("__getitem__", column)

    def __repr__(self) -> str:
        return str(self.__call("__repr__"))

    def __dir__(self) -> list[str]:
        return dir(self.__relation)

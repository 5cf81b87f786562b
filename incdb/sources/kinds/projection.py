"""Reading one data file of a Delta or Iceberg table with the table's current schema.

Both formats let a table's columns differ from those in its files, and record deleted rows by their
positions. They differ only in how a field is found in a file, and in its value where it is absent.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import IO, Any

import numpy
import pyarrow
from pyarrow import compute, parquet, types

FIELD_ID = b"PARQUET:field_id"


@dataclass(frozen=True)
class Projection(ABC):
    """Reads the live rows of one data file. It can be pickled and sent to a Spark task."""

    path: str
    schema: pyarrow.Schema
    """The table's columns that are to be read."""

    @abstractmethod
    def open(self) -> AbstractContextManager[IO[bytes]]: ...

    @abstractmethod
    def deleted_positions(self) -> numpy.ndarray:
        """The positions of the file's deleted rows, in ascending order."""

    @abstractmethod
    def stored_name(self, field: pyarrow.Field, stored: Any) -> str | None:
        """The name of a table's field in a file's schema or struct, or None if it is not there."""

    @abstractmethod
    def constant(self, field: pyarrow.Field, stored: Any) -> object:
        """The value of a field that is not in `stored`, such as a partition column."""

    def stored_batches(self, opened: IO[bytes]) -> Iterator[pyarrow.RecordBatch]:
        """The needed columns, with the names and types that they have in the file."""
        file = parquet.ParquetFile(opened, pre_buffer=False, coerce_int96_timestamp_unit="us")
        yield from file.iter_batches(columns=self.stored_columns(file.schema_arrow))

    def stored_columns(self, stored: pyarrow.Schema) -> list[str]:
        return [name for field in self.schema if (name := self.stored_name(field, stored))]

    def batches(self) -> Iterator[pyarrow.RecordBatch]:
        deleted, start = self.deleted_positions(), 0
        with self.open() as opened:
            for batch in self.stored_batches(opened):
                columns = self._fields(self.schema, batch.schema, batch.column, len(batch))
                rows = pyarrow.RecordBatch.from_arrays(columns, schema=self.schema)
                first, last = deleted.searchsorted([start, start + len(batch)])
                if first < last:
                    is_live = numpy.ones(len(batch), bool)
                    is_live[deleted[first:last] - start] = False
                    rows = rows.filter(is_live)
                start += len(batch)
                yield rows

    def _fields(self, wanted: Any, stored: Any, values_of: Any, size: int) -> list[pyarrow.Array]:
        """The values of each `wanted` field. `values_of` gives those of a `stored` one by name."""
        return [
            self._convert(values_of(name), field.type)
            if (name := self.stored_name(field, stored))
            else pyarrow.repeat(pyarrow.scalar(self.constant(field, stored), field.type), size)
            for field in wanted
        ]

    def _convert(self, array: Any, target: Any) -> pyarrow.Array:
        """Convert stored values to the table's type, whose nested fields may have other names."""
        if types.is_struct(target):
            arrays = self._fields(target, array.type, array.field, len(array))
            return pyarrow.StructArray.from_arrays(
                arrays, fields=list(target), mask=array.is_null()
            )
        if types.is_map(target):
            array = pyarrow.concat_arrays([array])  # from_arrays takes no mask with a slice
            keys = self._convert(array.keys, target.key_type)
            items = self._convert(array.items, target.item_type)
            return pyarrow.MapArray.from_arrays(
                array.offsets, keys, items, target, mask=array.is_null()
            )
        if types.is_nested(target) and types.is_nested(target.value_type):
            array = pyarrow.concat_arrays([array.cast(pyarrow.large_list(array.type.value_field))])
            values = self._convert(array.values, target.value_type)
            return pyarrow.LargeListArray.from_arrays(
                array.offsets, values, mask=array.is_null()
            ).cast(target)
        # A table of microseconds may have taken in files of nanoseconds.
        return array.cast(options=compute.CastOptions(target, allow_time_truncate=True))

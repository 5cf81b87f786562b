"""One data file of an Iceberg table, read as "Column Projection" in the specification says.

PyIceberg's own scan turns a NULL list of structs into an empty one, and refuses some valid files.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import IO, Any, cast

import numpy
import pyarrow
from pyarrow import compute, parquet

from incdb.errors import SourceError
from incdb.sources.kinds.projection import FIELD_ID, Projection

_ORC_FIELD_ID = b"iceberg.id"


@dataclass(frozen=True)
class IcebergFile(Projection):
    io: Any
    task: Any
    partition: dict[int, object]
    """The values of the identity partitions, by field id."""
    names: dict[int, list[str]]
    """The table's name mapping: each field's possible names in a file without field ids."""
    defaults: dict[int, object]

    def open(self) -> AbstractContextManager[IO[bytes]]:
        return cast(IO[bytes], self.io.new_input(self.path).open())

    def stored_batches(self, opened: IO[bytes]) -> Iterator[pyarrow.RecordBatch]:
        match self.task.file.file_format.name:
            case "PARQUET":
                return super().stored_batches(opened)
            case "ORC":
                file = _orc_file(opened)
                columns = self.stored_columns(file.schema) or None
                return (file.read_stripe(stripe, columns) for stripe in range(file.nstripes))
            case other:
                raise SourceError(f"{self.path} is in the format {other}, which incdb cannot read.")

    def deleted_positions(self) -> numpy.ndarray:
        found = [self._positions_in(delete_file) for delete_file in self.task.delete_files]
        return numpy.unique(numpy.concatenate([numpy.empty(0, "int64"), *found]))

    def _positions_in(self, delete_file: Any) -> numpy.ndarray:
        """The rows of this file that a position delete file or a deletion vector deletes."""
        from pyiceberg.table.deletion_vector import deletion_vectors_from_puffin_file
        from pyiceberg.table.puffin import PuffinFile

        with self.io.new_input(delete_file.file_path).open() as opened:
            match delete_file.file_format.name:
                case "PUFFIN":
                    vectors = deletion_vectors_from_puffin_file(PuffinFile(opened.read()))
                    (vector,) = (v for v in vectors if v.referenced_data_file == self.path)
                    return numpy.asarray(vector.to_vector(), "int64")
                case "ORC":
                    rows = _orc_file(opened).read(["file_path", "pos"])
                case _:
                    rows = parquet.ParquetFile(opened).read(["file_path", "pos"])
        return numpy.asarray(rows.filter(compute.field("file_path") == self.path)["pos"], "int64")

    def stored_name(self, field: pyarrow.Field, stored: Any) -> str | None:
        wanted, ids = _field_id(field), {str(each.name): _field_id(each) for each in stored}
        if wanted in ids.values():
            return next(name for name, found in ids.items() if found == wanted)
        if wanted in self.partition:
            return None
        unnumbered = [name for name, found in ids.items() if found < 0]
        if unnumbered and len(unnumbered) == len(ids) and not self.names:
            raise SourceError(
                f"{self.path} has no field ids, and its Iceberg table has no name mapping "
                "(schema.name-mapping.default)."
            )
        return next((name for name in self.names.get(wanted, ()) if name in unnumbered), None)

    def constant(self, field: pyarrow.Field, stored: Any) -> object:
        value = self.partition.get(_field_id(field), self.defaults.get(_field_id(field)))
        if value is None and not field.nullable:
            raise SourceError(f"{self.path} lacks the required field {field.name!r}.")
        return value


def _field_id(field: pyarrow.Field) -> int:
    """A field's id, or -1 if it has none."""
    metadata = field.metadata or {}
    return int(metadata.get(FIELD_ID) or metadata.get(_ORC_FIELD_ID) or -1)


def _orc_file(opened: IO[bytes]) -> Any:
    from pyarrow import orc  # not in every build of PyArrow

    return orc.ORCFile(opened)

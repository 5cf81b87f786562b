"""The rows of a source that is open for reading."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from functools import cached_property

from incdb.engine import transit
from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, Statement, sql
from incdb.errors import MissingError
from incdb.sources.files.filesystem import Stamps
from incdb.sources.location import Location
from incdb.sources.needs import folded
from incdb.wording import alternatives

FILE = "incdb_file"
"""The column that holds the path of the file that a row came from."""
ITEMS = "item"
"""The name for the items in `item_key` and `row_filter`, if they are not in a single column."""
CELLS = "incdb_cells"
"""The list of a line's items, in a text file that has a basket per line."""


class Rows(ABC):
    files: Stamps | None = None
    """The stamp of each file, if the source is files. `relation` then has the column `FILE`."""
    is_spread = False
    """Whether only Spark's tasks read the rows."""
    is_cheap = True
    """Whether the rows can be scanned again as cheaply as a copy of them."""
    infers_types = False
    """Whether the columns' types are inferred from their values, as in a CSV file."""

    def __init__(self, location: Location, reader: Engine, engine: Engine):
        """`reader` is the connection that sees `relation`, and `engine` the one that mines."""
        self.location, self.reader, self.engine = location, reader, engine
        self.notes: list[str] = []
        """What the user should know about how the rows were read."""
        self.type_problems: list[str] = []
        """Why columns of a CSV file that look like numbers or dates are text."""

    @property
    @abstractmethod
    def relation(self) -> Sql:
        """All of the rows. Accessing this property may read or download every file."""

    @property
    def position(self) -> Sql | None:
        """A column of `relation` whose number usually grows as rows are appended, if it has one."""
        return None

    @property
    def memo(self) -> str:
        """Cached facts about the files, such as their schemas, to pass to the next reading."""
        return ""

    @property
    def conversions(self) -> str:
        """A digest of how text is converted. If it changes, unchanged files may give other rows."""
        return ""

    @cached_property
    def columns(self) -> dict[str, str]:
        columns = self.reader.columns(self.relation)
        return {column: kind for column, kind in columns.items() if column != FILE}

    @property
    def names(self) -> list[str]:
        """The user's columns, without incdb's own and the index that pandas saves."""
        return [c for c in self.columns if not c.startswith(("incdb_", "__index_level_"))]

    def column(self, wanted: str, argument: str) -> str:
        """The source's own spelling of the column that the user named in `argument`."""
        if wanted in self.columns:
            return wanted
        for column in self.columns:
            if folded(column) == folded(wanted):
                return column
        raise MissingError(
            f"There is no column {wanted!r} (given as {argument}) in {self.location.label}."
            + alternatives(wanted, self.names),
            argument=argument,
            value=wanted,
        )

    def require_in_each_file(self, columns: Collection[str]) -> None:  # noqa: B027
        """Fail if a file lacks one of these columns, or one that the row filter reads."""

    def of_files(self, paths: list[str]) -> Sql:
        """The rows of some of the `files`. Only sources that have files implement this."""
        raise NotImplementedError

    @property
    def is_sampled_cheaply(self) -> bool:
        """A SELECT may have to do all of its work to give its first rows."""
        return self.is_cheap or self.files is not None

    def sample(self, size: int) -> Sql:
        """The first `size` rows, which `reader` can read even if Spark reads the rest."""
        return sql("sources/sample", rows=self.relation, size=size)

    @property
    def first_files(self) -> list[str]:
        """The files that are checked when the source is described."""
        return list(self.files or ())

    def sample_each(self, paths: list[str], size: int) -> Sql:
        """At least the first `size` rows of each of these files."""
        return self.of_files(paths)

    def bring(self, select: Statement) -> Sql:
        """Make the rows of `select` cheap for the engine to scan more than once."""
        if self.reader.connection is not self.engine.connection:
            return self._transfer(select)
        if self.is_cheap and self.reader is self.engine:
            return select
        return self.reader.make("lines", select)

    def _transfer(self, select: Statement) -> Sql:
        """Stream rows between connections."""
        types = self.reader.columns(select)
        stream = self.reader.connection.sql(transit.sent(select, types)).to_arrow_reader()
        with self.engine.registered(stream) as arrived:
            return self.engine.make("lines", transit.received(arrived, types))


class SqlRows(Rows):
    """Rows that the reader can select from a table, a view or a subquery."""

    def __init__(self, location: Location, reader: Engine, engine: Engine, relation: Sql):
        super().__init__(location, reader, engine)
        self._relation = relation

    @property
    def relation(self) -> Sql:
        return self._relation

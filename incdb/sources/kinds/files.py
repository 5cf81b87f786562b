"""Base classes for the sources that are files. The address is a path or a glob."""

import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import filterfalse
from typing import ClassVar

from incdb.sources import row_filter
from incdb.sources.files import stream_sink
from incdb.sources.files.filesystem import Stamps
from incdb.sources.files.listing import Listing, PartitionValues
from incdb.sources.kind import Kind, Request, SourceArgument
from incdb.sources.location import Location, Move
from incdb.sources.needs import folded
from incdb.sources.rows import Rows
from incdb.wording import counted

_MAX_NAMES_IN_NOTE = 20


class PathKind(Kind):
    """A kind whose address is a path."""

    def paths(self) -> Iterable[str]:
        return [self.location.address]

    def is_named_by(self, text: str) -> bool:
        path = os.path.abspath(os.path.expanduser(text))  # noqa: PTH100, PTH111
        return self.location.address in (path, text.rstrip("/"))

    def moved(self, move: Move) -> Location:
        address = move.path(self.location.address)
        return replace(self.location, address=address, label=address)


class FileKind(PathKind):
    suffixes: ClassVar[tuple[str, ...]]

    @classmethod
    def locate(cls, given: SourceArgument) -> Location | None:
        if given.files and cls.is_in(given.files):
            return Location(cls.name, given.files.address, given.files.address)
        return None

    @classmethod
    def is_in(cls, listing: Listing) -> bool:
        return any(path.lower().endswith(cls.suffixes) for path in listing.paths)


class FileRows(Rows):
    """The rows of some files. Finding no files is an error, since the folder may be unmounted."""

    files: Stamps

    def __init__(self, request: Request, kind: FileKind):
        super().__init__(request.location, request.reader, request.engine)
        self.needs, self._cleanup = request.needs, request.cleanup
        self.listing = listing = Listing(request.location.address, request.access)
        if uncommitted := stream_sink.uncommitted(listing, listing.paths):
            listing.paths = [path for path in listing.paths if path not in uncommitted]
            self.notes.append(
                f"Left out {counted(len(uncommitted), 'file')} in {listing.root} that Spark's "
                "streaming query has not committed in _spark_metadata."
            )
        self.files = self._data_files(kind.suffixes)
        if not self.files:
            raise listing.nothing_to_read()
        named = set(map(folded, self.needs.named))
        named.update(map(folded, row_filter.columns(self.needs.user_sql, self.reader)))
        self._root_partition = {
            c: v for c, v in listing.own_partition().items() if folded(c) in named
        }
        skipped = list(filterfalse(self.files.__contains__, listing.paths))
        skipped += sorted(
            path
            for path in listing.hidden
            if path.lower().endswith(kind.suffixes) and listing.name(path)[0] == "_"
        )
        if skipped:
            names = [path[len(listing.root) + 1 :] for path in skipped]
            if len(names) > _MAX_NAMES_IN_NOTE:
                names[_MAX_NAMES_IN_NOTE:] = ["…"]
            self.notes.append(
                f"Passed over {counted(len(skipped), 'file')} in {listing.root}, of another format "
                f"or with a name that starts with _: {', '.join(names)}."
            )

    def _data_files(self, suffixes: tuple[str, ...]) -> Stamps:
        paths = self.listing.paths
        return self.listing.fs.stamps(path for path in paths if path.lower().endswith(suffixes))

    def partitions(self, path: str, stored: Collection[str] = ()) -> PartitionValues:
        """The column values that a file gets from Hive-style folders, such as `year=2024`.

        A folder in the source's own address counts only if the query uses its column, and that
        column is not among those `stored` in the file.
        """
        inner = self.listing.partition(path)
        if not self._root_partition:
            return inner
        own = set(map(folded, stored))
        return {c: v for c, v in self._root_partition.items() if folded(c) not in own} | inner

    def local(self, paths: Iterable[str]) -> dict[str, str]:
        """A local path for each of these files, valid while the rows are open."""
        return self.listing.fs.local({path: self.files[path] for path in paths}, self._cleanup)

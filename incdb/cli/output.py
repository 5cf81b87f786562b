"""Where rows go, and in what format."""

import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from incdb import paths
from incdb.cli.app import Group
from incdb.cli.baskets import missing_as_usage_error
from incdb.cli.connection import Connection
from incdb.cli.options import Format, panel
from incdb.errors import UsageError

if TYPE_CHECKING:
    from incdb import Database
    from incdb.cli.writer import Writer

_option = panel("Output")
_SUFFIXES = {f".{each}": each for each in Format if each is not Format.TABLE}


@dataclass(frozen=True, kw_only=True)
class Output(Group):
    format: Format | None = _option(
        "The format. The default is a table on a terminal, and otherwise CSV.", None
    )
    output: Path | None = _option(
        "Write to this .csv, .json, .parquet or .xlsx file.", "FILE", "--output", "-o"
    )
    flat: bool = _option("Write each list of items as a string, such as 'gin, tonic'.")

    @contextmanager
    def open(
        self,
        connection: Connection,
        *sources: str | None,
        read_only: bool = True,
        creates: bool = False,
    ) -> Iterator[tuple["Database", "Writer"]]:
        """Connect, to read `sources` or else the views, and yield the database and a writer.

        Set `creates` for a command that creates views, whose state file need not exist yet.

        The writer writes a temporary file, which is printed or put in place after the database is
        closed. So a slow pipe does not keep the database locked, and a failure leaves no partial
        output.
        """
        from incdb.api.inputs import refuse_input
        from incdb.cli.writer import Writer

        if re.match(r"[a-z][a-z0-9]+:[/\\]", str(self.output)):
            raise UsageError("-o writes to this disk. For object storage, give a view --publish.")
        target = self.output and paths.target(self.output, "-o")
        chosen = self._format()
        with (
            paths.drafted(target) if target else _printed() as draft,
            connection.open(read_only=read_only, for_views=not sources, creates=creates) as db,
        ):
            if target:
                with missing_as_usage_error():
                    refuse_input(target, db._session, filter(None, sources))
            yield db, Writer(draft, chosen, not target and sys.stdout.isatty(), self.flat)

    def _format(self) -> Format:
        if self.output is None:
            if self.format in (Format.PARQUET, Format.XLSX) and sys.stdout.isatty():
                raise UsageError(f"A terminal cannot show {self.format}. Give a file with -o.")
            return self.format or (Format.TABLE if sys.stdout.isatty() else Format.CSV)
        if chosen := self.format or _SUFFIXES.get(self.output.suffix.lower()):
            return chosen
        raise UsageError(
            f"Name {self.output} like .csv, .json, .parquet or .xlsx, or give --format."
        )


@contextmanager
def _printed() -> Iterator[Path]:
    """Yield a file to write, which goes to standard output if the block succeeds."""
    with TemporaryDirectory(prefix="incdb-") as folder:
        draft = Path(folder, "draft")
        yield draft
        with draft.open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)
    sys.stdout.buffer.flush()

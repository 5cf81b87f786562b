"""Check that a source's rows have the shape that the user described.

The checks run on the first rows of any source, and on each file apart, because a later export may
differ from the first. A small file can look odd by chance, so it is compared with the other files
before it is reported.
"""

from collections.abc import Callable, Collection, Set
from dataclasses import dataclass, replace
from functools import cached_property, partial

from incdb.engine.sql import NULL, Sql, join, literal, name, sql
from incdb.messages import Message
from incdb.sources import cells, row_filter
from incdb.sources.detect import advice, basket_rows, cell_patterns
from incdb.sources.detect.ambiguity import SAMPLE_ROWS, Ambiguities
from incdb.sources.lines import fill_down, layout, times
from incdb.sources.lines.shape import Shape
from incdb.sources.needs import folded
from incdb.sources.rows import CELLS, FILE, Rows
from incdb.sources.types import element_of, plain

_ROWS_OF_EACH_FILE = 200
"""The number of rows of each of several files whose columns are checked."""


def check_source(source: Shape, rows: Rows, ambiguities: Ambiguities) -> None:
    """Check the first rows. While the source is being described, check its files too."""
    ambiguities.are_checked = True
    if ambiguities.is_describing and len(rows.files or ()) > 1 and not rows.is_spread:
        _Checks(source, rows, ambiguities, rows.first_files).run()
    checks = _Checks(replace(source, **ambiguities.adopted), rows, ambiguities)
    checks.run()
    if source.time and ambiguities.is_describing:
        ambiguities.adopted["time_type"] = times.detect_type(
            rows, checks.reader, checks.sample, source.time
        )


def check_files(source: Shape, rows: Rows, ambiguities: Ambiguities, paths: list[str]) -> None:
    """Check each of the files that a view is about to store."""
    if paths and not rows.is_spread:
        # A single file gets the notes that the first rows would.
        ambiguities.are_checked = len(paths) == 1
        _Checks(source, rows, ambiguities, paths).run()


@dataclass(frozen=True)
class _CellSummary:
    """A row of the statement `cells`."""

    path: str | None
    texts: list[str]
    lines: list[str]
    are_alone: bool
    has_equal_widths: bool


class _Checks:
    """The checks on each of some files or, without `paths`, on the first rows as a whole."""

    def __init__(
        self, source: Shape, rows: Rows, ambiguities: Ambiguities, paths: list[str] | None = None
    ):
        self.source, self.rows, self.ambiguities, self.paths = source, rows, ambiguities, paths
        self.reader = rows.reader.as_user(in_order=True)
        self.tid = [rows.column(column, "tid") for column in source.tid]
        self.file = name(FILE) if paths else NULL
        self.is_one_sample = not paths or len(paths) == 1

    def run(self) -> None:
        source, rows = self.source, self.rows
        if source.layout == "wide" and self.is_one_sample:
            columns = layout.item_columns(rows, source.columns, source.other_columns)
            rows.notes += advice.on_measurements(self.reader, self.sample, columns)
        if source.layout == "basket" and CELLS not in rows.columns:
            self._check_item_columns()
        if source.tid and source.fill_down is None:
            self._check_blanks()
        if source.layout in ("long", "basket"):
            self._check_cells()

    @cached_property
    def sample(self) -> Sql:
        rows = self.rows
        return rows.sample_each(self.paths, SAMPLE_ROWS) if self.paths else rows.sample(SAMPLE_ROWS)

    def _other_files(self, suspects: Collection[str | None]) -> Sql | None:
        """The rows of the files that are not under suspicion, if there are any."""
        if not (self.paths and suspects):
            return None
        others = [path for path in self.rows.files or () if path not in suspects]
        return self.rows.sample_each(others, SAMPLE_ROWS) if others else None

    def _check_item_columns(self) -> None:
        """Check columns whose cells are all items. Text files are checked as they are parsed."""
        source, rows = self.source, self.rows
        if source.columns or source.has_only_items:
            return
        names = layout.item_columns(rows, (), source.other_columns)
        texts = join(cells.tidy(layout.as_text(column, rows.columns[column])) for column in names)
        first_rows = sql(
            "sources/checks:first_rows",
            rows=self.sample,
            file=self.file,
            cells=texts,
            most=basket_rows.ROWS if self.is_one_sample else _ROWS_OF_EACH_FILE,
        )
        for path, found in self.reader.run(first_rows):
            # The columns that only other files have are empty in this one.
            places = [at for at in range(len(names)) if not path or any(row[at] for row in found)]
            own_rows = [[row[at] for at in places] for row in found]
            table = path or rows.location.label, [names[at] for at in places], own_rows
            if source.header is None:
                basket_rows.check_names(*table, self.ambiguities)
            basket_rows.check(*table, self.ambiguities)

    def _check_blanks(self) -> None:
        source, rows = self.source, self.rows
        named = list(source.other_columns)
        for column, _ in source.details.values():  # a customer or a value may be blank
            named.remove(column)
        wanted = set(map(folded, [*named, *row_filter.columns(source.row_filter, self.reader)]))
        used = [c for c in rows.names if folded(c) in wanted and c not in self.tid]
        search = fill_down.BlankSearch(self.reader, rows, self.tid, self.file)
        for path, blank in search.run(self.sample, used, self._other_files).items():
            self.ambiguities.report(
                "blanks",
                f"In {path or rows.location.label}, only one line of a basket fills in "
                f"{', '.join(map(repr, blank))}. "
                + Message("If that holds for all of its lines, give {fill_down}. ", fill_down=blank)
                + Message("To leave the blanks, give {fill_down}.", fill_down=[]),
                path,
            )

    def _check_cells(self) -> None:
        source = self.source
        value, kind = source.item_cells(self.rows)
        if plain(element_of(kind) or kind) != "VARCHAR" or source.dialect not in (None, "literal"):
            return
        texts = cells.texts(value, kind)
        basket = fill_down.basket(self.rows, self.tid) if self.tid else None
        lines = sql(
            "sources/checks:lines", rows=self.sample, file=self.file, tid=basket, cells=texts
        )
        summary = sql(
            "sources/checks:cells",
            lines=lines,
            most=SAMPLE_ROWS,
            keeps_all=self.is_one_sample,
            unusual=literal(rf"^\s*(c?\(|[\[{{])|[{cell_patterns.SEPARATORS}]|{cells.QUANTITY}"),
            paddings=literal(sorted(basket_rows.PADDINGS) if element_of(kind) else [""]),
        )
        found = [_CellSummary(*row) for row in self.reader.run(summary)]
        if found and self.is_one_sample and not source.separator:
            self.rows.notes += advice.on_spaces(found[0].texts)
        if source.dialect == "literal":
            return
        for each in found if element_of(kind) and not source.padding else ():
            self._check_padding(each, lines)
        suspects = {each.path: each for each in found if self._is_suspect(each)}
        known = set[str]()
        if others := self._other_files(suspects):
            distinct = sql("sources/checks:distinct_cells", rows=others, cells=texts)
            known = {text for (text,) in self.reader.run(distinct)}
            if separator := source.separator:
                known = {part for text in known for part in cell_patterns.parts(text, separator)}
        for each in suspects.values():
            if report := self._diagnose(each, known):
                report()

    def _check_padding(self, found: _CellSummary, lines: Sql) -> None:
        if not found.has_equal_widths or basket_rows.PADDINGS.isdisjoint(found.texts):
            return
        first_lines = sql("sources/checks:first_lines", lines=lines, most=basket_rows.ROWS)
        first = self.reader.run(first_lines, {"path": found.path})
        if word := basket_rows.padding([row for (row,) in first]):
            label = found.path or self.rows.location.label
            self.ambiguities.adopt(
                "padding", f"Short rows of {label} end with {word!r}.", found.path, padding=word
            )

    def _is_suspect(self, found: _CellSummary) -> bool:
        """Whether there is a finding, or may be one once the other files' items are known."""
        return self._may_join_items(found) or self._diagnose(found, set()) is not None

    def _may_join_items(self, found: _CellSummary) -> bool:
        """Whether each basket is one cell, with some usual separator and without the user's."""
        text, given = "\0".join(found.texts), self.source.separator
        has_separators = not set(text).isdisjoint(cell_patterns.SEPARATORS)
        return found.are_alone and has_separators and not (given and given in text)

    def _diagnose(self, found: _CellSummary, known: Set[str]) -> Callable[[], object] | None:
        """A function that reports what the cells seem to hold, unless each is one item.

        `known` has the items of the source's other files.
        """
        source, label = self.source, found.path or self.rows.location.label
        if source.separator is None and known >= set(found.texts):
            return None

        def reporter(message: str) -> Callable[[], object]:
            return partial(self.ambiguities.report, "cells", message, found.path)

        is_cut = source.layout == "basket" and any(map(cell_patterns.is_cut_list, found.texts))
        texts, separator = found.lines if is_cut else found.texts, source.separator or ","
        if record := cell_patterns.record_example(texts):
            return reporter(
                f"The cells of {label} hold more than items, such as {record!r:.80}. Take the "
                "items out of them first, as from_json or json_keys does in a SELECT. "
                + Message("If each cell is one item, give {separator}.", separator=False)
            )
        are_alone = found.are_alone or is_cut or bool(source.separator)
        dialect = cell_patterns.list_dialect(texts, separator, are_alone=are_alone)
        is_split = bool(dialect or source.separator)
        if not is_split and (
            joined := cell_patterns.find_separator(texts, are_alone=found.are_alone, known=known)
        ):
            return reporter(
                f"The cells of {label} seem to hold several items each, such as "
                f"{joined[1]!r:.80}. "
                + Message("If they do, give {separator}. ", separator=joined[0])
                + Message("If each cell is one item, give {separator}.", separator=False)
            )
        if source.separator and not dialect and self._may_join_items(found):
            other = cell_patterns.find_separator(texts, are_alone=True, known=known)
            if other and known >= set(cell_patterns.parts(other[1], other[0])):
                return reporter(
                    Message(
                        "The cells of {} join items with {!r}, as in {!r:.80}, but "
                        "{separator}. Use one separator in all the files.",
                        label,
                        other[0],
                        other[1],
                        separator=source.separator,
                    )
                )
        names = set(texts)
        if is_split:
            names = {p.strip("'\"") for text in texts for p in cell_patterns.parts(text, separator)}
        reading: dict[str, object] = {"dialect": dialect} if dialect else {}
        if not source.has_quantities:
            are_parts = is_split or source.layout == "basket"
            if are_parts and cell_patterns.all_have_quantities(names):
                reading["has_quantities"] = True
            elif pair := cell_patterns.quantity_example(names, are_parts=is_split):
                splitting = (
                    "split the cells with string_split in a SELECT, and " if is_split else ""
                )
                return reporter(
                    f"The items of {label} seem to include quantities, such as {pair[0]!r} and "
                    f"{pair[1]!r}. If those are one item, remove the quantities with "
                    "regexp_replace in a SELECT. "
                    + Message("If they are two, {}give {separator}.", splitting, separator=False)
                )
        if not reading:
            return None
        what = "look like lists" if dialect else "have quantities"
        finding = f"The items of {label} {what}, such as {max(texts)!r:.80}."
        return partial(self.ambiguities.adopt, "cells", finding, found.path, **reading)

"""An open source, read as lines: one row for each item of a basket."""

from dataclasses import replace

import duckdb

from incdb.engine.failures import first_lines, translated
from incdb.engine.sql import TRUE, Sql, Statement, join, name, rows_of, sql
from incdb.errors import SourceError, caused_by
from incdb.messages import Message
from incdb.sources import missing, row_filter
from incdb.sources.detect.ambiguity import Ambiguities, Kind
from incdb.sources.files.filesystem import digest
from incdb.sources.lines import amounts, checks, customers, fill_down
from incdb.sources.lines.level import Levels
from incdb.sources.lines.line_conditions import BoundConditions
from incdb.sources.lines.roles import Roles, as_type
from incdb.sources.lines.shape import Shape
from incdb.sources.rows import Rows
from incdb.sources.types import Types, each, one_or_more, wider


class Lines:
    def __init__(self, source: Shape, rows: Rows, ambiguities: Ambiguities):
        self.source, self.rows, self.ambiguities = source, rows, ambiguities
        self.roles = Roles(source, rows)
        self.levels: Levels | None = None
        self.conditions: BoundConditions | None = None
        self._noted: set[tuple[str, ...] | None] = set()
        """The selections of files whose items without a level have been noted."""

    @property
    def files(self) -> dict[str, str] | None:
        """The files' stamps, or None if a file with the same stamp may give other lines."""
        stamps = self.rows.files if self.source.is_stable else None
        if stamps and self.source.fill_down:  # a basket's first line may be in another file
            of_all = digest(ascii(sorted(stamps.items())))
            stamps = {path: f"{stamp}:{of_all}" for path, stamp in stamps.items()}
        if stamps and self.levels:
            return {path: f"{stamp}:{self.levels.digest}" for path, stamp in stamps.items()}
        return stamps

    @property
    def position(self) -> Sql | None:
        """A column that usually grows as rows are appended, if each row can be read alone."""
        source = self.source
        return self.rows.position if source.tid and not (source.fill_down or self.levels) else None

    @property
    def columns_read(self) -> list[tuple[str, str]]:
        """The names and types of the columns that the lines are made from."""
        needs, columns = self.source.needs(self.ambiguities), self.rows.columns.items()
        read = [(c, kind) for c, kind in columns if needs.is_read(c) or c.startswith("incdb_")]
        return read if needs.in_columns else sorted(read)

    def types(self, stored: Types | None = None) -> Types:
        """The columns' types now, widened to hold what was `stored` before."""
        source, now = self.source, self.roles.types()
        if self.levels:
            now = replace(now, item=self.levels.kind)
        if stored is None:
            return now
        if self.rows.infers_types:  # a type that was only inferred from the values may change
            stored = replace(stored, time=now.time, details=now.details)
        return Types(
            tuple(map(wider, stored.tid, now.tid, source.tid)),
            wider(stored.item, now.item, self.levels.name if self.levels else source.item),
            wider(stored.time, now.time, source.time or ""),
            one_or_more(
                tuple(map(wider, each(stored.segment), each(now.segment), each(source.by)))
            ),
            tuple(
                (key, wider(dict(stored.details)[key], kind, source.details[key][0]))
                for key, kind in now.details
            ),
        )

    def check(self, types: Types) -> None:
        """Fail now if the lines cannot be selected."""
        rows = self.rows
        no_files = None if rows.files is None else list[str]()
        if self.source.row_filter:
            relation = self._relation(no_files)
            rows.reader.columns(relation)
            context = Message("Cannot read {} with this {row_filter}", rows.location.label)
            with caused_by("row_filter", self.source.row_filter), translated(SourceError, context):
                rows.reader.columns(rows_of(relation, self._row_filter()))
        rows.reader.columns(self._item_lines(types, no_files, lasting=not rows.is_spread))

    def check_new_files(self, known: dict[str, str], tolerated: list[Kind] | None) -> list[Kind]:
        """Fail if a file that is not among the `known` ones, as `files` gave them, is ambiguous.

        The kinds of ambiguity that are `tolerated` are allowed, and are returned. If that is None,
        they are the kinds found in the known files or, if none of those is left, in all the files.
        """
        stamps = self.rows.files or {}
        new = [path for path in stamps if not known.get(path, "").startswith(stamps[path])]
        checked = list(stamps) if tolerated is None else new
        checks.check_files(self.source, self.rows, self.ambiguities, checked)
        if tolerated is None:
            tolerated = self.ambiguities.kinds_in(stamps.keys() & known.keys() or stamps.keys())
        self.ambiguities.refuse(set(new), tolerated)
        return tolerated

    def check_customers(self, types: Types) -> None:
        """Fail if one customer seems to stand for many, unless the user has accepted that."""
        if self.source.customer:
            types = replace(types, item=self.roles.item_type())
            lines = self._with_roles(types, None, TRUE, lasting=False)
            if message := customers.find_dominant(self.rows.reader, lines, self.source):
                raise SourceError(message, argument="customer")

    def bring(self, lines: Statement, beside: Sql | None = None) -> Sql:
        """Make selected lines cheap to scan. On Spark they are sharded as the table `beside` is."""
        shards = self.rows.engine.shards
        return shards.repartition(self.rows.bring(lines), self.source.shard_key, beside)

    def bring_all(self, types: Types) -> Sql:
        """Every line, for one query. On Spark, rows without a tid get content hashes as ids."""
        lasting = self.rows.is_spread or self.source.keeps_start
        return self.bring(self.select(types, lasting=lasting))

    def select(
        self,
        types: Types,
        paths: list[str] | None = None,
        *,
        where: Sql = TRUE,
        lasting: bool = True,
        inspects: bool = True,
    ) -> Statement:
        """The lines as (tid, ts, item, file) and, with `by`, by_value; then any `details`.

        They come from all the files or from some `paths`. `where` is a condition on `position`.
        A row without a tid gets a number or, if `lasting`, an id that a later reading gives it too.
        If `inspects` is false, the lines are not checked and give no notes.
        """
        is_checked = self.ambiguities.are_checked or self.rows.is_spread
        if inspects and not is_checked and self.rows.is_sampled_cheaply:
            checks.check_source(self.source, self.rows, self.ambiguities)
        lines = self._item_lines(types, paths, where, lasting=lasting)
        if self.conditions:
            lines = self.conditions.evaluate(self.rows.reader, lines)
        if not self.levels:
            return lines
        selection = None if paths is None else tuple(paths)
        if inspects and selection not in self._noted:
            self._noted.add(selection)
            self.rows.notes += self.levels.notes(lines)
        return self.levels.replace_items(lines, as_type("level", types.item))

    def _item_lines(
        self, types: Types, paths: list[str] | None, where: Sql = TRUE, *, lasting: bool
    ) -> Statement:
        """The lines with the source's own items, whatever the level."""
        value, kind = self.source.value, self.roles.item_type() if self.levels else types.item
        lines = self._with_roles(replace(types, item=kind), paths, where, lasting=lasting)
        if self.roles.has_item_lists:
            unnested = amounts.unnested(value) if value else None
            lines = sql("sources/lines:unnest", rows=lines, amount=unnested)
        return sql(
            "sources/lines:clean",
            lines=lines,
            item=as_type(missing.nullify_item(name("item"), kind), kind),
            amount=amounts.checked(value, dict(types.details)["amount"]) if value else None,
        )

    def _with_roles(
        self, types: Types, paths: list[str] | None, where: Sql, *, lasting: bool
    ) -> Statement:
        """The rows that pass `row_filter`, with a column for each role. Lists are still whole."""
        carried = self.conditions.carried if self.conditions else []
        rows = sql(
            "sources/lines:select",
            **self.roles.main_columns(types),
            more=join([*self.roles.optional_columns(types), *carried]),
            has_files=bool(self.files),
            rows=self._relation(paths),
            where=where,
            row_filter=self._row_filter(),
        )
        if self.source.tid:
            return rows
        if not lasting:
            return sql("sources/lines:number", rows=rows)
        details, has_by = join(self.source.details), bool(self.source.by)
        digested = sql("sources/lines:digest", rows=rows, has_by=has_by, details=details)
        equal_rows_together = self.rows.engine.shards.repartition(digested, name("content"))
        return sql("sources/lines:identify", rows=equal_rows_together)

    def _relation(self, paths: list[str] | None) -> Sql:
        source, rows, filled = self.source, self.rows, self.source.fill_down or ()
        used = [rows.column(column, "item") for column in source.item_columns]
        used += [rows.column(column, "a column") for column in source.other_columns]
        used += [rows.column(column, "fill_down") for column in filled]
        rows.require_in_each_file(used)
        relation = rows.relation if paths is None else rows.of_files(paths)
        return fill_down.filled(rows, relation, source.tid, source.customer, filled)

    def _row_filter(self) -> Sql:
        """The filter as SQL. If it fails on a CSV column that stayed text, say why that did."""
        rows, condition = self.rows, row_filter.condition(self.source.row_filter)
        if rows.type_problems:
            try:
                rows.reader.count(rows.relation, condition)
            except (duckdb.BinderException, duckdb.ConversionException) as error:
                failure = Message("So {row_filter} fails: {}", first_lines(error))
                raise SourceError(Message.joined(" ", [*rows.type_problems, failure])) from error
        return condition

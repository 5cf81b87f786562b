"""`Result`, and the methods that return the rows of a query or view in various formats."""

import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, cast

import duckdb

from incdb import paths, report
from incdb.analysis import display, mlxtend
from incdb.analysis.recommendation.context import Context
from incdb.analysis.recommendation.model import NO_SEGMENT
from incdb.analysis.recommendation.recommend import RecommendArguments, recommend
from incdb.analysis.recommendation.recommender import Recommender
from incdb.api.inputs import refuse_input
from incdb.arguments import positive_int
from incdb.engine import export
from incdb.engine.engine import Engine
from incdb.engine.failures import translated
from incdb.engine.sql import Sql, rows_of
from incdb.errors import UsageError
from incdb.messages import Message
from incdb.paths import PathLike
from incdb.queries.summary import Segment, Summary
from incdb.report import Report, ViewHistory
from incdb.sources.frames import drained
from incdb.storage.session import Session
from incdb.views.asked import Asked
from incdb.wording import counted

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

Taken = TypeVar("Taken")


class Tabular(ABC):
    """What queries, views and their results have in common."""

    _session: Session

    @abstractmethod
    def result(self) -> "Result":
        """Get the rows as a `Result`.

        Returns:
            For a query, the rows that it mines now, which stay fixed. For a view, its stored
            answer, which follows later refreshes.

        Example:
            >>> len(rules.result())
            133
        """

    def _summary(self) -> Summary:
        return self.result().summary

    @property
    def baskets(self) -> int:
        """The number of baskets that the rows were mined from.

        Example:
            >>> rules.baskets
            17669
        """
        return self._summary().baskets

    @property
    def threshold(self) -> int:
        """The minimum count that was applied, in baskets, or in customers for sequences.

        Example:
            >>> sales.itemsets(min_support=0.1).threshold
            1767
        """
        return self._summary().threshold

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences on what was skipped or unknown, and on why an answer is empty.

        A query also logs them as warnings, on the logger `incdb`.

        Example:
            >>> print(*sales.itemsets(0.9).notes)
            Nothing reaches a count of 15,903. The highest support there is 14.94% (2,639 of 17,669
            baskets).
        """
        return self._summary().notes

    @property
    def question(self) -> dict[str, str]:
        """What was asked, as a dict of phrases with keys such as `Source` and `Thresholds`.

        Example:
            >>> rules.question["Thresholds"]
            'a count of at least 1% of all baskets, a confidence of at least 50%'
        """
        return dict(self._asked().words)

    @property
    def segments(self) -> tuple[Segment, ...]:
        """With `by`, the segments, starting with the one that has the most baskets.

        Each has a `value`, its number of `baskets`, its `threshold`, and its value as text in
        `name`.

        Example:
            >>> lines = "SELECT *, month(ts) AS month FROM sales"
            >>> monthly = db.baskets(lines, tid="receipt", item="product")
            >>> monthly.itemsets(0.1, by="month").segments[0]
            Segment(value=3, baskets=6111, threshold=612, name='3')
        """
        return self._asked().segments

    def _asked(self) -> Asked:
        return self.result().asked

    @property
    def columns(self) -> list[str]:
        """The names of the columns, as a list.

        Example:
            >>> sales.itemsets(0.1).columns
            ['itemset', 'count', 'support']
        """
        return self.result().read(lambda rows: rows.columns)

    def fetchall(self) -> list[tuple[Any, ...]]:
        """Return the rows as a list of tuples.

        Example:
            >>> rules.fetchall()[0][:3]
            (['chocolate'], ['tea'], 196)
        """
        return self.result().read(lambda rows: rows.fetchall())

    def df(self) -> "pandas.DataFrame":
        """Return the rows as a pandas data frame.

        Example:
            >>> rules.df().shape
            (133, 8)
        """
        return self.result().read(lambda rows: rows.df())

    def pl(self) -> "polars.DataFrame":
        """Return the rows as a Polars data frame. This needs the extra `incdb[polars]`.

        Example:
            >>> rules.pl().shape
            (133, 8)
        """
        return cast("polars.DataFrame", self.result().read(lambda rows: rows.pl()))

    def arrow(self) -> "pyarrow.Table":
        """Return the rows as an Arrow table.

        Example:
            >>> rules.arrow().num_rows
            133
        """
        return self.result().read(lambda rows: rows.to_arrow_table())

    def relation(self) -> duckdb.DuckDBPyRelation:
        """Return the rows as a DuckDB relation, which can be used until the database is closed.

        Example:
            >>> rules.relation().max("count").fetchall()
            [(1825,)]
        """
        return self.result().relation()

    def flat(self) -> "Result":
        """Turn each list of items into one text, for BI tools and spreadsheets.

        Returns:
            A `Result` with the same rows. Items are joined by ", ", and the steps of a sequence
            by " → ".

        Example:
            >>> sales.itemsets(0.1, where="count(S) = 2").flat().fetchall()[0][:2]
            ('bananas, milk', 1825)
        """
        result = self.result()
        flat = copy(result)
        flat._with_lists = result._unflattened
        return flat

    def to_parquet(self, path: PathLike) -> None:
        """Write the rows to a Parquet file, which appears only once it is complete.

        Args:
            path: The file to write. It may not be the database, a source file, or a new file that
                would become part of a source.

        Example:
            >>> rules.to_parquet("rules.parquet")
        """
        target = paths.target(path, "to_parquet")
        refuse_input(target, self._session)
        with paths.drafted(target) as draft:
            self.result().read(lambda rows: rows.write_parquet(str(draft)))

    def to_mlxtend(self) -> "pandas.DataFrame":
        """Convert itemsets or rules to the pandas data frame that mlxtend would give.

        Returns:
            A frame whose items are frozensets. For itemsets it has the columns `support` and
            `itemsets`, and for rules those of mlxtend's `association_rules`. That function accepts
            the frame of itemsets if it has every subset of its rows, as it does without `where`
            and `kind`.

        Example:
            >>> sales.itemsets(0.1).to_mlxtend().itemsets[0]
            frozenset({'bananas'})
        """
        return self.result().to_mlxtend()

    def recommend(
        self,
        items: object,
        n: int = 5,
        where: str | None = None,
        *,
        params: Mapping[str, object] | None = None,
        rank_by: str | None = None,
        segment: object = NO_SEGMENT,
    ) -> "Result":
        """Suggest items for one basket or for many, from these rules or related items.

        Args:
            items: One basket as a list of items. For many baskets, a `Baskets` object, or a data
                frame with the source's `tid` and `item` columns.
            n: The most suggestions for each basket.
            where: A constraint that the rules or pairs must satisfy, such as "rhs.price < 5".
            params: The values of the `$names` in `where`.
            rank_by: For rules, the measure by which they are ranked. The default is "confidence".
            segment: With `by`, the value of the segment whose rows are used, or a tuple of values
                for several columns.

        Returns:
            A `Result` with a row for each suggested `item`, the best first. From rules, the row
            also has the best rule that suggests the item. From related items, it has `score`,
            `because` and `is_filler`.

        Example:
            >>> rules.recommend(["pasta"], n=2).df()["item"].tolist()
            ['pesto', 'parmesan']
        """
        arguments = RecommendArguments(
            drained(items), positive_int(n, "n") or 5, where, params, rank_by, segment
        )
        return self.result()._recommend(arguments)

    def recommender(self) -> Recommender:
        """Copy these rules or related items into memory, to serve suggestions quickly.

        Returns:
            A `Recommender`. It does not follow later refreshes.

        Example:
            >>> view.recommender().recommend(["gin"], n=2)
            ['limes', 'tonic']
        """
        return self.result()._recommender()

    def _preview(self) -> display.Preview:
        result = self.result()
        rows = result.read(lambda rows: rows.limit(display.ROWS).fetchall())
        said = (*display.lines(result.question), *result.notes)
        return display.Preview(result.heading(), result.columns, rows, len(result), said)

    def report(
        self, path: PathLike | None = None, *, title: str | None = None, **more: "Tabular | None"
    ) -> Report | None:
        """Make an HTML report, with findings, tables and charts, that works offline.

        Args:
            path: The .html file to write.
            title: The title of the page. For a view, the default is its name.
            more: Other queries, views or results, each of which adds a section. Name each after
                its kind: a kind of query such as `related` or `substitutes`, or `digest`,
                `trends`, `comparison` or `contrast`.

        Returns:
            None if `path` is given. Otherwise an object that a notebook shows inline, and whose
            `html` is the whole document.

        Example:
            >>> rules.report("rules.html", related=sales.related())
        """
        target = None if path is None else report.target(path)
        extras = {
            kind: answer.result()._unflattened if isinstance(answer, Tabular) else answer
            for kind, answer in more.items()
            if answer is not None
        }
        made = report.build(title, self.result()._unflattened, self._history(), extras)
        if target is None:
            return made
        made.write(target)
        return None

    def _history(self) -> ViewHistory | None:
        return None

    def _repr_html_(self) -> str:
        return self._preview().html()

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        """A notebook asks for text and for HTML. This way a query is mined once for both."""
        preview = self._preview()
        return {"text/plain": preview.text(), "text/html": preview.html()}

    def __repr__(self) -> str:
        return self._preview().text()


class Result(Tabular):
    """Rows that have been computed, as `result()` and the analyses return them.

    A result has a `len`, and prints as a table of its first rows. Its rows can be read until the
    database is closed.

    Example:
        >>> mined = rules.result()
        >>> len(mined), mined.baskets
        (133, 17669)
    """

    _with_lists: "Result | None" = None
    """The result that this is the flat form of."""

    def __init__(
        self,
        session: Session,
        table: Sql,
        summary: Summary,
        noun: str,
        *,
        owns: bool = True,
        context: Context | None = None,
        heading: str | None = None,
        on_sources: Sequence[str] = (),
        ask: Callable[[Summary], Asked] = lambda summary: Asked(),
        engine: Engine | None = None,
    ):
        """Wrap a table of rows. If the result `owns` the table, it drops it when it is deleted.

        `context` is what rules or related items need to recommend, and `heading` is the text after
        the number of rows. The notes `on_sources` come before those of the summary. `ask` describes
        the question, and is called only when the description is needed. `engine` holds the
        table, if that is not the session's current engine.
        """
        engine = engine or session.engine
        self._session, self._engine, self._table = session, engine, table
        self._noun, self._context, self._heading = noun, context, heading
        self._ask = ask
        self.summary = replace(summary, notes=(*on_sources, *summary.notes))
        self._release = weakref.finalize(self, engine.discard, table) if owns else None
        if owns:
            engine.keep(table)

    def result(self) -> "Result":
        return self

    @cached_property
    def asked(self) -> Asked:
        return self._ask(self.summary)

    @property
    def _unflattened(self) -> "Result":
        return self if self._with_lists is None else self._with_lists

    def read(self, take: Callable[[duckdb.DuckDBPyRelation], Taken]) -> Taken:
        """Take something from the rows, translating DuckDB's exceptions into incdb's."""
        with self._engine.lock, translated():
            rows = self._engine.connection.sql(rows_of(self._table))
            return take(rows if self._with_lists is None else export.flat(rows))

    def relation(self) -> duckdb.DuckDBPyRelation:
        if self._release:
            self._release.detach()
        return self._session.shared(self.read(lambda rows: rows))

    def __len__(self) -> int:
        return self.read(len)

    def heading(self) -> str:
        baskets, threshold = counted(self.summary.baskets, "basket"), self.summary.threshold
        usual = f"from {baskets}"
        if self._noun != "pair" or threshold > 1:  # substitutes may never meet
            unit = self.summary.population
            least = f"{threshold:,}" if unit == "basket" else counted(threshold, unit)
            usual += f", at a count of {least} or more"
        return f"{counted(len(self), self._noun)} {self._heading or usual}"

    def to_mlxtend(self) -> "pandas.DataFrame":
        with self._engine.lock, translated():
            return mlxtend.frame(self._engine, self._table)

    def _recommend(self, arguments: RecommendArguments) -> "Result":
        context = self._context_for("recommend")
        with self._engine.transaction():
            model = context.model(self._engine, self._table)
            heading = f"by {counted(self._engine.count(model.answer), self._noun)}"
            rows, notes = recommend(model, context, arguments)
            summary = replace(self.summary, notes=notes)
            return Result(
                self._session, rows, summary, "suggestion", heading=heading, engine=self._engine
            )

    def _recommender(self) -> Recommender:
        context = self._context_for("recommender")
        with self._engine.transaction():
            return Recommender(context.model(self._engine, self._table))

    def _context_for(self, call: str) -> Context:
        if self._context is None or self.columns[0] not in ("lhs", "item"):
            raise UsageError(
                Message("{} needs rules or related items: call it on {RULES_OR_RELATED}.", call)
            )
        self._context.question.check_analysis(call)
        return self._context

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
from incdb.analysis.context import Context
from incdb.analysis.model import NO_SEGMENT
from incdb.analysis.recommend import RecommendArguments, recommend
from incdb.analysis.recommender import Recommender
from incdb.api.inputs import refuse_input
from incdb.arguments import positive_int
from incdb.engine import export
from incdb.engine.failures import translated
from incdb.engine.sql import Sql, rows_of
from incdb.errors import UsageError
from incdb.paths import PathLike
from incdb.queries.summary import Segment, Summary
from incdb.report import Report, ViewHistory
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
        """The rows as they are now."""

    def _summary(self) -> Summary:
        return self.result().summary

    @property
    def baskets(self) -> int:
        """The number of baskets that the rows were mined from."""
        return self._summary().baskets

    @property
    def threshold(self) -> int:
        """The count that the threshold came to."""
        return self._summary().threshold

    @property
    def notes(self) -> tuple[str, ...]:
        """What was skipped or unknown, and why an answer is empty."""
        return self._summary().notes

    @property
    def question(self) -> dict[str, str]:
        """What was asked, in plain words, by topic: `Source`, `Dates`, `Thresholds` and so on."""
        return dict(self._asked().words)

    @property
    def segments(self) -> tuple[Segment, ...]:
        """With `by`, each segment's `value`, `baskets` and `threshold`, the largest first."""
        return self._asked().segments

    def _asked(self) -> Asked:
        return self.result().asked

    @property
    def columns(self) -> list[str]:
        return self.result().read(lambda rows: rows.columns)

    def fetchall(self) -> list[tuple[Any, ...]]:
        """The rows as a list of tuples."""
        return self.result().read(lambda rows: rows.fetchall())

    def df(self) -> "pandas.DataFrame":
        """The rows as a pandas data frame."""
        return self.result().read(lambda rows: rows.df())

    def pl(self) -> "polars.DataFrame":
        """The rows as a Polars data frame."""
        return cast("polars.DataFrame", self.result().read(lambda rows: rows.pl()))

    def arrow(self) -> "pyarrow.Table":
        """The rows as an Arrow table."""
        return self.result().read(lambda rows: rows.to_arrow_table())

    def relation(self) -> duckdb.DuckDBPyRelation:
        """A DuckDB relation, which can be used until the database is closed."""
        return self.result().relation()

    def flat(self) -> "Result":
        """The same rows with each list as one text, joined by ", ", for BI tools."""
        result = self.result()
        flat = copy(result)
        flat._with_lists = result._whole
        return flat

    def to_parquet(self, path: PathLike) -> None:
        """Write the rows to a Parquet file. A path that incdb reads from is refused."""
        target = paths.target(path, "to_parquet")
        refuse_input(target, self._session)
        with paths.drafted(target) as draft:
            self.result().read(lambda rows: rows.write_parquet(str(draft)))

    def to_mlxtend(self) -> "pandas.DataFrame":
        """The frame that mlxtend's `fpgrowth`, or for rules its `association_rules`, would give."""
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
        """Suggest items for baskets, from these rules or related items.

        Args:
            items: One basket as a list of items, or many baskets as `Baskets` or as a data frame
                with the source's columns.
            n: The most suggestions for a basket.
            where: A constraint that the rules or pairs must satisfy.
            params: The values of the `$names` in `where`.
            rank_by: The measure by which rules are ranked. The default is "confidence".
            segment: With `by`, the segment whose rows are used.

        Returns:
            One row for each suggested `item`, with the rule or the score behind it.

        Example:
            >>> view.recommend(["pasta", "tomatoes"], n=3).df()
        """
        arguments = RecommendArguments(
            items, positive_int(n, "n") or 5, where, params, rank_by, segment
        )
        return self.result()._recommend(arguments)

    def recommender(self) -> Recommender:
        """The rules or related items as they are now, in memory, to answer one basket at a time."""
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

        `path` is the .html file to write. Without it, the result is a `Report`, which a notebook
        shows inline. `title` is by default a view's name.

        Each further argument adds a section, and is named after its kind: a kind of query such as
        `related` or `substitutes`, or `digest`, `trends`, `comparison` or `contrast`.

        Example:
            rules.report("rules.html", related=sales.related(), digest=rules.digest())
        """
        target = None if path is None else report.target(path)
        extras = {
            kind: answer.result()._whole if isinstance(answer, Tabular) else answer
            for kind, answer in more.items()
            if answer is not None
        }
        made = report.build(title, self.result()._whole, self._history(), extras)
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
    """Rows in a table. A scratch table is dropped when nothing refers to its result any more."""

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
    ):
        """Rules need their `context` to recommend. `heading` follows the number of rows.

        The notes `on_sources` go before the summary's own. `ask` puts the question into words,
        if they are ever wanted.
        """
        engine = session.engine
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
    def _whole(self) -> "Result":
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
            usual += f", at a count of {threshold:,} or more"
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
            return Result(self._session, rows, summary, "suggestion", heading=heading)

    def _recommender(self) -> Recommender:
        context = self._context_for("recommender")
        with self._engine.transaction():
            return Recommender(context.model(self._engine, self._table))

    def _context_for(self, call: str) -> Context:
        if self._context is None or self.columns[0] not in ("lhs", "item"):
            raise UsageError(
                f"{call} needs rules or related items: call it on "
                "what rules() or related() gives, or on its view."
            )
        self._context.question.check_analysis(call)
        return self._context

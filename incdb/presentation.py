"""How a kind of answer appears in a report. Each kind of query and each analysis declares one."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Term:
    """How a column is shown."""

    style: str
    """`items`, `class`, `segment`, `series`, `time` or `text`; or a number format: `count`,
    `amount`, `money`, `share`, `points`, `signed`, `ratio`, `rank` or `p`."""
    meaning: str
    """The explanation under the header."""
    header: str | None = None
    """By default, the column's name."""


@dataclass(frozen=True)
class Finding:
    """A highlight at the top of the report: sentences about a few rows that share no item."""

    title: str
    sentence: str
    """Names of columns in braces are replaced by the row's values, and `{row}` by its items."""
    largest: str | None = None
    """The column whose largest absolute values are chosen. By default, the first rows are."""
    most: int = 3
    """The number of rows to choose."""
    only: tuple[str, str] | None = None
    """A column and the value that the rows must have in it."""
    min_items: int = 2
    max_items: int | None = None
    is_tested: bool = False
    """Whether to choose only among the rows whose `q_value` rules out chance."""


@dataclass(frozen=True)
class Presentation:
    title: str = ""
    """By default, the name of the kind of query."""
    main: tuple[str, ...] = ("count", "support")
    """The numeric columns that come first, and that stay visible on a narrow screen."""
    help: str = ""
    sort_by: str | None = None
    """The column that the table is first sorted by, descending. By default, the rows' own order."""
    terms: Mapping[str, Term] = field(default_factory=dict)
    """The columns that `report/terms.py` lacks, or that mean something else here."""
    charts: tuple[str, ...] = ()
    """Keys of `CHARTS` in `report/page/charts.js`."""
    findings: tuple[Finding, ...] = ()
    is_same_basket: bool = False
    """Whether a row counts the baskets that have all of its items. A product's page takes its
    number of baskets and its partners from such rows."""
    groups_by_itemset: bool = False
    """Whether the rows over the same items are shown as one until the reader asks for all."""
    rank_column: str | None = None
    """The column that ranks each product's rows, if there is one."""
    population: str = "basket"
    """What a row's `count` counts."""
    has_threshold: bool = True
    """Whether a row needs a minimum count."""
    noun: str = "row"
    """What one row is called. The report takes it from the query's spec."""

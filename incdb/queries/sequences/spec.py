"""The options of `sequences`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from incdb.errors import UsageError
from incdb.messages import Message
from incdb.queries.options import COUNT, FLAG, SHARE, SHARE_OR_ZERO, option, unchecked
from incdb.queries.sequences.presentation import PRESENTATION
from incdb.queries.spec import Spec, percent
from incdb.wording import counted


@dataclass(frozen=True, kw_only=True)
class Sequences(Spec):
    query = "sequences"
    help = "Find what customers do first, next and after that."
    miner = "incdb.queries.sequences.miner:SequenceMiner"
    presentation = PRESENTATION
    noun = "sequence"
    item_columns = ("sequence",)
    implied_by = ("min_steps", "max_steps", "max_gap", "contiguous")
    follows_customers = True
    has_sides = True
    has_optional_lhs = True
    has_repeated_items = True

    min_support: str | None = option(
        SHARE, "The minimum share of customers, such as 0.01.", alterable=True
    )
    min_count: int | None = option(COUNT, "The minimum number of customers.", alterable=True)
    min_confidence: str | None = option(
        SHARE_OR_ZERO,
        "Of the customers who took the earlier steps, the minimum share who also took the last.",
        alterable=True,
    )
    min_steps: int = option(
        COUNT,
        "The minimum number of steps. A step is one or more items in one basket. The default is 2.",
        2,
    )
    max_steps: int | None = option(COUNT, "The maximum number of steps.")
    max_gap: str | int | None = option(
        unchecked("TIME"), "The maximum time between two steps, such as '7 days'."
    )
    within: str | int | None = option(
        unchecked("TIME"), "The maximum time between the first step and the last."
    )
    contiguous: bool = option(FLAG, "The steps must be in consecutive baskets.", False)

    def __post_init__(self) -> None:
        if not self.has_threshold or (self.min_support and self.min_count and not self.by):
            raise UsageError(
                Message(
                    "Give one of {min_support} (a share of the customers, such as 0.01) and "
                    "{min_count}."
                ),
                argument="min_support",
            )
        if self.max_steps and self.max_steps < self.min_steps:
            raise UsageError(
                Message(
                    "{max_steps} is {}, which is below {min_steps} ({}). Raise {max_steps} or "
                    "lower {min_steps}.",
                    self.max_steps,
                    self.min_steps,
                ),
                argument="max_steps",
                value=self.max_steps,
            )

    @property
    def limits_gaps(self) -> bool:
        """If so, a sequence may be frequent although it is not without one of its inner steps."""
        return self.max_gap is not None or self.contiguous

    @property
    def limits_time(self) -> bool:
        """Whether a step is restricted to fewer baskets than all those after the step before."""
        return self.limits_gaps or self.within is not None

    def row_parts(self, values: list[object]) -> list[object]:
        (sequence,) = values
        if not isinstance(sequence, Iterable) or isinstance(sequence, str | bytes):
            raise UsageError(f"A sequence is a list of lists of items, not {sequence!r:.80}.")
        return list(sequence)

    def describe_baskets(self) -> dict[str, str]:
        limits = ["in consecutive baskets" if self.contiguous else "in order"]
        if self.max_gap is not None:
            limits.append(f"at most {self.max_gap} apart")
        if self.within is not None:
            limits.append(f"all within {self.within}")
        return {"Counted": f"the customers whose baskets have the steps {', '.join(limits)}"}

    def describe_thresholds(self, count: int, whose: str | None) -> Iterator[str]:
        counts = []
        if self.min_support:
            counts.append(f"{percent(self.min_support)} of {whose or 'all'} customers")
        if self.min_count:
            counts.append(counted(self.min_count, "customer"))
        yield f"a count of at least {' and '.join(counts)}"
        if self.min_confidence is not None:
            yield f"a confidence of at least {percent(self.min_confidence)}"

    def describe_kept(self) -> Iterator[str]:
        if self.max_steps is None:
            yield f"sequences of at least {counted(self.min_steps, 'step')}"
        elif self.max_steps == self.min_steps:
            yield f"sequences of {counted(self.max_steps, 'step')}"
        else:
            yield f"sequences of {self.min_steps} to {self.max_steps} steps"

    def describe_plan(self) -> Iterator[str]:
        yield "Sequences grow by one item at a time, and are counted in each customer's baskets."

    @property
    def no_baskets_note(self) -> str:
        return "No basket has both a customer and a time."

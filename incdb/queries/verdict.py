"""`Verdict`: what `why` says about one row."""

from collections.abc import Mapping
from typing import Any


class Verdict:
    """Why a row is in a query's answer or not, as `why` returns it. It prints as an explanation.

    Each of the row's figures, such as `count` and `lift`, is also an attribute.

    Attributes:
        in_answer: Whether the answer has the row.
        failed: The names of all the arguments of the query that the row fails.
        reasons: A dict with a phrase for each of those arguments.
        figures: A dict of the row's figures. A figure that is undefined, such as the confidence of
            items that were never sold, is None.

    Example:
        >>> verdict = rules.why(["gin"], ["tonic"])
        >>> verdict.in_answer, verdict.count
        (True, 355)
    """

    def __init__(
        self,
        row: str,
        figures: Mapping[str, Any],
        reasons: Mapping[str, str],
        notes: tuple[str, ...] = (),
    ):
        self.row, self.figures, self.reasons, self.notes = row, dict(figures), dict(reasons), notes
        vars(self).update(figures)

    @property
    def failed(self) -> list[str]:
        """The names of all the arguments that the row fails."""
        return list(self.reasons)

    @property
    def in_answer(self) -> bool:
        return not self.reasons

    def __repr__(self) -> str:
        width = max(map(len, self.figures))
        return "\n".join(
            [
                f"{self.row} is {'in' if self.in_answer else 'not in'} the answer.",
                *(f"  It fails {name}: {reason}." for name, reason in self.reasons.items()),
                *(f"  {note}" for note in self.notes),
                "",
                *(f"  {name:<{width}}  {shown(value)}" for name, value in self.figures.items()),
            ]
        )


def shown(figure: object) -> str:
    if isinstance(figure, float):
        return f"{figure:,.0f}" if abs(figure) >= 1_000 else f"{figure:.4g}"
    if isinstance(figure, int):
        return f"{figure:,}"
    return "undefined" if figure is None else str(figure)

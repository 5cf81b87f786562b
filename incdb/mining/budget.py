"""The size budget, which stops a search before it exhausts memory or disk."""

from dataclasses import dataclass

from incdb.errors import BudgetError
from incdb.messages import Message

DEFAULT_BUDGET = 5_000_000

_CANDIDATES_PER_RESULT = 20


@dataclass(frozen=True)
class Counted:
    """A kind of row that the budget limits, with the words that an error message uses for it."""

    noun: str
    """In the plural."""
    advice: str
    """How to get fewer rows. It completes a sentence that begins "You can"."""


ITEMSETS = Counted(
    "itemsets",
    Message("raise {min_support} or {min_count}, narrow it with {where} (such as 'count(S) <= 3')"),
)


class TooMuchWorkError(BudgetError):
    """An intermediate result is beyond the budget. Another algorithm may still get the answer."""


@dataclass(frozen=True)
class Budget:
    results: int = DEFAULT_BUDGET
    """The maximum number of itemsets, rules or pairs that a query may produce."""

    def admit(self, found: int, what: Counted = ITEMSETS) -> None:
        """Raise `BudgetError` if more results have been `found` than the budget allows."""
        if found > self.results:
            raise BudgetError(self._refusal(f"more than {self.results:,} {what.noun}", what))

    def admit_candidates(self, candidates: int, what: Counted = ITEMSETS) -> None:
        """Raise `TooMuchWorkError` if one step would have to count too many candidates."""
        if candidates > self.results * _CANDIDATES_PER_RESULT:
            amount = f"{candidates:,} candidate {what.noun} at once"
            raise TooMuchWorkError(self._refusal(amount, what))

    def _refusal(self, amount: str, what: Counted) -> str:
        return f"The query would need {amount}, which is beyond the size budget. " + Message(
            "You can {}, leave out huge baskets with {max_size}, or raise the budget with "
            "{BUDGET} (now {:,}).",
            what.advice,
            self.results,
        )

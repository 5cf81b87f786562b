"""The size budget, which stops a search before it exhausts memory or disk."""

from dataclasses import dataclass

from incdb.errors import BudgetError

DEFAULT_BUDGET = 5_000_000

_CANDIDATES_PER_RESULT = 20
_DEFAULT_ADVICE = "raise min_support or min_count, narrow it with where (such as 'count(S) <= 3')"
_ADVICE = {
    "rules": f"raise min_confidence, add 'count(rhs) = 1', {_DEFAULT_ADVICE}",
    "pairs": "lower n, raise min_count, narrow it with where",
    "pairs of like items": "raise min_expected, choose a narrower within, narrow it with where",
}
"""How to get fewer of each thing that is counted."""


class TooMuchWorkError(BudgetError):
    """An intermediate result is beyond the budget. Another algorithm may still get the answer."""


@dataclass(frozen=True)
class Budget:
    results: int = DEFAULT_BUDGET
    """The maximum number of itemsets, rules or pairs that a query may produce."""

    def admit(self, found: int, what: str = "itemsets") -> None:
        """Raise `BudgetError` if more results have been `found` than the budget allows."""
        if found > self.results:
            raise BudgetError(self._refusal(f"more than {self.results:,} {what}", what))

    def admit_candidates(self, candidates: int, what: str = "itemsets") -> None:
        """Raise `TooMuchWorkError` if one step would have to count too many candidates."""
        if candidates > self.results * _CANDIDATES_PER_RESULT:
            raise TooMuchWorkError(self._refusal(f"{candidates:,} candidate {what} at once", what))

    def _refusal(self, amount: str, what: str) -> str:
        advice = _ADVICE.get(what, _DEFAULT_ADVICE)
        return (
            f"The query would need {amount}, which is beyond the size budget. You can {advice}, "
            "leave out huge baskets with max_size, or raise the budget with "
            f"connect(budget=…) or --budget (now {self.results:,})."
        )

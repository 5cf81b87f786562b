"""The size budget, which stops a search before it takes the machine down."""

from dataclasses import dataclass

from incdb.errors import BudgetError

DEFAULT_BUDGET = 5_000_000

_CANDIDATES_PER_RESULT = 20


class TooMuchWorkError(BudgetError):
    """One way to an answer is beyond the budget. Unlike too large an answer, another may not be."""


@dataclass(frozen=True)
class Budget:
    results: int = DEFAULT_BUDGET

    def admit(self, found: int, what: str = "itemsets") -> None:
        if found > self.results:
            raise BudgetError(self._refusal(f"more than {self.results:,} {what}", what))

    def admit_candidates(self, candidates: int, what: str = "itemsets") -> None:
        if candidates > self.results * _CANDIDATES_PER_RESULT:
            raise TooMuchWorkError(self._refusal(f"{candidates:,} candidate {what} at once", what))

    def _refusal(self, amount: str, what: str) -> str:
        rules = "raise min_confidence, add 'count(rhs) = 1', " if what == "rules" else ""
        ways = "raise min_support or min_count, narrow it with where (such as 'count(S) <= 3')"
        if what == "pairs":
            ways = "lower n, raise min_count, narrow it with where"
        elif what == "pairs of like items":
            ways = "raise min_expected, choose a narrower within, narrow it with where"
        return (
            f"The query would need {amount}, which is beyond the size budget. You can {rules}"
            f"{ways}, leave out huge baskets with max_size, or raise the budget with "
            f"connect(budget=…) or --budget (now {self.results:,})."
        )

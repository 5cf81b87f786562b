"""Choosing a refresh strategy: a pure function from a view's statistics to a plan.

All strategies are exact, so a poor estimate costs time and nothing else. The costs are seconds on
two cores, from profiles on Quest baskets; only their ratios matter. The planner benchmark checks
the choices.
"""

from dataclasses import dataclass, field
from math import sqrt

from incdb.errors import UsageError
from incdb.wording import counted

STRATEGIES = ("auto", "icap", "nfup", "remine")

_FIXED = {"icap": 0.06, "nfup": 0.08, "remine": 0.15}
_PER_BASKET = 0.4e-6
_PER_PAIR_COUNTED = 7e-9
_PER_PAIR_PROJECTED = 10e-9
_PER_SET_COUNTED = 1e-6
_PER_SET_MINED = 5e-6
_PER_BORDER_SET_UPDATED = 0.3e-6
_PER_BORDER_SET_MINED = 0.5e-6

_FREE_BORDER = 1_000_000
"""A border of up to this many sets is worth storing, however few baskets there are."""
_BASKETS_PER_BORDER_SET = 4
_MAX_GROWTH = 3
"""Under NFUP, re-mine once the tracked sets have grown by this factor since the last mine."""


@dataclass(frozen=True)
class Figures:
    """The statistics of a view and its change that a plan is based on."""

    baskets: int
    """The number after the change."""
    added: int
    removed: int = 0
    pairs_per_basket: float = 0
    threshold: int = 1
    """With `by`, this and the bounds below come from the segment where they are closest."""
    ceiling: int = 0
    """The upper bound on the count of an untracked set, before the change."""
    tracks_all: bool = False
    """Whether the view stores every count that it can need, and so has no ceiling."""
    sets: int = 0
    """The number of tracked sets that are not on the border."""
    sets_mined: int = 0
    """The same number just after the last full mine."""
    border: int | None = None
    """The number of sets on the border, or None if no border is stored."""
    closed_bound: int = 0
    """The sum of the bounds of NFUP's closed partitions."""
    open_baskets: int = 0
    rising_items: int = 0
    """The number of items on the border that have reached the threshold."""
    far_border_can_wait: bool = False
    is_fringe_spent: bool = False
    """Whether the base of NFUP's fringe has come too close to the threshold to be of use."""
    obstacle: str | None = None
    """The reason why the tracked counts cannot be reused, if there is one."""


@dataclass(frozen=True)
class Plan:
    strategy: str
    reason: str
    figures: Figures
    estimates: dict[str, float] = field(default_factory=dict)
    """Seconds, for each strategy that can run."""
    unavailable: dict[str, str] = field(default_factory=dict)
    """For each strategy that cannot run, the reason."""

    def __str__(self) -> str:
        figures = self.figures
        bound = f" No untracked set had a count above {figures.ceiling:,} before the change."
        lines = [
            f"Change: {counted(figures.added, 'basket')} added and {figures.removed:,} removed, "
            f"which leaves {figures.baskets:,}.",
            f"Threshold: {figures.threshold:,}.{'' if figures.tracks_all else bound}",
            *(f"  {name:<7}about {cost:.2f} s" for name, cost in self.estimates.items()),
            *(f"  {name:<7}cannot run: {why}" for name, why in self.unavailable.items()),
            f"Plan: {self.strategy}, because {self.reason}.",
        ]
        return "\n".join(lines)


class Explanation(str):
    """The plan of a refresh, as `View.explain` returns it. It is a `str`, for printing.

    Attributes:
        strategy: The strategy that the refresh would use.
        reason: Why it would use that one.
        estimates: The estimated seconds of each strategy that can run.

    Example:
        >>> view.explain().reason
        'no basket changed, and the tracked sets hold the answer'
    """

    strategy: str
    reason: str
    estimates: dict[str, float]

    @staticmethod
    def of(plan: Plan) -> "Explanation":
        text = Explanation(plan)
        text.strategy, text.reason, text.estimates = plan.strategy, plan.reason, plan.estimates
        return text


def check_strategy(strategy: object, allowed: tuple[str, ...] = STRATEGIES) -> None:
    if strategy not in allowed:
        raise UsageError(
            f"strategy must be one of {', '.join(allowed)}; not {strategy!r}.",
            argument="strategy",
            value=strategy,
        )


def plan(figures: Figures, requested: str = "auto", preferred: str = "auto") -> Plan:
    """`requested` is this refresh's strategy, and `preferred` the one the view was made with."""
    unavailable = _unavailable(figures)
    estimates = {
        name: cost for name, cost in _estimates(figures).items() if name not in unavailable
    }
    strategy, reason = _choose(figures, requested, preferred, estimates, unavailable)
    return Plan(strategy, reason, figures, estimates, unavailable)


def border_limit(baskets: int, strategy: str, budget: int) -> int | None:
    """The largest border worth storing; None for no border.

    Updating a larger border would take longer than a refresh under NFUP.
    """
    if strategy == "nfup":
        return None
    return 4 * budget if strategy == "icap" else min(budget, _largest_border(baskets))


def _largest_border(baskets: int) -> int:
    return max(_FREE_BORDER, baskets // _BASKETS_PER_BORDER_SET)


def _choose(
    figures: Figures,
    requested: str,
    preferred: str,
    estimates: dict[str, float],
    unavailable: dict[str, str],
) -> tuple[str, str]:
    if requested == "remine":
        return "remine", "it was asked for"
    if figures.obstacle:
        return "remine", figures.obstacle
    if not (figures.added or figures.removed) and figures.ceiling < figures.threshold:
        return "none", "no basket changed, and the tracked sets hold the answer"
    wanted = preferred if requested == "auto" else requested
    if wanted in unavailable:
        return "remine", f"{wanted} cannot run: {unavailable[wanted]}"
    if requested != "auto":
        return requested, "it was asked for"
    if figures.border is None and figures.sets > _MAX_GROWTH * figures.sets_mined + 10_000:
        return "remine", "the partitions have left many more sets tracked than a mine would"
    if figures.is_fringe_spent:
        return "remine", "the bound on untracked sets has come close to the threshold"
    choices = {"remine", _incremental(figures) if wanted == "auto" else wanted} & set(estimates)
    cheapest = min(sorted(choices), key=estimates.__getitem__)
    if cheapest != "remine":
        return cheapest, _why_incremental(cheapest, figures)
    if len(choices) == 1:
        return "remine", f"nfup cannot run: {unavailable['nfup']}"
    return "remine", "the change is too large for the tracked counts to save time"


def _incremental(figures: Figures) -> str:
    """ICAP while the border is small enough, even if NFUP would be cheaper this once.

    NFUP drops the border, and only a re-mine can bring it back.
    """
    if figures.border is None:
        return "nfup"
    return "icap" if figures.border <= 2 * _largest_border(figures.baskets) else "nfup"


def _why_incremental(strategy: str, figures: Figures) -> str:
    if strategy == "icap":
        return "counting the change against the stored border is cheaper than mining again"
    if figures.border is not None:
        return f"the border has grown to {figures.border:,} sets, which is too many to update"
    return "looking for new sets in the recent baskets is cheaper than mining everything again"


def _unavailable(figures: Figures) -> dict[str, str]:
    if figures.obstacle:
        return dict.fromkeys(("icap", "nfup"), figures.obstacle)
    reasons = {}
    if figures.border is None:
        reasons["icap"] = "no border is stored"
    if figures.closed_bound >= figures.threshold:
        reasons["nfup"] = "the closed partitions' bounds have reached the threshold"
    return reasons


def _estimates(figures: Figures) -> dict[str, float]:
    project = _PER_BASKET + figures.pairs_per_basket * _PER_PAIR_PROJECTED
    mine = project + figures.pairs_per_basket * _PER_PAIR_COUNTED
    changed, border = figures.added + figures.removed, figures.border or 0
    recount = figures.sets * _PER_SET_COUNTED
    search = figures.sets * _PER_SET_MINED
    remine = figures.baskets * mine + search + border * _PER_BORDER_SET_MINED
    chance = _chance_of_pass(figures)
    whole_border = changed * mine + border * _PER_BORDER_SET_UPDATED
    icap = changed * project if figures.far_border_can_wait else whole_border
    icap += recount + chance * remine / 2
    nfup = changed * project + recount + (figures.open_baskets + figures.added) * mine
    nfup += chance * figures.baskets * project / 2
    costs = {"icap": icap, "nfup": nfup, "remine": remine}
    return {name: _FIXED[name] + cost for name, cost in costs.items()}


def _chance_of_pass(figures: Figures) -> float:
    """Estimate the probability that the refresh must read all the baskets.

    It must if the most frequent untracked set reaches the threshold. That set is assumed to have
    the same support in the increment as before.
    """
    if figures.rising_items:
        return 1
    before = max(figures.baskets - figures.added + figures.removed, 1)
    support = figures.ceiling / before
    expected = figures.ceiling + support * (figures.added - figures.removed)
    spread = 3 * sqrt(support * (figures.added + figures.removed))
    margin = figures.threshold - expected
    return 1 if margin <= spread else (spread / margin) ** 4

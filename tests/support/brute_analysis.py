"""The brute-force miner, extended to trimming, measures, comparison and recommendation.

Answers have the forms of brute.py. Numbers are exact fractions, or infinity, or None.
"""

from fractions import Fraction
from math import comb, inf


def of_kind(itemsets, kind):
    def covers(big, small):
        return set(big) > set(small) and (kind == "maximal" or itemsets[big] == itemsets[small])

    if kind == "all":
        return itemsets
    return {s: n for s, n in itemsets.items() if not any(covers(big, s) for big in itemsets)}


def chances(a, b, c, d):
    """The chance of each top left cell, among the 2×2 tables with the same margins."""
    ways = {k: comb(a + b, k) * comb(c + d, a + c - k) for k in range(min(a + b, a + c) + 1)}
    return {k: Fraction(count, comb(a + b + c + d, a + c)) for k, count in ways.items()}


def fisher_two_sided(a, b, c, d):
    chance = chances(a, b, c, d)
    return sum(p for p in chance.values() if p <= chance[a])


def measures(counts, baskets):
    n, lhs, rhs = counts
    both, left, right = (Fraction(count, baskets) for count in counts)
    a, b, c, d = n, lhs - n, rhs - n, baskets - lhs - rhs + n
    confidence, leverage = both / left, both - left * right
    zhang = max(both * (1 - left), left * (right - both))
    spread = left * right * (1 - left) * (1 - right)
    return {
        "count": n,
        "support": both,
        "antecedent support": left,
        "consequent support": right,
        "confidence": confidence,
        "lift": confidence / right,
        "representativity": 1,
        "leverage": leverage,
        "conviction": (1 - right) / (1 - confidence) if b else inf,
        "zhangs_metric": leverage / zhang if zhang else 0,
        "jaccard": both / (left + right - both),
        "certainty": (confidence - right) / (1 - right) if right < 1 else 0,
        "kulczynski": (confidence + both / right) / 2,
        "odds_ratio": Fraction(a * d, b * c) if b * c else inf if d else None,
        "chi_squared": baskets * leverage**2 / spread if spread else None,
        "p_value": sum(p for k, p in chances(a, b, c, d).items() if k >= a),
    }


def without_redundant(rules):
    confidence = {rule: Fraction(n, lhs) for rule, (n, lhs, _) in rules.items()}

    def beats(one, other):
        is_simpler = one[1] == other[1] and set(one[0]) < set(other[0])
        return is_simpler and confidence[one] >= confidence[other]

    return {
        rule: counts for rule, counts in rules.items() if not any(beats(r, rule) for r in rules)
    }


def best(rows, top, score, group=lambda row: None):
    """The rows that fewer than `top` of their group outscore."""
    scores = {row: score(row) for row in rows}

    def better(row):
        return sum(group(other) == group(row) and scores[other] > scores[row] for other in rows)

    return {row: value for row, value in rows.items() if top is None or better(row) < top}


def trim_itemsets(itemsets, kind="all", top=None):
    kept = of_kind(itemsets, kind)
    return best(kept, top, kept.get)


def trim_rules(rules, baskets, min_lift=0, redundant=True, top=None, per=None, rank_by=None):
    scores = {rule: measures(counts, baskets) for rule, counts in rules.items()}
    kept = {
        r: counts for r, counts in rules.items() if scores[r]["lift"] >= Fraction(str(min_lift))
    }
    kept = kept if redundant else without_redundant(kept)
    rank_by = rank_by or ("lift" if per else "count")

    def score(rule):
        return -inf if scores[rule][rank_by] is None else scores[rule][rank_by]

    return best(kept, top, score, lambda rule: per and rule[per == "rhs"])


def recommend(rules, baskets, basket, n):
    """[(item, lhs, rhs)], the best first."""

    def order(rule):
        score, (lhs, rhs) = measures(rules[rule], baskets), rule
        return -score["confidence"], -score["lift"], -score["count"], len(rhs), len(lhs), rule

    found = {}
    for lhs, rhs in sorted(rules, key=order):
        if set(lhs) <= set(basket):
            for item in sorted(set(rhs) - set(basket)):
                found.setdefault(item, (item, lhs, rhs))
    return list(found.values())[:n]


def on_sale(items, baskets):
    """The class of a row. `baskets` has the (time, items) of all baskets in the compared time."""

    def is_launched(item, baskets):
        times = [time for time, basket in baskets if item in basket]
        earlier = sum(time < min(times) for time, _ in baskets)
        return earlier * Fraction(len(times), len(baskets) - earlier) >= 7

    if any(is_launched(item, baskets) for item in items):
        return "launched"
    mirrored = [(-time, basket) for time, basket in baskets]
    return "withdrawn" if any(is_launched(item, mirrored) for item in items) else "throughout"


def q_values(p_values):
    """Benjamini and Hochberg's."""
    ranked = sorted(p_values)
    scaled = [(p, p * len(ranked) / place) for place, p in enumerate(ranked, 1)]
    return [min(q for other, q in scaled if other >= p) for p in p_values]

"""A brute-force miner: slow, exact, and sharing no code with incdb.

A basket is any iterable of items, and an itemset is a sorted tuple. `keep` is a constraint: a
function of an itemset, or of a rule's two sides, that gives True, False or None (unknown).
"""

from collections import Counter
from fractions import Fraction
from itertools import combinations
from math import ceil


def anything(*sides):
    return True


def subsets(items):
    """Every non-empty subset."""
    items = sorted(set(items))
    return [part for size in range(1, len(items) + 1) for part in combinations(items, size)]


def splits(itemset):
    """Every way to make a rule of an itemset."""
    return [(lhs, tuple(i for i in itemset if i not in lhs)) for lhs in subsets(itemset)[:-1]]


def counts(baskets):
    """The count of every itemset that occurs."""
    return Counter(part for basket in baskets for part in subsets(basket))


def threshold(size, min_support=None, min_count=None):
    """The least count that is frequent among `size` baskets."""
    return min_count or max(1, ceil(Fraction(str(min_support)) * size))


def frequent(baskets, min_support=None, min_count=None):
    least = threshold(len(baskets), min_support, min_count)
    return {itemset: count for itemset, count in counts(baskets).items() if count >= least}


def itemsets(baskets, min_support=None, *, min_count=None, keep=anything):
    """{itemset: count}"""
    return {s: count for s, count in frequent(baskets, min_support, min_count).items() if keep(s)}


def rules(baskets, min_support=None, *, min_count=None, min_confidence, keep=anything):
    """{(lhs, rhs): (count, lhs_count, rhs_count)}"""
    return rules_among(frequent(baskets, min_support, min_count), min_confidence, keep)


def rules_among(family, min_confidence, keep=anything):
    """The rules of a family of counted itemsets that holds all their subsets."""
    least = Fraction(str(min_confidence))
    return {
        (lhs, rhs): (count, family[lhs], family[rhs])
        for itemset, count in family.items()
        for lhs, rhs in splits(itemset)
        if Fraction(count, family[lhs]) >= least and keep(lhs, rhs)
    }


def border(baskets, min_support=None, *, min_count=None, keep=anything):
    """The constrained negative border, less the sets that never occur: {itemset: count}."""
    large = frequent(baskets, min_support, min_count)
    return {
        itemset: count
        for itemset, count in counts(baskets).items()
        if itemset not in large and keep(itemset)
        if all(part in large or not keep(part) for part in subsets(itemset)[:-1])
    }


def trends(periods, min_support, *, min_count=2, keep=anything):
    """{itemset: (trend, start, count)}, from the baskets of period 0, period 1 and so on."""
    periods = [periods[0], *filter(None, periods[1:])]
    counted = [counts(period) for period in periods]
    n = len(periods) - 1

    def count(itemset, first, last):
        return sum(period[itemset] for period in counted[first : last + 1])

    def is_frequent(itemset, first, last):
        size = sum(map(len, periods[first : last + 1]))
        return count(itemset, first, last) >= max(min_count, threshold(size, min_support))

    def classify(itemset):
        latest = max((m for m in range(n + 1) if is_frequent(itemset, m, m)), default=None)
        if latest is None:
            return None
        if latest < n:
            return "faded", latest, count(itemset, latest, latest)
        start = n
        while start > 1 and is_frequent(itemset, start - 1, n):
            start -= 1
        if start == 1 and is_frequent(itemset, 0, 0):
            return "steady", 0, count(itemset, 0, n)
        return "emerging", start, count(itemset, start, n)

    return {s: found for s in set().union(*counted) if keep(s) and (found := classify(s))}

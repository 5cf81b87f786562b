"""Detects tests that no item can pass, such as `price < 1 and price > 2`, without any data."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from incdb.cfq import tree
from incdb.cfq.attributes import Attribute
from incdb.cfq.tree import Node

_OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class _Domain:
    """The values of one attribute that pass all of the tests so far."""

    known: bool
    allowed: frozenset[Any] | None = None
    excluded: frozenset[Any] = frozenset()
    low: tree.Compared | None = None
    high: tree.Compared | None = None

    def narrowed(self, test: Node) -> "_Domain":
        match test:
            case tree.Listed(_, values, negated=True):
                return replace(self, excluded=self.excluded | values if self.excluded else values)
            case tree.Listed(_, values):
                return replace(self, allowed=self.allowed & values if self.allowed else values)
            case tree.Compared(value=Attribute()):
                return self
            case tree.Compared(op=">" | ">=") if _admits(self.low, test.value):
                return replace(self, low=test)
            case tree.Compared(op="<" | "<=") if _admits(self.high, test.value):
                return replace(self, high=test)
        return self

    @property
    def empty(self) -> bool:
        low, high = self.low, self.high
        if self.allowed is not None:
            candidates = (value for value in self.allowed if value not in self.excluded)
            return not any(_admits(low, value) and _admits(high, value) for value in candidates)
        return bool(low and high and not (_admits(low, high.value) and _admits(high, low.value)))


def _admits(bound: tree.Compared | None, value: Any) -> bool:
    return bound is None or bool(_OPERATORS[bound.op](value, bound.value))


def satisfiable(test: Node, given: Mapping[Attribute, _Domain] | None = None) -> bool:
    """False if no item can pass. True is not certain, since each `or` is checked separately."""
    domains = dict(given or {})
    parts = tree.conjuncts(test)
    for part in parts:
        if not isinstance(part, tree.Compared | tree.Listed | tree.Like | tree.Known):
            continue
        if part.attribute.type == "TIMESTAMPTZ":
            continue  # its values depend on the session's time zone
        if isinstance(part, tree.Listed) and part.negated and not part.values:
            continue  # true even of an unknown value
        known = not (isinstance(part, tree.Known) and part.negated)
        domain = domains.get(part.attribute, _Domain(known)).narrowed(part)
        if domain.known != known or domain.empty:
            return False
        domains[part.attribute] = domain
    choices = (part.parts for part in parts if isinstance(part, tree.Or))
    return all(any(satisfiable(branch, domains) for branch in choice) for choice in choices)

"""From a family to the rows that users see."""

from incdb.mining import rules
from incdb.mining.family import Family
from incdb.mining.scope import Scope
from incdb.store.engine import Engine, Table
from incdb.store.sql import Sql, Statement, sql


def answer(scope: Scope, family: Family, baskets: int, threshold: int) -> Table:
    """The question's rows, in their order."""
    engine = scope.engine
    alphabet = make_alphabet(engine, scope.dictionary)
    if scope.question.is_rules:
        known = engine.make("known", family.known(threshold))
        found = rules.generate(scope, family.tracked(threshold), known)
        sides = engine.make("sides", spell(known, alphabet))
        rows = sql("mining/rule_rows", rules=found, sides=sides, alphabet=alphabet, baskets=baskets)
    else:
        sets = scope.sets_passing(family.tracked(threshold), scope.constraint.condition)
        rows = sql(
            "mining/itemset_rows", sets=spell(sets, alphabet), alphabet=alphabet, baskets=baskets
        )
    return engine.make("answer", rows, scope.constraint.values)


def make_alphabet(engine: Engine, dictionary: Sql) -> Table:
    """The items in the order of their values, so that sets can be sorted as numbers."""
    return engine.make("alphabet", sql("mining/alphabet", dictionary=dictionary))


def spell(sets: Sql, alphabet: Sql) -> Statement:
    """Give each set `letters`: its items' places in the alphabet, in order."""
    return sql("mining/spell", sets=sets, alphabet=alphabet)

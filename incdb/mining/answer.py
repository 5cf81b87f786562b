"""From a family to the rows that users see."""

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, Statement, join, name, rows_of, sql
from incdb.mining import measures, rules, trimming
from incdb.mining.family import Family
from incdb.mining.scope import Scope


def answer(scope: Scope, family: Family, baskets: int, threshold: int) -> Table:
    """The question's rows, in their order."""
    engine = scope.engine
    alphabet = make_alphabet(engine, scope.dictionary)
    if scope.question.is_rules:
        rows = _rule_rows(scope, family, alphabet, baskets, threshold)
    else:
        rows = sql(
            "mining/itemset_rows",
            sets=spell(kept_sets(scope, family, threshold), alphabet),
            alphabet=alphabet,
            baskets=baskets,
            more=join(label_columns(scope, itemset="letters")),
        )
    return engine.make("answer", rows, scope.constraint.values)


def _rule_rows(
    scope: Scope, family: Family, alphabet: Sql, baskets: int, threshold: int
) -> Statement:
    """Rules share their sides, so each side is spelled once."""
    engine = scope.engine
    known = engine.make("known", family.known(threshold))
    kept = kept_rules(scope, family, known, baskets, threshold)
    found = kept if isinstance(kept, Table) else engine.make("rules", rows_of(kept))
    used = known if found.size > known.size else sql("mining/used_sides", sets=known, rules=found)
    labels = label_columns(scope, side="letters")
    sides = sql(
        "mining/side_rows", sets=spell(used, alphabet), alphabet=alphabet, more=join(labels)
    )
    both = ["l.side_labels AS lhs_labels", "r.side_labels AS rhs_labels"] if labels else []
    return sql(
        "mining/rule_rows",
        rules=found,
        sides=engine.make("sides", sides),
        baskets=baskets,
        more=join([*both, *map(name, scope.question.measures)]),
    )


def kept_sets(scope: Scope, family: Family, threshold: int) -> Sql:
    """The itemsets of the answer, as (key, items, n). It needs the constraint's values bound."""
    question = scope.question
    sets = scope.sets_passing(family.tracked(threshold), scope.constraint.condition)
    if question.kind != "all":
        sets = trimming.of_kind(scope, family, sets, threshold)
    return trimming.best(sets, question) if question.top else sets


def kept_rules(scope: Scope, family: Family, known: Table, baskets: int, threshold: int) -> Sql:
    """The rules of the answer, as `rules.generate` gives them, with the measures asked for."""
    question = scope.question
    tested = rules.generate(scope, family.tracked(threshold), known)
    kept: Sql = tested
    if question.min_lift:
        kept = trimming.with_lift(kept, question.min_lift, baskets)
    if not question.redundant:
        kept = trimming.without_redundant(scope, family, kept, known)
    if needed := {*question.measures, question.rank_by} - {"count"}:
        kept = measures.add(kept, sorted(needed), baskets, tested.size)
    return trimming.best(kept, question) if question.top else kept


def make_alphabet(engine: Engine, dictionary: Sql) -> Table:
    """The items in the order of their values, so that sets can be sorted as numbers."""
    return engine.make("alphabet", sql("mining/alphabet", dictionary=dictionary))


def spell(sets: Sql, alphabet: Sql) -> Statement:
    """Give each set `letters`: its items' places in the alphabet, in order."""
    return sql("mining/spell", sets=sets, alphabet=alphabet)


def label_columns(scope: Scope, **letters: str) -> list[str]:
    """If the question has a label, a column `<name>_labels` for each named list of letters."""
    if scope.label is None:
        return []
    select = sql("mining/labels", label=scope.label, dictionary=scope.dictionary, info=scope.info)
    labels = scope.engine.make("labels", select)
    return [
        f"list_select((FROM {labels}), {spelled}) AS {column}_labels"
        for column, spelled in letters.items()
    ]

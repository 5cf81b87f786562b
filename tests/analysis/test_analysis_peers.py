"""Closed and maximal sets, measures and p-values agree with PyFIM, mlxtend and SciPy."""

from datetime import datetime

import duckdb
import numpy as np
import pandas as pd
import pytest
from helpers import itemsets_of

DATA = {
    "groceries": ("groceries/baskets.parquet", 0.005),
    "mushroom": ("fimi/mushroom.parquet", 0.45),
}


@pytest.fixture(params=DATA)
def public(request, db, shared):
    """Baskets, the same as lists, and a support that suits them."""
    file, support = DATA[request.param]
    rows = duckdb.read_parquet(str(shared / file)).aggregate("list(item)", "tid").fetchall()
    sales = db.baskets(str(shared / file), tid="tid", item="item")
    return sales, [items for (items,) in rows], support


@pytest.mark.every_case
@pytest.mark.parametrize("kind", ["closed", "maximal"])
def test_kinds_agree_with_pyfim(kind, public):
    fim = pytest.importorskip("fim")
    sales, lists, support = public
    result = sales.itemsets(support / 3, kind=kind).result()
    theirs = fim.eclat(lists, target=kind[0], supp=-result.threshold, report="a")
    expected = {tuple(sorted(items)): count for items, count in theirs}
    ours = {s: n for s, n in itemsets_of(result).items() if n < len(lists)}  # PyFIM omits the rest
    assert ours == {s: n for s, n in expected.items() if n < len(lists)}
    assert len(ours) > 100


def by_sides(rules):
    keys = [
        str((sorted(a), sorted(c)))
        for a, c in zip(rules.antecedents, rules.consequents, strict=True)
    ]
    return rules.set_axis(keys).sort_index()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_measures_and_frames_agree_with_mlxtend(public):
    patterns = pytest.importorskip("mlxtend.frequent_patterns")
    sales, _, support = public
    theirs = patterns.association_rules(sales.itemsets(support).to_mlxtend(), min_threshold=0.30001)
    result = sales.rules(support, min_confidence=0.30001, measures="all").result()
    frame = result.to_mlxtend()
    assert len(frame) > 100
    pd.testing.assert_frame_equal(by_sides(frame), by_sides(theirs), rtol=1e-9, atol=1e-12)
    pd.testing.assert_frame_equal(result.df()[frame.columns[2:]], frame[frame.columns[2:]])


def test_tests_agree_with_scipy(public):
    stats = pytest.importorskip("scipy.stats")
    sales, lists, support = public
    rules = sales.rules(support, min_confidence=0.1, measures="all").df()
    for rule in rules.sample(200, random_state=0).to_dict("records"):
        a, lhs, rhs = rule["count"], rule["lhs_count"], rule["rhs_count"]
        table = [[a, lhs - a], [rhs - a, len(lists) - lhs - rhs + a]]
        odds, p = stats.fisher_exact(table, alternative="greater")
        is_degenerate = len(lists) in (lhs, rhs)
        chi = np.nan if is_degenerate else stats.chi2_contingency(table, correction=False)[0]
        ours = [rule[name] for name in ("odds_ratio", "chi_squared", "p_value", "p_adjusted")]
        expected = [odds, chi, p, min(1, p * len(rules))]
        assert ours == pytest.approx(expected, rel=1e-8, abs=1e-290, nan_ok=True)


def test_a_difference_agrees_with_scipy(db, shared):
    stats = pytest.importorskip("scipy.stats")
    path = str(shared / "online_retail/sales")
    sales = db.baskets(path, tid="invoice", item="stock_code", time="ts")
    months = [datetime(2011, month, 1) for month in (9, 10, 11)]
    rows = sales.itemsets(0.025).compare(months[:2], months[1:]).df()
    sizes = [round((rows[f"count_{p}"] / rows[f"support_{p}"]).max()) for p in ("before", "after")]
    assert len(rows) > 100
    for row in rows.itertuples():
        table = [
            [n, size - n]
            for n, size in zip([row.count_before, row.count_after], sizes, strict=True)
        ]
        assert row.p_value == pytest.approx(stats.fisher_exact(table)[1], rel=1e-8, abs=0)


@pytest.mark.slow
def test_summary_of_online_retail(db, shared):
    clean = "quantity > 0 and stock_code not in ('POST', 'DOT')"
    path = str(shared / "online_retail/sales")
    sales = db.baskets(path, tid="invoice", item="stock_code", row_filter=clean)
    summary = sales.summary()
    assert "3% of the baskets, those with more than 100 items, make 76%" in summary.notes[0]
    found = {estimate.min_support: estimate.itemsets for estimate in summary.estimates}
    assert found[0.02] == len(sales.itemsets(0.02).result())

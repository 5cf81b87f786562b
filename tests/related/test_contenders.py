"""A view of related items ranks only its contenders, and still agrees with brute force."""

from random import Random

import pytest
from brute_related import related, related_of
from helpers import sell

# So many pairs that a few changes do not make the view choose all its contenders again.
OTHERS = [[f"other{number}" for number in range(30)]]


def stored(con, table):
    return con.execute(f"select count(*) from incdb_state.{table}_2").fetchall()[0][0]


def test_a_partner_below_the_floor_is_found_when_the_best_one_falls(con, load):
    baskets = [*OTHERS, "AB", "AB", "AB", "AC"]
    view = load(baskets).related(1, damping=1).materialize("v")
    sell(con, more := ["B"] * 40)
    assert view.refresh().history_passes == 0
    assert related_of(view) == related(baskets + more, 1, damping=1)
    assert ("A", "C") in related_of(view)


def test_a_partner_rises_when_its_other_baskets_are_deleted(con, load):
    baskets = [*OTHERS, "AB", "AC", "B", "B"]
    view = load(baskets + ["C"] * 20).related(1, damping=1).materialize("v")
    assert ("A", "B") in related_of(view)
    con.execute("delete from sales where tid > 5")
    assert view.refresh("icap").strategy == "pairs"
    assert related_of(view) == related(baskets, 1, damping=1)
    assert ("A", "C") in related_of(view)


def test_an_item_that_leaves_and_returns_has_none_of_its_old_partners(con, load):
    view = load([*OTHERS, "AB", "B"]).related(where="'Z' not in rhs").materialize("v")
    con.execute("delete from sales where item = 'A'")
    view.refresh("icap")
    sell(con, ["AC"])
    view.refresh("icap")
    assert related_of(view) == related([*OTHERS, "B", "B", "AC"])


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"n": 2}, {"n": 1, "min_count": 2, "damping": 1}])
def test_a_sliding_window_stays_exact_and_its_state_stays_level(options, con, load):
    rng, rows = Random(0), []

    def basket():
        return sorted({f"{int(50 * rng.random() ** 2):02}" for _ in range(rng.randint(1, 6))})

    baskets = [basket() for _ in range(120)]
    view = load(baskets).related(**options).materialize("v")
    for step in range(1, 21):
        sell(con, more := [basket() for _ in range(6)])
        con.execute("delete from sales where tid <= ?", [6 * step])
        baskets = baskets[6:] + more
        assert view.refresh("icap").history_passes == 0
        assert related_of(view) == related(baskets, **options)
        assert stored(con, "pair_log") <= stored(con, "pairs") / 2
        rows.append(sum(stored(con, table) for table in ("pairs", "pair_log", "contenders")))
    assert max(rows[10:]) < 1.3 * max(rows[:10])

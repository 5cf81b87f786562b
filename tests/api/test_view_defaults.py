"""The table `[defaults]` of views.toml."""

import pytest

import incdb

SALES = "[defaults]\nsource = 'sales'\ntid = 'tid'\nitem = 'item'\n"


@pytest.fixture
def apply(db, load, tmp_path):
    load(["AB", "ABC", "BC", "AB", "C"])

    def write_and_apply(text):
        (tmp_path / "views.toml").write_text(text)
        return db.apply(tmp_path / "views.toml")

    return write_and_apply


def test_a_view_takes_the_defaults_that_it_accepts_and_does_not_set(db, apply):
    views = """
        [views.inferred]
        [views.counted]
        min_count = 3
        min_confidence = 0.9
        [views.sets]
        query = "itemsets"
        [views.partners]
        query = "related"
    """
    apply(f"{SALES}min_support = 0.4\nmin_confidence = 0.5\n{views}")
    source = {"source": "sales", "tid": "tid", "item": "item"}
    assert {name: db.view(name).definition for name in db.views()} == {
        "inferred": source | {"query": "rules", "min_support": 0.4, "min_confidence": 0.5},
        "counted": source | {"query": "rules", "min_count": 3, "min_confidence": 0.9},
        "sets": source | {"query": "itemsets", "min_support": 0.4},
        "partners": source | {"query": "related"},
    }
    assert apply(f"{SALES}min_support = 0.2\nmin_confidence = 0.5\n{views}") == {
        "inferred": "altered",
        "counted": "unchanged",
        "sets": "altered",
        "partners": "unchanged",
    }


@pytest.mark.every_case
@pytest.mark.parametrize(
    ("text", "told"),
    [
        (f"{SALES}min_suport = 0.4\n[views.v]", r"(?s)\[defaults\], key 'min_suport'.*min_support"),
        (f"{SALES}min_support = 4\n[views.v]", r"view 'v', key 'min_support' of \[defaults\]"),
        ("defaults = 1\n[views.v]", "stray key 'defaults'"),
        (SALES, "has no views"),
    ],
)
def test_a_mistake_in_the_defaults(text, told, db, apply):
    with pytest.raises(incdb.UsageError, match=told):
        apply(text)
    assert db.views() == []

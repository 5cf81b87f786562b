"""A view finds the files that its SQL names, from any working directory."""

import pytest
from helpers import itemsets_of, sets


@pytest.mark.parametrize(
    ("source", "row_filter"),
    [
        ("SELECT 'é' AS note, * FROM 'sales.csv' WHERE item < 'C'", None),
        ("SELECT s.* FROM read_csv(['./sal*.csv'], delim = ',') s WHERE item < 'C'", None),
        ("SELECT * FROM sales.csv WHERE item < 'C'", None),
        ("sales.csv", "item NOT IN (SELECT item FROM 'it''s banned.csv')"),
    ],
)
def test_a_refresh_from_another_folder(source, row_filter, db, tmp_path, monkeypatch):
    home, away = tmp_path / "home [1]", tmp_path / "away"
    for folder in (home, away):
        folder.mkdir()
        (folder / "sales.csv").write_text("tid,item\n1,A\n1,C\n")
    (home / "it's banned.csv").write_text("item,since\nC,1\n")
    monkeypatch.chdir(home)
    sales = db.baskets(source, tid="tid", item="item", row_filter=row_filter)
    view = sales.itemsets(min_count=1).materialize("every")
    (home / "sales.csv").write_text("tid,item\n1,A\n1,C\n2,B\n")
    monkeypatch.chdir(away)
    view.refresh()
    assert itemsets_of(view) == sets(A=1, B=1)

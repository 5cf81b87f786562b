"""The first run mines the view `incdb.cross_sell`. Later runs refresh it from what changed."""

import incdb


def model(dbt, session):
    with incdb.connect(session) as db:
        sales = db.baskets(dbt.ref("sales"), tid="receipt", item="product")
        view = sales.rules(min_count=2, min_confidence=0.7).materialize("cross_sell")
        answer = view.arrow()
    return answer  # noqa: RET504, dbt needs the return outside any block

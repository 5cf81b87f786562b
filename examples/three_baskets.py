"""Rules from a data frame of three baskets."""

import pandas as pd

import incdb

baskets = pd.DataFrame(
    {"items": [["eggs", "bacon", "soup"], ["eggs", "bacon", "apple"], ["soup", "bacon", "banana"]]}
)

with incdb.connect() as db:
    print(db.baskets(baskets, item="items").rules(min_support=0.5, min_confidence=1))

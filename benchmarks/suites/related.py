"""Related items: how often their suggestions are right, and how quickly they are served."""

import statistics
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from random import Random
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from benchmarks import data, product, shops
from benchmarks.bench import Bench
from benchmarks.job import Measure, Series
from benchmarks.process import Clock
from benchmarks.table import Row, Table

SINCE = "2011-11-12"
RETAIL = {"row_filter": "quantity > 0", "max_size": 200}
RULES = [(10, "count(S) = 2"), (3, "count(S) = 2"), (20, "count(S) <= 3 and count(rhs) = 1")]
"""The best of these counts and constraints stands for rules."""
NEIGHBOURS = [
    (model, k)
    for model in ("CosineRecommender", "TFIDFRecommender", "BM25Recommender")
    for k in (20, 200)
]

# The baskets that `evaluate` learns from and tests on. It hides the first item of each later one.
SPLIT = f"""
SELECT
    max(ts) >= '{SINCE}' AS is_later,
    list_transform(
        list_sort(list(DISTINCT (md5(invoice || ' ' || stock_code), stock_code))),
        lambda keyed: keyed[2]
    ) AS items
FROM lines
WHERE {RETAIL["row_filter"]}
GROUP BY invoice
HAVING len(items) <= {RETAIL["max_size"]}
"""


def serving(bench: Bench) -> Iterator[Row]:
    series = Series.ending_in(shops.four_stores(bench.data).ask("related"), 1)
    served = bench.median("serve", serve, series, repeat=1)
    if served.failure:
        yield Row(served)
    for part in served.parts:
        target, met = ("< 1 ms", part.seconds < 0.001) if part.name == "median" else ("", None)
        yield Row(f"{1000 * part.seconds:,.2f} ms", target=target, met=met, detail=part.name)


def hit_rates(bench: Bench) -> Iterator[Row]:
    import incdb

    job = data.public("online_retail")
    with incdb.connect() as db:
        sales = db.baskets(job.files[0].parent, **job.arguments_of("baskets"), time="ts", **RETAIL)
        model, popular = sales.related().evaluate(SINCE).fetchall()
        queries = {(n, w): sales.rules(min_count=n, min_confidence=0, where=w) for n, w in RULES}
        rules = {asked: query.evaluate(SINCE).fetchall()[0] for asked, query in queries.items()}
    yield Row(_rates(*model[1:]), target="≥ 26%", met=model[2] >= 0.26, detail="`related`")
    yield Row(_rates(*popular[1:]), detail="bestsellers")
    best = max(rules, key=lambda asked: rules[asked][2])
    yield Row(_rates(*rules[best][1:]), detail=f"rules at a count of {best[0]}, `{best[1]}`")
    baskets = pq.read_table(bench.data.select("split", SPLIT, job.files)).to_pandas()
    peers = {setting: _neighbours(baskets, *setting) for setting in NEIGHBOURS}
    name, k = max(peers, key=lambda setting: peers[setting][1])
    yield Row(_rates(*peers[name, k]), detail=f"implicit's `{name}(K={k})`, the best of six")


def serve(series: Series, clock: Clock) -> Measure:
    import incdb

    job, rng = series.job, Random(0)
    view = product.published(job, "answer.parquet")
    with clock:
        recommender = incdb.Recommender.load("answer.parquet")
    product.stage(job.files, series.stages[-1])
    sold = pq.read_table(series.stages[-1][-1])["item"].to_pylist()
    distinct = (list(dict.fromkeys(rng.sample(sold, 30)))[:10] for _ in range(1_000))
    calls, seconds = [partial(recommender.recommend, basket) for basket in distinct], list[float]()
    with ThreadPoolExecutor(1) as pool:
        refresh = pool.submit(view.refresh)
        while not (seconds and refresh.done()):
            start = time.perf_counter()
            rng.choice(calls)()
            seconds.append(time.perf_counter() - start)
            time.sleep(0.001)  # as between requests
        refresh.result()
    figures = {
        "load": clock.seconds,
        "median": statistics.median(seconds),
        "99th percentile": float(np.percentile(seconds, 99)),
    }
    return clock.measure(parts=tuple(Measure(*figure) for figure in figures.items()))


def _neighbours(baskets: pd.DataFrame, name: str, k: int) -> tuple[int, float, float]:
    """What `evaluate` gives, for one of implicit's models."""
    from implicit import nearest_neighbours

    learned = baskets["items"][~baskets.is_later].reset_index(drop=True).explode()
    codes, known = pd.factorize(learned)
    model = getattr(nearest_neighbours, name)(K=k)
    with warnings.catch_warnings(action="ignore"):  # it warns of a conversion of its own
        model.fit(_matrix(learned.index.to_numpy(), codes), show_progress=False)
    later = baskets["items"][baskets.is_later & (baskets["items"].map(len) > 1)]
    hits = 0
    for hidden, *rest in map(known.get_indexer, later):
        if held := [code for code in rest if code >= 0]:
            basket = _matrix(np.zeros(len(held), int), np.array(held), (1, len(known)))
            found, _ = model.recommend(0, basket, N=10 + len(held))
            hits += hidden in [code for code in found if code not in held][:10]
    return len(later), hits / len(later), float(np.mean(model.similarity.getnnz(axis=1) > 1))


def _matrix(rows: Any, columns: Any, shape: tuple[int, int] | None = None) -> Any:
    from scipy.sparse import csr_matrix

    matrix = csr_matrix((np.ones(len(rows)), (rows, columns)), shape)
    matrix.data[:] = 1  # a repeated line counts once
    return matrix


def _rates(baskets: int, hit_rate: float, coverage: float) -> str:
    return f"{hit_rate:.1%} of {baskets:,} baskets; covers {coverage:.1%} of the items"


RELATED = Table(
    "related",
    "Bought together",
    "For hit rates, one item is hidden from each basket of Online Retail's last four weeks, and "
    "each method makes ten suggestions. Serving times the suggestions for a basket of ten items "
    "from a published file, while its view is refreshed.",
    {"hit rate": hit_rates, "serving": serving},
)

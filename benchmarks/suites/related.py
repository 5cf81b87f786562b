"""Related items: their speed beside implicit's, their hit rates, and serving them."""

import statistics
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from benchmarks import data, product
from benchmarks.bench import Bench
from benchmarks.job import Job, Measure, Series
from benchmarks.process import Clock
from benchmarks.report import Row, within
from benchmarks.suites.daily import grocer_days

PARTNERS = 20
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


def related(bench: Bench) -> Iterator[Row]:
    """Each item's 20 best partners in a grocer's year of 100,000 items, and a day's refresh."""
    series = _last_days(bench)
    job = series.last_job
    query, stored = bench.query(job), bench.materialize(job)
    yield within("query", query, bench.median("implicit", cosine, job), 5)
    small = bench.query(replace(job, memory_limit="1GB"))
    yield replace(
        within('`memory_limit="1GB"`', small, query), target="finishes", met=not small.failure
    )
    yield within("materialize", stored, query)
    yield within("refresh after a day", bench.follow(series), stored, 0.6)


def serving(bench: Bench) -> Iterator[Row]:
    """A basket of ten, from the grocer's published file, while its view is refreshed."""
    served = bench.median("serve", serve, _last_days(bench), repeats=1)
    if served.failure:
        yield Row("median", served, met=False)
    for part in served.parts:
        target, met = ("< 1 ms", part.seconds < 0.001) if part.name == "median" else ("", None)
        yield Row(part.name, f"{1000 * part.seconds:,.2f} ms", target=target, met=met)


def hit_rates(bench: Bench) -> Iterator[Row]:
    """Online Retail's last four weeks: how often a hidden item is among ten suggestions."""
    import incdb

    job = data.real("online_retail")
    with incdb.connect() as db:
        sales = db.baskets(job.files[0].parent, tid=job.tid, item=job.item, time="ts", **RETAIL)
        model, popular = sales.related().evaluate(SINCE).fetchall()
        queries = {(n, w): sales.rules(min_count=n, min_confidence=0, where=w) for n, w in RULES}
        rules = {asked: query.evaluate(SINCE).fetchall()[0] for asked, query in queries.items()}
    yield Row("related", _rates(*model[1:]), target="≥ 26%", met=model[2] >= 0.26)
    yield Row("bestsellers", _rates(*popular[1:]))
    best = max(rules, key=lambda asked: rules[asked][2])
    yield Row(f"rules at a count of {best[0]}, `{best[1]}`", _rates(*rules[best][1:]))
    baskets = pq.read_table(bench.data.select("split", SPLIT, job.files)).to_pandas()
    peers = {setting: _neighbours(baskets, *setting) for setting in NEIGHBOURS}
    name, k = max(peers, key=lambda setting: peers[setting][1])
    yield Row(f"implicit's `{name}(K={k})`, the best of six", _rates(*peers[name, k]))


def cosine(job: Job, clock: Clock) -> Measure:
    from implicit.nearest_neighbours import CosineRecommender

    with warnings.catch_warnings(action="ignore"), clock:
        lines = pq.read_table(list(job.files), columns=[job.tid, job.item])
        rows, columns = (pd.factorize(column.to_numpy())[0] for column in lines.columns)
        CosineRecommender(K=PARTNERS).fit(_matrix(rows, columns), show_progress=False)
    return clock.measure()


def serve(series: Series, clock: Clock) -> Measure:
    import incdb

    job, rng = series.job, Random(0)
    view = product.published(job, "answer.parquet")
    with clock:
        recommender = incdb.Recommender.load("answer.parquet")
    product.stage(job.files, series.stages[-1])
    sold = pq.read_table(series.stages[-1][-1])[job.item].to_pylist()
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


def _last_days(bench: Bench) -> Series:
    """The grocer's year, of which the last three days come one by one."""
    year = grocer_days(bench)
    stages = year.stages[-4:]
    return Series(Job(stages[0], partners=PARTNERS), stages[1:])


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

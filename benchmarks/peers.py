"""The other miners, each fed in its fastest way. Each imports its library before the clock starts.

A result is finished once it is in the library's own form. Reshaping it to compare is not timed.
"""

import gc
import warnings
from collections.abc import Iterable
from functools import partial
from itertools import combinations, pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchmarks.job import Job, Measure
from benchmarks.process import Clock, Contender


def pyfim(algorithm: str, job: Job, clock: Clock) -> Measure:
    import fim

    gc.disable()
    mine = getattr(fim, algorithm)
    with clock:
        baskets, names = _lists(job)
        options = {"supp": -job.threshold(len(baskets)), "report": "a"}
        if job.kind == "rules":  # mode "o" takes a rule's support over both of its sides
            confidence = 100 * job.get("min_confidence")
            options |= {"target": "r", "conf": confidence, "zmin": 2, "mode": "o"}
        found = mine(baskets, **options)
    if job.kind == "rules":
        rhs, lhs, counts = zip(*found, strict=True)
        sides = {"lhs": _named(lhs, names), "rhs": _named(zip(rhs, strict=True), names)}
        return clock.measure(answer=pa.table({**sides, "count": counts}))
    return clock.measure(answer=_itemsets(dict(found) | _in_every(baskets), names))


def rusket(algorithm: str, job: Job, clock: Clock) -> Measure:
    from rusket import mine
    from scipy.sparse import csr_matrix

    with clock:
        matrix, names = _matrix(job, csr_matrix)
        found = mine(matrix, _share(job, matrix.shape[0]), method=algorithm)
    return clock.measure(answer=_from_frame(found, matrix.shape[0], names))


def mlxtend(algorithm: str, job: Job, clock: Clock) -> Measure:
    from mlxtend import frequent_patterns
    from scipy.sparse import csr_matrix

    gc.disable()
    with clock:
        matrix, names = _matrix(job, csr_matrix)
        frame = pd.DataFrame(matrix.toarray(), copy=False)
        found = getattr(frequent_patterns, algorithm)(frame, _share(job, len(frame)))
    return clock.measure(answer=_from_frame(found, len(frame), names))


def efficient_apriori(job: Job, clock: Clock) -> Measure:
    from efficient_apriori import itemsets_from_transactions

    gc.disable()
    with clock:
        baskets, names = _lists(job)
        levels, _ = itemsets_from_transactions(baskets, _share(job, len(baskets)), len(names))
    counts = {itemset: count for level in levels.values() for itemset, count in level.items()}
    return clock.measure(answer=_itemsets(counts, names))


def implicit_cosine(job: Job, clock: Clock) -> Measure:
    from implicit.nearest_neighbours import CosineRecommender
    from scipy.sparse import csr_matrix

    with warnings.catch_warnings(action="ignore"), clock:
        matrix, _ = _matrix(job, csr_matrix)
        CosineRecommender(K=job.get("n")).fit(matrix.astype(float), show_progress=False)
    return clock.measure()


PYFIM = {f"PyFIM {name}": partial(pyfim, name) for name in ("eclat", "fpgrowth")}
COMPILED = PYFIM | {f"rusket {name}": partial(rusket, name) for name in ("fpgrowth", "eclat")}
PEERS: dict[str, Contender] = {
    **COMPILED,
    "mlxtend fpgrowth": partial(mlxtend, "fpgrowth"),
    "efficient-apriori": efficient_apriori,
}


def _lines(job: Job) -> tuple[Any, Any, pa.Array]:
    """Item codes, the offsets at which baskets start, and the items that the codes stand for.

    Every benchmark's files keep a basket's lines together, which spares the peers a grouping.
    """
    tid, item = job.get("tid"), job.get("item")
    table = pq.read_table(list(job.files), columns=[tid, item], partitioning=None)
    ends = pc.run_end_encode(table[tid].combine_chunks()).run_ends.to_numpy()
    items = table[item].combine_chunks().dictionary_encode()
    return items.indices.to_numpy(), np.insert(ends, 0, 0), items.dictionary


def _lists(job: Job) -> tuple[list[list[int]], pa.Array]:
    codes, offsets, names = _lines(job)
    items = np.arange(len(names)).astype(object)[codes].tolist()  # one int object for each item
    return [items[start:stop] for start, stop in pairwise(offsets.tolist())], names


def _matrix(job: Job, csr_matrix: Any) -> tuple[Any, pa.Array]:
    codes, offsets, names = _lines(job)
    matrix = csr_matrix((np.ones(len(codes), dtype=bool), codes.copy(), offsets))
    matrix.sum_duplicates()
    return matrix, names


def _share(job: Job, baskets: int) -> float:
    """A support half a basket below the threshold, so that no rounding moves it."""
    return (job.threshold(baskets) - 0.5) / baskets


def _in_every(baskets: list[list[int]]) -> dict[tuple[int, ...], int]:
    """The itemsets in every basket, which PyFIM leaves out."""
    common = set(baskets[0]).intersection(*baskets)
    sizes = range(1, len(common) + 1)
    return {itemset: len(baskets) for size in sizes for itemset in combinations(common, size)}


def _from_frame(found: pd.DataFrame, baskets: int, names: pa.Array) -> pa.Table:
    counts = (found["support"] * baskets).round().astype(int)
    return pa.table({"itemset": _named(found["itemsets"], names), "count": counts})


def _itemsets(counts: dict[tuple[int, ...], int], names: pa.Array) -> pa.Table:
    return pa.table({"itemset": _named(counts, names), "count": list(counts.values())})


def _named(itemsets: Iterable[Iterable[Any]], names: pa.Array) -> pa.Array:
    codes = pa.array([list(map(int, itemset)) for itemset in itemsets], pa.list_(pa.int32()))
    return pa.ListArray.from_arrays(codes.offsets, names.take(codes.values))

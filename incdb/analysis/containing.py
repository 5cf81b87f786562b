"""`containing`: the baskets that have all the items of an itemset or a rule."""

from incdb.analysis import reading
from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, Statement, join, name, rows_of, sql
from incdb.mining import notes
from incdb.queries.summary import Summary
from incdb.sources.dataset import Dataset
from incdb.sources.warehouse import Warehouse
from incdb.storage.baskets import LeftOut


def containing(
    engine: Engine, warehouse: Warehouse, dataset: Dataset, items: object
) -> tuple[Table, Summary]:
    with dataset.source.open(warehouse, engine) as opened:
        types = opened.types()
        lines = opened.bring_all(types)
        remarks = notes.texts(notes.on_left_out(LeftOut(engine.shards.size(lines, "tid IS NULL"))))
        lines = rows_of(lines, "tid IS NOT NULL")
        wanted = reading.given_items(engine, items, types.item)
        holders = sql("analysis/containing:holders", lines=lines, wanted=wanted, size=wanted.size)
        tids = holders if wanted.size else lines
        whole = sql(
            "analysis/containing:baskets", lines=lines, tids=tids, max_size=dataset.max_size
        )
        found = engine.held("found", engine.shards.gather(whole))
        summary = Summary(_count_baskets(engine, lines, dataset.max_size), 1, remarks)
        info = dataset.read_info(warehouse, engine, types.item) if dataset.label else None
    return engine.make("baskets", _result_rows(found, dataset, info)), summary


def _result_rows(baskets: Sql, dataset: Dataset, info: Sql | None) -> Statement:
    time, value = dataset.source.time, "ts" if dataset.source.has_dates else "epoch_us(ts)"
    columns = [
        reading.tid_columns(dataset.source),
        *([f"{value} AS {name(time)}"] if time else []),
        "items",
    ]
    if dataset.label:
        baskets = sql(
            "analysis/containing:labels", baskets=baskets, info=info, label=name(dataset.label)
        )
        columns.append("items_labels")
    return sql("analysis/containing:rows", baskets=baskets, columns=join(columns))


def _count_baskets(engine: Engine, lines: Sql, max_size: int | None) -> int:
    if max_size is None:
        return engine.shards.size(rows_of(lines, columns="DISTINCT tid"))
    return engine.shards.size(sql("analysis/overview:basket_sizes", lines=lines, max_size=max_size))

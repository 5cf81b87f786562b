"""From format 1 (incdb 0.1.0) to format 2 (incdb 0.2.0)."""

import json
import secrets

from incdb.engine.engine import Engine
from incdb.engine.sql import literal, rows_of, sql
from incdb.storage.migrations.upgrade import Changes, Json, Tables, as_rows, read_records


def to_format_2(engine: Engine, tables: Tables) -> Changes:
    """Segments become a column, and several tables and fields get new names."""
    stores, views = read_records(engine, tables["copies"]), read_records(engine, tables["views"])
    changes: Changes = {}
    for store in stores:
        changes |= _store(store, tables)
    for view in views:
        view["store"] = view.pop("copy")
        (store,) = (store for store in stores if store["id"] == view["store"])
        changes |= _view(engine, view, store, tables)
    if "shards" in tables:
        renamed = """replace(name, 'pieces_', 'baskets_') AS name,
            replace(record, '"cut": {', '"partitioning": {') AS record"""
        segmented = [f'"pieces_{s["id"]}"' for s in stores if s["source"]["by"]]
        dropped = [
            f'"open{table[4:]}"' for table in changes if table[:5] == "sets_" and not changes[table]
        ]
        unlisted = f"NOT list_contains({literal([*segmented, *dropped])}::VARCHAR[], name)"
        changes["shards"] = rows_of(tables["shards"], unlisted, renamed)
    return changes | {"stores": as_rows(stores), "views": as_rows(views), "copies": None}


def _store(store: Json, tables: Tables) -> Changes:
    key = store["id"]
    store["salt"] = secrets.randbits(63)
    pieces, dictionary = tables.get(f"pieces_{key}"), tables[f"dictionary_{key}"]
    changes: Changes
    if not store["source"]["by"]:
        changes = {f"dictionary_{key}": rows_of(dictionary, columns="id, 0 AS segment, item")}
        columns = "tid, ts, file, lines, print AS fingerprint, items, added, removed"
        if pieces:  # Spark's shards stay as they are until they are next written
            changes[f"baskets_{key}"] = rows_of(pieces, columns=columns)
    elif pieces:
        segments = sql("storage/format_2:segments", pieces=pieces)
        ids = sql("storage/format_2:ids", pieces=pieces, segments=segments)
        changes = {
            f"segments_{key}": segments,
            f"baskets_{key}": sql("storage/format_2:fragments", pieces=pieces, ids=ids),
            f"dictionary_{key}": sql("storage/format_2:dictionary", ids=ids, dictionary=dictionary),
        }
    else:  # only Spark could recode the shards, so the source is read again
        store.update(version=0, horizon=None, files={})
        changes = {f"dictionary_{key}": None}
    return changes | {f"pieces_{key}": None}


def _view(engine: Engine, view: Json, store: Json, tables: Tables) -> Changes:
    """A view with `by` loses its tracked sets, which its next refresh mines again."""
    moment, parts = view.pop("moment"), view.pop("parts")
    view.update(
        snapshot={
            "version": min(moment["version"], store["version"]),
            "span": {"cutoff": moment["cutoff"]},
        },
        baskets=sum(part["ledger"]["baskets"] for part in parts),
        threshold=min(part["ledger"]["threshold"] for part in parts),
        notes=[
            {"topic": "huge baskets" if text.startswith("A few huge") else "lines", "text": text}
            for text in view["notes"]
        ],
        is_outdated=True,
    )
    if store["source"]["by"]:
        return {
            f"{table}_{part['id']}": None for part in parts for table in ("items", "sets", "open")
        }
    key, ledger = view["id"], parts[0]["ledger"]
    items, sets, partition = (tables.get(f"{table}_{key}") for table in ("items", "sets", "open"))
    assert items and sets
    border = engine.count(sets, "role = 'border'")
    view["tracking"] = {
        **{
            field: ledger[field] for field in ("space", "ceiling", "pairs_per_basket", "sets_mined")
        },
        "sets": engine.count(sets) - border,
        "border": border if ledger["has_border"] else None,
    }
    in_segment_0 = rows_of(sets, columns="key, 0 AS segment, * EXCLUDE (key)")
    changes: Changes = {
        **({f"border_{key}": in_segment_0} if ledger["has_border"] else {}),
        f"sets_{key}": in_segment_0,
        f"items_{key}": rows_of(
            items, columns="id, 0 AS segment, code, covers, position, n, expanded"
        ),
        f"thresholds_{key}": sql(
            "storage/format_2:thresholds",
            **{field: ledger[field] for field in ("baskets", "threshold", "ceiling", "newest")},
            open_baskets=engine.count(partition) if partition else 0,
        ),
        f"partitions_{key}": sql(
            "storage/format_2:partitions",
            bounds=literal(json.dumps([closed["bound"] for closed in ledger["partitions"]])),
            newest=literal(json.dumps([closed["newest"] for closed in ledger["partitions"]])),
        ),
    }
    return changes

"""From format 2 (incdb 0.2.0) to format 3 (incdb 0.3.0)."""

import re
from ast import literal_eval
from collections.abc import Callable
from typing import Any

from incdb.engine.engine import Engine
from incdb.engine.redaction import redact
from incdb.engine.sql import Statement, literal, rows_of, sql, union
from incdb.storage.migrations.upgrade import Changes, Json, Tables, Upgrade

_STEPS: list[Callable[[Upgrade], None]] = []


def step(function: Callable[[Upgrade], None]) -> Callable[[Upgrade], None]:
    """Add a step to this migration. The steps run in the order of this file."""
    _STEPS.append(function)
    return function


def to_format_3(engine: Engine, tables: Tables) -> Changes:
    upgrade = Upgrade(engine, tables)
    for apply in _STEPS:
        apply(upgrade)
    return upgrade.changes()


@step
def add_row_counts_to_runs(upgrade: Upgrade) -> None:
    logs = [Statement("SELECT 0 AS view, 0 AS run, '' AS change")]  # there may be no views
    for view in upgrade.views:
        log = upgrade.rows(f"changes_{view['id']}")
        logs.append(rows_of(log, columns=f"{view['id']}, run, change"))
    tables = {"runs": upgrade.rows("runs"), "views": upgrade.tables["views"]}
    upgrade.replace("runs", sql("storage/format_3:runs", **tables, changes=union(logs)))


@step
def remove_secrets_from_errors(upgrade: Upgrade) -> None:
    """Earlier releases stored DuckDB's message for a failed statement of `init`."""

    def scrubbed(error: str) -> str:
        removed = "DuckDB's message was removed, because it may have quoted a secret."
        return redact(re.sub(r"(?s)(of init failed: ).*", rf"\1{removed}", error))

    for view in upgrade.views:
        if view.get("failure"):
            view["failure"]["error"] = scrubbed(view["failure"]["error"])
    runs = upgrade.rows("runs")
    errors = upgrade.engine.run(sql("storage/format_3:errors", runs=runs))
    texts = {f"{view}:{number}": scrubbed(error) for view, number, error in errors}
    keys, values = literal(list(texts)), literal(list(texts.values()))
    upgrade.replace("runs", sql("storage/format_3:set_errors", runs=runs, keys=keys, errors=values))


@step
def keep_readings_of_text(upgrade: Upgrade) -> None:
    """Release 0.1.0 read `$2.50` as text, and took every row as it stood.

    Its views now list the columns that they hold as text. Their next refresh finds the ambiguities
    that they must tolerate. So does that of a view with a note about any, or items like `2× tea`.
    """
    for store in upgrade.stores:
        source = store["source"]
        listed = re.search(r"[\[{].*", store["environment"])
        is_old_text = _list_text_columns(source["location"], listed and literal_eval(listed[0]))
        if is_old_text or "dialect" not in source or _has_quantities(upgrade, store):
            store["tolerated"] = None
    for view in upgrade.views:
        if any("described anew" in note["text"] for note in view["notes"]):
            upgrade.store_of(view)["tolerated"] = None
        if info := view["definition"]["item_info"]:
            stored = upgrade.engine.columns(upgrade.rows(f"info_{view['id']}"))
            _list_text_columns(info["location"], stored)


def _has_quantities(upgrade: Upgrade, store: Json) -> bool:
    items = upgrade.tables.get(f"dictionary_{store['id']}")
    return bool(items and upgrade.engine.value(sql("storage/format_3:has_quantities", items=items)))


def _list_text_columns(location: Json, types: Any) -> bool:
    """If this is a CSV source of 0.1.0, record which of the column `types` are text."""
    if location["csv"].pop("reads_amounts", False) or location["kind"] != "csv":
        return False
    texts = [column for column, kind in dict(types or {}).items() if kind.startswith("VARCHAR")]
    location["csv"]["text_columns"] = [column.strip().casefold() for column in texts]
    return True


@step
def compare_sources_again(upgrade: Upgrade) -> None:
    """Unchanged files can give other lines than before, as with `promo=` or the item `NULL`."""
    for store in upgrade.stores:
        store["environment"] = ""
    for view in upgrade.views:
        view["info_stamp"] = ""


@step
def tag_queries(upgrade: Upgrade) -> None:
    """Format 2 had one record for all kinds of query, and told the kind by the fields in use."""
    nested = {"scoring": "related", "substitution": "substitutes", "sequel": "next_rules"}
    for view in upgrade.views:
        fields = view["definition"].pop("question")
        query = "itemsets" if fields["min_confidence"] is None else "rules"
        for key, kind in nested.items():
            if own := fields.pop(key, None):
                query, fields = kind, fields | own
        by = fields.get("by") or []
        fields |= {"query": query, "by": [by] if isinstance(by, str) else by}
        view["definition"]["query"] = fields


@step
def reorder_baskets_with_text_ids(upgrade: Upgrade) -> None:
    """Next rules now take basket "9" before basket "10", so their views are mined again."""
    for store in upgrade.stores:
        is_ordered = store["source"].get("keeps_start") and store["source"].get("customer")
        if is_ordered and store["version"] and "VARCHAR" in store["types"]["tid"]:
            store["version"] = store["retyped"] = store["version"] + 1


@step
def add_contenders_to_related(upgrade: Upgrade) -> None:
    """The new tables start empty. The next refresh chooses contenders from the stored pairs."""
    for view in upgrade.views:
        if pairs := upgrade.tables.get(f"pairs_{view['id']}"):
            upgrade.replace(f"merits_{view['id']}", None)
            keyed = rows_of(pairs, columns="(first::BIGINT << 32) + second AS key, n")
            upgrade.replace(f"pair_log_{view['id']}", rows_of(keyed, "false"))
            upgrade.replace(f"pairs_{view['id']}", keyed)
            upgrade.replace(f"bounds_{view['id']}", Statement("SELECT 0 AS id WHERE false"))


@step
def merge_customers_and_value(upgrade: Upgrade) -> None:
    """One table now has both. It starts empty, and the next refresh fills it."""
    for view in upgrade.views:
        for measure in ("customers", "value"):
            sets, sums = (f"{measure}_{part}_{view['id']}" for part in ("sets", "sums"))
            if sets in upgrade.tables:
                upgrade.replace(f"totals_{view['id']}", sql("storage/format_3:no_totals"))
                upgrade.replace(sets, None)
                upgrade.replace(sums, None)


@step
def store_expected_counts(upgrade: Upgrade) -> None:
    """The table starts empty, and the next answer fills it."""
    for view in upgrade.views:
        query = view["definition"]["query"]
        if query["query"] == "rules" and query.get("adjust"):
            upgrade.replace(f"expected_{view['id']}", sql("storage/format_3:no_expected"))


@step
def store_next_baskets(upgrade: Upgrade) -> None:
    """The table lacks the baskets' columns, so the next refresh derives them and makes it again."""
    for view in upgrade.views:
        if view["definition"]["query"]["query"] == "next_rules":
            upgrade.replace(f"derived_{view['id']}", Statement("SELECT 0 AS tid WHERE false"))

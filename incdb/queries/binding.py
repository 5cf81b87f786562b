"""Checking a spec against the columns of its source and item info, without reading any baskets."""

from dataclasses import replace
from typing import Any

from incdb.engine.engine import Engine
from incdb.errors import MissingError, UsageError
from incdb.messages import Message, pass_to_baskets
from incdb.mining.scope import parse_constraint
from incdb.queries.miner import miner_of
from incdb.queries.spec import Spec
from incdb.sources.dataset import Dataset
from incdb.sources.describe import Described, refuse_ambiguous_strata
from incdb.sources.lines.source import Source
from incdb.sources.lines.window import PERIODS
from incdb.sources.types import one_or_more
from incdb.sources.warehouse import Warehouse


def bind(
    spec: Spec, described: Described, warehouse: Warehouse, engine: Engine
) -> tuple[Spec, Dataset]:
    """Returns the spec with its columns spelled as in the source, and the dataset that it reads."""
    dataset = described.dataset
    refuse_ambiguous_strata(dataset.source, described.columns, spec.adjust)
    spec, source = _with_columns(spec, dataset.source, warehouse, engine)
    if spec.follows_customers:
        if lacking := [role for role in ("customer", "time") if not getattr(source, role)]:
            raise UsageError(
                f"{spec.query} needs to know whose each basket is, and when it was: "
                + pass_to_baskets(*lacking)
                + ".",
                argument="time" if source.customer else "customer",
            )
        source = replace(source, keeps_start=True)
    spec, source = miner_of(spec).bind(spec, replace(dataset, source=source), warehouse, engine)
    constraint = parse_constraint(spec, described.item_type, described.attributes)
    attributes = (*constraint.attributes, *spec.attributes)
    spec = replace(spec, label=dataset.label, attributes=attributes)
    return spec, replace(dataset, source=source)


def _with_columns(
    spec: Spec, source: Source, warehouse: Warehouse, engine: Engine
) -> tuple[Spec, Source]:
    """Add the columns that `by` and `adjust` name to those that the source reads."""
    periods = [each for each in spec.adjust if each in PERIODS and source.has_dates]
    strata = tuple(each for each in spec.adjust if each not in ("size", *periods))
    source = replace(source, by=one_or_more(spec.by), strata=strata, keeps_start=bool(periods))
    if not (spec.by or strata):
        return spec, source
    try:
        with source.open(warehouse, engine, describes=True) as lines:
            lines.types()
            spelling = {column: lines.rows.column(column, "") for column in (*spec.by, *strata)}
    except MissingError as error:
        for period in (each for each in strata if each in PERIODS):
            source.require_dates(Message("{adjust}", adjust=period))
        if error.argument != "adjust":
            raise
        message = error.message + f" adjust also takes {', '.join(map(repr, ['size', *PERIODS]))}."
        raise MissingError(message, argument="adjust", value=error.value) from error

    def respelled(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(spelling.get(each, each) for each in names))

    names: dict[str, Any] = {
        name: respelled(given)
        for name, given in (("by", spec.by), ("adjust", spec.adjust))
        if given
    }
    spec = replace(spec, **names)
    return spec, replace(source, by=one_or_more(spec.by), strata=respelled(strata))

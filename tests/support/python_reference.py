"""Makes docs/reference/python.md from the docstrings of the public interface."""

import inspect
import textwrap

import griffe

import incdb
from incdb.api.analyses import Analyses
from incdb.api.operations import Operations
from incdb.api.result import Tabular

SETUP = """\
import incdb

db = incdb.connect("shop.duckdb")
sales = db.baskets("sales", tid="receipt", item="product", time="ts", item_info="products")
rules = sales.rules(min_support=0.01, min_confidence=0.5)
view = rules.materialize("cross_sell")
"""
INTRODUCTION = f"""\
# Python reference

<!-- Generated from the docstrings by `make docs`. Edit them, and not this file. -->

This page has the same text as `help()`. [Sources](sources.md), [Queries](queries.md),
[Analyses](analyses.md), [Views](views.md) and [Connections](connections.md) have the edge cases.
Each example starts from the [demo shop](../tutorial.md) and these lines:

```py
{SETUP}```"""
RECORDS = incdb.Overview, incdb.Run, incdb.Status, incdb.Explanation, incdb.Verdict, incdb.Error


def _members(prefix, *classes, without=()):
    return {
        prefix + name: getattr(kind, name)
        for kind in classes
        for name in vars(kind)
        if not name.startswith("_") and name not in without
    }


def _class(kind, *bases, without=()):
    return kind, _members(f"{kind.__name__}.", kind, *bases, without=without)


# For each heading, the function or class that it introduces, and the members under it.
SECTIONS = {
    "connect": (incdb.connect, {}),
    "Database": _class(incdb.Database, Operations),
    "Baskets": _class(incdb.Baskets),
    "Query": _class(incdb.Query, without=vars(Tabular)),
    "View": _class(incdb.View, without=vars(Tabular)),
    "Result": (incdb.Result, {}),
    "Members of Query, View and Result": (None, _members("", Tabular)),
    "Members of Query and View": (None, _members("", Analyses)),
    "Recommender": _class(incdb.Recommender),
    **{kind.__name__: (kind, {}) for kind in RECORDS},
}
PUBLIC = {heading: subject for heading, (subject, _) in SECTIONS.items() if subject} | {
    name: member for _, members in SECTIONS.values() for name, member in members.items()
}


def parse(subject):
    """Return the sections of a docstring."""
    options = {"returns_multiple_items": False, "returns_named_value": False, "warnings": False}
    return griffe.Docstring(subject.__doc__).parse("google", **options)


def parameters(function):
    found = inspect.signature(function).parameters
    return [parameter for name, parameter in found.items() if name != "self"]


def page():
    links = (f"- [{name}](#{name.lower().replace(',', '').replace(' ', '-')})" for name in SECTIONS)
    parts = [INTRODUCTION, "\n".join(links)]
    for heading, (subject, members) in SECTIONS.items():
        parts += [f"## {heading}", *(_entry(subject) if subject else [])]
        for name, member in members.items():
            parts += [f"### {name}", *_entry(member)]
    errors = (getattr(incdb, name) for name in incdb.__all__ if name.endswith("Error"))
    rows = [
        (f"`{error.__name__}`", f"`{error.__base__.__name__}`", error.__doc__)
        for error in errors
        if error is not incdb.Error
    ]
    return "\n\n".join([*parts, _table(("error", "subclass of", "cause"), rows)]) + "\n"


def _entry(subject):
    if inspect.isfunction(subject):
        yield f"```py\n{_signature(subject)}\n```"
    for section in parse(subject):
        match section.kind.value:
            case "text":
                yield section.value
            case "parameters" | "attributes" as kind:
                rows = [(f"`{entry.name}`", entry.description) for entry in section.value]
                yield _table(("argument" if kind == "parameters" else "attribute", "meaning"), rows)
            case "returns":
                # griffe takes any text before a colon on the first line for a type.
                parts = section.value[0].annotation, section.value[0].description
                yield f"**Returns:** {': '.join(filter(None, parts))}"
            case _:
                yield f"```pycon\n{section.value.contents}\n```"


def _signature(function):
    """Types are left out, and a default that only marks an argument as not given is `…`."""
    plain = [each.replace(annotation=each.empty) for each in parameters(function)]
    text = f"{function.__name__}{inspect.Signature(plain)}"
    for each in plain:
        if type(each.default) is object:
            text = text.replace(repr(each.default), "…")
    return textwrap.fill(text, 100, subsequent_indent="    ")


def _table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |".replace("\n", " ") for line in lines)

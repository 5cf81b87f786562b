"""Parsing the user's SQL with DuckDB, and finding and rewriting the file paths in it."""

import glob
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from incdb.engine.engine import Engine
from incdb.engine.sql import literal
from incdb.errors import UsageError

Node = dict[str, Any]

_QUOTED = rb"""[eE]?'(?:[^']|'')*'|\$(\w*)\$.*?\$\1\$|"(?:[^"]|"")*"|[\w.\x80-\xff]+"""
_PARSE = "SELECT json_serialize_sql($select::VARCHAR)"
_TEXT = re.compile(r"'((?:[^']|'')*)'")
_READS_FILES = re.compile(r"read_\w+|parquet_\w+|\w+_scan|glob|sniff_csv|st_read", re.IGNORECASE)


def require_unicode(text: str, what: str) -> None:
    """Refuse lone surrogates, which is how Python decodes arguments in another encoding."""
    if found := re.search("[\ud800-\udfff]", text):
        raise UsageError(f"{what} is not valid Unicode, at character {found.start() + 1}.")


def nodes(select: str, engine: Engine) -> Iterator[Node]:
    return _walk(json.loads(engine.value(_PARSE, {"select": select})))


def paths_in(text: str) -> Iterator[str]:
    """The string literals in some SQL that look like a path or a glob."""
    texts = (quoted.replace("''", "'") for quoted in _TEXT.findall(text))
    return (text for text in texts if re.search(r"[\w*]\.\w|[\w*]/|/[\w*]", text))


def with_paths(text: str, moved: Callable[[str], str]) -> str:
    """Apply `moved` to each string literal in some SQL."""

    def requoted(match: re.Match[str]) -> str:
        path = match[1].replace("''", "'")
        return match[0] if moved(path) == path else literal(moved(path))

    return _TEXT.sub(requoted, text)


def with_absolute_paths(select: str, engine: Engine) -> str:
    """The same SELECT, with the files that it names given by their absolute paths."""
    text = select.encode()
    named = {offset: path for node in nodes(select, engine) for offset, path in _paths(node)}
    for offset, path in sorted(named.items(), reverse=True):
        written = re.compile(_QUOTED, re.DOTALL).match(text, min(offset, len(text)))
        if written and not Path(path).is_absolute() and glob.glob(path, recursive=True):  # noqa: PTH207
            absolute = literal(str(Path(glob.escape(str(Path.cwd()))) / path))
            text = text[:offset] + absolute.encode() + text[written.end() :]
    return text.decode()


def _paths(node: Node) -> Iterator[tuple[int, str]]:
    """The byte offset and the text of each name or argument of a node that may be a path."""
    if node.get("type") == "BASE_TABLE":
        path = ".".join(
            filter(None, (node[f"{part}_name"] for part in ("catalog", "schema", "table")))
        )
        if "." in path:
            yield node["query_location"], path
    elif node.get("type") == "TABLE_FUNCTION":
        function = node["function"]
        if _READS_FILES.fullmatch(function["function_name"]):
            for first in _arguments(function)[:1]:
                yield from _constants(first)


def _constants(node: Node) -> Iterator[tuple[int, str]]:
    match node:  # a string literal in DuckDB 2, and in DuckDB 1.5
        case {"literal": {"kind": "STRING", "text": text}} | {"value": {"value": str(text)}}:
            yield node["query_location"], text
        case {"function_name": "list_value"}:
            for argument in _arguments(node):
                yield from _constants(argument)


def _arguments(call: Node) -> list[Node]:
    return call.get("children") or [each["expression"] for each in call.get("arguments", ())]


def _walk(tree: Any) -> Iterator[Node]:
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for branch in tree:
            yield from _walk(branch)

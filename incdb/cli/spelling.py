"""Rewrites Python syntax in a message as options: `min_count=3` becomes `--min-count 3`.

This changes only how a message is displayed. It is done on the text, because a view's notes are
stored as text and are shown by both Python and the command line.

A message may also contain the user's own text, which must be shown unchanged. So these are left
alone: anything in quotes, paths and file names, all lines after the first, and the `USER_TEXTS`.
"""

import re
from collections.abc import Iterable

OPTIONS: set[str] = set()
"""The names of the options of all commands, as Python spells them. `app.command` adds them."""

USER_TEXTS: set[str] = set()
"""The arguments of the running command, and the names of the views that it reports on."""

CALLS = {
    "Pass replace=True": "Give --replace",
    "materialize(…, replace=True)": "`incdb create --replace`",
    "connect(budget=…) or --budget": "--budget",
    "view.alter(keep_changes=…)": "`incdb alter --keep-changes`",
    "refresh(strategy='remine')": "`incdb refresh --strategy remine`",
    "relocate(old, new)": "`incdb relocate OLD NEW`",
    "baskets.summary()": "`incdb summary`",
    "what rules() or related() gives, or on its view": "a view of --query rules or related",
    "Give item,": "Give --item,",
    "Give tid,": "Give --tid,",
    "item_info_csv holds them for item_info": "for --item-info, put item-info- in their names",
}

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_VALUE = rf"""…|True|False|{_QUOTED}|\[(?:{_QUOTED}|[^]'"])*\]|\d+"""
_ELEMENT = re.compile(rf"{_QUOTED}|[^, ]+")
_TOKENS = "|".join(
    [
        rf"(?<!\w)(?:{_QUOTED})",  # a quote after a letter is an apostrophe
        rf"(?P<call>{'|'.join(map(re.escape, CALLS))})",
        r"pass (?P<passed>\w+=…(?: and \w+=…)*) to baskets\(\)",
        rf"item_info_csv=\{{'(?P<key>\w+)': (?P<entry>{_QUOTED})\}}",
        rf"(?<![^ ])(?P<keyword>\w+)=(?P<value>{_VALUE})",
        r"""(?<![\w/\\.'"$-])(?P<name>[a-z]+_[a-z_]+)(?![\w/\\'"=-]|\.\w)""",
    ]
)


def flag_of(argument: str) -> str:
    return f"--{argument.replace('_', '-')}"


def protect_arguments(values: Iterable[object]) -> None:
    """Make a command's arguments the only `USER_TEXTS`. A repeated option's value is a list."""
    USER_TEXTS.clear()
    for value in values:
        USER_TEXTS.update(map(str, value if isinstance(value, list | tuple) else [value]))


def as_options(message: str) -> str:
    """For example, "Try min_count=3." becomes "Try --min-count 3."."""
    text, newline, quoted = message.partition("\n")
    at_risk = sorted((own for own in USER_TEXTS if _rewrite(own) != own), key=len, reverse=True)
    return _rewrite(text, at_risk) + newline + quoted


def _rewrite(text: str, kept: Iterable[str] = ()) -> str:
    """Make a single pass, so that nothing inside quotes or inside a `kept` text is matched."""
    patterns = [rf"(?<!\w){re.escape(own)}(?!\w)" for own in kept]
    return re.sub("|".join([*patterns, _TOKENS]), _rewrite_token, text)


def _rewrite_token(token: re.Match[str]) -> str:
    if token["call"]:
        return CALLS[token["call"]]
    if token["passed"]:
        return f"give {_rewrite(token['passed'])}"
    if token["key"]:
        return _as_option(f"item_info_{token['key']}", token["entry"])
    if token["keyword"] in OPTIONS:
        return _as_option(token["keyword"], token["value"])
    return flag_of(token["name"]) if token["name"] in OPTIONS else token[0]


def _as_option(name: str, value: str) -> str:
    if value in ("…", "[…]", "True"):
        return flag_of(name)
    if value in ("False", "[]"):
        return flag_of(f"no_{name}")
    values = _ELEMENT.findall(value[1:-1]) if value[0] == "[" else [value]
    return " ".join(f"{flag_of(name)} {each}" for each in values)

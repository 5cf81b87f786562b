"""Rewriting the Python syntax in a message, such as `min_count=3`, as the command line has it.

This changes only how a message is displayed. It is done on the text, because a view's notes are
stored as text and are shown by both Python and the command line.
"""

import re

OPTIONS: set[str] = set()
"""The names of the options of all commands, as Python spells them. `app.command` adds them."""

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

_TEXT = r"""'[^']*'|"[^"]*\""""
_PASSED = re.compile(r"pass (\w+=…(?: and \w+=…)*) to baskets\(\)")
_DICT = re.compile(rf"item_info_csv=\{{'(\w+)': ({_TEXT})\}}")
_KEYWORD = re.compile(rf"(?<![^ ])(\w+)=(…|True|False|{_TEXT}|\[(?:{_TEXT}|[^]'\"])*\]|\d+)")
_ELEMENT = re.compile(rf"{_TEXT}|[^, ]+")
_NAME = re.compile(r"""(?<![\w/\\.'"$-])[a-z]+_[a-z_]+(?![\w/\\'"=-]|\.\w)""")
"""Beside a quote, a dot or a slash, a word such as `max_size` is the user's own."""


def flag_of(argument: str) -> str:
    return f"--{argument.replace('_', '-')}"


def as_options(message: str) -> str:
    """Lines after the first quote the user's text, and stay as they are."""
    text, newline, quoted = message.partition("\n")
    for call, command in CALLS.items():
        text = text.replace(call, command)
    text = _PASSED.sub(r"give \1", text)
    text = _DICT.sub(r"item_info_\1=\2", text)
    text = _KEYWORD.sub(_as_option, text)
    text = _NAME.sub(lambda name: flag_of(name[0]) if name[0] in OPTIONS else name[0], text)
    return text + newline + quoted


def _as_option(keyword: re.Match[str]) -> str:
    name, value = keyword.groups()
    if name not in OPTIONS:
        return keyword[0]
    if value in ("…", "[…]", "True"):
        return flag_of(name)
    if value in ("False", "[]"):
        return flag_of(f"no_{name}")
    values = _ELEMENT.findall(value[1:-1]) if value[0] == "[" else [value]
    return " ".join(f"{flag_of(name)} {each}" for each in values)

"""The library's messages name Python's arguments and calls. Here they become options."""

import re

CALLS = {
    "Pass replace=True": "Give --replace",
    "materialize(…, replace=True)": "`incdb create --replace`",
    "connect(budget=…) or --budget": "--budget",
    "state=…": "--state",
    "item=[…]": "--item",
    "view.alter(keep_changes=…)": "`incdb alter --keep-changes`",
    "refresh(strategy='remine')": "`incdb refresh --strategy remine`",
    "relocate(old, new)": "`incdb relocate OLD NEW`",
    "baskets.summary()": "`incdb summary`",
    "what rules() or related() gives, or on its view": "a view of --query rules or related",
    "segment=…": "--segment",
    "header=True": "--header",
    "header=False": "--no-header",
    "tid=False": "--no-tid",
    "separator=False": "--no-separator",
    "fill_down=[]": "--no-fill-down",
    "anonymous=[]": "--no-anonymous",
    "Give item,": "Give --item,",
    "Give tid,": "Give --tid,",
    "item_info_csv holds them for item_info": "for --item-info, put item-info- in their names",
}

_ARGUMENT = re.compile(
    r"""(?<![\w/\\.'"$-])
    (min_(support|count|confidence|lift|customers|expected) | item_(info|key) | row_filter
    | max_(size|lift) | rank_by | date_format | keep_changes
    | lock_timeout | memory_limit | temp_directory)
    (?![\w/\\'"=-] | \.\w)""",
    re.VERBOSE,
)
"""Beside a quote, a dot or a slash, such a word is the user's own."""
_COLUMNS = re.compile(r"pass (\w+=…(?: and \w+=…)*) to baskets\(\)")
_SETTING = re.compile(
    r"(?<= )(encoding|delimiter|quote|decimal|date_format|layout|separator|sheet|tid|item)"
    r"""=('[^']*'|"")"""
)
_NUMBER = re.compile(r"(?<= )((?:min|max)_[a-z]+)=(?=\d)")
_LIST = re.compile(r"""(?<= )(fill_down|anonymous|level|tid)=\[((?:'[^']*'|"[^"]*"|[^]'"])+)\]""")
_ELEMENT = re.compile(r"""'[^']*'|"[^"]*"|[^, ]+""")
_INFO_SETTING = re.compile(r"""item_info_csv=\{'(\w+)': ('[^']*'|"")\}""")


def as_options(message: str) -> str:
    """Lines after the first quote the user's text, and stay as they are."""
    text, newline, quoted = message.partition("\n")
    for call, command in CALLS.items():
        text = text.replace(call, command)
    text = _COLUMNS.sub(lambda found: "give " + re.sub(r"(\w+)=…", r"--\1", found[1]), text)
    text = _INFO_SETTING.sub(lambda found: f"{_option(f'item_info_{found[1]}')} {found[2]}", text)
    text = _LIST.sub(
        lambda found: " ".join(f"{_option(found[1])} {v}" for v in _ELEMENT.findall(found[2])), text
    )
    text = _NUMBER.sub(r"\1 ", text)
    text = _SETTING.sub(lambda found: f"{_option(found[1])} {found[2]}", text)
    return _ARGUMENT.sub(lambda found: _option(found[0]), text) + newline + quoted


def _option(argument: str) -> str:
    return f"--{argument.replace('_', '-')}"

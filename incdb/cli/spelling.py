"""Spells the arguments that a message mentions as options: `min_count=3` is `--min-count 3`."""

from incdb.messages import Mention, spelled

OPTIONS: set[str] = set()
"""The names of the options of all commands, as Python spells them. `app.command` adds them."""

PHRASES = {
    "ALTER_HISTORY": "`incdb alter --keep-changes`",
    "BUDGET": "--budget",
    "LEVEL": "--level",
    "PASS": "give",
    "PASS_REPLACE": "Give --replace",
    "RELOCATE": "`incdb relocate OLD NEW`",
    "REMINE": "`incdb refresh --strategy remine`",
    "REPLACE": "`incdb create --replace`",
    "RULES_OR_RELATED": "a view of --query rules or related",
    "SUMMARY": "`incdb summary`",
    "TO_BASKETS": "",
    "item_info_csv": "the same options with --item-info- before their names",
    "n": "-n",
    "source": "the source",
}


def flag_of(argument: str) -> str:
    return f"--{argument.replace('_', '-')}"


def as_options(message: str) -> str:
    """For example, "Try min_count=3." becomes "Try --min-count 3."."""
    return spelled(message, _as_option)


def _as_option(mention: Mention) -> str:
    name, value = mention.name, mention.value
    if isinstance(value, dict):  # the options of `item_info_csv`
        return " ".join(f"{flag_of(f'item_info_{key}')} {each}" for key, each in value.items())
    if name in PHRASES or name not in OPTIONS:
        return PHRASES.get(name, str(mention))
    if value in (None, True, "…", ("…",)):
        return flag_of(name)
    if value in (False, ()):
        return flag_of(f"no_{name}")
    values = value if isinstance(value, tuple) else [value]
    return " ".join(f"{flag_of(name)} {each}" for each in values)

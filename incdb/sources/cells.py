"""Text cells that hold a whole basket: `milk, bread`, or `['milk', 'bread']`."""

import re
from collections import Counter
from collections.abc import Collection
from unicodedata import category

from incdb.engine.sql import Sql, literal, sql
from incdb.sources.types import element_of

_SEPARATORS = (*",;|\t\n\uff0c\uff1b\uff5c\u3001\u060c",)
"""With those of Chinese, Japanese and Arabic."""
_ALSO_IN_NAMES = (*"/+&:-", " and ", "  ", " ")
_LIST = re.compile(r"\[.*\]|\{.*\}|(frozenset|c)?\(.*\)", re.DOTALL)
_QUOTED_LIST = re.compile(r"""(\[|\{|c\()\s*(u|np\.str_\()?['"]""")
_RECORDS = re.compile(r"""[\[(]\s*[\[({]\s*['"\d]|\{\s*("[^"]*"|'[^']*')\s*:""")


def tidy(cell: str) -> Sql:
    """SQL for text without the spaces around it and with composed accents; NULL if blank."""
    return Sql(f"nullif(nfc_normalize(trim({cell})), '')")


def tidy_list(cells: str) -> Sql:
    """SQL for a list of text, each tidied and none blank."""
    return Sql(f"[part FOR part IN [{tidy('part')} FOR part IN {cells}] IF part IS NOT NULL]")


def texts(value: Sql, kind: str) -> Sql:
    """SQL for a cell, or a list of cells, as a list of text."""
    return Sql(f"{value}::VARCHAR[]" if element_of(kind) else f"[{value}::VARCHAR]")


def split(cells: Sql, separator: str) -> Sql:
    """SQL for the items in a list of text `cells`."""
    return tidy_list(f"flatten([string_split(cell, {literal(separator)}) FOR cell IN {cells}])")


def parsed(cells: Sql, separator: str) -> Sql:
    """SQL for the items of list text, which a CSV file's commas may have cut into `cells`."""
    text = Sql(f"replace(array_to_string({cells}, ','), {literal(separator)}, ',')")
    return tidy_list(sql("sources/list_text", text=text))


def is_cut_list(text: str) -> bool:
    """Whether a text is the start of a list that a CSV file's commas have cut up."""
    return text.startswith(("[", "(", "{", "frozenset(")) and not re.search(r"[\])}]", text)


def are_lists(texts: Collection[str], separator: str, *, are_alone: bool) -> bool:
    """Whether most texts are lists, and not names in brackets such as `[none]` or `(1, 2)`."""
    lists = [text for text in map(str.strip, texts) if _LIST.fullmatch(text)]
    has_parts = any(_QUOTED_LIST.match(text) or (are_alone and separator in text) for text in lists)
    return has_parts and 2 * len(lists) > len(texts)


def record_among(texts: Collection[str]) -> str | None:
    """One of the texts, if most have more than items, as `[{"sku": "tea"}]` and `{"tea": 2}` do."""
    records = [text for text in map(str.strip, texts) if _RECORDS.match(text)]
    return min(records) if 2 * len(records) > len(texts) else None


def joining(texts: Collection[str], *, are_alone: bool) -> tuple[str, str] | None:
    """A separator that seems to join items in the distinct `texts`, and a text that shows it.

    Names have commas too, so parts must come back in other texts. Unless each text is alone in its
    basket, they must also change places, which those of `shirt, red` and `hat, red` never do.
    Any other mark is tried only if each text is alone, and some part must change places.
    """
    signs = {sign for sign in set("".join(texts)) if category(sign)[0] in "PS"}
    marks = sorted(signs.difference(_SEPARATORS, _ALSO_IN_NAMES))
    for separator in _SEPARATORS + (*marks, *_ALSO_IN_NAMES) * are_alone:
        if not any(separator in text for text in texts):
            continue
        parts = {text: _parts(text, separator) for text in texts}
        joined = [text for text in texts if len(parts[text]) > 1]
        times = Counter(part for each in parts.values() for part in set(each))
        firsts = {each[0] for each in parts.values() if each}
        moved = [text for text in joined if not firsts.isdisjoint(parts[text][1:])]
        if separator in marks and not moved:
            continue
        if not are_alone:
            shown = moved
            is_evident = 2 * len(shown) >= len(joined) >= len(texts) / 4 and len(shown) > 1
        elif separator in _SEPARATORS:
            shown = [text for text in joined if any(times[part] > 1 for part in parts[text])]
            shown = shown or (joined if 2 * len(joined) > len(texts) > 1 else [])
            is_evident = bool(shown)
        else:
            shown = [text for text in joined if all(times[part] > 1 for part in parts[text])]
            is_evident = 2 * len(shown) >= len(joined) and len(shown) > 1
        if is_evident:
            return separator, min(shown)
    return None


def _parts(text: str, separator: str) -> list[str]:
    return [part for part in map(str.strip, text.strip("[]").split(separator)) if part]

"""Recognise text cells that hold more than one item's name: lists, records and quantities."""

import re
from collections import Counter
from collections.abc import Collection, Set
from unicodedata import category

from incdb.sources.cells import QUANTITY

SEPARATORS = ",;|\t\n\uff0c\uff1b\uff5c\u3001\u060c"
"""The usual separators between items, with those of Chinese, Japanese and Arabic."""
_COMMON_IN_NAMES = (*"/+&:-", " and ", "  ", " ")
_LIST = re.compile(r"\[.*\]|\{.*\}|(frozenset|c)?\(.*\)", re.DOTALL)
_QUOTED_LIST = re.compile(r"""(\[|\{|c\()\s*(u|np\.str_\()?['"]""")
_R_VECTOR = re.compile(r'c\(("[^"]*"|\d+|NA), .*\)', re.DOTALL)
_RECORDS = re.compile(r"""[\[(]\s*[\[({]\s*['"\d]|\{\s*("[^"]*"|'[^']*')\s*:""")
_UNMARKED_QUANTITY = r"^\d+ +|( *[:=] *\d+| *\(\d+\))$"


def is_cut_list(text: str) -> bool:
    """Whether a text is the start of a list that a CSV file's commas have cut up."""
    return text.startswith(("[", "(", "{", "frozenset(")) and not re.search(r"[\])}]", text)


def list_dialect(texts: Collection[str], separator: str, *, are_alone: bool) -> str | None:
    """`lists` if most texts are printed lists, or `r` if any is a vector as R prints it.

    R prints a vector of one element bare. Names such as `[none]` and `(1, 2)` are not lists.
    """
    lists = [text for text in map(str.strip, texts) if _LIST.fullmatch(text)]
    if any(_R_VECTOR.fullmatch(text) and (are_alone or '"' in text) for text in lists):
        return "r"
    has_parts = any(_QUOTED_LIST.match(text) or (are_alone and separator in text) for text in lists)
    return "lists" if has_parts and 2 * len(lists) > len(texts) else None


def record_example(texts: Collection[str]) -> str | None:
    """One of the texts, if most are records such as `[{"sku": "tea"}]` or `{"tea": 2}`."""
    records = [text for text in map(str.strip, texts) if _RECORDS.match(text)]
    return min(records) if 2 * len(records) > len(texts) else None


def all_have_quantities(names: Collection[str]) -> bool:
    return bool(names) and all(re.search(QUANTITY, name) for name in names)


def quantity_example(names: Collection[str], *, are_parts: bool) -> tuple[str, str] | None:
    """Two names that differ only in a quantity, if many names have one.

    `2 tea` and `tea (2)` count only if the names `are_parts` of cells, and all are like that.
    """
    patterns = {QUANTITY: 0.25, _UNMARKED_QUANTITY: 1} if are_parts else {QUANTITY: 0.5}
    for pattern, share in patterns.items():
        bare = {name: re.sub(pattern, "", name, count=1) for name in sorted(names)}
        if sum(name != item for name, item in bare.items()) >= share * len(names):
            first: dict[str, str] = {}
            for name, item in bare.items():
                if item[:1].isalpha() and first.setdefault(item, name) != name:
                    return first[item], name
    return None


def find_separator(
    texts: Collection[str], *, are_alone: bool, known: Set[str] = frozenset()
) -> tuple[str, str] | None:
    """A separator that seems to join items in the distinct `texts`, and a text that shows it.

    `are_alone` says that each text is the only one in its basket, and `known` has the items of the
    source's other files. A mark that occurs in those is taken for a part of names, unless it joins
    known items.
    """
    all_text = "\0".join(texts)
    signs = {sign for sign in set(all_text) if category(sign)[0] in "PS"}
    rare = sorted(signs.difference(SEPARATORS, _COMMON_IN_NAMES))
    for separator in (*SEPARATORS, *rare, *_COMMON_IN_NAMES) if are_alone else SEPARATORS:
        if separator not in all_text:
            continue
        by_text = {text: parts(text, separator) for text in texts}
        joined = [text for text in texts if len(by_text[text]) > 1 and text not in known]
        of_known = [text for text in joined if known >= set(by_text[text])]
        if are_alone and separator in SEPARATORS and 2 * len(of_known) >= len(joined) > 0:
            return separator, min(of_known)
        if of_known or not any(separator in item for item in known):
            examples = _evidence(by_text, joined, separator, are_alone, is_rare=separator in rare)
            if examples:
                return separator, min(examples)
    return None


def parts(text: str, separator: str) -> list[str]:
    return [part for part in map(str.strip, text.strip("[]").split(separator)) if part]


def _evidence(
    by_text: dict[str, list[str]], joined: list[str], separator: str, are_alone: bool, is_rare: bool
) -> list[str]:
    """Those of the `joined` texts that show that `separator` joins items, if there are enough.

    Names have commas too, so the parts must recur in other texts. If a basket has several texts,
    or the mark is a rare one, they must also change places: those of `shirt, red` and `hat, red`
    never do.
    """
    times = Counter(part for each in by_text.values() for part in set(each))
    firsts = {each[0] for each in by_text.values() if each}
    moved = [text for text in joined if not firsts.isdisjoint(by_text[text][1:])]
    if is_rare and not moved:
        return []
    if not are_alone:
        are_many = 2 * len(moved) >= len(joined) >= len(by_text) / 4 and len(moved) > 1
        return moved if are_many else []
    if separator in SEPARATORS:
        recurring = [text for text in joined if any(times[part] > 1 for part in by_text[text])]
        return recurring or (joined if 2 * len(joined) > len(by_text) > 1 else [])
    recurring = [text for text in joined if all(times[part] > 1 for part in by_text[text])]
    return recurring if 2 * len(recurring) >= len(joined) and len(recurring) > 1 else []

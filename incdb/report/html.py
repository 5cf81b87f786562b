"""The files of `page/`, the chart library and the data, joined into one document."""

import json
import re
import unicodedata
from datetime import datetime
from html import escape
from importlib.resources import files
from string import Template

from incdb.report.sections import Section

_SCRIPTS = "text address products rows csv table bars plot layout graph section main"
_PLOTTED = ("rules", "next_rules", "itemsets")


def page(title: str, sections: list[Section]) -> str:
    from plotly.offline import get_plotlyjs  # slow to import

    content = {"products": _products(sections), "sections": list(map(_plain, sections))}
    data = json.dumps(content, default=vars, separators=(",", ":"))
    return Template(_read("index.html")).substitute(
        title=escape(title),
        written=f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}",
        style=_read("style.css"),
        data=data.replace("<", r"\u003c"),  # so that no name can end the <script>
        script="\n".join(_read(f"{script}.js") for script in _SCRIPTS.split()),
        plotly=get_plotlyjs() if any(section.kind in _PLOTTED for section in sections) else "",
    )


def _plain(section: Section) -> dict[str, object]:
    return vars(section) | {"table": None, "columns": section.table.columns}


def _products(sections: list[Section]) -> list[tuple[str, str]]:
    """Every item's code and name, in the order of the names. The page sorts by that."""
    tables = [section.table for section in sections]
    labels = {code: label for table in tables for code, label in table.labels.items()}
    sides = (c.values for table in tables for c in table.columns if c.style == "items")
    codes = {code for side in sides for items in side for code in items}
    return sorted(((code, labels.get(code, code)) for code in codes), key=_alphabetical)


def _alphabetical(product: tuple[str, str]) -> tuple[str, str]:
    """Case and accents aside, and with 9 before 10."""
    code, name = product
    folded = unicodedata.normalize("NFKD", name.strip().casefold())
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), folded), code


def _read(name: str) -> str:
    return files("incdb.report").joinpath("page", name).read_text("utf-8")

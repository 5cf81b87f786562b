"""The files of `page/`, the chart library and the data, joined into one document."""

import json
import re
import unicodedata
from datetime import datetime
from html import escape
from importlib.resources import files
from string import Template

from incdb.report.sections import Section

_SCRIPTS = """
    text address products rows csv table filters bars matrix plot layout graph sankey charts
    section findings product_page navigation main
"""
_PLOTLY_CHARTS = {"scatter", "graph", "sankey"}


def page(title: str, sections: list[Section]) -> str:
    from plotly.offline import get_plotlyjs  # slow to import

    content = {"products": _products(sections), "sections": list(map(_for_script, sections))}
    charts = {chart for section in sections for chart in section.shown.charts}
    data = json.dumps(content, default=vars, separators=(",", ":"))
    return Template(_read("index.html")).substitute(
        title=escape(title),
        written=f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}",
        style=_read("style.css"),
        data=data.replace("<", r"\u003c"),  # so that no name can end the <script>
        script="\n".join(_read(f"{script}.js") for script in _SCRIPTS.split()),
        plotly=get_plotlyjs() if charts & _PLOTLY_CHARTS else "",
    )


def _for_script(section: Section) -> dict[str, object]:
    """One flat record. The labels are in the list of products, and the terms in the columns."""
    fields = vars(section.shown) | vars(section.table) | vars(section)
    return {key: fields[key] for key in fields if key not in ("shown", "table", "labels", "terms")}


def _products(sections: list[Section]) -> list[tuple[str, str]]:
    """Every item's code and name, in the order of the names. The page sorts by that."""
    tables = [section.table for section in sections]
    labels = {code: label for table in tables for code, label in table.labels.items()}
    codes = {code for table in tables for code in table.items()}
    return sorted(((code, labels.get(code, code)) for code in codes), key=_alphabetical)


def _alphabetical(product: tuple[str, str]) -> tuple[str, str]:
    """A sort key that ignores case and accents, and puts 9 before 10."""
    code, name = product
    folded = unicodedata.normalize("NFKD", name.strip().casefold())
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), folded), code


def _read(name: str) -> str:
    return files("incdb.report").joinpath("page", name).read_text("utf-8")

"""The files of `page/`, the chart library and the data, joined into one document."""

import json
from datetime import datetime
from html import escape
from importlib.resources import files
from string import Template

from plotly.offline import get_plotlyjs

from incdb.report.sections import Section

_SCRIPTS = ("text", "rows", "table", "plot", "charts", "layout", "graph", "main")


def page(title: str, sections: list[Section]) -> str:
    data = json.dumps(sections, default=vars, separators=(",", ":"))
    return Template(_read("index.html")).substitute(
        title=escape(title),
        written=f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}",
        style=_read("style.css"),
        data=data.replace("<", r"\u003c"),  # so that no name can end the <script>
        plotly=get_plotlyjs(),
        script="\n".join(_read(f"{script}.js") for script in _SCRIPTS),
    )


def _read(name: str) -> str:
    return files("incdb.report").joinpath("page", name).read_text("utf-8")

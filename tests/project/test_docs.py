"""The manual runs, and leaves nothing out."""

import dataclasses
import inspect
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import incdb
from incdb.cli import app

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text("utf-8") for page in PAGES)
COMMANDS = typer.main.get_command(app).commands


def text_of(page):
    return (ROOT / "docs" / page).read_text("utf-8")


def blocks(page):
    return re.findall(r"^```(python|console)\n(.*?)^```", text_of(page), re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", text_of(page), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def constraint_examples():
    tables = re.findall(r"^\| \w+ \| `where` \|\n((?:\|.*\n)+)", text_of("constraints.md"), re.M)
    cells = re.findall(r"`(.*)` \|$", "".join(tables), re.M)
    return [cell.replace(r"\|", "|") for cell in cells]


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    path = tmp_path_factory.mktemp("manual") / "shop.duckdb"
    runpy.run_path(str(ROOT / "examples" / "shop.py"))["build"](path)
    return path


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_code_runs(page, warehouse, tmp_path, monkeypatch):
    shutil.copy(warehouse, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names = {}
    for language, code in blocks(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        for line in re.findall(r"^\$ ((?:.*\\\n)*.*)", code, re.M):
            done = subprocess.run(line, shell=True, capture_output=True, text=True, timeout=120)
            assert done.returncode == 0, f"{line}\n{done.stderr}"


@pytest.mark.parametrize("where", constraint_examples())
def test_each_question_has_an_answer(where, warehouse):
    with incdb.connect(warehouse, read_only=True) as db:
        sales = db.baskets("sales", tid="receipt", item="product", item_info="products")
        assert sales.rules(0.005, min_confidence=0.3, where=where).fetchall()


@pytest.mark.every_case
@pytest.mark.parametrize("name", COMMANDS)
def test_commands_and_options_are_documented(name):
    command = COMMANDS[name]
    assert re.search(rf"^\| `incdb {name}\b", MANUAL, re.M)
    assert command.help
    assert all(parameter.help for parameter in command.params)
    options = {flag for parameter in command.params for flag in parameter.opts if flag[0] == "-"}
    assert options <= set(re.findall(r"`(-[\w-]+)", MANUAL))


def test_documented_options_exist():
    real = {flag for command in COMMANDS.values() for p in command.params for flag in p.opts}
    assert set(re.findall(r"`(--[\w-]+)", text_of("cli.md"))) <= real | {"--help"}


def test_public_names_are_documented():
    classes = incdb.Database, incdb.Baskets, incdb.Query, incdb.View
    names = {name for kind in classes for name in dir(kind) if not name.startswith("_")}
    members = (getattr(kind, name, None) for kind in classes for name in names)
    for function in [incdb.connect, *filter(inspect.isfunction, members)]:
        names |= set(inspect.signature(function).parameters) - {"self"}
    for record in (incdb.Overview, incdb.Run, incdb.Status):
        names |= {field.name for field in dataclasses.fields(record)}
    documented = re.findall(r"\w+", " ".join(re.findall(r"`[^`\n]+`", MANUAL)))
    assert names | set(incdb.__all__) <= set(documented)


@pytest.mark.every_case
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", text_of(page)):
        assert (page.parent / target).exists()
        assert not anchor or anchor in anchors(page.parent / target)
    assert page.name == "README.md" or f"(docs/{page.name})" in text_of(PAGES[0])

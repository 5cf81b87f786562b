"""The manual runs, and leaves nothing out."""

import dataclasses
import inspect
import re
import sys

import pytest
import typer
from manual import EXAMPLE, PAGES, ROOT, make_shop, with_true_output

import incdb
from incdb.cli import app

MANUAL = "\n".join(page.read_text("utf-8") for page in PAGES)
COMMANDS = typer.main.get_command(app).commands


def text_of(page):
    return (ROOT / "docs" / page).read_text("utf-8")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", text_of(page), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def constraint_examples():
    tables = re.findall(
        r"^\| \w+ \| `where` \|\n((?:\|.*\n)+)",
        text_of("constraints.md") + text_of("reference/constraints.md"),
        re.M,
    )
    cells = re.findall(r"`(.*)` \|$", "".join(tables), re.M)
    return [cell.replace(r"\|", "|") for cell in cells]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    make_shop(folder)
    return folder


@pytest.mark.skipif(sys.platform == "win32", reason="the examples need a POSIX shell and terminal")
@pytest.mark.parametrize("page", [p for p in PAGES if EXAMPLE.search(text_of(p))], ids=name_of)
def test_examples_print_what_they_show(page, shop):
    assert with_true_output(page, shop) == text_of(page), f"Run make docs ARGS={name_of(page)}"


@pytest.mark.parametrize("where", constraint_examples())
def test_each_question_has_an_answer(where, shop):
    with incdb.connect(shop / "shop.duckdb", read_only=True) as db:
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


def test_the_internals_name_files_that_exist():
    folders = (ROOT / folder for folder in ("incdb", "sql", "tests"))
    files = [path.as_posix() for folder in folders for path in folder.rglob("*.*")]
    for name in re.findall(r"`([\w/]+\.(?:py|sql))`", text_of("internals.md")):
        assert any(file.endswith(f"/{name}") for file in files), name


def test_documented_options_exist():
    real = {flag for command in COMMANDS.values() for p in command.params for flag in p.opts}
    assert set(re.findall(r"`(--[\w-]+)", text_of("reference/cli.md"))) <= real | {"--help"}


def test_public_names_are_documented():
    classes = incdb.Database, incdb.Baskets, incdb.Query, incdb.View
    names = {name for kind in classes for name in dir(kind) if not name.startswith("_")}
    members = (getattr(kind, name, None) for kind in classes for name in names)
    for function in [incdb.connect, *filter(inspect.isfunction, members)]:
        names |= set(inspect.signature(function).parameters) - {"self"}
    for record in (incdb.Overview, incdb.Run, incdb.Status):
        names |= {field.name for field in dataclasses.fields(record)}
    documented = re.findall(r"\w+", " ".join(re.findall(r"`[^`\n]+`|^#+ .*", MANUAL, re.M)))
    assert names | set(incdb.__all__) <= set(documented)


@pytest.mark.every_case
@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=name_of)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        linked = page.parent / (target or page.name)
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), f"{target}#{anchor}"
    assert page.parent == ROOT or f"({name_of(page)})" in text_of(PAGES[0])

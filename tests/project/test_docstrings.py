"""Every public docstring explains each argument, and has an example whose output is true."""

import doctest
import inspect
import shutil
from contextlib import chdir

import pytest
import python_reference
from manual import ROOT, make_shop
from python_reference import PUBLIC, SETUP, parameters, parse

import incdb


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docstrings")
    make_shop(folder)
    with chdir(folder):
        exec(f"{SETUP}db.close()", {})
    return folder


def test_the_reference_page_is_current():
    page = (ROOT / "docs" / "reference" / "python.md").read_text("utf-8")
    assert page == python_reference.page(), "Run make docs"


def test_every_exported_name_is_in_the_reference():
    page = python_reference.page()
    assert [name for name in incdb.__all__ if name not in PUBLIC and f"`{name}`" not in page] == []


@pytest.mark.every_case
@pytest.mark.parametrize("name", [name for name in PUBLIC if inspect.isfunction(PUBLIC[name])])
def test_arguments_and_result_are_explained(name):
    function = PUBLIC[name]
    sections = {section.kind.value: section.value for section in parse(function)}
    explained = {entry.name for entry in sections.get("parameters", [])}
    assert explained == {parameter.name for parameter in parameters(function)}
    if inspect.signature(function).return_annotation is not None:
        assert "returns" in sections or function.__doc__.startswith("Return ")


@pytest.mark.parametrize("name", PUBLIC)
def test_example_prints_what_it_shows(name, shop, tmp_path, monkeypatch):
    shutil.copy(shop / "shop.duckdb", tmp_path)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(SETUP.replace("rules.materialize", "db.view"), names)  # the copy already has the view
    example = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, names, name, None, None)
    with names["db"]:
        runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
        failed, attempted = runner.run(example)
    assert attempted
    assert not failed

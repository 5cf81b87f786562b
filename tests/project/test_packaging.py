"""incdb works once installed, away from the checkout. These tests need a package index."""

import csv
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from manual import EXAMPLE

pytestmark = pytest.mark.slow

ROOT = Path(__file__).resolve().parents[2]


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A repository of the files as they now are, without what earlier builds left behind."""
    copy = tmp_path_factory.mktemp("project") / "incdb"
    leftovers = shutil.ignore_patterns(".*", "build", "dist", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, copy, ignore=leftovers)
    author = "-c", "user.name=incdb", "-c", "user.email=incdb@example.invalid"
    run("git", "init", cwd=copy)
    run("git", "add", ".", cwd=copy)
    run("git", *author, "commit", "--no-gpg-sign", "-m", "Copy", cwd=copy)
    return copy


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The bin folder of a new environment."""
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", folder, cwd=folder)
    return folder / "bin"


@pytest.fixture(scope="module")
def wheel(project, programs):
    run(programs / "pip", "wheel", "--no-deps", project, cwd=project.parent)
    [path] = project.parent.glob("*.whl")
    return path


def test_every_module_and_statement_is_in_the_wheel(project, wheel):
    modules = {path.relative_to(project) for path in project.glob("incdb/**/*.py")}
    statements = {"incdb" / path.relative_to(project) for path in project.glob("sql/**/*.sql")}
    with zipfile.ZipFile(wheel) as archive:
        packed = set(map(Path, archive.namelist()))
    assert modules
    assert statements
    assert modules | statements | {Path("incdb/py.typed")} <= packed


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_installed_command_finds_the_published_rules(
    origin, project, wheel, programs, shared, tmp_path
):
    run(programs / "pip", "uninstall", "--yes", "incdb", cwd=tmp_path)
    requirement = wheel if origin == "wheel" else f"git+{project.as_uri()}"
    run(programs / "pip", "install", "--no-compile", requirement, cwd=tmp_path)
    question = "--min-support", "0.005", "--min-confidence", "0.5", "--where", "count(rhs) = 1"
    baskets = shared / "groceries" / "baskets.parquet", "--tid", "tid", "--item", "item"
    rules = run(programs / "incdb", "rules", *baskets, *question, cwd=tmp_path)
    assert len(list(csv.DictReader(rules.splitlines()))) == 120


def test_the_readme_example_runs_outside_the_checkout(wheel, programs, tmp_path):
    run(programs / "pip", "install", "--no-compile", wheel, cwd=tmp_path)
    example = EXAMPLE.search((ROOT / "README.md").read_text("utf-8"))
    assert run(programs / "python", "-c", example["code"], cwd=tmp_path) == example["output"]


def test_python_started_in_the_checkout_of_an_installed_incdb(project, wheel, programs):
    run(programs / "pip", "install", "--no-compile", wheel, cwd=project.parent)
    code = (
        "import incdb\n"
        "sales = incdb.connect().baskets('select [7, 8] as items', item='items')\n"
        "print(len(sales.itemsets(1).fetchall()))"
    )
    assert run(programs / "python", "-c", code, cwd=project) == "3\n"

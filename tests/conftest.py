import os
import signal
from pathlib import Path

import buckets
import clusters
import duckdb
import pytest
from helpers import sell
from papers import ICAP_BEFORE, ICAP_ITEMS
from table_files import write_table

import incdb
from incdb.sources.kinds import text

pytest.register_assert_rewrite("follower", "brute_related")

# A shell starts background jobs with SIGINT ignored, and the tests of Ctrl-C would wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)


# Tests with these fixtures drive a browser, or install the versions that they test themselves.
ONCE = {"browser", "wheel", "released", "other_duckdb"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Add the marks by which `make test` and `.ci/run` choose tests. pyproject.toml lists them.

    In the whole suite, only a test's first case is quick, unless it has `every_case`.
    """
    is_whole, seen = config.args_source == pytest.Config.ArgsSource.TESTPATHS, set()
    for item in items:
        marks, test = {mark.name for mark in item.iter_markers()}, item.nodeid.partition("[")[0]
        case = item.callspec.params if hasattr(item, "callspec") else {}
        if "cluster" in marks or ONCE & set(item.fixturenames) or ("slow" in marks and not case):
            item.add_marker("once")
        elif case.get("seed", 0) % 2:
            item.add_marker("odd_seed")
        if "cluster" in marks or (is_whole and test in seen and "every_case" not in marks):
            item.add_marker("slow")
        elif "slow" not in marks:
            seen.add(test)


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets, which lies beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture
def con():
    with duckdb.connect() as connection:
        yield connection


@pytest.fixture
def db(con):
    with incdb.connect(con) as database:
        yield database


@pytest.fixture
def write(tmp_path):
    """Writes columns and rows to a file of the given name in `tmp_path`."""
    return lambda name, columns, rows: write_table(tmp_path / name, columns, rows)


@pytest.fixture
def parsed(monkeypatch):
    """The names of the text files that have been parsed."""
    names, decode = [], text.decode

    def recording(file, *others):
        names.append(file.path.rpartition("/")[2])
        decode(file, *others)

    monkeypatch.setattr(text, "decode", recording)
    return names


@pytest.fixture
def load(con, db):
    """Fills the table `sales` and gives its baskets."""

    def load(baskets, **options):
        sell(con, baskets)
        return db.baskets("sales", tid="tid", item="item", time="ts", **options)

    return load


@pytest.fixture
def shop(con, load):
    """The ICAP paper's baskets in `sales`, with its items in `products`."""
    con.execute("create table products (item text, type text, price integer, note text)")
    rows = [(item, *attributes) for item, attributes in ICAP_ITEMS.items()]
    con.executemany("insert into products values (?, ?, ?, null)", rows)
    return load(ICAP_BEFORE, item_info="products")


@pytest.fixture
def shop_file(tmp_path):
    """A DuckDB file whose table `sales` holds the ICAP paper's baskets."""
    path = tmp_path / "shop.duckdb"
    with duckdb.connect(path) as connection:
        sell(connection, ICAP_BEFORE)
    return path


@pytest.fixture(scope="session")
def s3_server():
    with buckets.Server() as server:
        yield server


@pytest.fixture
def bucket(s3_server, monkeypatch):
    """An empty bucket on a server of our own, to which AWS's variables lead."""
    return buckets.Bucket(s3_server, monkeypatch)


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """A real cluster of two executors."""
    session = clusters.start({"spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("spark"))})
    yield session
    session.stop()


@pytest.fixture
def sharded(request, monkeypatch, tmp_path):
    """Arguments of `connect` by which even a few baskets are cut into shards.

    Tasks run in this process, but on a real cluster with the mark `cluster` or INCDB_SPARK=1.
    """
    is_real = request.node.get_closest_marker("cluster") or os.environ.get("INCDB_SPARK")
    session = request.getfixturevalue("spark") if is_real else clusters.stand_in(monkeypatch)
    monkeypatch.setattr("incdb.spark.sizes._MIN_LINES", 1)
    return {"spark": session, "storage": tmp_path / "storage"}

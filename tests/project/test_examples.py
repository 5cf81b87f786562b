"""The programs in examples/ run, and show what they set out to."""

import csv
import re
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
ARGUMENTS = {"demo.py": ["--receipts", "1000"]}
SHOWN = {
    "csv_to_report.py": [r"Wrote report.html"],
    "demo.py": [
        r"basil +mozzarella",
        r"find\s+it\s+[6-9]\d%[^%]*find\s+it\s+[12]?\d%",
        r"\d{3} new receipts",
        r"\+ +charcoal +burgers",
        r"Both give the same \d+ rules",
        r"file://.*/demo.html",
    ],
    "lake_to_dashboard.py": [r"gin.*limes"],
    "merchandiser.py": [
        r"together\?\n.*\n(?!.*tea)",
        r"most\?\n.*\n.*\]",
        r"what\?\n.*\n.*\]",
        r"next\?\n(.*\n)+.*nappies\] +\[nappies",
        r"changed\?\n(.*\n)+.*burgers",
    ],
    "parquet_folder.py": [
        r"arrives: 2 baskets added, 0 removed\n  added milk, tea\n",
        r"corrected: 1 baskets added, 1 removed\n  added gin, limes\n",
        r"deleted: 0 baskets added, 3 removed\n(  removed .*\n){3}",
    ],
    "shop.py": [r"Wrote shop.duckdb"],
    "three_baskets.py": [r"2 rules from 3 baskets", r"eggs.*bacon", r"soup.*bacon"],
}


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.glob("*.py")))
def test_example(name, tmp_path):
    command = [sys.executable, EXAMPLES / name, *ARGUMENTS.get(name, [])]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for pattern in SHOWN[name]:
        assert re.search(pattern, done.stdout), done.stdout


@pytest.mark.slow
def test_from_a_delta_table_in_s3_to_a_published_file(bucket, tmp_path):
    command = [sys.executable, EXAMPLES / "lake_to_dashboard.py", f"{bucket.url}/demo"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    rows = csv.DictReader(bucket.get("demo/together.csv").decode("utf-8-sig").splitlines())
    pairs = {("gin", "limes"), ("tea", "milk")}
    assert {(row["lhs"], row["rhs"]) for row in rows} == pairs | {pair[::-1] for pair in pairs}

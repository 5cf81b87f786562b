"""From a Delta table to a file for a dashboard. It needs incdb[s3,delta] and AWS's variables.

`python examples/lake_to_dashboard.py s3://bucket/demo` writes a small table there, deploys a view
of it, and refreshes the view when it is due. Without an address it uses the working directory.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import pyarrow as pa
from deltalake import write_deltalake

PLACE = sys.argv[1].rstrip("/") if sys.argv[1:] else "."
VIEWS = f"""
[views.together]
source = "{PLACE}/sales"
tid = "receipt"
item = "product"
min_count = 2
min_confidence = 0.6
schedule = "1 second"
publish = "{PLACE}/together.csv"
"""


def sell(baskets: dict[int, str]) -> None:
    lines = [{"receipt": r, "product": p} for r, basket in baskets.items() for p in basket.split()]
    is_local_server = os.environ.get("AWS_ENDPOINT_URL", "").startswith("http://")
    options = {"allow_http": "true"} if is_local_server else None
    write_deltalake(
        f"{PLACE}/sales", pa.Table.from_pylist(lines), mode="append", storage_options=options
    )


def incdb(*arguments: str) -> None:
    print("$ incdb", *arguments, flush=True)
    command = [sys.executable, "-m", "incdb", *arguments, "--state", "mining.duckdb"]
    subprocess.run(command, check=True)


sell({1: "tea milk", 2: "tea milk scones", 3: "gin limes"})
Path("views.toml").write_text(VIEWS)
incdb("apply", "views.toml")

sell({4: "gin limes tonic"})
time.sleep(1)
incdb("refresh", "--due")
incdb("show", "together")
print(f"The rules are in {PLACE}/together.csv.")

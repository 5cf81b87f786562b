"""Write a small table in any of the file formats that incdb reads."""

import csv

import msgspec
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq


def write_table(path, columns, rows):
    """The suffix of `path` gives the format. None is an empty cell."""
    path.parent.mkdir(parents=True, exist_ok=True)
    records = [dict(zip(columns, row, strict=True)) for row in rows]
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(records), path)
    elif path.suffix == ".jsonl":
        path.write_bytes(msgspec.json.Encoder(decimal_format="number").encode_lines(records))
    elif path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in (columns, *rows):
            book.active.append(row)
        book.save(path)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([columns, *rows])
    return path

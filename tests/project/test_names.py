"""A class's name identifies it within the whole package."""

import ast
from collections import defaultdict
from pathlib import Path

import incdb


def test_no_two_classes_share_a_name():
    files = defaultdict(list)
    for file in Path(incdb.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ClassDef):
                files[node.name].append(file.name)
    assert {name: found for name, found in files.items() if len(found) > 1} == {}

"""Many messages are for rare failures, so their templates are checked without raising them."""

import ast
import pickle
from pathlib import Path
from string import Formatter

import incdb
import incdb.cli
from incdb.cli.spelling import OPTIONS
from incdb.messages import PHRASES, Message

COLUMNS = {"lhs", "rhs", "p_value", "q_value"}


def test_each_template_is_a_constant_that_fits_its_values():
    calls = [
        (f"{path.name}:{node.lineno}", node)
        for path in Path(incdb.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "Message"
    ]
    assert calls
    for place, call in calls:
        template, *values = call.args
        assert isinstance(template, ast.Constant), place  # a user's text may contain braces
        names = [name for _, name, _, _ in Formatter().parse(template.value) if name is not None]
        assert names.count("") == len(values), place
        assert {keyword.arg for keyword in call.keywords} <= set(names), place
        assert set(names) <= {"", "item_info_csv", *OPTIONS, *PHRASES, *COLUMNS}, place


def test_an_error_keeps_its_parts_between_processes():
    message = "In {x}: " + Message("give {tid} for {!r}.", "{y}", tid=False)
    error = pickle.loads(pickle.dumps(incdb.UsageError(message, argument="tid")))
    assert (str(error), error.argument) == ("In {x}: give tid=False for '{y}'.", "tid")
    assert error.message.parts == message.parts

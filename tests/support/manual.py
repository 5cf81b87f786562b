"""Runs the examples of the manual, and keeps the output that they show true.

`make docs` rewrites the output in every page, and `make docs ARGS=docs/views.md` in one. Both also
generate the Python reference. A page's examples run in order, in a new folder with the files of
`examples/shop.py`.

| fenced block | what happens |
| --- | --- |
| `python` | It runs. What it prints is the `text` block that follows it |
| `console` | Each `$` line runs on a terminal. The lines under it are its output |
| `toml views.toml`, or any language and a file name | The file is written |
| `py`, `sh` and others | Nothing |

In the output, `...` stands for any text. After the line `<!-- numbers vary -->`, the next example
may print other numbers than it shows, such as times and durations.
"""

import doctest
import io
import os
import re
import runpy
import shutil
import subprocess
import sys
from contextlib import chdir, redirect_stdout, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import python_reference

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLE = re.compile(
    r"^(?P<varies><!-- numbers vary -->\n)?"
    r"```(?:(?P<language>python|console)|\w+ (?P<file>\S+))\n(?P<code>.*?)^```\n"
    r"(?:\n```text\n(?P<output>.*?)^```\n)?",
    re.M | re.S,
)
COMMAND = re.compile(r"^\$ (?P<line>(?:.*\\\n)*.*)\n(?P<output>(?:(?!\$ ).*\n)*)", re.M)
ENVIRONMENT = {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "TERM": "dumb",
    "COLUMNS": "110",
    "LINES": "50",
}
SHOWN_FOLDER = "/home/me"
# A printed result ends by restating its question. Only the first pages that a reader sees show it.
QUESTION = re.compile(r"^Source: .*", re.M | re.S)
UNABRIDGED = {"README.md", "tutorial.md"}


def make_shop(folder):
    """Write the files that the examples read."""
    shop = runpy.run_path(str(ROOT / "examples" / "shop.py"))
    shop["build"](folder / "shop.duckdb")
    shop["export"](folder / "exports")


def with_true_output(page, shop):
    """Run a page's examples on a copy of the folder `shop`, and return the corrected page."""
    names = {}
    with TemporaryDirectory() as folder, chdir(folder), patch.dict(os.environ, ENVIRONMENT):
        shutil.copytree(shop, folder, dirs_exist_ok=True)
        return EXAMPLE.sub(lambda example: _run(example, page, names), page.read_text("utf-8"))


def _run(example, page, names):
    varies, code = example["varies"] or "", example["code"]
    if example["file"]:
        Path(example["file"]).write_text(code, "utf-8")
        return example[0]
    if example["language"] == "console":

        def run(command):
            output = _output(command["output"], _on_terminal(command["line"]), page, varies)
            return f"$ {command['line']}\n{output}"

        return f"{varies}```console\n{COMMAND.sub(run, code)}```\n"
    blank_lines = "\n" * example.string.count("\n", 0, example.start("code"))
    with redirect_stdout(io.StringIO()) as printed:
        exec(compile(blank_lines + code, page, "exec"), names)
    output = _output(example["output"] or "", printed.getvalue(), page, varies)
    block = f"{varies}```python\n{code}```\n"
    return f"{block}\n```text\n{output}```\n" if output else block


def _on_terminal(line):
    """Run a shell command and return what it shows. In a pipe, incdb would print CSV."""
    reader, terminal = os.openpty()
    with subprocess.Popen(line, shell=True, stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # how Linux reports that the command has closed the terminal
            while chunk := os.read(reader, 65536):
                shown += chunk
    os.close(reader)
    assert process.returncode == 0, f"{line}\n{shown.decode()}"
    return shown.decode()


def _output(shown, printed, page, varies):
    """Return the output that the page shows if it is still true, and otherwise the new one."""
    printed = printed.replace(str(Path.cwd()), SHOWN_FOLDER)
    printed = "".join(f"{line.rstrip()}\n" for line in printed.rstrip().splitlines())
    texts = [re.sub(r"[\d─]+", "0", text) if varies else text for text in (shown, printed)]
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    if doctest.OutputChecker().check_output(*texts, flags):
        return shown
    return printed if page.name in UNABRIDGED else QUESTION.sub("...\n", printed)


def main(pages):
    (ROOT / "docs" / "reference" / "python.md").write_text(python_reference.page(), "utf-8")
    with TemporaryDirectory() as shop:
        make_shop(Path(shop))
        for page in pages:
            text = with_true_output(page, shop)
            if text != page.read_text("utf-8"):
                page.write_text(text, "utf-8")
                print(f"Updated {page.relative_to(ROOT)}")


if __name__ == "__main__":
    main([Path(name).resolve() for name in sys.argv[1:]] or PAGES)

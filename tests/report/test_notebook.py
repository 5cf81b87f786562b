"""The example notebook runs in a real kernel, and ends in a report that works inline."""

import os
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from pages import finding
from playwright.sync_api import expect

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


@pytest.fixture
def outputs(tmp_path, monkeypatch):
    """The HTML that the notebook's cells show."""
    monkeypatch.setenv("PYTHONPATH", str(EXAMPLES), prepend=os.pathsep)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    notebook = nbformat.read(EXAMPLES / "lines_to_report.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    shown = (
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])
    )
    return [data["text/html"] for data in shown if "text/html" in data]


@pytest.mark.slow
def test_from_raw_lines_to_an_inline_report(outputs, visit, tmp_path):
    summary, rules, report = outputs
    assert "distinct items" in summary
    assert "rules from" in rules
    assert not list(tmp_path.glob("*.html"))
    saved = tmp_path / "output.html"
    saved.write_text(f'<meta charset="utf-8">{report}', "utf-8")
    frame = visit(saved).frame(url="about:srcdoc")
    expect(frame.get_by_role("heading", name="Spring 2025")).to_be_visible()
    expect(finding(frame, "Strongest combinations")).to_contain_text("times as many as by chance")
    expect(frame.locator(".scatterlayer .point").first).to_be_attached()

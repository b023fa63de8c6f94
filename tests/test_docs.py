"""The examples in the manual, and those in examples/, run and print what they claim."""

import doctest
import re
import runpy
import shlex
import shutil
import sys

import pytest

from consonant.cli import main
from tests.helpers import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def pages_with(language):
    found = {
        page.name: re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)
        for page in PAGES
    }
    cases = [pytest.param("\n".join(blocks), id=name) for name, blocks in found.items() if blocks]
    return pytest.mark.parametrize("text", cases)


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pages_with("pycon")
def test_python_examples(text):
    examples = doctest.DocTestParser().get_doctest(text, {"__name__": "page"}, "page", None, 0)
    result = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
    assert result.attempted and not result.failed


@pages_with("console")
def test_commands(text, capsys):
    for command, shown in re.findall(r"^\$ consonant (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
        assert main(shlex.split(command)) == 0
        printed = capsys.readouterr()
        assert not shown.strip() or shown == printed.out + printed.err


@pytest.mark.parametrize(
    ("name", "pattern", "low", "high"),
    [
        ("house_prices", r"wrong calls: ([\d.]+)%", 0, 5),
        ("triage", r"malignant +212 +([\d.]+)", 0.93, 1),
        ("laboratory", r"full +0.1 +([\d.]+)", 0.85, 0.95),
        ("outside_model", r"for the shift: ([\d.]+)%", 88, 92),
        ("paper", r"\{B, C\} +(\d+)", 80, 80),
    ],
)
def test_example_programs(name, pattern, low, high, capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", [name])
    runpy.run_path(f"examples/{name}.py", run_name="__main__")
    assert low <= float(re.search(pattern, capsys.readouterr().out)[1]) <= high

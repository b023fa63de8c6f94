"""The examples in the manual, and those in examples/, run and print what they claim."""

import doctest
import inspect
import re
import runpy
import shlex
import shutil
import sys

import pytest

import consonant as cn
from consonant.cli import main
from tests.helpers import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]


def pages_with(language):
    """One case for each page, since a page's blocks build on each other."""
    cases = []
    for page in PAGES:
        blocks = re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
        if blocks:
            cases.append(pytest.param("\n".join(blocks), id=page.relative_to(ROOT).as_posix()))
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
def test_commands(text, capsys, monkeypatch):
    """The manual shows what a terminal does. "..." stands for any text, and no output for any."""
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "dumb")  # no colours
    monkeypatch.setenv("COLUMNS", "80")
    commands = re.findall(r"^\$ consonant (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE)
    assert commands
    for command, shown in commands:
        assert main(shlex.split(command)) == 0
        captured = capsys.readouterr()
        printed = re.sub(r" +$", "", captured.out + captured.err, flags=re.MULTILINE)
        if shown.strip():
            expected = shown.rstrip() + "\n"
            assert doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS), (
                printed
            )


def test_the_reference_has_every_public_name():
    pages = (ROOT / "docs" / "api").glob("*.md")
    text = "\n".join(page.read_text("utf-8") for page in pages)
    documented = set(re.findall(r"^::: [\w.]+\.(\w+)$", text, re.MULTILINE))
    public = {name for name in cn.__all__ if not inspect.ismodule(getattr(cn, name))}
    assert public <= documented


@pytest.mark.parametrize(
    ("name", "pattern", "low", "high"),
    [
        ("house_prices", r"wrong calls: ([\d.]+)%", 0, 5),
        ("triage", r"malignant +212 +([\d.]+)", 0.93, 1),
        ("triage", r"above its bound: ([\d.]+)%", 0, 8),
        ("laboratory", r"full +0.1 +([\d.]+)", 0.85, 0.95),
        ("outside_model", r"for the shift: ([\d.]+)%", 88, 92),
        ("paper", r"\{B, C\} +(\d+)", 80, 80),
    ],
)
def test_example_programs(name, pattern, low, high, capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", [name])
    runpy.run_path(f"examples/{name}.py", run_name="__main__")
    assert low <= float(re.search(pattern, capsys.readouterr().out)[1]) <= high

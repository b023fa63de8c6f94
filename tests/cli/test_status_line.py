"""The line that shows work on a terminal."""

import io
import re
import sys
import time

import pytest

from consonant._common import status_line
from consonant._common.messages import progress
from consonant._common.status_line import working
from consonant.cli import _training, main


class Terminal(io.StringIO):
    def isatty(self):
        return True

    def screen(self):
        """The text that is left, once the cursor's moves and the erasures have been played."""
        lines = [""]
        row = 0
        for token in re.findall(r"\x1b\[[?\d;]*\w|.|\n", self.getvalue()):
            if token == "\n":
                row += 1
                lines.append("")
            elif token == "\x1b[1A":
                row -= 1
            elif token == "\x1b[2K":
                lines[row] = ""
            elif token[0] not in "\x1b\r":
                lines[row] += token
        return "\n".join(lines).rstrip("\n")

    def wait_for(self, words):
        deadline = time.monotonic() + 20
        while words not in self.screen():
            assert time.monotonic() < deadline, self.screen()
            time.sleep(0.005)


@pytest.fixture
def attach(monkeypatch):
    """Gives a function that replaces both outputs, which pytest resets after the fixtures."""
    monkeypatch.setattr(status_line, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(status_line, "_SECONDS_PER_FRAME", 0.005)
    monkeypatch.setenv("TERM", "xterm")

    def attach(stream):
        monkeypatch.setattr(sys, "stdout", stream)
        monkeypatch.setattr(sys, "stderr", stream)
        return stream

    return attach


def test_the_outermost_loop_shows_before_its_first_item_is_done(attach):
    terminal = attach(Terminal())
    with working("Training"):
        terminal.wait_for("Training")
        for fold in progress(range(2), 2, "Folds"):
            for _ in progress(range(1), 1, "Rows"):
                terminal.wait_for(f"{fold} of 2")
        print("a warning", file=sys.stderr)
    assert terminal.screen() == "a warning" and sys.stderr is terminal


def test_nothing_is_written_to_a_file_or_for_quick_work(attach, monkeypatch):
    file = attach(io.StringIO())
    with working("Training"):
        time.sleep(0.05)
    monkeypatch.setattr(status_line, "_QUIET_SECONDS", 60)
    terminal = attach(Terminal())
    with working("Training"):
        time.sleep(0.05)
    assert file.getvalue() == terminal.getvalue() == ""


@pytest.mark.parametrize("is_piped", [False, True])
def test_a_command_leaves_only_its_answers_and_notes(is_piped, line, attach, monkeypatch):
    def screen_after(fit):
        terminal = attach(Terminal())
        if is_piped:  # as through `cat`
            pipe = io.StringIO()
            pipe.write = terminal.write
            monkeypatch.setattr(sys, "stdout", pipe)
        monkeypatch.setattr(_training, "note_limits", lambda *_: fit(terminal))
        assert main(["predict", "old.csv", "--train", "old.csv", "--target", "y"]) == 0
        return terminal.screen()

    after_long_work = screen_after(lambda terminal: terminal.wait_for("Training"))
    monkeypatch.setattr(status_line, "_QUIET_SECONDS", 60)
    assert "low_90" in after_long_work and after_long_work == screen_after(lambda _: None)


def test_ctrl_c_leaves_one_line_and_the_cursor(line, attach, monkeypatch):
    terminal = attach(Terminal())

    def interrupted(*_):
        terminal.wait_for("Training")
        raise KeyboardInterrupt

    monkeypatch.setattr(_training, "build_predictor", interrupted)
    assert main(["fit", "old.csv", "--target", "y", "--out", "m"]) == 130
    assert terminal.screen() == "error: interrupted: m was not written"
    assert re.findall(r"\?25(\w)", terminal.getvalue())[-1] == "h"

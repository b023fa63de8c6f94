import io
from dataclasses import dataclass

import pandas as pd
import pytest

from consonant.cli import main


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def table(self):
        assert self.code == 0, self.err
        return pd.read_csv(io.StringIO(self.out), dtype=str, keep_default_na=False)

    @property
    def answers(self):
        return self.table.loc[:, "prediction":]

    def refused(self, *causes):
        assert (self.code, self.out, self.err.count("\n")) == (2, "", 1), self.err
        assert all(cause in self.err for cause in causes), self.err


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs the command in a scratch folder. A first string is split at spaces; the rest are not."""
    monkeypatch.chdir(tmp_path)

    def run(words, *more):
        code = main([*words.split(), *map(str, more)])
        return Result(code, *capsys.readouterr())

    return run

import json
import zipfile

import pytest

import consonant as cn
from consonant.storage._types import FORMAT_VERSION
from tests.helpers import few_rows
from tests.storage.kept_forecasts import cases
from tests.storage.kept_predictors import KEPT

CASES = cases()


@few_rows
@pytest.mark.parametrize("version", range(3, FORMAT_VERSION + 1))
@pytest.mark.parametrize("name", CASES)
def test_a_kept_file_gives_its_answers(name, version, tmp_path):
    with zipfile.ZipFile(KEPT / f"version-{version}-forecasts.zip") as kept:
        path = kept.extract(f"{name}.model", tmp_path)
        answers = json.loads(kept.read("answers.json"))[name]
    expected = {part: pytest.approx(values) for part, values in answers.items()}
    assert CASES[name].observed(cn.load(path)) == expected

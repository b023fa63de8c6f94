"""Kept files of the classes that came after format version 1."""

import json
import zipfile

import pytest

import consonant as cn
from consonant.storage._types import FORMAT_VERSION
from tests.helpers import few_rows
from tests.storage import (
    kept_forecasts,
    kept_guarantees,
    kept_outcomes,
    kept_questions,
    kept_upkeep,
)
from tests.storage.kept_predictors import KEPT

CASES = {
    "forecasts": kept_forecasts.cases(),
    "guarantees": kept_guarantees.cases(),
    "outcomes": kept_outcomes.cases(),
    "questions": kept_questions.cases(),
    "upkeep": kept_upkeep.cases(),
}
FIRST_VERSIONS = {"forecasts": 3, "outcomes": 4, "questions": 5, "guarantees": 7, "upkeep": 8}
FILES = [
    (subject, name, version)
    for subject, cases in CASES.items()
    for name in cases
    for version in range(FIRST_VERSIONS[subject], FORMAT_VERSION + 1)
]


@few_rows
@pytest.mark.parametrize(("subject", "name", "version"), FILES)
def test_a_kept_file_gives_its_answers(subject, name, version, tmp_path):
    with zipfile.ZipFile(KEPT / f"version-{version}-{subject}.zip") as kept:
        path = kept.extract(f"{name}.model", tmp_path)
        answers = json.loads(kept.read("answers.json"))[name]
    expected = {part: pytest.approx(values) for part, values in answers.items()}
    assert CASES[subject][name].observed(cn.load(path)) == expected

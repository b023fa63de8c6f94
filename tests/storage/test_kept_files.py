"""Files of every format version open, and go on working."""

import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import sklearn

import consonant as cn
from consonant._common.versions import release_of
from consonant.storage._types import FORMAT_VERSION
from tests.helpers import few_rows
from tests.storage import kept_pipelines, kept_scores
from tests.storage.kept_predictors import ARRAY, GAPPY, KEPT, NEW, TRUSTED, cases

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
every_version = pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
CASES = cases()


def kept_predictor(version, name, folder):
    with zipfile.ZipFile(KEPT / f"version-{version}-predictors.zip") as kept:
        return kept.extract(f"{name}.model", folder), json.loads(kept.read("answers.json"))[name]


def assert_unchanged(name, model, expected):
    observed = CASES[name].observed(model)
    assert {step: observed[step] for step in expected} == {
        step: pytest.approx(values) for step, values in expected.items()
    }


@few_rows
@every_version
@pytest.mark.parametrize("name", sorted(set(CASES) - {"liblinear"}))
def test_answers_before_and_after_more_rows(name, version, tmp_path):
    path, expected = kept_predictor(version, name, tmp_path)
    cn.save(cn.load(path, TRUSTED), tmp_path / "again")
    for file in (path, tmp_path / "again"):
        assert_unchanged(name, cn.load(file, TRUSTED), expected)


@few_rows
@every_version
def test_every_score_and_the_command_lines_models(version, tmp_path):
    with zipfile.ZipFile(KEPT / f"version-{version}.zip") as kept:
        kept.extractall(tmp_path)
    expected = json.loads((tmp_path / "answers.json").read_text())
    assert len(expected) > 20
    for name, values in expected.items():
        close = [v if isinstance(v, str) else pytest.approx(v, rel=1e-6) for v in values]
        assert kept_scores.answers(tmp_path / f"{name}.model") == close, name


def too_few_rows_warning(case, model):
    with pytest.warns(cn.ConformalWarning) as caught:
        model.predict_region(ARRAY[NEW], 0.001, **case.options(NEW, "by", "weights"))
    return [str(warning.message) for warning in caught]


@every_version
@pytest.mark.parametrize(
    "name", [name for name in CASES if name.startswith(("Inductive", "Cross"))]
)
def test_an_old_ranking_knows_what_it_counts(name, version, tmp_path):
    case = CASES[name]
    loaded = cn.load(kept_predictor(version, name, tmp_path)[0], TRUSTED)
    fresh = case.fitted()
    expected = fresh.guarantee
    if "Classifier" in name and version < 4:  # whose list of labels is closed
        never_met = "no new row has a label that the predictor never met"
        expected = replace(expected, conditions=(*expected.conditions, never_met))
    assert loaded.guarantee == expected
    assert too_few_rows_warning(case, loaded) == too_few_rows_warning(case, fresh)


@few_rows
@every_version
def test_an_old_file_takes_delta_only_for_independent_rows(version, tmp_path):
    def region(model):
        return model.predict_region(ARRAY[NEW], 0.5, delta=0.1)

    def loaded(variant):
        return cn.load(kept_predictor(version, f"InductiveRegressor-{variant}", tmp_path)[0])

    expected = region(CASES["InductiveRegressor-plain"].fitted()).high
    assert np.isfinite(expected).all() and region(loaded("plain")).high == pytest.approx(expected)
    for variant in ("groups", "weights"):
        with pytest.raises(ValueError, match="independent rows"):
            region(loaded(variant))


def test_a_program_that_trusts_an_old_module_path_keeps_working(tmp_path):
    path, expected = kept_predictor(1, "holds-a-score", tmp_path)
    model = cn.load(path, [*TRUSTED, "consonant.nonconformity._abs_error.AbsError"])
    assert_unchanged("holds-a-score", model, expected)


@every_version
def test_a_learner_that_scikit_learn_has_changed(version, tmp_path):
    path, expected = kept_predictor(version, "liblinear", tmp_path)
    if release_of(sklearn.__version__) < (1, 8):
        assert_unchanged("liblinear", cn.load(path), expected)
    else:
        with pytest.raises(ValueError, match=rf"learn 1\.6\.1.*learn {sklearn.__version__}"):
            cn.load(path)


def test_forests_from_an_old_treelite_ask_to_be_fitted_again_where_there_are_gaps(tmp_path):
    path, _ = kept_predictor(1, "gaps", tmp_path)
    with pytest.warns(cn.ConformalWarning, match="fit it again"):
        model = cn.load(path)
    assert np.isfinite(model.predict(ARRAY)).all()
    cn.save(model, tmp_path / "again")
    with pytest.warns(cn.ConformalWarning, match="fit it again"):
        again = cn.load(tmp_path / "again")
    with pytest.warns(cn.ConformalWarning, match="fit it again"):
        again.predict(GAPPY)
    with zipfile.ZipFile(KEPT / "version-1.zip") as kept:
        cn.load(kept.extract("AbsErrorRF-numbers.model", tmp_path)).predict(ARRAY)
    cn.load(kept_predictor(2, "gaps", tmp_path)[0]).predict(GAPPY)


def test_a_transductive_file_whose_rows_were_a_vector_takes_a_vector(tmp_path):
    path, expected = kept_predictor(1, "rows-vector", tmp_path)
    found = cn.load(path).predict_frame(ARRAY[NEW, 0], 0.3)
    assert found.to_numpy().ravel().tolist() == pytest.approx(expected["loaded"])


@few_rows
@pytest.mark.parametrize("name", kept_pipelines.cases())
def test_a_pipeline_that_was_refitted_gives_the_same_answers_by_an_engine(name, tmp_path):
    with zipfile.ZipFile(KEPT / "version-5-pipelines.zip") as kept:
        model = cn.load(kept.extract(f"{name}.model", tmp_path))
        expected = json.loads(kept.read("answers.json"))[name]
    assert model.method_ == "exact"
    observed = kept_pipelines.cases()[name].observed(model)
    for step, values in expected.items():
        assert observed[step] == pytest.approx(values)

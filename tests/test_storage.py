"""Model files. `python -m tests.test_storage` writes the kept files of the current format version;
those of version 1 were written under the oldest libraries allowed (`make test-oldest`)."""

import json
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import consonant as cn
from consonant import nonconformity as nc
from consonant.cli import main
from consonant.storage._file import FORMAT_VERSION
from consonant.storage._trees import TreeRegressor
from tests.catalogue import FOR_LABELS, FOR_NUMBERS, Lopsided
from tests.helpers import DATA, PENGUINS, ROOT, classification, few_rows, regression

pytestmark = few_rows
KEPT = DATA / "models"
NEW = ROOT / "examples" / "new_penguins.csv"


def p_values(model, X, y):
    return model.p_values(X) if hasattr(model, "classes_") else model.p_values(X, y)


def reloaded(model, tmp_path, **options):
    cn.save(model, tmp_path / "m")
    return cn.load(tmp_path / "m", **options)


@pytest.mark.parametrize("method", ["Inductive", "Cross", "Transductive"])
@pytest.mark.parametrize(
    ("kind", "name"),
    [("Classifier", n) for n in FOR_LABELS] + [("Regressor", n) for n in FOR_NUMBERS],
)
def test_every_predictor_and_score(method, kind, name, tmp_path):
    X, y = classification(22, labels=2) if kind == "Classifier" else regression(22)
    score = (FOR_LABELS if kind == "Classifier" else FOR_NUMBERS)[name]
    options = {"cv": KFold(2)} if method == "Cross" else {}
    model = getattr(cn, method + kind)(score, random_state=0, **options).fit(X[2:], y[2:])
    again = reloaded(model, tmp_path)
    np.testing.assert_array_equal(p_values(again, X[:2], y[:2]), p_values(model, X[:2], y[:2]))
    assert again.predict(X) == pytest.approx(model.predict(X)) and repr(again) == repr(model)


def test_stored_rows_of_any_kind_and_rows_that_were_waiting(tmp_path):
    X, y = regression(30)
    table = {"a": X[:, 0], "town": ["x", "y", None] * 10}
    typed = (
        pd.DataFrame(table)
        .astype({"town": "category"})
        .assign(n=pd.array([1, None] * 15), day=pd.Timestamp("2020-01-01"))
    )
    for data in (pd.DataFrame(table), typed, pl.DataFrame(table), sparse.csr_matrix(X), X.tolist()):
        model = (
            cn.TransductiveRegressor(nc.AbsErrorKNN(k=2))
            .fit(data[:20], y[:20])
            .partial_fit(data[20:], y[20:])
        )
        assert (
            reloaded(model, tmp_path).predict_region(data[:3]).intervals
            == model.predict_region(data[:3]).intervals
        )


def test_a_users_own_learner_and_types_that_need_trust(tmp_path):
    X, y = regression(60)
    learner = make_pipeline(
        make_column_transformer((nc.TableEncoder(), [0, 1])),
        HistGradientBoostingRegressor(max_iter=3),
    )
    model = cn.InductiveRegressor(learner.fit(X, y)).calibrate(
        X, y, np.arange(60) // 2, by=X[:, 0] > 0
    )
    assert (
        reloaded(model, tmp_path)
        .predict_frame(X, by=X[:, 0] > 0)
        .equals(model.predict_frame(X, by=X[:, 0] > 0))
    )
    own = cn.InductiveRegressor(Lopsided()).fit(X, y)
    with pytest.raises(ValueError, match=r"not trusted.*tests\.catalogue\.Lopsided"):
        reloaded(own, tmp_path)
    assert (
        reloaded(own, tmp_path, trusted=["tests.catalogue.Lopsided"])
        .predict_frame(X)
        .equals(own.predict_frame(X))
    )
    with pytest.raises(ValueError, match="importable by name"):
        cn.save(
            cn.InductiveRegressor(Ridge(), mondrian=lambda X: X[:, 0] > 0).fit(X, y), tmp_path / "m"
        )
    assert cn.load(tmp_path / "m", ["tests.catalogue.Lopsided"]).nonconformity.ratio == 3, (
        "the old file is kept"
    )


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["manifest.json"])
    change(manifest)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (members | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, data)
    return path


def test_files_that_are_damaged_or_too_new(tmp_path, monkeypatch):
    path = tmp_path / "m"
    cn.save(
        cn.InductiveRegressor(HistGradientBoostingRegressor(max_iter=2)).fit(*regression(40)), path
    )
    data = path.read_bytes()
    for damaged in (data[: len(data) // 2], data[:200] + bytes(50) + data[250:], b""):
        (tmp_path / "bad").write_bytes(damaged)
        with pytest.raises(ValueError, match="damaged"):
            cn.load(tmp_path / "bad")
    monkeypatch.setattr("skops.io.loads", lambda *_, **__: 1 / 0)
    with pytest.raises(ValueError, match=r"needs scikit-learn 0\.1"):
        cn.load(
            rewritten(path, lambda manifest: manifest["libraries"].update({"scikit-learn": "0.1"}))
        )
    with pytest.raises(ValueError, match="upgrade consonant"):
        cn.load(
            rewritten(path, lambda manifest: manifest.update(format_version=FORMAT_VERSION + 1))
        )


FROM_THE_COMMAND_LINE = {
    "species": "--target species --method inductive --by species",
    "mass": "--target body_mass_g --method inductive --by sex",
    "cross": "--target sex --method cross --learner linear --score APS",
    "transductive": "--target body_mass_g --method transductive",
}


def from_python():
    """Every score's own state, around learners that are stored as plain data."""
    swaps = {
        "classifier": Ridge(),
        "rf": TreeRegressor("forest", random_state=0),
        "regressor": (Ridge(), Ridge(9)),
    }
    for labels, catalogue in ((True, FOR_LABELS), (False, FOR_NUMBERS)):
        for name, score in catalogue.items():
            params = swaps | ({"classifier": LogisticRegression()} if labels else {})
            score = (
                cn.Best([nc.KNNDistance(), LogisticRegression()])
                if labels and name == "Best"
                else score
            )
            score = clone(score).set_params(
                **{
                    k: v
                    for k, v in params.items()
                    if k in score.get_params() and name != "ScaledError"
                }
            )
            if name != "ScaledError":  # the command line's file has one
                yield (
                    f"{name}-{'labels' if labels else 'numbers'}",
                    (cn.InductiveClassifier if labels else cn.InductiveRegressor)(
                        score, random_state=0
                    ),
                )


def answers(path):
    model = cn.load(path)
    if path.stem in FROM_THE_COMMAND_LINE:
        out = path.with_suffix(".csv")
        assert (
            main(["predict", str(NEW), "--model", str(path), "--alpha", "0.3", "--out", str(out)])
            == 0
        )
        found = pd.read_csv(out).loc[:, "prediction":]
        out.unlink()
        return found.to_numpy().ravel().tolist()
    X = np.linspace(-1, 1, 9).reshape(3, 3)
    return (
        (
            model.p_values(X)
            if hasattr(model, "classes_")
            else model.predict_frame(X, 0.3).to_numpy()
        )
        .ravel()
        .tolist()
    )


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_the_kept_files_of_every_format_version_give_their_old_answers(version, tmp_path):
    with zipfile.ZipFile(KEPT / f"version-{version}.zip") as kept:
        kept.extractall(tmp_path)
    expected = json.loads((tmp_path / "answers.json").read_text())
    assert len(expected) > 20
    for name, values in expected.items():
        close = [v if isinstance(v, str) else pytest.approx(v, rel=1e-6) for v in values]
        assert answers(tmp_path / f"{name}.model") == close, name


def write_kept_files(folder):
    pd.read_csv(PENGUINS)[::4].to_csv(folder / "few.csv", index=False)
    for name, options in FROM_THE_COMMAND_LINE.items():
        main(
            [
                "fit",
                str(folder / "few.csv"),
                *options.split(),
                "--out",
                str(folder / f"{name}.model"),
            ]
        )
    for name, model in from_python():
        if name.startswith("SVM"):
            model.set_params(nonconformity__classifier=LinearSVC())
        cn.save(
            model.fit(
                *(classification(40, labels=2) if name.endswith("labels") else regression(40))
            ),
            folder / f"{name}.model",
        )
    paths = sorted(folder.glob("*.model"))
    with zipfile.ZipFile(KEPT / f"version-{FORMAT_VERSION}.zip", "x", zipfile.ZIP_DEFLATED) as kept:
        kept.writestr("answers.json", json.dumps({path.stem: answers(path) for path in paths}))
        for path in paths:
            kept.write(path, path.name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_kept_files(Path(scratch))

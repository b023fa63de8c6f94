"""`recommend` and the registry behind `--score`."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import is_classifier

import consonant as cn
from consonant import nonconformity as nc
from consonant.cli import main
from tests.helpers import PENGUINS


@pytest.mark.parametrize(
    ("target", "rows", "kind"),
    [
        ("species", 200, cn.TransductiveClassifier),
        ("species", 201, cn.InductiveClassifier),
        ("body_mass_g", 80, cn.TransductiveRegressor),
        ("body_mass_g", 81, cn.InductiveRegressor),
        ("year", 300, cn.InductiveClassifier),
    ],
)
def test_recommend_gives_the_command_lines_answers(target, rows, kind, tmp_path, capsys):
    birds = pd.read_csv(PENGUINS).dropna().sample(frac=1, random_state=0)
    old, new = birds[:rows], birds[-8:].drop(columns=target)
    old.to_csv(tmp_path / "old.csv", index=False)
    new.to_csv(tmp_path / "new.csv", index=False)
    command = ["predict", tmp_path / "new.csv", "--train", tmp_path / "old.csv", "--target", target]
    assert main(list(map(str, command))) == 0
    answers, notes = capsys.readouterr()
    printed = pd.read_csv(io.StringIO(answers))

    X = old.drop(columns=target).sort_index(axis=1)  # as the command line orders them
    y = old[target]
    model = cn.recommend(X, y)
    assert type(model) is kind and not hasattr(model, "columns_")
    found = pd.read_csv(io.StringIO(model.fit(X, y).predict_frame(new).to_csv(index=False)))
    assert model.guarantee.at(0.1) in notes
    pd.testing.assert_frame_equal(found, printed[found.columns], rtol=1e-5, check_dtype=False)


@pytest.mark.parametrize(
    ("y", "are_labels"),
    [
        (["a", "b"] * 20, True),
        ([True, False] * 20, True),
        ([0, 1, 2, 3] * 10, True),
        (pd.Series([1, 2] * 20, dtype="Int64"), True),
        (pd.Categorical(np.arange(40) // 2), True),
        (pl.Series(["a", "b"] * 20), True),
        (pd.DataFrame({"y": ["a", "b"] * 20})["y"], True),
        (np.arange(40), False),
        ([0.5, 1.5] * 20, False),
    ],
)
def test_the_kind_of_outcome_is_inferred(y, are_labels):
    assert is_classifier(cn.recommend(np.zeros((40, 2)), y)) is are_labels


def test_choices_and_mistakes():
    X, y = np.zeros((40, 2)), [0, 1] * 20
    assert type(cn.recommend(X, y, task="regression")) is cn.TransductiveRegressor
    assert type(cn.recommend(X, y, groups=np.arange(40))) is cn.InductiveClassifier
    assert cn.recommend(X, y, mondrian=True).guarantee.within == ("label",)
    with pytest.raises(ValueError, match="classification, regression, not 'labels'"):
        cn.recommend(X, y, task="labels")
    with pytest.raises(ValueError, match="X has 40 rows, but y has 39"):
        cn.recommend(X, y[1:])
    prices = [str(price) for price in range(40)]
    with pytest.raises(ValueError, match="numbers written as text"):
        cn.recommend(X, prices)
    assert type(cn.recommend(X, prices, task="regression")) is cn.TransductiveRegressor
    with pytest.raises(ValueError, match="missing"):
        cn.recommend(X, [np.nan, *y[1:]])


def test_every_score_that_stands_alone_is_registered():
    exports = {name: getattr(nc, name) for name in dir(nc)}
    scores = {
        n for n, kind in exports.items() if isinstance(kind, type) and issubclass(kind, nc.Score)
    }
    bases = {name for name in scores if name.startswith(("Class", "Regr"))}
    assert scores - bases - set(cn.recipes.SCORES) == {
        "Score",
        "JointError",
        "NearestNeighbours",
        "TieBreak",
        "Transformed",
    }
    for name, entry in cn.recipes.SCORES.items():
        assert nc.for_labels(entry.build("boosting")) is (entry.task == "classification"), name

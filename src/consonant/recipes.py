"""The registry of methods and scores, and the measured choice among them.

`recommend`, the command line and the shared tests all read it. benchmarks/methods.py measures the
defaults.
"""

from __future__ import annotations

import inspect
import re
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from . import nonconformity, predictors
from ._common.messages import check_choice
from ._common.protocols import TableLike, Trainable, VectorLike
from ._common.tasks import Task
from .data import TableEncoder, as_labels, count_rows, indexable, infer_task
from .dated import (
    DatedClassifier,
    DatedPredictor,
    DatedRegressor,
    find_time,
    time_index,
    with_time_column,
)
from .imprecise import Bounds, Integer, LabelSpace, NumberSpace, OutcomeSpace
from .learners import TreeClassifier, TreeRegressor
from .nonconformity import Score
from .predictors import JointRegressor, MondrianRule, Predictor

__all__ = [
    "METHODS",
    "SCORES",
    "JointRecipe",
    "Recipe",
    "ScoreEntry",
    "choose",
    "choose_joint",
    "recommend",
]

Method: TypeAlias = Literal["inductive", "cross", "transductive"]
LearnerName: TypeAlias = Literal["boosting", "forest", "linear"]

SPACES: dict[str, OutcomeSpace] = {"classification": LabelSpace(), "regression": NumberSpace()}
LEARNERS = ("boosting", "forest", "linear")
METHODS: dict[str, dict[str, type[Predictor]]] = {
    "inductive": {
        "classification": predictors.InductiveClassifier,
        "regression": predictors.InductiveRegressor,
    },
    "cross": {
        "classification": predictors.CrossClassifier,
        "regression": predictors.CrossRegressor,
    },
    "transductive": {
        "classification": predictors.TransductiveClassifier,
        "regression": predictors.TransductiveRegressor,
    },
}
DATED: dict[str, type[DatedPredictor]] = {
    "classification": DatedClassifier,
    "regression": DatedRegressor,
}

# Up to this many rows, not spending any on calibration outweighs a stronger learner.
_SMALL_TABLE = {"classification": 200, "regression": 80}
# Up to this many rows, a quarter would often leave a label short of the 19 that 95% sets need.
_LARGE_TABLE = 1000
_SHARE_TO_CALIBRATE_BY_LABEL = 0.4
# For several targets. Up to this many rows, difficulty cannot be learnt.
_SMALL_JOINT_TABLE = 300
_MOST_ROWS_FOR_A_FOREST = 2000  # beyond them boosting does as well, and is far quicker
_SHARE_TO_CALIBRATE_JOINTLY = 0.4
_NEIGHBOURS = {"KNNDistance": 3, "KNNFraction": 10, "AbsErrorKNN": 10, "AvgErrorKNN": 10}
# These train the learner once for each neighbourhood, where trees are slow and have too few rows.
_LOCAL_SCORES = ("LOOClassNC", "LOORegrNC")
# A score's arguments are filled by name. Any other keeps its default.
_LEARNER_ARGUMENTS = ("classifier", "regressor")
_FOREST_ARGUMENTS = ("rf", "error_classifier")


@dataclass(frozen=True)
class ScoreEntry:
    """A built-in score, and how it is set up when it is asked for by name.

    Parameters
    ----------
    kind : type
        The score's class.
    task : {"classification", "regression"}
        What it is for.
    """

    kind: type[Score]
    task: Task

    @property
    def takes_learner(self) -> bool:
        """Whether the user may choose the learner inside it."""
        has_argument = any(name in self._arguments for name in _LEARNER_ARGUMENTS)
        return has_argument and self.kind is not nonconformity.SVMDistance

    def build(
        self, learner: LearnerName | Literal["auto"] = "linear", random_state: int = 0
    ) -> Score:
        """Make the score, ready for a table with text, dates and gaps.

        Parameters
        ----------
        learner : {"boosting", "forest", "linear", "auto"}, default="linear"
            The learner inside it, if it takes one. "auto" is boosting, or for over 20 labels
            among the training rows, extra trees.
        random_state : int, default=0
            Seeds the score and its learners.

        Returns
        -------
        score
            Untrained.
        """
        if self.kind is nonconformity.CQR and learner != "boosting":
            raise ValueError("CQR needs the boosting learner")
        settings: dict[str, object] = {}
        for name, argument in self._arguments.items():
            if name in _LEARNER_ARGUMENTS:
                settings[name] = self._learner(learner, random_state)
            elif name in _FOREST_ARGUMENTS and argument.default is argument.empty:
                settings[name] = TreeRegressor("forest", random_state=random_state)
            elif name == "transformer":
                settings[name] = TableEncoder(standardize=True)
            elif name == "random_state":
                settings[name] = random_state
        if self.kind.__name__ in _NEIGHBOURS:
            settings["k"] = _NEIGHBOURS[self.kind.__name__]
        return self.kind(**settings)

    @property
    def _arguments(self) -> dict[str, inspect.Parameter]:
        return dict(inspect.signature(self.kind).parameters)

    def _learner(self, name: str, random_state: int) -> Trainable:
        is_classifier = self.task == "classification"
        if self.kind is nonconformity.SVMDistance:
            line = LinearSVC(random_state=random_state)
        elif name == "linear":
            line = LogisticRegression(max_iter=1000) if is_classifier else Ridge()
        else:
            trees = TreeClassifier if is_classifier else TreeRegressor
            return trees(name, random_state=random_state)
        pipeline: Trainable = make_pipeline(TableEncoder(standardize=True), line)
        return pipeline


def _registered_scores() -> dict[str, ScoreEntry]:
    """Every score that `nonconformity` exports from its labels/ or numbers/ folder."""
    folders: dict[str, Task] = {
        f"{nonconformity.__name__}.labels": "classification",
        f"{nonconformity.__name__}.numbers": "regression",
    }
    entries = {}
    for name in dir(nonconformity):
        kind = getattr(nonconformity, name)
        folder = getattr(kind, "__module__", "").rpartition(".")[0]
        if folder in folders:
            entries[name] = ScoreEntry(kind, folders[folder])
    return entries


SCORES = _registered_scores()


@dataclass(frozen=True)
class Recipe:
    """A method, a score and a learner, by name. It prints as the command line's note.

    Parameters
    ----------
    task : {"classification", "regression"}
        Whether the outcomes are labels or numbers.
    method : {"inductive", "cross", "transductive"}
        How scores are obtained.
    score : str
        A name in `SCORES`.
    learner : {"boosting", "forest", "linear"}
        The learner inside the score, if it takes one.
    is_large : bool, default=True
        Whether the table has so many rows that a quarter of them will calibrate each label.
    yields_to_many_labels : bool, default=False
        Whether boosting gives way to extra trees if the training rows have over 20 labels.
    """

    task: Task
    method: Method
    score: str
    learner: LearnerName
    is_large: bool = True
    yields_to_many_labels: bool = False

    def __str__(self) -> str:
        around = f" around a {self.learner} learner" if SCORES[self.score].takes_learner else ""
        return f"{self.method}, with the score {self.score}{around}"

    def build(
        self,
        mondrian: MondrianRule = False,
        random_state: int = 0,
        *,
        bounds: Bounds = "auto",
        integer: Integer = "auto",
    ) -> Predictor:
        """Make the predictor.

        Parameters
        ----------
        mondrian : bool, column name, function of X or None, default=False
            As in `recommend`.
        random_state : int, default=0
            Seeds every random choice.
        bounds : (low, high), "auto" or None, default="auto"
            For numbers: the least and the greatest possible outcome.
        integer : bool or "auto", default="auto"
            For numbers: whether outcomes are whole.

        Returns
        -------
        Predictor
            Unfitted.
        """
        rule = False if mondrian is None else mondrian
        settings: dict[str, object] = {"mondrian": rule, "random_state": random_state}
        if self.task == "regression":
            settings |= {"bounds": bounds, "integer": integer}
        elif mondrian is None:
            settings |= {"mondrian": True, "pool_rare": True}
            if self.method == "inductive" and not self.is_large:
                settings["calibration_size"] = _SHARE_TO_CALIBRATE_BY_LABEL
        else:
            settings["pool_rare"] = mondrian is not True
        if (self.method, self.score, self.learner) == ("transductive", "AbsError", "linear"):
            # A ridge fit's own rows flatter it; its exact engine leaves each out at no cost.
            settings |= {"method": "exact", "leave_one_out": True}
        score = SCORES[self.score].build(
            "auto" if self.yields_to_many_labels else self.learner, random_state
        )
        return METHODS[self.method][self.task](score, **settings)


@dataclass(frozen=True)
class JointRecipe:
    """A box around several targets. It prints as the command line's note.

    Parameters
    ----------
    learner : {"boosting", "forest", "linear"}
        What predicts the targets.
    is_small : bool
        Whether the table is too small to learn each row's difficulty from.
    """

    learner: LearnerName
    is_small: bool

    def __str__(self) -> str:
        return f"inductive, with one box for all the targets around a {self.learner} learner"

    def build(
        self, mondrian: MondrianRule = False, random_state: int = 0, *, bounds: Bounds = "auto"
    ) -> JointRegressor:
        """Make the predictor.

        Parameters
        ----------
        mondrian : column name or function of X, optional
            As in `recommend`.
        random_state : int, default=0
            Seeds every random choice.
        bounds : (low, high), "auto" or None, default="auto"
            The limits of every target.

        Returns
        -------
        JointRegressor
            Unfitted.
        """
        learner = SCORES["AbsError"].build(self.learner, random_state).learner
        predictor = JointRegressor(
            learner, mondrian=mondrian or False, bounds=bounds, random_state=random_state
        )
        if self.is_small:
            predictor.calibration_size = _SHARE_TO_CALIBRATE_JOINTLY
        predictor.adaptive = not self.is_small
        return predictor


def choose_joint(n_samples: int, learner: LearnerName | None = None) -> JointRecipe:
    """Do for several targets what `choose` does for one.

    Parameters
    ----------
    n_samples : int
        The number of training rows.
    learner : {"boosting", "forest", "linear"}, optional
        By default a forest up to 2,000 rows, and boosting above.

    Returns
    -------
    JointRecipe
        The full choice.
    """
    if learner is None:
        learner = "forest" if n_samples <= _MOST_ROWS_FOR_A_FOREST else "boosting"
    check_choice("learner", learner, LEARNERS)
    return JointRecipe(learner, is_small=n_samples <= _SMALL_JOINT_TABLE)


def choose(
    task: Task,
    n_samples: int,
    *,
    grouped: bool = False,
    method: Method | None = None,
    score: str | None = None,
    learner: LearnerName | None = None,
) -> Recipe:
    """Fill in whatever is left open with the default that measures best.

    Parameters
    ----------
    task : {"classification", "regression"}
        Whether the outcomes are labels or numbers.
    n_samples : int
        The number of training rows.
    grouped : bool, default=False
        Whether the rows come in groups.
    method : {"inductive", "cross", "transductive"}, optional
        By default transductive for a small table with nothing else chosen, and else inductive.
    score : str, optional
        A name in `SCORES`, in any case and with or without hyphens.
    learner : {"boosting", "forest", "linear"}, optional
        The learner inside the score.

    Returns
    -------
    Recipe
        The full choice.

    Examples
    --------
    >>> print(choose("regression", 1000))
    inductive, with the score ScaledError around a boosting learner
    """
    check_choice("task", task, list(SPACES))
    if method is not None:
        check_choice("method", method, list(METHODS))
    if learner is not None:
        check_choice("learner", learner, LEARNERS)
    if method is None:
        is_open = not (score or learner or grouped)
        method = "transductive" if is_open and n_samples <= _SMALL_TABLE[task] else "inductive"
    name = _default_score(task, method, learner) if score is None else _score_named(score, task)
    is_default_for_labels = learner is None and task == "classification"
    if learner is None:
        learner = "linear" if method == "transductive" or name in _LOCAL_SCORES else "boosting"
    elif not SCORES[name].takes_learner:
        raise ValueError(f"{name} takes no learner")
    yields = is_default_for_labels and learner == "boosting" and SCORES[name].takes_learner
    return Recipe(
        task, method, name, learner, is_large=n_samples > _LARGE_TABLE, yields_to_many_labels=yields
    )


def recommend(
    X: TableLike,
    y: VectorLike,
    *,
    task: Task | None = None,
    time: Hashable = "auto",
    groups: VectorLike | None = None,
    mondrian: MondrianRule = None,
    bounds: Bounds = "auto",
    integer: Integer = "auto",
    random_state: int = 0,
) -> Predictor:
    """Give the unfitted predictor that the command line would choose for this table.

    It takes text, dates and gaps as they are. Up to 80 rows of numbers, or 200 of labels, it is
    transductive, so that no row is held out; above that it is inductive, around boosted trees.
    Only the table's size and the kind of its outcomes decide, so the promise is not affected.
    If the rows that train have over 20 labels, extra trees take the place of boosting.
    A regressor learns whether outcomes are never negative, are shares or percentages, or are whole;
    after `fit`, its ``outcome_space.describe()`` says what it found.
    If the table has a column of times, that predictor is wrapped in a `DatedRegressor` or a
    `DatedClassifier`, which answers rows after the training dates in a way of their own.

    Parameters
    ----------
    X : array, frame or list of shape (n_samples, n_features)
        The training rows. Unlike the command line, this neither drops a column that only names
        the rows, nor sorts the columns, whose order a seeded learner's answers depend on.
    y : array-like of shape (n_samples,) or (n_samples, n_targets)
        Their outcomes. Several columns of numbers get a `JointRegressor`, which follows no time.
    task : {"classification", "regression"}, optional
        By default text, categories, booleans and up to 10 whole numbers that keep repeating are
        labels, and anything else is a number.
    time : str or None, default="auto"
        The column that says when each row was recorded. By default it is found, as a column of
        dates, one with a name such as "year", or a pandas index of dates. With None,
        no row is taken to be later.
    groups : array-like of shape (n_samples,), optional
        Repeated subjects, which you then pass to `fit` too.
    mondrian : bool, column name or function of X, optional
        By default the promise holds within each label, and labels that are too rare for that share
        one. True gives even those their own. False pools all labels, for smaller sets. A column or
        a function keeps the promise within each category, for labels or numbers.
    bounds : (low, high), "auto" or None, default="auto"
        The least and the greatest possible outcome; each may be a number, "auto" or None.
    integer : bool or "auto", default="auto"
        Whether outcomes are whole numbers. To set this or `bounds` is to say that they are numbers.
    random_state : int, default=0
        Seeds every random choice.

    Returns
    -------
    Predictor
        Call its ``fit(X, y)`` next.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> model = recommend(X, y)
    >>> type(model).__name__
    'TransductiveClassifier'
    >>> model.fit(X, y).predict_region(X[:1]).sets
    [{0}]
    """
    outcomes = as_labels(y)
    if outcomes.ndim == 2 and outcomes.shape[1] > 1:
        if task == "classification" or integer is True or time not in ("auto", None):
            raise ValueError("several targets are plain numbers: leave out task, integer and time")
        return choose_joint(len(outcomes)).build(mondrian, random_state, bounds=bounds)
    has_limits = not all(isinstance(limit, str) and limit == "auto" for limit in (bounds, integer))
    if task is None:
        task = "regression" if has_limits else infer_task(y)
    elif task == "classification" and has_limits:
        raise ValueError("bounds= and integer= are for numbers, and not for labels")
    n_samples = count_rows(indexable(X))
    recipe = choose(task, n_samples, grouped=groups is not None)
    SPACES[task].check(y, n_samples)
    predictor = recipe.build(mondrian, random_state, bounds=bounds, integer=integer)
    is_guessed = time == "auto"
    index = time_index(X)
    column = find_time(with_time_column(X, index), y) if is_guessed else time
    if column is None:
        return predictor
    return DATED[task](predictor, column, guessed=is_guessed, time_is_feature=column != index)


def _default_score(task: Task, method: Method, learner: LearnerName | None) -> str:
    if task == "regression":
        return "AbsError" if method == "transductive" else "ScaledError"
    return "KNNDistance" if method == "transductive" and learner is None else "InverseProbability"


def _score_named(text: str, task: Task) -> str:
    names = [name for name, entry in SCORES.items() if entry.task == task]
    for name in names:
        if name.lower() == re.sub(r"[-_ ]", "", text).lower():
            return name
    raise ValueError(f"the score {text} is not one for {SPACES[task].name}: {', '.join(names)}")

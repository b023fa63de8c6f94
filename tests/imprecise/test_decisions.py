"""Decisions on contours and credal sets, against oracles that share no code with them."""

import math
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.optimize import linprog

import consonant as cn
from consonant import nonconformity as nc
from consonant._common.intervals import Intervals
from consonant.imprecise import UNSEEN, NumberSpace
from consonant.imprecise.decisions._number_losses import NumberLosses
from consonant.imprecise.decisions._worst_on_numbers import decide_on_numbers
from tests.helpers import few_rows, subsets

CRITERIA = ["gamma_maximin", "gamma_maximax", "hurwicz", "minimax_regret", "e_admissibility"]
WEATHER = ["rain", "sun"]
UMBRELLA = {"umbrella": [1, 1], "none": [8, 0]}


def around(predictions, errors=range(1, 10), **limits):
    """With these errors, the region at alpha=0.1 is the prediction ± 9."""
    model = cn.InductiveRegressor("precomputed", **limits)
    return model.calibrate(np.zeros(len(errors)), errors).predict_contour(predictions)


def stock(order, demand):
    return np.maximum(order - demand, 3 * (demand - order))


# The promise


@pytest.mark.parametrize("alpha", [0.05, 0.1, 0.27, 0.5])
def test_the_bound_on_labels_fails_exactly_as_often_as_alpha_allows(alpha):
    rng = np.random.default_rng(0)
    n_rows = 40
    probabilities = rng.dirichlet([1, 1], n_rows)
    # Most rows have the less likely label, so that raising the likelier one to 1 saves no miss.
    y = np.where(np.arange(n_rows) < 30, probabilities.argmin(axis=1), probabilities.argmax(axis=1))
    stakes = rng.uniform(1, 2, n_rows)
    n_exceeded = 0
    for row in range(n_rows):
        rest = np.arange(n_rows) != row
        model = cn.InductiveClassifier("precomputed")
        model.calibrate(probabilities[rest], y[rest], classes=[0, 1])
        # The action is a guess at the label, so every miss breaks the bound.
        losses = stakes[row] * (1 - np.eye(2))
        decision = model.predict_contour(probabilities[[row]])[0].decide(losses, alpha)
        n_exceeded += losses[decision.best, y[row]] > decision.loss_bound
    assert n_exceeded == math.floor(alpha * n_rows)


@few_rows
@pytest.mark.parametrize("other", [{}, {UNSEEN: 50}])
@pytest.mark.parametrize(("alpha", "expected"), [(0.1, 0), (0.15, 3)])
def test_the_bound_holds_for_labels_never_seen(other, alpha, expected):
    birds = ["tit"] * 10 + ["wren"] * 7 + ["jay", "owl", "kite"]
    n_exceeded = 0
    for row, bird in enumerate(birds):
        contour = cn.transduce(birds[:row] + birds[row + 1 :], nc.InverseFrequency())
        known = dict.fromkeys(contour.labels.tolist(), 1)
        n_exceeded += known.get(bird, 50) > contour.decide({"go": known | other}, alpha).loss_bound
    assert n_exceeded == expected


@pytest.mark.parametrize("alpha", [0.05, 0.1, 0.27, 0.5])
def test_the_bound_on_numbers_fails_exactly_as_often_as_alpha_allows(alpha):
    rng = np.random.default_rng(0)
    n_rows = 40
    predictions = rng.integers(-5, 6, n_rows)
    y = predictions + rng.normal(size=n_rows)
    n_exceeded = {"squared": 0, "stock": 0}
    for row in range(n_rows):
        rest = np.arange(n_rows) != row
        model = cn.InductiveRegressor("precomputed").calibrate(predictions[rest], y[rest])
        contour = model.predict_contour(predictions[[row]])[0]
        for name, loss in [("squared", lambda guess, y: (y - guess) ** 2), ("stock", stock)]:
            decision = contour.decide(loss, alpha, actions=range(-8, 9))
            n_exceeded[name] += loss(decision.best, y[row]) > decision.loss_bound
    # The squared error rises at both ends of the region, so every miss breaks its bound.
    assert n_exceeded["squared"] == math.floor(alpha * n_rows)
    assert 0 < n_exceeded["stock"] <= alpha * n_rows


# A contour on labels


@pytest.mark.parametrize("seed", range(20))
def test_the_choice_on_labels_is_minimax_and_never_weakly_dominated(seed):
    rng = np.random.default_rng(seed)
    values = rng.integers(0, 5, (30, 3)) / 4
    contour = cn.LabelContour(values, list("abc"), consonance="lift", unseen=rng.random(30) / 2)
    losses = rng.integers(0, 3, (30, 5, 4))
    decision = contour.decide(losses, 0.3)
    for row, table in enumerate(losses):
        kept = table[:, np.append(contour.values[row], contour.unseen[row]) > 0.3]
        best = decision.best[row]
        assert decision.worst_loss[row].tolist() == kept.max(axis=1).tolist()
        assert decision.loss_bound[row] == kept[best].max() == kept.max(axis=1).min()
        for part in (table, kept):
            assert not any(
                (rival <= part[best]).all() and (rival < part[best]).any() for rival in part
            )
        assert contour[row].decide(table, 0.3).best == best


def test_a_tie_goes_to_the_more_plausible_label():
    contour = cn.LabelContour([[0.3, 1], [1, 0.3]], WEATHER)
    assert contour.decide({"rain": [0, 1], "sun": [1, 0]}).best.tolist() == ["sun", "rain"]


def test_losses_on_labels_may_take_any_form():
    contour = cn.LabelContour([[0.25, 1], [0.05, 1]], WEATHER, unseen=0.0)
    forms = [
        UMBRELLA,
        {"umbrella": 1, "none": {"sun": 0, "rain": 8, UNSEEN: 9}},
        {"umbrella": [1, 1, 1], "none": lambda label: 8 * (label == "rain")},
        {"umbrella": [[1, 1], [1, 1]], "none": {"rain": np.array([8, 3]), "sun": 0}},
        pd.DataFrame({"sun": [1, 0], UNSEEN: [1, 9], "rain": [1, 8]}, ["umbrella", "none"]),
    ]
    for losses in forms:
        decision = contour.decide(losses)
        assert decision.to_frame().to_numpy().tolist() == [["umbrella", 1], ["none", 0]]
    assert contour.decide([[1, 1], [8, 0]]).best.tolist() == [0, 1]


def test_names_may_be_tuples():
    contour = cn.LabelContour([0.25, 1], WEATHER)
    losses = {("coat", 1): [8, 0], ("coat", 2): [1, 1]}
    for decision in (contour.decide(losses), contour.credal_set().decide(losses)):
        assert decision.best == decision.to_frame()["best"][0] == ("coat", 2)


def test_a_single_row_may_be_asked_about_several_stakes():
    contour = cn.LabelContour([0.25, 1], WEATHER)
    losses = {"umbrella": 1, "none": {"rain": [0.5, 8], "sun": 0}}
    assert contour.decide(losses).best.tolist() == ["none", "umbrella"]
    assert contour.credal_set().decide(losses).best.tolist() == ["none", "umbrella"]


def test_an_unseen_label_without_a_loss_makes_the_bound_infinite():
    contour = cn.LabelContour([[0.25, 1], [0.25, 1]], WEATHER, unseen=np.array([0.2, 0.05]))
    with pytest.warns(cn.ConformalWarning, match=r'in 1 of 2 rows.*"\(other\)"'):
        decision = contour.decide({"none": [3, 0], "umbrella": [2, 2]})
    assert decision.to_frame().to_numpy().tolist() == [["umbrella", np.inf], ["umbrella", 2]]
    with pytest.warns(cn.ConformalWarning, match="never seen"):
        decision = contour.decide({**UMBRELLA, "stay in": 3})
    assert decision.to_frame().to_numpy().tolist() == [["stay in", 3], ["umbrella", 1]]


def test_a_known_label_spelt_like_the_unseen_one_keeps_its_key():
    contour = cn.LabelContour([0.5, 1], [UNSEEN, "sun"], unseen=0.2)
    with pytest.warns(cn.ConformalWarning, match="never seen"):
        assert contour.decide({"go": {UNSEEN: 2, "sun": 0}}).loss_bound == np.inf
    assert contour.decide({"go": [2, 0, 7]}).loss_bound == 7


@pytest.mark.parametrize("alpha", [0.5, 1])
def test_an_empty_set_is_read_as_its_most_plausible_labels(alpha):
    decision = cn.LabelContour([[0.4, 0.1], [0.1, 0.4]], WEATHER).decide(UMBRELLA, alpha)
    assert decision.to_frame().to_numpy().tolist() == [["umbrella", 1], ["none", 0]]


@pytest.mark.parametrize(
    ("losses", "message"),
    [
        ({}, "at least one action"),
        ({"go": [1, 2, 3]}, "the loss of 'go' has shape"),
        ({"go": {"rain": 1}}, "no value for the label 'sun'"),
        ({"go": {"rain": 1, "sun": 1, "snow": 1}}, "unknown label 'snow'"),
        ({"go": [1, np.nan]}, "must be finite"),
        ({"go": [0, [1, 2]]}, "key them by label"),
        ({"go": {"rain": [1, 2, 3], "sun": 0}}, "losses for 3 rows, but there are 2"),
        ({"go": {"rain": [1, 2, 3], "sun": [1, 2]}}, "different shapes"),
        ({"go": np.ones((2, 2)), "stop": np.ones((3, 2))}, "different numbers of rows"),
    ],
)
def test_bad_losses_on_labels_are_refused(losses, message):
    contour = cn.LabelContour([[0.25, 1], [0.05, 1]], WEATHER)
    for decider in (contour, contour.credal_set()):
        with pytest.raises(ValueError, match=message):
            decider.decide(losses)


# A contour on numbers


def test_quasi_convex_losses_are_exact_and_others_are_close():
    contour = around(np.random.default_rng(0).normal(size=1200))
    region = contour.region(0.1)
    exact = [np.exp, lambda y: (y - 1) ** 2, lambda y: np.sqrt(abs(y - 2)), lambda y: y > 9]
    worst = contour.decide(dict(enumerate([*exact, np.cos]))).worst_loss
    for action, loss in enumerate(exact):
        at_ends = np.maximum(loss(region.low), loss(region.high))
        np.testing.assert_allclose(worst[:, action], at_ends, rtol=1e-14)
    assert worst[:, -1] == approx(1, abs=1e-3)


def test_gaps_and_half_lines_count_as_they_are():
    low = np.array([[0, 8], [-np.inf, np.nan], [3, np.nan], [-np.inf, 8]])
    high = np.array([[2, 10], [4, np.nan], [np.inf, np.nan], [2, np.inf]])
    losses = {
        "in the gap": lambda y: (y > 4) & (y < 6),
        "rising": lambda y: y,
        "NaN at infinity": lambda y: y * y - y,
        "levelling off": lambda y: y / (1 + abs(y)),
    }
    region = cn.NumericRegion(Intervals(low, high))
    functions = NumberLosses.of(losses, None)
    decision = decide_on_numbers(region, np.ones(4), NumberSpace(), functions)
    expected = [
        [0, 10, 90, 10 / 11],
        [0, 4, np.inf, 4 / 5],
        [1, np.inf, np.inf, 1],
        [0, np.inf, np.inf, 1],
    ]
    np.testing.assert_allclose(decision.worst_loss, expected, rtol=1e-11)


def test_every_whole_number_of_a_region_is_tried_and_no_other():
    contour = around([0, 500, 999], np.arange(1, 10) * 111, bounds=(0, None), integer=True)
    costs = np.random.default_rng(0).random(1999)
    losses = {"table": lambda y: costs[y.astype(int)], "fraction": lambda y: y % 1}
    losses |= {spike: lambda y, spike=spike: y == spike for spike in range(990, 1010)}
    worst = contour.decide(losses).worst_loss
    for row, last in enumerate([999, 1499, 1998]):
        outcomes = np.arange(last + 1.0)
        assert worst[row].tolist() == [loss(outcomes).max() for loss in losses.values()]


def test_fractions_count_where_whole_numbers_were_only_learnt():
    contour = around([3], integer="auto")
    losses = {"go": lambda y: y != np.round(y)}
    assert contour.decide(losses, 0.2).loss_bound == 0
    with pytest.warns(cn.ConformalWarning, match="too few rows"):
        assert contour.decide(losses, 0.01).loss_bound == 1
    assert contour.credal_set().decide(losses).upper_loss == approx(0.1)


def test_too_few_rows_leave_a_bounded_action_or_the_best_at_the_prediction():
    contour = around([10, 20], [1, 2])
    with pytest.warns(cn.ConformalWarning, match="too few rows"):
        assert contour.decide({"risk": abs, "insure": 99}).loss_bound.tolist() == [99, 99]
    with pytest.warns(cn.ConformalWarning) as caught:
        decision = contour.decide(stock, actions=range(30))
    assert "infinite in 2 of 2 rows" in str(caught[-1].message)
    assert decision.to_frame().to_numpy().tolist() == [[10, np.inf], [20, np.inf]]


def test_an_empty_region_is_read_as_the_prediction():
    decision = around([10, 20]).decide(stock, 1, actions=range(30))
    assert decision.to_frame().to_numpy().tolist() == [[10, 0], [20, 0]]


@pytest.mark.parametrize(
    ("worse", "better"),
    [
        (9, abs),
        (abs, lambda y: np.maximum(y, 0)),
        (lambda y: np.maximum(y - 50, 0), 0),
    ],
    ids=["at the prediction", "elsewhere in the region", "outside the region"],
)
def test_a_weakly_dominated_action_is_not_chosen_on_numbers(worse, better):
    assert around([0])[0].decide({"worse": worse, "better": better}).best == "better"


def test_a_loss_need_be_defined_only_on_the_region():
    assert around([10])[0].decide({"a": np.log, "b": np.log}).loss_bound == approx(np.log(19))


@few_rows
@pytest.mark.parametrize("alpha", [0.1, 0.01])
@pytest.mark.parametrize(
    ("scalar", "vectorised"),
    [
        (lambda y: max(y - 12, 0), lambda y: np.maximum(y - 12, 0)),
        (lambda y: 5 if y > 20 else 1, lambda y: np.where(y > 20, 5, 1)),
        (lambda y: math.floor(y), np.floor),
        (lambda y: np.max(y - 12), lambda y: y - 12),
        (lambda y: 3, 3),
    ],
)
def test_a_function_of_one_number_works(scalar, vectorised, alpha):
    contour = around([10, 20])
    decision = contour.decide({"scalar": scalar, "vectorised": vectorised}, alpha)
    np.testing.assert_array_equal(*decision.worst_loss.T)


def test_a_function_may_write_to_its_argument():
    def shifted(y):
        y += 100
        return y

    assert around([10])[0].decide({"a": shifted, "b": abs}).worst_loss.tolist() == [119, 19]


@pytest.mark.parametrize(
    ("losses", "actions", "error", "message"),
    [
        ({}, None, ValueError, "at least one action"),
        (stock, None, TypeError, "needs actions="),
        ({"go": 1}, ["go"], TypeError, "keys name its actions"),
        ([[1, 2]], None, TypeError, "must be a dict"),
        ({"go": [1, 2]}, None, TypeError, "function of the outcome or a number"),
        ({"go": np.nan}, None, ValueError, "must be finite"),
        ({"go": np.sqrt}, None, ValueError, "'go' is NaN at the outcome -"),
        ({"go": math.sqrt}, None, ValueError, "'go' fails at the outcome -"),
        ({"go": lambda y: y * np.array([1, 2])}, None, ValueError, "one number for each outcome"),
    ],
)
def test_bad_losses_on_numbers_are_refused(losses, actions, error, message):
    contour = around([0, 1])
    for decider in (contour, contour.credal_set()):
        with pytest.raises(error, match=message):
            decider.decide(losses, actions=actions)


def test_no_rows_give_no_decisions():
    on_labels = cn.LabelContour([[0.25, 1]], WEATHER)[:0], UMBRELLA
    on_numbers = around([1])[:0], {"a": abs, "b": 1}
    on_counts = around([1], integer=True)[:0], {"a": abs, "b": 1}
    for contour, losses in (on_labels, on_numbers, on_counts):
        assert contour.decide(losses).worst_loss.shape == (0, 2)
        assert contour.decide(losses).to_frame().shape == (0, 2)
        for criterion in CRITERIA:
            decision = contour.credal_set().decide(losses, criterion)
            assert decision.upper_loss.shape == (0, 2)
            assert decision.to_frame().empty


# Credal sets


def vertices(values):
    """Each order of the outcomes gives one, in which every outcome takes all that it may."""
    points = []
    for order in map(list, permutations(range(len(values)))):
        point = np.zeros(len(values))
        point[order] = np.diff(np.maximum.accumulate(values[order]), prepend=0)
        points.append(point)
    return np.array(points)


def is_best_under_some_member(values, losses, action):
    """A linear programme on the constraints of all events."""
    events = [sorted(event) for event in subsets(range(len(values))) if event]
    indicators = [np.isin(np.arange(len(values)), event) for event in events]
    limits = [values[event].max() for event in events] + [0] * len(losses)
    terms = np.vstack([indicators, losses[action] - losses])
    return linprog(np.zeros(len(values)), terms, limits, np.ones((1, len(values))), [1]).success


def assert_criteria_equal_the_oracle(decide, values, losses):
    means = losses @ vertices(values).T
    lower, upper = means.min(axis=1), means.max(axis=1)
    regret = (means - means.min(axis=0)).max(axis=1)
    undominated = ~(means[:, None] > means + 1e-9).all(axis=2).any(axis=1)
    admissible = [is_best_under_some_member(values, losses, a) for a in range(len(losses))]
    scores = [upper, lower, 0.3 * lower + 0.7 * upper, regret, np.where(admissible, upper, np.inf)]
    decisions = {}
    for criterion, score in zip(CRITERIA, scores, strict=True):
        decision = decide(criterion, optimism=0.3 if criterion == "hurwicz" else None)
        assert score[decision.best] == approx(score.min())
        assert decision.lower_loss == approx(lower) and decision.upper_loss == approx(upper)
        assert decision.undominated.tolist() == undominated.tolist()
        assert decision.to_frame()["upper_loss"][0] == approx(upper[decision.best])
        decisions[criterion] = decision
    assert decisions["minimax_regret"].max_regret == approx(regret)
    assert decisions["e_admissibility"].e_admissible.tolist() == admissible


@pytest.mark.parametrize("seed", range(40))
def test_the_criteria_on_labels_equal_the_oracle(seed):
    rng = np.random.default_rng(seed)
    n_labels = rng.integers(2, 6)
    values = rng.permutation(np.append(rng.integers(0, 9, n_labels - 1) / 8, 1))
    losses = rng.integers(0, 6, (7, n_labels)) if seed % 2 else rng.normal(size=(7, n_labels))
    credal = cn.LabelContour(values, range(n_labels)).credal_set()
    assert_criteria_equal_the_oracle(
        lambda criterion, optimism: credal.decide(losses, criterion, optimism=optimism),
        values,
        losses,
    )


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("integer", [False, True])
def test_the_criteria_on_numbers_equal_the_oracle(seed, integer):
    """The losses are constant on five cells of the line, which are then as five labels."""
    rng = np.random.default_rng(seed)
    errors = rng.integers(0, 4, 7) if integer else rng.uniform(0, 3, 7)
    contour = around([rng.uniform(0, 4)], errors, integer=integer)[0]
    losses = rng.integers(0, 6, (6, 5))
    inner = [cn.between(cell - 0.5, cell + 0.5) for cell in (1, 2, 3)]
    values = np.array([*map(contour.upper_probability, [cn.below(0.5), *inner, cn.above(3.5)])])

    def loss(action, y):
        return losses[action, np.clip(np.round(y), 0, 4).astype(int)]

    def decide(criterion, optimism):
        return contour.credal_set().decide(loss, criterion, optimism=optimism, actions=range(6))

    assert_criteria_equal_the_oracle(decide, values, losses)


@pytest.mark.parametrize(("hedge", "is_admissible"), [(0.4, True), (0.5, True), (0.501, False)])
@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_an_undominated_hedge_need_not_be_e_admissible(hedge, is_admissible, unit):
    losses = unit * np.array([[0, 1], [1, 0], [hedge, hedge]])
    decision = cn.LabelContour([1, 1], WEATHER).credal_set().decide(losses, "e_admissibility")
    assert decision.undominated.all()
    assert decision.to_frame()["e_admissible"][0] == [0, 1, 2][: 2 + is_admissible]
    assert decision.best == (2 if is_admissible else 0)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_a_batch_equals_its_rows_under_each_criterion(criterion):
    rng = np.random.default_rng(0)
    contour = cn.LabelContour(rng.integers(1, 4, (25, 3)) / 3, list("abc"), consonance="lift")
    credal = contour.credal_set()
    losses = rng.random((2, 6, 3))[rng.integers(2, size=25)]
    rows = [
        row.decide(loss, criterion).to_frame() for row, loss in zip(credal, losses, strict=True)
    ]
    expected = pd.concat(rows, ignore_index=True)
    pd.testing.assert_frame_equal(credal.decide(losses, criterion).to_frame(), expected)


def test_expected_losses_on_numbers_are_the_credal_sets_own():
    credal = around([10, 20]).credal_set()
    decision = credal.decide(stock, actions=[8, 25], bounds=(0, 40))
    for action, order in enumerate([8, 25]):

        def loss(y, order=order):
            return stock(order, y)

        assert decision.upper_loss[:, action] == approx(credal.upper_expectation(loss, (0, 40)))
        assert decision.lower_loss[:, action] == approx(credal.lower_expectation(loss, (0, 40)))


@pytest.mark.parametrize("criterion", sorted(set(CRITERIA) - {"gamma_maximax"}))
def test_infinite_losses_lose_to_finite_ones_and_cannot_be_ranked(criterion):
    credal = around([10])[0].credal_set()
    decision = credal.decide({"risk": lambda y: y * y - y, "insure": 500}, criterion)
    assert decision.best == "insure" and decision.upper_loss == approx([np.inf, 500])
    with pytest.raises(ValueError, match=r"unbounded.*bounds="):
        credal.decide(stock, criterion, actions=[5, 10, 15])


def test_an_optimist_can_rank_losses_that_are_unbounded_above():
    credal = around([10])[0].credal_set()
    assert credal.decide(stock, "gamma_maximax", actions=[0, 10]).best == 10
    assert credal.decide(stock, "hurwicz", optimism=1, actions=[0, 10]).best == 10
    with pytest.raises(ValueError, match="unbounded"):
        credal.decide({"gamble": lambda y: y, "stay": 0}, "hurwicz")


@pytest.mark.parametrize(("premium", "is_admissible"), [(0.4, True), (0.6, False)])
def test_e_admissibility_sees_past_an_unbounded_loss(premium, is_admissible):
    losses = {
        "up": lambda y: y > 0,
        "down": lambda y: y <= 0,
        "hedge": premium,
        "square": np.square,
    }
    decision = around([0])[0].credal_set().decide(losses, "e_admissibility")
    assert decision.undominated.all()
    assert decision.e_admissible.tolist() == [True, True, is_admissible, True]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"criterion": "maximin"}, "criterion must be one of gamma_maximin"),
        ({"optimism": 0.5}, 'optimism goes with criterion="hurwicz"'),
        ({"criterion": "hurwicz", "optimism": 2}, "between 0 and 1"),
    ],
)
def test_a_bad_criterion_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        cn.LabelContour([0.25, 1], WEATHER).credal_set().decide(UMBRELLA, **options)


def test_a_table_of_losses_on_its_side_is_named():
    losses = pd.DataFrame({"lend": {"No": 0, "Yes": 10}, "refuse": {"No": 1, "Yes": 0}})
    contour = cn.LabelContour([1, 0.3], ["No", "Yes"])
    assert contour.decide(losses.T).best == "refuse"
    with pytest.raises(ValueError, match="a line for each action"):
        contour.decide(losses)

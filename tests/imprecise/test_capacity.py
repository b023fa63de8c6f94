from functools import reduce
from itertools import combinations, combinations_with_replacement
from operator import and_, or_

import numpy as np
import pytest

import consonant as cn


def by_definition(values, k):
    for sets in combinations_with_replacement(range(len(values)), k):
        terms = [
            (-1) ** (size + 1) * values[reduce(and_, part)]
            for size in range(1, k + 1)
            for part in combinations(sets, size)
        ]
        if values[reduce(or_, sets)] < sum(terms) - 1e-9:
            return False
    return True


def test_k_monotone_equals_its_definition():
    rng, seen = np.random.default_rng(0), set()
    sizes = np.bitwise_count(np.arange(16))
    for trial in range(40):
        masses = rng.uniform(0.5, 1, 16) * (sizes > 0)
        masses[sizes == 2 + trial % 4] = -rng.uniform(0, 0.25)
        capacity = cn.Capacity.from_mobius(masses / masses.sum())
        assert capacity.mobius() == pytest.approx(masses / masses.sum())
        answers = tuple(by_definition(capacity.values, k) for k in (2, 3, 4))
        assert (
            answers
            == tuple(map(capacity.is_k_monotone, (2, 3, 4)))
            == tuple(map(capacity.dual().is_k_alternating, (2, 3, 4)))
        )
        assert capacity.is_belief() == capacity.dual().is_plausibility() == answers[-1]
        seen.add(answers)
    assert len(seen) == 4


def test_coherence():
    superadditive = cn.Capacity(lambda s: [0, 0, 0.9, 1][len(s)], list("abc"))
    pmfs = np.array([[0.5, 0.5, 0, 0], [0.25, 0.25, 0.25, 0.25]])
    envelope = cn.Capacity(lambda s: pmfs[:, list(s)].sum(axis=1).min(), range(4))
    assert (
        envelope.is_coherent() and envelope.dual().is_coherent() and not envelope.is_k_monotone(2)
    )
    lopsided = cn.Capacity(
        {"a": 0, "b": 0, "c": 0.5, ("a", "b"): 0.9, ("a", "c"): 0.9, ("b", "c"): 0.9}
    )
    assert (
        not superadditive.is_coherent()
        and not lopsided.is_coherent()
        and not envelope.is_consonant()
    )


def test_twenty_labels_and_no_more():
    contour = cn.LabelContour(np.arange(1, 21) / 20, range(20))
    upper = contour.capacity()
    assert (
        upper.is_plausibility()
        and upper.is_consonant()
        and upper.is_coherent()
        and upper({3, 7}) == 0.4
    )
    assert upper.dual().focal_sets() == pytest.approx(contour.focal_sets())
    with pytest.raises(ValueError, match="limited to 20 labels"):
        cn.LabelContour(np.ones(21), range(21)).capacity()
    with pytest.raises(ValueError, match="never falls"):
        cn.Capacity([0, 1.5, 0.5, 1])

"""What makes the tests, and the examples in the source, give the same result on every run."""

import os

# Test processes run side by side, and more threads than cores makes boosting crawl.
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(name, "1")
os.environ["MPLBACKEND"] = "Agg"

import numpy as np  # noqa: E402
import pytest  # noqa: E402
from hypothesis import settings  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

TEST_SEED = int(os.environ.get("TEST_SEED", "0"))


class RepeatableChance:
    """Stands in for `default_rng`, on which a predictor with no `random_state` draws.

    Each call with no seed gives another generator, as it does for a user, but the same ones in the
    same order after every `restart`.
    """

    def __init__(self):
        self.default_rng = np.random.default_rng
        self.restart()

    def restart(self):
        self.seeds = np.random.SeedSequence(TEST_SEED)
        np.random.seed(TEST_SEED)  # noqa: NPY002  (for scikit-learn's learners, and pandas)

    def __call__(self, seed=None):
        return self.default_rng(self.seeds.spawn(1)[0] if seed is None else seed)


chance = RepeatableChance()
np.random.default_rng = chance


# Fixtures restart too, since which test first asks for a shared one differs from run to run.
@pytest.hookimpl(tryfirst=True)
def pytest_fixture_setup():
    chance.restart()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call():
    chance.restart()

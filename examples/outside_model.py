"""Calibrate a model that cannot be called or retrained, from its outputs alone."""

import numpy as np
import pandas as pd

import consonant as cn

rng = np.random.default_rng(0)
ANIMALS = np.array(["cat", "dog", "fox"])


def service(blur):
    """Stands in for an outside service: overconfident probabilities, and the true labels."""
    truth = rng.integers(3, size=len(blur))
    odds = np.exp(
        3 * (np.eye(3)[truth] * 3 / (1 + np.exp(blur))[:, None] + rng.normal(size=(len(blur), 3)))
    )
    return pd.DataFrame(odds / odds.sum(axis=1, keepdims=True), columns=ANIMALS), ANIMALS[truth]


old_blur, new_blur = rng.normal(-1.5, 1, (3000, 1)), rng.normal(-0.5, 1, (3000, 1))
(old, old_truth), (new, new_truth) = service(old_blur[:, 0]), service(new_blur[:, 0])

model = cn.InductiveClassifier("precomputed").calibrate(old, old_truth)
print(new.head(4).round(2).join(model.predict_frame(new.head(4), event={"cat", "dog"}).round(3)))
print(
    f"\ncoverage on blurrier pictures: {model.predict_region(new).contains(new_truth).mean():.1%}"
)

# The new pictures are not like the old, but their blur is known without any labels.
ratio = cn.DensityRatio().fit(old_blur, new_blur)
model.calibrate(old, old_truth, weights=ratio(old_blur))
print(
    "with weights for the shift:"
    f" {model.predict_region(new, weights=ratio(new_blur)).contains(new_truth).mean():.1%}"
)

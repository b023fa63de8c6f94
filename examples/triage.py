"""Decide the clear cases, and pass the rest to a person.

The data is scikit-learn's breast cancer table.
"""

from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import consonant as cn

data = load_breast_cancer(as_frame=True)
X = data.data.filter(like="mean").iloc[:, :5]
y = data.target_names[data.target]
learner = make_pipeline(StandardScaler(), LogisticRegression())

# Calibrating by label makes the promise hold for the malignant cases on their own.
model = cn.InductiveClassifier(learner, mondrian=True, calibration_size=0.4, random_state=0)
print(cn.evaluate(model, X, y, alpha=0.04))

X_old, X_new, y_old, y_new = train_test_split(X, y, random_state=0)
contour = model.fit(X_old, y_old).predict_contour(X_new)
region = contour.region(0.04)
clear = region.size == 1
wrong = clear & ~region.contains(y_new)
print(f"\ndecided: {clear.sum()}, of which wrong: {wrong.sum()}; passed on: {(~clear).sum()}")

# With costs, each case gets the action whose worst loss over its set is least. The real loss
# exceeds that bound for at most 4% of cases, on average.
losses = {
    "discharge": {"benign": 0, "malignant": 20},
    "biopsy": {"benign": 4, "malignant": 0},
    "ask a person": {"benign": 1, "malignant": 1},
}
decisions = contour.decide(losses, alpha=0.04).to_frame()
real_loss = [losses[action][label] for action, label in zip(decisions["best"], y_new, strict=True)]
print(decisions.value_counts().to_string())
print(f"loss above its bound: {(real_loss > decisions['loss_bound']).mean():.1%}")

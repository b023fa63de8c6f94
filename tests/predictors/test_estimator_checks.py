import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.utils.estimator_checks import parametrize_with_checks

import consonant as cn

PREDICTORS = [
    cn.InductiveClassifier(LogisticRegression()),
    cn.InductiveRegressor(Ridge()),
    cn.CrossClassifier(LogisticRegression(), 2),
    cn.CrossRegressor(Ridge(), 2),
    cn.TransductiveClassifier(LogisticRegression()),
    cn.TransductiveRegressor(Ridge(), method="refit"),
]


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(PREDICTORS)
def test_scikit_learn_accepts_the_predictor(estimator, check):
    check(estimator)

import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.utils import estimator_checks

import consonant as cn
from consonant import nonconformity as nc

ESTIMATORS = [
    cn.InductiveClassifier(LogisticRegression()),
    cn.InductiveRegressor(Ridge()),
    cn.CrossClassifier(LogisticRegression(), 2),
    cn.CrossRegressor(Ridge(), 2),
    cn.TransductiveClassifier(LogisticRegression()),
    cn.TransductiveRegressor(Ridge(), method="refit"),
    cn.TransductiveRegressor(Ridge()),
    cn.TransductiveClassifier(nc.KNNDistance()),
    cn.VennAbersClassifier(LogisticRegression()),
    cn.VennAbersClassifier(LogisticRegression(), cv=2),
    cn.JointRegressor(Ridge()),
    nc.TableEncoder(),
    nc.TableEncoder(standardize=True),
]


@pytest.mark.filterwarnings("ignore")
@estimator_checks.parametrize_with_checks(ESTIMATORS)
def test_scikit_learn_accepts_the_estimator(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "check",
    [
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_set_output_transform_polars",
        "check_global_output_transform_pandas",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_get_feature_names_out_error",
    ],
)
def test_the_encoder_has_set_output(check):
    getattr(estimator_checks, check)("TableEncoder", nc.TableEncoder())

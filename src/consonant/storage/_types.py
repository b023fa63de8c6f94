"""The names that model files use. A name here is part of the format and never changes; the
class behind it may move or be renamed."""

from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC

from .. import nonconformity as nc
from .. import predictors
from ..nonconformity._error_forest import ErrorForest
from ..nonconformity._learners import OneLabel
from ..predictors._ranking import Ranking
from ._trees import TreeClassifier, TreeRegressor

# Stored as their parameters and their attributes that end in "_".
ESTIMATORS: dict[str, type] = {
    **{name: getattr(nc, name) for name in nc.__all__ if name != "Band"},
    **{name: getattr(predictors, name) for name in predictors.__all__ if name != "transduce"},
    "OneLabel": OneLabel,
    "ErrorForest": ErrorForest,
    "TreeClassifier": TreeClassifier,
    "TreeRegressor": TreeRegressor,
    # All that these learn is public arrays, which any later scikit-learn reads.
    "FrozenEstimator": FrozenEstimator,
    "LinearSVC": LinearSVC,
    "LogisticRegression": LogisticRegression,
    "Pipeline": Pipeline,
    "Ridge": Ridge,
}

# Stored as their fields.
RECORDS: dict[str, type] = {"Ranking": Ranking}

# What scikit-learn's own estimators hold, beyond the types that skops trusts itself.
TRUSTED = (
    "consonant.nonconformity.TableEncoder",
    "functools.partial",
    "numpy.dtype",
    "numpy.number",
    "pandas.Interval",
    "pandas._libs.interval.Interval",
    "sklearn.feature_selection._univariate_selection.chi2",
    "sklearn.feature_selection._univariate_selection.f_classif",
    "sklearn.feature_selection._univariate_selection.f_regression",
    "sklearn.metrics._scorer._PassthroughScorer",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.compose._column_transformer._RemainderColsList",
    "sklearn.compose._column_transformer.make_column_selector",
    "sklearn.ensemble._hist_gradient_boosting.binning._BinMapper",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.metrics._dist_metrics.ChebyshevDistance64",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.metrics._dist_metrics.ManhattanDistance64",
    "sklearn.metrics._dist_metrics.MinkowskiDistance64",
    "sklearn.neighbors._ball_tree.BallTree",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
    "sklearn.utils.validation.check_array",
    *(
        f"sklearn._loss.link.{name}"
        for name in ("IdentityLink", "Interval", "LogLink", "LogitLink", "MultinomialLogit")
    ),
    *(
        f"sklearn._loss.{prefix}{name}"
        for prefix in ("loss.", "_loss.Cy")
        for name in (
            "AbsoluteError",
            "HalfBinomialLoss",
            "HalfGammaLoss",
            "HalfMultinomialLoss",
            "HalfPoissonLoss",
            "HalfSquaredError",
            "HuberLoss",
            "PinballLoss",
        )
    ),
    *(
        f"sklearn.model_selection._split.{name}"
        for name in (
            "GroupKFold",
            "KFold",
            "LeaveOneGroupOut",
            "LeaveOneOut",
            "PredefinedSplit",
            "StratifiedGroupKFold",
            "StratifiedKFold",
        )
    ),
    *(
        f"sklearn.gaussian_process.kernels.{name}"
        for name in (
            "ConstantKernel",
            "DotProduct",
            "Matern",
            "Product",
            "RBF",
            "Sum",
            "WhiteKernel",
        )
    ),
)

# Inside a user's ColumnTransformer it goes through skops, which records the module.
nc.TableEncoder.__module__ = "consonant.nonconformity"

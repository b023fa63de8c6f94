"""Nonconformity scores. They know nothing of ranks or levels."""

from ._abs_error import AbsError
from ._abs_error_knn import AbsErrorKNN
from ._abs_error_normalized import AbsErrorNormalized
from ._adaptive_sets import APS, RAPS
from ._avg_error_knn import AvgErrorKNN
from ._bag_scores import InverseFrequency, MeanDistance
from ._base import ClassNC, RegrNC, Score
from ._cqr import CQR
from ._encoder import TableEncoder
from ._error_model import ErrorModelNC
from ._forest_spread import AbsErrorRF, ExperimentalNC
from ._knn_distance import KNNDistance
from ._knn_fraction import KNNFraction
from ._local_models import LOOClassNC, LOORegrNC
from ._model_based import ClassModelNC, RegrModelNC
from ._neighbours import ClassNearestNeighboursNC, NearestNeighbours, RegrNearestNeighboursNC
from ._probability import InverseProbability, ProbabilityMargin
from ._scaled_error import ScaledError
from ._summaries import Band
from ._svm_distance import SVMDistance
from ._tie_break import TieBreak

__all__ = [
    "APS",
    "CQR",
    "RAPS",
    "AbsError",
    "AbsErrorKNN",
    "AbsErrorNormalized",
    "AbsErrorRF",
    "AvgErrorKNN",
    "Band",
    "ClassModelNC",
    "ClassNC",
    "ClassNearestNeighboursNC",
    "ErrorModelNC",
    "ExperimentalNC",
    "InverseFrequency",
    "InverseProbability",
    "KNNDistance",
    "KNNFraction",
    "LOOClassNC",
    "LOORegrNC",
    "MeanDistance",
    "NearestNeighbours",
    "ProbabilityMargin",
    "RegrModelNC",
    "RegrNC",
    "RegrNearestNeighboursNC",
    "SVMDistance",
    "ScaledError",
    "Score",
    "TableEncoder",
    "TieBreak",
]

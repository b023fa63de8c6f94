"""Awkward tables, the preprocessing that people put before a learner, and plain refitting."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MinMaxScaler,
    OneHotEncoder,
    PolynomialFeatures,
    StandardScaler,
)

from consonant.nonconformity import TableEncoder
from consonant.predictors.transductive.engines import Exact

NUMBERS = ["wide", "whole", "gappy", "constant"]
TEXT = ["town", "kind"]
N_NEW = 7


def awkward_table(n, seed):
    """n old rows with their outcomes, and new rows.

    The new rows are: two plain ones, a repeat of an old one, one far off, one with an unseen
    category, one with gaps, and one that breaks a constant column.
    """
    rng = np.random.default_rng(seed)
    size = n + N_NEW
    table = pd.DataFrame(
        {
            "wide": 1000 + 100 * rng.standard_t(3, size),
            "whole": rng.integers(0, 4, size).astype(float),
            "gappy": rng.normal(size=size).round(1),
            "constant": 0.1,
            "town": rng.choice(["Ely", "Rye", "Wem"], size, p=[0.7, 0.2, 0.1]).astype(object),
            "kind": rng.choice(["b", "c"], size).astype(object),
        }
    )
    y = (table["wide"] / 100 + table["gappy"] + rng.standard_t(3, size)).to_numpy()[:n]
    for column, share in [("gappy", 0.15), ("whole", 0.05), ("town", 0.05)]:
        table.loc[1 + np.flatnonzero(rng.random(n - 1) < share), column] = np.nan
    table.iloc[n // 2] = table.iloc[0]
    table.iloc[n + 2] = table.iloc[n - 1]
    table.loc[n + 3, ["wide", "gappy"]] = rng.choice([5, 50, 1e4]) * np.array([300, -3])
    table.loc[n + 4, rng.choice(TEXT)] = "Ash"
    table.loc[n + 5, ["wide", "gappy", "town"]] = np.nan
    table.loc[n + 6, "constant"] = 0.3
    return table[:n], y, table[n:]


def by_kind(for_numbers, for_text):
    return make_column_transformer((for_numbers, NUMBERS), (for_text, TEXT))


def numbers_only(*steps):
    return make_column_transformer((make_pipeline(*steps), NUMBERS))


PREPROCESSING = {
    "encoder": TableEncoder(),
    "standardizing encoder": TableEncoder(standardize=True),
    "encoder, then scaler": make_pipeline(TableEncoder(), StandardScaler()),
    "mean, then scaler": by_kind(
        make_pipeline(SimpleImputer(), StandardScaler()), OneHotEncoder(handle_unknown="ignore")
    ),
    "median, then range": by_kind(
        make_pipeline(SimpleImputer(strategy="median"), MinMaxScaler((-1, 2))),
        make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(drop="first")),
    ),
    "scaler, then constant": make_column_transformer(
        (OneHotEncoder(), make_column_selector(dtype_exclude="number")),
        remainder=make_pipeline(StandardScaler(), SimpleImputer(strategy="constant", fill_value=2)),
    ),
    "scaled indicators": make_pipeline(
        by_kind(SimpleImputer(strategy="median"), OneHotEncoder(drop="if_binary")),
        StandardScaler(with_mean=False),
    ),
    "two scalers": numbers_only(MinMaxScaler(), SimpleImputer(), StandardScaler(with_std=False)),
    "fixed steps first": numbers_only(
        SimpleImputer(strategy="constant"),
        FunctionTransformer(np.arcsinh),
        PolynomialFeatures(include_bias=False),
        StandardScaler(),
    ),
}


def features_with(transformer, X, row):
    """Of the old rows and then the new one, from a fit on them all."""
    features = clone(transformer).fit_transform(pd.concat([X, row], ignore_index=True))
    return features.toarray() if sparse.issparse(features) else features


def share_as_strange(scores, is_in_bag=True):
    """The last score is the candidate's."""
    in_bag = scores[np.append(np.broadcast_to(is_in_bag, len(scores) - 1), True)]
    return np.mean(in_bag >= scores[-1] * (1 - 1e-10) - 1e-14)


def count_set_ups(monkeypatch):
    """A list that grows by one whenever a new row needs an engine of its own."""
    rows = []
    engine_for = Exact._engine_for

    def counted(route, row):
        rows.append(row)
        return engine_for(route, row)

    monkeypatch.setattr(Exact, "_engine_for", counted)
    return rows

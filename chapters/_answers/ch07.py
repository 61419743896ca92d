"""What the exercises of chapter 7 expect."""

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from sklearn.metrics import pairwise_distances_argmin
from sklearn.neighbors import NearestCentroid

from cotrain.codes import make_code

from .tasks import Function, Value


def survived_mistakes() -> Value:
    return Value(
        11,
        "a whole number",
        mistakes={
            "A tie does not count: the true class must be the only nearest one.": 15,
            "That is the number of mistakes that it does not survive.": 4,
        },
    )


def too_many_wrong_bits() -> Value:
    wrong_bits = stats.binom(15, 0.1)
    return Value(
        wrong_bits.sf(3),
        "a probability",
        mistakes={
            "Half the distance in wrong bits can already give a tie.": wrong_bits.sf(4),
            "That is the chance that the code is sure to be right.": wrong_bits.cdf(3),
        },
        hint="Find the code's minimum distance first.",
    )


def _classify(code: NDArray, X: NDArray, y: NDArray, X_new: NDArray) -> NDArray:
    said = np.column_stack([NearestCentroid().fit(X, bits[y]).predict(X_new) for bits in code.T])
    return pairwise_distances_argmin(said, code, metric="hamming")


def classify() -> Function:
    rng, cases = np.random.default_rng(0), []
    for n_classes, n_columns in [(4, 7), (5, 9), (6, 12)]:
        centres, y = rng.normal(size=(n_classes, 4)), np.arange(8 * n_classes) % n_classes
        cases.append(
            (make_code(n_classes, n_columns), rng.normal(centres[y]), y, rng.normal(centres[y]))
        )
    return Function(
        _classify,
        cases,
        "a function classify(code, X, y, X_new) that returns a class for each new row",
        mistakes={
            "That takes the nearest class mean, and never uses the code.": (
                lambda code, X, y, X_new: NearestCentroid().fit(X, y).predict(X_new)
            )
        },
        hint="In column j, a training row of class c is on the side code[c, j].",
    )

"""What the exercises of chapter 3 expect."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from sklearn.semi_supervised import LabelSpreading

from .tasks import Function, Value


def spreading_limit(X: NDArray, y: NDArray) -> Value:
    model = LabelSpreading(gamma=4, alpha=0.99, max_iter=5000, tol=1e-8).fit(X, y)
    return Value(
        model.label_distributions_,
        "an array with a row per point and a column per class",
        hint="Clear the diagonal of W before you sum its rows, and scale the rows of F last.",
    )


def outvote() -> Value:
    return Value(
        80,  # the chapter's points are seeded, and no parameter changes them
        "a multiple of 10",
        mistakes={"Do not count the four points that were labeled from the start.": 84},
        hint="The revealed labels go into rows 4 to 4 + n, and EM still gets all the points.",
    )


def nearest_first() -> Function:
    rng, cases = np.random.default_rng(0), []
    for n, d, n_classes in [(12, 1, 2), (40, 2, 2), (50, 3, 3)]:
        y = np.append(np.arange(n_classes), np.full(n - n_classes, -1))
        cases.append((rng.normal(size=(n, d)), rng.permutation(y)))
    return Function(
        _nearest_first,
        cases,
        "a function nearest_first(X, y) that returns a label for every row",
        mistakes={
            "Those are the nearest given labels. Let points with a pseudo-label teach too.": (
                lambda X, y: y[y >= 0][cdist(X, X[y >= 0]).argmin(axis=1)]
            )
        },
        hint="Label one point a round: the closest to a labeled one, not the next in order.",
    )


def _nearest_first(X: NDArray, y: NDArray) -> NDArray:
    while (hidden := np.flatnonzero(y < 0)).size:
        distances = cdist(X[hidden], X[y >= 0])
        row = distances.min(axis=1).argmin()
        y[hidden[row]] = y[y >= 0][distances[row].argmin()]
    return y

"""What the exercises of chapter 11 expect."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import rbf_kernel

from cotrain.bags import BagGraph, laplacian

from .tasks import Condition, Function, Value


def roughness() -> Value:
    return Value(
        17,
        "a number",
        mistakes={
            "Each edge counts once; the factor 1/2 is there for that.": 34,
            "Multiply each squared difference by its edge's weight.": 14,
        },
        hint="There are three edges. Square the difference across each.",
    )


def _rescaled(gram: NDArray, met: NDArray, power: float, degree: float | None = None) -> NDArray:
    # cdist gives the share H/K of the concepts, and so σ is 1/2.
    weights = np.exp(-2 * cdist(met, met, "hamming") ** 2) - np.eye(len(met))
    penalty = laplacian(weights / (degree or weights.sum(axis=1).mean()), power)
    return gram @ np.linalg.inv(np.eye(len(gram)) + penalty @ gram)


def rescaled_kernel() -> Function:
    rng = np.random.default_rng(0)
    cases = [
        (rbf_kernel(rng.normal(size=(n_bags, 2))), rng.random((n_bags, n_concepts)) < 0.5, power)
        for n_bags, n_concepts, power in [(4, 3, 1), (9, 5, 1.5), (12, 8, 5)]
    ]
    return Function(
        _rescaled,
        cases,
        "a function that returns a square matrix, with a row for each bag",
        mistakes={"Divide the weights by the mean degree.": partial(_rescaled, degree=1)},
        hint="A bag has no edge to itself, and the power acts on the Laplacian's eigenvalues.",
    )


def rescue(accuracy: Callable[[BagGraph], float]) -> Condition:
    def fault(settings: Any) -> str | None:
        if not isinstance(settings, dict) or "distance" in settings:
            return "Give a dict of settings, and leave the distance as it is."
        reached = accuracy(BagGraph("concepts", random_state=0).set_params(**settings))
        if reached >= 0.95:
            return None
        return f"That gets {reached:.0%} right. How heavy is an edge between the two arcs?"

    return Condition(fault, 'a dict such as {"strength": 10}')

"""What the exercises of chapter 10 expect."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from cotrain.bags import set_kernel
from cotrain.bags.inputs import Bags

from .tasks import Function, Value


def norm() -> Value:
    return Value(
        np.sqrt(3),
        "a number",
        mistakes={
            "That is the squared norm.": 3.0,
            "That is the length of the coefficients. The kernel matters too.": np.sqrt(5),
            "The cross term comes twice, once on each side of the diagonal.": 2.0,
        },
        hint="Write down the 2 × 2 Gram matrix first.",
    )


def _ridge_scores(
    labeled: Bags, signs: NDArray, new: Bags, gamma: float, penalty: float, normalize: str = "mean"
) -> NDArray:
    kernel = partial(set_kernel, gamma=gamma, normalize=normalize)
    gram = kernel(labeled) + penalty * np.eye(len(labeled))
    return kernel(new, labeled) @ np.linalg.solve(gram, signs)


def mean_kernel_scores() -> Function:
    rng, cases = np.random.default_rng(0), []
    for n_labeled, width, gamma, penalty in [(4, 1, 1.0, 0.5), (9, 3, 0.3, 0.1), (6, 2, 0.1, 2.0)]:
        bags = [rng.normal(size=(rng.integers(1, 6), width)) for _ in range(n_labeled + 3)]
        signs = (-1.0) ** np.arange(n_labeled)
        cases.append((bags[:n_labeled], signs, bags[n_labeled:], gamma, penalty))
    return Function(
        _ridge_scores,
        cases,
        "a function that returns one score for each new bag",
        mistakes={
            "Divide by the number of pairs, not by the bags' own sums.": partial(
                _ridge_scores, normalize="cosine"
            ),
            "Return the scores, not their signs.": lambda *case: np.sign(_ridge_scores(*case)),
        },
        hint="The penalty goes on the diagonal of the labeled bags' Gram matrix only.",
    )


def merged(bags: Bags, gamma: float) -> Value:
    return Value(
        set_kernel([np.vstack(bags[:2])], bags, gamma=gamma)[0],
        "an array with one number per bag",
        hint="The merged bag's sum with itself includes the pairs across its two halves, twice.",
    )

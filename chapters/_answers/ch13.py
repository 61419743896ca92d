"""What the exercises of chapter 13 expect."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from .tasks import Function, Value


def short_cut() -> Value:
    return Value(
        [13 / 14, 11 / 14],
        "two numbers: the scores of B and of C",
        mistakes={
            "Those are the chances of meeting D first, but A has the label 1.": [1 / 14, 3 / 14],
            "You gave every edge the same weight.": [0.8, 0.6],
        },
        hint="C now has three neighbours, and the degree 5.",
    )


def _poisson_steps(W: NDArray, Y: NDArray, n_steps: int, centre: str = "labeled") -> NDArray:
    labeled = Y.any(axis=1, keepdims=True)
    mean = Y.sum(axis=0) / labeled.sum()
    sources = {"labeled": labeled * (Y - mean), "all": Y - mean, "none": Y}[centre]
    scores = np.zeros_like(Y)
    for _ in range(n_steps):
        scores = (sources + W @ scores) / W.sum(axis=1, keepdims=True)
    return scores


def poisson_by_steps() -> Function:
    rng, cases = np.random.default_rng(0), []
    for n, labels, n_steps in [(6, [0, 1], 1), (9, [0, 0, 1], 4), (14, [2, 0, 1, 2, 2], 25)]:
        weights = np.triu(rng.random((n, n)) ** 4, 1)
        Y = np.zeros((n, max(labels) + 1))
        Y[rng.permutation(n)[: len(labels)], labels] = 1
        cases.append((weights + weights.T, Y, n_steps))
    return Function(
        _poisson_steps,
        cases,
        "a function poisson_by_steps(W, Y, n_steps) that returns scores in the shape of Y",
        mistakes={
            "The sources must sum to 0. Subtract the mean of the labeled rows.": partial(
                _poisson_steps, centre="none"
            ),
            "An unlabeled row has no source, so its row of B stays 0.": partial(
                _poisson_steps, centre="all"
            ),
        },
        hint="After one step, F is B with each row divided by its degree.",
    )


def by_class_mass() -> Function:
    rng = np.random.default_rng(0)
    cases = [
        (rng.dirichlet(levels, size=40), np.array(priors))
        for levels, priors in [([12, 6], [0.45, 0.55]), ([4, 9, 6], [0.4, 0.25, 0.35])]
    ]
    return Function(
        lambda F, priors: (F / F.mean(axis=0) * priors).argmax(axis=1),
        cases,
        "a function by_class_mass(F, priors) that returns one class for each row",
        mistakes={
            "That makes the classes equal. Use the priors.": lambda F, priors: (
                F / F.mean(axis=0)
            ).argmax(axis=1),
            "Divide each column by its mean first.": lambda F, priors: (F * priors).argmax(axis=1),
        },
    )

"""What the exercises of chapter 14 expect."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.neighbors import NearestCentroid

from .tasks import Condition, Function, Value


def left_out_value() -> Value:
    return Value(
        0.5,
        "a number",
        mistakes={"That is what the other rows supplied. Now rescale it.": 0.3},
        hint="The fitted value is the row's own vote plus the votes of the others.",
    )


def rows_to_read() -> Value:
    return Value(
        149,
        "a whole number",
        mistakes={
            "That many rows hold one member on average, but often hold none.": 50,
            "Round upwards: that many fall just short.": 148,
        },
        hint="Write down the chance that n rows all miss the class.",
    )


def by_centres() -> Function:
    rng = np.random.default_rng(0)
    shapes = [(6, 2, 2), (15, 4, 3), (30, 7, 5)]
    cases = [(rng.normal(size=(n, d)), rng.dirichlet(np.ones(k), n)) for n, d, k in shapes]

    def left_out(Z: NDArray, Q: NDArray) -> NDArray:
        others = ~np.eye(len(Z), dtype=bool)
        return np.array([Z[i] @ Z[o].T @ Q[o] / Q[o].sum(axis=0) for i, o in enumerate(others)])

    return Function(
        left_out,
        cases,
        "a function by_centres(Z, Q) that returns an array of the shape of Q",
        mistakes={
            "Each row is still part of the centres that judge it.": (
                lambda Z, Q: Z @ Z.T @ Q / Q.sum(axis=0)
            ),
            "Take the row out of the total weight too.": (
                lambda Z, Q: left_out(Z, Q) * (1 - Q / Q.sum(axis=0))
            ),
        },
        hint="Write it with a loop over the rows first.",
    )


def sort_pile() -> Condition:
    def fault(learner: Any) -> str | None:
        rng, results = np.random.default_rng(0), []
        for n_classes in (2, 3, 4, 5):
            truth = rng.permutation(np.arange(150 * n_classes) % n_classes)
            Z = 2.6 * np.eye(40)[truth] + rng.normal(size=(len(truth), 40))
            y = np.full(len(truth), -1)
            for c in range(n_classes):
                y[np.flatnonzero(truth == c)[:3]] = c
            answer = learner(Z.copy(), y.copy())
            if answer is None:
                raise NotImplementedError
            if np.shape(answer) != y.shape:
                return "Return one class for each row, the labeled rows included."
            few, every = (NearestCentroid().fit(Z[k], truth[k]) for k in (y >= 0, slice(None)))
            guesses = answer, few.predict(Z), every.predict(Z)
            results.append([np.mean((guess == truth)[y < 0]) for guess in guesses])
        yours, alone, ceiling = np.mean(results, axis=0)
        if yours >= (alone + ceiling) / 2:
            return None
        return (
            f"It gets {yours:.0%} right. The labels alone give {alone:.0%}, and all labels "
            f"{ceiling:.0%}. Let the unlabeled rows move the classes' centres."
        )

    return Condition(fault, "a function sort_pile(Z, y) that returns a class for each row")

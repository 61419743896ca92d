"""What the exercises of chapter 17 expect."""

import numpy as np
from numpy.typing import NDArray

from .tasks import Function, Value


def first_accuracy() -> Value:
    return Value(
        0.9,
        "a fraction",
        mistakes={"That is the skill. Turn it into an accuracy.": 0.8},
        hint="First turn each rate of agreement r into m = 2r − 1.",
    )


def chance_of_one() -> Function:
    def by_bayes(guesses: NDArray, accuracies: NDArray) -> float:
        zero, one = (np.where(guesses == c, accuracies, 1 - accuracies).prod() for c in (0, 1))
        return one / (zero + one)

    rng = np.random.default_rng(0)
    return Function(
        by_bayes,
        [(rng.integers(2, size=n), rng.uniform(0.4, 0.95, n)) for n in (1, 2, 3, 5, 8)],
        "a function chance_of_one(guesses, accuracies) that returns a probability",
        mistakes={"That is the chance of class 0.": lambda g, p: 1 - by_bayes(g, p)},
        hint="How likely are these guesses if the class is 1, and how likely if it is 0?",
    )

"""What the exercises of chapter 15 expect."""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import normalize

from .tasks import Function, Value


def batch_loss() -> Value:
    first, second, third = -np.log([0.8, 0.1, 0.4])
    return Value(
        (first + third) / 3,
        "a number",
        mistakes={
            "Divide by all three images, also the one that is skipped.": (first + third) / 2,
            "That is the sum. Take the mean.": first + third,
            "One image is below the threshold.": (first + second + third) / 3,
            "The network can also be confident of class 0.": first / 3,
        },
        hint="The weak copy gives the pseudo-label, and the strong copy the probability.",
    )


def _sharpened(
    guess: NDArray, p: NDArray, temperature: float, threshold: float, late: bool = False
) -> NDArray:
    target = normalize(guess ** (1 / temperature), norm="l1")
    confidence = (target if late else guess).max(axis=1, keepdims=True)
    return (p - target) * (confidence >= threshold)


def sharpened_slope() -> Function:
    rng = np.random.default_rng(0)
    cases = [
        (*rng.dirichlet(np.full(n_classes, 0.5), size=(2, 12)), temperature, threshold)
        for n_classes, temperature, threshold in [(2, 0.5, 0.8), (3, 0.4, 0.7), (10, 1.0, 0.3)]
    ]
    return Function(
        _sharpened,
        cases,
        "a function sharpened_slope(guess, p, temperature, threshold) that returns an array",
        mistakes={
            "Apply the threshold before sharpening.": partial(_sharpened, late=True),
            "The power is 1/T, not T.": lambda guess, p, T, at: _sharpened(guess, p, 1 / T, at),
            "A guess below the threshold has the slope 0.": lambda guess, p, T, at: _sharpened(
                guess, p, T, 0
            ),
        },
        hint="The slope of the cross-entropy is p minus the target.",
    )


def align() -> Function:
    rng = np.random.default_rng(0)
    cases = [
        (rng.dirichlet(levels, size=8), np.array(priors))
        for levels, priors in [([3, 1], [0.5, 0.5]), ([1, 4, 2], [0.5, 0.2, 0.3])]
    ]
    return Function(
        lambda guess, priors: normalize(guess * priors / guess.mean(axis=0), norm="l1"),
        cases,
        "a function align(guess, priors) that returns probabilities in the shape of guess",
        mistakes={
            "Scale each row to sum to 1 at the end.": lambda guess, priors: (
                guess * priors / guess.mean(axis=0)
            ),
            "That makes the classes equal. Use the priors.": lambda guess, priors: normalize(
                guess / guess.mean(axis=0), norm="l1"
            ),
        },
    )

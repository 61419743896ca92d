"""What the exercises of chapter 1 expect."""

import math
from itertools import product

import numpy as np
from numpy.typing import NDArray

from cotrain.theory import Conjunction, consistent_sample_size

from .tasks import Function, Value


def exact_price() -> Value:
    least = math.ceil(math.log(0.001) / math.log(1 - 0.2))
    return Value(
        least,
        "a whole number",
        mistakes={
            "That is the theorem's m₀. Use the exact chance.": consistent_sample_size(
                1, 0.2, 0.001
            ),
            "At that size the chance is still just above δ. Round up.": least - 1,
        },
        hint="The learner fails when every example misses an interval of probability ε.",
    )


def survivors(x: NDArray, y: NDArray) -> Value:
    masks = product([False, True], repeat=x.shape[1])
    says = np.array([Conjunction(tuple(np.flatnonzero(mask)))(x) for mask in masks])
    return Value(
        int((says == y).all(axis=1).sum()),
        "a whole number",
        mistakes={"Negative examples must be rejected too.": says[:, y].all(axis=1).sum()},
        hint="Try every subset of the bits, and keep those that get all the labels right.",
    )


def box_learner() -> Function:
    rng, cases = np.random.default_rng(0), []
    for m, d, half_width in [(30, 1, 0.3), (60, 2, 0.3), (200, 3, 0.35), (5, 2, 0)]:
        x = rng.random((m, d))
        y = (abs(x - 0.5) < half_width).all(axis=1)
        # The sample is among the new points, so that some lie exactly on the limits.
        cases.append((x, y, np.vstack([x, rng.random((100, d))])))
    return Function(
        lambda x, y, new: _within_limits(x[y], new).all(axis=1),
        cases,
        "a function box_learner(x, y, x_new) that returns True or False for each row of x_new",
        mistakes={
            "Only the positive examples set the limits.": (
                lambda x, y, new: _within_limits(x, new).all(axis=1)
            ),
            "Every coordinate must be within its limits, not just one.": (
                lambda x, y, new: _within_limits(x[y], new).any(axis=1)
            ),
        },
        hint="The limits belong to the box, and one sample has no positive example.",
    )


def _within_limits(points: NDArray, new: NDArray) -> NDArray:
    lower, upper = points.min(axis=0, initial=np.inf), points.max(axis=0, initial=-np.inf)
    return (lower <= new) & (new <= upper)

"""Chapter 18: how many, and how sure."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from .tasks import Function, Value


def adjusted_count() -> Value:
    return Value(
        (0.11 - 0.05) / (0.8 - 0.05),
        "a share from 0 to 1",
        mistakes={
            "That makes up for the missed spam, but not for the false alarms.": 0.11 / 0.8,
            "Only the mail that is no spam can give a false alarm.": (0.11 - 0.05) / 0.8,
        },
        hint="Write the flagged part in terms of the unknown share, and solve for it.",
    )


def worth() -> Value:
    return Value(
        round(90 / (1 - 0.8**2)),
        "a whole number of labels",
        mistakes={"The variance falls with the square of the correlation.": round(90 / (1 - 0.8))},
        hint="By what factor does the best weight shrink the variance?",
    )


def sets_by_class() -> Function:
    def reference(
        chances: NDArray, calibration: NDArray, labels: NDArray, alpha: float, new_rows: int = 1
    ) -> NDArray:
        limits = []
        for number in range(chances.shape[1]):
            scores = [*np.sort(1 - calibration[labels == number, number]), np.inf]
            limits.append(scores[int(np.ceil((len(scores) - 1 + new_rows) * (1 - alpha))) - 1])
        return 1 - chances <= np.array(limits)

    rng = np.random.default_rng(0)
    cases = [
        (*rng.dirichlet(np.ones(3), (2, 40)), rng.permutation(np.repeat(range(3), sizes)), alpha)
        for sizes, alpha in [((12, 12, 16), 0.25), ((5, 15, 20), 0.1)]
    ]
    return Function(
        reference,
        cases,
        "a function that returns a boolean array with the shape of chances",
        mistakes={"The rank counts the new row too: m + 1, not m.": partial(reference, new_rows=0)},
        hint="Column c depends only on the calibration rows whose label is c. With too few of "
        "them, its threshold is infinite.",
    )

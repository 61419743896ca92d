"""Chapter 12: your own data."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .tasks import Condition, Function, Value


def clean_record() -> Value:
    def least(risk: float) -> int:
        return int(np.ceil(np.log(risk) / np.log(0.95)))

    return Value(
        least(0.025),
        "a whole number of labels",
        mistakes={
            "Each end of a 95% interval may be wrong with a chance of 2.5%, not 5%.": least(0.05),
            "With that many, the lower end is still just below 95%. Round up.": least(0.025) - 1,
        },
        hint="What is the chance of n right answers in a row if the accuracy is exactly 95%?",
    )


def recall_and_precision() -> Function:
    def reference(truth: NDArray, answers: NDArray, name: str) -> tuple[float, float]:
        found = np.sum((truth == name) & (answers == name))
        return found / np.sum(truth == name), found / np.sum(answers == name)

    rng = np.random.default_rng(0)
    cases = [
        (rng.choice(["a", "b", "c"], n, p=[0.6, 0.3, 0.1]), rng.choice(["a", "b", "c"], n), name)
        for n, name in [(30, "a"), (60, "b"), (90, "c")]
    ]
    return Function(
        reference,
        cases,
        "a function that returns the pair (recall, precision), each from 0 to 1",
        mistakes={"The two are swapped.": lambda *case: reference(*case)[::-1]},
        hint="Both count the rows that are of the class and were given it. They differ in what "
        "they divide by.",
    )


def deal_groups() -> Condition:
    def fault(deal: Callable[..., Any]) -> str | None:
        rng = np.random.default_rng(0)
        for n_groups, n_folds in [(12, 3), (23, 5), (10, 2)]:
            numbers = rng.permutation(np.arange(n_groups).repeat(rng.integers(1, 6, n_groups)))
            names = rng.choice(1000, n_groups, replace=False)
            classes = rng.integers(2, size=n_groups)
            answer = deal(classes[numbers], names[numbers], n_folds)
            if answer is None:
                raise NotImplementedError
            folds = np.asarray(answer)
            if folds.shape != numbers.shape or not np.isin(folds, range(n_folds)).all():
                return "Return one number for each row, from 0 to n_folds - 1."
            of_group = folds[np.unique(numbers, return_index=True)[1]].astype(int)
            if (folds != of_group[numbers]).any():
                return "The rows of one group ended up in different folds."
            for label in (0, 1):
                if np.ptp(np.bincount(of_group[classes == label], minlength=n_folds)) > 1:
                    return "The groups of one class are spread unevenly. Deal class by class."
        return None

    return Condition(fault, "a function that returns an array with each row's fold")

"""What the exercises of chapter 4 expect."""

from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cotrain import theory
from cotrain.theory import Threshold

from .tasks import Condition, Function, Value


def cut(seen: NDArray) -> Value:
    weight = theory.cut_weight(seen, *(np.arange(size) < 4 for size in seen.shape))
    return Value(
        1 - weight,
        "a number between 0 and 1",
        mistakes={"That is the weight of the cut, the chance that the views disagree.": weight},
        hint="Count the solid edges whose two ends get the same class.",
    )


def labels_needed(group: NDArray) -> Value:
    least = [
        int(np.argmax(theory.undecided(masses, np.arange(2000)) <= 0.05))
        for masses in (np.ones(len(group)), np.bincount(group))
    ]
    return Value(
        least,
        "two whole numbers: with one view, and with the graph",
        mistakes={"Those leave just over 5% undecided.": [m - 1 for m in least]},
        hint="Use the rote learner's curve. The components are not equally likely.",
    )


def teach_back() -> Condition:
    def fault(answer: Any) -> str | None:
        if not callable(answer) or isinstance(answer, Threshold):
            return "Give the function itself, which must work for any hidden target."
        rng = np.random.default_rng(0)
        for first, second, weak in [(0.45, 0.8, 0.15), (0.7, 0.3, 0.9), (0.35, 0.55, 0.6)]:
            x1, place = rng.random((2, 10_000))
            x2 = np.where(x1 >= first, second + (1 - second) * place, second * place)
            found = answer(Threshold(weak), x1, x2)
            if found is None:
                raise NotImplementedError  # reported as not answered yet
            found = Threshold(float(found)) if isinstance(found, Real) else found
            if not isinstance(found, Threshold):
                return f"It returns a {type(found).__name__}, not a Threshold."
            if found.error(Threshold(first)) <= 0.02:
                continue
            if found.error(Threshold(second)) <= 0.02:
                return "That is the second view's threshold. Let it teach in turn."
            return "The error is above 2%. A view can learn only from the other view's labels."
        return None

    return Condition(fault, "a function teach_back(weak, x1, x2) that returns a Threshold")


def rote_co_training() -> Function:
    rng, cases = np.random.default_rng(0), []
    for sizes in [(6, 5), (15, 20), (30, 30)]:
        # Values join only within their group. Groups 0 and 1 get a label each, and group 2 none.
        first, second = (np.arange(size) % 3 for size in sizes)
        edges = (first[:, None] == second) & (rng.random(sizes) < 7 / max(sizes))
        left, right = (np.full(size, -1) for size in sizes)
        left[0], right[1] = 0, 1
        cases.append((edges, left, right))
    return Function(
        _rote,
        cases,
        "a function rote_co_training(edges, left, right) that returns two arrays of labels",
        mistakes={"That is one round. Go on until nothing changes.": partial(_rote, last=1)},
        hint="Both views teach, 0 is a label like 1, and a value that none reaches keeps -1.",
    )


def _rote(
    edges: NDArray, left: NDArray, right: NDArray, last: float = np.inf
) -> tuple[NDArray, NDArray]:
    for label in (0, 1):
        rounds = theory.spread_labels(edges, left == label, right == label)
        for side, reached in zip((left, right), rounds, strict=True):
            side[(reached >= 0) & (reached <= last)] = label
    return left, right

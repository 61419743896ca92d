"""What the exercises of chapter 16 expect."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cotrain.experiments.co_testing import choose_queries

from .tasks import Condition, Function, Value

_MOST_QUERIES = 15


def both_wrong() -> Value:
    return Value(
        0.09,
        "a fraction",
        mistakes={
            "That assumes independent errors, which would disagree more often.": 0.02,
            "A shared mistake counts in both error rates.": 0.18,
        },
        hint="Add the two error rates. How often does that count each kind of example?",
    )


def aggressive() -> Function:
    rng = np.random.default_rng(0)
    cases = [(3 * rng.normal(size=(2, n)), rng.random(n) < 0.5) for n in (20, 30, 50, 80, 200)]

    def by(rule: str) -> Callable[[NDArray, NDArray], int]:
        return lambda odds, known: int(choose_queries(odds, known, 1, rule)[0])

    return Function(
        by("aggressive"),
        cases,
        "a function aggressive(odds, known) that returns one position",
        mistakes={
            "That is the conservative rule.": by("conservative"),
            "Do not ask about an example that has a label.": (
                lambda odds, known: by("aggressive")(odds, np.zeros_like(known))
            ),
        },
        hint="Among the unlabeled contention points, look at the less confident view.",
    )


def label_all() -> Condition:
    def fault(learner: Any) -> str | None:
        rng = np.random.default_rng(0)
        faults = (_fault_of_asking(learner, prior, rng) for prior in (0.5, 0.1, 0.83, 0.35))
        return next(filter(None, faults), None)

    return Condition(fault, "a function label_all(first, second, ask) that returns 2,000 labels")


def _fault_of_asking(learner: Any, prior: float, rng: np.random.Generator) -> str | None:
    truth, asked = (rng.random(2000) < prior).astype(int), []
    # The classes meet with no gap, which would give the threshold away.
    first, second = (
        rng.normal() + np.where(truth, prior, prior - 1) * rng.random(len(truth)) for _ in range(2)
    )

    def ask(i: int) -> int:
        asked.append(np.size(truth[i]))
        return truth[i]

    answer = learner(first, second, ask)
    if answer is None:
        raise NotImplementedError
    if sum(asked) > _MOST_QUERIES:
        return f"It asked for {sum(asked)} labels. Make each answer halve the examples in doubt."
    if np.shape(answer) != truth.shape:
        return "Return one label for each example."
    wrong = np.sum(answer != truth)
    return f"{wrong} labels are wrong. Ask until no example is in doubt." if wrong else None


def subtract() -> Value:
    return Value(
        (0.5, 1 / 3),
        "a pair of numbers",
        mistakes={"Only four pages in five share what the courses leave over.": (0.4, 1 / 3)},
        hint="For the second number, ask at which prior the first would be zero.",
    )

"""Answers to the exercises of chapter 8."""

from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.datasets import make_moons
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid

from cotrain.learners.tritraining import judge_update

from .tasks import Function, Value


def rule_by_hand() -> Value:
    errors = map(Fraction, ["0.01", "0.05", "0.099", "0.1"])
    return Value(
        [judge_update(error, 300, Fraction("0.1"), 40)[1] for error in errors],
        "a list of four whole numbers",
        mistakes={
            "The wrong rows must be fewer than last time, not as many.": [300, 80, 0, 0],
            "A member must take more rows than last time, or none.": [300, 79, 40, 0],
        },
        hint="For each e, find the largest s with e·s < 4, and compare it with 40 and with 300.",
    )


def wrong_pseudo_labels(model: Any, truth: NDArray) -> Value:
    differs = model.transduction_ != truth
    return Value(
        int(np.sum(differs & (model.labeled_iter_ > 0))),
        "a whole number",
        mistakes={"Leave out the rows that never got a pseudo-label.": int(differs.sum())},
        hint="A row got a pseudo-label if its labeled_iter_ is above 0.",
    )


def _teach(
    classifiers: list[Any],
    X: NDArray,
    y: NDArray,
    n_rounds: int,
    *,
    must_disagree: bool = True,
    at_once: bool = True,
) -> NDArray:
    def vote(classifier: Any, labels: NDArray) -> NDArray:
        return clone(classifier).fit(X[labels != -1], labels[labels != -1]).predict(X)

    votes = np.array([vote(classifier, y) for classifier in classifiers])
    for _ in range(n_rounds):
        old = votes.copy() if at_once else votes
        for i, classifier in enumerate(classifiers):
            is_taught = (y == -1) & (old[i - 1] == old[i - 2])
            if must_disagree:
                is_taught &= old[i] != old[i - 1]
            votes[i] = vote(classifier, np.where(is_taught, old[i - 1], y))
    return votes


def with_disagreement() -> Function:
    classifiers, cases = [NearestCentroid(), GaussianNB(), KNeighborsClassifier(1)], []
    for seed, n_rounds in enumerate([1, 2, 3, 0]):
        X, truth = make_moons(80, noise=0.3, random_state=seed)
        cases.append((classifiers, X, np.where(np.arange(80) < 14, truth, -1), n_rounds))
    return Function(
        _teach,
        cases,
        "a function of (classifiers, X, y, n_rounds) that returns an array of shape (3, rows)",
        mistakes={
            "Teach only the rows on which the pupil disagrees with its teachers.": partial(
                _teach, must_disagree=False
            ),
            "Within a round, all three must be taught from the same old votes.": partial(
                _teach, at_once=False
            ),
        },
        hint="Each round's pseudo-labels replace the last round's, and true labels never change.",
    )

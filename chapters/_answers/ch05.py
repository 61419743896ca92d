"""What the exercises of chapter 5 expect."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.naive_bayes import MultinomialNB
from sklearn.utils import Bunch

from cotrain.experiments import web_pages
from cotrain.learners.cotraining import surest_rows

from .tasks import Condition, Function, Value


def added_labels(model: Any) -> Value:
    is_course = model.transduction_ == 1
    return Value(
        int(np.sum(is_course & (model.labeled_iter_ > 0))),
        "a whole number",
        mistakes={
            "That includes the course pages that came labeled.": int(is_course.sum()),
            "That counts the added pages of both classes.": int(np.sum(model.labeled_iter_ > 0)),
        },
    )


def _votes(totals: NDArray) -> NDArray:
    log_0, log_1 = MultinomialNB().fit(totals, [0, 1]).feature_log_prob_
    return log_1 - log_0


def word_votes() -> Function:
    rng = np.random.default_rng(0)
    return Function(
        _votes,
        [(rng.integers(9, size=(2, n_words)),) for n_words in (3, 8, 20)],
        "a function word_votes(totals) that returns an array with one vote per word",
        mistakes={
            "Divide each class's counts by N + V.": lambda t: np.log((t[1] + 1) / (t[0] + 1))
        },
        hint="Add 1 to each count, and the number of words to each class's total.",
    )


def _one_round(odds: NDArray, p: int, n: int, fill_quota: bool = False) -> list[int]:
    picks = surest_rows(np.stack([np.zeros_like(odds), odds], axis=2), [n, p], fill_quota)
    return [picks.get(page, -1) for page in range(odds.shape[1])]


def one_round() -> Function:
    rng = np.random.default_rng(0)
    shapes = [(0, 6, 2, 2), (0, 12, 1, 3), (-1.5, 9, 3, 2), (1.5, 9, 2, 3), (0, 8, 3, 3)]
    return Function(
        _one_round,
        [(rng.normal(centre, size=(2, size)), p, n) for centre, size, p, n in shapes],
        "a function one_round(odds, p, n) that returns 1, 0 or -1 for each page",
        mistakes={
            "A view may not label against its own prediction.": partial(
                _one_round, fill_quota=True
            ),
            "p is for class 1, and n for class 0.": lambda odds, p, n: _one_round(odds, n, p),
        },
        hint="Where two views pick one page, keep the label of the surer.",
    )


def better_ratio(web: Bunch) -> Condition:
    def fault(answer: Any) -> str | None:
        if not isinstance(answer, Mapping) or set(answer) != {0, 1}:
            return "Give a number of pages for each of the classes 1 and 0."
        quotas = {"even": {1: 1, 0: 1}, "yours": answer}
        settings = {name: {"n_per_class": quota} for name, quota in quotas.items()}
        rows = web_pages.run(web, seeds=range(10), n_labeled={1: 6, 0: 6}, settings=settings)
        error = rows.query("view == 'combined'").groupby("method")["error"].mean()
        if error["yours"] <= 2 / 3 * error["even"]:
            return None
        return (
            f"Yours gives {error['yours']:.1f}% error, and p = n = 1 gives {error['even']:.1f}%. "
            "How common are courses among the unlabeled pages?"
        )

    return Condition(fault, "a dict from class to number, such as {1: 1, 0: 1}")

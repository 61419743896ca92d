"""Muslea, Minton and Knoblock's co-testing and Co-EMT: ask about pages that split the views."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.naive_bayes import MultinomialNB
from sklearn.utils import Bunch

from cotrain import CoEMClassifier
from cotrain._utils.checks import check_choice
from cotrain.evaluation import Split, few_label_split
from cotrain.experiments.trial import NATURAL, Rows, Trial, run_trials
from cotrain.labels import UNLABELED
from cotrain.text import WordCounter, default_word_filter

N_LABELED = {1: 1, 0: 3}
BATCH = 2  # questions between two trainings
RULES = ("random", "naive", "aggressive", "conservative", "uncertainty")
_PLAIN = {"estimator": MultinomialNB(), "class_shares": None, "out_of_sample": False}
LEARNERS: dict[str, dict[str, Any]] = {
    "naive Bayes": _PLAIN | {"max_iter": 0},
    "plain co-EM": _PLAIN | {"max_iter": 7},
    "repaired co-EM": {},
}
METHODS = [("naive Bayes", rule) for rule in RULES] + [
    (learner, rule)
    for learner in ("plain co-EM", "repaired co-EM")
    for rule in ("random", "conservative")
]


def choose_queries(odds: NDArray, known: NDArray, n: int, rule: str) -> NDArray:
    """The ``n`` rows to ask about, given two views' log-odds of class 1, of shape (2, rows).

    The rules of co-testing put the contention points first, on which the views disagree.
    ``"aggressive"`` prefers those on which even the less sure view is sure, and ``"conservative"``
    those on which the two are equally sure. Ties go to the earlier row, so for ``"random"`` and
    ``"naive"`` the rows must come in a random order. ``"uncertainty"`` is the baseline that needs
    no views: it takes the rows of which their sum is least sure, whether they disagree or not.

    >>> odds, known = np.array([[3, 2, -4, 1], [1, -0.5, 6, -1]]), np.zeros(4, dtype=bool)
    >>> [int(choose_queries(odds, known, 1, rule)[0]) for rule in RULES]
    [0, 1, 2, 3, 3]
    """
    check_choice("rule", rule, RULES)
    odds = odds.round(8)  # equal pages must tie on every processor
    free = np.flatnonzero(~known)
    if rule == "random":
        return free[:n]
    if rule == "uncertainty":
        return free[abs(odds.sum(axis=0))[free].argsort(kind="stable")[:n]]
    preference = {
        "naive": np.zeros(len(known)),
        "aggressive": -abs(odds).min(axis=0),
        "conservative": abs(odds.sum(axis=0)),
    }[rule]
    agree = (odds[0] > 0) == (odds[1] > 0)
    return free[np.lexsort([preference[free], agree[free]])[:n]]


def draw_split(target: NDArray, seed: int) -> Split:
    """The test rows, the four first labels, and the other rows in a random order."""
    split = few_label_split(target, N_LABELED, random_state=seed)
    # The first labels are the earliest rows of their classes, which skews the rows next to them.
    return split._replace(unlabeled=np.random.default_rng(seed).permutation(split.unlabeled))


def run(
    corpus: Bunch,
    methods: Sequence[tuple[str, str]] = METHODS,
    *,
    seeds: Iterable[int] = range(30),
    budgets: Sequence[int] = (4, 8, 12, 16, 24, 32, 40),
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Test on a quarter of the pages, start from four labels, and ask for two more at a time.

    Parameters
    ----------
    corpus : Bunch
        From ``load_webkb`` or ``make_two_view_documents``.
    methods : list of (str, str)
        Each is one of ``LEARNERS`` and one of ``RULES``. Co-testing is naive Bayes with one of its
        three rules, and Co-EMT is the same with co-EM.
    seeds : list of int
        One split for each.
    budgets : list of int
        The numbers of labels at which to report. They must be even, and at least 4.
    n_jobs : int, optional
        The number of processes.

    Returns
    -------
    DataFrame
        A row per split, learner, rule and number of ``labels``. In per cent, ``error`` is the
        test error, and ``positive`` the labels that are of class 1. The rule ``all labels``
        labels every training page.
    """
    if any(budget < 4 or budget % BATCH for budget in budgets):
        raise ValueError(f"The budgets must be even numbers from 4 upwards, not {budgets}.")
    counts = [WordCounter().fit_transform(corpus.data[view]) for view in ("page", "links")]
    target = corpus.target

    def errors(seed: int) -> Rows:
        split = draw_split(target, seed)
        raw = Trial.of_words(counts, target, split, seed)
        weighted = Trial.of_words(counts, target, split, seed, default_word_filter())
        for learner, rule in [*methods, ("naive Bayes", "all labels")]:
            # The repaired learner weighs the words in its own way, from the training pages.
            trial = weighted if LEARNERS[learner] else raw
            y, stops = trial.few.copy(), budgets
            if rule == "all labels":
                y, stops = trial.truth, [len(y)]
            while True:
                known = y != UNLABELED
                model = trial.fit(CoEMClassifier(views=NATURAL, **LEARNERS[learner]), y)
                if known.sum() in stops:
                    keys = {"split": seed, "learner": learner, "rule": rule, "labels": known.sum()}
                    error = trial.error(model.predict(trial.test))
                    yield keys | {"error": error, "positive": 100 * y[known].mean()}
                if known.sum() >= max(stops):
                    break
                # Random questions do not depend on the learner, so they can be asked all at once.
                lacking = min(stop for stop in stops if stop > known.sum()) - known.sum()
                odds = model.view_log_odds(trial.train)[:, :, 1]
                asked = choose_queries(odds, known, lacking if rule == "random" else BATCH, rule)
                y[asked] = trial.truth[asked]

    return run_trials([errors], seeds, n_jobs)

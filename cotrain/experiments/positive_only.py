"""Learning from positive and unlabeled pages, after Denis, Laurent, Gilleron and Tommasi.

The two algorithms follow the paper's idea. Their smoothing and their rounds are our own.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import logit
from sklearn.naive_bayes import MultinomialNB
from sklearn.utils import Bunch

from cotrain.evaluation import few_label_split
from cotrain.experiments.trial import Rows, Trial, run_trials
from cotrain.text import WordCounter, default_word_filter


def positive_naive_bayes(X: Any, positive: NDArray, unlabeled: NDArray, prior: float) -> NDArray:
    """Each word's vote for class 1, from the rows of ``X`` that two masks select.

    The mean unlabeled row mixes the two classes' means, in the proportion ``prior``. Taking the
    positive part out of it leaves the mean negative row.

    >>> X = np.array([[4, 0], [4, 0], [0, 4]])
    >>> known = np.array([True, False, False])
    >>> np.exp(positive_naive_bayes(X, known, ~known, 0.5)).round(1).tolist()
    [5.0, 0.2]
    """
    if not 0 < prior < 1:
        raise ValueError(f"prior must lie strictly between 0 and 1, not {prior!r}.")
    if not (positive.any() and unlabeled.any()):
        raise ValueError("There must be a positive row and an unlabeled row.")
    of_positives, of_unlabeled = (X.T @ rows / rows.sum() for rows in (positive, unlabeled))
    of_negatives = np.maximum(of_unlabeled - prior * of_positives, 0) / (1 - prior)
    # Both classes count as equally many rows, so that smoothing blurs them alike.
    smoothed = positive.sum() * np.array([of_negatives, of_positives]) + 1
    chances = smoothed / smoothed.sum(axis=1, keepdims=True)
    return np.log(chances[1] / chances[0])


def positive_co_training(
    views: Sequence[Any], positive: NDArray, prior: float, n_rounds: int = 30
) -> list[NDArray]:
    """Each view's word votes, after rounds in which each view adds its surest positive row."""
    # The added rows stay among the unlabeled ones, whose class prior thus stays the same.
    unlabeled, positive = ~positive, positive.copy()
    for _ in range(n_rounds):
        for odds in [X @ positive_naive_bayes(X, positive, unlabeled, prior) for X in views]:
            positive[np.where(positive, -np.inf, odds.round(8)).argmax()] = True
    return [positive_naive_bayes(X, positive, unlabeled, prior) for X in views]


def run(
    corpus: Bunch,
    *,
    seeds: Iterable[int] = range(30),
    n_positives: Sequence[int] = (3, 10, 30),
    priors: Sequence[int] = (5, 10, 22, 35, 50),
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Test on a quarter of the pages, and label a few positive pages among the rest.

    Parameters
    ----------
    corpus : Bunch
        From ``load_webkb`` or ``make_two_view_documents``.
    seeds : list of int
        One split for each.
    n_positives : list of int
        The numbers of labeled pages to try.
    priors : list of int
        The class priors, in per cent, that the learners are told. WebKB's true one is 22.
    n_jobs : int, optional
        The number of processes.

    Returns
    -------
    DataFrame
        A row per split, number of ``positives``, ``prior`` and method, with the test ``error`` in
        per cent. Beside ``PNB`` and ``PNCT`` are two baselines, which are not told the prior:
        naive Bayes with ``the rest as negative``, and with ``all labels``.
    """
    counts = [WordCounter().fit_transform(corpus.data[view]) for view in ("page", "links")]
    target = corpus.target

    def errors(seed: int) -> Rows:
        for n in n_positives:
            split = few_label_split(target, {1: n}, random_state=seed)
            trial = Trial.of_words(counts, target, split, seed, default_word_filter())
            views, positive = [trial.train[:, view] for view in trial.views], trial.few == 1
            baselines = {
                method: ([_votes(X, y) for X in views], y.mean())
                for method, y in [("the rest as negative", positive), ("all labels", trial.truth)]
            }
            for per_cent in priors:
                prior = per_cent / 100
                models = baselines | {
                    "PNB": (positive_co_training(views, positive, prior, n_rounds=0), prior),
                    "PNCT": (positive_co_training(views, positive, prior), prior),
                }
                for method, (votes, assumed) in models.items():
                    odds = logit(assumed) + trial.test @ np.concatenate(votes)
                    keys = {"split": seed, "positives": n, "prior": per_cent, "method": method}
                    yield keys | {"error": trial.error(odds > 0)}

    return run_trials([errors], seeds, n_jobs)


def _votes(X: Any, y: NDArray) -> NDArray:
    """Each word's vote for class 1, in ordinary naive Bayes."""
    logs = MultinomialNB().fit(X, y).feature_log_prob_
    return logs[1] - logs[0]

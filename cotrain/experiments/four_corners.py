"""Nigam and Ghani's question: is it the two views that help, or the little-by-little labeling?"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.naive_bayes import MultinomialNB
from sklearn.utils import Bunch

from cotrain import CoEMClassifier, CoTrainingClassifier, EMNaiveBayesClassifier
from cotrain.evaluation import few_label_split
from cotrain.experiments.trial import NATURAL, Rows, Trial, run_trials
from cotrain.experiments.web_pages import MENDED
from cotrain.text import WordCounter

PROTOCOLS: dict[str, dict[str, Any]] = {
    "WebKB": {"n_labeled": {1: 3, 0: 9}, "test_share": 0.25},
    # Of 2,000 pairs, 6 are labeled and 1,000 unlabeled.
    "News 2x2": {"n_labeled": {1: 3, 0: 3}, "test_share": 0.497, "pair_anew": True},
}
# Error in per cent, from Nigam and Ghani (2000), at second hand.
PUBLISHED = {
    "WebKB": {"labels alone": 13.0, "co-training": 5.4, "all labels": 3.3},
    "News 2x2": {"labels alone": 34.0, "co-training": 3.7},
}


def _co_training(views: Any, max_iter: int | None = None) -> CoTrainingClassifier:
    return CoTrainingClassifier(
        MultinomialNB(), views=views, preprocessor="passthrough", pool_size=75, max_iter=max_iter
    )


def _co_em(views: Any) -> CoEMClassifier:
    plain: dict[str, Any] = {
        "preprocessor": "passthrough",
        "class_shares": None,
        "out_of_sample": False,
        "max_iter": 15,
    }
    return CoEMClassifier(MultinomialNB(), views=views, **plain)


CORNERS = {
    "labels alone": _co_training(NATURAL, 0),
    "co-training": _co_training(NATURAL),
    "co-EM": _co_em(NATURAL),
    # Two views of the same columns pick the same rows, which are added once.
    "self-training": _co_training([slice(None)] * 2),
    "EM": EMNaiveBayesClassifier(preprocessor="passthrough", max_iter=30),
    "all labels": _co_training(NATURAL, 0),
}
RANDOM_HALVES = {
    "co-training, random halves": _co_training("random"),
    "co-EM, random halves": _co_em("random"),
}
# Co-EM's repairs, added one at a time, and the package's co-training. All have default features.
REPAIRS = {
    "labels alone": CoEMClassifier(views=NATURAL, max_iter=0),
    "plain co-EM": CoEMClassifier(views=NATURAL, class_shares=None, out_of_sample=False),
    "+ labeled priors": CoEMClassifier(views=NATURAL, class_shares="labeled", out_of_sample=False),
    "+ out of sample": CoEMClassifier(views=NATURAL, class_shares="labeled"),
    "default co-EM": CoEMClassifier(views=NATURAL),
    "all labels": CoEMClassifier(views=NATURAL),
    "default co-training": CoTrainingClassifier(views=NATURAL),
}


def run(
    corpus: Bunch,
    methods: Mapping[str, Any] = CORNERS,
    *,
    n_labeled: Mapping[int, int],
    test_share: float = 0.25,
    pair_anew: bool = False,
    seeds: Iterable[int] = range(30),
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Score learners on shared splits of a corpus with two text columns.

    Parameters
    ----------
    corpus : Bunch
        From ``load_webkb``, ``make_news_2x2`` or ``make_two_view_documents``.
    methods : dict
        Names and learners. One whose ``preprocessor`` is ``"passthrough"`` gets chapter 5's
        mended features; any other gets word counts. Either way its vocabulary comes from
        the training rows. A name that starts with ``"all labels"`` gets every training label.
    n_labeled, test_share
        As in :func:`~cotrain.evaluation.few_label_split`; ``PROTOCOLS`` holds the paper's.
    pair_anew : bool, default=False
        Shuffle the second column within each class for every split, as News 2x2 allows.
    seeds : list of int
        One split for each.
    n_jobs : int, optional
        The number of processes.

    Returns
    -------
    DataFrame
        A row per ``split`` and ``method``, with the test ``error`` in per cent.
    """
    columns = [column for _, column in corpus.data.items()]
    counters: dict[str, Any] = {"passthrough": MENDED.count, "own": WordCounter().fit_transform}
    kinds = set(map(_kind_of_features, methods.values()))
    counts = {kind: [counters[kind](column) for column in columns] for kind in kinds}
    y, filters = corpus.target, {"passthrough": MENDED.word_filter(), "own": None}

    def errors(seed: int) -> Rows:
        split = few_label_split(y, n_labeled, test_share=test_share, random_state=seed)
        trials = {}
        for kind, views in counts.items():
            paired = _paired_anew(views, y, seed) if pair_anew else views
            trials[kind] = Trial.of_words(paired, y, split, seed, filters[kind])
        for name, method in methods.items():
            trial = trials[_kind_of_features(method)]
            model = trial.fit(method, trial.truth if name.startswith("all labels") else trial.few)
            error = trial.error(model.predict(trial.test))
            yield {"split": seed, "method": name, "error": error, "test_share": test_share}

    return run_trials([errors], seeds, n_jobs)


def _kind_of_features(method: Any) -> str:
    return "passthrough" if method.preprocessor == "passthrough" else "own"


def _paired_anew(views: list[Any], y: NDArray, seed: int) -> list[Any]:
    """The two views, with the second one's rows shuffled within each class."""
    first, second = views
    shuffled = np.lexsort([np.random.default_rng(seed).random(len(y)), y])
    return [first, second[shuffled[np.argsort(y, kind="stable").argsort()]]]

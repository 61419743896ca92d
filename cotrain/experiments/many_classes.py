"""The thesis's claim about many classes: direct co-training fails, and output codes repair it."""

from collections.abc import Callable, Container, Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Bunch

from cotrain import CoEMClassifier, CoTrainingClassifier, OutputCodeCoTrainingClassifier
from cotrain.evaluation import few_label_split
from cotrain.experiments.trial import Rows, Trial, run_trials
from cotrain.experiments.web_pages import MENDED
from cotrain.text import WordCounter

_Methods = dict[tuple[str, int], Any]  # by name and length of code

# What each coded method's pseudo-labels are, and its number of rounds.
CODED = {
    "codes alone": ("bits", 0),
    "codes and co-training": ("bits", 30),  # Ghani's
    "codes and whole classes": ("classes", 30),  # our repair
}


def on_text(
    corpus: Bunch,
    *,
    per_class: int = 10,
    lengths: Iterable[int] = (5, 15, 31, 63),
    only: Container[str] | None = None,
    seeds: Iterable[int] = range(6),
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Multinomial naive Bayes on a corpus's first column, with random halves of its words as views.

    A quarter of the documents is tested on, and ``per_class`` of each class are labeled. The
    result has a row per ``split``, ``method``, code ``length`` (0 for none) and ``decoding``,
    with the test ``error`` in per cent. ``only`` names the methods to run, if not all.
    """
    texts = pd.DataFrame(corpus.data).iloc[:, 0]
    shared = {"estimator": MultinomialNB(), "preprocessor": MENDED.word_filter(), "views": "random"}
    # The thesis's methods get chapter 5's words. Co-EM runs with its defaults, and so gets all.
    groups = (
        (_classics(shared, lengths), lambda: MENDED.count(texts)),
        (_co_em(None), lambda: WordCounter().fit_transform(texts)),
    )
    return _run(groups, corpus.target, per_class, only, seeds, n_jobs)


def on_digits(
    digits: Bunch,
    *,
    per_class: int = 3,
    lengths: Iterable[int] = (4, 10, 20),
    only: Container[str] | None = None,
    seeds: Iterable[int] = range(6),
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """As :func:`on_text`, with Gaussian naive Bayes on the three views of ``load_digit_views``."""
    # A variance from three rows is often near zero, so each gets a large share of the largest.
    model = GaussianNB(var_smoothing=0.3)
    shared = {"estimator": model, "preprocessor": StandardScaler(), "views": digits.views}
    groups = [(_classics(shared, lengths) | _co_em(digits.views), lambda: digits.data)]
    return _run(groups, digits.target, per_class, only, seeds, n_jobs)


def _classics(shared: dict[str, Any], lengths: Iterable[int]) -> _Methods:
    shared = shared | {"pool_size": 75, "fill_quota": False}
    methods = {
        ("labels alone", 0): CoTrainingClassifier(**shared, max_iter=0),
        ("co-training", 0): CoTrainingClassifier(**shared, max_iter=30),
        ("all labels", 0): CoTrainingClassifier(**shared, max_iter=0),
    }
    for length in lengths:
        for name, (pseudo_labels, rounds) in CODED.items():
            methods[name, length] = OutputCodeCoTrainingClassifier(
                **shared, n_columns=length, pseudo_labels=pseudo_labels, max_iter=rounds
            )
    return methods


def _co_em(views: Any) -> _Methods:
    return {
        ("co-EM's model alone", 0): CoEMClassifier(views=views, max_iter=0),
        ("co-EM", 0): CoEMClassifier(views=views),
    }


def _run(
    groups: Iterable[tuple[_Methods, Callable[[], Any]]],
    y: NDArray,
    per_class: int,
    only: Container[str] | None,
    seeds: Iterable[int],
    n_jobs: int | None,
) -> pd.DataFrame:
    """Each group is some methods and a function for their data, called only if they are run."""

    def errors(X: Any, methods: _Methods, seed: int) -> Rows:
        split = few_label_split(y, dict.fromkeys(np.unique(y), per_class), random_state=seed)
        trial = Trial(X, y, split, seed)
        for (name, length), method in methods.items():
            model = trial.fit(method, trial.truth if name == "all labels" else trial.few)
            for decoding in ("scores", "hamming") if length else ("none",):
                if length:
                    model.set_params(decoding=decoding)
                error = trial.error(model.predict(trial.test))
                keys = {"split": seed, "method": name, "length": length, "decoding": decoding}
                yield keys | {"error": error, "test_share": len(split.test) / len(y)}

    protocols = [
        partial(errors, make_data(), kept)
        for methods, make_data in groups
        if (kept := {key: m for key, m in methods.items() if only is None or key[0] in only})
    ]
    return run_trials(protocols, seeds, n_jobs)

"""``FewLabelClassifier`` and ``suggest`` beside simpler methods and published figures.

The learner's defaults were chosen on seeds from 1000, in sight of AG News, Banking77, WebKB and
the other data sets that ``benchmarks/testbed.py`` does not set aside.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import recall_score
from sklearn.utils import Bunch

from cotrain import FewLabelClassifier, suggest
from cotrain._utils.seeds import seeded_clone
from cotrain._utils.tables import as_documents
from cotrain.evaluation import draw_labels, few_label_split
from cotrain.experiments.trial import Trial
from cotrain.learners._parts.committee import logistic_regression

# Accuracy in per cent of fine-tuned BERT or RoBERTa, by data set and number of labels. AdaMatch is
# from the USB benchmark, which draws on AG News's much larger training file.
PUBLISHED = {
    ("AG News", 40): {"AdaMatch": 88.3},
    ("Banking77", 385): {"CPFT": 80.9},
    ("Banking77", 770): {"CPFT": 87.2},
}
TEXT_METHODS = ("words", "meaning", "labels alone", "no encoder", "default", "all labels")

# Takes prepared rows, their labels so far (-1 if unknown), a number and a seed; returns positions.
Chooser = Callable[[Any, NDArray, int, int], NDArray]


def run_text(
    corpus: Bunch,
    encoder: Any,
    per_class: Sequence[int],
    *,
    methods: Sequence[str] = TEXT_METHODS,
    seeds: Iterable[int] = range(10),
) -> pd.DataFrame:
    """Score text classifiers that get the same few labels of each class.

    The test rows are the corpus's own, if it marks them with ``is_test``, or else a quarter that
    is drawn anew for each seed. They reach no fit. All other rows train, most of them unlabeled.

    Parameters
    ----------
    corpus : Bunch
        From ``load_ag_news`` or ``load_banking77``.
    encoder : transformer
        Such as :class:`~cotrain.SentenceEncoder`.
    per_class : list of int
        The numbers of labels a class.
    methods : list of str
        "words" and "meaning" are logistic regression on TF-IDF and on the encoder's vectors.
        "default" is the learner with the encoder. The others are the same learner with
        ``max_iter=0`` ("labels alone"), with "no encoder", and with "all labels".
    seeds : list of int
        One draw for each.

    Returns
    -------
    DataFrame
        A row per number of ``labels``, ``split`` and ``method``, with the ``accuracy`` in per cent.
    """
    texts, y, rows, trial = as_documents(corpus.data), corpus.target, [], None
    for seed in seeds:
        if trial is None or "is_test" not in corpus:
            trial = _TextTrial(texts, y, _test_rows(corpus, seed), encoder)
        for count in per_class:
            partly = np.where(draw_labels(trial.y, per_class=count, random_state=seed), trial.y, -1)
            about = {"labels": int(np.sum(partly >= 0)), "split": seed}
            rows += [
                {**about, "method": name, "accuracy": trial.accuracy(name, partly, seed)}
                for name in methods
            ]
    return pd.DataFrame(rows)


class _TextTrial:
    """One choice of test rows, with the work that all draws of labels share."""

    def __init__(self, texts: NDArray, y: NDArray, is_test: NDArray, encoder: Any) -> None:
        self.train, self.test = texts[~is_test].tolist(), texts[is_test].tolist()
        self.y, self.truth, self.encoder = y[~is_test], y[is_test], encoder
        self.shared: dict[str, Any] = {}

    def accuracy(self, method: str, partly: NDArray, seed: int) -> float:
        if method == "all labels":
            return self._once(method, lambda: self.accuracy("default", self.y, 0))
        if method in ("words", "meaning"):
            step = TfidfVectorizer() if method == "words" else clone(self.encoder)
            train, test = self._once(
                method, lambda: (step.fit_transform(self.train), step.transform(self.test))
            )
            regression = logistic_regression(0.1)
            regression.fit(train[partly >= 0], partly[partly >= 0])
            return 100 * regression.score(test, self.truth)
        encoder = None if method == "no encoder" else self.encoder
        model = FewLabelClassifier(encoder=encoder, random_state=0)
        prepared = self._once(f"prepared with {encoder}", lambda: model.prepare(self.train))
        if method == "labels alone":
            model.set_params(max_iter=0)
        model.set_params(random_state=seed).fit(prepared, partly)
        return 100 * model.score(self.test, self.truth)

    def _once(self, name: str, compute: Callable[[], Any]) -> Any:
        if name not in self.shared:
            self.shared[name] = compute()
        return self.shared[name]


def run_hidden(
    X: Any,
    y: NDArray,
    methods: Mapping[str, Any],
    n_labels: int,
    *,
    seeds: Iterable[int] = range(10),
) -> pd.DataFrame:
    """Label some rows at random, at least two a class, and score the guesses for all the others.

    This is transductive: the scored rows are in the fit, without their labels. A method that has
    no parameter ``unlabeled`` is fitted on the labeled rows alone. All ``FewLabelClassifier``
    objects share the features of the first.

    Returns
    -------
    DataFrame
        A row per ``split`` and ``method``: the ``accuracy`` and ``balanced_accuracy`` in per cent.
    """
    rows, prepared = [], None
    for seed in seeds:
        hidden = ~draw_labels(y, n_labels, per_class=2, random_state=seed)
        partly = np.where(hidden, -1, y)
        for name, method in methods.items():
            model = seeded_clone(method, seed)
            if isinstance(model, FewLabelClassifier):
                prepared = prepared or seeded_clone(method, 0).prepare(X)
                guesses = model.fit(prepared, partly).transduction_[hidden]
            elif hasattr(model, "unlabeled"):
                guesses = model.fit(X, partly).predict(X[hidden])
            else:
                guesses = model.fit(X[~hidden], y[~hidden]).predict(X[hidden])
            scores = {
                "accuracy": 100 * np.mean(guesses == y[hidden]),
                "balanced_accuracy": 100 * recall_score(y[hidden], guesses, average="macro"),
            }
            rows.append({"split": seed, "method": name} | scores)
    return pd.DataFrame(rows)


def run_web_pages(web: Bunch, *, seeds: Iterable[int] = range(30)) -> pd.DataFrame:
    """The default learner's test ``error`` in per cent, on Blum and Mitchell's protocol."""
    rows = []
    for seed in seeds:
        split = few_label_split(web.target, {1: 3, 0: 9}, random_state=seed)
        trial = Trial(web.data, web.target, split, seed)
        accuracy = trial.accuracy(trial.fit(FewLabelClassifier()))
        rows.append({"split": seed, "method": "default", "error": 100 - accuracy})
    return pd.DataFrame(rows)


def choose_at_random(prepared: Any, partly: NDArray, n: int, seed: int) -> NDArray:
    """Any ``n`` unlabeled rows."""
    return np.random.default_rng(seed).permutation(np.flatnonzero(partly < 0))[:n]


def choose_by_suggest(prepared: Any, partly: NDArray, n: int, seed: int) -> NDArray:
    """The rows that :func:`~cotrain.suggest` names."""
    return suggest(prepared, partly, n=n, random_state=seed)


CHOOSERS: dict[str, Chooser] = {"random": choose_at_random, "suggest": choose_by_suggest}


def run_choice(
    corpus: Bunch,
    budgets: Sequence[int],
    choosers: Mapping[str, Chooser] = CHOOSERS,
    *,
    encoder: Any = None,
    seeds: Iterable[int] = range(10),
) -> pd.DataFrame:
    """Grow a set of labels from nothing to each budget in turn, and score the learner on it.

    The test rows are the corpus's own, or else one fixed quarter. They are never chosen, and reach
    no fit. Seeds differ in the choices alone. A class that no chosen row shows is never predicted.

    Returns
    -------
    DataFrame
        A row per number of ``labels``, ``split`` and ``method``, with the ``accuracy`` in per cent.
    """
    is_test, rows = _test_rows(corpus, 0), []
    prepared = FewLabelClassifier(encoder=encoder, random_state=0).prepare(corpus.data[~is_test])
    y, truth = corpus.target[~is_test], corpus.target[is_test]
    for seed in seeds:
        for name, choose in choosers.items():
            partly = np.full(len(y), -1)
            for budget in budgets:
                chosen = choose(prepared, partly, budget - int(np.sum(partly >= 0)), seed)
                partly[chosen] = y[chosen]
                guesses = y[chosen[0]]
                if np.ptp(partly[partly >= 0]):
                    model = FewLabelClassifier(random_state=seed).fit(prepared, partly)
                    guesses = model.predict(corpus.data[is_test])
                accuracy = 100 * np.mean(guesses == truth)
                rows.append({"labels": budget, "split": seed, "method": name, "accuracy": accuracy})
    return pd.DataFrame(rows)


def _test_rows(corpus: Bunch, seed: int) -> NDArray:
    n_rows = len(corpus.target)
    # The seed's second stream, so that the test rows say nothing about which rows get labels.
    drawn = np.random.default_rng([seed, 1]).permutation(n_rows) < n_rows // 4
    return corpus.get("is_test", drawn)

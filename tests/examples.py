"""Small problems, and the learners that the shared tests run on."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.ensemble import ExtraTreesClassifier

from cotrain import (
    BagKernelClassifier,
    CoEMClassifier,
    CoTrainingClassifier,
    EMNaiveBayesClassifier,
    OutputCodeCoTrainingClassifier,
    TriTrainingClassifier,
)
from cotrain.features import TableEncoder
from cotrain.learners.fewlabel import FewLabelClassifier

MULTI_VIEW_LEARNERS = [CoTrainingClassifier, CoEMClassifier, OutputCodeCoTrainingClassifier]
TABLE_WRAPPERS = [*MULTI_VIEW_LEARNERS, TriTrainingClassifier]
LEARNERS_WITH_ROUNDS = [*TABLE_WRAPPERS, EMNaiveBayesClassifier]
TABLE_LEARNERS = [*LEARNERS_WITH_ROUNDS, FewLabelClassifier]
WRAPPERS = [*TABLE_WRAPPERS, BagKernelClassifier]
LEARNERS = [*TABLE_LEARNERS, BagKernelClassifier]


def make(learner, *estimator, rounds=None, words=False, **parameters):
    """A seeded learner, with the settings that it asks for before it takes a table.

    With ``words``, X is text or word counts, which every learner takes as it comes.
    """
    settings = {"random_state": 0}
    if rounds is not None and learner in LEARNERS_WITH_ROUNDS:
        settings["max_iter"] = rounds
    if not words and learner in MULTI_VIEW_LEARNERS:
        settings["views"] = "random"
    if not words and learner is EMNaiveBayesClassifier:
        settings["preprocessor"] = TableAsCounts()
    return learner(*estimator, **settings | parameters)


class TableAsCounts(TableEncoder):
    """Counts for naive Bayes: how far each feature is above zero, and how far below."""

    def fit_transform(self, X, y=None):
        super().fit_transform(X)
        return self.transform(X)

    def transform(self, X):
        scores = super().transform(X)
        return np.hstack([scores, -scores]).clip(0)


def as_input(learner, X):
    """``X`` as ``learner`` takes it: for bags, one or two copies of each row in X's container."""
    if learner is not BagKernelClassifier:
        return X
    copies = [[row] * (1 + row % 3 // 2) for row in range(X.shape[0])]
    if isinstance(X, pd.DataFrame):
        return pd.Series([X.iloc[rows] for rows in copies], index=X.index)
    if sparse.issparse(X):
        by_row = X.tocsr()
        return [type(X)(by_row[rows]) for rows in copies]
    return [X[rows] for rows in copies]


def shrink_forests(monkeypatch):
    """Ten trees in the default forests, for tests to which their number is nothing."""
    monkeypatch.setattr("cotrain.learners._parts.experts._TREES", 10)
    monkeypatch.setattr(ExtraTreesClassifier.__init__, "__defaults__", (10,))


def blobs(n_rows=120, n_classes=2, width=6, n_labeled=6, spread=4.0, seed=0):
    """Classes that any column tells apart; returns X, the true classes and the partial y."""
    rng = np.random.default_rng(seed)
    truth = np.arange(n_rows) % n_classes
    centres = spread * rng.permuted(np.tile(np.arange(n_classes), (width, 1)), axis=1).T
    y = np.where(np.arange(n_rows) < n_labeled * n_classes, truth, -1)
    return centres[truth] + rng.normal(size=(n_rows, width)), truth, y


def word_counts(n_rows=200, n_classes=2, width=60, n_labeled=4, seed=0):
    """Sparse counts in which each class favours words of its own."""
    rng = np.random.default_rng(seed)
    truth = np.arange(n_rows) % n_classes
    rates = np.where(np.arange(width) % n_classes == truth[:, None], 0.35, 0.04)
    y = np.where(np.arange(n_rows) < n_labeled * n_classes, truth, -1)
    return rng.poisson(rates).astype(float), truth, y

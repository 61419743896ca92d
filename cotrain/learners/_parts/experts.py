"""The experts of ``FewLabelClassifier`` that need no rounds. All score with no class prior."""

from copy import copy
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize
from sklearn.utils import compute_sample_weight, gen_batches

from cotrain._utils.parallel import map_threads
from cotrain._utils.tables import Table, as_numbers
from cotrain.graph import spread_labels
from cotrain.learners._parts.committee import SmoothedTrees, logistic_regression
from cotrain.learners._parts.members import one_hot
from cotrain.learners._parts.prepared import Rows, Space, join
from cotrain.learners._parts.ridge import TunedRidge
from cotrain.learners._parts.scores import log_scores

_TREES = 50  # they are grown again for every fold, and more gain little
_TREE_ROWS = 10_000
_MOST_TRIED = 50  # columns that a tree tries for one split
_MOST_EXACT = 2000  # labeled texts up to which solving exactly is quicker than iterating
_DESCRIPTION_WORTH = 3  # labeled rows


class Expert:
    """Anything with an opinion of every class for any rows."""

    name: str
    spread: float  # of its scores on the training rows

    def train(self, rows: Rows, runs: list[NDArray], n_threads: int = 1) -> list[NDArray]:
        """The scores of ``rows`` as learned from each run's labels. The first run's fit stays."""
        experts = [self, *(copy(self) for _ in runs[1:])]

        def learn(run: int) -> NDArray:
            experts[run].fit(rows, runs[run])
            return experts[run].scores(rows)

        return list(map_threads(learn, range(len(runs)), n_threads))

    def fit(self, rows: Rows, encoded: NDArray) -> None:
        raise NotImplementedError

    def scores(self, rows: Rows) -> NDArray:
        raise NotImplementedError


@dataclass
class Regression(Expert):
    """A regression from the labeled rows' words or vectors to their classes.

    Ridge regression is quick, and good enough to start the rounds. But it confuses many close
    classes, so where no round follows, it is ``logistic``.
    """

    name: str
    source: str
    view: int
    logistic: bool

    def fit(self, rows: Rows, encoded: NDArray) -> None:
        matrix, truth = self._matrix(rows), encoded[encoded >= 0]
        features, columns = matrix[encoded >= 0], np.arange(matrix.shape[1])
        is_words = sparse.issparse(features)
        if is_words and features.nnz:  # a word that no labeled row holds would only cost time
            columns = np.unique(features.indices)
        self.coef = np.zeros((matrix.shape[1], truth.max() + 1))
        if self.logistic:
            model = logistic_regression(0.1, class_weight="balanced")
            model.fit(features[:, columns], truth)
            # With two classes there is one row of coefficients, which is the second class's.
            self.intercept, fitted = np.zeros(truth.max() + 1), slice(-len(model.coef_), None)
            self.coef[columns, fitted], self.intercept[fitted] = model.coef_.T, model.intercept_
            return
        solver = "sparse_cg" if is_words and len(truth) > _MOST_EXACT else "cholesky"
        ridge = Ridge(fit_intercept=not is_words, solver=solver)
        targets = one_hot(truth, truth.max() + 1) - 1 / (truth.max() + 1)
        ridge.fit(features[:, columns], targets, compute_sample_weight("balanced", truth))
        self.coef[columns], self.intercept = ridge.coef_.T, ridge.intercept_

    def scores(self, rows: Rows) -> NDArray:
        return self._matrix(rows) @ self.coef + self.intercept

    def _matrix(self, rows: Rows) -> Table:
        return getattr(rows, self.source)[self.view]


@dataclass
class Descriptions(Expert):
    """The cosine with each class's description, which moves towards the class's labeled rows."""

    vectors: NDArray
    name = "descriptions"

    def fit(self, rows: Rows, encoded: NDArray) -> None:
        labeled = one_hot(encoded, len(self.vectors)).T @ rows.joined_vectors()
        self.centres = normalize(_DESCRIPTION_WORTH * self.vectors + labeled)

    def scores(self, rows: Rows) -> NDArray:
        return rows.joined_vectors() @ self.centres.T


@dataclass
class Trees(Expert):
    """Extremely randomised trees, which find thresholds and the few columns that matter."""

    seed: int
    name = "trees"

    def fit(self, rows: Rows, encoded: NDArray) -> None:
        features, truth = join(rows.features), encoded[encoded >= 0]
        tried = min(_MOST_TRIED, (features.shape[1] + 1) // 2)
        self.forest = SmoothedTrees(_TREES, max_features=tried, n_jobs=1, random_state=self.seed)
        self.forest.fit(features[encoded >= 0], truth)
        # Weights cannot take the labels' proportions out of a fully grown tree, but this does.
        self.log_counts = np.log(np.bincount(truth))

    def scores(self, rows: Rows) -> NDArray:
        features = join(rows.features)
        # Every tree visits every row, which is quickest on as many as the processor's cache holds.
        batches = gen_batches(features.shape[0], _TREE_ROWS)
        return np.vstack([log_scores(self.forest, features[b]) for b in batches]) - self.log_counts


@dataclass
class Kernel(Expert):
    """Ridge regression with a Gaussian kernel, which finds smooth shapes."""

    seed: int
    name = "kernel ridge"

    def train(self, rows: Rows, runs: list[NDArray], n_threads: int = 1) -> list[NDArray]:
        """All runs compare a row with the same landmarks, so its kernel values serve them all."""
        features = join(rows.features)

        def learn(encoded: NDArray) -> TunedRidge:
            truth, ridge = encoded[encoded >= 0], TunedRidge(kernel=True, random_state=self.seed)
            weights = compute_sample_weight("balanced", truth)
            return ridge.fit(features[encoded >= 0], truth, weights, features[runs[0] >= 0])

        ridges = list(map_threads(learn, runs, n_threads))
        self.ridge, together = ridges[0], copy(ridges[0])
        together.coef_ = np.hstack([ridge.coef_ for ridge in ridges])
        together.intercept_ = np.hstack([ridge.intercept_ for ridge in ridges])
        return np.split(together.scores(features), len(runs), axis=1)

    def scores(self, rows: Rows) -> NDArray:
        return self.ridge.scores(join(rows.features))


def supervised_experts(space: Space, seed: int, alone: bool) -> list[Expert]:
    """Unfitted experts that suit the space, and learn from its labeled rows alone."""
    experts: list[Expert] = []
    for view, reader in enumerate(space.readers):
        where = f" of {reader.name}" if len(space.readers) > 1 else ""
        vectors = "topics" if reader.encoder is None else "meaning"
        if space.kind == "text":
            experts.append(Regression(f"regression on words{where}", "features", view, alone))
        else:
            vectors = "columns"
        experts.append(Regression(f"regression on {vectors}{where}", "vectors", view, alone))
    if space.kind == "table":
        experts.append(Kernel(seed))
    # Numbers that look like word counts may still be a table, so they get trees too.
    if space.kind == "table" or any(reader.convert is as_numbers for reader in space.readers):
        experts.append(Trees(seed))
    return experts


@dataclass
class Spreading(Expert):
    """Labels spread along the graph. A row is judged by what has reached its neighbours."""

    weights: sparse.sparray
    name = "label spreading"

    def train(self, rows: Rows, runs: list[NDArray], n_threads: int = 1) -> list[NDArray]:
        """One pass over the graph serves all runs."""
        # These are one_hot's columns as booleans, which take an eighth of the memory.
        givens = np.hstack([run[:, None] == np.arange(run.max() + 1) for run in runs])
        reached = spread_labels(self.weights, givens)
        # A class with more labels, or with labels in better-connected places, floods the graph.
        reached /= reached.sum(axis=0)
        each = np.split(reached, len(runs), axis=1)
        self.reached = each[0].copy()
        return [_log_shares(rows.neighbors @ own) for own in each]

    def scores(self, rows: Rows) -> NDArray:
        return _log_shares(rows.neighbors @ self.reached)


def _log_shares(nearby: NDArray) -> NDArray:
    """The small floor keeps a class that has not arrived from being ruled out."""
    nearby = nearby + 1e-14
    return np.log(nearby / nearby.sum(axis=1, keepdims=True) + 0.1 / nearby.shape[1])

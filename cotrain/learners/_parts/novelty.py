"""Finding rows that resemble no labeled class.

A row is *strange* if it lies far from every labeled row, or in a region of the graph that points
towards no class. Held-out labeled rows show how strange a row of a known class can be.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_expit, softmax
from sklearn.preprocessing import normalize

from cotrain._utils.neighbors import NeighborIndex
from cotrain._utils.seeds import some_rows
from cotrain._utils.tables import as_documents
from cotrain.learners._parts.calibration import balancing_weights
from cotrain.learners._parts.members import one_hot
from cotrain.learners._parts.prepared import Rows, Space, join

# Where novelty may begin, in standard deviations of the held-out rows' strangeness.
_THRESHOLDS = np.linspace(1, 6, 21)
_STEEPNESS = 4  # novelty rises from 0.12 to 0.88 within one standard deviation
_CAUTION = 8  # so many held-out rows may lie close together by chance, and prove nothing


class Novelty:
    """The chance that a row is of no labeled class. ``in_training`` has it for the ``rows``.

    ``runs`` are the encoded labels: first all of them, then without each of ``folds``.
    """

    def __init__(self, space: Space, rows: Rows, runs: list[NDArray], folds: list[NDArray]) -> None:
        vectors, is_labeled = rows.joined_vectors(), runs[0] >= 0
        self.index = NeighborIndex(vectors[is_labeled])
        cosines = _cosines_with_classes(rows, runs)
        self.unlike, *without = (rows.neighbors @ -own.max(axis=1) for own in cosines)
        measures = np.c_[self.index.query(vectors, 1)[1], rows.neighbors @ self.unlike]
        for fold, run, unlike in zip(folds, runs[1:], without, strict=True):
            nearest = NeighborIndex(vectors[run >= 0]).query(vectors[fold], 1)[1]
            measures[fold] = np.c_[nearest, rows.neighbors[fold] @ unlike]

        # With no label to hold out, only the pile can say what is usual.
        pile = measures[some_rows(len(measures))]
        usual, weights = pile, np.ones(len(pile))
        if sum(map(len, folds)) > 2:
            # Classes differ in how tight they are, and labels may have been picked by class. So a
            # held-out row stands for its part of the rows that lie nearest to its class.
            usual, truth = measures[held := np.concatenate(folds)], runs[0][held]
            sizes = np.bincount(cosines[0].argmax(axis=1), minlength=cosines[0].shape[1]) + 1
            weights = balancing_weights(truth, sizes)
        self.centre = np.average(usual, axis=0, weights=weights)
        # The pile's own spread steadies that of a few rows, which may happen to be alike.
        squares = weights @ (usual - self.centre) ** 2 + _CAUTION * pile.var(axis=0)
        self.scale = np.sqrt(squares / weights.sum()) + 1e-6
        # A threshold is likely if it cuts off much of the pile, and yet no labeled row.
        kept = np.log(expit(-self._beyond(pile)).mean(axis=0))
        evidence = weights @ log_expit(-self._beyond(usual)) - (weights.sum() - _CAUTION) * kept
        self.chances = softmax(evidence)
        # With no encoder, a text in which no word is known has no vector worth measuring.
        by_words = all(own.convert is as_documents and own.encoder is None for own in space.readers)
        self.needs_words = by_words and _has_words(rows)[is_labeled].all()
        self.in_training = self._chance(rows, measures)

    def of(self, rows: Rows) -> NDArray:
        """The novelty of new rows."""
        nearest = self.index.query(rows.joined_vectors(), 1)[1]
        return self._chance(rows, np.c_[nearest, rows.neighbors @ self.unlike])

    def _chance(self, rows: Rows, measures: NDArray) -> NDArray:
        novelty = (expit(self._beyond(measures)) @ self.chances).clip(max=1)
        return np.where(_has_words(rows), novelty, 1) if self.needs_words else novelty

    def _beyond(self, measures: NDArray) -> NDArray:
        """The log-odds that each row is novel, under each threshold."""
        alone, in_group = ((measures - self.centre) / self.scale).T
        # One row's distance is the noisier measure, so it has to lie a deviation farther out.
        strangeness = np.maximum(alone - 1, in_group)
        return _STEEPNESS * (strangeness[:, None] - _THRESHOLDS)


def _has_words(rows: Rows) -> NDArray:
    return np.diff(join(rows.features).indptr) > 0


def _cosines_with_classes(rows: Rows, runs: list[NDArray]) -> list[NDArray]:
    """For each set of labels: the cosine between each row's region and each class's.

    One text is mostly noise. The mean of its neighbours keeps what they share, such as a topic.
    """
    vectors, labeled = rows.joined_vectors(), runs[0] >= 0
    regions = rows.neighbors[labeled] @ vectors
    givens = np.hstack([one_hot(run[labeled], run.max() + 1) for run in runs])
    centres = normalize(givens.T @ regions)
    products = rows.neighbors @ (vectors @ centres.T)
    products /= rows.region_lengths[:, None]
    return np.split(products, len(runs), axis=1)

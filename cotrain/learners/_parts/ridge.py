"""Kernel ridge regression, and a classifier for tables that tunes it by leave-one-out error."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import RidgeCV
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils import check_array, gen_batches
from sklearn.utils.sparsefuncs import mean_variance_axis

from cotrain._utils.seeds import generator
from cotrain._utils.tables import Table
from cotrain.bags.graph import spectrum
from cotrain.learners._parts.members import one_hot

_LANDMARKS = 500  # the kernel is approximated from this many rows, so time is linear in the rest
_BATCH_ROWS = 2000


def kernel_ridge(
    gram: NDArray, kernel_rows: NDArray, ridge: RidgeCV, targets: NDArray, weights: Any = None
) -> NDArray:
    """Fit ``ridge`` with an RKHS penalty, and return its coefficients on the kernel values.

    ``gram`` is the kernel among some base examples, and ``kernel_rows`` has each training
    example's values against them.
    """
    # In this basis inner products are kernel values, so ridge becomes kernel ridge.
    values, vectors = spectrum(gram, "The kernel")
    basis = vectors / np.sqrt(values)
    return basis @ ridge.fit(kernel_rows @ basis, targets, weights).coef_.T


class TunedRidge(ClassifierMixin, BaseEstimator):
    """Ridge classification, linear or with a Gaussian kernel, tuned by leave-one-out error."""

    def __init__(self, *, kernel: bool = False, random_state: int | None = None) -> None:
        self.kernel = kernel
        self.random_state = random_state

    def fit(self, X: Table, y: ArrayLike, sample_weight: Any = None, pool: Any = None) -> Self:
        """The kernel compares a row with *landmarks*, drawn from ``pool`` or else from ``X``."""
        X = check_array(X, accept_sparse="csr", dtype=float)
        pool = X if pool is None else pool
        self.classes_, encoded = np.unique(y, return_inverse=True)
        # On this scale the scores are about log-odds, and can be averaged with a forest's.
        targets = 4 * one_hot(encoded, len(self.classes_)) - 2
        self.landmarks_ = pool[generator(self.random_state).permutation(pool.shape[0])[:_LANDMARKS]]
        self.gamma_ = _inverse_variance(self.landmarks_) if self.kernel else None
        if self.gamma_:
            ridge, gram = RidgeCV(np.logspace(-3, 1, 5)), self._features(self.landmarks_)
            self.coef_ = kernel_ridge(gram, self._features(X), ridge, targets, sample_weight)
        else:
            ridge = RidgeCV(np.logspace(-2, 3, 11)).fit(X, targets, sample_weight)
            self.coef_ = ridge.coef_.T
        self.penalty_, self.intercept_ = ridge.alpha_, ridge.intercept_
        return self

    def decision_function(self, X: Table) -> NDArray:
        scores = self.scores(X)
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def predict(self, X: Table) -> NDArray:
        return self.classes_[self.scores(X).argmax(axis=1)]

    def scores(self, X: Table) -> NDArray:
        X = check_array(X, accept_sparse="csr", dtype=float)
        parts = (self._features(X[rows]) for rows in gen_batches(X.shape[0], _BATCH_ROWS))
        return np.concatenate([part @ self.coef_ + self.intercept_ for part in parts])

    def _features(self, X: Table) -> Table:
        return rbf_kernel(X, self.landmarks_, gamma=self.gamma_) if self.gamma_ else X


def _inverse_variance(rows: Table) -> float | None:
    """The kernel's width follows the rows' spread. If all rows are alike, there is no kernel."""
    variance = (mean_variance_axis(rows, 0)[1] if sparse.issparse(rows) else rows.var(0)).sum()
    return 1 / variance if variance > 1e-12 * abs(rows).max() ** 2 else None

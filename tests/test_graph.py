import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.semi_supervised import LabelSpreading

from cotrain._utils.neighbors import NeighborIndex
from cotrain.graph import NeighborGraph, smooth, spread_labels


def test_the_weights_are_those_of_the_definition():
    X = np.random.default_rng(0).normal(size=(60, 3))
    distances = cdist(X, X) + np.diag(np.full(60, np.inf))
    farthest = np.sort(distances, axis=1)[:, [3]]
    given = np.exp(-2 * (distances / farthest) ** 2) * (distances <= farthest)
    assert_allclose(NeighborGraph(X, 4).weights.toarray(), given + given.T, atol=1e-4)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_a_small_search_is_exact_at_any_scale(scale):
    X, queries = np.split(scale * (100 + np.random.default_rng(0).normal(size=(320, 5))), [300])
    rows, distances = NeighborIndex(X).query(queries, 6)
    assert_array_equal(rows, cdist(queries, X).argsort(axis=1)[:, :6])
    assert_allclose(distances, np.sort(cdist(queries, X), axis=1)[:, :6], rtol=1e-4)


def test_a_search_of_some_cells_finds_nearly_all_neighbours():
    X, _ = make_blobs(6000, 8, centers=5, random_state=0)
    index = NeighborIndex(X)
    assert len(index.cells) > 2 * index.n_probes
    rows, exact = index.query(X[:200], 10)[0], cdist(X[:200], X).argsort(axis=1)[:, :10]
    assert np.mean([np.isin(*pair) for pair in zip(rows, exact, strict=True)]) > 0.98


@pytest.mark.parametrize(("gap", "dtype"), [(0, np.float32), (1e4, np.float64)])
def test_a_coarse_grid_is_used_only_where_it_keeps_the_neighbours(gap, dtype):
    X = np.random.default_rng(0).normal(size=(3000, 12))
    X[::2] += gap  # two far clusters, each of which a coarse grid would round to a point
    index = NeighborIndex(X)
    rows, distances = index.query(X[:200], 10)
    assert index.points.dtype == dtype
    assert_allclose(distances, np.take_along_axis(cdist(X[:200], X), rows, axis=1), atol=0.2)
    exact = cdist(X[:200], X).argsort(axis=1)[:, :10]
    assert np.mean([np.isin(*pair) for pair in zip(rows, exact, strict=True)]) > 0.95


def test_cells_with_too_few_rows_still_give_enough_neighbours():
    X = np.random.default_rng(0).normal(size=(500, 2))
    rows, _ = NeighborIndex(X, n_probes=1).query(X[:5], 400)
    assert_array_equal(np.sort(rows), np.sort(cdist(X[:5], X).argsort(axis=1)[:, :400]))


def test_ties_do_not_depend_on_the_order_of_a_sum():
    X = np.random.default_rng(0).integers(3, size=(3000, 7)) / 3
    assert (NeighborGraph(X).weights != NeighborGraph(X[:, ::-1]).weights).nnz == 0


@pytest.mark.parametrize("n_rows", [2, 30])
def test_copies_are_each_others_neighbours_but_not_their_own(n_rows):
    weights = NeighborGraph(np.ones((n_rows, 2)), 3).weights
    assert not weights.diagonal().any()
    assert weights.sum() == 2 * n_rows * min(3, n_rows - 1)


def test_spreading_tends_to_the_closed_form_and_to_scikit_learns():
    X, truth = make_blobs(80, centers=3, cluster_std=4, random_state=0)
    y = np.where(np.arange(80) < 9, truth, -1)
    weights, given = NeighborGraph(X).weights, np.eye(3)[y] * (y >= 0)[:, None]
    scores, dense = spread_labels(weights, given, alpha=0.8, n_steps=150), weights.toarray()
    normalised = dense / np.sqrt(np.outer(dense.sum(axis=0), dense.sum(axis=0)))
    assert_allclose(scores, 0.2 * np.linalg.solve(np.eye(80) - 0.8 * normalised, given))
    peer = LabelSpreading(lambda *_: dense, alpha=0.8, max_iter=999, tol=1e-12).fit(X, y)
    assert_allclose(scores / scores.sum(axis=1)[:, None], peer.label_distributions_, atol=1e-8)


def test_smoothing_is_a_random_walk():
    X = np.random.default_rng(0).normal(size=(30, 2))
    weights = NeighborGraph(X, 3).weights
    walk = weights.toarray() / weights.sum(axis=1)[:, None]
    assert_allclose(smooth(weights, X, 2), walk @ walk @ X)

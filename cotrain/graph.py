"""The graph that joins each row to its nearest neighbours, and what spreads along it."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.preprocessing import normalize

from cotrain._utils.checks import check_count
from cotrain._utils.neighbors import NeighborIndex


class NeighborGraph:
    """Joins each row to its nearest others, by Euclidean distance.

    A row gives a neighbour at distance d the weight exp(−2 d²/r²), where r is the distance of its
    farthest neighbour. So dense and sparse regions are joined equally well. An edge's weight is
    the sum of what its two ends give each other.

    Parameters
    ----------
    vectors : array of shape (n_rows, n_features)
    n_neighbors : int, default=10
    n_probes : int, default=16
        The rows are dealt into cells of about 160 similar rows, and each row is compared with this
        many cells. Up to 2,560 rows the default is exact. Beyond that it can take a slightly
        farther row for a nearer one, but never compares all pairs.

    Attributes
    ----------
    weights : sparse array of shape (n_rows, n_rows)
        The symmetric matrix W, with zeros on its diagonal.

    Examples
    --------
    >>> NeighborGraph([[0.0], [1.0], [5.0]], 1).weights.toarray().round(2).tolist()
    [[0.0, 0.27, 0.0], [0.27, 0.0, 0.14], [0.0, 0.14, 0.0]]
    """

    def __init__(self, vectors: ArrayLike, n_neighbors: int = 10, *, n_probes: int = 16) -> None:
        check_count("n_neighbors", n_neighbors, 1)
        self.index, self.n_neighbors = NeighborIndex(vectors, n_probes), n_neighbors
        rows, distances = self.index.query(vectors, n_neighbors + 1)
        # A row finds itself, though among exact copies not always first, or at all.
        is_self = rows == np.arange(len(rows))[:, None]
        is_self[~is_self.any(axis=1), -1] = True
        given = self._weigh(*(part[~is_self].reshape(len(rows), -1) for part in (rows, distances)))
        self.weights = given + given.T

    def attach(self, vectors: ArrayLike) -> sparse.csr_array:
        """The weights that new rows give their neighbours: shape (new rows, n_rows)."""
        return self._weigh(*self.index.query(vectors, self.n_neighbors))

    def _weigh(self, rows: NDArray, distances: NDArray) -> sparse.csr_array:
        farthest = distances[:, -1:]
        weights = np.exp(-2 * (distances / np.where(farthest > 0, farthest, 1)) ** 2)
        starts = np.arange(len(rows) + 1, dtype=np.int32) * rows.shape[1]
        shape = len(rows), self.index.n_rows
        return sparse.csr_array((weights.ravel(), rows.ravel().astype(np.int32), starts), shape)


def spread_labels(
    weights: sparse.sparray, soft_labels: NDArray, *, alpha: float = 0.95, n_steps: int = 20
) -> NDArray:
    """Label spreading (Zhou and others, 2004): repeat F ← α S F + (1 − α) Y, from F = (1 − α) Y.

    Parameters
    ----------
    weights : sparse array of shape (n_rows, n_rows)
        The graph W. With its row sums on the diagonal of D, S is D^(−1/2) W D^(−1/2).
    soft_labels : array of shape (n_rows, n_classes)
        Y: a 1 at each labeled row's class, and zeros elsewhere.
    alpha : float, default=0.95
        How much of its score a row takes from its neighbours.
    n_steps : int, default=20
        A label travels one edge a step. With many steps F tends to (1 − α)(I − α S)⁻¹ Y.

    Returns
    -------
    ndarray of shape (n_rows, n_classes)
        The scores F. A row that no label has reached has zeros.

    Examples
    --------
    >>> graph = NeighborGraph([[0.0], [1.0], [2.0], [8.0], [9.0]], 1)
    >>> labels = np.array([[1, 0], [0, 0], [0, 0], [0, 0], [0, 1]])
    >>> spread_labels(graph.weights, labels).argmax(axis=1).tolist()
    [0, 0, 0, 1, 1]
    """
    degrees = np.ravel(weights.sum(axis=1))
    scale = np.where(degrees > 0, degrees, 1) ** -0.5
    step = sparse.csr_array(weights, dtype=float, copy=True)
    step.data *= alpha * scale.repeat(np.diff(step.indptr)) * scale[step.indices]
    scores = source = (1 - alpha) * np.asarray(soft_labels, dtype=float)
    for _ in range(n_steps):
        scores = step @ scores
        scores += source
    return scores


def smooth(weights: sparse.sparray, values: NDArray, n_steps: int = 1) -> NDArray:
    """Replace each row of ``values`` by the weighted mean of its neighbours', ``n_steps`` times.

    >>> smooth(NeighborGraph([[0.0], [1.0]], 1).weights, np.array([[3.0], [7.0]])).tolist()
    [[7.0], [3.0]]
    """
    means = normalize(weights, norm="l1")
    for _ in range(n_steps):
        values = means @ values
    return values

"""Nearest neighbours in time that grows about as the number of rows does."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.metrics import euclidean_distances
from sklearn.utils import check_array, gen_batches
from sklearn.utils.extmath import row_norms

from cotrain._utils.checks import check_count
from cotrain._utils.parallel import map_on_blas_threads

_CELL_ROWS = 160  # the mean number of rows in a cell of the index
_QUERIES = 25_000  # handled at once, to bound the memory
_BATCH, _BLOCK = 500, 100_000  # rows, and distances, that are few enough for the processor's cache


class NeighborIndex:
    """Finds nearest rows by Euclidean distance, without comparing all pairs.

    The rows are dealt into cells of about 160 similar rows, and a query is compared only with the
    cells whose centres are nearest. The result is the same on every processor, ties included.

    Parameters
    ----------
    vectors : array of shape (n_rows, n_features)
    n_probes : int, default=16
        The number of cells to search. Up to 160 times as many rows the search is exact; beyond
        that it can take a slightly farther row for a nearer one.

    Examples
    --------
    >>> rows, distances = NeighborIndex([[0.0], [1.0], [5.0]]).query([[4.0]], 2)
    >>> rows.tolist(), distances.round(3).tolist()
    ([[2, 1]], [[1.0, 3.0]])
    """

    def __init__(self, vectors: Any, n_probes: int = 16) -> None:
        check_count("n_probes", n_probes, 1)
        vectors = check_array(vectors)
        self.n_rows, self.n_probes = len(vectors), n_probes
        self.centre = vectors.mean(axis=0, dtype=float)
        n_cells = self.n_rows // _CELL_ROWS if self.n_rows > n_probes * _CELL_ROWS else 1
        # Shuffled, so that ties do not favour the first rows, which may all be of one class.
        self.order = np.random.default_rng(0).permutation(self.n_rows)
        # Rounded to a grid, rows are whole numbers whose products a float holds exactly. Where
        # they lie far apart a coarse grid will do, and then so will the quicker, shorter floats.
        reach = max(row_norms(part).max() for part in self._centred(vectors)) or 1
        is_coarse = n_cells > 1 and _spacing(vectors[self.order[:_BATCH]]) > reach / 20
        self.dtype = np.float32 if is_coarse else np.float64
        self.radius = np.sqrt(2.0**20 if is_coarse else 2.0**48 / _base(self.n_rows))
        self.scale = self.radius / reach
        self.points = self._on_grid(vectors)[self.order]

        self.centres = self.points[:n_cells]
        for points in (sample := self.points[: self.n_rows // 4 + 1], sample, self.points):
            # A step of k-means, kept on the grid. Only the last needs all rows.
            cells = _nearest(points, self.centres, 1)[:, 0]
            members = sparse.csr_array((np.ones(len(points)), (cells, np.arange(len(points)))))
            members = members[np.unique(cells)]
            self.cells = np.split(members.indices, members.indptr[1:-1])
            means = [points[rows].mean(axis=0, dtype=float) for rows in self.cells]
            self.centres = np.round(means).astype(self.dtype)

    def query(self, vectors: Any, n_neighbors: int) -> tuple[NDArray, NDArray]:
        """The positions of each query's nearest rows, nearest first, and their distances."""
        vectors, k = check_array(vectors), min(n_neighbors, self.n_rows)
        n_queries = max(_QUERIES, self.n_rows // 8)
        batches = (self._on_grid(vectors[rows]) for rows in gen_batches(len(vectors), n_queries))
        rows, distances = zip(*(self._search(batch, k) for batch in batches), strict=True)
        return np.vstack(rows), np.vstack(distances)

    def _search(self, queries: NDArray, k: int) -> tuple[NDArray, NDArray]:
        probes = _nearest(queries, self.centres, min(self.n_probes, len(self.cells)))
        askers = np.repeat(np.arange(len(queries)), probes.shape[1])
        by_cell = sparse.csr_array(
            (np.ones(probes.size), (probes.ravel(), askers)), (len(self.cells), len(queries))
        )
        keys, base = np.full((len(queries), k), np.inf), _base(self.n_rows)
        askers_of = np.split(by_cell.indices, by_cell.indptr[1:-1])
        cells = [cell for cell in zip(self.cells, askers_of, strict=True) if cell[1].size]

        def search_cell(cell: tuple[NDArray, NDArray]) -> NDArray:
            rows, asking = cell
            return _least_keys(queries[asking], self.points[rows], rows, base, k)

        for found, (_, asking) in zip(map_on_blas_threads(search_cell, cells), cells, strict=True):
            keys[asking] = np.sort(np.hstack([keys[asking], found]), axis=1)[:, :k]
        if (short := np.isinf(keys[:, -1])).any():  # their cells held fewer than k rows
            everything = np.arange(self.n_rows)
            keys[short] = _least_keys(queries[short], self.points, everything, base, k)
        squares, rows = np.divmod(keys.astype(np.int64), base)
        squares = squares + _squared_lengths(queries)[:, None]
        return self.order[rows], np.sqrt(squares) / self.scale

    def _centred(self, vectors: NDArray) -> Iterator[NDArray]:
        return (vectors[rows] - self.centre for rows in gen_batches(len(vectors), _BATCH))

    def _on_grid(self, vectors: NDArray) -> NDArray:
        parts = []
        for points in self._centred(vectors):
            lengths = row_norms(points)[:, None] * self.scale
            # A query very far from all rows is drawn in, to keep its products exact.
            points *= self.scale / np.maximum(1, lengths / (10 * self.radius))
            parts.append(points.round().astype(self.dtype, order="C"))
        return np.vstack(parts)


def _spacing(sample: NDArray) -> float:
    """The usual distance from a row to the nearest other."""
    return float(np.median(np.partition(euclidean_distances(sample), 1)[:, 1]))


def _base(n_names: int) -> int:
    """A power of two above every name. Multiplying by it rounds nothing."""
    return 1 << n_names.bit_length()


def _squared_lengths(points: NDArray) -> NDArray:
    return np.einsum("ij,ij->i", points, points, dtype=float)


def _least_keys(queries: NDArray, points: NDArray, names: NDArray, base: int, k: int) -> NDArray:
    """Each query's k least keys, in order. A key is base·(|p|² − 2 q·p) + the point's name.

    It sorts as the distance does, breaks ties, and gives the name back as a remainder.
    """
    factors, terms = -2.0 * base * points.T, base * _squared_lengths(points) + names
    k = min(k, len(points))
    least = np.empty((len(queries), k))
    for rows in gen_batches(len(queries), max(64, _BLOCK // len(points))):
        keys = (queries[rows] @ factors).astype(float, copy=False)
        keys += terms
        if k > 1:
            keys.partition(k - 1, axis=1)
        least[rows] = keys[:, :k] if k > 1 else keys.min(axis=1, keepdims=True)
    return np.sort(least, axis=1)


def _nearest(queries: NDArray, points: NDArray, k: int) -> NDArray:
    base = _base(len(points))
    search = partial(_least_keys, points=points, names=np.arange(len(points)), base=base, k=k)
    batches = [queries[rows] for rows in gen_batches(len(queries), 4 * _BATCH)]
    return np.vstack([*map_on_blas_threads(search, batches)]).astype(np.int64) % base

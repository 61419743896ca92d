"""All that ``FewLabelClassifier`` can work out without a label: features, vectors and graphs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils import gen_batches
from sklearn.utils.extmath import randomized_svd, row_norms

from cotrain._utils.seeds import draw_seed, seeded_clone
from cotrain._utils.tables import (
    Table,
    as_documents,
    as_numbers,
    column_kind,
    is_numeric,
    take_columns,
)
from cotrain.embedding import as_encoder
from cotrain.features import TableEncoder, looks_like_counts
from cotrain.graph import NeighborGraph
from cotrain.text import WordCounter, WordFilter
from cotrain.views import count_views, resolve_views

Kind = Literal["text", "table"]

# So many directions are kept of a matrix that is too wide, and of a sparse one that is wider.
_DIRECTIONS = {"text": 100, "table": 256}
_WIDEST = 1024
_TOPICS_BESIDE_MEANING = 0.5  # their length; they bring in words that the encoder does not know
_SAMPLE_ROWS = 20_000  # enough to find the main directions


@dataclass
class Rows:
    """Some rows as the views of one :class:`Space` see them. The lists have an entry per view.

    ``features`` are weighted words or an encoded table, and ``vectors`` are dense and centred.
    ``neighbors`` has each row's weights on its neighbours among the training rows; they sum to 1.
    """

    features: list[Table]
    vectors: list[NDArray]
    neighbors: Any = None

    @cached_property
    def region_lengths(self) -> NDArray:
        """The length of the mean vector of each row's neighbours."""
        vectors, batches = self.joined_vectors(), gen_batches(self.neighbors.shape[0], _SAMPLE_ROWS)
        return np.concatenate([row_norms(self.neighbors[b] @ vectors) for b in batches]) + 1e-9

    def joined_vectors(self) -> NDArray:
        """All views' vectors side by side."""
        return join(self.vectors)

    @cached_property
    def solvers(self) -> list["RidgeSolver"]:
        return [RidgeSolver(part) for part in self.vectors]


class _Compression:
    """Centred vectors from any matrix. A sparse or very wide one keeps its main directions."""

    def __init__(self, matrix: Table, kind: Kind, rng: np.random.Generator) -> None:
        self.directions, self.unit, kept = None, kind == "text", _DIRECTIONS[kind]
        sample = matrix[np.sort(rng.permutation(matrix.shape[0])[:_SAMPLE_ROWS])]
        if matrix.shape[1] > (kept if sparse.issparse(matrix) else _WIDEST):
            self.directions = randomized_svd(sample, kept, n_iter=3, random_state=0)[2].T
        vectors = self._project(sample)
        self.centre = vectors.mean(axis=0)
        # Rows of length 1, or of that length on average, give every view the same say in a graph.
        self.scale = np.sqrt(vectors.var(axis=0).sum()) or 1.0

    def __call__(self, matrix: Table) -> NDArray:
        vectors = self._project(matrix)
        vectors -= self.centre
        vectors /= self.scale
        return normalize(vectors, copy=False) if self.unit else vectors

    def _project(self, matrix: Table) -> NDArray:
        if self.directions is not None:
            matrix = matrix @ self.directions
        vectors = (matrix.toarray() if sparse.issparse(matrix) else matrix).astype(float, order="C")
        return normalize(vectors, copy=False) if self.unit else vectors


class Reader:
    """Turns one view's columns into its features and vectors."""

    def __init__(self, kind: Kind, columns: NDArray, encoder: Any = None) -> None:
        self.kind, self.columns, self.encoder = kind, columns, encoder

    def fit_transform(self, table: Table, rng: np.random.Generator) -> tuple[Table, NDArray, Any]:
        """The features, the vectors, and the encoder's own output if there is one."""
        data = take_columns(table, self.columns)
        names = data.columns if isinstance(data, pd.DataFrame) else self.columns
        self.name = ", ".join(map(str, names)) if len(names) <= 2 else f"{names[0]}…{names[-1]}"
        self.steps: list[Any]
        self.convert: Any = as_numbers
        if self.kind == "table":
            self.convert, self.steps = None, [TableEncoder(unskew=True)]
        else:
            least = 2 if table.shape[0] >= 100 else 1  # in a small collection, few words recur
            self.steps = [WordFilter(least, count_power=0.5, idf=True, length=1)]
            if not is_numeric(data):
                self.convert, self.steps = as_documents, [WordCounter(), *self.steps]
        features = data = self._converted(data)
        for step in self.steps:
            features = step.fit_transform(features)
        self.compress = _Compression(features, self.kind, rng)
        meaning = None
        if self.encoder is not None:
            meaning = self.encoder.fit_transform(data.tolist())
            self.compress_meaning = _Compression(_as_matrix(meaning), "text", rng)
        return features, self._vectors(features, meaning), meaning

    def transform(self, data: Table) -> tuple[Table, NDArray]:
        """The features and vectors of new rows, from this view's columns."""
        features = data = self._converted(data)
        for step in self.steps:
            features = step.transform(features)
        meaning = None if self.encoder is None else self.encoder.transform(data.tolist())
        return features, self._vectors(features, meaning)

    def _converted(self, data: Table) -> Table:
        return data if self.convert is None else self.convert(data)

    def _vectors(self, features: Table, meaning: Any) -> NDArray:
        vectors = self.compress(features)
        if meaning is None:
            return vectors
        both = [self.compress_meaning(_as_matrix(meaning)), _TOPICS_BESIDE_MEANING * vectors]
        return normalize(np.hstack(both), copy=False)


@dataclass
class Space:
    """The views of one kind, and their graph.

    Text and a table beside it get a space each, since either may have nothing to do with the
    classes, and would then spoil the other's neighbours.
    """

    kind: Kind
    readers: list[Reader]
    graph: NeighborGraph

    def transform(self, table: Table) -> Rows:
        """New rows, in the form of the training rows."""
        parts = (reader.transform(take_columns(table, reader.columns)) for reader in self.readers)
        features, vectors = zip(*parts, strict=True)
        rows = Rows(list(features), list(vectors))
        rows.neighbors = normalize(self.graph.attach(rows.joined_vectors()), norm="l1")
        return rows

    def describe(self, texts: list[str], rows: Rows) -> NDArray:
        """Where texts lie among the rows' joined vectors, by the views that have an encoder."""
        parts = [np.zeros((len(texts), own.shape[1])) for own in rows.vectors]
        for part, reader in zip(parts, self.readers, strict=True):
            if reader.encoder is not None:
                part[:] = reader.transform(pd.DataFrame(texts))[1]
        return join(parts) * (np.array(texts)[:, None] != "")


class RidgeSolver:
    """The part of a ridge regression on ``vectors`` that does not depend on the targets."""

    def __init__(self, vectors: NDArray) -> None:
        gram = vectors.T @ vectors
        # The rows' mean squared length: the more directions it is spread over, the more is noise.
        penalty = np.trace(gram) / len(vectors) or 1.0
        self.inverse = np.linalg.inv(gram + penalty * np.eye(len(gram)))
        # A row's leverage is the weight of its own target in its own fitted value.
        parts = (vectors[rows] for rows in gen_batches(len(vectors), _SAMPLE_ROWS))
        self.leverages = np.vstack([(p @ self.inverse * p).sum(1, keepdims=True) for p in parts])


class Prepared:
    """The features, vectors and graphs of one X, from ``FewLabelClassifier.prepare``.

    Attributes
    ----------
    X : object
        The data itself.
    spaces, rows : list
        An entry for text and one for the other columns, if X has both.
    meaning : matrix or None
        The encoder's own output, with the text views side by side.
    """

    def __init__(self, X: Any, table: Table, learner: Any, rng: np.random.Generator) -> None:
        self.X, self.n_rows = X, table.shape[0]
        self.guesses = guess_columns(table, learner.guesses)  # these are in no view
        self.spaces: list[Space] = []
        self.rows: list[Rows] = []
        encoder, meanings = as_encoder(learner.encoder), []
        readers = _make_readers(table, learner.views, encoder, self.guesses, rng)
        for kind in dict.fromkeys(reader.kind for reader in readers):
            own = [reader for reader in readers if reader.kind == kind]
            features, vectors, outputs = zip(
                *(reader.fit_transform(table, rng) for reader in own), strict=True
            )
            meanings += [_as_matrix(output) for output in outputs if output is not None]
            graph = NeighborGraph(join(vectors), learner.n_neighbors)
            self.spaces.append(Space(kind, own, graph))
            self.rows.append(Rows([*features], [*vectors], normalize(graph.weights, norm="l1")))
        self.meaning = join(meanings) if meanings else None

    @cached_property
    def originals(self) -> NDArray:
        """For each row, the first row that has the same vectors. It is itself unless a copy."""
        # Rows that agree along a random direction are the same, and one number is quick to sort.
        parts = [part for rows in self.rows for part in rows.vectors]
        rng = np.random.default_rng(0)
        keys = sum(np.einsum("ij,j", part, rng.normal(size=part.shape[1])) for part in parts)
        _, first, inverse = np.unique(np.round(keys, 12), return_index=True, return_inverse=True)
        return first[inverse]

    @cached_property
    def features(self) -> Table:
        """The weighted words and the encoded table, side by side."""
        return join([part for rows in self.rows for part in rows.features])

    @property
    def vectors(self) -> NDArray:
        """The dense vectors of all views, side by side."""
        return join([part for rows in self.rows for part in rows.vectors])


def join(matrices: Any) -> Table:
    """Matrices side by side; sparse if any of them is."""
    if len(matrices) == 1:
        return matrices[0]
    if any(map(sparse.issparse, matrices)):
        return sparse.hstack([sparse.csr_matrix(matrix) for matrix in matrices], format="csr")
    return np.hstack(matrices)


def guess_columns(table: Table, guesses: Any) -> NDArray:
    """The positions of the columns that ``guesses`` names. An array's names are its positions."""
    names = table.columns if isinstance(table, pd.DataFrame) else pd.RangeIndex(table.shape[1])
    wanted = [] if guesses is None else [guesses] if np.isscalar(guesses) else list(guesses)
    if absent := [name for name in wanted if name not in names]:
        raise ValueError(f"guesses names {absent[0]!r}, but X has no such column.")
    if wanted and sparse.issparse(table):
        raise ValueError("A sparse X cannot hold guesses, since 0 could be a class or a blank.")
    return np.flatnonzero(names.isin(wanted))


def _make_readers(
    table: Table, views: Any, encoder: Any, guesses: NDArray, rng: np.random.Generator
) -> list[Reader]:
    """By default each text column is a view, and all other columns together are one more."""
    everything = np.arange(table.shape[1])
    is_text = np.zeros(table.shape[1], dtype=bool)
    if not is_numeric(table):
        is_text = np.array([column_kind(column) == "text" for _, column in table.items()])
        is_text |= encoder is not None and table.shape[1] - len(guesses) == 1
        is_text[guesses] = False
    if encoder is not None and not hasattr(encoder, "fit_transform"):
        raise ValueError(f"encoder is a transformer, such as SentenceEncoder(), not {encoder!r}.")
    if encoder is not None and not is_text.any():
        raise ValueError("encoder= reads text, but no column of X holds text.")
    if views is None:
        groups = [*everything[is_text, None], np.setdiff1d(everything[~is_text], guesses)]
        if is_text.any() and all(_is_identifier(table.iloc[:, i]) for i in groups[-1]):
            groups.pop()
    elif table.shape[1] == 1 and isinstance(views, str) and count_views(views):
        groups = [everything]
    else:
        count_views(views)
        groups = resolve_views(views, table, rng)

    texts, others = [], []
    for columns in (group[~np.isin(group, guesses)] for group in groups):
        if is_text[columns].any():
            own = None if encoder is None else seeded_clone(encoder, draw_seed(rng))
            texts.append(Reader("text", columns[is_text[columns]], own))
        if not (rest := columns[~is_text[columns]]).size:
            continue
        if is_numeric(take_columns(table, rest)) and looks_like_counts(table, rest):
            texts.append(Reader("text", rest))
        else:
            others.append(rest)
    if not texts and not others:
        raise ValueError("X needs a column to learn from, besides those that hold guesses.")
    return texts + [Reader("table", columns) for columns in others]


def _is_identifier(column: pd.Series) -> bool:
    """Whether a column names its rows, and so would give no feature."""
    return column_kind(column) == "category" and column.is_unique


def _as_matrix(output: Any) -> Table:
    return output.tocsr() if sparse.issparse(output) else np.asarray(output)

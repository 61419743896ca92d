"""Generated problems of any size."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.datasets import make_classification

from cotrain.datasets import make_two_view_documents

N_LABELED = 200


def few_labels(target: NDArray, n_labeled: int = N_LABELED) -> NDArray:
    """The first labels, and -1 for the rest."""
    return np.where(np.arange(len(target)) < n_labeled, target, -1)


def partly_labeled(X: Any, target: NDArray) -> pd.DataFrame:
    """A table for a file. Its column y has a twentieth of the labels, and at most 1,000."""
    labels = pd.Series(target[: min(len(target) // 20, 1000)], dtype="Int64")
    return pd.DataFrame(X).add_prefix("" if hasattr(X, "columns") else "x").assign(y=labels)


def numbers(n_rows: int) -> tuple[NDArray, NDArray]:
    """Forty numbers, of which twenty tell four classes apart."""
    return make_classification(n_rows, 40, n_informative=20, n_classes=4, random_state=0)


def vectors(n_rows: int) -> tuple[NDArray, NDArray]:
    """Unit vectors as wide as a sentence encoder's, which vary mostly in forty directions."""
    X, target = numbers(n_rows)
    rng = np.random.default_rng(0)
    X = X @ rng.normal(size=(40, 384)) + 5 * rng.normal(size=(n_rows, 384))
    return (X / np.linalg.norm(X, axis=1, keepdims=True)).astype(np.float32), target


def table(n_rows: int) -> tuple[pd.DataFrame, NDArray]:
    """:func:`numbers`, rounded, with ten of the columns turned into categories."""
    X, target = numbers(n_rows)
    frame = pd.DataFrame(X.round(3)).add_prefix("x")
    for name in frame.columns[::4]:
        frame[name] = pd.qcut(frame[name], 5, labels=list("abcde")).astype(str)
    return frame, target


def texts(n_rows: int) -> tuple[pd.DataFrame, NDArray]:
    """Two columns of a hundred words each."""
    documents = make_two_view_documents(n_rows, n_words=100, random_state=0)
    return documents.data, documents.target


def word_counts(n_rows: int) -> tuple[sparse.csr_matrix, NDArray]:
    """A hundred of 50,000 words in each row, and two classes that mean nothing."""
    per_row, width = 100, 50_000
    words = np.random.default_rng(0).integers(width // per_row, size=(n_rows, per_row), dtype="i4")
    words += np.arange(0, width, width // per_row, dtype=np.int32)
    starts = np.arange(0, words.size + 1, per_row, dtype=np.int32)
    X = sparse.csr_matrix((np.ones(words.size), words.ravel(), starts), shape=(n_rows, width))
    return X, np.arange(n_rows) % 2


def bags(n_bags: int) -> tuple[list[NDArray], NDArray]:
    """Bags of 5 to 35 instances with 30 features. In every other bag, three are shifted."""
    rng, target = np.random.default_rng(0), np.arange(n_bags) % 2
    data = [rng.normal(size=(5 + 3 * (i % 11), 30)) for i in range(n_bags)]
    for bag in data[1::2]:
        bag[:3] += 1
    return data, target

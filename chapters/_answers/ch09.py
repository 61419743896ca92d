"""Answers to the exercises of chapter 9."""

from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import linalg

from cotrain.evaluation import mean_ranks
from cotrain.projections import sample_pairs

from .tasks import Function, Value


def rank_of_scatter(rows: NDArray, links: NDArray) -> Value:
    return Value(
        int(np.linalg.matrix_rank(rows[links[:, 0]] - rows[links[:, 1]])),
        "a whole number",
        mistakes={"That is the number of pairs, but some of them add nothing new.": len(links)},
        hint="np.linalg.matrix_rank finds the rank of a matrix.",
    )


def tables_needed() -> Value:
    return Value(
        149,
        "a whole number",
        mistakes={"With that many, the critical difference is still just above 0.5.": 148},
        hint="Set the critical difference to 0.5, solve for N, and round up.",
    )


def forest_rank(rivals: pd.DataFrame) -> Value:
    rank = mean_ranks(rivals)["random forest"]
    return Value(
        rank,
        "a mean rank",
        within=0.01,
        mistakes={"The highest accuracy has rank 1.": rivals.shape[1] + 1 - rank},
        hint="Rank the methods within each table first, and then average over the tables.",
    )


def _constraint_projection(X: NDArray, must: NDArray, cannot: NDArray, scaled: bool) -> NDArray:
    M, C = (d.T @ d / len(d) for d in (X[p[:, 0]] - X[p[:, 1]] for p in (must, cannot)))
    values, vectors = linalg.eigh(C - (np.trace(C) / np.trace(M) if scaled else 1) * M)
    kept = vectors[:, values > 0]
    return kept @ kept.T


def constraint_projection() -> Function:
    rng, cases = np.random.default_rng(0), []
    for n_rows, width, n_classes in [(20, 3, 2), (40, 5, 3), (30, 6, 2)]:
        y = np.arange(n_rows) % n_classes
        X = rng.normal(size=(n_rows, width)) + rng.normal(size=(n_classes, width))[y]
        cases.append((X, *sample_pairs(y, n_rows, rng)))
    return Function(
        partial(_constraint_projection, scaled=True),
        cases,
        "a function of (X, must, cannot) that returns the square matrix W @ W.T",
        mistakes={
            "M must first be multiplied by the ratio of the traces.": partial(
                _constraint_projection, scaled=False
            )
        },
        hint="linalg.eigh returns the eigenvectors as columns. Keep those with a positive value.",
    )

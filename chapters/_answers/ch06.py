"""What the exercises of chapter 6 expect."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from cotrain import EMNaiveBayesClassifier
from cotrain.learners._parts.naive_bayes import CountingNaiveBayes

from .tasks import Function, Value


def _em(X: sparse.csr_array, y: NDArray, rounds: int) -> NDArray:
    model = EMNaiveBayesClassifier(preprocessor="passthrough", max_iter=rounds, tol=0).fit(X, y)
    return np.diff(model.estimator_.predict_joint_log_proba(X)).ravel()


def em() -> Function:
    rng, cases = np.random.default_rng(0), []
    for n_rows, rounds in [(8, 1), (15, 2), (30, 5)]:
        y = np.r_[0, 1, 0, np.full(n_rows - 3, -1)]
        cases.append((sparse.csr_array(rng.poisson(1, (n_rows, 6))), y, rounds))
    return Function(
        _em,
        cases,
        "a function em(X, y, rounds) that returns the log-odds of each row",
        mistakes={
            "Train once more after the last soft labels.": lambda X, y, n: _em(X, y, n - 1),
            "That is the model of the labeled rows alone.": lambda X, y, n: _em(X, y, 0),
        },
        hint="The labeled rows must keep their labels.",
    )


def _in_sample(X: sparse.csr_array, soft_labels: NDArray) -> NDArray:
    model = CountingNaiveBayes(X, 2)
    model.recount(soft_labels)
    return np.diff(model.log_joint()).ravel()


def one_at_a_time() -> Function:
    rng = np.random.default_rng(0)
    return Function(
        lambda X, Q: np.diff(CountingNaiveBayes(X, 2).leave_one_out(Q)).ravel(),
        [(sparse.csr_array(rng.poisson(1, (n, 6))), rng.dirichlet([1, 1], n)) for n in (4, 9, 20)],
        "a function one_at_a_time(X, Q) that returns the log-odds of each row",
        mistakes={"Each row was still in its own training set.": _in_sample},
        hint="The soft label (0, 0) leaves a row out. Put it back before the next row's turn.",
    )


def wrong_prior() -> Value:
    return Value(
        0.28,
        "a fraction from 0 to 1",
        mistakes={"That is among the pages called courses. Count among all pages.": 0.56},
        hint="How many pages are called courses, and how many of those can be right?",
    )

"""How many examples are enough."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cotrain._utils.checks import check_count
from cotrain.theory.checks import check_fractions, check_noise


def consistent_sample_size(n_hypotheses: int, epsilon: float, delta: float) -> int:
    """ln(n_hypotheses/δ)/ε, rounded up: enough for any consistent learner of a finite class.

    >>> consistent_sample_size(2**20, epsilon=0.1, delta=0.05)
    169
    """
    check_fractions(epsilon=epsilon)
    return math.ceil(_log_ratio(n_hypotheses, delta) / epsilon)


def most_labelings(n_points: int, dimension: int) -> int:
    """Sauer's bound on the ways in which a class of this VC dimension can label the points.

    >>> most_labelings(10, dimension=2)
    56
    """
    check_count("n_points", n_points, 0)
    check_count("dimension", dimension, 0)
    return sum(math.comb(n_points, size) for size in range(min(dimension, n_points) + 1))


def vc_sample_size(dimension: int, epsilon: float, delta: float) -> int:
    """Enough examples for any consistent learner of a class of this VC dimension.

    The constants are those of Blumer, Ehrenfeucht, Haussler and Warmuth.

    >>> vc_sample_size(2, epsilon=0.1, delta=0.05)
    1124
    """
    check_count("dimension", dimension, 1)
    check_fractions(epsilon=epsilon, delta=delta)
    for_risk, for_class = 4 * math.log2(2 / delta), 8 * dimension * math.log2(13 / epsilon)
    return math.ceil(max(for_risk, for_class) / epsilon)


def noisy_sample_size(n_hypotheses: int, epsilon: float, delta: float, eta: float) -> int:
    """Angluin and Laird's 2·ln(2·n_hypotheses/δ) / (ε²(1−2η)²), rounded up.

    It is enough for a learner that minimises disagreement, at any noise rate up to ``eta``.
    """
    check_fractions(epsilon=epsilon)
    check_noise(eta)
    logarithm = math.log(2) + _log_ratio(n_hypotheses, delta)
    return math.ceil(2 * logarithm / (epsilon * (1 - 2 * eta)) ** 2)


def query_sample_size(n_queries: int, tolerance: float, delta: float, eta: float) -> int:
    """Enough noisy examples to answer queries, fixed beforehand, all within ``tolerance``."""
    check_fractions(tolerance=tolerance)
    check_noise(eta)
    logarithm = math.log(2) + _log_ratio(n_queries, delta)
    return math.ceil(logarithm / (2 * (tolerance * (1 - 2 * eta)) ** 2))


def threshold_failure(m: ArrayLike, epsilon: float) -> NDArray:
    """(1−ε)^m: the chance that :func:`learn_threshold` errs by more than ε after m examples.

    It is exact if no single point has positive probability and the positives have more than ε.
    Otherwise it is an upper bound.
    """
    check_fractions(epsilon=epsilon)
    if not (np.asarray(m) >= 0).all():
        raise ValueError(f"m must not be negative, but it is {m!r}.")
    return (1 - epsilon) ** np.asarray(m)


def _log_ratio(count: int, delta: float) -> float:
    check_fractions(delta=delta)
    if not count >= 1:
        raise ValueError(f"There must be at least one hypothesis or query, not {count!r}.")
    # Two logarithms, since a class of 2**5000 hypotheses is too large for a float.
    return math.log(count) - math.log(delta)

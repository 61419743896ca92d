"""Any classifier's opinion of each class, on one scale."""

from collections.abc import Iterable
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from cotrain._utils.tables import Table

# A tree's probability of exactly 0 must not veto all other views, or give an infinite score.
_SMALLEST_PROBABILITY = 1e-15


def log_scores(estimator: Any, features: Table) -> NDArray:
    """Log-probabilities of shape (rows, classes), each row shifted by some constant.

    A classifier with no probabilities gives its decision values, and one with neither gives a
    certain vote.
    """
    if hasattr(estimator, "predict_joint_log_proba"):
        # Naive Bayes's probabilities round to exactly 1 on long texts, which hides their order.
        return np.maximum(estimator.predict_joint_log_proba(features), -1e100)
    if hasattr(estimator, "predict_proba"):
        return safe_log(estimator.predict_proba(features))
    if hasattr(estimator, "decision_function") and not _scores_pairs(estimator):
        scores = estimator.decision_function(features)
        return np.column_stack([np.zeros(len(scores)), scores]) if scores.ndim == 1 else scores
    return safe_log(estimator.predict(features)[:, None] == estimator.classes_)


def safe_log(probabilities: NDArray) -> NDArray:
    """The logarithm, kept finite where a probability is exactly 0."""
    probabilities = np.asarray(probabilities, dtype=float)
    return np.log(np.where(probabilities > 0, probabilities, _SMALLEST_PROBABILITY))


def probabilities(estimator: Any, features: Table) -> NDArray:
    """Probabilities of shape (rows, classes), from :func:`log_scores` if it has none of its own."""
    if hasattr(estimator, "predict_proba"):
        return estimator.predict_proba(features)
    return softmax(log_scores(estimator, features), axis=1)


def predict_encoded(estimator: Any, features: Table) -> NDArray:
    """The position of each row's most probable class."""
    return probabilities(estimator, features).argmax(axis=1)


def _scores_pairs(estimator: Any) -> bool:
    """An SVM can be set to score each pair of classes, which says nothing class by class."""
    return len(estimator.classes_) > 2 and any(
        name.endswith("decision_function_shape") and value == "ovo"
        for name, value in estimator.get_params().items()
    )


def log_odds(scores: NDArray) -> NDArray:
    """log P(class) / P(any other class) from :func:`log_scores`, along the last axis."""
    if scores.shape[-1] == 2:
        return scores - scores[..., ::-1]
    # Subtracting a class from the total would lose the others when it holds nearly all of it.
    others = np.full_like(scores, -np.inf)
    others[..., 1:] = np.logaddexp.accumulate(scores[..., :-1], axis=-1)
    later = np.logaddexp.accumulate(scores[..., :0:-1], axis=-1)[..., ::-1]
    others[..., :-1] = np.logaddexp(others[..., :-1], later)
    return scores - others


def total(scores: Iterable[NDArray]) -> NDArray:
    """The sum of several opinions, which need not all be in memory at once."""
    return reduce(np.add, scores)


def standardize(scores: NDArray) -> NDArray:
    """Scores on a common scale: each row sums to 0, and the classes' spread over the rows is 1."""
    centred = np.subtract(scores, scores.mean(axis=1, keepdims=True), order="F")
    return centred / _deviation(centred)


def spread(scores: NDArray) -> float:
    """How much the scores differ between rows. Scores that do not differ are left as they are."""
    return _deviation(scores - scores.mean(axis=1, keepdims=True))


def _deviation(centred: NDArray) -> float:
    deviation = float(np.sqrt(centred.var(axis=0).mean()))
    return deviation if deviation > 1e-9 else 1.0

"""Making a learner as sure of itself as its record on the labeled rows allows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_softmax

# The spread of the log-probabilities stays between these, so that rows keep their order.
_FLATTEST, _SHARPEST = 0.05, 50.0
# The temperature of standardised scores before any label is seen, and the spread of its logarithm.
_USUAL, _DOUBT = 2, 2


@dataclass(frozen=True)
class Calibration:
    """Turns scores into log-probabilities: scores / temperature + offsets."""

    temperature: float = 1.0
    offsets: NDArray | float = 0.0

    def __call__(self, scores: NDArray) -> NDArray:
        return scores / self.temperature + self.offsets


def calibrate(scores: NDArray, encoded: NDArray, *, fit_offsets: bool) -> Calibration:
    """Platt's method: the calibration with the least log loss on the labeled rows.

    ``scores`` must come from models that did not learn the row's label. A dozen right answers
    do not prove that a learner never errs, so one imaginary row, equally likely to be of any
    class, is shared among the real ones. Offsets can change a prediction. They correct a learner
    that calls a class too often, and a penalty keeps them near 0 on little evidence.
    """
    n_rows, n_classes = scores.shape
    centred = scores - scores.mean(axis=1, keepdims=True)
    spread = centred.std()
    if spread < 1e-9:
        return Calibration()
    targets = (n_rows * np.eye(n_classes)[encoded] + 1 / n_classes) / (n_rows + 1)
    standard = centred / spread

    def loss_and_slopes(parameters: NDArray) -> tuple[float, NDArray]:
        sharpness, offsets = parameters[0], parameters[1:]
        logs = log_softmax(sharpness * standard + offsets, axis=1)
        residuals = np.exp(logs) - targets
        loss = offsets @ offsets / 2 - np.sum(targets * logs)
        return loss, np.r_[np.sum(residuals * standard), offsets + residuals.sum(axis=0)]

    bounds = [(_FLATTEST, _SHARPEST), *[(None, None) if fit_offsets else (0, 0)] * n_classes]
    start, precise = np.r_[1, np.zeros(n_classes)], {"ftol": 1e-14, "gtol": 1e-9}
    best = minimize(loss_and_slopes, start, jac=True, bounds=bounds, options=precise).x
    return Calibration(float(spread / best[0]), best[1:])


def fit_temperature(scores: NDArray, encoded: NDArray) -> float:
    """The temperature of :func:`calibrate` with no offsets, which changes no prediction.

    >>> from scipy.special import softmax
    >>> scores = np.array([[0.0, 9.0], [9.0, 0.0], [0.0, 9.0]])
    >>> softmax(scores / fit_temperature(scores, np.array([1, 0, 1])), axis=1)[0].round(3)
    array([0.125, 0.875])
    """
    return calibrate(scores, encoded, fit_offsets=False).temperature


def balancing_weights(encoded: NDArray, sizes: NDArray | None = None) -> NDArray:
    """Weights with which the classes count alike, or by ``sizes``. Their sum is the rows' worth.

    >>> balancing_weights(np.array([0, 0, 0, 1])).tolist()  # three rows' worth, and not four
    [0.5, 0.5, 0.5, 1.5]
    """
    weights = (1 if sizes is None else sizes[encoded]) / np.bincount(encoded)[encoded]
    return weights * (weights.sum() / (weights @ weights or 1))


def balanced_temperature(scores: NDArray, encoded: NDArray) -> float:
    """The temperature for standardised scores that hold no prior, so that classes count alike.

    A wide prior on it keeps a dozen right answers from making the learner certain.
    """
    weights, own = balancing_weights(encoded), scores[np.arange(len(encoded)), encoded]
    behind = np.asfortranarray(scores - own[:, None])

    def loss(log_temperature: float) -> float:
        scaled = behind / np.exp(log_temperature)
        top = scaled.max(axis=1)
        log_losses = top + np.log(np.exp(scaled - top[:, None]).sum(axis=1))
        return weights @ log_losses + ((log_temperature - np.log(_USUAL)) / _DOUBT) ** 2 / 2

    return float(np.exp(minimize_scalar(loss, bounds=(-5, 5), options={"xatol": 1e-10}).x))

"""What the exercises of chapter 2 expect."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from cotrain import theory
from cotrain.theory import Conjunction, Oracle, Threshold

from .tasks import Function


def class_prior() -> Function:
    rng = np.random.default_rng(0)
    problems = [(0.2, 0.3), (0.7, 0.1), (0.9, 0.4)]
    cases = [(Oracle(Threshold(at), noise=eta)(2000, rng)[1], eta) for at, eta in problems]
    return Function(
        lambda labels, eta: (labels.mean() - eta) / (1 - 2 * eta),
        cases,
        "a function class_prior(labels, eta) that returns a number",
        within=0.001,
        mistakes={
            "That is the fraction labeled 1, which noise pulls towards one half.": (
                lambda labels, eta: labels.mean()
            ),
            "Noise also shrinks every difference, by 1 − 2η.": (
                lambda labels, eta: labels.mean() - eta
            ),
        },
        hint="Write the chance of the label 1 in terms of the class prior and η, and solve.",
    )


def find_rates() -> Function:
    rng = np.random.default_rng(0)
    problems = [(0.55, (0.6, 0.1)), (0.3, (0.05, 0.65)), (0.7, (0.2, 0.3))]
    cases = [Oracle(Threshold(at), noise=rates)(50_000, rng) for at, rates in problems]

    def rates(x: NDArray, labels: NDArray) -> tuple[float, float]:
        h = theory.best_threshold(x, labels, np.linspace(0, 1, 1001), balanced=True)
        return theory.noise_rates(labels, h(x))

    return Function(
        rates,
        cases,
        "a function find_rates(x, labels) that returns the pair (alpha, beta)",
        within=0.02,
        mistakes={"α is the rate among the positives.": lambda x, labels: rates(x, labels)[::-1]},
        hint="Find the threshold first. A rate may exceed one half, so disagreement can mislead.",
    )


def query_learner() -> Function:
    rng, cases = np.random.default_rng(0), []
    for bits, d, eta, epsilon in [
        ((1, 4), 6, 0.2, 0.1),
        ((0, 2, 5), 9, 0.3, 0.3),
        ((3,), 5, 0, 0.2),
    ]:
        # Some bits are so rarely 0 that the tolerance decides whether they are kept.
        ones = np.where(np.isin(range(d), bits), 0.7, np.geomspace(0.995, 0.85, d))
        x = rng.random((20_000, d)) < ones
        cases.append((x, theory.flip_labels(Conjunction(bits)(x), eta, eta, rng), eta, epsilon))
    return Function(
        _required_bits,
        cases,
        "a function query_learner(x, labels, eta, epsilon) that returns positions of bits",
        mistakes={
            "Subtract the noise from each answer.": _changed(eta_factor=0),
            "The tolerance is ε/(2d), not ε/d.": _changed(epsilon_factor=2),
        },
        hint="For each bit, ask how often it is 0 in a truly positive example.",
    )


def _required_bits(x: NDArray, labels: NDArray, eta: float, epsilon: float) -> set[int]:
    ask = partial(theory.answer_query, x=x, labels=labels, eta=eta)
    return set(theory.learn_conjunction_by_queries(ask, x.shape[1], epsilon).bits)


def _changed(eta_factor: float = 1, epsilon_factor: float = 1) -> Callable[..., set[int]]:
    """The learner of a student who has one of its two numbers wrong."""
    return lambda x, y, eta, epsilon: _required_bits(
        x, y, eta_factor * eta, epsilon_factor * epsilon
    )

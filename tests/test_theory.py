"""The bounds, oracles and learners, against closed forms, brute force and simulation."""

from functools import partial
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from cotrain import theory
from cotrain.theory import Conjunction, Oracle, Threshold

TARGET, GRID = Threshold(0.5), np.arange(21) / 20
CUBE = np.array(list(product([0, 1], repeat=5)))
fractions, seeds = st.floats(0.01, 0.99), st.integers(0, 1000)
conjunctions = st.sets(st.integers(0, 4)).map(lambda bits: Conjunction(tuple(sorted(bits))))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def cube_masses(ones):
    return np.where(CUBE, ones, 1 - ones).prod(axis=1)


@given(st.integers(1, 10**6), fractions, fractions, st.floats(0, 0.45))
def test_each_sample_size_is_the_least_that_its_proof_allows(count, epsilon, delta, eta):
    gap = epsilon * (1 - 2 * eta)
    for m, factor, rate in [
        (theory.consistent_sample_size(count, epsilon, delta), count, epsilon),
        (theory.noisy_sample_size(count, epsilon, delta, eta), 2 * count, gap**2 / 2),
        (theory.query_sample_size(count, epsilon, delta, eta), 2 * count, 2 * gap**2),
    ]:
        assert factor * np.exp(-rate * m) <= delta < factor * np.exp(-rate * (m - 1))


def test_a_class_too_large_for_a_float():
    assert theory.consistent_sample_size(2**5000, 0.5, 0.5) == np.ceil(2 * 5001 * np.log(2))


@pytest.mark.parametrize("m", [0, 5, 20])
def test_the_threshold_learner_fails_as_often_as_predicted(m, rng):
    oracle = Oracle(TARGET)
    failures = sum(theory.learn_threshold(*oracle(m, rng)).error(TARGET) > 0.1 for _ in range(1000))
    assert stats.binomtest(failures, 1000, theory.threshold_failure(m, 0.1)).pvalue > 0.001


@given(conjunctions, conjunctions, fractions)
def test_a_conjunctions_error_is_the_mass_of_its_mistakes(h, target, ones):
    assert h.error(target, ones) == pytest.approx(cube_masses(ones) @ (h(CUBE) != target(CUBE)))


@given(conjunctions, seeds, st.integers(0, 30))
def test_elimination_is_consistent_and_keeps_the_targets_bits(target, seed, m):
    x = np.random.default_rng(seed).choice(CUBE, m)
    h = theory.learn_conjunction(x, target(x))
    assert (h(x) == target(x)).all()
    assert set(h.bits) >= set(target.bits)


@given(seeds)
def test_the_best_threshold_is_the_one_that_brute_force_finds(seed):
    rng = np.random.default_rng(seed)
    x, labels = rng.choice(GRID, 30), rng.permutation(30) < 11
    hypotheses = [Threshold(at) for at in GRID]
    fewest = min(hypotheses, key=lambda h: np.sum(h(x) != labels))
    balanced = min(hypotheses, key=lambda h: round(sum(theory.noise_rates(h(x), labels)), 9))
    assert theory.best_threshold(x, labels, GRID[::-1]) == fewest
    assert theory.best_threshold(x, labels, GRID, balanced=True) == balanced
    assert theory.select_hypothesis(hypotheses, x, labels) == balanced


def test_angluin_and_lairds_sample_is_enough(rng):
    m, oracle = theory.noisy_sample_size(len(GRID), 0.2, 0.1, 0.3), Oracle(TARGET, noise=0.3)
    errors = [theory.best_threshold(*oracle(m, rng), GRID).error(TARGET) for _ in range(50)]
    assert np.mean(np.array(errors) > 0.2) <= 0.1


@pytest.mark.parametrize("rates", [(0.1, 0.5), (2 / 3, 0), (0.2, 0.2)])
def test_equalizing_gives_both_classes_the_promised_rate(rates, rng):
    x, labels = Oracle(TARGET, noise=rates)(100_000, rng)
    assert_allclose(theory.noise_rates(labels, TARGET(x)), rates, atol=0.01)
    equalized, eta = theory.equalize_noise(labels, *rates, rng)
    assert_allclose(theory.noise_rates(equalized, TARGET(x)), eta, atol=0.01)


@given(st.lists(st.booleans(), max_size=12), seeds)
def test_relabelings_flip_one_side_by_every_possible_number(labels, seed):
    labels = np.array(labels, dtype=bool)
    guesses = list(theory.relabelings(labels, np.random.default_rng(seed)))
    assert sorted(guess.sum() for guess in guesses) == list(range(len(labels) + 1))
    assert all((guess <= labels).all() or (guess >= labels).all() for guess in guesses)


def test_selection_survives_noise_that_defeats_disagreement(rng):
    oracle = Oracle(TARGET, noise=(2 / 3, 0))
    x, labels = oracle(300, rng)
    found = [theory.best_threshold(x, guess, GRID) for guess in theory.relabelings(labels, rng)]
    x, labels = oracle(3000, rng)
    assert theory.select_hypothesis(found, x, labels).error(TARGET) < 0.06
    assert min(found, key=lambda h: np.sum(h(x) != labels)).error(TARGET) > 0.4


@given(conjunctions, st.integers(0, 4), seeds)
def test_a_query_is_exact_on_a_sample_with_exact_noise(target, tenths, seed):
    table = np.random.default_rng(seed).integers(2, size=(2,) * 6)
    x = np.repeat(CUBE, 10, axis=0)
    labels = target(x) ^ (np.arange(len(x)) % 10 < tenths)

    def query(x, y):
        return table[(*x.T, y.astype(int))]

    answer = theory.answer_query(query, x, labels, tenths / 10)
    assert answer == pytest.approx(query(x, target(x)).mean())


@given(conjunctions, fractions, fractions, st.sampled_from([-1, 1]))
def test_the_query_learner_withstands_the_worst_allowed_answers(target, ones, epsilon, sign):
    def ask(query):
        return cube_masses(ones) @ query(CUBE, target(CUBE)) + sign * epsilon / 10

    assert theory.learn_conjunction_by_queries(ask, 5, epsilon).error(target, ones) <= epsilon


def test_the_query_learner_finds_a_conjunction_through_noise(rng):
    target = Conjunction((1, 3))
    x, labels = Oracle(target, lambda m, rng: rng.choice(CUBE, m), 0.3)(20_000, rng)
    ask = partial(theory.answer_query, x=x, labels=labels, eta=0.3)
    assert theory.learn_conjunction_by_queries(ask, 5, 0.3) == target


@pytest.mark.parametrize("hits", [0, 3, 20])
def test_frequency_keeps_the_rates_that_leave_the_count_out_of_both_tails(hits):
    mean, low, high = theory.frequency(np.arange(20) < hits) / 100
    assert mean == pytest.approx(hits / 20)
    assert stats.binom.sf(hits - 1, 20, low) == pytest.approx(0.025) if hits else low == 0
    assert stats.binom.cdf(hits, 20, high) == pytest.approx(0.025) if hits < 20 else high == 1


def test_a_mean_over_trials_has_scipys_interval(rng):
    shares = rng.random(8)
    expected = [shares.mean(), *stats.ttest_1samp(shares, 0).confidence_interval()]
    assert_allclose(theory.mean_over_trials([{"a": a} for a in shares]).loc["a"] / 100, expected)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (theory.consistent_sample_size, (0, 0.1, 0.1), "at least one"),
        (theory.consistent_sample_size, (5, 0, 0.1), "epsilon"),
        (theory.consistent_sample_size, (5, 0.1, np.nan), "delta"),
        (theory.noisy_sample_size, (5, 0.1, 0.1, 0.5), "below 1/2"),
        (theory.threshold_failure, (-1, 0.1), "negative"),
        (theory.learn_threshold, ([0.1, 0.2], [-1, 1]), "zeros and ones"),
        (theory.learn_threshold, ([0.1, 0.2], [1]), "2 entries"),
        (theory.best_threshold, ([0.1], [1], []), "at least one"),
        (Oracle, (TARGET, None, (0.1, 1.5)), "beta"),
        (Oracle, (TARGET, None, (0.1, 0.1, 0.1)), "pair"),
        (theory.equalize_noise, ([1], 0.5, 0.5, None), "below 1"),
        (theory.noise_rates, ([0, 1], [1, 1]), "both classes"),
        (theory.select_hypothesis, ([], [0.1], [1]), "no hypothesis"),
        (theory.answer_query, (None, [], [], 0.1), "at least one"),
        (theory.most_labelings, (2.5, 1), "n_points must be a whole number"),
        (theory.vc_sample_size, (0, 0.1, 0.1), "dimension must be a whole number from 1 up"),
        (theory.frequency, ([],), "at least one"),
        (theory.mean_over_trials, ([{"a": 1}],), "two or more"),
        (theory.components, ([1, 2],), "matrix"),
        (theory.components, ([[2, -1]],), "not negative"),
        (theory.cut_weight, ([[1, 1]], [1], [1]), "right must have 2"),
        (theory.undecided, ([1], -1), "negative"),
        (theory.expansion, (np.eye(12),), "at most 22"),
    ],
)
def test_bad_input_names_its_cause(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)

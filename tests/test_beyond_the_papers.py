"""The mathematics and the exercises of chapters 13 and 15, against independent references."""

import ast
import itertools
from pathlib import Path
from types import SimpleNamespace

import nbformat
import numpy as np
import pytest
from scipy import sparse, special, stats
from scipy.sparse.linalg import spsolve

from chapters._answers import ch13, ch15
from chapters._answers.tasks import feedback
from cotrain import theory

every_seed = pytest.mark.parametrize("seed", range(5))


def functions_of(chapter, *names):
    """The named functions, as the chapter's reader sees them."""
    notebook = nbformat.read(Path(__file__).parents[1] / "chapters" / f"{chapter}.ipynb", 4)
    tree = ast.parse("\n".join(c.source for c in notebook.cells if c.cell_type == "code"))
    tree.body = [node for node in tree.body if getattr(node, "name", None) in names]
    space = {"np": np, "sparse": sparse, "spsolve": spsolve, "softmax": special.softmax}
    exec(compile(tree, chapter, "exec"), space)
    return SimpleNamespace(**space)


@pytest.fixture(scope="module")
def graphs():
    return functions_of("13-graphs", "laplacian", "harmonic", "poisson")


def random_graph(seed, labels, n=40):
    weights = np.triu(np.random.default_rng(seed).random((n, n)) ** 6, 1)
    Y = np.zeros((n, max(labels) + 1))
    Y[range(len(labels)), labels] = 1
    return weights + weights.T, Y


@every_seed
def test_the_harmonic_function_is_where_the_walk_ends(graphs, seed):
    W, Y = random_graph(seed, [0, 1, 2, 2])
    steps = W / W.sum(axis=1, keepdims=True)
    steps[:4] = np.eye(40)[:4]
    ends = np.linalg.matrix_power(steps, 2**14) @ Y
    np.testing.assert_allclose(graphs.harmonic(sparse.csr_array(W), Y), ends, atol=1e-9)


@every_seed
def test_a_walk_that_forgets_gives_flat_scores(graphs, seed):
    W, Y = random_graph(seed, [0, 1], n=200)
    f = graphs.harmonic(sparse.csr_array(W), Y)[2:, 1]
    steps = W / W.sum(axis=1, keepdims=True)
    met = 1 - np.linalg.matrix_power(steps[2:, 2:], 3).sum(axis=1)
    free = np.linalg.matrix_power(steps, 3)[2:]
    bound = 2 * np.maximum(met, met[0]) + abs(free - free[0]).sum(axis=1) / 2
    assert (abs(f - f[0]) <= bound).all()
    assert bound.max() < 0.5


@every_seed
def test_poisson_learning_is_the_limit_of_the_exercises_steps(graphs, seed):
    W, Y = random_graph(seed, [0, 1, 2, 2])
    limit = ch13.poisson_by_steps().reference(W, Y, 500)
    np.testing.assert_allclose(graphs.poisson(sparse.csr_array(W), Y), limit, atol=1e-9)


@every_seed
def test_with_two_labels_poisson_learning_cuts_at_the_mean(graphs, seed):
    W, Y = random_graph(seed, [0, 1])
    f = graphs.harmonic(sparse.csr_array(W), Y)[:, 1]
    classes = graphs.poisson(sparse.csr_array(W), Y).argmax(axis=1)
    np.testing.assert_array_equal(classes, f > np.average(f, weights=W.sum(axis=1)))


@every_seed
def test_the_slopes_are_the_derivatives_of_the_losses(seed):
    chapter = functions_of("15-consistency", "through_softmax", "slope_towards")
    z, other = np.random.default_rng(seed).normal(size=(2, 1, 4))
    p, q = special.softmax(z), special.softmax(other)
    for loss, slope in [
        (stats.entropy, chapter.through_softmax(p, -np.log(p) - 1)),
        (lambda p: np.sum((p - q) ** 2), chapter.through_softmax(p, 2 * (p - q))),
        (lambda p: -np.log(p[q.argmax()]), chapter.slope_towards(q, p, threshold=0)),
    ]:
        nudges = 1e-6 * np.eye(4)
        up, down = (special.softmax(z + sign * nudges, axis=1) for sign in (1, -1))
        changes = [(loss(a) - loss(b)) / 2e-6 for a, b in zip(up, down, strict=True)]
        np.testing.assert_allclose(slope[0], changes, atol=1e-7)


@every_seed
def test_every_classifier_of_an_expanding_class_is_all_or_nothing(seed):
    joint = np.random.default_rng(seed).random((4, 4)) ** 4 + np.eye(4)
    joint /= joint.sum()
    rate = theory.expansion(joint)
    for answers in itertools.product([0, 1], repeat=8):
        first, second = np.reshape(answers, (2, 4))
        disagreement, error = joint[first[:, None] != second].sum(), joint[first == 1].sum()
        assert min(error, 1 - error) <= (1 + 1 / rate) * disagreement + 1e-12


@pytest.mark.parametrize(
    "exercise",
    [
        ch13.short_cut,
        ch13.poisson_by_steps,
        ch13.by_class_mass,
        ch15.batch_loss,
        ch15.sharpened_slope,
        ch15.align,
    ],
)
def test_each_foreseen_mistake_earns_its_own_hint(exercise):
    task = exercise()
    for hint, wrong in task.mistakes.items():
        assert hint in feedback(task, wrong)

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import softmax
from sklearn.datasets import make_moons
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.metrics import recall_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import FunctionTransformer

from cotrain import FewLabelClassifier
from cotrain.learners._parts import panel
from cotrain.learners._parts.committee import logistic_regression
from cotrain.learners._parts.experts import Kernel
from cotrain.learners._parts.panel import Panel
from cotrain.learners._parts.prepared import Rows
from cotrain.learners._parts.ridge import TunedRidge
from cotrain.learners._parts.teachers import TEACHERS, Vectors, Words, make_teachers
from tests.examples import blobs, shrink_forests, word_counts


@pytest.fixture(autouse=True)
def small_forests(monkeypatch):
    shrink_forests(monkeypatch)


def fit(X, y, **parameters):
    return FewLabelClassifier(random_state=0, **parameters).fit(X, y)


def weights(model):
    return model.report_.groupby("expert")["weight"].sum()


def test_the_ridge_teacher_scores_a_row_as_a_ridge_without_it_would():
    rng = np.random.default_rng(0)
    vectors, soft_labels = rng.normal(size=(20, 4)), rng.dirichlet([1, 1, 1], 20)
    teacher = Vectors(Rows([], [vectors]), 0, slice(None))
    scores = teacher.learn(soft_labels) - teacher.intercept
    targets = soft_labels / soft_labels.mean(axis=0) - 1
    ridge = Ridge(np.sum(vectors**2) / 20, fit_intercept=False)
    for row in range(20):
        ridge.fit(np.delete(vectors, row, axis=0), np.delete(targets, row, axis=0))
        assert_allclose(scores[row], ridge.predict(vectors[[row]])[0])


def test_the_teachers_put_the_boundary_half_way_however_uneven_the_classes():
    truth = (np.arange(4000) < 400).astype(int)
    X = np.random.default_rng(0).normal(size=(4000, 1)) + 2 * truth[:, None]
    prepared = FewLabelClassifier().prepare(X)
    for teacher in make_teachers(TEACHERS, prepared.spaces[0], prepared.rows[0], slice(None)):
        found = teacher.learn(np.eye(2)[truth]).argmax(axis=1) == truth
        assert found[truth == 1].mean() == pytest.approx(found[truth == 0].mean(), abs=0.1)


def test_the_word_teacher_scores_new_rows_as_naive_bayes_does():
    rng = np.random.default_rng(0)
    counts, truth = rng.multinomial(8, np.ones(6) / 6, 20).astype(float), np.arange(20) % 2
    teacher = Words(rows := Rows([sparse.csr_matrix(counts)], []), 0, slice(None))
    teacher.learn(np.eye(2)[truth])
    expected = MultinomialNB(alpha=0.1).fit(counts, truth).predict_log_proba(counts)
    assert_allclose(np.diff(teacher.scores(rows)), np.diff(expected))


def test_random_labels_are_not_recovered_and_give_no_confidence():
    rng = np.random.default_rng(0)
    y = np.r_[rng.integers(2, size=60), np.full(140, -1)]
    model = fit(rng.normal(size=(200, 8)), y)
    assert np.mean(model.soft_labels_[:60].argmax(axis=1) == y[:60]) < 0.7
    assert model.soft_labels_.max(axis=1).mean() < 0.65


def test_folds_that_keep_twins_together_remove_a_false_confidence():
    rng, group = np.random.default_rng(0), np.arange(200) // 4
    X, y = (
        rng.normal(size=(50, 8))[group],
        np.where(group < 30, rng.integers(2, size=50)[group], -1),
    )
    folds = [np.flatnonzero(group % 5 == number) for number in range(5)]
    model = FewLabelClassifier(random_state=0)
    by_row, by_group = (model.fit(X, y, own).soft_labels_.max(axis=1) for own in (None, folds))
    assert by_row.mean() > 0.75 > 0.65 > by_group.mean()


def test_the_graph_gets_the_weight_on_two_moons():
    X, truth = make_moons(400, noise=0.05, random_state=0)
    y = np.where(np.arange(400) < 14, truth, -1)
    model = fit(X, y)
    assert weights(model).idxmax() == "label spreading"
    assert model.score(X, truth) > fit(X, y, max_iter=0).score(X, truth) + 0.03


def test_clusters_that_cut_across_the_classes_lose_their_weight():
    counts, _, _ = word_counts(400, n_classes=4)
    truth = np.random.default_rng(0).integers(2, size=400)
    X, y = np.column_stack([3 * counts, np.eye(2)[truth]]), np.where(np.arange(400) < 80, truth, -1)
    model = fit(X, y)
    assert weights(model)["co-EM"] < 0.3
    assert model.score(X, truth) > fit(X, y, max_iter=0).score(X, truth) - 0.02


@pytest.mark.parametrize("useful", ["text", "table"])
def test_the_useless_half_of_text_and_table_does_no_harm(documents, useful):
    rng, truth = np.random.default_rng(0), documents.target
    X = documents.data.assign(size=rng.normal(size=len(truth)) + 6 * truth * (useful == "table"))
    if useful == "table":
        X[["page", "links"]] = rng.permutation(X[["page", "links"]].to_numpy())
    model = fit(X, documents.y)
    assert model.report_.groupby("data")["weight"].sum()[useful] > 0.9
    assert model.score(X, truth) > 0.95


@pytest.mark.parametrize("other", [lambda row: f"id-{row}", lambda row: 7, lambda row: np.nan])
def test_text_beside_a_column_that_says_nothing(documents, other):
    X = documents.data.assign(other=[other(row) for row in range(len(documents.y))])
    assert fit(X, documents.y).score(X, documents.target) > 0.95


def test_one_label_for_each_of_many_classes():
    X, truth, y = blobs(300, n_classes=25, width=12, n_labeled=1)
    model = fit(X, y)
    assert not model.held_out_.any()
    assert_allclose(model.report_["weight"], model.report_["prior_weight"])
    assert model.score(X, truth) > 0.95


def test_class_weights_multiply_the_odds_and_balance_finds_a_rare_class():
    rng = np.random.default_rng(0)
    truth = (np.arange(600) % 10 == 0).astype(int)
    X, y = rng.normal(size=(600, 2)) + truth[:, None], np.where(np.arange(600) < 80, truth, -1)
    plain, weighted, balanced = (fit(X, y, class_weight=w) for w in (None, {1: 5}, "balanced"))
    assert_allclose(weighted.decision_function(X), plain.decision_function(X) + np.log(5))
    found = [recall_score(truth, model.predict(X)) for model in (plain, balanced)]
    assert found[1] > found[0] + 0.2


def test_prepared_rows_give_the_same_model_again_and_again(documents):
    model = FewLabelClassifier(random_state=0)
    prepared = pickle.loads(pickle.dumps(model.prepare(documents.data)))
    model.fit(prepared, np.roll(documents.y, 7))
    expected = fit(documents.data, documents.y).predict_proba(documents.data)
    assert_allclose(model.fit(prepared, documents.y).predict_proba(documents.data), expected)
    assert prepared.features.shape[0] == len(prepared.vectors) == len(documents.y)


def test_the_switches_leave_out_experts_and_teachers(documents):
    X, y = documents.data, documents.y
    assert weights(fit(X, y, max_iter=0)).index.str.startswith("regression").all()
    assert "co-EM" not in weights(fit(X, y, teachers=()))
    words, neighbors = (fit(X, y, teachers=[name]) for name in ("words", "neighbors"))
    assert_array_equal(words.predict_experts(X)[:, :-1], neighbors.predict_experts(X)[:, :-1])
    assert words.report_["held_out_loss"].iloc[-1] != neighbors.report_["held_out_loss"].iloc[-1]


def test_any_transformer_serves_as_the_encoder(documents):
    encoder = TfidfVectorizer(analyzer="char", ngram_range=(2, 3))
    model = fit(documents.data["page"], documents.y, encoder=encoder)
    assert "regression on meaning" in weights(model)
    assert model.score(documents.data["page"], documents.target) > 0.9
    assert not hasattr(encoder, "vocabulary_")


def test_named_views_and_ready_vectors():
    X, truth, y = blobs(width=40, spread=1.0)
    frame = pd.DataFrame(X).add_prefix("x")
    model = fit(frame, y, views=[["x0", "x1"], slice("x2", "x9")])
    assert model.score(frame.iloc[:, :10], truth) > 0.85
    unit = X / np.linalg.norm(X, axis=1)[:, None]
    assert fit(unit, y).score(unit, truth) > 0.95


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"class_weight": {7: 2}}, "class_weight"),
        ({"class_weight": "even"}, "class_weight"),
        ({"class_shares": {7: 0.5}}, "class_shares"),
        ({"class_shares": {0: 3}}, "add up to less than 1"),
        ({"class_shares": "even"}, "class_shares"),
        ({"teachers": ["trees"]}, "teachers"),
        ({"n_neighbors": 0}, "n_neighbors"),
        ({"encoder": TfidfVectorizer()}, "no column of X holds text"),
        ({"encoder": "a-model-name"}, "SentenceEncoder"),
    ],
)
def test_bad_parameters_are_named(parameters, message):
    X, _, y = blobs()
    with pytest.raises(ValueError, match=message):
        fit(X, y, **parameters)


def test_the_experts_of_the_labels_know_no_prior():
    rng, truth = np.random.default_rng(0), np.r_[np.arange(1000) % 5 == 0, np.arange(2000) % 2]
    X = rng.normal(size=(3000, 3)) + 0.5 * truth[:, None]
    y = np.where(np.arange(3000) < 1000, truth, -1)  # one label in five, but half of the others
    answers = fit(X, y, teachers=()).predict_experts(X[1000:])
    assert_allclose(answers.mean(axis=0), 0.5, atol=0.12)


def test_on_text_co_em_starts_with_the_most_weight_and_every_view_has_a_say(documents):
    model = fit(documents.data, documents.y)
    priors = model.report_.set_index("expert")["prior_weight"]
    assert priors["co-EM"] == pytest.approx(4 * priors["label spreading"])
    assert all(teacher.scale > 0 for teacher in model.panels_[0].experts[-1].teachers)


def test_words_still_count_beside_an_encoder_that_knows_none_of_them(documents):
    blind = FunctionTransformer(lambda texts: np.ones((len(texts), 3)))
    model = fit(documents.data["page"], documents.y, encoder=blind)
    assert model.report_.set_index("expert")["held_out_loss"]["label spreading"] < 0.2


def test_few_labels_that_tell_little_flatten_the_probabilities():
    X, _, y = blobs(300, spread=0.4, n_labeled=5)
    model = fit(X, y)
    rows = model._read_rows(X)[1]
    unhedged = np.diff(model.priors_(model._pool(model._expert_scores(rows))))[:, 0]
    assert np.median(model.decision_function(X) / unhedged) < 0.92


def test_threads_change_no_result(monkeypatch):
    X, _, y = blobs(300, n_classes=3, spread=0.5)
    alone = fit(X, y).soft_labels_
    monkeypatch.setattr(panel, "FEW_ROWS", 0)
    monkeypatch.setattr(panel, "allowed_threads", lambda: 3)
    assert_array_equal(fit(X, y).soft_labels_, alone)


def test_each_run_of_the_kernel_is_a_kernel_ridge_on_its_own_labels():
    X, _, y = blobs(200, n_classes=3, spread=0.5)
    runs = [y, np.where(np.arange(200) < 6, -1, y)]
    scores = Kernel(0).train(Rows([X], []), runs)[1]
    alone = TunedRidge(kernel=True).fit(X[6:18], y[6:18], pool=X[:18])
    assert_allclose(scores, alone.scores(X), atol=1e-6)
    runs[0] = np.where(np.arange(200) < 6, (y + 1) % 3, y)  # the hidden labels change nothing
    assert_allclose(Kernel(0).train(Rows([X], []), runs)[1], scores)


def test_every_fold_that_the_caller_gives_is_held_out():
    X, _, y = blobs(700, n_labeled=300)
    model = FewLabelClassifier(max_iter=0, random_state=0)
    assert model.fit(X, y).held_out_.sum() == 360
    assert model.fit(X, y, np.split(np.arange(600), 5)).held_out_.sum() == 600


def test_the_rounds_start_from_the_experts_that_are_right(monkeypatch):
    starts, run_rounds = [], Panel._run_rounds
    monkeypatch.setattr(
        Panel, "_run_rounds", lambda *given: starts.append(given[2][0]) or run_rounds(*given)
    )
    X = np.random.default_rng(0).normal(size=(400, 40))
    truth = (np.abs(X[:, 0]) > 0.7).astype(int)  # only the trees can learn this
    fit(X, np.where(np.arange(400) < 200, truth, -1))
    assert np.mean(starts[0][200:].argmax(axis=1) == truth[200:]) > 0.8


@pytest.mark.parametrize("n_classes", [2, 3])
def test_with_no_rounds_the_regression_is_logistic(n_classes):
    X, _, y = blobs(spread=1.0, n_classes=n_classes)
    model = FewLabelClassifier(max_iter=0, random_state=0)
    prepared = model.prepare(X)
    scores = model.fit(prepared, y).panels_[0].experts[0].scores(prepared.rows[0])
    reference = logistic_regression(0.1).fit(prepared.vectors[y >= 0], y[y >= 0])
    assert_allclose(softmax(scores, axis=1), reference.predict_proba(prepared.vectors))

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.metrics import balanced_accuracy_score, precision_score, recall_score

from cotrain.advice import assess, fill_in, verdict
from cotrain.advice.assessment import judge
from cotrain.advice.bags import describe_bags
from cotrain.advice.folds import ENCODER, FOREST, GUESS, LEARNER, LINEAR, cross_predict
from cotrain.advice.problem import Fit, Problem, pose
from cotrain.advice.scores import Sample
from cotrain.datasets import make_two_view_documents


def hidden_after(n, labels):
    return np.where(np.arange(len(labels)) < n, np.asarray(labels, dtype=object), None)


def batches(n_labeled=20, seed=0):
    """Generated rows in 40 batches of six. A batch's label is random, and its rows are alike."""
    rng, batch = np.random.default_rng(seed), np.arange(240) // 6
    X = pd.DataFrame(rng.normal(size=(40, 4))[batch] + 0.1 * rng.normal(size=(240, 4)))
    truth = rng.permutation(np.resize(["good", "bad"], 40))[batch]
    return X.add_prefix("m").assign(batch=batch), hidden_after(6 * n_labeled, truth)


@pytest.fixture(scope="module")
def topics():
    data = make_two_view_documents(400, class_shares=(0.25,) * 4, n_words=12, random_state=1000)
    X = (data.data["page"] + " " + data.data["links"]).to_frame("text")
    truth = np.array(["w", "z", "a", "m"])[data.target]
    return X.set_axis(X.index[::-1]), hidden_after(60, truth), truth


@pytest.fixture(scope="module")
def result(topics):
    return assess(*topics[:2], scoring="balanced_accuracy")


def even(groups):
    return Sample(np.zeros_like(groups), groups, np.ones(len(groups)))


def blobs(sizes, gap=3.0, seed=0):
    """Generated: a normal cloud for each class, in a random order."""
    rng = np.random.default_rng(seed)
    truth = rng.permutation(np.repeat(range(len(sizes)), sizes))
    return gap * np.eye(len(sizes), 6)[truth] + rng.normal(size=(len(truth), 6)), truth


def holds(stated, truth):
    return np.all((stated["low"] <= truth) & (truth <= stated["high"]))


def true_accuracy(result, truth):
    is_right = result.filled().predictions["predicted"] == truth
    return 100 * is_right[result.problem.pile].mean()


def test_an_interval_is_the_exact_binomial_one_of_85_per_cent_of_the_rows():
    exact = stats.binomtest(136, 170).proportion_ci()
    assert even(np.arange(200)).rate(np.arange(200) < 160) == pytest.approx(
        [80, 100 * exact.low, 100 * exact.high]
    )


def test_no_false_alarm_among_a_few_rows_of_a_large_class_proves_no_precision():
    # Ten labels a class, all right. One miss in ten of the large class would halve the precision.
    truth = np.repeat([0, 1], 10)
    sample = Sample(truth, np.arange(20), np.array([0.9, 0.1])[truth])
    mean, low, _ = sample.rate(np.ones(20), truth == 1, truth == 0)
    assert mean == 100
    assert low < 50


def test_doubt_in_the_class_sizes_widens_an_interval():
    truth = np.repeat([0, 1], 100)
    rates = [
        Sample(truth, np.arange(200), np.ones(200), d).rate(truth) for d in (0, np.ones(2) / 5)
    ]
    assert np.ptp(rates[1]) > 3 * np.ptp(rates[0])


@pytest.mark.parametrize(("gap", "most"), [(3, 0.4), (0, 1.05)])
def test_powered_shares_are_unbiased_cover_and_never_lose_to_counting(gap, most):
    rng, errors, covered = np.random.default_rng(0), [], []
    for _ in range(300):
        truth = (rng.random(2100) < 0.2).astype(int)
        guess = stats.logistic.cdf(gap * (gap * (truth - 0.5) + rng.normal(size=2100)))
        guess = np.c_[1 - guess, guess] if gap else rng.dirichlet([1, 1], 2100)
        sample = Sample(truth[:100], np.arange(100), np.ones(100))
        mean, low, high = sample.powered_shares(guess[:100], guess[100:])[1]
        errors.append(np.array([mean, truth[:100].mean()]) - truth[100:].mean())
        covered.append(low <= truth[100:].mean() <= high)
    ours, counted = np.mean(np.square(errors), axis=0)
    assert abs(np.mean(errors, axis=0)[0]) < 0.006
    assert ours < most * counted
    assert np.mean(covered) > 0.94


def test_copies_of_a_row_count_once():
    is_right, groups = np.arange(20) < 15, np.arange(20)
    copied = even(groups.repeat(9)).rate(is_right.repeat(9))
    assert copied == pytest.approx(even(groups).rate(is_right))


@pytest.mark.parametrize("size", [1, 5])
def test_intervals_cover_generated_rates_and_differences(size):
    rng, groups, covered = np.random.default_rng(0), np.arange(30).repeat(size), []
    for _ in range(300):
        ease = rng.beta(2, 0.5, 30)[groups]  # its mean is 0.8
        first, second = rng.random((2, len(groups))) < [ease, 0.75 * ease]
        _, low, high = even(groups).rate(first)
        _, least, most = even(groups).difference(first, second)
        covered.append([low <= 80 <= high, least <= 20 <= most])
    assert np.mean(covered, axis=0) == pytest.approx([0.97, 0.97], abs=0.028)


@pytest.mark.slow
def test_the_scores_are_scikit_learns_on_the_hidden_labels(result):
    truth, answers = result.problem.encoded[:60], result.answers[LEARNER]
    assert list(result.methods) == [GUESS, LINEAR, FOREST, LEARNER]
    assert result.methods[LEARNER].class_weight == "balanced"
    score, weights = result.summary.loc[LEARNER, "mean"], result.evidence.samples[0].weights
    expected = balanced_accuracy_score(truth, answers, sample_weight=weights)
    assert score == pytest.approx(100 * expected)
    for name, metric in (("recall", recall_score), ("precision", precision_score)):
        expected = 100 * metric(truth, answers, average=None, sample_weight=weights)
        np.testing.assert_allclose(result.by_class[name, "mean"], expected)
    assert result.confusion.to_numpy().trace() == sum(truth == answers)
    assert result.leads["mean"].drop(GUESS).min() == pytest.approx(
        score - result.summary.loc[[LINEAR, FOREST], "mean"].max()
    )
    assert result.curve.index[-1] == 60


def test_a_large_gain_is_called_real_and_predictions_use_the_callers_labels(result, topics):
    X, y, truth = topics
    assert "The gain is real" in repr(result)
    predictions = fill_in(X, y, balanced=True).predictions
    assert predictions.index.equals(X.index)
    assert predictions["predicted"][:60].tolist() == y[:60].tolist()
    assert np.mean(predictions["predicted"] == truth) > 0.8


@pytest.mark.slow
def test_the_answers_are_a_plain_fits_and_a_baselines_owe_nothing_to_their_fold(result, topics):
    problem, last = result.problem, result.problem.folds[-1]
    plain = clone(problem.learner).fit(problem.table, problem.encoded, problem.folds)
    assert result.answers[LEARNER].tolist() == plain.soft_labels_[:60].argmax(axis=1).tolist()

    changed = pose(*topics[:2], balanced=True)
    vars(changed)["folds"] = problem.folds
    changed.encoded[last] = (changed.encoded[last] + 1) % 4
    for name, again in cross_predict(changed, (), None).items():
        np.testing.assert_allclose(again[last], result.hidden[name][last])


@pytest.mark.slow
def test_labels_that_mean_nothing_score_as_chance_however_many_there_are():
    rng = np.random.default_rng(0)
    problem = pose(rng.normal(size=(900, 5)), hidden_after(700, rng.integers(2, size=900)))
    assert holds(judge(problem, curve=None).summary, 50)


@pytest.mark.slow
def test_labels_picked_by_class_give_the_piles_figures():
    X, truth = blobs([900, 100])
    y = np.where(pd.Series(truth).groupby(truth).cumcount() < 15, truth, -1)
    result = judge(pose(X, y), curve=None)
    given = result.filled().predictions["predicted"]
    assert holds(result.summary, true_accuracy(result, truth))
    assert holds(result.by_class["precision"].loc[1], 100 * truth[(y < 0) & (given == 1)].mean())
    assert holds(result.shares.loc[1], 10)
    assert result.shares.loc[1, "high"] < 45
    stated = judge(pose(X, y, shares={1: 0.1}), curve=None)
    assert stated.shares.loc[1].tolist() == pytest.approx([10, 10, 10])
    assert stated.shares.loc[0].tolist() == pytest.approx([90, 90, 90], abs=1)


@pytest.mark.slow
def test_labeling_the_least_certain_rows_does_not_lower_the_estimate():
    X, truth = blobs([300, 300, 400], gap=2.3)
    known = np.arange(1000) < 60
    for _ in range(2):
        confidence = fill_in(X, np.where(known, truth, -1)).predictions["confidence"] + known
        known[confidence.nsmallest(40).index] = True
    result = judge(pose(X, np.where(known, truth, -1)), curve=None)
    true = true_accuracy(result, truth)
    assert 100 * np.trace(result.confusion) / known.sum() < true - 12
    assert result.summary.loc[LEARNER, "mean"] == pytest.approx(true, abs=8)


@pytest.mark.slow
def test_obvious_cases_give_no_figure_until_some_random_rows_are_labeled():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(600, 3)), columns=["a", "b", "c"])
    truth = (X["b"] + rng.normal(size=600) > 0).to_numpy(dtype=int)
    is_obvious = X["b"].abs().rank(ascending=False) <= 60
    result = assess(X, np.where(is_obvious, truth, -1))
    assert "differ from the rest in" in result.withheld
    for figures in (result.summary, result.leads, result.by_class, result.shares, result.curve):
        assert figures.isna().all(axis=None)
    assert "%" not in repr(result)
    assert "cotrain suggest --random -n 50" in result.verdict
    assert not result.accepted(60).any()

    drawn = (X.index < 30) & ~is_obvious
    result = judge(pose(X, np.where(is_obvious | drawn, truth, -1)), drawn=drawn, curve=None)
    assert holds(result.summary, true_accuracy(result, truth))


@pytest.mark.slow
def test_rows_of_a_class_with_no_label_are_counted_marked_and_never_accepted():
    X, truth = blobs([400, 400, 150], gap=9)
    known = (np.arange(950) < 150) & (truth < 2)
    result = judge(pose(X, np.where(known, truth, -1)), curve=None)
    triage = result.filled(80).predictions["triage"]
    assert np.mean(triage[truth == 2] == "unfamiliar") > 0.95
    assert np.mean(triage[~known & (truth < 2)] == "accept") > 0.9
    assert f"{sum(triage == 'unfamiliar')} further rows resemble nothing" in result.verdict
    assert holds(result.shares, 100 * 400 / 950)


@pytest.mark.slow
def test_accepted_rows_reach_the_goal_or_the_labels_that_it_takes_are_named():
    X, truth = blobs([1500, 1500], gap=1.7)
    result = judge(pose(X, hidden_after(400, truth)), curve=None)
    rows = result.filled(90).predictions.assign(truth=truth).query("triage == 'accept'")
    assert true_accuracy(result, truth) < 90 <= 100 * np.mean(rows["predicted"] == rows["truth"])
    assert 500 < len(rows) < 2600
    few = judge(pose(X, hidden_after(60, truth)), curve=None)
    assert "more random labels" in verdict.on_accepting(few, 93)
    assert "more labels than it could save" in verdict.on_accepting(few, 99.9)


@pytest.mark.slow
def test_a_second_file_has_its_own_class_sizes():
    (old, labels), (new, _) = blobs([400, 400]), blobs([360, 40], seed=1)
    y = hidden_after(100, np.r_[labels, np.zeros(400, int)])
    shares = judge(pose(np.r_[old, new], y, new=np.arange(1200) >= 800), curve=None).shares
    assert shares.loc[1, "mean"] == pytest.approx(10, abs=4)
    assert holds(shares.loc[1], 10)


@pytest.mark.slow
def test_a_class_that_is_seldom_found_is_not_doubted_and_is_named_as_the_next_step():
    X, truth = blobs([950, 50], gap=0.5, seed=3)
    result = assess(X, hidden_after(150, truth))
    assert 1 not in result.filled().doubtful["label"].tolist()
    assert 'most rows of "1" seem to be missed' in result.verdict
    assert '"1" is rare, and mostly missed. --balanced' in " ".join(result.remarks)


@pytest.mark.slow
def test_a_baseline_that_is_surely_better_gives_the_answers(monkeypatch):
    X, truth = blobs([200, 200])
    fit, noise = Problem.fit, np.random.default_rng(0).dirichlet([1, 1], 400)
    monkeypatch.setattr(Problem, "fit", lambda *given: Fit(fit(*given).model, noise))
    result = assess(X, hidden_after(60, truth))
    assert result.method in (LINEAR, FOREST)
    assert f'The answers are those of "{result.method}"' in result.verdict
    assert true_accuracy(result, truth) > 90


def test_a_wrong_label_is_named(topics):
    X, _, truth = topics
    y = hidden_after(150, truth)
    sure = fill_in(X, y).predictions["confidence"][:150].to_numpy().argmax()
    y[sure] = "w" if y[sure] != "w" else "z"
    doubtful = fill_in(X, y).doubtful
    assert doubtful.index[0] == X.index[sure]
    assert doubtful.iloc[0].tolist()[:2] == [y[sure], truth[sure]]


@pytest.mark.slow
def test_a_class_with_one_label_is_learned_marked_unknown_and_never_lost_in_silence(topics):
    X, y, _ = topics
    X, y = X[:120].copy(), y[:120].copy()
    X.iloc[0, 0], y[0] = "zebra quagga okapi tapir", "odd"
    trial = assess(X, y)
    assert trial.class_table().loc["odd"].tolist()[2:] == ["unknown", "unknown"]
    assert trial.confusion.loc["odd", "odd"] == 0
    filled = fill_in(X, y)
    assert filled.predictions["predicted"].iloc[0] == "odd"
    assert ("'odd'" in "".join(filled.remarks)) == (filled.counts.loc["odd", "predicted"] == 0)


class Letters(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return np.array([[text.count(letter) for letter in "aeiou"] for text in X])


@pytest.mark.slow
def test_an_encoder_adds_its_own_baseline_and_chosen_rows_are_not_scored(topics):
    X, y, _ = topics
    trial = assess(X[:120], y[:120], encoder=Letters(), chosen=np.arange(120) < 10)
    assert list(trial.summary.index[-2:]) == [ENCODER, LEARNER]
    assert trial.answers.index.tolist() == list(range(10, 60))
    assert trial.curve.index[-1] == 60


@pytest.mark.parametrize("form", ["numbers", "names", "left out", "one slip"])
def test_a_column_of_groups_with_one_label_each_is_found_and_kept_together(form):
    X, y = batches()
    batch, left_out = X["batch"].to_numpy(), None
    if form == "names":
        X["batch"] = "B" + X["batch"].astype(str)
    elif form == "left out":
        left_out = X.pop("batch").astype("category").to_frame()
    elif form == "one slip":
        y[0] = "good" if y[0] == "bad" else "bad"
    problem = pose(X, y, left_out=left_out)
    assert "'batch' splits the labeled rows into 20 groups" in problem.remarks[0]
    assert "batch" not in problem.table
    assert sum(len(set(batch[fold])) for fold in problem.folds) == 20


def test_a_copy_of_the_label_stops_the_run_and_an_ordinary_column_does_not():
    X, y = batches()
    with pytest.raises(ValueError, match="'code' has one value for each class"):
        pose(X.drop(columns="batch").assign(code=pd.Series(y).map({"good": 1, "bad": 2})), y)
    for seed in range(10):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame(rng.integers(30, size=(240, 10))).astype("category")
        assert pose(table, hidden_after(30, rng.integers(2, size=240))).remarks == []


def test_bags_are_described_by_their_numbers_categories_and_missing_values():
    table = pd.DataFrame({"x": [1, 3, None, 5], "c": pd.Categorical(["a", "b", "a", None])})
    parts = describe_bags(table, np.array([0, 0, 1, 1]))
    assert parts["x"].to_numpy().tolist() == [[2, 1, 3], [5, 5, 5]]
    assert parts["c"].to_dict("list") == {"c: a": [0.5, 0.5], "c: b": [0.5, 0], "c: ": [0, 0.5]}
    with pytest.raises(ValueError, match="different labels in row 0 and row 1"):
        pose(table, ["p", "q", None, None], bags=[7, 7, 8, 8])


@pytest.mark.parametrize(
    ("lead", "guess", "words"),
    [
        ((9, 2, 16), 30, 'The gain is real.*"logistic regression"'),
        ((5, -5, 15), 30, "5.0 points ahead of.*could be chance"),
        ((0, -1, 1), 30, "is as good as"),
        ((-3, -9, 3), 30, "3.0 points behind.*could be chance"),
        ((-9, -15, -2), 30, "does harm here: it is 9.0 points behind"),
        ((9, 2, 16), 3, "not surely better than always answering"),
    ],
)
def test_the_verdict_follows_the_intervals(lead, guess, words):
    rows = {GUESS: (guess, guess - 9, guess + 9), LINEAR: lead, FOREST: (20, 12, 28)}
    leads = pd.DataFrame(rows, index=["mean", "low", "high"], dtype=float).T
    assert pd.Series([verdict.on_baselines(leads)]).str.contains(words).all()


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["a", None], "Too few labels: two classes are needed, not 1"),
        (["a", "b"] * 5, "Every row has a label"),
        ([*map(str, range(101)), None], "limit is 100 classes"),
    ],
)
def test_labels_that_cannot_answer_the_question_are_refused(labels, message):
    with pytest.raises(ValueError, match=message):
        assess(np.ones((len(labels), 2)), labels)

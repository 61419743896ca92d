"""The experiments take short cuts; they must agree with plain fits that see no test label."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import Bunch

from cotrain import BagKernelClassifier
from cotrain.bags import BagScaler, bag_means
from cotrain.claims.bags import CLAIMS
from cotrain.datasets import load_bags
from cotrain.experiments import bag_smoothness, bags
from tests.leaks import watch


def accuracies(model, seed, n_labeled, stratified, *, alone=False, transductive=False):
    musk, results = load_bags("musk1"), []
    for parts in bags.ten_parts(musk.target, seed, stratified=stratified):
        split = bags.label_parts(parts, n_labeled)
        assert sorted(np.concatenate(split)) == list(range(92))
        if alone:
            split = split._replace(unlabeled=split.unlabeled[:0])
        if transductive:
            split = split._replace(unlabeled=np.r_[split.unlabeled, split.test])
        model.fit([musk.data[i] for i in split.train], split.training_labels(musk.target))
        results.append(
            100 * model.score([musk.data[i] for i in split.test], musk.target[split.test])
        )
    return pytest.approx(results)


def test_the_ablation_equals_plain_fits():
    rows = bags.run(["musk1"], labeled_parts=[2], seeds=[0]).groupby("method")["accuracy"].agg(list)
    assert rows["default"] == accuracies(BagKernelClassifier(), 0, 2, True)
    assert rows["labels alone"] == accuracies(BagKernelClassifier(), 0, 2, True, alone=True)
    assert rows["set kernel"] == accuracies(bags.svm_classifier(), 0, 2, True)
    assert rows["min–max kernel"] == accuracies(bags.svm_classifier("min_max"), 0, 2, True)
    linear = LogisticRegression(tol=1e-8, max_iter=1000)
    means = make_pipeline(FunctionTransformer(bag_means), StandardScaler(), linear)
    assert rows["bag means"] == accuracies(means, 0, 2, True, alone=True)


@pytest.mark.parametrize(("changes", "learner"), [({}, "tree"), ({"relative": True}, "SVM")])
def test_the_musk_protocol_equals_plain_fits(changes, learner):
    rows = bag_smoothness.run_musk(
        ["musk1"],
        variants={"Pan": changes | {"labeled_parts": [3]}},
        learners={learner: bag_smoothness.LEARNERS[learner]},
        seeds=[0],
    )
    rows = rows.query("parts == 3").groupby("method")["accuracy"].agg(list)
    model = bag_smoothness.pan_classifier("musk1", learner)
    for method, graph in [
        ("Pan", model.graph.set_params(random_state=0, **changes)),
        ("set kernel", None),
    ]:
        model.set_params(graph=graph)
        assert rows[method] == accuracies(model, 0, 3, False, transductive=True)


def test_pans_graph_is_definition_1_as_printed():
    graph, weights = bag_smoothness.pan_graph("corel"), np.array([[0, 3.0], [3.0, 0]])
    expected = np.linalg.matrix_power(np.diag(weights.sum(axis=1)) - weights, 5)
    assert graph.penalty(weights) == pytest.approx(expected)


def test_a_vote_over_sampled_bases_gives_each_voter_all_labels_and_some_columns(monkeypatch):
    fits = watch(monkeypatch, DecisionTreeClassifier)
    sampled = {"labeled_parts": [9], "base_share": 1 / 3, "n_voters": 3}
    tree = {"tree": DecisionTreeClassifier(max_depth=1)}
    bag_smoothness.run_musk(["musk1"], variants={"Pan": sampled}, learners=tree, seeds=[0])
    voters = [X for X, _ in fits[-3:]]
    assert [X.shape for X in voters] == [(83, 28)] * 3
    assert len({X.tobytes() for X in voters}) == 3


def test_the_corel_split_has_the_papers_sizes():
    y = (load_bags("corel").target == 4).astype(int)
    split = bag_smoothness.corel_split(y, np.random.default_rng(0))
    assert np.bincount(y[split.labeled]).tolist() == [50, 25]
    assert np.bincount(y[split.test]).tolist() == [150, 75]
    assert sorted(np.concatenate(split)) == list(range(2000))


def test_the_corel_protocol_equals_plain_fits(monkeypatch):
    corel = load_bags("corel")
    kept = np.flatnonzero(corel.target < 4)
    corel = Bunch(**corel | {"data": [corel.data[i] for i in kept], "target": corel.target[kept]})
    monkeypatch.setattr(bag_smoothness, "load_bags", lambda _: corel)
    variants = {"rescaled": {"relative": True}, "none": {"strength": 0}}
    found = bag_smoothness.run_corel([1], variants=variants, seeds=[0]).set_index("method")

    y, rng = (corel.target == 1).astype(int), np.random.default_rng([0, 1])
    labeled, rest, test = bag_smoothness.corel_split(y, rng)
    hidden, scaled = np.r_[test, rest], BagScaler().fit_transform(corel.data)

    def accuracy(model, X, known, unlabeled):
        model.fit([X[i] for i in [*known, *unlabeled]], [*y[known], *[-1] * len(unlabeled)])
        return 100 * model.score([X[i] for i in test], y[test])

    svm = bags.svm_classifier(preprocessor="passthrough")
    pan = clone(svm).set_params(
        graph=bag_smoothness.pan_graph("corel", relative=True, random_state=0)
    )
    cloud = np.union1d(test, rng.choice(hidden, 100, replace=False))
    expected = {
        "set kernel": accuracy(svm, scaled, labeled, []),
        "all labels": accuracy(svm, scaled, np.r_[labeled, rest], []),
        "rescaled, one cloud": accuracy(pan, scaled, labeled, cloud),
        "default": accuracy(BagKernelClassifier(), corel.data, labeled, hidden),
    }
    expected["none"] = expected["set kernel"]
    assert found["accuracy"][list(expected)].to_dict() == pytest.approx(expected)
    assert expected["rescaled, one cloud"] != expected["set kernel"]


def test_impossible_requests_are_named():
    with pytest.raises(ValueError, match="At most 9 parts"):
        bags.run(["musk1"], labeled_parts=[10], seeds=[0])
    with pytest.raises(ValueError, match="not 'elephant'"):
        bag_smoothness.pan_graph("elephant")


@pytest.mark.parametrize("name", ["pan_few", "pan_corel"])
def test_pans_claims_would_be_judged_if_his_kernel_did_not_collapse(name):
    (claim,) = (claim for claim in CLAIMS if claim.name == name)
    rows = claim.run.rows()
    assert claim.collapsed(rows)
    assert not claim.collapsed(rows.replace({"method": {"Pan": "old", "rescaled": "Pan"}}))

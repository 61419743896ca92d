"""Pan's experiments: a set kernel deformed by a graph of bags, on molecules and on images.

Both are transductive, as his Algorithm 3 is: the test bags, without their labels, are among the
bags of the graph. They also take part in the scaling, so all fits can share one Gram matrix.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from joblib import delayed
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier

from cotrain import BagKernelClassifier
from cotrain._utils.checks import check_choice
from cotrain._utils.parallel import collect_rows
from cotrain.bags import BagGraph, BagScaler, DeformedKernel, set_kernel
from cotrain.bags.inputs import Bags, as_bags
from cotrain.bags.kernels import TwoScaleKernel
from cotrain.datasets import load_bags
from cotrain.evaluation import Split
from cotrain.evaluation.splits import take_first
from cotrain.experiments.bags import SVM, label_parts, svm_classifier, ten_parts
from cotrain.experiments.j48 import J48
from cotrain.experiments.trial import Rows, run_trials
from cotrain.learners.bag_kernel import draw_base, majority_vote

Variants = Mapping[str, Mapping[str, Any]]

# The paper's K and p.
SETTINGS: dict[str, dict[str, Any]] = {
    "musk1": {"n_concepts": 13, "power": 1.5},
    "musk2": {"n_concepts": 16, "power": 1.5},
    "corel": {"n_concepts": 12, "power": 5},
}
# Our change to Definition 1: the weights are divided by the mean degree.
RESCALED = {"relative": True}
VARIANTS: dict[str, dict[str, Any]] = {
    "Pan": {},
    "D1": {"distance": "centre"},
    "D2": {"distance": "closest"},
    "D3": {"distance": "min_max"},
    "rescaled": RESCALED,
}
# The tree stands in for J48: it splits by entropy and keeps two bags in a leaf, but is not pruned.
LEARNERS = {
    "tree": DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0),
    "SVM": SVM,
}
_PROTOCOL: dict[str, Any] = {
    "labeled_parts": range(1, 10),
    "cloud_parts": 9,
    "test_in_cloud": True,
    "base_share": 1,
    "n_voters": 1,
}


def pan_graph(name: str, **changes: Any) -> BagGraph:
    """The graph of the paper's Definition 1, for ``musk1``, ``musk2`` or ``corel``."""
    check_choice("name", name, tuple(SETTINGS))
    return BagGraph(relative=False, **SETTINGS[name]).set_params(**changes)


def pan_classifier(name: str, learner: str = "SVM") -> BagKernelClassifier:
    """Pan's method as the paper sets it for one data set, with ``"J48"``, ``"tree"`` or ``"SVM"``.

    It is here to be studied: our copy has lost the formula of its weights, and with the usual
    one chapter 11 finds its accuracy far behind the plain set kernel's. As in the paper, pass
    the bags that you want classified to ``fit`` as well, with no labels.
    """
    learners = LEARNERS | {"J48": J48()}
    check_choice("learner", learner, tuple(learners))
    sampling = {"cloud_size": 100, "n_voters": 3} if name == "corel" else {"cloud_size": None}
    return svm_classifier(estimator=clone(learners[learner]), graph=pan_graph(name), **sampling)


def _scaled_with_gram(bags: Bags) -> tuple[Bags, NDArray]:
    scaled = BagScaler().fit_transform(bags)
    return scaled, set_kernel(scaled, gamma=1 / scaled[0].shape[1])


def _look_up(gram: NDArray, rows: Any, columns: Any = None) -> NDArray:
    """A kernel on the bags' positions, so that many fits can share one Gram matrix."""
    rows, columns = (np.ravel(x).astype(int) for x in (rows, rows if columns is None else columns))
    return gram[rows].take(columns, axis=1)


def _graph_maker(bags: Bags) -> Callable[[BagGraph, NDArray], NDArray]:
    """A function for a graph's weights on some of the ``bags``, which never clusters twice."""
    known: dict[tuple, NDArray] = {}

    def weights(graph: BagGraph, cloud: NDArray) -> NDArray:
        key = cloud.tobytes(), graph.distance, graph.n_concepts, graph.width, graph.n_neighbors
        if key not in known:
            known[key] = graph.weights(as_bags([bags[i] for i in cloud]))
        return known[key]

    return weights


def _predict(learner: Any, rows: NDArray, labels: NDArray) -> NDArray:
    """Train on the top of ``rows``, which belongs to the labeled bags; classify the rest."""
    train, test = np.split(rows, [len(labels)])
    if (labels == labels[0]).all():  # an unstratified part can hold a single class
        return np.full(len(test), labels[0])
    with config_context(assume_finite=True, skip_parameter_validation=True):
        return clone(learner).fit(train, labels).predict(test)


def _vote(predictions: list[NDArray]) -> NDArray:
    return majority_vote(np.eye(2)[predictions]).argmax(axis=1)


def run_musk(
    names: Iterable[str] = ("musk1", "musk2"),
    *,
    variants: Variants = VARIANTS,
    learners: Mapping[str, Any] = LEARNERS,
    seeds: Iterable[int] = range(3),
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Run the paper's protocol: ten unstratified parts, of which one tests and some have labels.

    Parameters
    ----------
    names : list of str
        ``musk1``, ``musk2`` or both.
    variants : dict
        Names of methods, each with the :class:`~cotrain.bags.BagGraph` parameters in which it
        differs from the paper's. These keys change the protocol:

        - ``labeled_parts``: the numbers of labeled parts to try, by default 1 to 9.
        - ``cloud_parts``: how many of the nine training parts are in the graph.
        - ``test_in_cloud``: False keeps the test bags out of the graph.
        - ``base_share`` and ``n_voters``: each voter takes its kernel values against that share
          of the labeled bags. An SVM on a precomputed kernel cannot do so.
    learners : dict
        Names and classifiers that take kernel rows. The paper's is
        :class:`~cotrain.experiments.j48.J48`.
    seeds : list of int
        Each deals the parts anew, and gives ten splits. The paper has one.
    n_jobs : int, optional
        The number of processes.

    Returns
    -------
    DataFrame
        A row per ``data`` set, split, method, ``learner`` and number of labeled ``parts``, with
        the split's ``seed``. The methods are the variants and the undeformed ``set kernel``. In
        per cent, ``accuracy`` is the test accuracy and ``purity`` the share of the graph's weight
        that lies within a class.
    """

    def accuracies(name: str, bags: Bags, gram: NDArray, y: NDArray, seed: int) -> Rows:
        weights_of, look_up = _graph_maker(bags), partial(_look_up, gram)
        for fold, parts in enumerate(ten_parts(y, seed, stratified=False)):
            split = {"data": name, "seed": seed, "split": 10 * seed + fold, "test_share": 0.1}
            for method, changes in {"set kernel": None, **variants}.items():
                protocol, kernel, purity = _PROTOCOL | dict(changes or {}), gram, np.nan
                if changes is not None:
                    settings = {key: changes[key] for key in changes if key not in _PROTOCOL}
                    graph = pan_graph(name, random_state=seed, **settings)
                    cloud = label_parts(parts, protocol["cloud_parts"]).labeled
                    cloud = np.sort(np.r_[cloud, parts[-1]] if protocol["test_in_cloud"] else cloud)
                    weights = weights_of(graph, cloud)
                    deformed = DeformedKernel(look_up, cloud, graph.penalty(weights))
                    kernel = deformed(np.arange(len(y)))
                    purity = 100 * np.average(y[cloud] == y[cloud, None], weights=weights)
                for row in _musk_accuracies(kernel, y, parts, protocol, learners, [seed, fold]):
                    yield split | {"method": method} | row | {"purity": purity}

    protocols = []
    for name in names:
        data = load_bags(name)
        protocols.append(partial(accuracies, name, *_scaled_with_gram(data.data), data.target))
    return run_trials(protocols, seeds, n_jobs)


def _musk_accuracies(
    kernel: NDArray,
    y: NDArray,
    parts: list[NDArray],
    protocol: Mapping[str, Any],
    learners: Mapping[str, Any],
    seed: list[int],
) -> Iterator[dict[str, Any]]:
    for n_labeled in protocol["labeled_parts"]:
        labeled, _, test = label_parts(parts, n_labeled)
        rows, rng = _look_up(kernel, np.r_[labeled, test], labeled), np.random.default_rng(seed)
        n_base = round(protocol["base_share"] * len(labeled))
        bases = [draw_base(y[labeled], n_base, rng) for _ in range(protocol["n_voters"])]
        for learner, model in learners.items():
            predicted = _vote([_predict(model, rows[:, base], y[labeled]) for base in bases])
            accuracy = 100 * np.mean(predicted == y[test])
            yield {"learner": learner, "parts": n_labeled, "accuracy": accuracy}


def corel_split(y: NDArray, rng: np.random.Generator) -> Split:
    """Label 25 positive and 50 negative images, and test on 75 and 150. The rest are unlabeled."""
    shuffled = np.concatenate([rng.permutation(np.flatnonzero(y == c)) for c in (1, 0)])
    labeled, others = take_first(y, shuffled, {1: 25, 0: 50})
    test, unlabeled = take_first(y, others, {1: 75, 0: 150})
    return Split(labeled, unlabeled, test)


def run_corel(
    classes: Iterable[int] = range(20),
    *,
    variants: Variants | None = None,
    seeds: Iterable[int] = range(10),
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Run the paper's protocol: tell one class of images from the others, with 75 labels.

    Three SVMs vote. The graph of each holds the labeled images, the test images, and 100 that
    are drawn from all images without labels.

    Parameters
    ----------
    classes : list of int
        The classes that take turns as the positive one.
    variants : dict, optional
        Names of methods, each with the :class:`~cotrain.bags.BagGraph` parameters in which it
        differs from the paper's. By default they are ``Pan``, with no difference, and our
        ``rescaled``.
    seeds : list of int
        One split of each class for each.
    n_jobs : int, optional
        The number of processes.

    Returns
    -------
    DataFrame
        A row per ``category``, split and method, with the test ``accuracy`` in per cent. The
        methods are the variants, each also with ``one cloud``; the SVM on the undeformed
        ``set kernel``, also with ``all labels`` outside the test set; and the ``default``
        classifier.
    """
    variants = {"Pan": {}, "rescaled": RESCALED} if variants is None else variants
    data = load_bags("corel")
    bags, gram = _scaled_with_gram(data.data)
    scaled = BagScaler(equal_bags=True).fit_transform(data.data)
    blend = TwoScaleKernel(scaled)(scaled)
    target, names, seeds = data.target, data.target_names, list(seeds)

    def accuracies(positive: int, seed: int) -> Rows:
        y = (target == positive).astype(int)
        rng, weights_of = np.random.default_rng([seed, positive]), _graph_maker(bags)
        labeled, rest, test = corel_split(y, rng)
        both, known = np.r_[labeled, test], np.r_[labeled, rest]
        svm = partial(_predict, SVM, labels=y[labeled])
        default = BagKernelClassifier(kernel=partial(_look_up, blend), preprocessor="passthrough")
        predictions = {
            "set kernel": svm(_look_up(gram, both, labeled)),
            "all labels": svm(_look_up(gram, np.r_[known, test], known), labels=y[known]),
            "default": default.fit(labeled[:, None, None], y[labeled]).predict(test[:, None, None]),
        }

        hidden = np.r_[test, rest]
        clouds = [np.union1d(both, rng.choice(hidden, 100, replace=False)) for _ in range(3)]
        for method, changes in variants.items():
            graph, votes = pan_graph("corel", random_state=seed, **changes), []
            for cloud in clouds:
                penalty = graph.penalty(weights_of(graph, cloud))
                kernel = DeformedKernel(partial(_look_up, gram), cloud, penalty)
                votes.append(svm(kernel(both, labeled)))
            predictions |= {method: _vote(votes), f"{method}, one cloud": votes[0]}

        for method, predicted in predictions.items():
            keys = {"category": names[positive], "split": seed, "method": method}
            accuracy = 100 * np.mean(predicted == y[test])
            yield keys | {"accuracy": accuracy, "test_share": len(test) / len(both)}

    def category(positive: int) -> Rows:
        """One job for all seeds, since each job carries two large Gram matrices."""
        return [row for seed in seeds for row in accuracies(positive, seed)]

    return collect_rows(map(delayed(category), classes), n_jobs)

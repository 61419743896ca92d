"""The papers' methods on the papers' data, against the libraries that also have them."""

from functools import partial
from typing import Any

import numpy as np
from mvlearn.semi_supervised import CTClassifier
from numpy.typing import NDArray
from sawmil import NSK, RBF, Bag
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sslearn.wrapper import CoTraining, TriTraining

from benchmarks.races import Suite, race
from benchmarks.timings import Row
from cotrain import BagKernelClassifier, CoTrainingClassifier, TriTrainingClassifier
from cotrain.bags import BagScaler
from cotrain.datasets import load_bags, load_uci, load_webkb
from cotrain.evaluation import few_label_split
from cotrain.text import STOP_WORDS, WordCounter, WordFilter


def _co_training(base: Any, least_ratio: float) -> Row:
    web, keep_counts = load_webkb(), WordFilter(3, count_power=1, length=None)
    split = few_label_split(web.target, {1: 3, 0: 9}, random_state=0)
    counts = [WordCounter(STOP_WORDS).fit_transform(web.data[view]) for view in web.data]
    views = [keep_counts.fit_transform(own)[split.train] for own in counts]
    X, width = sparse.hstack(views, format="csr"), views[0].shape[1]
    y = split.training_labels(web.target)
    # Neither peer reads a sparse matrix, so they get dense copies, made before the clock starts.
    page, links = (view.astype(np.float32).toarray() for view in views)

    def mvlearn() -> None:
        model = CTClassifier(clone(base), clone(base), p=1, n=3, num_iter=30, random_state=0)
        model.fit([page, links], np.where(y < 0, np.nan, y))

    def sslearn() -> None:
        model = CoTraining(base, max_iterations=30, poolsize=75, random_state=0)
        model.fit(page, y, X2=links, number_per_class={0: 6, 1: 2})  # for both views together

    ours = CoTrainingClassifier(base, views=[slice(width), slice(width, None)], random_state=0)
    return race(partial(ours.fit, X, y), {"mvlearn": mvlearn, "sslearn": sslearn}, least_ratio)


def _tri_training() -> Row:
    letter, tree = load_uci("letter"), DecisionTreeClassifier(criterion="entropy", random_state=0)
    X = letter.data.to_numpy()[2000:]
    y: NDArray = np.where(np.arange(len(X)) % 5, -1, letter.target[2000:])
    peers = {
        name: partial(TriTraining(tree, random_state=0, n_jobs=n_jobs).fit, X, y)
        for name, n_jobs in (("sslearn", 1), ("sslearn with two jobs", 2))
    }
    return race(partial(TriTrainingClassifier(tree, random_state=0).fit, X, y), peers, 1.5)


def _set_kernel() -> Row:
    musk = load_bags("musk2")
    bags, y = BagScaler().fit_transform(musk.data), musk.target
    gamma, svm = 1 / bags[0].shape[1], SVC(kernel="precomputed", C=100)
    ours = BagKernelClassifier(svm, kernel="set", gamma=gamma, preprocessor="passthrough")
    peer = NSK(100, RBF(gamma=gamma), "osqp", normalizer="featurespace", scale_C=False)
    wrapped = [Bag(bag, label) for bag, label in zip(bags, y, strict=True)]
    return race(partial(ours.fit, bags, y), {"sawmil": partial(peer.fit, wrapped)}, 5)


RACES: Suite = {
    "Co-training on WebKB, naive Bayes": partial(_co_training, MultinomialNB(), 20),
    # Nearly all of this one's time is in the estimator, which both sides refit in each round.
    "Co-training on WebKB, logistic regression": partial(_co_training, LogisticRegression(), 0),
    "Tri-training on letter, trees": _tri_training,
    "Set-kernel SVM on Musk2": _set_kernel,
}

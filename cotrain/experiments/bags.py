"""The default bag classifier against supervised baselines, with few labels and with all."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC
from sklearn.utils import Bunch

from cotrain import BagKernelClassifier
from cotrain._utils.checks import check_count
from cotrain.bags import BagScaler, bag_means
from cotrain.datasets import load_bags
from cotrain.evaluation import Split
from cotrain.experiments.trial import Rows, Trial, run_trials

NAMES = ("musk1", "musk2", "elephant")
# At the usual tolerance, where the solver stops depends on the processor's rounding.
SVM = SVC(kernel="precomputed", C=100, tol=1e-7)
# Accuracy in per cent with all labels, from Table 1 of Tu, Huang, He and Zhou (2019).
PUBLISHED = pd.DataFrame(
    [[88.9, 90.3, 86.9], [89.2, 85.8, 86.8], [91.7, 89.2, 90.3]],
    index=["miGraph", "attention network", "graph network"],
    columns=NAMES,
)


def ten_parts(y: NDArray, seed: int, *, stratified: bool = True) -> Iterator[list[NDArray]]:
    """Deal the bags into ten parts, and yield them ten times, each time with another one last."""
    folds = (StratifiedKFold if stratified else KFold)(10, shuffle=True, random_state=seed)
    parts = [test for _, test in folds.split(y, y)]
    for last in range(10):
        yield parts[last + 1 :] + parts[: last + 1]


def label_parts(parts: list[NDArray], n_labeled: int) -> Split:
    """Label the first parts, test on the last, and leave those between unlabeled."""
    check_count("The number of labeled parts", n_labeled, 1)
    if n_labeled >= len(parts):
        raise ValueError(f"At most {len(parts) - 1} parts can be labeled, not {n_labeled}.")
    labeled, train = np.concatenate(parts[:n_labeled]), np.concatenate(parts[:-1])
    return Split(labeled, train[len(labeled) :], parts[-1])


def svm_classifier(kernel: str = "set", **changes: Any) -> BagKernelClassifier:
    """The usual baseline: standardised features, γ = 1/d, and an SVM with C = 100."""
    model = BagKernelClassifier(clone(SVM), kernel=kernel, preprocessor=BagScaler())
    return model.set_params(**changes)


def run(
    names: Iterable[str] = NAMES,
    *,
    labeled_parts: Iterable[int] = (1, 2, 3, 9),
    seeds: Iterable[int] = range(3),
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Cross-validate on ten stratified parts, of which only some training parts are labeled.

    Parameters
    ----------
    names : list of str
        Data sets of ``load_bags``.
    labeled_parts : list of int
        How many of the nine training parts have labels.
    seeds : list of int
        Each deals the parts anew, and gives ten splits.
    n_jobs : int, optional
        The number of processes.

    Returns
    -------
    DataFrame
        A row per ``data`` set, split, number of labeled ``parts`` and method, with the split's
        ``seed`` and the test ``accuracy`` in per cent. The methods are ``set kernel`` and
        ``min–max kernel`` (SVMs on features standardised over all training bags), ``bag means``
        (logistic regression), and the default classifier, on the ``labels alone`` and as it
        comes (``default``).
    """
    labeled_parts = list(labeled_parts)

    def accuracies(name: str, data: Bunch, seed: int) -> Rows:
        for fold, parts in enumerate(ten_parts(data.target, seed)):
            keys = {"data": name, "seed": seed, "split": 10 * seed + fold, "test_share": 0.1}
            for n_labeled in labeled_parts:
                for method, accuracy in _scores(data, label_parts(parts, n_labeled), seed):
                    yield keys | {"parts": n_labeled, "method": method, "accuracy": accuracy}

    return run_trials([partial(accuracies, name, load_bags(name)) for name in names], seeds, n_jobs)


def _scores(data: Bunch, split: Split, seed: int) -> Iterator[tuple[str, float]]:
    trial = Trial(data.data, data.target, split, seed)
    yield "set kernel", trial.accuracy(trial.fit(svm_classifier()))
    yield "min–max kernel", trial.accuracy(trial.fit(svm_classifier("min_max")))
    linear = LogisticRegression(solver="newton-cholesky", tol=1e-8)
    means = make_pipeline(FunctionTransformer(bag_means), StandardScaler(), linear)
    yield "bag means", trial.accuracy(trial.fit(means))

    model = BagKernelClassifier(random_state=seed)
    default = trial.accuracy(trial.fit(model))
    alone = Trial(data.data, data.target, split._replace(unlabeled=split.unlabeled[:0]), seed)
    yield "labels alone", alone.accuracy(alone.fit(model)) if split.unlabeled.size else default
    yield "default", default

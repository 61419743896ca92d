"""Zhao, Guo and Fan's experiments: tri-training from projections, on twelve tables."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from joblib import delayed
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import Bunch

from cotrain import CoTrainingClassifier, TriTrainingClassifier
from cotrain._utils.parallel import collect_rows
from cotrain._utils.seeds import seeded_clone
from cotrain.datasets import UCI_NAMES, load_uci
from cotrain.evaluation import Split, kappa_error
from cotrain.evaluation.splits import take_first
from cotrain.experiments.trial import Rows, Trial
from cotrain.features import TableEncoder
from cotrain.learners.tritraining import bootstrap
from cotrain.projections import PROJECTIONS, TMCProjection

# J48 is the papers' C4.5, but needs Java. This tree stands in, with C4.5's least leaf of two rows.
TREE = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2)


def paper_methods(tree: Any = TREE) -> dict[str, Any]:
    """The five methods that the paper compares. Co-training has Blum and Mitchell's settings."""
    return {
        "co-training": CoTrainingClassifier(tree, views="random", pool_size=75, max_iter=30),
        "tri-training": TriTrainingClassifier(tree),
        **{
            f"Tri-{key.upper()}": TriTrainingClassifier(tree, projection=key) for key in PROJECTIONS
        },
    }


def tmc_co_training(tree: Any = TREE) -> CoTrainingClassifier:
    """The paper's proposal for future work: each view is all columns in a TMC projection.

    Each view draws its own pairs, and learns its projection again as pseudo-labels arrive.
    """
    projected = make_pipeline(TMCProjection(), tree)
    return CoTrainingClassifier(projected, views=[slice(None)] * 2, pool_size=75, max_iter=30)


PAPER_METHODS = paper_methods()
BASELINES = {"labels alone": TREE, "random forest": RandomForestClassifier(), "all labels": TREE}
# Tri-TMC's mean accuracy in per cent, and the methods by mean accuracy, at each unlabeled share.
PUBLISHED_TMC = {80: 77.95, 60: 79.82}
PUBLISHED_ORDER = {
    80: ["Tri-TMC", "Tri-LDA", "Tri-CP", "tri-training", "co-training"],
    60: ["Tri-TMC", "Tri-CP", "Tri-LDA", "tri-training", "co-training"],
    40: ["Tri-CP", "Tri-TMC", "tri-training", "Tri-LDA", "co-training"],
}
# Zhou and Li's error in per cent at 80% unlabeled, before and after tri-training.
PUBLISHED_TRI_TRAINING = {"wdbc": (9.4, 7.5), "vote": (7.6, 5.5)}


def run(
    methods: Mapping[str, Any] = PAPER_METHODS,
    datasets: Iterable[str] = UCI_NAMES,
    *,
    unlabeled: Iterable[int] = (80, 60, 40),
    n_folds: int = 10,
    n_tested: int | None = None,
    seeds: Iterable[int] = (0,),
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Run the paper's protocol: cross-validation, with a share of the training labels hidden.

    Parameters
    ----------
    methods : dict
        Names and classifiers. A supervised one gets the labeled rows alone, unless its name is
        ``"all labels"``. All get the table as :class:`~cotrain.features.TableEncoder` encodes it,
        fitted on the training rows, except that a learner with no ``estimator`` reads it itself.
    datasets : list of str
        Names for ``load_uci``.
    unlabeled : list of int
        The shares of each class's training labels to hide, in per cent.
    n_folds : int, default=10
        The number of stratified folds.
    n_tested : int, optional
        Test on only this many of the folds. That saves time, and adds noise but no bias.
    seeds : list of int
        One cross-validation for each.
    n_jobs : int, optional
        The number of processes.

    Returns
    -------
    DataFrame
        A row per ``dataset``, share ``unlabeled``, ``seed``, ``split`` and ``method``, with the
        test ``accuracy`` in per cent.
    """
    jobs, unlabeled, seeds = [], list(unlabeled), list(seeds)

    def accuracies(table: Bunch, train: NDArray, test: NDArray, keys: dict[str, Any]) -> Rows:
        encoded = TableEncoder(clip=False).fit(table.data.iloc[train]).transform(table.data)
        rows, y, seed = [], table.target, keys["split"]
        for percent in unlabeled:
            split = hide_labels(y, train, test, percent, seed)
            for name, method in methods.items():
                X = table.data if getattr(method, "estimator", TREE) is None else encoded
                is_told_all = name == "all labels" and not hasattr(method, "unlabeled")
                trial = Trial(X, y, Split(train, train[:0], test) if is_told_all else split, seed)
                accuracy = trial.accuracy(trial.fit(method))
                scores = {"accuracy": accuracy, "test_share": len(test) / len(y)}
                rows.append(keys | {"unlabeled": percent, "method": name} | scores)
        return rows

    for name in datasets:
        table = load_uci(name)
        for seed in seeds:
            folds = StratifiedKFold(n_folds, shuffle=True, random_state=seed)
            tested = islice(folds.split(table.data, table.target), n_tested)
            for number, fold in enumerate(tested, seed * n_folds):
                keys = {"dataset": name, "seed": seed, "split": number}
                jobs.append(delayed(accuracies)(table, *fold, keys))
    return collect_rows(jobs, n_jobs)


def plain_tri_training(
    datasets: Iterable[str] = tuple(PUBLISHED_TRI_TRAINING),
    *,
    tree: Any = TREE,
    n_tested: int | None = None,
    seeds: Iterable[int] = range(10),
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Zhou and Li's comparison, at 80% unlabeled in four folds; the rows gain ``error``."""
    methods = {
        "labels alone": tree,
        "vote alone": TriTrainingClassifier(tree, max_iter=0),
        "tri-training": TriTrainingClassifier(tree),
        "all labels": tree,
    }
    rows = run(
        methods, datasets, unlabeled=[80], n_folds=4, n_tested=n_tested, seeds=seeds, n_jobs=n_jobs
    )
    return rows.assign(error=100 - rows["accuracy"])


def hide_labels(y: NDArray, train: NDArray, test: NDArray, percent: int, seed: int) -> Split:
    """Hide a share of each class. With one seed, a larger share hides a superset of the rows."""
    order = np.random.default_rng(seed).permutation(train)
    kept = np.ceil(np.bincount(y[train]) * (100 - percent) / 100).astype(int)
    return Split(*take_first(y, order, dict(enumerate(kept))), test)


def diversity(
    dataset: str = "ionosphere",
    *,
    tree: Any = TREE,
    n_classifiers: int = 50,
    seeds: Iterable[int] = range(10),
) -> pd.DataFrame:
    """The paper's kappa–error experiment, on ``bootstrap`` samples and in each projection.

    Each seed splits the table in stratified halves, one to train on and one to test on. The
    result has a row per ``split``, ``method`` and pair of trees, with ``kappa`` and ``error``.
    """
    table, results = load_uci(dataset), []
    for seed in seeds:
        rng, y = np.random.default_rng(seed), table.target
        train, test = next(StratifiedKFold(2, shuffle=True, random_state=seed).split(y, y))
        X = TableEncoder(clip=False).fit(table.data.iloc[train]).transform(table.data)
        for method in ("bootstrap", *PROJECTIONS):
            predictions = []
            for member in rng.integers(2**31, size=n_classifiers).tolist():
                if method == "bootstrap":
                    Z, rows = X, bootstrap(train, y, rng)
                else:
                    projection = PROJECTIONS[method](random_state=member).fit(X[train], y[train])
                    Z, rows = projection.transform(X), train
                model = seeded_clone(tree, member).fit(Z[rows], y[rows])
                predictions.append(model.predict(Z[test]))
            pairs = kappa_error(predictions, y[test])
            results.append(pairs.assign(split=seed, method=method, test_share=0.5))
    return pd.concat(results, ignore_index=True)

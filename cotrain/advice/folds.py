"""Cross-validation that imitates the job: a fold's labels are hidden, and its rows stay."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from joblib import delayed
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from cotrain._utils.parallel import one_thread, run_jobs
from cotrain.advice.problem import Problem
from cotrain.labels import UNLABELED

GUESS, LINEAR, FOREST = "commonest class", "logistic regression", "random forest"
ENCODER, LEARNER = "encoder alone", "FewLabelClassifier"
CURVE = (0.25, 0.5)  # for the learning curve, the learner also runs on these parts of the labels


def make_methods(problem: Problem) -> dict[str, Any]:
    """The labeled-only baselines, and last the learner."""
    weights, seed = problem.learner.class_weight, problem.learner.random_state
    linear = LogisticRegression(class_weight="balanced", max_iter=1000)
    methods = {
        GUESS: DummyClassifier(),
        LINEAR: linear,
        FOREST: RandomForestClassifier(class_weight=weights, n_jobs=1, random_state=seed),
    }
    if problem.learner.encoder is not None:
        methods[ENCODER] = linear
    return methods | {LEARNER: problem.learner}


def cross_predict(
    problem: Problem, curve: Sequence[float], n_jobs: int | None
) -> dict[Any, NDArray]:
    """The labeled examples' probabilities, each with its fold hidden.

    They come from each baseline, under its name, and from the learner with each part of the labels
    in ``curve``, under their number.
    """
    known, names = np.flatnonzero(problem.known), list(make_methods(problem))[:-1]
    # Each group's place within its class, from 0 to below 1: every part has every class.
    classes = pd.Series(problem.encoded[known]).groupby(problem.groups[known]).first()
    by_class = classes.sample(frac=1, random_state=problem.learner.random_state).groupby(classes)
    places = (by_class.cumcount() / by_class.transform("size")).reindex(problem.groups).to_numpy()
    tasks = (baseline_task(problem, name, fold) for name in names for fold in problem.folds)
    jobs = [delayed(task)() for task in tasks]
    with one_thread():  # the folds are too quick to pay for starting processes
        by_name = np.split(np.vstack(run_jobs(jobs, n_jobs, prefer="threads")), len(names))
    order = np.argsort(np.concatenate(problem.folds))
    hidden: dict[Any, NDArray] = {n: own[order] for n, own in zip(names, by_name, strict=True)}
    for is_shown in (problem.known & (places < part) for part in curve):
        if is_shown.sum() < len(known):
            fit = problem.fit(np.where(is_shown, problem.encoded, UNLABELED))
            hidden[is_shown.sum()] = fit.probabilities[known]
    return hidden


def baseline_task(problem: Problem, name: str, test: NDArray) -> Callable[[], NDArray]:
    """A call that gives a baseline's probabilities for ``test``, having learned the other labels.

    It holds only the rows that it needs, so a cluster is never sent the whole table.
    """
    train = np.setdiff1d(np.flatnonzero(problem.known), test)
    features = problem.prepared.meaning if name == ENCODER else problem.prepared.features
    seen, unseen, labels = features[train], features[test], problem.encoded[train]
    if sparse.issparse(seen) and seen.nnz:  # a word in no labeled row only costs time
        seen, unseen = (part[:, np.unique(seen.indices)] for part in (seen, unseen))
    model = clone(make_methods(problem)[name if len(set(labels)) > 1 else GUESS])
    return partial(_probabilities, model, seen, labels, unseen, len(problem.classes))


def _probabilities(model: Any, seen: Any, labels: NDArray, unseen: Any, n_classes: int) -> NDArray:
    with one_thread():
        return model.fit(seen, labels).predict_proba(unseen) @ np.eye(n_classes)[model.classes_]

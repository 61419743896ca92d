"""What co-training loses as its second view turns into a copy of the first, or into noise."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.naive_bayes import MultinomialNB

from cotrain import CoTrainingClassifier
from cotrain._utils.seeds import draw_seed
from cotrain.evaluation import few_label_split
from cotrain.experiments.trial import NATURAL, Rows, Trial, run_trials
from cotrain.experiments.web_pages import MENDED

FAULTS = ("dependence", "incompatibility")


def pair_up(
    y: NDArray, fault: str, per_cent: int, rng: np.random.Generator
) -> tuple[NDArray, NDArray]:
    """Join documents in pairs of one class, and spoil ``per_cent`` of the pairs.

    Return the positions of the first views and of the second. "dependence" makes the second view
    a copy of the first, and "incompatibility" makes it a random document of any class. Neither
    changes what either view looks like on its own.
    """
    shuffled = rng.permutation(len(y))
    by_class = [shuffled[y[shuffled] == label] for label in np.unique(y)]
    first, second = np.hstack([rows[: len(rows) // 2 * 2].reshape(2, -1) for rows in by_class])
    spoiled = rng.random(len(first)) < per_cent / 100
    second[spoiled] = first[spoiled] if fault == "dependence" else rng.permutation(second[spoiled])
    return first, second


def run(
    documents: Iterable[str],
    y: NDArray,
    n_labeled: dict[int, int],
    *,
    per_cents: Iterable[int] = (0, 25, 50, 75, 100),
    seeds: Iterable[int] = range(30),
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Co-train on pairs of ``documents`` until no row is left, and test the first view alone.

    Within a split, the first view has the same documents and labels throughout, so only its
    teacher changes. The result has a row per ``split``, ``fault``, per cent ``spoiled`` and
    ``method``, with the test ``error`` in per cent.
    """
    counts = MENDED.count(documents)
    settings = [(fault, per_cent) for per_cent in per_cents for fault in FAULTS]

    def errors(seed: int) -> Rows:
        learner = CoTrainingClassifier(MultinomialNB(), views=NATURAL, pool_size=75)
        for fault, per_cent in settings:
            rng = np.random.default_rng(seed)
            split_seed = draw_seed(rng)
            first, second = pair_up(y, fault, per_cent, rng)
            split = few_label_split(y[first], n_labeled, random_state=split_seed)
            views = counts[first], counts[second]
            trial = Trial.of_words(views, y[first], split, seed, MENDED.word_filter())
            for method, max_iter in (("labels alone", 0), ("co-training", None)):
                model = trial.fit(learner.set_params(max_iter=max_iter))
                keys = {"split": seed, "fault": fault, "spoiled": per_cent, "method": method}
                yield keys | {"error": trial.error(model.predict_views(trial.test)[:, 0])}

    return run_trials([errors], seeds, n_jobs)

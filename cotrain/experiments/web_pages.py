"""Blum and Mitchell's experiment: telling course pages from others with twelve labels."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import product
from string import ascii_lowercase
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.utils import Bunch

from cotrain import CoTrainingClassifier
from cotrain.evaluation import few_label_split
from cotrain.experiments.trial import NATURAL, Rows, Trial, run_trials
from cotrain.labels import UNLABELED
from cotrain.text import STOP_WORDS, WordFilter, tokenize

N_LABELED = {1: 3, 0: 9}
SETTINGS = {"n_per_class": {1: 1, 0: 3}, "pool_size": 75, "max_iter": 30, "fill_quota": False}
VIEWS = ["page", "links"]
# Error in per cent, from Blum and Mitchell (1998), as Kijowski (2010, chapter 4) reports it.
PUBLISHED = pd.DataFrame(
    [[12.9, 12.4, 11.1], [6.2, 11.6, 5.0]],
    index=["labels alone", "co-training"],
    columns=[*VIEWS, "combined"],
)


@dataclass(frozen=True)
class Recipe:
    """A way to turn text into features. The defaults are the last of chapter 5's five steps."""

    stop_words: Literal["kept", "dropped"] = "dropped"
    min_documents: int = 3
    digits: Literal["kept", "dropped", "shapes"] = "shapes"
    weights: Literal["counts", "presence", "equal length"] = "equal length"

    def vectorizer(self) -> CountVectorizer:
        """The step that counts tokens."""
        # Single letters are never tokens, as in scikit-learn.
        stop_words = STOP_WORDS if self.stop_words == "dropped" else frozenset(ascii_lowercase)
        if self.digits == "kept":
            return CountVectorizer(stop_words=list(stop_words))
        tokens = _tokenize_letters if self.digits == "dropped" else tokenize
        return CountVectorizer(analyzer=partial(tokens, stop_words=stop_words))

    def count(self, documents: Iterable[str]) -> sparse.csr_matrix:
        """Count the tokens of all documents once, for splits that each fit their own filter."""
        return self.vectorizer().fit_transform(documents).sorted_indices()

    def word_filter(self) -> WordFilter:
        """The step that selects and weighs them."""
        return WordFilter(
            self.min_documents,
            count_power=int(self.weights == "counts"),
            idf=False,
            length=12 if self.weights == "equal length" else None,
        )


def _tokenize_letters(document: str, stop_words: frozenset[str]) -> list[str]:
    return tokenize(re.sub(r"\d", " ", document), stop_words)


STOCK = Recipe("kept", 1, "kept", "counts")
PRESENCE = Recipe(weights="presence")
MENDED = Recipe()
ALL_RECIPES = [
    Recipe(*choices)  # type: ignore[arg-type]
    for choices in product(
        ("kept", "dropped"),
        (1, 3),
        ("kept", "dropped", "shapes"),
        ("counts", "presence", "equal length"),
    )
]


def run(
    corpus: Bunch,
    recipes: Iterable[Recipe] = (MENDED,),
    *,
    seeds: Iterable[int] = range(30),
    settings: Mapping[str, Mapping[str, Any]] | None = None,
    n_labeled: Mapping[int, int] = N_LABELED,
    by_round: bool = False,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Run the paper's protocol: test on a quarter of the pages, and label twelve of the rest.

    Parameters
    ----------
    corpus : Bunch
        From ``load_webkb`` or ``make_two_view_documents``.
    recipes : list of Recipe
        The preprocessing choices to try. Each vocabulary comes from a split's training pages.
    seeds : list of int
        One split for each.
    settings : dict, optional
        Names of co-training variants, each with the parameters in which it differs from the
        paper's. By default there is one, ``"co-training"``, with no difference.
    n_labeled : dict
        The number of labeled pages of each class.
    by_round : bool, default=False
        Report each variant after every round, not only after the last.
    n_jobs : int, optional
        The number of processes.

    Returns
    -------
    DataFrame
        A row per recipe, split, method, round and view (``page``, ``links`` or ``combined``).
        The methods are the variants, ``labels alone`` and ``all labels``. In per cent, ``error``
        is the test error, ``called_positive`` the test pages put in class 1, and
        ``wrong_labels`` the added labels that are wrong. ``added`` is their number.
    """
    settings = {"co-training": {}} if settings is None else settings
    target = corpus.target

    def errors(recipe: Recipe, counts: list[Any], seed: int) -> Rows:
        split = few_label_split(target, n_labeled, random_state=seed)
        trial = Trial.of_words(counts, target, split, seed, recipe.word_filter())
        for method, stage, model in _models(trial, settings, by_round):
            added = (model.transduction_ != UNLABELED) & (trial.few == UNLABELED)
            wrong = np.sum(model.transduction_[added] != trial.truth[added])
            predictions = [*model.predict_views(trial.test).T, model.predict(trial.test)]
            for view, predicted in zip([*VIEWS, "combined"], predictions, strict=True):
                yield {
                    **vars(recipe),
                    "split": seed,
                    "method": method,
                    "round": stage,
                    "view": view,
                    "error": trial.error(predicted),
                    "called_positive": 100 * predicted.mean(),
                    "added": added.sum(),
                    "wrong_labels": 100 * wrong / max(added.sum(), 1),
                    "test_share": len(split.test) / len(target),
                }

    counted, protocols = {}, []
    for recipe in recipes:
        key = recipe.stop_words, recipe.digits
        if key not in counted:
            counted[key] = [recipe.count(corpus.data[view]) for view in VIEWS]
        protocols.append(partial(errors, recipe, counted[key]))
    return run_trials(protocols, seeds, n_jobs)


def _models(
    trial: Trial, settings: Mapping[str, Mapping[str, Any]], by_round: bool
) -> Iterator[tuple[str, int, CoTrainingClassifier]]:
    """Each method's name, a number of rounds, and its model after so many."""

    def fit(y: NDArray, **parameters: Any) -> CoTrainingClassifier:
        model = CoTrainingClassifier(MultinomialNB(), views=NATURAL, random_state=trial.seed)
        return trial.fit(model.set_params(**SETTINGS | parameters), y)

    yield "labels alone", 0, fit(trial.few, max_iter=0)
    for name, parameters in settings.items():
        model = fit(trial.few, **parameters)
        for stage in range(model.n_iter_ if by_round else 0):
            so_far = np.where(model.labeled_iter_ <= stage, model.transduction_, UNLABELED)
            yield name, stage, fit(so_far, max_iter=0)
        yield name, model.n_iter_, model
    yield "all labels", 0, fit(trial.truth)

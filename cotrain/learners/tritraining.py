"""Zhou and Li's tri-training, with Zhao, Guo and Fan's feature transforms."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import count, islice
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import Tags

from cotrain._utils.checks import check_choice, check_count, one_each
from cotrain._utils.parallel import limit_threads, one_thread
from cotrain._utils.seeds import Seed, generator
from cotrain._utils.tables import Table
from cotrain.features import TableEncoder
from cotrain.labels import Labels
from cotrain.learners._parts import committee
from cotrain.learners._parts.base import SemiSupervisedClassifier, read_any_table
from cotrain.learners._parts.scores import predict_encoded, probabilities
from cotrain.learners._parts.trio import Decision, Trio
from cotrain.projections import PROJECTIONS
from cotrain.text import word_filter_of
from cotrain.views import make_view

Vote = Callable[[list[Any], Table], NDArray]  # from members and rows to class probabilities


def tri_train(trio: Trio, max_iter: int | None, rng: np.random.Generator) -> None:
    """Zhou and Li's loop, for three members that have been trained on labeled rows."""
    is_labeled, truth = trio.labels.known, trio.labels.encoded
    last_error, last_size = [Fraction(1, 2)] * 3, [0] * 3  # the paper's e′ and l′
    for round_number in islice(count(1), max_iter):
        votes, taken = trio.votes(), {}
        for i, j, k in [(0, 1, 2), (1, 0, 2), (2, 0, 1)]:
            agreed = votes[j] == votes[k]
            error = measure_error(votes[j][agreed & is_labeled], truth[agreed & is_labeled])
            offered = np.flatnonzero(agreed & ~is_labeled)
            decision, size, last_size[i] = judge_update(
                error, len(offered), last_error[i], last_size[i]
            )
            errors = np.nan if error is None else float(error), float(last_error[i])
            trio.history.append(
                Decision(round_number, i, *errors, len(offered), last_size[i], size, decision)
            )
            if error is not None and size:
                rows = rng.choice(offered, size, replace=False, shuffle=False)
                taken[i] = rows, votes[j][rows]
                last_error[i], last_size[i] = error, size
        if not taken:
            return
        trio.teach(round_number, taken)  # only now, so all three were judged on the same votes


def measure_error(agreed_votes: NDArray, truth: NDArray) -> Fraction | None:
    """The paper's e: how often two members are wrong on the labeled rows on which they agree."""
    return Fraction(int(np.sum(agreed_votes != truth)), len(truth)) if len(truth) else None


def judge_update(
    error: Fraction | None, n_offered: int, last_error: Fraction, last_size: int
) -> tuple[str, int, int]:
    """Zhou and Li's conditions. Return the decision, the rows to take, and the size compared with.

    Fractions keep the inequalities exact: they are often met with equality.
    """
    if error is None:
        return "no agreement", 0, last_size
    if error >= last_error:
        return "error not lower", 0, last_size
    break_even = error / (last_error - error)
    last_size = last_size or math.floor(break_even + 1)
    if n_offered <= last_size:
        return "too few rows", 0, last_size
    if error * n_offered < last_error * last_size:
        return "accepted", n_offered, last_size
    if last_size > break_even:
        return "subsampled", math.ceil(last_error * last_size / error - 1), last_size
    return "too noisy", 0, last_size


def bootstrap(rows: NDArray, encoded: NDArray, rng: np.random.Generator) -> NDArray:
    """Draw as many rows with replacement, and then one row of each class that was missed."""
    sample = rng.choice(rows, len(rows))
    missed = pd.unique(encoded[rows][~np.isin(encoded[rows], encoded[sample])])
    extra = [rng.choice(rows[encoded[rows] == position]) for position in missed]
    return np.append(sample, extra).astype(int)


def majority(estimators: list[Any], features: Table) -> NDArray:
    """Each class's share of the votes.

    The mean probability counts as a fourth voter: it can break a tie, but not a majority.
    """
    each = np.array([probabilities(estimator, features) for estimator in estimators])
    votes = np.eye(each.shape[2])[each.argmax(axis=2)]
    return (votes.sum(axis=0) + each.mean(axis=0)) / 4


class TriTrainingClassifier(SemiSupervisedClassifier):
    """Tri-training: three classifiers, each taught by the agreement of the other two.

    It needs no views. A member takes the unlabeled rows on which the others agree only if their
    error on the labeled rows suggests that the new rows outweigh the noise that they bring.

    Parameters
    ----------
    estimator : classifier or list of three, default=None
        One classifier is copied three times, and each copy starts on a bootstrap sample of the
        labeled rows, topped up with one row of any class that it misses. Three classifiers differ
        already, so each starts on all labeled rows. They predict by majority, as in the paper,
        with their probabilities breaking ties.

        None is a committee of extremely randomised trees, a Gaussian-kernel ridge classifier and
        a linear one, on features made less skewed; for words, of logistic regression and two
        naive Bayes. It departs from the paper, and runs a single round. On a table, a member is
        taught only if cross-validation on the labeled rows finds it no better than its teachers.
        It takes at most 10,000 pseudo-labels, or four for each label if that is more, and they
        weigh at most half as much in all as the true labels. Each member's probabilities are
        calibrated by the same cross-validation, and then averaged 3 : 3 : 1.
    projection : {"tmc", "cp", "lda"} or transformer, default=None
        In place of a bootstrap, each member starts on all labeled rows in its own random
        projection; see :mod:`cotrain.projections`.
    keep_projection : bool, default=False
        Whether a member stays in its projection after its first update. False, the paper's
        reading, returns it to the original features.
    preprocessor : transformer or "passthrough", default=None
        Fitted once, on labeled and unlabeled rows together. The defaults are those of
        :class:`CoTrainingClassifier`.
    max_iter : int or None, default=None
        The most rounds. 0 gives the vote before any unlabeled row is used.
    n_jobs : int, default=None
        The number of members to train at once, on threads. None is all three, unless the data
        is small or the members are linear. It does not change the result.
    unlabeled : object, default="auto"
        The marker of unlabeled rows in y; see :func:`~cotrain.labels.labeled_rows`.
    random_state : int, Generator, RandomState or None, default=None
        Seeds the samples, the projections and any unseeded estimator.

    Attributes
    ----------
    classes_ : ndarray
        The sorted classes.
    estimators_ : list
        The three members. One that works in a projection is a pipeline.
    history_ : DataFrame
        A row per round and member: the others' ``error`` e, the ``last_error`` e′, the rows
        ``offered``, the ``last_size`` l′, the rows ``taken`` and the ``decision``. For the
        default committee, e′ is the member's own error on the rows that e is measured on.
    transduction_ : ndarray of shape (n_rows,)
        The training labels, with each unlabeled row's last pseudo-label, if it got one.
    labeled_iter_ : ndarray of shape (n_rows,)
        The round of that label: 0 if the row came labeled, -1 if it was never taught.
    n_iter_ : int
        The number of rounds that updated a member.
    termination_condition_ : {"no_change", "max_iter", "all_labeled"}
        Why the rounds ended. The last means that there was no unlabeled row.

    References
    ----------
    Zhi-Hua Zhou and Ming Li, "Tri-training: exploiting unlabeled data using three classifiers",
    2005. Zhao Wenliang, Guo Huaping and Fan Ming, "Tri-training algorithm based on feature
    transformation", 2014.

    Examples
    --------
    >>> from cotrain import TriTrainingClassifier
    >>> from cotrain.datasets import load_uci
    >>> vote = load_uci("vote")  # text categories, with missing values
    >>> y = vote.target.copy()
    >>> y[40:] = -1
    >>> model = TriTrainingClassifier(random_state=0).fit(vote.data, y)
    >>> model.score(vote.data[40:], vote.target[40:]) > 0.85
    True
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        projection: Any = None,
        keep_projection: bool = False,
        preprocessor: Any = None,
        max_iter: int | None = None,
        n_jobs: int | None = None,
        unlabeled: Any = "auto",
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.projection = projection
        self.keep_projection = keep_projection
        self.preprocessor = preprocessor
        self.max_iter = max_iter
        self.n_jobs = n_jobs
        self.unlabeled = unlabeled
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Learn from the labeled and the unlabeled rows of ``X``."""
        check_count("max_iter", self.max_iter, 0, allow_none=True)
        table = self._read_training_table(X)
        labels = self._read_labels(y, table.shape[0])
        max_iter = 0 if labels.known.all() else self.max_iter
        train = self._train_committee if self.estimator is None else self._train_as_published
        trio, self._vote = train(table, labels, max_iter, generator(self.random_state))

        self.estimators_ = [member.fitted() for member in trio.members]
        self.history_ = pd.DataFrame(trio.history, columns=Decision._fields)
        self.labeled_iter_, taught = trio.rounds, np.flatnonzero(trio.rounds > 0)
        self.transduction_ = labels.filled(taught, trio.encoded[taught])
        self.n_iter_ = int(trio.rounds.max())
        stopped = "max_iter" if self.n_iter_ == max_iter else "no_change"
        self.termination_condition_ = "all_labeled" if labels.known.all() else stopped
        return self

    def _train_as_published(
        self, table: Table, labels: Labels, max_iter: int | None, rng: np.random.Generator
    ) -> tuple[Trio, Vote]:
        estimators = one_each("estimator", self.estimator, 3, "members", rng)
        self._make_view(table, estimators[0], rng)
        features = self.view_.fit_transform(table, np.arange(table.shape[0]))
        trio = self._make_trio(estimators, features, labels, rng)
        # Three kinds of classifier differ already, and so do copies in different projections.
        are_copies = not isinstance(self.estimator, list | tuple)
        samples = [
            bootstrap(trio.labeled, labels.encoded, rng)
            if are_copies and projection is None
            else trio.labeled
            for projection in trio.projections
        ]
        with limit_threads(estimators, table.shape[0]):
            trio.start(samples)
            tri_train(trio, max_iter, rng)
        return trio, majority

    def _train_committee(
        self, table: Table, labels: Labels, max_iter: int | None, rng: np.random.Generator
    ) -> tuple[Trio, Vote]:
        self._make_view(table, None, rng)
        if self.preprocessor is None and isinstance(self.view_.preprocessor, TableEncoder):
            self.view_.preprocessor.set_params(unskew=True)
        features = self.view_.fit_transform(table, np.arange(table.shape[0]))
        are_words = word_filter_of(self.view_.preprocessor) is not None
        kinds = committee.default_committee(features, are_words)
        estimators = one_each("estimator", kinds, 3, "members", rng)
        trio = self._make_trio(estimators, features, labels, rng)
        with one_thread():
            held_out = committee.cross_validate(trio, rng)
            trio.start([trio.labeled] * 3)
            if max_iter != 0:
                committee.teach_once(trio, held_out, are_words, rng)
        temperatures = committee.fit_temperatures(trio, held_out)
        return trio, partial(committee.weighted_vote, temperatures=temperatures)

    def _make_view(self, table: Table, estimator: Any, rng: np.random.Generator) -> None:
        (preprocessor,) = one_each("preprocessor", self.preprocessor, 1, "table", rng)
        self.view_ = make_view(table, np.arange(table.shape[1]), preprocessor, estimator)

    def _make_trio(
        self, estimators: list[Any], features: Table, labels: Labels, rng: np.random.Generator
    ) -> Trio:
        projection = self.projection
        if isinstance(projection, str):
            check_choice("projection", projection, tuple(PROJECTIONS))
            projection = PROJECTIONS[projection]()
        projections = one_each("projection", projection, 3, "members", rng)
        return Trio(estimators, projections, features, labels, self.keep_projection, self.n_jobs)

    def predict_proba(self, X: Any) -> NDArray:
        """Calibrated probabilities or, with an ``estimator``, each class's share of the votes."""
        features = self._features(X)
        return self._vote(self.estimators_, features)

    def predict_members(self, X: Any) -> NDArray:
        """Each member's own prediction, as an array of shape (rows, 3)."""
        features = self._features(X)
        best = [predict_encoded(model, features) for model in self.estimators_]
        return self.classes_[np.column_stack(best)]

    def _log_scores(self, X: Any) -> NDArray:
        return np.log(np.maximum(self.predict_proba(X), np.finfo(float).tiny))

    def _features(self, X: Any) -> Table:
        table = self._read_new_table(X)
        return self.view_.transform(table)

    def __sklearn_tags__(self) -> Tags:
        return read_any_table(super().__sklearn_tags__(), self.preprocessor, self.estimator)

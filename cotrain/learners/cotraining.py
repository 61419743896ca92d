"""Blum and Mitchell's co-training."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cotrain._utils.checks import check_count
from cotrain._utils.folds import deal_folds
from cotrain._utils.parallel import limit_threads
from cotrain._utils.seeds import Seed, generator
from cotrain._utils.tables import Table
from cotrain.labels import UNLABELED, Labels
from cotrain.learners._parts.calibration import Calibration, calibrate
from cotrain.learners._parts.members import Member, one_hot
from cotrain.learners._parts.multiview import MultiViewClassifier
from cotrain.learners._parts.scores import log_odds
from cotrain.views import count_views


def co_train(
    members: list[Member],
    encoded: NDArray,
    quotas: list[int],
    pool_size: int | None,
    max_iter: int | None,
    fill_quota: bool,
    veto: bool = False,
) -> tuple[NDArray, NDArray]:
    """Blum and Mitchell's loop, with a member for each view and the rows in random order.

    Return the labels with the pseudo-labels filled in, and the round in which each row got its
    label: 0 if it came with one, and -1 if it never got one.
    """
    encoded, rounds = encoded.copy(), np.where(encoded == UNLABELED, -1, 0)

    # Train each view on the labeled rows L, and draw a pool U′ from the unlabeled rows U.
    labeled, unlabeled = np.flatnonzero(rounds == 0), np.flatnonzero(rounds < 0)
    for member in members:
        member.add(labeled, encoded[labeled])
    pool, unlabeled = np.split(unlabeled, [pool_size or len(unlabeled)])

    current = 0
    while current != max_iter and pool.size:
        current += 1
        # Each view labels the rows of the pool that it is surest about: p and n for two classes.
        scores = np.array([member.log_scores(pool) for member in members])
        if not (picks := surest_rows(scores, quotas, fill_quota, veto)):
            break
        new = pool[list(picks)]
        encoded[new], rounds[new] = list(picks.values()), current
        # Those rows join L, for all views.
        for member in members:
            member.add(new, encoded[new])
        # Refill the pool.
        pool = np.concatenate([pool[rounds[pool] < 0], unlabeled[: new.size]])
        unlabeled = unlabeled[new.size :]
    return encoded, rounds


def surest_rows(
    scores: NDArray, quotas: list[int], fill_quota: bool, veto: bool = False
) -> dict[int, int]:
    """Map each row that a view picks to its class, given scores of shape (views, rows, classes)."""
    # Rounding lets equal rows tie whatever the order of the arithmetic; the earlier row then wins.
    odds = log_odds(scores).round(8).transpose(0, 2, 1)
    if not fill_quota:
        # A view may pick a row only for the class that it predicts, and not if all classes tie.
        is_best = odds == odds.max(axis=1, keepdims=True)
        odds = np.where(is_best & (odds > odds.min(axis=1, keepdims=True)), odds, -np.inf)
        if veto:
            # Our repair: nor if the views together prefer another class. A weak view is often
            # sure and wrong, and would drag a strong one down with it.
            together = scores.sum(axis=0).round(8).T
            odds = np.where(together == together.max(axis=0), odds, -np.inf)
    surest_first = (-odds).argsort(axis=2, kind="stable")
    picks: dict[int, int] = {}
    confidence: dict[int, float] = {}
    for view, view_odds in enumerate(odds):
        for label, quota in enumerate(quotas):
            for row in surest_first[view, label, :quota].tolist():
                if view_odds[label, row] > confidence.get(row, -np.inf):
                    picks[row], confidence[row] = label, view_odds[label, row]
    return picks


class CoTrainingClassifier(MultiViewClassifier):
    """Co-training: one classifier per view, each labeling rows for all of them.

    In each round every view labels the rows of a small random pool that it is surest about.
    They join the training set of all views, and the pool is refilled. A row that two views pick
    is added once, with the label of the surer view, or of the earlier view if they are equally
    sure. A prediction multiplies the views' probabilities.

    Parameters
    ----------
    estimator : classifier or list of classifiers, default=None
        Any scikit-learn classifier, or one per view. It is cloned, and seeded if it has no seed.
        None is multinomial naive Bayes for text and word counts, and logistic regression for
        anything else. It also adds three repairs: no view labels a row against the views' joint
        prediction, naive Bayes gives more than two classes equal weight, and the probabilities
        are calibrated.
    views : list of column selectors, default=None
        Two or more of: a name, a position, a list of either, a slice, a mask or a function, as
        ``ColumnTransformer`` takes them. ``"random"`` deals the columns, or the words of a single
        column of text, into two halves. None does the same for text and word counts, and refuses
        any other table.
    preprocessor : transformer, "passthrough" or list of them, default=None
        Fitted once per view, on labeled and unlabeled rows together. With None, text becomes
        :func:`~cotrain.text.word_features`, word counts go through
        :class:`~cotrain.text.WordFilter` and tables through
        :class:`~cotrain.features.TableEncoder`. An ``estimator`` that you pass gets numeric
        columns unchanged, and gets text or categories as they are if it has a step that reads them.
    n_per_class : dict, default=None
        For each class, the number of rows that each view labels in a round: the paper's p and n.
        None follows the labeled rows: 1 for the rarest class and the others in proportion.
    pool_size : int or None, default=75
        The number of unlabeled rows on offer in a round. None offers all.
    max_iter : int or None, default=30
        The most rounds. 0 learns from the labeled rows alone; None goes on while rows are left.
    fill_quota : bool, default=False
        What a view does when it predicts a class for fewer rows of the pool than
        ``n_per_class`` asks. False labels only those. True makes up the number with the next
        most likely rows, against the view's own prediction.
    unlabeled : object, default="auto"
        The marker of unlabeled rows in y; see :func:`~cotrain.labels.labeled_rows`.
    random_state : int, Generator, RandomState or None, default=None
        Seeds the pool, the random halves and any unseeded estimator or preprocessor.

    Attributes
    ----------
    classes_ : ndarray
        The sorted classes.
    estimators_ : list
        The fitted classifier of each view.
    views_ : list of :class:`~cotrain.views.View`
        Each view's columns and fitted preprocessor.
    calibration_ : callable
        Turns the views' summed scores into log-probabilities. With the default ``estimator`` it is
        fitted to held-out labeled rows; otherwise it changes nothing.
    n_per_class_ : dict
        The ``n_per_class`` that was used.
    transduction_ : ndarray of shape (n_rows,)
        The training labels with those added. A row that was never labeled keeps its marker.
    labeled_iter_ : ndarray of shape (n_rows,)
        The round in which each row was labeled: 0 if it came labeled, -1 if it never was.
    n_iter_ : int
        The number of rounds that added rows.
    termination_condition_ : {"max_iter", "no_change", "all_labeled"}
        Why the rounds ended.

    References
    ----------
    Avrim Blum and Tom Mitchell, "Combining labeled and unlabeled data with co-training", 1998.

    Examples
    --------
    >>> from cotrain import CoTrainingClassifier
    >>> from cotrain.datasets import make_two_view_documents
    >>> documents = make_two_view_documents(random_state=0)  # generated data
    >>> y = documents.target.copy()
    >>> y[12:] = -1
    >>> model = CoTrainingClassifier(views=["page", "links"], random_state=0)
    >>> model.fit(documents.data, y).termination_condition_
    'max_iter'
    >>> model.score(documents.data[12:], documents.target[12:]) > 0.9
    True
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        views: Any = None,
        preprocessor: Any = None,
        n_per_class: Mapping[Any, int] | None = None,
        pool_size: int | None = 75,
        max_iter: int | None = 30,
        fill_quota: bool = False,
        unlabeled: Any = "auto",
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.views = views
        self.preprocessor = preprocessor
        self.n_per_class = n_per_class
        self.pool_size = pool_size
        self.max_iter = max_iter
        self.fill_quota = fill_quota
        self.unlabeled = unlabeled
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Learn from the labeled and the unlabeled rows of ``X``.

        Parameters
        ----------
        X : array, sparse matrix, DataFrame or list of texts
            All views side by side, with one row per example.
        y : array-like of shape (n_rows,)
            The labels, with unlabeled rows missing or marked.
        """
        check_count("pool_size", self.pool_size, 1, allow_none=True)
        check_count("max_iter", self.max_iter, 0, allow_none=True)
        table = self._read_training_table(X)
        labels = self._read_labels(y, table.shape[0])
        quotas = self._quotas(labels)
        rng = generator(self.random_state)

        given = np.flatnonzero(labels.known)
        queue = rng.permutation(np.flatnonzero(~labels.known))
        # Rows too far back in the queue can never reach the pool, so they need no features.
        rows = np.concatenate([given, queue[: self._reach(quotas)]])
        prepared = self._fit_views(table, rows, rng)
        with limit_threads([estimator for estimator, _ in prepared], len(rows)):
            encoded, rounds = self._learn(prepared, labels.encoded[rows], quotas, rng)

        self.n_iter_ = int(rounds.max())
        self.n_per_class_ = dict(zip(self.classes_.tolist(), quotas, strict=True))
        self.transduction_ = labels.filled(rows[rounds > 0], encoded[rounds > 0])
        self.labeled_iter_ = np.full(len(labels.encoded), -1)
        self.labeled_iter_[rows] = rounds
        if self.labeled_iter_.min() >= 0:
            self.termination_condition_ = "all_labeled"
        else:
            out_of_rounds = self.n_iter_ == self.max_iter
            self.termination_condition_ = "max_iter" if out_of_rounds else "no_change"
        return self

    def _learn(
        self,
        prepared: list[tuple[Any, Table]],
        encoded: NDArray,
        quotas: list[int],
        rng: np.random.Generator,
    ) -> tuple[NDArray, NDArray]:
        """Set ``estimators_`` and ``calibration_``; return each row's label and round."""
        is_default = self.estimator is None
        folds = deal_folds(encoded, rng) if is_default else None
        members = self._make_members(prepared, folds, balanced=len(self.classes_) > 2)
        settings = quotas, self.pool_size, self.max_iter, self.fill_quota
        encoded, rounds = co_train(members, encoded, *settings, veto=is_default)
        self.calibration_ = Calibration()
        if is_default:
            soft_labels = one_hot(encoded, len(self.classes_))
            scores = np.sum(
                [member.out_of_sample_scores(soft_labels) for member in members], axis=0
            )
            self.calibration_ = calibrate(
                scores[rounds == 0], encoded[rounds == 0], fit_offsets=rounds.max() > 0
            )
            for member in members:
                member.fit_soft(soft_labels)
        self.estimators_ = [member.fitted() for member in members]
        return encoded, rounds

    def _quotas(self, labels: Labels) -> list[int]:
        classes = labels.classes.tolist()
        if self.n_per_class is None:
            counts = np.bincount(labels.encoded[labels.known])
            return [int(ratio + 0.5) for ratio in counts / counts.min()]
        if not isinstance(self.n_per_class, Mapping) or set(self.n_per_class) != set(classes):
            raise ValueError(
                f"n_per_class must map each of the classes {classes} to a number of rows, "
                f"not {self.n_per_class!r}."
            )
        for label, count in self.n_per_class.items():
            check_count(f"n_per_class[{label!r}]", count, 0)
        return [int(self.n_per_class[label]) for label in classes]

    def _reach(self, quotas: list[int]) -> int | None:
        """The most unlabeled rows that can ever enter the pool, or None if all can."""
        if self.pool_size is None or self.max_iter is None:
            return None
        return self.pool_size + self.max_iter * count_views(self.views) * sum(quotas)

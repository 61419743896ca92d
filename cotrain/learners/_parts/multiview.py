"""The base of learners that keep one classifier per view."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from cotrain._utils.checks import one_each
from cotrain._utils.tables import Table, column_kind, is_numeric, take_columns
from cotrain.features import TableEncoder, looks_like_counts
from cotrain.learners._parts.base import SemiSupervisedClassifier, read_any_table
from cotrain.learners._parts.calibration import Calibration
from cotrain.learners._parts.members import Member, NaiveBayesMember, make_member
from cotrain.learners._parts.scores import log_odds, log_scores, total
from cotrain.text import word_filter_of
from cotrain.views import View, count_views, is_random, make_view, random_halves, resolve_views


def holds_words(table: Table) -> bool:
    """Whether a table is all text or all word counts, so that any half of it tells the class."""
    if is_numeric(table):
        return looks_like_counts(table)
    return all(column_kind(column) == "text" for _, column in table.items())


class MultiViewClassifier(SemiSupervisedClassifier):
    """Predicts with the product of the probabilities of ``estimators_``, one for each view."""

    estimator: Any
    views: Any
    preprocessor: Any
    views_: list[View]
    estimators_: list[Any]
    calibration_: Calibration

    def predict_views(self, X: Any) -> NDArray:
        """Each view's own prediction, as an array of shape (rows, views)."""
        # Whole counts often give exact ties, which must not fall by the processor's rounding.
        best = self.view_log_odds(X).round(10).argmax(axis=2)
        return self.classes_[best.T]

    def view_log_odds(self, X: Any) -> NDArray:
        """Each view's log-odds of each class, as an array of shape (views, rows, classes)."""
        features = self._features(X)
        return log_odds(np.array([self._score_view(*pair) for pair in enumerate(features)]))

    def _log_scores(self, X: Any) -> NDArray:
        scores = self._combine(self._features(X))
        return self.calibration_(scores)

    def _combine(self, features: list[Table]) -> NDArray:
        return total(self._score_view(*pair) for pair in enumerate(features))

    def _score_view(self, view: int, features: Table) -> NDArray:
        return log_scores(self.estimators_[view], features)

    def _features(self, X: Any) -> list[Table]:
        check_is_fitted(self)
        table = self._read_new_table(X, np.concatenate([view.columns for view in self.views_]))
        return [view.transform(table) for view in self.views_]

    def _word_options(self, n_rows: int) -> dict[str, Any]:
        """Where this learner's default word features differ from those of ``WordFilter``."""
        return {}

    def _table_estimator(self) -> Any:
        return LogisticRegression(max_iter=1000)

    def _fit_views(
        self, table: Table, rows: NDArray, rng: np.random.Generator
    ) -> list[tuple[Any, Table]]:
        """Set ``views_``; return each one's unfitted estimator and its features for ``rows``."""
        n_views = count_views(self.views)
        estimators = one_each("estimator", self.estimator, n_views, "views", rng)
        preprocessors = one_each("preprocessor", self.preprocessor, n_views, "views", rng)
        if self.views is None and not holds_words(table):
            raise ValueError(
                f"{type(self).__name__} needs views= for a table: groups of columns that each "
                "tell the class. Random halves of a table often do harm; views='random' asks for "
                "them. With no natural views, use FewLabelClassifier."
            )
        is_dealt = self.views is None or is_random(self.views)
        if is_dealt and table.shape[1] == 1 and not is_numeric(table):
            features = self._split_words(table, rows, preprocessors[0], estimators[0], rng)
        else:
            columns = resolve_views(self.views, table, rng)
            self.views_ = [
                self._make_view(table, *parts)
                for parts in zip(columns, preprocessors, estimators, strict=True)
            ]
            features = [view.fit_transform(table, rows) for view in self.views_]
        return [
            (self._default_estimator(view, data) if estimator is None else estimator, data)
            for estimator, view, data in zip(estimators, self.views_, features, strict=True)
        ]

    def _make_view(self, table: Table, columns: NDArray, preprocessor: Any, estimator: Any) -> View:
        view = make_view(table, columns, preprocessor, estimator)
        if preprocessor is None and (words := word_filter_of(view.preprocessor)):
            words.set_params(**self._word_options(table.shape[0]))
        return view

    def _split_words(
        self,
        table: Table,
        rows: NDArray,
        preprocessor: Any,
        estimator: Any,
        rng: np.random.Generator,
    ) -> list[Table]:
        """A single text column has no halves, but its vocabulary has."""
        view = self._make_view(table, np.array([0]), preprocessor, estimator)
        if view.preprocessor is None:
            raise ValueError(
                "X is a single text column, so the views are two halves of its vocabulary. Pass "
                "the vectoriser as preprocessor=, not inside the estimator."
            )
        words = view.fit_transform(table, rows)
        halves = random_halves(words.shape[1], rng)
        self.views_ = [replace(view, features=half) for half in halves]
        return [take_columns(words, half) for half in halves]

    def _make_members(
        self, prepared: list[tuple[Any, Table]], folds: NDArray | None, balanced: bool
    ) -> list[Member]:
        """A member for each view. Only the default naive Bayes is ever ``balanced``."""
        members = [make_member(*view, self.classes_, folds) for view in prepared]
        for member in members:
            if self.estimator is None and isinstance(member, NaiveBayesMember):
                member.counts.balanced = balanced
        return members

    def _default_estimator(self, view: View, features: Table) -> Any:
        if word_filter_of(view.preprocessor) or (
            not isinstance(view.preprocessor, TableEncoder) and looks_like_counts(features)
        ):
            return MultinomialNB()
        return self._table_estimator()

    def __sklearn_tags__(self) -> Tags:
        return read_any_table(super().__sklearn_tags__(), self.preprocessor, self.estimator)

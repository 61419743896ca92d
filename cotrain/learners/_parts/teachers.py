"""The three kinds of view that teach each other in the rounds of ``FewLabelClassifier``.

Each learns soft labels, and scores every row as if that row's own had been left out. None uses
the class priors: they would let a large class grow round by round.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cotrain.learners._parts.experts import Expert
from cotrain.learners._parts.naive_bayes import CountingNaiveBayes
from cotrain.learners._parts.prepared import Rows, Space
from cotrain.learners._parts.scores import spread, total

TEACHERS = ("words", "vectors", "neighbors")
_SMOOTHING = 0.1  # naive Bayes's, for documents of length 1; 0.03 to 0.3 do about as well


class Teacher:
    """A view of the training ``rows``. A row is judged as the one that ``judged_as`` names."""

    name: str
    weight = 1.0

    def __init__(self, rows: Rows, view: int, judged_as: NDArray | slice) -> None:
        self.rows, self.view, self.judged_as = rows, view, judged_as

    def out_of_sample_scores(self, soft_labels: NDArray) -> NDArray:
        """Learn, and give an opinion of every row, on the scale of this view's weight."""
        scores = self.learn(soft_labels)[self.judged_as]
        self.scale = self.weight / spread(scores)
        return np.multiply(scores, self.scale, order="F")

    def learn(self, soft_labels: NDArray) -> NDArray:
        raise NotImplementedError

    def scores(self, rows: Rows) -> NDArray:
        """The scores of new rows, before ``scale``."""
        raise NotImplementedError

    def forget_rows(self) -> None:
        """Keep only what new rows need, so that a fitted model is small."""
        for name in {"rows", "judged_as", "counts"} & set(vars(self)):
            delattr(self, name)


class Words(Teacher):
    """Naive Bayes on a view's words."""

    name, weight = "words", 1.5
    counts: CountingNaiveBayes

    def learn(self, soft_labels: NDArray) -> NDArray:
        if not hasattr(self, "counts"):
            words, n_classes = self.rows.features[self.view], soft_labels.shape[1]
            self.counts = CountingNaiveBayes(
                words, n_classes, alpha=_SMOOTHING, fit_prior=False, balanced=True
            )
        scores = self.counts.leave_one_out(soft_labels)
        totals = self.counts.word_counts.sum(axis=1) + _SMOOTHING * self.counts.n_words
        self.coef = self.counts.log_smoothed.T - np.log(totals)
        return scores

    def scores(self, rows: Rows) -> NDArray:
        return rows.features[self.view] @ self.coef


class Vectors(Teacher):
    """Ridge regression from a view's vectors to the soft labels, as a discriminant."""

    name = "vectors"

    def learn(self, soft_labels: NDArray) -> NDArray:
        vectors, solver = self.rows.vectors[self.view], self.rows.solvers[self.view]
        own = solver.leverages
        sizes, taught = soft_labels.sum(axis=0), soft_labels.sum(axis=1, keepdims=True)
        # Dividing by its share keeps a small class from being masked by the large ones.
        targets = soft_labels * (sizes.sum() / sizes) - taught
        self.coef = solver.inverse @ (targets.T @ vectors).T
        fitted = ((self.coef.T @ vectors.T).T - own * targets) / (1 - own)
        # With no prior, the boundary lies half-way to each class's centre.
        self.intercept = -(fitted * soft_labels).sum(axis=0) / sizes / 2
        return fitted + self.intercept

    def scores(self, rows: Rows) -> NDArray:
        return rows.vectors[self.view] @ self.coef + self.intercept


class Neighbors(Teacher):
    """The vote of a row's neighbours, among which it is not itself. All classes weigh the same."""

    name = "neighbors"

    def learn(self, soft_labels: NDArray) -> NDArray:
        # The more classes there are, the less well straight boundaries separate them.
        self.weight = np.log(soft_labels.shape[1]) / 4
        self.votes = np.ascontiguousarray(soft_labels / soft_labels.mean(axis=0))
        return self.scores(self.rows)

    def scores(self, rows: Rows) -> NDArray:
        votes = np.asfortranarray(rows.neighbors @ self.votes) + 1e-9
        return votes / votes.sum(axis=1, keepdims=True)


def make_teachers(
    names: Collection[str], space: Space, rows: Rows, judged_as: NDArray | slice
) -> list[Teacher]:
    """The views of a space that are among ``names``."""
    views = range(len(space.readers))
    teachers: list[Teacher] = [
        *(Words(rows, view, judged_as) for view in views if space.kind == "text"),
        *(Vectors(rows, view, judged_as) for view in views),
        Neighbors(rows, 0, judged_as),
    ]
    return [teacher for teacher in teachers if teacher.name in names]


@dataclass
class Taught(Expert):
    """The teachers after their last round, as one expert."""

    teachers: list[Teacher]
    name = "co-EM"

    def scores(self, rows: Rows) -> NDArray:
        return total(own.scale * own.scores(rows) for own in self.teachers)

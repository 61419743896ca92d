"""Training all the experts of one space, with all labels and again without each fold of them.

A label reaches every expert, along the graph or through the rounds. So the only honest way to
score a labeled row is a whole *run* that never saw its label. The runs go side by side, and their
held-out rows tell all of them the class priors.
"""

import warnings
from collections.abc import Collection, Iterable
from functools import partial
from operator import call
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cotrain._utils.parallel import FEW_ROWS, allowed_threads, map_threads
from cotrain.labels import Labels
from cotrain.learners._parts.experts import Descriptions, Expert, Spreading, supervised_experts
from cotrain.learners._parts.guesses import Guesses
from cotrain.learners._parts.members import one_hot
from cotrain.learners._parts.novelty import Novelty
from cotrain.learners._parts.prepared import Rows, Space
from cotrain.learners._parts.priors import Priors, estimate_priors
from cotrain.learners._parts.scores import spread, standardize, total
from cotrain.learners._parts.teachers import Taught, make_teachers
from cotrain.learners._parts.weighing import weigh
from cotrain.learners.coem import co_em_round

_FEW_VALUES = 500_000  # with more in their vectors, even few rows keep two threads busy


class Panel:
    """The ``experts`` of one space, and its ``novelty``.

    Parameters
    ----------
    labels, answers : Labels, ndarray
        Each row's class, and its guesses as :class:`Guesses` takes them.
    folds : list of ndarray
        The labeled rows to hide in turn.
    stated : ndarray or None
        The classes' shares, as far as they are known.
    """

    def __init__(self, labels: Labels, answers: NDArray, folds: list[NDArray], stated: Any) -> None:
        self.encoded, self.n_classes = labels.encoded, len(labels.classes)
        self.answers, self.folds, self.stated = answers, folds, stated
        hidden = [np.isin(np.arange(len(answers)), fold) for fold in folds]
        self.runs = [self.encoded, *(np.where(rows, -1, self.encoded) for rows in hidden)]
        self.novelty: Novelty | None = None
        self.held_out = np.concatenate([np.empty(0, dtype=int), *folds])
        self.experts: list[Expert] = []
        self.n_threads = allowed_threads()

    def train(
        self,
        space: Space,
        rows: Rows,
        texts: list[str],
        originals: NDArray,
        teachers: Collection[str],
        n_rounds: int,
        seed: int,
    ) -> list[NDArray]:
        """Train the experts. Return each one's scores, which are held out for the folds' rows."""
        if len(self.encoded) <= FEW_ROWS and sum(own.size for own in rows.vectors) <= _FEW_VALUES:
            self.n_threads = 1  # they would only wait for each other
        is_complete = np.isin(np.arange(self.n_classes), self.encoded).all()  # has every class
        if is_complete:
            self.experts += supervised_experts(space, seed, not n_rounds)
            self.experts += [Spreading(space.graph.weights)] if n_rounds else []
        if any(texts) and any(reader.encoder is not None for reader in space.readers):
            self.experts.append(Descriptions(space.describe(texts, rows)))
        jobs: list = [partial(self._train_expert, expert, rows) for expert in self.experts]
        jobs.append(lambda: Novelty(space, rows, self.runs, self.folds) if is_complete else None)
        with warnings.catch_warnings():  # one label a class is no mistake here
            warnings.filterwarnings("ignore", "The number of unique classes", UserWarning)
            # The last jobs are the longest, so they start first.
            *scores, self.novelty = list(map_threads(call, jobs[::-1], self.n_threads))[::-1]

        # Copies of a text would vouch for each other. So one teaches, and is judged for them all.
        everything = np.arange(len(self.encoded))
        judged_as = originals if space.kind == "text" else everything
        teams = [make_teachers(teachers, space, rows, judged_as) for _ in self.runs]
        if not (n_rounds and teams[0] and (scores or (self.answers >= 0).any())):
            return [*map(self.merged, scores)]
        if scores:
            tested = np.array([self.merged(own)[self.held_out] for own in scores])
            factors = weigh(tested, self.encoded[self.held_out], np.ones(len(scores)))[0]
            starts = [total(map(np.multiply, factors, own)) for own in zip(*scores, strict=True)]
        else:  # with no expert, the guesses alone begin
            starts = [np.zeros((len(run), self.n_classes)) for run in self.runs]
        scores = [*map(self.merged, scores)]
        voices = (1 - self.novelty_of()) * (judged_as == everything)
        taught = self._run_rounds(teams, starts, voices, n_rounds)
        for teacher in teams[0]:
            teacher.forget_rows()
        self.experts.append(Taught(teams[0]))
        return [*scores, self.merged(_on_one_scale(self.experts[-1], taught))]

    def _train_expert(self, expert: Expert, rows: Rows) -> list[NDArray]:
        return _on_one_scale(expert, expert.train(rows, self.runs, self.n_threads))

    def _run_rounds(self, teams: list, joints: list, voices: NDArray, n_rounds: int) -> list:
        """Co-EM from each run's ``joints`` scores. A row teaches as loudly as its voice is."""
        opinions = [
            [start * teacher.weight for teacher in team]
            for team, start in zip(teams, map(standardize, joints), strict=True)
        ]

        def one_round(priors: Priors, run: int) -> NDArray:
            team, views, given = teams[run], opinions[run], one_hot(self.runs[run], self.n_classes)
            # Any guesses join as one more opinion, which no view overwrites.
            scores = views + self._guessed(views, priors, self.runs[run])
            lesson = partial(_soft_labels, priors, voices[self.runs[run] < 0, None])
            co_em_round(team, scores, given, lesson, out_of_sample=True, own_view_teaches=True)
            views[:] = scores[: len(team)]
            return total(views)

        for _ in range(n_rounds):
            merged = self.merged(map(standardize, joints))
            priors = estimate_priors(merged, self.encoded, self.held_out, self.stated)
            joints.clear()
            joints += map_threads(partial(one_round, priors), range(len(teams)), self.n_threads)
        return joints

    def _guessed(self, views: list[NDArray], priors: Priors, run: NDArray) -> list[NDArray]:
        """The evidence of any guesses, on the scale of the views' scores."""
        if not self.answers.size:
            return []
        joint = total(views)
        guesses = Guesses(self.answers, priors(standardize(joint)), run)
        return [guesses.evidence(self.answers) * priors.temperature * spread(joint) / guesses.trust]

    def novelty_of(self, rows: Rows | None = None) -> NDArray:
        """The novelty of new rows, or of the training rows; 0 until each class has a label."""
        if self.novelty is None:
            return np.zeros(len(self.encoded if rows is None else rows.vectors[0]))
        return self.novelty.in_training if rows is None else self.novelty.of(rows)

    def merged(self, scores: Iterable[NDArray]) -> NDArray:
        """The first run's scores, but each fold's rows from the run that did not see them."""
        merged = next(runs := iter(scores)).copy(order="F")
        for fold, own in zip(self.folds, runs, strict=True):
            merged[fold] = own[fold]
        return merged

    def scores(self, rows: Rows) -> list[NDArray]:
        """Each expert's scores for new rows, on the scale of those from :meth:`train`."""
        return [expert.scores(rows) / expert.spread for expert in self.experts]


def _on_one_scale(expert: Expert, scores: list[NDArray]) -> list[NDArray]:
    """Standardise each run's scores. The expert notes the first run's spread, for new rows."""
    expert.spread = spread(scores[0])
    return [standardize(scores.pop(0)) for _ in range(len(scores))]  # never holding both lists


def _soft_labels(priors: Priors, voices: NDArray, scores: NDArray) -> NDArray:
    return voices * priors.soft_labels(scores)

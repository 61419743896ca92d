"""How good are the filled-in labels, how common is each class, and which rows need no reading?"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from cotrain._utils.checks import check_choice
from cotrain._utils.formatting import with_interval
from cotrain.advice import verdict
from cotrain.advice.filling import Filled, fill
from cotrain.advice.folds import CURVE, GUESS, LEARNER, baseline_task, cross_predict, make_methods
from cotrain.advice.problem import Problem, by_example, pose
from cotrain.advice.sampling import FEWEST, Evidence, weigh_labels
from cotrain.advice.scores import Estimate, Sample

MIN_LABELS = 5  # with fewer, a class is learned but its own score is unknown
SCORINGS = ("accuracy", "balanced_accuracy")
_ENDS = ["mean", "low", "high"]
_USELESS = 60  # points; from labels that are no sample, a wider interval is not worth stating


def _hull(estimates: Sequence[Any]) -> NDArray:
    """The first estimate, with an interval that holds all the intervals."""
    means, lows, highs = np.moveaxis(np.array(estimates), -1, 0)
    return np.stack([means[0], lows.min(axis=0), highs.max(axis=0)], axis=-1).round(9)


@dataclass(frozen=True, repr=False)
class Assessment:
    """The result of :func:`assess`. It prints as its verdict and its tables.

    Figures are in per cent, and each comes with the ``low`` and ``high`` end of a 95% interval.
    Scores are about the unlabeled rows, without those that resemble no labeled class. Where the
    labels cannot speak for those rows, every figure is NaN, and :attr:`withheld` says why.

    Attributes
    ----------
    method : str
        Whose answers the figures describe: the learner, unless a baseline is surely better.
    """

    problem: Problem
    evidence: Evidence
    hidden: dict[Any, NDArray]  # for each method or part of the labels, as cross_predict gives it
    probabilities: NDArray  # those of ``method``, for every example
    method: str = LEARNER

    @property
    def methods(self) -> dict[str, Any]:
        """The methods that were tried, unfitted, with the baselines first."""
        return {n: model for n, model in make_methods(self.problem).items() if n in self.hidden}

    @property
    def scoring(self) -> str:
        return SCORINGS[self.problem.learner.class_weight is not None]

    @cached_property
    def answers(self) -> pd.DataFrame:
        """What each method predicts for each scored example while its label is hidden."""
        answers = {name: own.argmax(axis=1) for name, own in self.hidden.items()}
        return pd.DataFrame(answers, np.flatnonzero(self.problem.known)).loc[self.evidence.scored]

    def _is_right(self, name: Any) -> NDArray:
        return self.answers[name].to_numpy() == self.problem.encoded[self.evidence.scored]

    @cached_property
    def withheld(self) -> str | None:
        """Why no figure is stated, or None."""
        problem, evidence = self.problem, self.evidence
        if len(evidence.scored) < FEWEST:
            return f"{len(evidence.scored)} labels are too few"
        if len(problem.folds) < 2:
            return f"all labeled {problem.noun} are in one group"
        if problem.unfamiliar[problem.pile].any():
            return f"none of the unlabeled {problem.noun} resembles a labeled one"
        if evidence.difference:
            return f"the labeled {problem.noun} differ from the rest in {evidence.difference}"
        _, low, high = evidence.samples[0].rate(self._is_right(self.method))
        if high - low > _USELESS and not evidence.is_sample:
            return f"the labeled {problem.noun} are no random sample, and too few to make up for it"
        return None

    def _estimate(self, figure: Callable[[Sample], Estimate], *, is_score: bool = False) -> NDArray:
        samples = self.evidence.samples
        if is_score and self.scoring != "accuracy":
            # A class's only label is never found once hidden, so it says nothing of that recall.
            truth, weights = samples[0].truth, samples[0].weights
            counts = np.bincount(self.problem.encoded[self.problem.known])[truth] > 1
            weights = (counts | ~counts.any()) * weights / np.bincount(truth, weights)[truth]
            samples = [replace(samples[0], weights=weights, doubt=0.0)]
        return np.full(3, np.nan) if self.withheld else _hull([*map(figure, samples)])

    def _score(self, name: Any) -> NDArray:
        return self._estimate(lambda sample: sample.rate(self._is_right(name)), is_score=True)

    def lead(self, name: Any) -> pd.Series:
        """By how many points the learner is ahead of a baseline, or of a point of its curve."""
        pair = self._is_right(LEARNER), self._is_right(name)
        return pd.Series(self._estimate(lambda own: own.difference(*pair), is_score=True), _ENDS)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """Each method's ``mean`` score."""
        names = pd.Index(self.methods, name="method")
        return pd.DataFrame([*map(self._score, names)], names, _ENDS)

    @cached_property
    def leads(self) -> pd.DataFrame:
        """By how many points the learner is ahead of each baseline."""
        names = list(self.methods)[:-1]
        return pd.DataFrame([*map(self.lead, names)], names, _ENDS)

    @cached_property
    def curve(self) -> pd.DataFrame:
        """The learner's score against the number of labels that it was given."""
        sizes = [name for name in self.hidden if not isinstance(name, str)]
        index = pd.Index([*sizes, self.problem.known.sum()], name="labels")
        return pd.DataFrame([*map(self._score, [*sizes, LEARNER])], index, _ENDS)

    @property
    def confusion(self) -> pd.DataFrame:
        """How often a hidden label of each class (rows) was taken for each class (columns)."""
        classes = self.problem.classes
        counts = np.zeros((len(classes), len(classes)), dtype=int)
        np.add.at(counts, (self.evidence.samples[0].truth, self.answers[self.method]), 1)
        return pd.DataFrame(counts, classes, classes)

    @cached_property
    def by_class(self) -> pd.DataFrame:
        """Each class's ``recall`` and ``precision``; NaN with too few labels."""
        is_right, sample = self._is_right(self.method), self.evidence.samples[0]

        def rates(number: int) -> NDArray:
            own, given = sample.truth == number, self.answers[self.method].to_numpy() == number
            is_known = len(set(sample.groups[own])) >= MIN_LABELS
            recall = self._estimate(lambda s: s.rate(is_right, own & is_known))
            return np.r_[recall, self._estimate(lambda s: s.rate(is_right, given & is_known, ~own))]

        columns, classes = [["recall", "precision"], _ENDS], self.problem.classes
        rows = [*map(rates, range(len(classes)))]
        return pd.DataFrame(rows, classes, pd.MultiIndex.from_product(columns))

    @cached_property
    def shares(self) -> pd.DataFrame:
        """Each class's part of all rows or, with a second file, of that file's rows."""
        problem, shares = self.problem, _hull(self.evidence.shares)
        if problem.new is None:
            labeled = np.bincount(problem.encoded[problem.known])[:, None]
            shares = (labeled + problem.wanted.sum() * shares) / len(problem.table)
            if stated := problem.learner.class_shares:
                # The other classes divide what is left, and a single one gets it all.
                exact = problem.fitted.model.class_shares_[:, None]
                is_free = ~np.isin(range(len(shares)), list(stated))
                is_free &= is_free.sum() > 1
                rest = exact[is_free].sum()
                shares = np.minimum(rest, shares * rest / (shares[is_free, 0].sum() or 1))
                shares = np.where(is_free[:, None], shares, exact)
        return pd.DataFrame(np.nan if self.withheld else 100 * shares, problem.classes, _ENDS)

    @cached_property
    def surest(self) -> pd.DataFrame:
        """The accuracy of the surest 5, 10, … 100 per cent of the rows, and their ``threshold``."""
        confidence, is_right = self.probabilities.max(axis=1), self._is_right(self.method)
        parts = pd.RangeIndex(5, 101, 5, name="per cent")
        least = np.quantile(confidence[self.problem.pile], 1 - parts / 100, method="lower")
        cases = confidence[self.evidence.scored] >= np.r_[least[:-1], 0][:, None]
        rates = [self._estimate(lambda s, own=own: s.rate(is_right, own)) for own in cases]  # type: ignore[misc]
        return pd.DataFrame(rates, parts, _ENDS).assign(threshold=least)

    def accepted(self, accuracy: float) -> NDArray:
        """Marks the most examples for which the whole interval lies above this per cent."""
        least = self.surest["threshold"][self.surest["low"] >= accuracy].min()
        return self.problem.pile & (self.probabilities.max(axis=1) >= least)

    def filled(self, accept: float | None = None) -> Filled:
        """The answers that these figures describe, with the rows marked that reach ``accept``."""
        return fill(self.problem, self.probabilities, self.accepted(accept) if accept else None)

    @property
    def verdict(self) -> str:
        """How good the answers are, what they leave out, and the one thing to do next."""
        return "\n".join(verdict.in_short(self))

    @property
    def remarks(self) -> list[str]:
        """What the figures rest on, and how the learner fares against the baselines."""
        return verdict.in_detail(self)

    def table(self) -> pd.DataFrame:
        """Scores, and the learner's lead over each baseline, as text."""
        columns = {f"{self.scoring.replace('_', ' ')}, %": _as_text(self.summary, 1)}
        if len(self.leads):
            columns["learner's lead, points"] = _as_text(self.leads, 1)
        return pd.DataFrame(columns, index=list(self.methods)).fillna("")

    def class_table(self) -> pd.DataFrame:
        """Each class's share, recall and precision as text."""
        rates = {"share": self.shares} | {n: self.by_class[n] for n in ("recall", "precision")}
        columns = {f"{name}, %": _as_text(own, 0) for name, own in rates.items()}
        columns["share, %"] = _as_text(self.shares, int(self.shares["mean"].min() < 3))
        return pd.DataFrame({"labels": self.confusion.sum(axis=1), **columns})

    def __repr__(self) -> str:
        tables = [] if self.withheld else [self.class_table().to_string(), self.table().to_string()]
        return "\n\n".join([self.verdict, *tables, *self.problem.remarks, *self.remarks])


def _as_text(rates: pd.DataFrame, digits: int) -> pd.Series:
    return with_interval(rates, digits=digits, least=-100).mask(rates["mean"].isna(), "unknown")


def assess(
    X: Any,
    y: ArrayLike,
    *,
    views: Sequence[Any] | None = None,
    groups: ArrayLike | None = None,
    bags: ArrayLike | None = None,
    chosen: ArrayLike | None = None,
    drawn: ArrayLike | None = None,
    shares: Mapping[Any, float] | None = None,
    encoder: Any = None,
    scoring: str = "accuracy",
    unlabeled: Any = "auto",
    n_jobs: int | None = None,
    random_state: int = 0,
) -> Assessment:
    """Estimate how good :class:`~cotrain.FewLabelClassifier` is, and how common each class is.

    The labels are dealt into five folds. Each fold's labels are hidden in turn, and filled in by
    the learner and by baselines that use the labels alone. The results are then weighed to match
    the unlabeled rows. This is what the command ``cotrain compare`` does. To test classifiers of
    your own, on rows that they never saw, call :func:`~cotrain.compare`.

    Parameters
    ----------
    X : DataFrame or array
        Numbers, categories, dates and text.
    y : array-like
        The labels, missing in the unlabeled rows.
    views : list of column selectors, optional
        Two or more groups of columns, each enough to tell the class.
    groups : array-like, optional
        A value for each row. Rows with the same value are hidden together. Without it, a column
        of ``X`` that splits the labeled rows into groups of one label each is used.
    bags : array-like, optional
        A value for each row. Rows with the same value are one example, with one label. Unless
        they hold text, the learner is averaged with :class:`~cotrain.BagKernelClassifier`.
    chosen : array-like of bool, optional
        Marks labeled rows that were not drawn at random, such as those from
        :func:`~cotrain.suggest`. If 50 or more other rows have labels, only those are scored.
    drawn : array-like of bool, optional
        Marks labeled rows that were drawn at random. If there are 50, only those are scored, and
        the intervals need not allow for labels that were picked by class.
    shares : dict, optional
        The part of all rows that some classes are known to have, such as ``{"spam": 0.03}``.
    encoder : transformer, optional
        Turns texts into vectors, as :class:`~cotrain.SentenceEncoder` does.
    scoring : {"accuracy", "balanced_accuracy"}, default="accuracy"
        The second gives every class the same weight, both in learning and in the score.
    unlabeled : object, default="auto"
        The marker of unlabeled rows; see :func:`~cotrain.labels.labeled_rows`.
    n_jobs : int, optional
        The number of the baselines' fits to run at once. It does not change the result.
    random_state : int, default=0
        Seeds the folds and the methods.

    Returns
    -------
    Assessment
    """
    check_choice("scoring", scoring, SCORINGS)
    problem = pose(
        X,
        y,
        views=views,
        groups=groups,
        bags=bags,
        encoder=encoder,
        balanced=scoring != "accuracy",
        shares=shares,
        unlabeled=unlabeled,
        random_state=random_state,
    )
    return judge(problem, chosen, drawn, n_jobs=n_jobs)


def judge(
    problem: Problem,
    chosen: ArrayLike | None = None,
    drawn: ArrayLike | None = None,
    *,
    curve: Sequence[float] | None = CURVE,
    n_jobs: int | None = None,
) -> Assessment:
    """Weigh the hidden labels' results. With no ``curve``, no baseline is tried either."""
    marks = [problem.known & by_example(own, problem.examples) for own in (chosen, drawn)]
    hidden = (
        {} if curve is None or len(problem.folds) < 2 else cross_predict(problem, curve, n_jobs)
    )
    hidden[LEARNER] = problem.fitted.probabilities[problem.known]

    def of(method: str, probabilities: NDArray) -> Assessment:
        evidence = weigh_labels(problem, probabilities.max(axis=1), *marks)
        return Assessment(problem, evidence, hidden, probabilities, method)

    result = of(LEARNER, problem.fitted.probabilities)
    if (better := result.leads.drop(GUESS, errors="ignore").query("high < 0")).empty:
        return result
    rival, probabilities = better["mean"].idxmin(), np.zeros_like(result.probabilities)
    probabilities[problem.known] = hidden[rival]
    probabilities[~problem.known] = baseline_task(problem, rival, np.flatnonzero(~problem.known))()
    return of(rival, probabilities)

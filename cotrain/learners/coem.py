"""Nigam and Ghani's co-EM: each view labels every unlabeled row for the others, again and again."""

from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax
from sklearn.linear_model import RidgeClassifier

from cotrain._utils.checks import check_choice, check_count
from cotrain._utils.folds import deal_folds
from cotrain._utils.parallel import limit_threads, one_thread
from cotrain._utils.seeds import Seed, generator
from cotrain._utils.tables import Table
from cotrain.labels import Labels
from cotrain.learners._parts.calibration import Calibration, fit_temperature
from cotrain.learners._parts.members import Member, one_hot
from cotrain.learners._parts.multiview import MultiViewClassifier
from cotrain.learners._parts.naive_bayes import rare_word_options
from cotrain.learners._parts.priors import FIRMNESS, estimate_priors, match_priors, read_shares
from cotrain.learners._parts.scores import spread, total

_FIRMER = 8  # the spread of the scores that teach, when the priors are given and not in doubt
_FEW_PER_CLASS = 15  # so few unlabeled rows need not be in any particular proportion


def co_em_round(
    members: list[Any],
    scores: list[NDArray],
    given: NDArray,
    to_soft_labels: Callable[[NDArray], NDArray],
    *,
    out_of_sample: bool = False,
    own_view_teaches: bool = False,
) -> None:
    """One round, which updates each view's ``scores``. ``given`` has zeros for unlabeled rows.

    In the paper, ``to_soft_labels`` is the softmax, and both switches are off.
    """
    unlabeled, soft_labels = ~given.any(axis=1), given.copy(order="F")
    # The views take turns. Teaching each other at once, two could swap opinions for ever.
    for i, member in enumerate(members):
        # E step: the other views give each unlabeled row a probability of each class.
        teachers = scores if own_view_teaches else scores[:i] + scores[i + 1 :]
        soft_labels[unlabeled] = to_soft_labels(total(teachers)[unlabeled])
        # M step: this view learns from them, and forms its own opinion of every row.
        if out_of_sample:
            scores[i] = member.out_of_sample_scores(soft_labels)
        else:
            scores[i] = member.fit_soft(soft_labels).log_scores()


def class_order(scores: NDArray, given: NDArray) -> NDArray:
    """Which column of the ``scores`` of held-out labeled rows truly belongs to each class.

    After a bad start, the views can find the right groups of rows under each other's names.
    """
    confusion = given.T @ one_hot(scores.argmax(axis=1), given.shape[1])
    # The small bonus keeps a class's name unless another fits more rows.
    return linear_sum_assignment(confusion + np.eye(len(confusion)) / 2, maximize=True)[1]


def has_drifted(before: NDArray, after: NDArray, encoded: NDArray) -> bool:
    """Whether held-out labeled rows fare clearly worse with the scores ``after`` teaching.

    Only rows on which the two disagree tell them apart. If both were equally good, the rows lost
    less the rows won would be 0, give or take the square root of their number.
    """
    was_right, is_right = (scores.argmax(axis=1) == encoded for scores in (before, after))
    lost, won = np.sum(was_right & ~is_right), np.sum(is_right & ~was_right)
    return bool(lost - won > 1 + np.sqrt(lost + won))


class CoEMClassifier(MultiViewClassifier):
    """Co-EM: in every round, each view labels *all* unlabeled rows for the others.

    Unlike co-training it can take a label back. Its defaults repair Nigam and Ghani's algorithm;
    ``MultinomialNB(), class_shares=None, out_of_sample=False`` gives the original.

    Parameters
    ----------
    estimator, views, preprocessor
        As in :class:`CoTrainingClassifier`. Multinomial naive Bayes learns from probabilities;
        any other classifier learns each row's likeliest class. The default for words is naive
        Bayes that gives each class equal weight, and weighs a word by the roots of its count and
        of its idf. The default for a table is a ridge classifier.
    class_shares : "agreement", "labeled", dict or None, default="agreement"
        The class priors that the pseudo-labels keep to, so that no class can swallow the others.
        "labeled" fixes them at the labeled rows' proportions, and a dict gives them. "agreement"
        estimates them in every round, as those on which the held-out labels and the unlabeled rows
        agree; it is the step that :class:`FewLabelClassifier` uses. None passes on raw
        probabilities, as happens anyway with fewer than 15 unlabeled rows per class.
    out_of_sample : bool, default=True
        Whether a view judges each row with a model that did not learn it. Otherwise it mostly
        hands back the label that it was given. Naive Bayes leaves one row out at no cost; any
        other classifier is fitted five times. It also lets the labeled rows check, half-way,
        that the classes have not swapped names. With
        ``views=None`` and more than two classes, both halves of the words teach each half.
    max_iter : int, default=15
        The number of rounds. 0 learns from the labeled rows alone.
    unlabeled : object, default="auto"
        The marker of unlabeled rows in y; see :func:`~cotrain.labels.labeled_rows`.
    random_state : int, Generator, RandomState or None, default=None
        Seeds the folds, the random halves and any unseeded estimator.

    Attributes
    ----------
    classes_, estimators_, views_, calibration_
        As in :class:`CoTrainingClassifier`.
    class_shares_ : ndarray
        The class priors that were used last.
    intercept_ : ndarray
        Added to the classes' scores, so that predictions keep to those priors.
    transduction_, labeled_iter_ : ndarray of shape (n_rows,)
        The training labels with those of the last round, and that round: 0 for a row that came
        labeled, and -1 if no round was kept.
    n_iter_ : int
        The number of rounds that were kept.
    termination_condition_ : {"max_iter", "all_labeled", "drifted"}
        "drifted" means that the rounds made the labeled rows, held out, fare clearly worse. The
        model is then the one from the labeled rows alone.

    References
    ----------
    Kamal Nigam and Rayid Ghani, "Analyzing the effectiveness and applicability of co-training",
    2000.

    Examples
    --------
    >>> from cotrain import CoEMClassifier
    >>> from cotrain.datasets import make_two_view_documents
    >>> documents = make_two_view_documents(random_state=0)  # generated data
    >>> y = documents.target.copy()
    >>> y[12:] = -1
    >>> model = CoEMClassifier(views=["page", "links"]).fit(documents.data, y)
    >>> model.score(documents.data[12:], documents.target[12:]) > 0.95
    True
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        views: Any = None,
        preprocessor: Any = None,
        class_shares: str | Mapping[Any, float] | None = "agreement",
        out_of_sample: bool = True,
        max_iter: int = 15,
        unlabeled: Any = "auto",
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.views = views
        self.preprocessor = preprocessor
        self.class_shares = class_shares
        self.out_of_sample = out_of_sample
        self.max_iter = max_iter
        self.unlabeled = unlabeled
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Learn from the labeled and the unlabeled rows of ``X``."""
        check_count("max_iter", self.max_iter, 0)
        table = self._read_training_table(X)
        labels = self._read_labels(y, table.shape[0])
        self.class_shares_ = self._starting_priors(labels)
        rng = generator(self.random_state)
        prepared = self._fit_views(table, np.arange(table.shape[0]), rng)
        folds, has_rounds = deal_folds(labels.encoded, rng), self._has_rounds(labels)
        members = self._make_members(prepared, folds, balanced=has_rounds or self._has_many_classes)

        models = [member.estimator for member in members]
        # The default estimators make many short calls, at any number of rows.
        with one_thread() if self.estimator is None else limit_threads(models, table.shape[0]):
            soft_labels = self._learn(members, labels)
            self.estimators_ = [member.fit_soft(soft_labels).fitted() for member in members]

        added = np.flatnonzero(~labels.known & soft_labels.any(axis=1))
        self.transduction_ = labels.filled(added, soft_labels[added].argmax(axis=1))
        self.labeled_iter_ = np.where(labels.known, 0, self.n_iter_ or -1)
        return self

    def _learn(self, members: list[Member], labels: Labels) -> NDArray:
        """Run the rounds, keep them unless they did harm, and return the final soft labels."""
        known, truth = labels.known, labels.encoded[labels.known]
        soft_labels = one_hot(labels.encoded, len(self.classes_))
        self.intercept_, self.n_iter_ = np.zeros(len(self.classes_)), 0
        self.calibration_ = Calibration()
        self.termination_condition_ = "all_labeled" if known.all() else "max_iter"
        has_rounds = self._has_rounds(labels)
        is_calibrated = self.estimator is None and self.out_of_sample
        if is_calibrated or (has_rounds and self.out_of_sample):
            kept = total(member.out_of_sample_scores(soft_labels) for member in members)
        if has_rounds:
            scores = self._run_rounds(members, labels, kept if self.out_of_sample else None)
            self._estimate_priors(scores, labels)
            taught, shift = self._match_priors(scores[~known])
            if self.out_of_sample and has_drifted(kept[known], scores[known] + shift, truth):
                self.termination_condition_ = "drifted"
            else:
                soft_labels[~known], kept = taught, scores + shift
                self.intercept_, self.n_iter_ = shift, self.max_iter
        if is_calibrated and has_rounds and self.class_shares == "agreement":
            self.calibration_ = estimate_priors(kept, labels.encoded, np.flatnonzero(known))
            self.class_shares_ = self.calibration_.shares
        elif is_calibrated:
            self.calibration_ = Calibration(fit_temperature(kept[known], truth))
        return soft_labels

    def _run_rounds(self, members: list[Member], labels: Labels, held_out: Any) -> NDArray:
        """The views' summed scores for every row, after they have taught each other."""
        known, given = labels.known, one_hot(labels.encoded, len(self.classes_))
        joint = total(member.fit_soft(given).log_scores() for member in members)
        if held_out is not None:
            joint[known] = held_out[known]
        scores = [joint] * len(members)
        # Half of a short text's words is too little to tell many classes apart. Out of sample,
        # a view cannot simply repeat its last labels, so it is safe to let both halves teach.
        both_halves = self.views is None and self.out_of_sample and self._has_many_classes
        for current in range(1, self.max_iter + 1):
            self._estimate_priors(total(scores), labels)
            co_em_round(
                members,
                scores,
                given,
                lambda teaching: self._match_priors(teaching)[0],
                out_of_sample=self.out_of_sample,
                own_view_teaches=both_halves,
            )
            if self.out_of_sample and current == 1 + self.max_iter // 2:
                joint = total(scores)
                shift = self._match_priors(joint[~known])[1]
                order = class_order(joint[known] + shift, given[known])
                scores = [view[:, order] for view in scores]
        return total(scores)

    def _estimate_priors(self, joint: NDArray, labels: Labels) -> None:
        if self.class_shares == "agreement":
            labeled = np.flatnonzero(labels.known)
            self.class_shares_ = estimate_priors(joint, labels.encoded, labeled).shares

    def _match_priors(self, scores: NDArray) -> tuple[NDArray, NDArray]:
        """Soft labels for the unlabeled rows, and the shift of their scores."""
        if self.class_shares is None or len(scores) < _FEW_PER_CLASS * len(self.classes_):
            return softmax(scores, axis=1), np.zeros(scores.shape[1])
        factor = (FIRMNESS if self.class_shares == "agreement" else _FIRMER) / spread(scores)
        offsets = match_priors(factor * scores, self.class_shares_)
        return softmax(factor * scores + offsets, axis=1), offsets / factor

    def _has_rounds(self, labels: Labels) -> bool:
        return self.max_iter > 0 and not labels.known.all()

    @property
    def _has_many_classes(self) -> bool:
        return len(self.classes_) > 2

    def _starting_priors(self, labels: Labels) -> NDArray:
        counts, given = np.bincount(labels.encoded[labels.known]), self.class_shares
        if isinstance(given, Mapping):
            counts = read_shares(given, labels.classes)
            if np.isnan(counts).any():
                raise ValueError(f"class_shares must name all of {labels.classes.tolist()}.")
        else:
            check_choice(
                "class_shares, unless it is a dict,", given, ("agreement", "labeled", None)
            )
        return counts / counts.sum()

    def _score_view(self, view: int, features: Table) -> NDArray:
        return super()._score_view(view, features) + self.intercept_ / len(self.views_)

    def _word_options(self, n_rows: int) -> dict[str, Any]:
        return rare_word_options(n_rows, idf=0.5, length=4)

    def _table_estimator(self) -> Any:
        return RidgeClassifier(
            alpha=30, class_weight="balanced" if self._has_many_classes else None
        )

"""The learner to start with: several experts, weighed by how they fare on held-out labels."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_softmax, softmax
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from cotrain._utils.checks import check_choice, check_count
from cotrain._utils.folds import hideable_folds, labeled_folds
from cotrain._utils.parallel import FEW_ROWS, one_thread
from cotrain._utils.seeds import Seed, draw_seed, generator
from cotrain._utils.tables import Table, as_table
from cotrain.learners._parts.answers import Sources
from cotrain.learners._parts.base import SemiSupervisedClassifier, read_any_table
from cotrain.learners._parts.guesses import Guesses
from cotrain.learners._parts.panel import Panel
from cotrain.learners._parts.prepared import Prepared, Rows, guess_columns
from cotrain.learners._parts.priors import estimate_priors, read_shares
from cotrain.learners._parts.scores import spread, total
from cotrain.learners._parts.teachers import TEACHERS, Taught
from cotrain.learners._parts.weighing import weigh

# The prior weight of co-EM, where every other expert has 1. Text more often has views that agree.
_CO_EM_WEIGHT = {"text": 4, "table": 1}
ENOUGH_HELD_OUT = 300  # labels; once so many have been held out, further folds only cost time


class FewLabelClassifier(SemiSupervisedClassifier):
    """The learner to start with: for text in any language, a table, or both, with no tuning.

    It trains three kinds of *expert*. Some learn from the labeled rows alone: linear regressions
    and, on a table, a kernel and trees. One spreads the labels along the graph of nearest
    neighbours. The last is co-EM among three views: the words, dense vectors, and a row's
    neighbours. All this is repeated with each fifth of the labels hidden, and an expert's weight
    grows with how well it recovers them. So where the unlabeled rows mislead, the weight moves to
    the experts that do not use them.

    The labels may be drawn at random, picked by class, or chosen by :func:`suggest`. The experts
    score as if all classes were equally common, and one step then estimates how common they are
    in the pile. Rows that resemble no labeled class do not teach, and get a low confidence.

    The classes' ``descriptions`` and someone else's ``guesses`` can join the labels, or replace
    them: ``y`` may then be None. With no true label, nothing checks or calibrates the result.

    Parameters
    ----------
    views : list of column selectors, optional
        As in :class:`CoTrainingClassifier`. By default each text column is a view, and all other
        columns together are one more.
    encoder : transformer, optional
        Turns a list of texts into vectors of meaning, as :class:`SentenceEncoder` does. It is
        cloned, and fitted without labels. With none, nothing is downloaded, and a text's vector
        holds its *topics*: the 100 main directions of the word counts.
    class_weight : "balanced" or dict, optional
        Multiplies each class's probability by its weight. "balanced" weighs a class by the inverse
        of its estimated size among all rows, which finds more of a rare class.
    class_shares : dict, optional
        Each class's part of all rows, if you know it, such as ``{"spam": 0.03}``. Classes that are
        left out are estimated. It helps most where the classes are uneven and hard to tell apart,
        since the pile then says little about their sizes.
    descriptions : dict or list, optional
        Maps each class to a name or a sentence; in a list, each class describes itself. A class
        that has one needs no label. Without an ``encoder``, they only say which classes there are.
    guesses : column name or list of them, optional
        Columns of X with answers that may be wrong: a language model's, a rule's, a crowd worker's.
        A blank is no answer, and new rows may lack these columns. An answer names a class or its
        description, whatever its case or final full stop. With no descriptions, and no labels of
        two classes, every answer that recurs is a class.
    max_iter : int, default=5
        The rounds of co-EM. With 0, only the experts of the labeled rows are used; the unlabeled
        rows then serve only to make the features.
    n_neighbors : int, default=10
        The neighbours of each row in the :class:`~cotrain.graph.NeighborGraph`.
    teachers : collection of str, default=("words", "vectors", "neighbors")
        The views that take part in co-EM. Leave one out to see what it adds.
    unlabeled : object, default="auto"
        The marker of unlabeled rows in y; see :func:`~cotrain.labels.labeled_rows`.
    random_state : int, Generator, RandomState or None, default=None
        Seeds the folds, the trees and any unseeded encoder.

    Attributes
    ----------
    classes_ : ndarray
        The classes, sorted.
    class_shares_ : ndarray of shape (n_classes,)
        The classes' shares among all training rows, as stated or estimated.
    report_ : DataFrame
        What was used, and why. For each ``expert``: the kind of ``data`` that it read, its
        ``prior_weight``, its ``held_out_loss`` (the Brier score on the hidden labels, from 0 to 2,
        with all classes counting the same) and the ``weight`` that follows. The losses compare the
        experts with each other. They are no estimate for new rows, least of all for labels that
        :func:`suggest` chose.
    sources_ : DataFrame
        For each column of ``guesses``: how many ``answers`` name a class, their ``accuracy``, the
        ``confusion`` (how each true class is answered), and the counts of ``unmatched`` answers,
        which are ignored. The estimates rest on the labels and on agreement with the experts and
        other sources, so shared mistakes make them too kind.
    soft_labels_ : ndarray of shape (n_rows, n_classes)
        The probabilities of the training rows. They are calibrated on the hidden labels.
    novelty_ : ndarray of shape (n_rows,)
        The :meth:`novelty` of the training rows.
    held_out_ : ndarray of bool
        The labeled rows whose ``soft_labels_`` come from experts that never saw their label. That
        is all of them, except a class's only one and, beyond 300 labels, some of the default folds.
    transduction_, labeled_iter_ : ndarray of shape (n_rows,)
        The training labels with the others filled in; and 0 for a row that came labeled, else the
        number of rounds, or -1 if there were none.
    n_iter_ : int
        The number of rounds.
    termination_condition_ : {"max_iter", "all_labeled"}

    References
    ----------
    Kamal Nigam and Rayid Ghani, "Analyzing the effectiveness and applicability of co-training",
    2000. Dengyong Zhou and others, "Learning with local and global consistency", 2004.

    Examples
    --------
    >>> from cotrain.datasets import make_two_view_documents
    >>> documents = make_two_view_documents(random_state=0)  # generated data
    >>> y = documents.target.copy()
    >>> y[12:] = -1
    >>> model = FewLabelClassifier(random_state=0).fit(documents.data, y)
    >>> model.score(documents.data[12:], documents.target[12:]) > 0.95
    True
    """

    def __init__(
        self,
        *,
        views: Any = None,
        encoder: Any = None,
        class_weight: str | Mapping[Any, float] | None = None,
        class_shares: Mapping[Any, float] | None = None,
        descriptions: Mapping[Any, str] | Collection[str] | None = None,
        guesses: Any = None,
        max_iter: int = 5,
        n_neighbors: int = 10,
        teachers: Collection[str] = TEACHERS,
        unlabeled: Any = "auto",
        random_state: Seed = None,
    ) -> None:
        self.views = views
        self.encoder = encoder
        self.class_weight = class_weight
        self.class_shares = class_shares
        self.descriptions = descriptions
        self.guesses = guesses
        self.max_iter = max_iter
        self.n_neighbors = n_neighbors
        self.teachers = teachers
        self.unlabeled = unlabeled
        self.random_state = random_state

    def prepare(self, X: Any) -> Prepared:
        """Do the work that needs no label, once for any number of fits.

        ``fit`` and :func:`~cotrain.suggest` take the result in place of ``X``. It fixes ``views``,
        ``encoder``, ``guesses`` and ``n_neighbors``. Its attributes ``features`` (weighted words
        and encoded columns), ``vectors`` (dense) and ``meaning`` (the encoder's output, or None)
        have a row for each row of ``X``.
        """
        if isinstance(X, Prepared):
            return X
        table, rng = as_table(X), generator(self.random_state)
        with one_thread(self.encoder is None and table.shape[0] <= FEW_ROWS):
            return Prepared(X, table, self, rng)

    def fit(self, X: Any, y: Any = None, folds: Iterable[ArrayLike] | None = None) -> Self:
        """Learn from the labeled and the unlabeled rows of ``X``.

        ``folds`` lists the positions of the rows whose labels are hidden together; by default
        they are dealt into five. Give it where rows come in groups, such as one patient's visits,
        so that no label is recovered from a twin.
        """
        check_count("max_iter", self.max_iter, 0)
        table = self._read_training_table(X.X if isinstance(X, Prepared) else X)
        columns = X.guesses if isinstance(X, Prepared) else guess_columns(table, self.guesses)
        self._sources = sources = Sources(self.descriptions, columns, self.unlabeled)
        labels = sources.read_labels(table, y)
        self.classes_, answers = labels.classes, sources.answers(table)
        self._check_choices()
        shares = self.class_shares
        stated = None if shares is None else read_shares(shares, self.classes_)
        prepared, rng = self.prepare(X), generator(self.random_state)
        encoded, seed = labels.encoded, draw_seed(rng)
        if folds is None:
            folds = hideable_folds(encoded, labeled_folds(encoded, rng), ENOUGH_HELD_OUT)
        else:
            folds = hideable_folds(encoded, folds)
        self.n_iter_ = 0 if labels.known.all() else self.max_iter
        self.spaces_ = prepared.spaces
        self.panels_ = [Panel(labels, answers, folds, stated) for _ in self.spaces_]
        held_out, scores = self.panels_[0].held_out, []
        with one_thread():
            for panel, space, rows in zip(self.panels_, self.spaces_, prepared.rows, strict=True):
                options = prepared.originals, self.teachers, self.n_iter_, seed
                scores += panel.train(space, rows, sources.texts, *options)
            if not scores:
                raise ValueError(
                    f"Not all of the classes {self.classes_.tolist()} have a label. That needs "
                    "descriptions and an encoder, or guesses that name classes and max_iter > 0."
                )
            self._weigh_experts(np.array([own[held_out] for own in scores]), encoded[held_out])
            self.coef_ /= spread(self._pool(scores))
            pooled = self._pool(scores)
            self.priors_ = estimate_priors(pooled, encoded, held_out, stated)
            opinion = self.priors_.hedged(pooled)
            self.guesses_, self.sources_ = None, pd.DataFrame()
            if answers.size:  # a held-out label must not vouch for its row's guesses
                each = [Guesses(answers, opinion, run) for run in self.panels_[0].runs]
                opinion = self.panels_[0].merged([own.combine(opinion, answers) for own in each])
                self.guesses_, self.sources_ = each[0], sources.report(table, each[0].counts)

        self.class_shares_ = self.priors_.shares
        self.novelty_ = self._joint_novelty([panel.novelty_of() for panel in self.panels_])
        self.soft_labels_ = softmax(self._decide(opinion, self.novelty_), axis=1)
        self.held_out_ = np.isin(np.arange(len(encoded)), held_out)
        added = np.flatnonzero(~labels.known)
        self.transduction_ = labels.filled(added, self.soft_labels_[added].argmax(axis=1))
        self.labeled_iter_ = np.where(labels.known, 0, self.n_iter_ or -1)
        self.termination_condition_ = "all_labeled" if labels.known.all() else "max_iter"
        return self

    def _weigh_experts(self, tested: NDArray, truth: NDArray) -> None:
        """Set ``coef_``, the factor on each expert's scores, and the ``report_`` on it."""
        report = pd.DataFrame(
            [
                (
                    space.kind,
                    expert.name,
                    _CO_EM_WEIGHT[space.kind] if isinstance(expert, Taught) else 1,
                )
                for space, panel in zip(self.spaces_, self.panels_, strict=True)
                for expert in panel.experts
            ],
            columns=["data", "expert", "prior_weight"],
        )
        # Text and a table beside it start with the same say.
        totals = report.groupby("data")["prior_weight"].transform("sum") * report["data"].nunique()
        priors = (report["prior_weight"] / totals).to_numpy()
        self.coef_, weights, losses = weigh(tested, truth, priors)
        self.report_ = report.assign(prior_weight=priors, held_out_loss=losses, weight=weights)

    def novelty(self, X: Any) -> NDArray:
        """For each row, from 0 to 1, how likely it is to be of a class that has no label.

        It is high for a row that lies far from all labeled rows, and for a group of rows that
        resembles no class. Above 0.5, have a look. It cannot see a class that is mixed in among
        the others, as a tone of voice is among topics. It is 0 until every class has a label.
        """
        return self._novelty(self._read_rows(X)[1])

    def predict_experts(self, X: Any) -> NDArray:
        """Each expert's own prediction: shape (rows, experts), in the order of ``report_``.

        The experts know no class priors.
        """
        best = np.round(self._expert_scores(self._read_rows(X)[1]), 10).argmax(axis=2)
        return self.classes_[best.T]

    def _log_scores(self, X: Any) -> NDArray:
        table, rows = self._read_rows(X)
        opinion = self.priors_.hedged(self._pool(self._expert_scores(rows)))
        if self.guesses_ is not None:
            opinion = self.guesses_.combine(opinion, self._sources.answers(table))
        return self._decide(opinion, self._novelty(rows))

    def _decide(self, opinion: NDArray, novelty: NDArray) -> NDArray:
        """Give a novel row's share to all classes alike, and apply the class weights."""
        known = log_softmax(opinion, axis=1)
        novelty = novelty.clip(1e-300, 1 - 1e-9)[:, None]
        mixed = np.logaddexp(np.log1p(-novelty) + known, np.log(novelty / known.shape[1]))
        return mixed + self._class_shift(self.class_shares_)

    def _pool(self, scores: list[NDArray]) -> NDArray:
        return total(map(np.multiply, self.coef_, scores))

    def _read_rows(self, X: Any) -> tuple[Table, list[Rows]]:
        check_is_fitted(self)
        used = [reader.columns for space in self.spaces_ for reader in space.readers]
        table = self._read_new_table(X.X if isinstance(X, Prepared) else X, np.concatenate(used))
        return table, [space.transform(table) for space in self.spaces_]

    def _expert_scores(self, rows: list[Rows]) -> list[NDArray]:
        pairs = zip(self.panels_, rows, strict=True)
        return [scores for panel, own in pairs for scores in panel.scores(own)]

    def _novelty(self, rows: list[Rows]) -> NDArray:
        pairs = zip(self.panels_, rows, strict=True)
        return self._joint_novelty([panel.novelty_of(own) for panel, own in pairs])

    def _joint_novelty(self, each: list[NDArray]) -> NDArray:
        """Each space counts by its experts' weight, so that useless columns make no row novel."""
        weights = self.report_.groupby("data", sort=False)["weight"].sum()
        weights = weights.reindex([space.kind for space in self.spaces_], fill_value=0)
        return np.average(each, axis=0, weights=weights)

    def _class_shift(self, priors: NDArray) -> NDArray:
        """By Bayes's rule, weighting a class multiplies its probability by the weight."""
        if self.class_weight == "balanced":
            return -np.log(priors)
        weights = self.class_weight if isinstance(self.class_weight, Mapping) else {}
        return np.log([weights.get(name, 1.0) for name in self.classes_.tolist()])

    def _check_choices(self) -> None:
        for name in [self.teachers] if isinstance(self.teachers, str) else self.teachers:
            check_choice("Each of teachers", name, TEACHERS)
        weights, classes = self.class_weight, self.classes_.tolist()
        if not isinstance(weights, Mapping):
            check_choice("class_weight, unless it is a dict,", weights, (None, "balanced"))
        elif not all(name in classes and 0 < weights[name] < np.inf for name in weights):
            raise ValueError(
                f"class_weight must give positive weights to classes of {classes}, not {weights}."
            )

    def __sklearn_tags__(self) -> Tags:
        return read_any_table(super().__sklearn_tags__(), None, None)

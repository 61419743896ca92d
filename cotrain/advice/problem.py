"""A table made ready once, with no label, for all the fits that follow."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.decomposition import PCA

import cotrain
from cotrain._utils.folds import hideable_folds, labeled_folds, number_groups
from cotrain._utils.tables import as_table, column_kind, sample_rows
from cotrain.advice.bags import bag_labels, describe_bags, encode_bags
from cotrain.advice.groups import beside, guard_against_leaks
from cotrain.labels import UNLABELED, as_target, by_first_appearance, labeled_rows, read_labels
from cotrain.learners._parts.answers import Sources
from cotrain.learners._parts.priors import read_shares
from cotrain.learners.fewlabel import ENOUGH_HELD_OUT, FewLabelClassifier
from cotrain.views import count_views, resolve_views

MAX_CLASSES = 100


@dataclass(frozen=True)
class Fit:
    """A fitted learner, and each example's probabilities with its own label hidden."""

    model: FewLabelClassifier
    probabilities: NDArray

    @property
    def unweighted(self) -> NDArray:
        """The probabilities without the favour that ``class_weight`` shows to rare classes."""
        own = self.probabilities * (self.model.class_shares_ if self.model.class_weight else 1)
        return own / own.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Problem:
    """What the commands learn from. An *example* is a row of the table, or a whole bag."""

    table: pd.DataFrame  # the features, with a row for each example
    encoded: NDArray  # each example's class, or -1
    classes: NDArray
    groups: NDArray  # each example's group, which no fold splits
    examples: pd.Series  # for each row of the user's table, under its index, its example
    learner: FewLabelClassifier
    noun: str = "rows"
    remarks: list[str] = field(default_factory=list)
    bags: list[NDArray] | None = None  # each bag's rows as numbers, for the bag kernel
    new: NDArray | None = None  # marks the examples of a second file, if only those are wanted

    @property
    def known(self) -> NDArray:
        return self.encoded != UNLABELED

    @property
    def wanted(self) -> NDArray:
        return ~self.known if self.new is None else self.new

    @property
    def unfamiliar(self) -> NDArray:
        """The wanted examples that resemble no labeled class."""
        return self.wanted & (self.fitted.model.novelty_ > 0.5)

    @property
    def has_relatives(self) -> bool:
        return len(set(self.groups[self.known])) < self.known.sum()

    @property
    def pile(self) -> NDArray:
        """The examples that scores are about: the wanted ones, without any unfamiliar ones."""
        familiar = self.wanted & ~self.unfamiliar
        return familiar if familiar.any() else self.wanted

    @property
    def first_rows(self) -> pd.Index:
        """The index of each example's first row in the user's table."""
        return self.examples.index[~self.examples.duplicated()]

    @cached_property
    def prepared(self) -> Any:
        """Features, vectors and graph. No label has a part in them, so all folds share them."""
        return self.learner.prepare(self.table)

    @cached_property
    def axes(self) -> NDArray:
        """The examples along the five directions in which they differ most."""
        vectors = self.prepared.vectors
        pca = PCA(min(5, *vectors.shape), svd_solver="randomized", random_state=0)
        return pca.fit(sample_rows(vectors)).transform(vectors)

    @cached_property
    def folds(self) -> list[NDArray]:
        """The labeled examples in five folds, with the classes spread evenly and no group split."""
        rng = np.random.default_rng(self.learner.random_state)
        return labeled_folds(self.encoded, rng, groups=self.groups)

    @cached_property
    def fitted(self) -> Fit:
        """The fit on all labels. It hides each fold in turn, so it is its own test."""
        return self.fit(self.encoded)

    def fit(self, encoded: NDArray) -> Fit:
        """Fit the learner on these labels."""
        folds = hideable_folds(encoded, self.folds)
        model = clone(self.learner).fit(self.prepared, encoded, folds)
        soft_labels = model.soft_labels_.copy()
        # A fit takes a group's rows for separate witnesses, so it would tune itself to their luck.
        for fold in folds if self.has_relatives else []:
            shown = np.where(np.isin(np.arange(len(encoded)), fold), UNLABELED, encoded)
            others = hideable_folds(shown, folds, ENOUGH_HELD_OUT)
            other = clone(self.learner).fit(self.prepared, shown, others)
            soft_labels[fold] = other.soft_labels_[fold]
        own = with_bag_kernel(self, soft_labels, model.novelty_[:, None], encoded, folds) + 1e-12
        # Where hiding a label would leave none of its class, the class could not be found.
        alone = np.setdiff1d(np.flatnonzero(encoded >= 0), np.concatenate([[], *folds]))
        own[alone, encoded[alone]] = 0
        return Fit(model, own / own.sum(axis=1, keepdims=True))


def with_bag_kernel(
    problem: Problem,
    soft_labels: NDArray,
    novelty: NDArray,
    encoded: NDArray,
    folds: Sequence[NDArray],
) -> NDArray:
    """The learner's soft labels, averaged with a bag kernel's if the examples are bags.

    The learner sees a bag's description, and finds the one column that matters. The kernel
    compares bags row by row, and finds a likeness that is spread over many columns.
    """
    if (bags := problem.bags) is None:
        return soft_labels
    seed = problem.learner.random_state
    model = cotrain.BagKernelClassifier(unlabeled=UNLABELED, random_state=seed)
    probabilities = model.fit(bags, encoded).predict_proba(bags)
    for fold in folds:  # a labeled bag is judged with its label hidden
        shown = encoded.copy()
        shown[fold] = UNLABELED
        probabilities[fold] = model.fit(bags, shown).predict_proba([bags[i] for i in fold])
    if problem.learner.class_weight == "balanced":
        probabilities /= probabilities.mean(axis=0)
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    # An unfamiliar bag gets vague probabilities from both, or the kernel alone would decide.
    return (soft_labels + (1 - novelty) * probabilities + novelty / soft_labels.shape[1]) / 2


def pose(
    X: Any,
    y: ArrayLike,
    *,
    views: Sequence[Any] | None = None,
    groups: ArrayLike | None = None,
    bags: ArrayLike | None = None,
    left_out: pd.DataFrame | None = None,
    encoder: Any = None,
    balanced: bool = False,
    shares: Mapping[Any, float] | None = None,
    new: ArrayLike | None = None,
    places: pd.Series | None = None,
    unlabeled: Any = "auto",
    random_state: int = 0,
    needs_labels: bool = True,
    descriptions: Mapping[Any, str] | None = None,
    guesses: Mapping[str, NDArray] | None = None,
) -> Problem:
    """Check the labels, find the groups, and describe any bags.

    ``new`` marks the rows of a second file, and ``places`` names each row for a message.
    """
    table = pd.DataFrame(as_table(X))
    table.attrs = dict(getattr(X, "attrs", {}))
    target = as_target(y, len(table))
    for name, values in (("groups", groups), ("bags", bags)):
        if values is not None and np.shape(values) != (len(table),):
            raise ValueError(f"{name} must have one value for each of the {len(table)} rows.")
    classes, encoded = _read_classes(
        target, unlabeled, needs_labels and not (descriptions or guesses)
    )
    cells, texts_of, answers, remarks = pd.DataFrame(guesses, table.index), {}, {}, []
    if descriptions or guesses:
        if bags is not None:
            raise ValueError("--classes and --guess cannot be used with --bag.")
        sources = Sources(descriptions, np.arange(cells.shape[1]), unlabeled)
        others = pd.Index(sources.read_labels(cells, target).classes).difference(classes)
        classes = np.array([*classes, *others], dtype=object)
        number = np.r_[pd.Index(classes).get_indexer(sources.classes), UNLABELED]
        texts_of = {int(n): text for n, text in zip(number, sources.texts, strict=False) if text}
        answers = dict(zip(cells, number[sources.answers(cells)].T, strict=True))
        for name, strays in sources.unmatched(cells).items():
            shown = ", ".join(f"{text[:40]!r} ({n:,})" for text, n in list(strays.items())[:5])
            remarks += [
                f"{sum(strays.values()):,} answer(s) in {name!r} name no class: {shown}."
            ] * bool(strays)
    named = None
    if views is not None:
        count_views(views)
        positions = resolve_views(views, table, np.random.default_rng(random_state))
        named = [table.columns[view].tolist() for view in positions]
        table = table.iloc[:, np.unique(np.concatenate(positions))]

    examples, instances = pd.Series(np.arange(len(table)), table.index), None
    groups = None if groups is None else number_groups(groups, len(table))
    if bags is not None:
        examples = pd.Series(numbers := number_groups(bags, len(table)), table.index)
        is_first = ~examples.duplicated().to_numpy()
        names = [f"row {name}" for name in table.index] if places is None else places.tolist()
        encoded = bag_labels(encoded, numbers, names)
        groups = None if groups is None else groups[is_first]
        # A column with one value in each bag, such as the clinic of a patient, can group bags.
        others = beside(table, left_out)
        left_out = others.loc[is_first, others.groupby(numbers).nunique().max() <= 1]
        texts = [name for name, column in table.items() if column_kind(column) == "text"]
        # A bag of texts reads best as one long text. Other bags are compared row by row.
        instances = None if texts else encode_bags(table, numbers)
        parts = describe_bags(table, numbers)
        table = pd.concat(parts.values(), axis=1)
        table.attrs = {"text_columns": [parts[name].columns[0] for name in texts]}
        named = named and [[new for name in view for new in parts[name]] for view in named]
        remarks.append(f"The rows form {len(table):,} bags, {sum(encoded >= 0):,} of them labeled.")
    if groups is None and needs_labels and (encoded >= 0).any():
        groups, dropped, found = guard_against_leaks(table, left_out, encoded)
        if len(dropped) == table.shape[1]:
            raise ValueError(f"No feature is left. {' '.join(found)}")
        table, remarks = table.drop(columns=dropped), remarks + found
        named = [kept for view in named or [] if (kept := [n for n in view if n in table])]
    # The learner knows the classes by their numbers.
    stated = pd.Series(read_shares(shares, classes)).dropna().to_dict() if shares else None
    learner = FewLabelClassifier(
        views=named if named and len(named) > 1 else None,
        encoder=encoder,
        class_weight="balanced" if balanced else None,
        class_shares=stated,
        descriptions=texts_of or None,
        guesses=list(answers),
        unlabeled=UNLABELED,
        random_state=random_state,
    )
    groups = np.arange(len(table)) if groups is None else groups
    table = table.assign(**answers)
    noun = "rows" if bags is None else "bags"
    new = None if new is None else by_example(new, examples)
    return Problem(
        table, encoded, classes, groups, examples, learner, noun, remarks, instances, new
    )


def by_example(marks: ArrayLike | None, examples: pd.Series) -> NDArray:
    """For each example, whether any of its rows is marked."""
    if marks is not None and np.shape(marks) != examples.shape:
        raise ValueError(f"A mask needs one value for each of the {len(examples)} rows.")
    marks = np.zeros(len(examples)) if marks is None else marks
    return np.bincount(examples, np.asarray(marks, dtype=bool)) > 0


def _read_classes(target: NDArray, unlabeled: Any, needs_labels: bool) -> tuple[NDArray, NDArray]:
    """The classes in the order of their first rows, so that their spelling changes no result."""
    known = labeled_rows(target, unlabeled)
    found = pd.unique(target[known])
    if len(found) > MAX_CLASSES:
        raise ValueError(
            f"The labels have {len(found):,} different values; the limit is {MAX_CLASSES} "
            "classes. Is this the right column?"
        )
    if known.all():
        raise ValueError(
            "Every row has a label, so there is nothing to fill in. Leave the label empty where "
            "the class is unknown, or name the mark of such rows with --unlabeled."
        )
    if len(found) < 2:
        if needs_labels:
            raise ValueError(
                f"Too few labels: two classes are needed, not {len(found)}. cotrain suggest "
                "chooses rows to label."
            )
        return found, np.where(known, 0, UNLABELED)
    labels = read_labels(target, unlabeled)
    encoded, order = by_first_appearance(labels.encoded)
    return labels.classes[order], encoded

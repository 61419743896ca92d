"""Reading descriptions and guesses, and the classes where y need not have a label of each."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cotrain._utils.tables import Table, as_categories
from cotrain.labels import Labels, as_target, folded, labeled_rows, read_labels


class Sources:
    """A learner's ``descriptions``, and the positions of its ``columns`` of guesses."""

    def __init__(self, given: Any, columns: NDArray, unlabeled: Any) -> None:
        given = {} if given is None else given
        if isinstance(given, list | tuple | np.ndarray | pd.Index):
            given = {name: str(name).replace("_", " ") for name in given}
        texts = given.values() if isinstance(given, Mapping) else [None]
        if not all(isinstance(text, str) and text.strip() for text in texts):
            raise ValueError("descriptions is a list of names, or maps each class to a text.")
        self.described, self.columns, self.unlabeled = given, columns, unlabeled

    def read_labels(self, table: Table, y: Any) -> Labels:
        """Read y. Set the ``classes``, and their ``texts``, which may be empty."""
        if self.described or self.columns.size:
            values = as_target(np.full(table.shape[0], None) if y is None else y, table.shape[0])
            known = labeled_rows(values, self.unlabeled, list(self.described))
            names = pd.unique(values[known]).tolist()
            more = self.described or (self._recurring(table) if len(names) < 2 else [])
            names += [name for name in more if folded(name) not in map(folded, names)]
            if len(names) < 2:
                raise ValueError(f"Two classes are needed, but all the evidence names {names}.")
            classes, values = read_labels(names, None).classes, values.astype(object)
            encoded = np.where(known, pd.Index(classes).get_indexer(values), -1)
            labels = Labels(values, classes, encoded)
        else:
            labels = read_labels(y, self.unlabeled, table.shape[0])
        texts = {folded(name): text.strip() for name, text in self.described.items()}
        self.classes = labels.classes
        self.texts = [texts.get(folded(name), "") for name in labels.classes]
        return labels

    def _recurring(self, table: Table) -> list[Any]:
        """The answers that are given twice or more, each in its commonest spelling."""
        answers = as_target(pd.DataFrame(table).iloc[:, self.columns].to_numpy(object).ravel())
        uses = Counter(answers[labeled_rows(answers, self.unlabeled)].tolist())
        totals = Counter(map(folded, uses.elements()))
        by_use = sorted(uses, key=lambda answer: (uses[answer], str(answer)))
        return [*{folded(name): name for name in by_use if totals[folded(name)] > 1}.values()]

    def answers(self, table: Table) -> NDArray:
        """The class that each guess names, or else -1: shape (rows, sources)."""
        if not self.columns.size:
            return np.empty((table.shape[0], 0), dtype=int)
        cells = as_categories(pd.DataFrame(table).iloc[:, self.columns])
        found = {folded(n): i for own in (self.texts, self.classes) for i, n in enumerate(own)}
        found |= {str(name): i for i, name in enumerate(self.classes)} | {"": -1}
        positions, distinct = pd.factorize(cells.ravel())
        matched = np.array([found.get(cell, found.get(folded(cell), -1)) for cell in distinct])
        return matched[positions].reshape(cells.shape)

    def unmatched(self, table: Table) -> dict[Any, dict[Any, int]]:
        """For each source, the answers that name no class, with their counts."""
        cells, found = pd.DataFrame(table).iloc[:, self.columns], {}
        for (name, own), answers in zip(cells.items(), self.answers(table).T, strict=True):
            strays = own[labeled_rows(own, self.unlabeled, self.classes) & (answers < 0)]
            found[name] = dict(Counter(strays).most_common())
        return found

    def report(self, table: Table, counts: NDArray) -> pd.DataFrame:
        """A line on each source, from the ``counts`` of :class:`Guesses`."""
        strays, lines = self.unmatched(table), []
        for own, unmatched in zip(np.split(counts, len(strays)), strays.values(), strict=True):
            by_class = pd.DataFrame(own, self.classes, self.classes)
            accuracy = own.trace() / own.sum() if own.any() else np.nan
            lines.append((accuracy, (by_class / by_class.sum()).T, unmatched))
        report = pd.DataFrame(lines, list(strays), ["accuracy", "confusion", "unmatched"])
        return report.assign(answers=(self.answers(table) >= 0).sum(axis=0))

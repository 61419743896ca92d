"""A partly labeled table, read from a file and ready for the learners."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from cotrain._utils.checks import check_choice
from cotrain.sheets import added, formats
from cotrain.sheets.cells import Grid, find_name, fold, read_grid, tidy, tidy_column
from cotrain.sheets.columns import IDENTIFIER, guess_kind, without_missing
from cotrain.sheets.dates import read_dates, read_times
from cotrain.sheets.numbers import ERRORS, plain_numbers, read_numbers, units
from cotrain.sheets.target import find_mark, fold_column, read_target
from cotrain.sheets.totals import total_rows
from cotrain.sheets.workbook import Formula

_USED = {
    "number": "Numbers",
    "date": "Dates",
    "time": "Times of day",
    "category": "Categories",
    "text": "Text",
}
_ASKED, _NO_VIEW = "as asked", "in no view"
_hashes = partial(pd.util.hash_pandas_object, index=False)  # a number for each row's contents


@dataclass(frozen=True, repr=False)
class Sheet:
    """The result of :func:`read_sheet`. It prints as an account of how the file was read.

    Attributes
    ----------
    data : DataFrame
        The features, indexed by their row's number as a spreadsheet shows it.
    target : Series
        Each row's label in its commonest spelling, or None.
    views : list of lists of str, or None
        The columns of each view.
    kinds : dict
        For each column, ``number``, ``date``, ``time``, ``category`` or ``text``, or why it was
        left out.
    places : Series
        Each row as a message names it, with its identifier if it has one: ``row 7 (ticket 1015)``.
    """

    data: pd.DataFrame
    target: pd.Series
    views: list[list[str]] | None
    kinds: dict[str, str]
    grid: Grid
    decimal: str
    columns: dict[str, pd.Series]  # every column, as tidy text
    places: pd.Series
    remarks: tuple[str, ...] = ()
    group: str | None = None
    bag: str | None = None
    adds_label: bool = False  # whether a copy gets the label column, which the file lacks

    @property
    def groups(self) -> pd.Series | None:
        """Each row's value in the column ``group``, if one was named."""
        return None if self.group is None else fold_column(self.columns[self.group])

    @property
    def bags(self) -> pd.Series | None:
        """Each row's value in the column ``bag``, if one was named."""
        return None if self.bag is None else fold_column(self.columns[self.bag])

    @property
    def left_out(self) -> pd.DataFrame:
        """The user's columns that are no features, as categories."""
        names = sorted(n for n in self.kinds if self.kinds[n] in (IDENTIFIER, _ASKED, _NO_VIEW))
        return pd.DataFrame({n: self.columns[n] for n in names}, self.data.index, dtype="category")

    def take(self, rows: np.ndarray) -> "Sheet":
        """The rows at these positions."""
        parts = {name: getattr(self, name).iloc[rows] for name in ("data", "target", "places")}
        return replace(self, columns={n: c.iloc[rows] for n, c in self.columns.items()}, **parts)

    def in_fixed_order(self) -> "Sheet":
        """Rows and features in an order that their contents decide, so the file's has no say."""
        numbers = self.data.select_dtypes(float)
        with np.errstate(over="ignore"):  # a spreadsheet rounds the last digits away
            data = self.data.astype(dict.fromkeys(numbers, np.float32))
        # Short texts come first: an encoder that reads only so far must not miss a title.
        sizes = {name: data[name].str.len().sum() for name in data.attrs["text_columns"]}
        names = sorted(data, key=lambda n: (sizes.get(n, 0), _hashes(data[n]).sum(), n))
        views = self.views and [sorted(view, key=names.index) for view in self.views]
        parts = [p for p in (self.left_out, self.groups, self.bags) if p is not None and p.size]
        rows = np.lexsort([*map(_hashes, (*parts, self.target, data[names]))])
        return replace(self, data=self.data[names], views=views).take(rows)

    def followed_by(self, other: "Sheet") -> "Sheet":
        """This sheet's rows and then those of one from :func:`read_like`, in bags of their own."""
        data = pd.concat([self.data, other.data])
        data = data.astype({name: "category" for name in data if self.kinds[name] == "category"})
        data.attrs = self.data.attrs
        absent, columns = pd.Series("", other.data.index, dtype=object), {}
        for name, cells in self.columns.items():
            theirs = other.columns.get(name, absent)
            if name == self.bag:
                theirs = theirs.mask(theirs != "", "\1" + theirs)  # no file's own name begins so
            columns[name] = pd.concat([cells, theirs])
        target = pd.concat([self.target, other.target])
        places = pd.concat(
            [sheet.places + f" of {sheet.grid.path.name}" for sheet in (self, other)]
        )
        return replace(self, data=data, target=target, columns=columns, places=places)

    def __repr__(self) -> str:
        counts = self.target.value_counts(sort=False)
        classes = [f"{name} ({count:,})" for name, count in counts.items()]
        lines = [
            f"{len(self.data):,} rows: {counts.sum():,} labeled and "
            f"{self.target.isna().sum():,} unlabeled",
            f"Classes: {listed(classes) or 'none yet'}",
        ]
        for kind in dict.fromkeys([*_USED, *self.kinds.values()]):
            if names := [name for name in self.kinds if self.kinds[name] == kind]:
                lines.append(f"{_USED.get(kind, f'Left out ({kind})')}: {listed(names)}")
        return "\n".join([*lines, *self.remarks])


def listed(names: Sequence[str], most: int = 12) -> str:
    """The first names of a list, and how many follow."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def read_sheet(
    path: str | Path,
    label: str,
    *,
    views: Sequence[str | Sequence[str]] | None = None,
    kinds: Mapping[str, str] | None = None,
    group: str | None = None,
    bag: str | None = None,
    unlabeled: str | None = None,
    add_label: bool = False,
    decimal: str | None = None,
    dates: str | None = None,
    encoding: str = "utf-8",
    worksheet: str | None = None,
) -> Sheet:
    """Read a partly labeled table from a file, as a spreadsheet or a program saves it.

    Parameters
    ----------
    path : str or Path
        A workbook, a Parquet, Feather or JSON file, or text separated by commas, semicolons,
        tabs or bars. Text may be compressed, and ``"-"`` reads it from standard input.
    label : str
        The column of classes. An empty cell marks an unlabeled row.
    views : list, optional
        For each view, its columns: a list, or one text with commas between them. ``*`` in a
        name stands for any characters. Columns in no view are left out.
    kinds : dict, optional
        Columns to read as ``"number"``, ``"category"`` or ``"text"``, or to ``"ignore"``,
        whatever they seem.
    group, bag : str, optional
        A column that says which rows belong together, or share one label. It is not a feature.
    unlabeled : str, optional
        A further mark for unlabeled rows. Without it, ``NA`` or ``?`` is one if no label is empty.
    add_label : bool, default=False
        Accept a file that has no column ``label``; all its rows are then unlabeled.
    decimal : {".", ","}, optional
        The decimal mark, for a file whose numbers leave it in doubt.
    dates : {"dmy", "mdy"}, optional
        The order of day and month, for a file whose dates leave it in doubt.
    encoding : str, default="utf-8"
        The encoding of a text file that has no byte-order mark.
    worksheet : str, optional
        The worksheet to read, in a workbook with several tables.

    Returns
    -------
    Sheet

    Raises
    ------
    ValueError
        If the file is past a limit, cannot be read without a guess that may be wrong, or has a
        class typed into a column that the commands added.
    """
    check_choice("decimal", decimal, (None, ".", ","))
    check_choice("dates", dates, (None, "dmy", "mdy"))
    grid = read_grid(
        Path(path), label, encoding=encoding, worksheet=worksheet, required=not add_label
    )
    columns, label, found, remarks = _examples(grid, label)
    mark = find_mark(columns[label]) if unlabeled is None else unlabeled
    if mark and unlabeled is None:
        remarks.append(f"The label {mark!r} marks an unlabeled row")
    if adds_label := label not in grid.positions:
        remarks.append(f"The file has no column {label!r}, so it is added")
    target = read_target(columns.pop(label), mark)

    names = list(columns)
    selected = _read_views(views, names) if views else None
    group, bag = (_select_one(name, names) if name else None for name in (group, bag))
    chosen: dict[str, str] = {}
    for selector, kind in (kinds or {}).items():
        check_choice(f"The kind of {selector!r}", kind, ("number", "category", "text", "ignore"))
        chosen |= dict.fromkeys(_select(selector, names), kind)
    in_views = {name for view in selected or [names] for name in view}
    for name, column in columns.items():
        if name in (group, bag):
            found[name] = "names the bags" if name == bag else "names the groups"
        elif kind_added := added.kind_of(name, label, names):
            found[name] = kind_added
        elif chosen.get(name) == "ignore":
            found[name] = _ASKED
        elif name not in in_views:
            found[name] = _NO_VIEW
        else:
            found[name] = chosen.get(name) or guess_kind(column)

    _check_formulas(grid, [label, *(n for n in names if found[n] not in (_ASKED, _NO_VIEW))])
    places = _places(target.index, columns, found)
    remarks += added.check_untouched(columns, target, places)
    used = {name: column for name, column in columns.items() if found[name] in _USED}
    for view in selected or [list(found)]:
        if not any(name in used for name in view):
            reasons = listed([f"{name!r} is left out ({found[name]})" for name in view])
            raise ValueError(
                f"{'A view' if selected else 'The table'} has no feature: {reasons}. To use a "
                "column all the same, name it with --text, --number or --category."
            )
    data, decimal = _features(used, found, decimal, dates, grid)
    selected = selected and [[name for name in view if name in used] for view in selected]
    sheet = Sheet(data, target, selected, found, grid, decimal, columns, places, tuple(remarks))
    return _without_blank_rows(replace(sheet, group=group, bag=bag, adds_label=adds_label))


def read_like(
    sheet: Sheet,
    path: str | Path,
    *,
    decimal: str | None = None,
    dates: str | None = None,
    encoding: str = "utf-8",
    worksheet: str | None = None,
) -> Sheet:
    """Read a second file with the columns of ``sheet``, each as the same kind, and no labels.

    The columns may come in any order. The other parameters are those of :func:`read_sheet`.
    """
    grid = read_grid(
        Path(path), sheet.data.columns[0], encoding=encoding, worksheet=worksheet, required=False
    )
    theirs, label, _, remarks = _examples(grid, str(sheet.target.name))
    target = read_target(theirs[label].map(lambda _: ""), "").rename(sheet.target.name)
    spare = theirs.keys() - sheet.columns.keys()
    matches = {name: name if name in theirs else find_name(name, spare) for name in sheet.columns}
    columns = {name: theirs[match] for name, match in matches.items() if match}
    needed = [*sheet.data, *filter(None, [sheet.bag])]
    if absent := [repr(name) for name in needed if name not in columns]:
        raise ValueError(f"{path} lacks the column(s) {listed(absent)}. Add or --ignore them.")
    _check_formulas(grid, [columns[name].name for name in needed])
    kinds = {name: sheet.kinds[name] for name in sheet.data}
    for name in (name for name, kind in kinds.items() if kind == "number"):
        firsts = [without_missing(c[name].iloc[:100])[:1] for c in (sheet.columns, columns)]
        if len(units(both := pd.concat(firsts))) > 1:
            raise ValueError(f"Column {name!r} has another unit in {path}: {both.tolist()}.")
    data, decimal = _features({name: columns[name] for name in kinds}, kinds, decimal, dates, grid)
    places = _places(target.index, columns, sheet.kinds)
    new = Sheet(data, target, sheet.views, kinds, grid, decimal, columns, places, tuple(remarks))
    return _without_blank_rows(replace(new, bag=sheet.bag))


def _places(rows: pd.Index, columns: dict[str, pd.Series], kinds: dict[str, str]) -> pd.Series:
    name = next((name for name in columns if kinds[name] == IDENTIFIER), "")
    notes = [text and f" ({name} {text[:40]})" for text in columns.get(name, [""] * len(rows))]
    return pd.Series([f"row {n}{note}" for n, note in zip(rows, notes, strict=True)], rows, object)


def _without_blank_rows(sheet: Sheet) -> Sheet:
    keep = sheet.target.notna() | sheet.data.notna().any(axis=1)
    if keep.all():
        return sheet
    remark = f"Skipped {(~keep).sum():,} row(s) with neither a label nor a feature"
    return replace(sheet.take(np.flatnonzero(keep)), remarks=(*sheet.remarks, remark))


def _examples(grid: Grid, label: str) -> tuple[dict[str, pd.Series], str, dict[str, str], list]:
    """The named columns without totals, the label's own name, the nameless ones, and remarks."""
    texts = [tidy_column(cells) for _, cells in grid.cells.items()]
    columns = {name: texts[position].rename(name) for name, position in grid.positions.items()}
    others = sorted({*range(len(texts))} - {*grid.positions.values()})
    nameless = {f"column {p + 1}": "no name" for p in others if (texts[p] != "").any()}
    remarks = [f"Row {grid.start} is taken for the column's name"] if len(texts) == 1 else []
    label = find_name(label, columns) or tidy(label)
    for name, column in columns.items():
        if name != label and (failed := column.isin(ERRORS)).any():
            row, columns[name] = failed.idxmax(), column.mask(failed, "")
            remarks.append(
                f"Missing: {failed.sum():,} error(s) in {name}, as {column[row]} in row {row}"
            )
    columns.setdefault(label, pd.Series("", grid.cells.index, dtype=object, name=label))
    if rows := total_rows(columns, label):
        remarks.append(f"Skipped row {listed([*map(str, rows)])}: totals of the rows above")
        columns = {name: column.iloc[: -len(rows)] for name, column in columns.items()}
    return columns, label, nameless, remarks


def _check_formulas(grid: Grid, names: list[str]) -> None:
    for name in filter(grid.positions.__contains__, names if grid.workbook else []):
        for row, cell in grid.cells[grid.positions[name]].items():
            if isinstance(cell, Formula):
                raise ValueError(
                    f"Row {row} of {grid.path} has a formula in column {name!r} whose value is not "
                    "stored. Open the file in a spreadsheet and save it, or --ignore the column."
                )


def _select(selector: str | Sequence[str], names: list[str]) -> list[str]:
    """The columns that a name, a pattern or a list of either stands for."""
    if isinstance(selector, str):
        selector = [selector] if find_name(selector, names) else selector.split(",")
    selected = []
    for part in selector:
        name = find_name(part, names)
        matches = [name] if name else [n for n in names if fnmatchcase(fold(n), fold(part))]
        if not matches:
            raise ValueError(
                f"No feature is named {part!r}. Beside the label, the columns are "
                f"{listed(names, 40)}."
            )
        selected += matches
    return list(dict.fromkeys(selected))


def _select_one(selector: str, names: list[str]) -> str:
    if len(selected := _select(selector, names)) > 1:
        raise ValueError(f"One column must name the groups, not {listed(selected)}.")
    return selected[0]


def _read_views(views: Sequence[str | Sequence[str]], names: list[str]) -> list[list[str]]:
    if isinstance(views, str) or len(views) < 2:
        raise ValueError("Name two or more views, or none: one view has nobody to teach.")
    selected = [_select(view, names) for view in views]
    everything = pd.Index([name for view in selected for name in view])
    if everything.has_duplicates:
        raise ValueError(f"Column {everything[everything.duplicated()][0]!r} is in two views.")
    return selected


def _features(
    columns: dict[str, pd.Series],
    kinds: dict[str, str],
    decimal: str | None,
    dates: str | None,
    grid: Grid,
) -> tuple[pd.DataFrame, str]:
    features, written, is_csv = {}, {}, formats.is_text(grid.path)
    for name, column in columns.items():
        if kinds[name] == "number":
            # Numbers that the file stores as such say nothing of the decimal mark in its text.
            cells = without_missing(column)
            stored = grid.cells[grid.positions[column.name]]
            is_typed = not (is_csv or any(isinstance(cell, str) for cell in stored[cells.index]))
            if is_typed and (values := plain_numbers(cells, ".")) is not None:
                features[name] = values
            else:
                written[name] = cells
        elif kinds[name] == "category":
            # The dtype keeps the learners from guessing again.
            features[name] = fold_column(column[column != ""]).astype("category")
        elif kinds[name] == "text":
            features[name] = without_missing(column)
        elif kinds[name] == "date":
            features[name] = read_dates(without_missing(column), dates)
        elif kinds[name] == "time":
            features[name] = read_times(without_missing(column))
    commas = is_csv and grid.delimiter == ","
    numbers, decimal = read_numbers(list(written.values()), decimal, commas)
    features |= zip(written, numbers, strict=True)
    index = next(iter(columns.values())).index
    data = pd.DataFrame({name: features[name].reindex(index) for name in columns})
    data.attrs["text_columns"] = [name for name in columns if kinds[name] == "text"]
    return data, decimal

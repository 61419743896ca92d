"""A copy of the user's table with our columns added: predictions, or the rows to label next."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cotrain.sheets.added import COLUMNS, DONE, RANDOM, checksums
from cotrain.sheets.cells import Grid, find_name, fold, is_all_text, tidy_column
from cotrain.sheets.formats import format_of, is_text
from cotrain.sheets.output import formulas, new_file, rows_like, write_table
from cotrain.sheets.sheet import Sheet
from cotrain.sheets.workbook import Workbook, collector_paused, for_excel

# Text that a spreadsheet takes for a number or a date, and does not save as it was.
_FRAGILE = re.compile(
    r"\s*(0\d+|\+\d+|-?\d{12,}|\d+E\d+"  # 07030, +4930123, a card's number, the code 12E3
    r"|\d\d?[-/]\d\d?|\d\d?[-/]\d{4}|\d{4}[-/]\d\d?"  # 10-19, 3/4 and 2021-01 become days
    r"|(?i:jan|feb|mar|march|apr|may|jun|jul|aug|sept?|oct|nov|dec)[- ]?\d\d?"  # so does SEPT2
    r"|[\d/-]{8,10} \d\d?:\d\d:(?!00$)[\d.]+)\s*"  # seconds are dropped
)


def write_predictions(sheet: Sheet, predictions: pd.DataFrame, path: str | Path) -> list[str]:
    """Write the sheet's table to a new file with more columns, and return their names.

    ``predictions`` has the columns ``predicted``, ``confidence`` and perhaps ``triage``, and the
    index of ``sheet.data``. The ending of ``path`` names the format. Text keeps the sheet's
    dialect, and a workbook its other worksheets, formulas and formatting.
    """
    path, taken = Path(path), set(map(fold, sheet.grid.header))
    confidence = predictions["confidence"].round(4)
    if is_text(path):
        mark = sheet.decimal if is_text(sheet.grid.path) else "."
        confidence = confidence.map(lambda p: f"{p:.4f}".replace(".", mark), na_action="ignore")
    codes = checksums(tidy_column(predictions["predicted"]))
    ours = predictions.assign(confidence=confidence, checksum=codes).filter(list(COLUMNS))
    for suffix in chain([""], (f"_{n}" for n in count(2))):
        added = {f"{name}_{sheet.target.name}{suffix}": cells for name, cells in ours.items()}
        if taken.isdisjoint(map(fold, added)):
            break
    _write(sheet, path, added)
    return list(added)


def suggestion_column(sheet: Sheet) -> str:
    """The name of the column that marks suggested rows."""
    name = f"suggested_{sheet.target.name}"
    return find_name(name, sheet.columns) or name


def _marks(sheet: Sheet) -> pd.Series:
    """The labeled rows' marks from earlier rounds."""
    marks = sheet.columns.get(suggestion_column(sheet), pd.Series("", sheet.data.index))
    return marks.where(sheet.target.notna(), "").str.lower()


def was_drawn(sheet: Sheet) -> pd.Series:
    """True for each labeled row that an earlier round drew at random."""
    return _marks(sheet).str.contains(RANDOM)


def was_suggested(sheet: Sheet) -> pd.Series:
    """True for each labeled row that an earlier round suggested, and not at random."""
    return (_marks(sheet) != "") & ~was_drawn(sheet)


def write_suggestions(
    sheet: Sheet, lines: Sequence[int], path: str | Path, *, at_random: ArrayLike = False
) -> None:
    """Write the sheet's table to a new file, with the rows ``lines`` of its index numbered from 1.

    The rows keep their order, and the label column is added if the table has none. ``at_random``
    says, for all lines or for each, whether it was drawn at random and so can serve as a test.
    """
    marks = pd.Series("", sheet.data.index, dtype=object).mask(was_suggested(sheet), DONE)
    marks = marks.mask(was_drawn(sheet), f"{DONE} {RANDOM}")
    # The number comes first, so that sorting keeps a round's rows together.
    numbered = enumerate(np.broadcast_to(at_random, len(lines)), start=1)
    marks.loc[list(lines)] = [f"{n} {RANDOM}" if is_random else n for n, is_random in numbered]
    _write(sheet, Path(path), {suggestion_column(sheet): marks}, marked=lines)


def fragile_cell(sheet: Sheet) -> str | None:
    """A cell that a spreadsheet would change in a text file, with its place, if there is one."""
    fragile = (t for t in _texts(sheet.grid) if _FRAGILE.fullmatch(t) or formulas([t]))
    return next((_placed(text, sheet.grid) for text in fragile), None)


def check_copy(sheet: Sheet, path: Path, classes: Iterable[str] = ()) -> list[str]:
    """Refuse, before long work, a copy that cannot be written. Say how it will differ."""
    grid, ending = sheet.grid, format_of(path)
    if grid.workbook and ending == ".xlsx":
        losses = "; ".join(grid.workbook.losses)
        return [f"{path} will lack these, which stay in {grid.path}: {losses}."] if losses else []
    remarks = [f"{path} will hold only the values of {grid.title!r}."] if grid.workbook else []
    texts = [] if "json" in ending else [*_texts(grid), str(sheet.target.name), *classes]
    encoding = grid.encoding if is_text(path) else "utf-8"
    try:
        for text in texts:
            text.encode(encoding)
            if ending == ".xlsx":
                for_excel(text)
    except ValueError as error:
        raise ValueError(
            f"{_placed(text, grid)} cannot be written to {path}: {error}. Change it, or name "
            "another format with --output."
        ) from error
    if is_text(path) and (guarded := formulas(texts)):
        remarks.append(
            f"In {path}, an apostrophe will go before text that a spreadsheet would run as a "
            f"formula, such as {_placed(guarded[0], grid)}. A .xlsx file needs none."
        )
    return remarks


def _texts(grid: Grid) -> Iterator[str]:
    """The different texts of each column and title row. A list or a record counts as its text."""
    rows = (pd.Series(cells, dtype=object) for cells in (grid.header, *grid.around.values()))
    for cells in chain(rows, (column for _, column in grid.cells.items())):
        texts = (str(cell) for cell in cells if isinstance(cell, str | list | dict))
        yield from dict.fromkeys(cells.tolist() if is_all_text(cells) else texts)


def _placed(text: str, grid: Grid) -> str:
    for name, (_, cells) in zip(grid.header, grid.cells.items(), strict=True):
        for row in (row for row, cell in cells.items() if str(cell) == text):
            return f"{text[:40]!r} in row {row} of column {name!r}"
    return f"{text[:40]!r} among the names and labels"


@collector_paused()
def _write(
    sheet: Sheet, path: Path, added: dict[str, pd.Series], marked: Sequence | None = None
) -> None:
    grid, ending, label = sheet.grid, format_of(path), str(sheet.target.name)
    if label not in grid.positions and (sheet.adds_label or marked is not None):
        added = {label: sheet.target} | added
    header, cells = dict(enumerate(grid.header)), dict(grid.cells.items())
    for name in (name for name, kind in sheet.kinds.items() if kind == "number"):
        if not is_text(path) and (position := grid.positions.get(name)) is not None:
            cells[position] = _typed(cells[position], sheet.decimal)
    # A gap before our columns would leave them behind when the rows are sorted.
    after = count(grid.positions.get(label, max(grid.positions.values())))
    free = (p for p in after if p not in cells or not (header[p] or any(tidy_column(cells[p]))))
    at = grid.positions | {name: next(free) for name in added if name not in grid.positions}
    if ending != ".xlsx":
        for name, values in added.items():
            header[at[name]], cells[at[name]] = name, values.reindex(grid.cells.index)
    table = pd.DataFrame(cells, copy=False).set_axis(list(header.values()), axis=1)
    if ending != ".xlsx":
        return write_table(path, table, grid)
    if not (book := grid.workbook) or not book.content:
        book = Workbook.holding({grid.title: rows_like(grid, table)})
        book.book[grid.title].freeze_panes = f"A{grid.start + 1}"
    elif book.is_changed:
        book = Workbook.load(book.content)
    for name, values in added.items():
        book.set_column(grid.title, grid.start, at[name] + 1, name, values)
    if label in at:
        classes = sorted(sheet.target.dropna().unique())
        book.offer_classes(grid.title, sheet.data.index, at[label] + 1, classes)
    if marked is not None:
        book.highlight(grid.title, marked, at[label] + 1)
    with new_file(path) as file:
        file.write(book.saved())


def _typed(cells: pd.Series, decimal: str) -> pd.Series:
    """A column of plain numbers as numbers. Units, leading zeros and long digits stay text."""
    plain = re.compile(rf"(-?(0|[1-9]\d{{0,14}})([{decimal}]\d+)?([eE][-+]?\d+)?)?", re.ASCII)
    if not is_all_text(cells) or not all(map(plain.fullmatch, cells)):
        return cells
    # JSON's reader keeps whole numbers whole.
    numbers = json.loads(f"[{','.join(text.replace(',', '.') or 'null' for text in cells)}]")
    return pd.Series(numbers, cells.index, dtype=object)

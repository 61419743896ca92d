"""An Excel workbook that is read, given more columns, and saved with all else that it holds."""

import datetime
import gc
import io
import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from html import escape
from itertools import chain
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pandas as pd
from openpyxl.cell.cell import ERROR_CODES
from openpyxl.drawing.spreadsheet_drawing import SpreadsheetDrawing
from openpyxl.styles import PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import to_excel
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import TableColumn
from openpyxl.writer.excel import ExcelWriter

_LONGEST_CELL = 32_767  # characters
_LONGEST_LIST = 255  # characters, in a drop-down list that is not kept in cells
_EXACT = 10**15  # Excel rounds a whole number from here on
_TIMES = (datetime.date, datetime.time, datetime.timedelta)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")  # stored as _x000B_ and so on
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|FFF[EF])_", re.IGNORECASE)
_YELLOW = "FFF2B3"
_CLASSES = "cotrain_classes"  # names our drop-down list, and the hidden sheet that a long one needs
_FORMULA = re.compile(r'<c r="(\w+)"([^>]*)>(<f[^<]*(?:</f>)?)<v ?(?:/>|></v>)')
# The parts of a file that openpyxl writes again, and plain names for some of the others.
_KEPT = re.compile(
    r"\[|.*(\.rels|/)$|docProps|xl/(workbook|styles|sharedStrings|calcChain|theme|worksheets"
    r"|chartsheets|tables|pivot|externalLinks|drawings|media|persons)"
)
_LOST = {
    "vbaProject": "macros",
    "charts": "some of the charts' formatting",
    "comments": "the size and fonts of comments",
    "threadedComments": "the threads of comments",
    "ctrlProps": "buttons and other controls",
    "richData": "pictures in cells",
    "metadata": "the spilling of array formulas",
}


class Formula(str):
    """The text of a formula whose value the file does not store."""


def is_empty(cell: Any) -> bool:
    """Whether a typed cell holds nothing."""
    return pd.isna(cell) is True


@contextmanager
def collector_paused() -> Iterator[None]:
    """Each cell is an object, and Python would search them all for garbage again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@dataclass
class Workbook:
    """openpyxl's workbook, with the values of its formulas, which openpyxl would drop."""

    book: Any
    content: bytes = b""
    losses: list[str] = field(default_factory=list)  # what a saved copy lacks
    values: dict[tuple[str, str], Any] = field(default_factory=dict)  # by worksheet and address
    is_changed: bool = False

    @classmethod
    def load(cls, content: bytes) -> "Workbook":
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            book = openpyxl.load_workbook(io.BytesIO(content), rich_text=True)
            values = dict(_stored_values(book, content))
        said = (str(warning.message) for warning in caught)
        losses = [text.split(" is not ")[0] for text in said if re.search("remov|lost|drop", text)]
        with ZipFile(io.BytesIO(content)) as archive:
            names = archive.namelist()
            lost = (name.removeprefix("xl/") for name in names if not _KEPT.match(name))
            losses += [_LOST.get(part := re.split(r"[\d./]", name)[0], part) for name in lost]
            drawings = (archive.read(n) for n in names if n.startswith("xl/drawings/drawing"))
            if any(re.search(rb"<(\w+:)?(sp|cxnSp)[ >]", xml) for xml in drawings):
                losses.append("shapes and text boxes")
        if sum(n.startswith("xl/media/") for n in names) > sum(len(s._images) for s in book):
            losses.append("some pictures")
        return cls(book, content, sorted(set(losses)), values)

    @classmethod
    def holding(cls, sheets: Mapping[str, Iterable], losses: Iterable[str] = ()) -> "Workbook":
        """A new workbook with these rows in its worksheets."""
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row, values in enumerate(rows, start=1):
                for column, value in enumerate(values, start=1):
                    _put(sheet.cell(row, column), value)
        return cls(book, losses=list(losses))

    @property
    def titles(self) -> list[str]:
        return [sheet.title for sheet in self.book if sheet.title != _CLASSES]

    def rows(self, title: str, merged_below: int | None = None) -> Iterator[tuple[int, list]]:
        """The rows that hold anything. Below a given row, a merged cell counts in all its rows."""
        sheet = self.book[title]
        rows: dict[int, dict] = defaultdict(dict)
        for (row, column), cell in sheet._cells.items():
            if cell.value is not None:
                rows[row][column] = cell
        for block in sheet.merged_cells if merged_below else ():
            if block.min_row > merged_below and (top := rows[block.min_row].get(block.min_col)):
                for row in filter(rows.__contains__, range(block.min_row, block.max_row + 1)):
                    rows[row][block.min_col] = top
        columns = range(1, 1 + max((max(cells) for cells in rows.values() if cells), default=0))
        for row, cells in sorted(rows.items()):
            values = [self._value(cells[n]) if n in cells else "" for n in columns]
            if any(str(value).strip() for value in values):
                yield row, values

    def _value(self, cell: Any) -> Any:
        value = cell.value
        if cell.data_type == "f":
            text = Formula(getattr(value, "text", value))
            value = self.values.get((cell.parent.title, cell.coordinate), text)
        if type(value) is str or isinstance(value, list):  # a list is text in several fonts
            return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), str(value))
        if type(value) is int and value >= 0 and re.fullmatch("00+", cell.number_format):
            return str(value).zfill(len(cell.number_format))  # as a postal code is shown
        return value

    def set_column(self, title: str, start: int, column: int, name: str, cells: pd.Series) -> None:
        """Fill a column under a header in row ``start``, and have it sorted with its neighbours."""
        sheet, self.is_changed = self.book[title], True
        span = CellRange(None, column, start, column, cells.index.max())
        for block in [block for block in sheet.merged_cells if not span.isdisjoint(block)]:
            sheet.unmerge_cells(block.coord)
        if (header := sheet.cell(start, column)).value is None:
            _put(header, name)
            header._style = copy(sheet.cell(start, column - 1)._style)
            # One entry can give the width of a run of columns, and entries must not overlap.
            if not any((d.max or 0) >= column for d in sheet.column_dimensions.values()):
                sheet.column_dimensions[header.column_letter].width = len(name) + 4
        for row, value in cells.sort_index().items():  # in order, they are quicker to save
            _put(sheet.cell(row, column), value)
        if not sheet.tables and not sheet.auto_filter.ref:
            # A filter sorts only the columns that it spans, so it must span them all.
            used = [at[1] for at, cell in sheet._cells.items() if cell.value is not None]
            sheet.auto_filter.ref = CellRange(None, min(used), start, max(used), span.max_row).coord
        areas = [sheet.auto_filter]
        for table in sheet.tables.values():
            if (old := CellRange(table.ref)).min_row == start and old.max_col == column - 1:
                number = 1 + max(other.id for other in table.tableColumns)
                table.tableColumns.append(TableColumn(number, name=name))
                areas += [table, table.autoFilter]
        for area in filter(None, areas):
            if (old := CellRange(area.ref)).min_row == start:
                area.ref = old.union(CellRange(header.coordinate)).coord

    def offer_classes(self, title: str, rows: pd.Index, column: int, classes: list[str]) -> None:
        """Give the label cells a drop-down list that allows other values too, if they have none."""
        sheet, letter = self.book[title], get_column_letter(column)
        span = CellRange(None, column, rows.min(), column, rows.max())
        rules = sheet.data_validations
        here = [r for r in rules.dataValidation if not all(map(span.isdisjoint, r.sqref))]
        if not classes or any(rule.errorTitle != _CLASSES for rule in here):
            return
        source = f'"{",".join(classes)}"'
        if len(source) > _LONGEST_LIST or not all(re.fullmatch(r"\w[\w ./-]*", c) for c in classes):
            if _CLASSES not in self.book:
                self.book.create_sheet(_CLASSES).sheet_state = "hidden"
            for row, name in enumerate(classes, start=1):
                _put(self.book[_CLASSES].cell(row, column), name)
            source, cells = f"{_CLASSES}_{letter}", f"${letter}$1:${letter}${len(classes)}"
            self.book.defined_names.add(DefinedName(source, attr_text=f"{_CLASSES}!{cells}"))
        rules.dataValidation = [rule for rule in rules.dataValidation if rule not in here]
        options = {"allow_blank": True, "showErrorMessage": False, "errorTitle": _CLASSES}
        rules.append(DataValidation(type="list", formula1=source, sqref=span.coord, **options))

    def highlight(self, title: str, rows: Collection[int], column: int) -> None:
        """Make these cells the only yellow ones, and show their rows even if a filter hid them."""
        sheet = self.book[title]
        for cell in sheet._cells.values():
            if cell.has_style and _colour(cell).endswith(_YELLOW):
                cell.fill = PatternFill()
        for row in rows:
            sheet.row_dimensions[row].hidden = False
            if not _colour(cell := sheet.cell(row, column)):
                cell.fill = PatternFill("solid", fgColor=_YELLOW)

    def saved(self) -> bytes:
        """The file's content."""
        for cell in (cell for sheet in self.book for cell in sheet._cells.values()):
            if cell.data_type == "n" and cell.value is not None:
                cell._value = str(cell.value)  # openpyxl would round it to 16 digits
        with ZipFile(content := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
            writer = ExcelWriter(self.book, archive)
            writer.write_worksheet = partial(self._write_worksheet, writer, archive)
            writer.save()
        return content.getvalue()

    def _write_worksheet(self, writer: Any, archive: ZipFile, sheet: Any) -> None:
        """openpyxl's step of that name, with no scratch file, and with the formulas' values."""

        def with_value(found: re.Match) -> str:
            if (value := self.values.get((sheet.title, found[1]))) is None:
                return found[0]
            kind = {str: "e" if value in ERROR_CODES else "str", bool: "b"}.get(type(value), "n")
            if isinstance(value, _TIMES):
                value = to_excel(value, self.book.epoch)
            text = escape(str(int(value) if kind == "b" else value))
            return f'<c r="{found[1]}"{found[2]} t="{kind}">{found[3]}<v>{text}</v>'

        sheet._drawing = SpreadsheetDrawing()
        sheet._drawing.charts, sheet._drawing.images = sheet._charts, sheet._images
        # Text goes faster into a stream that cannot also be read.
        (xml := WorksheetWriter(sheet, io.BufferedWriter(content := io.BytesIO()))).write()
        xml.out.flush()
        sheet._rels = xml._rels
        archive.writestr(sheet.path[1:], _FORMULA.sub(with_value, content.getvalue().decode()))
        writer.manifest.append(sheet)


def _stored_values(book: Any, content: bytes) -> Iterator[tuple[tuple[str, str], Any]]:
    # Unlike iter_rows, _cells does not fill the gap up to a far-off formatted cell.
    formulas = {(s.title, *at) for s in book for at, c in s._cells.items() if c.data_type == "f"}
    stored: Any = formulas and openpyxl.load_workbook(io.BytesIO(content), True, data_only=True)
    for title in {title for title, *_ in formulas}:
        stored[title].reset_dimensions()  # some programs state a wrong size
        for cell in chain.from_iterable(stored[title].iter_rows()):
            is_stored = cell.value is not None or cell.data_type == "str"
            if is_stored and (title, cell.row, cell.column) in formulas:
                yield (title, cell.coordinate), "" if cell.value is None else cell.value


def _colour(cell: Any) -> str:
    pattern = getattr(cell.fill, "patternType", "gradient")
    return str(cell.fill.fgColor.rgb) if pattern == "solid" else pattern or ""


def _put(cell: Any, value: Any) -> None:
    cell.value = for_excel(value)
    if isinstance(cell.value, str):
        cell.data_type = "s"  # or "=1+1" would be a formula


def for_excel(cell: Any) -> Any:
    """A value that a workbook holds unchanged; anything else as text."""
    if is_empty(cell):
        return None
    if isinstance(cell, int | float) and abs(cell) < _EXACT:
        return cell
    if isinstance(cell, _TIMES) and not getattr(cell, "tzinfo", None):
        return cell
    text = _CONTROL.sub(lambda found: f"_x{ord(found[0]):04X}_", str(cell))
    if len(text) > _LONGEST_CELL:
        raise ValueError(f"it has {len(text):,} characters, and a cell holds {_LONGEST_CELL:,}")
    return text or None

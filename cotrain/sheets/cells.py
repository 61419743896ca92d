"""From a file to a grid of cells under a header, with rows numbered as in a spreadsheet."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cotrain._utils.tables import whole_characters
from cotrain.sheets import formats
from cotrain.sheets.workbook import Workbook, collector_paused, is_empty

MAX_ROWS = 500_000
MAX_COLUMNS = 5_000
MAX_CELLS = 50_000_000
_MOST_SHARED = 100_000  # strings; among more, looking one up is slow
_HEAD_ROWS = 50  # the header is sought among this many rows that are not empty
# Full-width letters and digits become the usual ones, and invisible characters go.
_PLAIN = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {0x200B: None, 0xFEFF: None}
_LIKE_THOUSANDS = re.compile(r"-?\d{1,3}\.\d{3}")

Row = tuple[int, list[Any]]


@dataclass(frozen=True)
class Grid:
    """A table's cells as the file has them, indexed by row, and what a copy needs besides."""

    path: Path
    header: list[str]
    cells: pd.DataFrame
    start: int = 1  # the header's row
    around: dict[int, list[Any]] = field(default_factory=dict)  # titles and repeated headers
    delimiter: str = ","
    encoding: str = "utf-8-sig"  # Excel needs the byte-order mark to recognise UTF-8
    workbook: Workbook | None = None
    title: str = "table"  # the worksheet's

    @cached_property
    def positions(self) -> dict[str, int]:
        """The position of each column that has a name."""
        positions: dict[str, int] = {}
        for position, name in enumerate(map(tidy, self.header)):
            if name and positions.setdefault(name, position) != position:
                raise ValueError(f"Two columns are named {name!r}. Rename one of them.")
        return positions


def tidy(text: str) -> str:
    """Text with single plain spaces between its words, and one spelling of each accent."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", whole_characters(text)).translate(_PLAIN)
    # A leading apostrophe is how a spreadsheet is told that a cell is text.
    return " ".join(text.replace("\0", "").removeprefix("'").split())


def fold(text: str) -> str:
    """What is left of a name or label when case and spacing do not count.

    >>> fold(" Not  SPAM ")
    'not spam'
    """
    return tidy(text).casefold()


def find_name(name: str, names: Collection[str]) -> str | None:
    """The column that ``name`` means. Case counts only where it tells two columns apart."""
    if (name := tidy(name)) in names:
        return name
    if len(found := [other for other in names if fold(other) == fold(name)]) > 1:
        raise ValueError(f"{name!r} can mean any of the columns {found}. Spell it as they do.")
    return found[0] if found else None


def _spelled(cell: Any) -> str:
    """A typed cell as text that can be read in one way only."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, list | np.ndarray):
        return "; ".join(map(str, cell))
    text = "" if is_empty(cell) else str(cell)
    return f"{text}0" if _LIKE_THOUSANDS.fullmatch(text) else text


def is_all_text(cells: pd.Series) -> bool:
    """Whether every cell is a Python string, as those of a text file are."""
    return cells.dtype == object and pd.api.types.infer_dtype(cells, skipna=False) == "string"


def tidy_column(cells: pd.Series) -> pd.Series:
    """Every cell as :func:`tidy` text."""
    if not is_all_text(cells):
        cells = pd.Series([_spelled(cell) for cell in cells.tolist()], cells.index, dtype=object)
    if re.fullmatch(r"[!-&(-~]*", "".join(texts := cells.tolist())):
        return cells  # it has no space, apostrophe or accent
    tidied = {text: tidy(text) for text in set(texts)}
    return pd.Series([tidied[text] for text in texts], cells.index, dtype=object)


@collector_paused()
def read_grid(
    path: Path, name: str, *, encoding: str, worksheet: str | None = None, required: bool = True
) -> Grid:
    """Read the table whose header has the column ``name``, or else, unless required, any table."""
    if formats.format_of(path) in formats.FRAMES:
        frame = formats.read_frame(path, _check_shape)
        header = [str(column) for column in frame]
        if required and fold(name) not in map(fold, header):
            raise _no_column(name, header)
        if frame.empty:
            raise ValueError(f"{path} holds no table.")
        # Rows are numbered as a spreadsheet would show them, below a header in row 1.
        cells = frame.set_axis(range(2, len(frame) + 2)).set_axis(range(len(header)), axis=1)
        return Grid(path, header, cells)
    if formats.format_of(path) in formats.WORKBOOKS:
        return _read_worksheet(path, name, worksheet, required)
    text, encoding = formats.read_text(path, encoding)
    text = re.sub(r"\Asep=.\r?\n", "", text)  # a hint to Excel, which shows no row for it
    content = text.encode()
    earlier_limit = csv.field_size_limit(formats.MAX_BYTES)  # the default refuses a long document
    try:
        heads: dict[str, list[Row]] = {delimiter: [] for delimiter in ",;\t|"}
        for delimiter, head in heads.items():
            with suppress(ValueError):
                head.extend(islice(_rows(content, delimiter, skipinitialspace=True), _HEAD_ROWS))
        delimiter, start, _ = _find_header(heads, name, required)
        if ' "' in text:  # spaces are part of a cell, except before its opening quotation mark
            quoted = rf'(?<![^{delimiter}\r\n]) *("[^"]*(?:""[^"]*)*")'
            content = re.sub(quoted, r"\1", text).encode()
        grid = _grid(path, _rows(content, delimiter, strict=True), start, delimiter)
    finally:
        csv.field_size_limit(earlier_limit)
    return replace(grid, encoding=encoding)


def _read_worksheet(path: Path, name: str, worksheet: str | None, required: bool) -> Grid:
    book = formats.read_workbook(path)
    titles = [title for title in book.titles if fold(title) == fold(worksheet or title)]
    if not titles:
        raise ValueError(f"{path} has no worksheet {worksheet!r}, only {book.titles}.")
    heads = {title: list(islice(book.rows(title), _HEAD_ROWS)) for title in titles}
    tables = [title for title in titles if _named(_full_rows(heads[title]), name)]
    if not tables and not required:
        tables = [title for title in titles if len(heads[title]) > 1]
    if len(tables) > 1:
        raise ValueError(f"{path} has a table in each of {tables}. Name one with --sheet.")
    title, start, _ = _find_header({t: heads[t] for t in tables or titles}, name, required)
    grid = _grid(path, book.rows(title, merged_below=start), start, ",")
    return replace(grid, workbook=book, title=title)


def _rows(content: bytes, delimiter: str, **dialect: Any) -> Iterator[Row]:
    """Each row that holds anything, with its number. A line break in a cell starts no row."""
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")
    row = 0
    seen: dict[str, str] = {}  # equal cells share one string, which saves most of the memory
    try:
        for row, cells in enumerate(csv.reader(lines, delimiter=delimiter, **dialect), start=1):
            if len(seen) > _MOST_SHARED:
                seen.clear()
            if any(map(str.strip, cells)):
                yield row, [*map(seen.setdefault, cells, cells)]
    except csv.Error as error:
        raise ValueError(
            f"Row {row + 1} has a quotation mark that is not closed, or text after a closing one "
            f"({error})."
        ) from error


def _filled(cells: list[Any]) -> list[str]:
    return [text for text in map(_spelled, cells) if text.strip()]


def _full_rows(head: list[Row]) -> list[Row]:
    """The rows that can be a header. A title fills few cells of its row."""
    widths = sorted(len(_filled(cells)) for _, cells in head)
    return [row for row in head if len(_filled(row[1])) > max(1, widths[len(widths) // 2] / 2)]


def _named(rows: list[Row], name: str) -> list[Row]:
    return [row for row in rows if fold(name) in map(fold, _filled(row[1]))]


def _find_header(heads: dict[str, list[Row]], name: str, required: bool) -> tuple[str, int, list]:
    """Among ways to read a file, the one that finds the header; and its row and cells."""
    full = {way: _full_rows(head) for way, head in heads.items()}
    if found := [(way, *row) for way, rows in full.items() for row in _named(rows, name)[:1]]:
        return min(found, key=lambda header: (header[1], -len(header[2])))
    # With no name to go by, a header is a full row above most others, which it has room for.
    for way, rows in full.items():
        for top, cells in rows[:3]:
            fits = [1 < len(row) <= len(cells) for start, row in heads[way] if start >= top]
            if np.mean(fits) > 0.8 and len(fits) > len(heads[way]) / 2:
                found.append((way, top, cells))
    if found and not required:
        return min(found, key=lambda header: (header[1], -len(header[2])))
    if not any(heads.values()):
        raise ValueError("The file holds no table.")
    if not required:
        ways = [way for way, head in heads.items() if head]
        way = max(ways, key=lambda way: len(heads[way][0][1]))
        if len(heads[way][0][1]) == 1:  # a single column, in which no separator may split a row
            way = min(ways, key=lambda way: max(len(cells) for _, cells in heads[way]))
        top, cells = heads[way][0]
        first = " ".join(_filled(cells))
        if len(first.split()) > len(_filled(cells)) + 2 and fold(first) != fold(name):
            raise ValueError(
                f"Row {top}, {first[:60]!r}, reads like a text and not like a column's name. "
                "The first row must hold a name of up to three words, such as 'text'."
            )
        return way, top, cells
    first_rows = [(len(rows), _filled(rows[0][1])) for rows in full.values() if rows]
    if not first_rows:
        raise ValueError(
            "The file holds no table: it needs two or more columns, separated by commas, "
            "semicolons, tabs or bars."
        )
    raise _no_column(name, max(first_rows)[1])


def _no_column(name: str, header: list[str]) -> ValueError:
    names = ", ".join(repr(tidy(cell)[:40]) for cell in header[:40])
    return ValueError(f"No column is named {name!r}. The table's first row has {names}.")


def _check_shape(n_rows: int, width: int) -> None:
    if width > MAX_COLUMNS:
        raise ValueError(f"The table has {width:,} columns; the limit is {MAX_COLUMNS:,}.")
    if n_rows > MAX_ROWS:
        raise ValueError(f"The table has more rows than the limit of {MAX_ROWS:,}.")
    if n_rows * width > MAX_CELLS:
        raise ValueError(f"The table has more cells than the limit of {MAX_CELLS:,}.")


def _grid(path: Path, rows: Iterable[Row], start: int, delimiter: str) -> Grid:
    around: dict[int, list[Any]] = {}
    index, body = [], []
    for row, cells in rows:
        if row <= start or cells == around[start]:
            around[row] = cells
            continue
        if len(cells) != (width := len(around[start])):
            # Some programs leave out a row's last empty cells; a lone cell is more likely a remark.
            if _filled(cells[width:]) or (len(cells) == 1 and width > 2):
                raise ValueError(
                    f"Row {row} has {len(cells)} cell(s), but the header in row {start} has "
                    f"{width}. Delete any remark, and put a value that holds {delimiter!r} in "
                    "quotes."
                )
            cells = cells[:width] + [""] * (width - len(cells))
        index.append(row)
        body += cells
        _check_shape(len(index), width)
    if not body:
        raise ValueError(f"There is no row below the header in row {start}.")
    block = np.fromiter(body, object, len(body)).reshape(-1, width)
    table = pd.DataFrame(block, index, dtype=object, copy=True)
    return Grid(path, [*map(_spelled, around.pop(start))], table, start, around, delimiter)

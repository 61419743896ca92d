"""New files in the format that their ending names. None replaces a file, and text stays text."""

import csv
import io
import json
import os
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import pandas as pd

from cotrain.sheets.cells import Grid, is_all_text
from cotrain.sheets.formats import COMPRESSIONS, FRAMES, STANDARD_INPUT, WORKBOOKS, format_of
from cotrain.sheets.numbers import looks_like_number
from cotrain.sheets.workbook import Workbook

# Negative numbers are so common that the pattern itself passes over the plain ones.
_LIKE_FORMULA = re.compile(r"\s*(?!-\d[\d.]*$)[-=+@]\s*\S")


def check_new_file(path: Path) -> None:
    """Refuse, before long work begins, a path at which no new file can be made."""
    if path == STANDARD_INPUT:
        raise ValueError("Name a file to write: standard output holds the command's account.")
    if os.path.lexists(path):
        raise FileExistsError(f"{path} exists, and is never overwritten. Name a new file.")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {path.parent} to write {path.name} in.")
    if not os.access(path.parent, os.W_OK):
        raise PermissionError(f"The folder {path.parent} cannot be written to.")
    if format_of(path) in (*WORKBOOKS[1:], ".numbers", ".zst", ".7z"):
        raise ValueError(f"{path.suffix} files cannot be written. Name a .xlsx or .csv file.")


@contextmanager
def new_file(path: Path) -> Iterator[IO[bytes]]:
    """A new file, compressed if its ending says so, that is written whole or not at all."""
    check_new_file(path)
    file: Any = path.open("xb")
    try:
        with file, ExitStack() as stack:
            if (ending := path.suffix.lower()) in COMPRESSIONS:
                yield stack.enter_context(COMPRESSIONS[ending](file, "wb"))
            elif ending == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED))
                yield stack.enter_context(archive.open(Path(path.stem).stem + ".csv", "w"))
            else:
                yield file
    except BaseException:
        path.unlink()
        raise


def formulas(texts: Iterable[str]) -> list[str]:
    """The texts that a spreadsheet would run, unless an apostrophe goes before them.

    >>> formulas(["=1+1", "-2,5", "-", " +ve"])
    ['=1+1', ' +ve']
    """
    return [t for t in filter(_LIKE_FORMULA.match, texts) if not looks_like_number(t.strip())]


def _as_texts(cells: pd.Series) -> list[Any]:
    """Cells for a text file, of which no spreadsheet takes one for a formula."""
    cells = cells.astype(object)
    if is_all_text(cells) and not formulas(set(texts := cells.tolist())):
        return texts
    cells = cells.mask(cells.isna(), "")
    return [f"'{cell}" if isinstance(cell, str) and formulas([cell]) else cell for cell in cells]


def rows_like(grid: Grid, table: pd.DataFrame, written: Callable = list) -> Iterator[Sequence]:
    """A table's rows amid the grid's titles, each under the number that it has in the file."""
    others = dict.fromkeys([grid.start, *grid.around], written(table.columns.to_series()))
    for row in (row for row in grid.around if row < grid.start):
        others[row] = written(pd.Series(grid.around[row], dtype=object))
    body = zip(*(written(cells) for _, cells in table.items()), strict=True)
    in_body = set(table.index)
    for row in range(1, max(*others, table.index[-1]) + 1):
        yield next(body) if row in in_body else others.get(row, ())


def write_table(path: Path, table: pd.DataFrame, like: Grid | None = None) -> None:
    """Write a table to a new file. One made from the grid ``like`` keeps its dialect and rows."""
    if (ending := format_of(path)) in FRAMES:
        return _write_frame(path, table)
    if like is None:
        table = table.set_axis(range(2, len(table) + 2))
        like = Grid(path, list(table), table, encoding="utf-8")
    with new_file(path) as file:
        if ending == ".xlsx":
            file.write(Workbook.holding({like.title: rows_like(like, table)}).saved())
            return
        with io.TextIOWrapper(file, encoding=like.encoding, newline="") as text:
            writer = csv.writer(text, delimiter="\t" if ending == ".tsv" else like.delimiter)
            writer.writerows(rows_like(like, table, _as_texts))


def _write_frame(path: Path, table: pd.DataFrame) -> None:
    """Write a table, without its index, in a format that keeps its columns' types."""
    columns = {}
    for position, (name, column) in enumerate(table.items(), start=1):
        if column.dtype == object:
            column = column.mask([isinstance(cell, str) and not cell for cell in column], None)
            if pd.api.types.infer_dtype(column) in ("mixed", "mixed-integer"):
                column = column.map(str, na_action="ignore")  # these formats want one type
        columns[str(name) or f"Unnamed: {position}"] = column
    frame = pd.DataFrame(columns).reset_index(drop=True)
    with new_file(path) as file:
        if (ending := format_of(path)) in (".parquet", ".feather"):
            from pyarrow import Table, feather, parquet

            # pandas cannot read back its own note on a column of lists or decimals.
            arrow = Table.from_pandas(frame).replace_schema_metadata()
            (parquet.write_table if ending == ".parquet" else feather.write_feather)(arrow, file)
            return
        records = frame.astype(object).where(frame.notna(), None).to_dict("records")
        for part in [records] if ending == ".json" else records:
            text = json.dumps(part, ensure_ascii=False, default=str)
            file.write(f"{text}\n".encode(errors="backslashreplace"))  # which is JSON's escape too

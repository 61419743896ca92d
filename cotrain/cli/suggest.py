"""Mark the rows of your table that are most worth labeling next."""

import argparse
import re
from pathlib import Path

from cotrain.advice.choosing import choose
from cotrain.cli import table, work
from cotrain.sheets.formats import STANDARD_INPUT, WORKBOOKS, format_of, is_text
from cotrain.sheets.output import check_new_file
from cotrain.sheets.sheet import listed
from cotrain.sheets.writing import check_copy, fragile_cell, suggestion_column, write_suggestions


def next_rounds(path: Path, as_workbook: bool = False) -> list[Path]:
    """The files of later rounds beside ``path``, and last the first such name that is free.

    >>> next_rounds(Path("mail-round2.csv"))[-1].name
    'mail-round3.csv'
    """
    if path == STANDARD_INPUT:
        raise ValueError("Name the copy to write, with --output.")
    ending = format_of(path)
    stem = path.name[: path.name.lower().rindex(ending)]
    ending = ".csv" if ending == ".zip" else ending
    ending = ".xlsx" if as_workbook or ending in WORKBOOKS else ending
    earlier = re.fullmatch(r"(.*)-round(\d+)", stem)
    stem, start = (earlier[1], int(earlier[2]) + 1) if earlier else (stem, 1)
    paths: list[Path] = []
    while not paths or paths[-1].exists():
        paths.append(path.with_name(f"{stem}-round{start + len(paths)}{ending}"))
    return paths


def run(arguments: argparse.Namespace) -> None:
    *later, path = [arguments.output] if arguments.output else next_rounds(arguments.file)
    check_new_file(path)
    sheet = table.read(arguments, add_label=True)
    if is_text(path) and (fragile := fragile_cell(sheet)):
        remedy = "To label the rows in one, name a .xlsx file with --output."
        if not arguments.output:
            *later, path = next_rounds(arguments.file, as_workbook=True)
            remedy = "So the copy is a workbook."
        work.show(f"A spreadsheet would damage a text file's cells such as {fragile}. {remedy}")
    if later:
        work.show(f"{later[-1]} is not read. If you have labeled rows there, pass that file.")
    work.show(*check_copy(sheet, path, sheet.target.dropna().unique()))
    problem = table.pose(arguments, sheet, needs_labels=False)
    examples, is_random = choose(problem, arguments.n, at_random=arguments.random)
    write_suggestions(sheet, rows := problem.first_rows[examples], path, at_random=is_random)
    work.show(
        f"Wrote {path}, with {len(rows):,} {problem.noun} numbered in the column "
        f"{suggestion_column(sheet)!r}. Sort or filter by that column, or go to rows "
        f"{listed([*map(str, sorted(rows))], 30)}.",
        f"Type their classes into the column {sheet.target.name!r} and save. Then pass that file "
        "to cotrain predict, or to cotrain suggest for another round.",
    )

"""What suggest, predict and compare share: reading the user's table, and posing its problem."""

import argparse
import re
from pathlib import Path
from typing import Any

from cotrain.advice import problem
from cotrain.cli import work
from cotrain.cli.options import KINDS
from cotrain.sheets import Sheet, read_sheet
from cotrain.sheets.cells import find_name, tidy
from cotrain.sheets.formats import read_text


def read(arguments: argparse.Namespace, *, add_label: bool = False) -> Sheet:
    """Read the table, and print how it was read."""
    kinds = {name: kind for kind in reversed(KINDS) for name in getattr(arguments, kind)}
    sheet = read_sheet(
        arguments.file,
        arguments.label,
        views=arguments.view,
        kinds=kinds | dict.fromkeys(arguments.guess, "ignore"),
        group=arguments.group,
        bag=arguments.bag,
        unlabeled=arguments.unlabeled,
        add_label=add_label or bool(arguments.classes or arguments.guess),
        worksheet=arguments.sheet,
        **dialect(arguments),
    )
    print(sheet, end="\n\n")
    if arguments.unlabeled is None and sheet.target.notna().all() and (sheet.target == "-1").any():
        raise ValueError(
            "Every row has a label, and some are -1. If that marks an unlabeled row, pass "
            "--unlabeled=-1; if it is a class, pass --unlabeled=''."
        )
    return sheet.in_fixed_order()


def dialect(arguments: argparse.Namespace) -> dict[str, Any]:
    """The options that say how any file of this run is written."""
    return {name: getattr(arguments, name) for name in ("decimal", "dates", "encoding")}


def descriptions(arguments: argparse.Namespace) -> dict[str, str]:
    """What ``--classes`` says of each class."""
    lines = (given := arguments.classes or "").split(",")
    if given and len(lines) == 1:
        lines = read_text(Path(given), arguments.encoding)[0].splitlines()
    pairs = [re.split(r":\s", f"{tidy(line)} ", maxsplit=1) for line in lines if line.strip()]
    return {p[0].strip(): p[-1].strip().replace("_", " ") or p[0] for p in pairs}


def pose(arguments: argparse.Namespace, sheet: Sheet, **more: Any) -> problem.Problem:
    """The problem that the table and the options pose. What was noticed in it is printed."""
    names = [find_name(name, sheet.columns) or name for name in arguments.guess]
    if absent := set(names) - set(sheet.columns):
        raise ValueError(f"--guess takes one column's name at a time, not {absent.pop()!r}.")
    guesses = {name: sheet.columns[name].to_numpy() for name in names}
    if arguments.classes and arguments.encoder is None and not guesses:
        raise ValueError("--classes needs --encoder, which reads the names, or --guess.")
    encoder = None
    if arguments.encoder is not None:
        if "text" not in sheet.kinds.values():
            raise ValueError("--encoder needs a column of text. Name one with --text.")
        encoder = work.encoder(arguments)
    posed = problem.pose(
        sheet.data,
        sheet.target,
        views=sheet.views,
        groups=sheet.groups,
        bags=sheet.bags,
        left_out=sheet.left_out.drop(columns=names),
        descriptions=descriptions(arguments),
        guesses=guesses,
        encoder=encoder,
        balanced=arguments.balanced,
        unlabeled=None,  # -1 is a class like any other, unless --unlabeled says otherwise
        random_state=arguments.seed,
        places=sheet.places,
        **more,
    )
    work.show(*posed.remarks)
    return posed

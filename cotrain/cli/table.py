"""What suggest, predict and compare share: their options, and reading the user's table."""

import argparse
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cotrain.cli import work

if TYPE_CHECKING:
    from cotrain.advice.problem import Problem
    from cotrain.sheets import Sheet

_KINDS = {
    "ignore": "leave these columns out",
    "text": "read these columns as text, even if they look like names or categories",
    "category": "read these columns as categories, even if they hold numbers",
    "number": "read these columns as numbers, even if they look like identifiers",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "file",
        type=Path,
        metavar="FILE",
        help="a table, such as .csv or .xlsx; - is standard input",
    )
    add("--label", required=True, metavar="COLUMN", help="the classes; empty in unlabeled rows")

    add = parser.add_argument_group("learning").add_argument
    add(
        "--encoder",
        nargs="?",
        const="",
        metavar="MODEL",
        help="also use the meaning of texts, from a pretrained model (default: one for English)",
    )
    add("--no-cache", action="store_true", help="keep no vectors of --encoder for the next run")
    text = (
        "the classes' names, as in sport,politics, or a file with a line 'name: description' each"
    )
    add("--classes", metavar="NAMES", help=text)
    text = "a column of someone else's answers, such as a language model's; repeat it for each"
    add("--guess", action="append", default=[], metavar="COLUMN", help=text)
    add("--balanced", action="store_true", help="weigh all classes equally, however rare")
    add(
        "--view",
        action="append",
        metavar="COLUMNS",
        help="one view's columns, as in title,body or 'pixel*'; repeat it for each view",
    )
    add("--group", metavar="COLUMN", help="rows with the same value here belong together")
    add("--bag", metavar="COLUMN", help="rows with the same value here share one label")
    add("--seed", type=work.whole_number(0), default=0, help="seeds every choice (default 0)")

    add = parser.add_argument_group("reading the file").add_argument
    for kind, text in _KINDS.items():
        add(f"--{kind}", action="append", default=[], metavar="COLUMNS", help=text)
    add("--unlabeled", metavar="MARK", help="a label, such as -1, that marks unlabeled rows")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, if in doubt")
    add("--dates", choices=["dmy", "mdy"], help="the order of day and month, if in doubt")
    add("--sheet", metavar="NAME", help="the worksheet, in a workbook with several tables")
    add("--encoding", default="utf-8", help="the text encoding (default: utf-8)")
    work.add_arguments(parser)


def check_outputs(*paths: Path | None) -> None:
    """Refuse, before any work, to write where no new file can be made."""
    from cotrain.sheets.output import check_new_file

    named = [path for path in paths if path]
    for path in named:
        check_new_file(path)
    if len({path.resolve() for path in named}) < len(named):
        raise ValueError("--output and --report must name different files.")


def read(arguments: argparse.Namespace, *, add_label: bool = False) -> "Sheet":
    """Read the table, and print how it was read."""
    from cotrain.sheets import read_sheet

    kinds = {name: kind for kind in reversed(_KINDS) for name in getattr(arguments, kind)}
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


def check_copy(sheet: "Sheet", path: Path | None, labeled: "Sheet | None" = None) -> None:
    """Before the fit, find what stands in the way of a copy with the classes of ``labeled``."""
    from cotrain.sheets import writing

    if path:
        work.show(*writing.check_copy(sheet, path, (labeled or sheet).target.dropna().unique()))


def dialect(arguments: argparse.Namespace) -> dict[str, Any]:
    """The options that say how any file of this run is written."""
    return {name: getattr(arguments, name) for name in ("decimal", "dates", "encoding")}


def descriptions(arguments: argparse.Namespace) -> dict[str, str]:
    """What ``--classes`` says of each class."""
    from cotrain.sheets.cells import tidy
    from cotrain.sheets.formats import read_text

    lines = (given := arguments.classes or "").split(",")
    if given and len(lines) == 1:
        lines = read_text(Path(given), arguments.encoding)[0].splitlines()
    pairs = [re.split(r":\s", f"{tidy(line)} ", maxsplit=1) for line in lines if line.strip()]
    return {p[0].strip(): p[-1].strip().replace("_", " ") or p[0] for p in pairs}


def pose(arguments: argparse.Namespace, sheet: "Sheet", **more: Any) -> "Problem":
    """The problem that the table and the options pose. What was noticed in it is printed."""
    from cotrain.advice import problem
    from cotrain.sheets.cells import find_name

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

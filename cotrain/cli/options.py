"""Every command's options. Nothing heavy is imported here, to keep ``--help`` quick."""

import argparse
import re
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

KINDS = {
    "ignore": "leave these columns out",
    "text": "read these columns as text, even if they look like names or categories",
    "category": "read these columns as categories, even if they hold numbers",
    "number": "read these columns as numbers, even if they look like identifiers",
}
_NUMBER = r"\s*(\d+\.?\d*|\.\d+)\s*(%?)\s*"


def make_parser() -> argparse.ArgumentParser:
    """The parser. Each command names the module whose ``run`` carries it out."""
    parser = argparse.ArgumentParser(
        prog="cotrain", description="Learning from few labels and much unlabeled data."
    )
    parser.add_argument("--version", action="version", version=f"cotrain {version('cotrain')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command")

    def command(name: str, module: str, text: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=text, description=text)
        added.set_defaults(module=f"cotrain.cli.{module}")
        return added

    text = "Mark the rows of your table that are most worth labeling next."
    _add_table(suggest := command("suggest", "suggest", text))
    add = suggest.add_argument
    add("-n", type=_whole_number(1), default=20, help="how many to mark (default 20)")
    add("--random", action="store_true", help="draw all at random, and not only a third")
    add("--output", type=Path, metavar="NEW", help="the copy to write (default: FILE-round1, ...)")

    text = "Fill in the missing labels of your table, or label a second one."
    _add_results(predict := command("predict", "predict", text), needs_output=True)
    text = "write the predictions for this table instead"
    predict.add_argument("--new", type=Path, metavar="OTHER", help=text)

    text = "Say how good the filled-in labels are, how common each class is, and what to do next."
    _add_results(compare := command("compare", "predict", text), needs_output=False)
    compare.set_defaults(new=None)

    text = "Build the HTML book, and put the notebooks beside it."
    add = command("book", "book", text).add_argument
    text = (
        "where to put them (default: cotrain-book, or cotrain-student); "
        "a notebook that was edited there is never overwritten"
    )
    add("folder", nargs="?", type=Path, metavar="DIR", help=text)
    add("--student", action="store_true", help="leave out every solution")

    text = "Run a paper's experiment, and print the published figures beside the measured ones."
    add = (reproduce := command("reproduce", "reproduce", text)).add_argument
    add("name", nargs="?", metavar="NAME", help="the experiment; leave it out to list them")
    add("--output", type=Path, metavar="NEW", help="write the measured rows to this CSV")
    add("--repeats", type=_whole_number(1), metavar="N", help="run the seeds 0 to N-1")
    add("--data", action="append", metavar="SET", help="run only this data set; can be repeated")
    _add_running(reproduce)
    return parser


def _add_table(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    text = "a table, such as .csv or .xlsx; - is standard input"
    add("file", type=Path, metavar="FILE", help=text)
    add("--label", required=True, metavar="COLUMN", help="the classes; empty in unlabeled rows")

    add = parser.add_argument_group("learning").add_argument
    text = "also use the meaning of texts, from a pretrained model (default: one for English)"
    add("--encoder", nargs="?", const="", metavar="MODEL", help=text)
    add("--no-cache", action="store_true", help="keep no vectors of --encoder for the next run")
    text = (
        "the classes' names, as in sport,politics, or a file with a line 'name: description' each"
    )
    add("--classes", metavar="NAMES", help=text)
    text = "a column of someone else's answers, such as a language model's; repeat it for each"
    add("--guess", action="append", default=[], metavar="COLUMN", help=text)
    add("--balanced", action="store_true", help="weigh all classes equally, however rare")
    text = "one view's columns, as in title,body or 'pixel*'; repeat it for each view"
    add("--view", action="append", metavar="COLUMNS", help=text)
    add("--group", metavar="COLUMN", help="rows with the same value here belong together")
    add("--bag", metavar="COLUMN", help="rows with the same value here share one label")
    add("--seed", type=_whole_number(0), default=0, help="seeds every choice (default 0)")

    add = parser.add_argument_group("reading the file").add_argument
    for kind, text in KINDS.items():
        add(f"--{kind}", action="append", default=[], metavar="COLUMNS", help=text)
    add("--unlabeled", metavar="MARK", help="a label, such as -1, that marks unlabeled rows")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, if in doubt")
    add("--dates", choices=["dmy", "mdy"], help="the order of day and month, if in doubt")
    add("--sheet", metavar="NAME", help="the worksheet, in a workbook with several tables")
    add("--encoding", default="utf-8", help="the text encoding (default: utf-8)")
    _add_running(parser)


def _add_results(parser: argparse.ArgumentParser, *, needs_output: bool) -> None:
    _add_table(parser)
    add = parser.add_argument
    text = "write the table with predictions to this file; its ending names the format"
    add("--output", type=Path, required=needs_output, metavar="NEW", help=text)
    add("--report", type=Path, metavar="PAGE", help="write scores and pictures to this .html file")
    text = "mark the most rows for which this accuracy, in per cent, is assured"
    add("--accept", type=_accuracy, metavar="PERCENT", help=text)
    text = "the part of all rows that you know a class to have, as in spam=3%%"
    add("--shares", type=_shares, action="extend", default=[], metavar="CLASS=SHARE", help=text)


def _add_running(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("running")
    where = group.add_mutually_exclusive_group()
    text = "cores to use (default: all, if that pays)"
    where.add_argument("--jobs", type=_whole_number(1), metavar="N", help=text)
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    group.add_argument("--quiet", action="store_true", help="show no progress bar")


def _whole_number(least: int) -> Callable[[str], int]:
    """An argument type for whole numbers from ``least`` up."""

    def read(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} up")
        return int(text)

    return read


def _accuracy(text: str) -> float:
    if not (found := re.fullmatch(_NUMBER, text)) or not 1 < float(found[1]) < 100:
        raise argparse.ArgumentTypeError(f"{text!r} is not a per cent below 100, such as 95")
    return float(found[1])


def _shares(text: str) -> list[tuple[str, float]]:
    pattern = rf"(.+?)={_NUMBER}(?:,|$)"
    pairs = [(name, float(n) / (100 if unit else 1)) for name, n, unit in re.findall(pattern, text)]
    if not pairs or re.sub(pattern, "", text) or not all(0 < share < 1 for _, share in pairs):
        raise argparse.ArgumentTypeError(f"{text!r} is not like spam=3%, between 0% and 100%")
    return pairs

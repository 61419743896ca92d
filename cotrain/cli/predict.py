"""``predict`` and ``compare``: fill in the labels, say how good they are, and write the files."""

import argparse

import numpy as np

from cotrain._utils.parallel import FEW_ROWS
from cotrain.advice.assessment import judge
from cotrain.advice.filling import Filled, fill
from cotrain.advice.folds import CURVE
from cotrain.advice.verdict import on_accepting
from cotrain.cli import table, work
from cotrain.sheets import Sheet, read_like
from cotrain.sheets.cells import find_name
from cotrain.sheets.output import check_new_file
from cotrain.sheets.writing import check_copy, was_drawn, was_suggested, write_predictions

_MOST_DOUBTS, _MOST_CLASSES = 5, 10  # in the terminal; the files have them all


def run(arguments: argparse.Namespace) -> None:
    output, report = arguments.output, arguments.report
    for path in filter(None, [output, report]):
        check_new_file(path)
    if output and report and output.resolve() == report.resolve():
        raise ValueError("--output and --report must name different files.")
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"The report is a web page: name it {report.stem}.html.")
    sheet, new = table.read(arguments), None
    if arguments.new:
        new = read_like(sheet, arguments.new, **table.dialect(arguments)).in_fixed_order()
        print(f"{arguments.new}: {len(new.data):,} rows", *new.remarks, sep="\n", end="\n\n")
        # The new rows are unlabeled rows like any other, and the learner gains from them too.
        sheet = sheet.followed_by(new)
    if output:
        work.show(*check_copy(new or sheet, output, sheet.target.dropna().unique()))
    _deliver(arguments, sheet, new)


def _stated_shares(pairs: list, sheet: Sheet, described: dict) -> dict[str, float]:
    """``--shares`` under the classes' own spelling."""
    classes, shares = sheet.target.dropna().unique().tolist(), {}
    classes += [name for name in described if not find_name(name, classes)]
    for name, share in pairs:
        if not (found := find_name(name, classes)):
            raise ValueError(f"--shares names {name!r}, but no row has that label.")
        shares[found] = share
    total = sum(shares.values())
    if shares and (abs(total - 1) > 0.02 if len(shares) == len(classes) else total >= 1):
        raise ValueError(f"--shares adds up to {total:.0%}, but all classes must come to 100%.")
    return shares


def _deliver(arguments: argparse.Namespace, sheet: Sheet, new: Sheet | None) -> None:
    """Fill in the labels, print how good they are, and write the files. ``new`` ends ``sheet``."""
    with_baselines = arguments.command == "compare" or bool(arguments.report)
    start = len(sheet.data) - len(new.data) if new else 0

    def write(filled: Filled) -> None:
        if arguments.output:
            names = write_predictions(new or sheet, filled.predictions[start:], arguments.output)
            work.show(f"Wrote {arguments.output}, with the columns {', '.join(map(repr, names))}.")

    is_new = np.arange(len(sheet.data)) >= start if new else None
    shares = _stated_shares(arguments.shares, sheet, table.descriptions(arguments))
    problem = table.pose(arguments, sheet, shares=shares, new=is_new)
    if len(set(problem.encoded[problem.known])) < len(problem.classes):
        lack = (
            "Not every class has a true label" if problem.known.any() else "No row has a true label"
        )
        advice = (
            f"{lack}, so no accuracy can be stated. To get one, label 50 or more random rows "
            "(cotrain suggest --random -n 50), and run this again."
        )
        if arguments.report or arguments.accept:
            raise ValueError(f"--report and --accept need an accuracy. {advice}")
        filled = fill(problem)
        work.show(advice, filled.table(), *filled.remarks)
        return write(filled)
    curve = CURVE if arguments.report else CURVE[:1] if with_baselines else None
    # On a small table, threads would only wait for each other.
    with work.workers(arguments, usual_jobs=1 if len(problem.table) <= FEW_ROWS else -1):
        result = judge(problem, was_suggested(sheet), was_drawn(sheet), curve=curve)
    filled, verdict = result.filled(arguments.accept), result.verdict.splitlines()
    if arguments.accept:
        verdict.insert(-1, on_accepting(result, arguments.accept))

    work.show(*verdict)
    if not result.withheld:
        classes = result.class_table()
        if len(classes) > _MOST_CLASSES:
            print(f"The {_MOST_CLASSES} largest of {len(classes)} classes; --report has all:")
            classes = classes.loc[result.shares["mean"].nlargest(_MOST_CLASSES).index]
        work.show(classes, *[result.table()] * with_baselines)
    work.show(*result.remarks, *filled.remarks)
    if len(doubtful := filled.doubtful):
        places = sheet.places[: start or None]
        print(f'{len(doubtful):,} label(s) may be wrong. An output file marks each "recheck":')
        for row, label, other, _ in doubtful[:_MOST_DOUBTS].itertuples():
            print(f"  {places[row]} has {label!r}, but looks like {other!r}")
        print()
    write(filled)
    if arguments.report:
        from cotrain.cli.report import write_report  # only a report needs its libraries

        title = (arguments.new if new else arguments.file).name
        write_report(arguments.report, title, sheet, result, filled, verdict)
        print(f"Wrote {arguments.report}.")

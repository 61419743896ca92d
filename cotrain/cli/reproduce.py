"""Run a paper's experiment, and print the published figures beside the measured ones."""

import argparse

from cotrain._utils.checks import check_choice
from cotrain.claims import all_experiments
from cotrain.cli import work
from cotrain.sheets.output import check_new_file, write_table


def run(arguments: argparse.Namespace) -> None:
    experiments = all_experiments()
    if arguments.name is None:
        if arguments.output:
            raise ValueError("Name the experiment whose rows --output is to hold.")
        for name, entry in experiments.items():
            corpora = " and ".join(sorted({need for run in entry.runs for need in run.needs}))
            source = f"needs a download of {corpora}" if corpora else "bundled"
            print(f"{name:20}{entry.about}\n{'':20}Data: {', '.join(entry.data)} ({source})")
        return
    check_choice("NAME", arguments.name, tuple(experiments))
    entry = experiments[arguments.name]
    data = list(dict.fromkeys(arguments.data or entry.data))
    for name in data:
        check_choice("--data", name, entry.data)
    if arguments.output:
        check_new_file(arguments.output)
    work.show(entry.about)
    with work.workers(arguments):
        rows = entry.rows(data, arguments.repeats or entry.repeats)
    if arguments.output:
        write_table(arguments.output, rows)
    is_single = rows[entry.unit].nunique() == 1
    intervals = "One split gives no interval." if is_single else "Brackets are 95% intervals."
    work.show(entry.report(rows), f"{entry.reading} {intervals}")
    if arguments.output:
        print(f"Wrote {len(rows):,} rows to {arguments.output}.")

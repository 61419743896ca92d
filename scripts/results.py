"""Compute the named stored runs again, or "all", and then rewrite the scorecard's tables."""

import sys
from importlib import import_module
from pathlib import Path

from benchmarks import pages
from cotrain._utils.checks import check_choice
from cotrain.claims import PAPERS, all_runs
from cotrain.claims.tables import verdict_table
from cotrain.claims.verdicts import INCONCLUSIVE

PARTS = Path(__file__).parents[1] / "chapters" / "scorecard"


def scorecard(paper: str) -> dict[str, str]:
    """The table for a paper's part of the scorecard, under its name in that page."""
    claims, lines, notes = import_module(f"cotrain.claims.{paper}").CLAIMS, [], ""
    for claim, row in zip(claims, verdict_table(claims).itertuples(), strict=True):
        verdict, link = f"**{row.verdict}**", f"{{numref}}`{claim.evidence}`"
        lines.append([verdict, row.measured, row.claim, row.published, row.margin, link])
        if row.verdict == INCONCLUSIVE:
            notes += f"- *{row.claim}.* {claim.settle}\n"
    table = pages.table(["Verdict", "Measured", "Claim", "Published", "Margin", "Shown in"], lines)
    if notes:
        table += f"\n**What would settle the inconclusive rows**\n\n{notes}"
    return {"table": table}


if __name__ == "__main__":
    runs = {run.name: run for run in all_runs()}
    names = list(runs) if sys.argv[1:] == ["all"] else sys.argv[1:]
    for name in names:
        check_choice("The run", name, tuple(runs))
    for name in names:
        runs[name].store()
        print(f"Wrote {runs[name].path}")
    for paper in PAPERS:
        pages.write(scorecard(paper), PARTS / f"{paper}.md")

"""The scorecard follows from the stored runs, and agrees with the chapters."""

import re
from importlib import import_module

import pytest

from benchmarks.pages import filled
from cotrain.claims import PAPERS, judge
from cotrain.claims.tables import verdict_table
from scripts.results import PARTS, scorecard
from tests.test_notebooks import NOTEBOOKS, code_cells

MODULES = {paper: import_module(f"cotrain.claims.{paper}") for paper in PAPERS}
every_paper = pytest.mark.parametrize("paper", PAPERS)


def outputs():
    cells = [cell for path in NOTEBOOKS for cell in code_cells(path)]
    return [(cell, output) for cell in cells for output in cell.outputs]


def numbered_tables():
    return {
        options["name"]: output.data["text/html"]
        for cell, output in outputs()
        if (options := cell.metadata.get("mystnb", {}).get("table")) and "text/html" in output.data
    }


@every_paper
def test_the_page_shows_what_the_stored_runs_give(paper):
    page = (PARTS / f"{paper}.md").read_text(encoding="utf-8")
    assert "% begin table" in page
    assert page == filled(page, scorecard(paper)), "Run python -m scripts.results."


@every_paper
def test_each_row_is_in_the_table_that_it_links_to(paper):
    claims, tables = MODULES[paper].CLAIMS, numbered_tables()
    assert len({claim.name for claim in claims}) == len(claims) > 0
    for claim, row in zip(claims, verdict_table(claims).itertuples(), strict=True):
        assert claim.run in MODULES[paper].RUNS
        lines = [line for line in tables[claim.evidence].split("<tr>") if row.measured in line]
        assert any(f">{row.verdict}<" in line for line in lines), claim.name


def test_few_rows_are_inconclusive_and_each_says_what_would_settle_it():
    found = [
        pair
        for module in MODULES.values()
        for pair in zip(module.CLAIMS, judge(module.CLAIMS)["verdict"], strict=True)
    ]
    assert all(verdict for _, verdict in found)
    still_open = [claim for claim, verdict in found if verdict == "inconclusive"]
    assert len(still_open) <= 6
    assert all(claim.settle for claim in still_open)


def test_the_readme_repeats_the_scorecards_figures():
    readme = " ".join(PARTS.parents[1].joinpath("README.md").read_text(encoding="utf-8").split())
    means = judge(MODULES["cotraining"].CLAIMS)["mean"]
    assert f"co-training reaches {means['default_cotraining']:.1f}%" in readme
    assert f"co-EM reaches {means['default_co_em']:.1f}%" in readme


def test_every_exercise_has_a_difficulty_and_a_solution():
    text = "\n".join(path.read_text(encoding="utf-8") for path in NOTEBOOKS)
    exercises = re.findall(r':::\{exercise\}[^\n]*★\\n",\s*":label: ([\w-]+)', text)
    assert len(exercises) == text.count(":::{exercise}") >= 50
    assert sorted(exercises) == sorted(re.findall(r":::\{solution-start\} ([\w-]+)", text))


def test_every_number_on_the_welcome_page_has_a_row():
    welcome = (PARTS.parent / "welcome.md").read_text(encoding="utf-8")
    quoted = set(re.findall(r"ipynb::(\w+):", welcome))
    assert quoted
    assert quoted <= {claim.name for module in MODULES.values() for claim in module.CLAIMS}

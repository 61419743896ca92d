"""One web page that shows a result. It has no script, and loads nothing."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from sklearn.manifold import TSNE
from sklearn.preprocessing import minmax_scale

from cotrain.advice import Assessment, Filled
from cotrain.advice.problem import Problem
from cotrain.plotting import PALETTE
from cotrain.sheets import Sheet
from cotrain.sheets.output import new_file

_MOST_DOTS, _MOST_ROWS, _MOST_FIELDS, _MOST_COLOURS = 800, 20, 8, 6


def write_report(
    path: Path, title: str, sheet: Sheet, result: Assessment, filled: Filled, verdict: list[str]
) -> None:
    """Write the page. It opens with the ``verdict``, whose last line is the next step."""
    problem, predictions = result.problem, filled.predictions
    firsts = np.flatnonzero(~problem.examples.duplicated())  # each example's first row
    by_doubt = result.probabilities.max(axis=1).round(4).argsort(kind="stable")
    odd, unsure = (firsts[by_doubt[own[by_doubt]]] for own in (problem.unfamiliar, problem.pile))
    labeled = pd.Series(firsts[problem.known], problem.first_rows[problem.known])
    doubts = filled.doubtful["looks like"][:_MOST_ROWS]
    mistakes = result.confusion.stack().sort_values(ascending=False, kind="stable")
    largest = result.shares["mean"].sort_values(ascending=False, kind="stable").index
    features = [name for name in sheet.kinds if name in sheet.data]  # in the file's order
    fields = [*filter(None, [sheet.bag]), *sorted(features, key=lambda n: sheet.kinds[n] != "text")]

    def card(row: int, **more: Any) -> dict[str, Any]:
        cells = {name: sheet.columns[name].iloc[row] for name in fields[:_MOST_FIELDS]}
        return {"place": sheet.places.iloc[row], "cells": cells, **predictions.iloc[row], **more}

    # Escaping is what keeps a user's text from becoming markup.
    pages = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    page = pages.get_template("report.html").render(
        title=title,
        sheet=sheet,
        result=result,
        filled=filled,
        verdict=verdict,
        noun=problem.noun,
        largest=largest,
        colours=dict(zip(largest[:_MOST_COLOURS], PALETTE, strict=False)),
        mistakes=[(*pair, n) for pair, n in mistakes.items() if n and pair[0] != pair[1]],
        curve=None if result.withheld else _curve(result.curve),
        dots=[dot | card(firsts[dot["example"]]) for dot in _dots(problem)],
        odd=[card(row) for row in odd[:_MOST_ROWS]],
        unsure=[card(row) for row in unsure[:_MOST_ROWS]],
        doubts=[card(labeled[row], other=other) for row, other in doubts.items()],
    )
    with new_file(path) as file:
        file.write(page.encode(errors="replace"))


def _curve(curve: pd.DataFrame) -> dict[str, Any]:
    """The learning curve, with places from 0 to 1 on both axes."""
    least, most = 20 * int(curve["low"].min() // 20), 100
    places = ((curve - least) / (most - least)).assign(
        x=curve.index / curve.index.max(), labels=curve.index, score=curve["mean"]
    )
    ticks = {tick: (tick - least) / (most - least) for tick in range(least, most + 1, 20)}
    return {"points": places.to_dict("records"), "ticks": ticks}


def _dots(problem: Problem) -> list[dict[str, Any]]:
    """A sample of the examples on a plane where similar ones lie together; labeled ones last."""
    rows = np.random.default_rng(0).permutation(len(problem.table))
    labeled = rows[problem.known[rows]][: _MOST_DOTS // 2]
    rows = np.concatenate([rows[~problem.known[rows]][: _MOST_DOTS - len(labeled)], labeled])
    plane = TSNE(perplexity=min(30, len(rows) / 4), init="random", max_iter=400, random_state=0)
    places = minmax_scale(plane.fit_transform(problem.prepared.vectors[rows]))
    return [
        {"example": row, "x": x, "y": y, "is_labeled": problem.known[row]}
        for row, (x, y) in zip(rows, places, strict=True)
    ]

"""Names, guesses, class sizes and workbooks: each beside its peer, and at a tenth of its size."""

import io
import tempfile
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
import pandas as pd
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from benchmarks import inputs
from benchmarks.measure import in_turns
from benchmarks.pretrained import PEERS_MODEL, forgetful_encoder
from benchmarks.races import MOST_GROWTH, Suite, race, race_with_accuracy
from benchmarks.sources import dawid_skene
from benchmarks.timings import Row
from cotrain import FewLabelClassifier
from cotrain.advice.assessment import judge
from cotrain.advice.problem import pose
from cotrain.cli import main
from cotrain.datasets import load_ag_news

# Our job, the peers' jobs, and the true classes if the jobs return predictions.
Contest = tuple[Callable[[], Any], dict[str, Callable[[], Any]], NDArray | None]


def _names(n_rows: int, folder: Path) -> Contest:
    from sentence_transformers import SentenceTransformer

    news, peer = load_ag_news(), SentenceTransformer(PEERS_MODEL)
    texts, names = news.data["text"].tolist()[:n_rows], list(news.target_names)

    def ours() -> NDArray:
        encoder, described = forgetful_encoder(folder), dict(enumerate(names))
        model = FewLabelClassifier(encoder=encoder, descriptions=described, random_state=0)
        return model.fit(texts).transduction_

    def nearest_name() -> NDArray:
        return (peer.encode(texts) @ peer.encode(names).T).argmax(axis=1)

    return ours, {"sentence-transformers' nearest name": nearest_name}, news.target[:n_rows]


def _guesses(n_rows: int, _: Path) -> Contest:
    """Three sources answer a fifth of the rows each, and guess at random four times in ten."""
    (X, target), rng, shape = inputs.numbers(n_rows), np.random.default_rng(0), (n_rows, 3)
    answers = np.where(rng.random(shape) < 0.6, target[:, None], rng.integers(4, size=shape))
    answers[rng.random(shape) > 0.2] = -1
    y, is_answered = inputs.few_labels(target, 40), (answers >= 0).any(axis=1)
    table = pd.DataFrame(X).add_prefix("x").join(pd.DataFrame(answers).add_prefix("source "))

    def ours() -> NDArray:
        model = FewLabelClassifier(guesses=list(table.columns[-3:]), random_state=0)
        return model.fit(table, y).transduction_

    def crowd_kit() -> NDArray:
        taught = dawid_skene(answers[is_answered], y[is_answered])
        predicted = LogisticRegression().fit(X[is_answered], taught).predict(X)
        predicted[is_answered] = taught
        return np.where(y < 0, predicted, y)

    return ours, {"crowd-kit and a regression": crowd_kit}, target


def _class_sizes(n_rows: int, _: Path) -> Contest:
    from ppi_py import ppi_mean_ci

    X, target = inputs.numbers(n_rows)
    y = inputs.few_labels(target)

    def ppi() -> None:
        own = FewLabelClassifier(random_state=0).fit(X, y).soft_labels_
        ppi_mean_ci(np.eye(4)[y[y >= 0]], own[y >= 0], own[y < 0], alpha=0.05)

    return lambda: judge(pose(X, y), curve=None).shares, {"ppi-python on our learner": ppi}, None


def _workbook(n_rows: int, folder: Path) -> Contest:
    """Ten columns and the labels. Random suggestions need no fit, so this times the file alone."""
    frame, target = inputs.table(n_rows)
    path, copies = folder / f"{n_rows}.xlsx", (folder / f"{n_rows}-{n}.xlsx" for n in count())
    inputs.partly_labeled(frame.iloc[:, :10], target).to_excel(path, index=False)

    def ours() -> None:
        words = ["suggest", str(path), "--label", "y", "--random", "--output", str(next(copies))]
        with redirect_stdout(io.StringIO()):
            if main(words):
                raise RuntimeError(f"cotrain refused {path}.")

    peer = {"openpyxl's load and save": lambda: openpyxl.load_workbook(path).save(next(copies))}
    return ours, peer, None


def _measure(contest: Callable[[int, Path], Contest], n_rows: int) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        small, (ours, peers, truth) = (contest(n, Path(folder)) for n in (n_rows // 10, n_rows))
        (before,) = in_turns([(small[0], None)], budget=5)
        if truth is None:
            row = race(ours, peers, try_one_thread=False)
        else:
            row = race_with_accuracy(ours, peers, truth)
    return row | {"growth": row["seconds"] / before, "most_growth": MOST_GROWTH}


RACES: Suite = {
    "Names alone, 5,000 news items": partial(_measure, _names, 5000),
    "Guesses and 40 labels, 50,000 rows": partial(_measure, _guesses, 50_000),
    "Class sizes with intervals, 50,000 rows": partial(_measure, _class_sizes, 50_000),
    "A workbook's copy, 50,000 rows": partial(_measure, _workbook, 50_000),
}

"""Rare classes, and ``suggest`` beside random rows and its peers, on ten draws from seed 0.

``python -m benchmarks.accuracy`` prints a Markdown table, and exits with 1 if a target is missed,
as † marks. An argument keeps only the work whose name matches it as a regular expression.
"""

import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import Bunch

from cotrain import FewLabelClassifier, SentenceEncoder
from cotrain._utils.tables import as_documents
from cotrain.claims.fewlabel import BUDGETS, SUGGEST, twenty_intents
from cotrain.datasets import load_ag_news, load_uci
from cotrain.evaluation import interval
from cotrain.experiments import few_labels
from cotrain.features import TableEncoder
from cotrain.learners._parts.committee import logistic_regression

HEADER = ["Work", "Ours, % (95% interval)", "Beside", "Target"]
MISSED = "†"
_TABLE_ROWS = 1500
Line = list[str]


def _line(work: str, ours: pd.Series, beside: dict, least: float, target: str = "") -> Line:
    mean, low, high = interval(ours)
    others = "; ".join(f"{name} {value:.1f}" for name, value in beside.items())
    shown = f"{mean:.1f} ({low:.1f} to {high:.1f}){MISSED * bool(mean < least)}"
    return [work, shown, others, target or f"{least:g}"]


def _by_method(rows: pd.DataFrame, value: str = "accuracy") -> pd.DataFrame:
    return rows.pivot(index="split", columns="method", values=value)


def _sample(data: Any, target: NDArray, most: int) -> Bunch:
    rows = np.random.default_rng(0).permutation(len(target))[:most]
    return Bunch(data=data.iloc[rows], target=np.unique(target[rows], return_inverse=True)[1])


def _word_regression() -> Any:
    regression = logistic_regression(0.1, class_weight="balanced")
    return make_pipeline(FunctionTransformer(as_documents), TfidfVectorizer(), regression)


def rare_classes() -> Iterator[Line]:
    """Balanced accuracy, with 60 labels, where one class is thinned to a tenth of the rows."""
    on_tables = make_pipeline(TableEncoder(), LogisticRegression(class_weight="balanced"))
    for name, data, rare, regression in [
        ("AG News, business", load_ag_news(), 2, _word_regression()),
        ("diabetes", load_uci("diabetes"), 1, on_tables),
        ("kr-vs-kp", load_uci("kr-vs-kp"), 0, on_tables),
        ("wdbc", load_uci("wdbc"), 1, on_tables),
    ]:
        is_rare = data.target == rare
        kept = ~is_rare | (is_rare.cumsum() <= np.sum(~is_rare) // 9)
        thin = _sample(data.data[kept], is_rare[kept], _TABLE_ROWS)
        methods = {"ours": FewLabelClassifier(class_weight="balanced"), "regression": regression}
        rows = few_labels.run_hidden(thin.data, thin.target, methods, 60)
        scores = _by_method(rows, "balanced_accuracy")
        least = scores["regression"].mean()
        beside = {"weighted regression": least}
        yield _line(f"Rare class: {name}", scores["ours"], beside, least, "regression")


def suggest_on_text() -> Iterator[Line]:
    """From the stored rows."""
    for name, rows in SUGGEST.rows().groupby("data"):
        scores = {n: _by_method(own) for n, own in rows.groupby("labels")}
        for n in sorted(scores)[:-1]:
            beside = {f"{size} random": scores[size]["random"].mean() for size in (n, 2 * n)}
            least = beside[f"{2 * n} random"]
            yield _line(f"`suggest`, {name}, {n}", scores[n]["suggest"], beside, least, "2n random")


def _choose_by_peer(name: str, prepared: Any, partly: NDArray, n: int, seed: int) -> NDArray:
    """scikit-activeml on our vectors. A strategy that needs a classifier starts with TypiClust."""
    from skactiveml import pool
    from skactiveml.classifier import SklearnClassifier

    y, arguments = np.where(partly < 0, np.nan, partly), {}
    if name in ("Badge", "Clue"):
        if (partly < 0).all():
            name = "TypiClust"
        else:
            classifier = SklearnClassifier(logistic_regression(0.1))
            arguments = {"clf" if name == "Badge" else "estimator": classifier}
    strategy = getattr(pool, name)(random_state=seed)
    return strategy.query(prepared.vectors, y, batch_size=n, **arguments)


def suggest_against_peers() -> Iterator[Line]:
    """The same learner on each strategy's rows."""
    name = "Banking, 20 intents"
    peers = {p: partial(_choose_by_peer, p) for p in ("TypiClust", "MaxHerding", "Badge", "Clue")}
    theirs = few_labels.run_choice(
        twenty_intents(), BUDGETS[name], peers, encoder=SentenceEncoder(quantized=False)
    )
    ours = SUGGEST.rows().query("data == @name and method == 'suggest'")
    for n, rows in theirs.groupby("labels"):
        beside, own = _by_method(rows).mean(), ours.loc[ours["labels"] == n, "accuracy"]
        yield _line(f"`suggest` and scikit-activeml, {name}, {n}", own, dict(beside), 0, "none")


WORKS: list[Callable[[], Iterator[Line]]] = [
    rare_classes,
    suggest_on_text,
    suggest_against_peers,
]


def main(only: str = "") -> int:
    print(f"| {' | '.join(HEADER)} |\n{'| --- ' * len(HEADER)}|")
    status = 0
    for work in WORKS:
        if re.search(only, work.__name__, re.IGNORECASE):
            for line in work():
                print(f"| {' | '.join(line)} |", flush=True)
                status |= any(MISSED in cell for cell in line)
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

"""The stored runs of ``FewLabelClassifier`` and ``suggest``. They judge no claim of a paper."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
from sklearn.utils import Bunch

from cotrain import SentenceEncoder
from cotrain.claims.runs import Run
from cotrain.datasets import load_ag_news, load_banking77
from cotrain.experiments import few_labels

# The numbers of labels. Each doubles the last, so that n chosen rows can meet 2n random ones.
BUDGETS = {
    "AG News": (10, 20, 40, 80),
    "Banking, 20 intents": (40, 80, 160),
    "Banking, 20 intents, no encoder": (40, 80),
}


def twenty_intents() -> Bunch:
    """Every fourth intent of Banking77, on which a learning curve takes seconds."""
    bank = load_banking77()
    kept = bank.target % 4 == 0
    return Bunch(data=bank.data[kept], target=bank.target[kept] // 4, is_test=bank.is_test[kept])


def _text(seeds: Iterable[int], encoder: Any = None) -> pd.DataFrame:
    encoder, seeds = encoder or SentenceEncoder(quantized=False), list(seeds)
    news = few_labels.run_text(load_ag_news(), encoder, [10], seeds=seeds)
    bank = few_labels.run_text(load_banking77(), encoder, [5, 10], seeds=seeds)
    return pd.concat([news.assign(data="AG News"), bank.assign(data="Banking77")])


def _text_sample() -> pd.DataFrame:
    """The methods that need no encoder, which alone takes most of a minute."""
    methods = ["words", "no encoder"]
    rows = few_labels.run_text(load_ag_news(), None, [10], methods=methods, seeds=[0])
    return rows.assign(data="AG News")


def _choice(
    seeds: Iterable[int], encoder: Any = None, names: Iterable[str] = BUDGETS, n_steps: int = 4
) -> pd.DataFrame:
    encoder, seeds = encoder or SentenceEncoder(quantized=False), list(seeds)
    return pd.concat(
        few_labels.run_choice(
            load_ag_news() if name == "AG News" else twenty_intents(),
            BUDGETS[name][:n_steps],
            encoder=None if name.endswith("no encoder") else encoder,
            seeds=seeds,
        ).assign(data=name)
        for name in names
    )


def _choice_sample() -> pd.DataFrame:
    return _choice([0], names=["Banking, 20 intents, no encoder"], n_steps=1)


_CORPORA = ("ag_news", "banking77", "banking77_test")
TEXT = Run("few-label-text", _text, 10, _CORPORA, _text_sample)
SUGGEST = Run("suggest", _choice, 10, _CORPORA, _choice_sample)
RUNS = [TEXT, SUGGEST]

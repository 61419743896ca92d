"""The sentence encoder, the graph and the whole text learner, against today's libraries.

The peers are imported when they run, since PyTorch takes seconds to load.
"""

import sys
import tempfile
from contextlib import redirect_stdout
from itertools import count
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.semi_supervised import LabelSpreading

from benchmarks import inputs
from benchmarks.races import Suite, race, race_with_accuracy
from benchmarks.timings import Row
from cotrain import FewLabelClassifier, SentenceEncoder
from cotrain.datasets import load_ag_news, load_uci
from cotrain.evaluation import few_label_split
from cotrain.graph import NeighborGraph, spread_labels

PEERS_MODEL = "sentence-transformers/all-MiniLM-L6-v2"  # the weights that our default has as ONNX
_numbers = count()


def forgetful_encoder(folder: str | Path, quantized: bool | None = None) -> SentenceEncoder:
    """An encoder with an empty store of vectors, so that each turn encodes every text again."""
    cache = Path(folder) / str(next(_numbers))
    return SentenceEncoder(quantized=quantized, cache=cache, verbose=False)


def _encoding() -> Row:
    from sentence_transformers import SentenceTransformer

    texts, peer = load_ag_news().data["text"].tolist()[:2000], SentenceTransformer(PEERS_MODEL)
    # The exact file, so that both sides give the same vectors. Neither is timed while it loads.
    SentenceEncoder(quantized=False).transform(texts[:1])
    with tempfile.TemporaryDirectory() as folder:
        return race(
            lambda: forgetful_encoder(folder, quantized=False).transform(texts),
            {"sentence-transformers": lambda: peer.encode(texts)},
            2,
            try_one_thread=False,
        )


def setfit_predictions(
    name: str, labeled: NDArray, labels: NDArray, others: NDArray, seed: int = 42
) -> NDArray:
    """Fine-tune a model on the labeled texts with SetFit's defaults, and classify the others."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    model = SetFitModel.from_pretrained(name)
    rows = Dataset.from_dict({"text": labeled.tolist(), "label": labels.tolist()})
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        settings = TrainingArguments(
            output_dir=folder,
            save_strategy="no",
            report_to="none",
            show_progress_bar=False,
            seed=seed,
        )
        Trainer(model, settings, rows).train()
    return np.asarray(model.predict(others.tolist()))


def _news() -> Row:
    from setfit import SetFitModel

    news = load_ag_news()
    texts, target = news.data["text"].to_numpy(), news.target
    split = few_label_split(target, dict.fromkeys(range(4), 10), random_state=0)
    SetFitModel.from_pretrained(PEERS_MODEL)  # so that no download is timed
    SentenceEncoder().transform(texts[:1])

    def ours() -> NDArray:
        model = FewLabelClassifier(encoder=forgetful_encoder(folder), random_state=0)
        model.fit(texts[split.train], split.training_labels(target))
        return np.r_[model.transduction_[len(split.labeled) :], model.predict(texts[split.test])]

    def setfit() -> NDArray:
        known = split.labeled
        return setfit_predictions(PEERS_MODEL, texts[known], target[known], texts[hidden])

    hidden = np.r_[split.unlabeled, split.test]
    with tempfile.TemporaryDirectory() as folder:
        return race_with_accuracy(ours, {"SetFit": setfit}, target[hidden], 12, least_accuracy=88)


def _graph(X: NDArray, target: NDArray, n_labeled: int) -> Row:
    import graphlearning

    y, labeled = inputs.few_labels(target, n_labeled), np.arange(n_labeled)

    def ours() -> NDArray:
        soft_labels = y[:, None] == np.unique(target)
        return spread_labels(NeighborGraph(X).weights, soft_labels).argmax(axis=1)

    def scikit_learn() -> NDArray:
        model = LabelSpreading("knn", n_neighbors=10, alpha=0.95, n_jobs=-1)
        return model.fit(X, y).transduction_

    def laplace() -> NDArray:
        model = graphlearning.ssl.laplace(graphlearning.weightmatrix.knn(X, 10))
        return model.fit_predict(labeled, target[labeled])

    peers = {"LabelSpreading": scikit_learn, "graphlearning": laplace}
    return race_with_accuracy(ours, peers, target, 2)


def _letter_graph() -> Row:
    letter = load_uci("letter")
    return _graph(letter.data.to_numpy(dtype=float), letter.target, 260)


RACES: Suite = {
    "AG News, from 7,600 texts and 40 labels to predictions": _news,
    "`SentenceEncoder`, 2,000 news items": _encoding,
    "The graph step, letter's 20,000 rows": _letter_graph,
    "The graph step, 20,000 generated vectors": lambda: _graph(*inputs.vectors(20_000), 200),
}

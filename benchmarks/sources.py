"""What class names, a language model's answers and rules are worth, with the peers beside them.

The rows go to data/results/sources.csv, which chapter 17 reads. Name some of the parts to measure
only those again; with --show, nothing is measured. The learner has its defaults throughout, and a
row with a true label is never scored.
"""

import argparse
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from platformdirs import user_cache_path

from benchmarks import testbed
from benchmarks.encoders import timed
from benchmarks.pretrained import PEERS_MODEL, setfit_predictions
from cotrain import FewLabelClassifier, SentenceEncoder
from cotrain.datasets.archives import read_corpus
from cotrain.datasets.bundled import DATA_FOLDER
from cotrain.datasets.corpora import plain_file
from cotrain.learners._parts.committee import logistic_regression

PATH = DATA_FOLDER / "results" / "sources.csv"
SEEDS = range(5)
NAMED = ("AG News", "Banking", "CLINC", "SST-2", "Subjectivity", "TREC", "Emotion")
TREC_NAMES = "abbreviation, description or definition, entity or thing, person, location, number"
# Each task of scripts/model_answers.py, and its corpus.
TASKS = {
    "ag_news": "AG News",
    "ag_news reworded": "AG News",
    "sst2": "SST-2",
    "subjectivity": "Subjectivity",
    "emotion": "Emotion",
}
RULES = plain_file(
    "trec-rules.txt",
    "awasthiabhijeet/Learning-From-Rules/217c2d3b0cdaec1b22bc498c4cd17c5262b3fd13/data/TREC/rule.txt",
    "cfca36ebaaef9f0badb734f963c73c5c3d9f4c7be8d97016b427d1c5f52fb853",
)
REWORDED = ["politics", "sports", "business", "technology"]
ENCODER = SentenceEncoder(
    quantized=False, cache=user_cache_path("cotrain") / "sources", verbose=False
)
Learner = partial(FewLabelClassifier, encoder=ENCODER, random_state=0)
Rows = Iterator[dict[str, Any]]


def names_of(corpus: str, data: Any) -> list[str]:
    """The corpus's own names, untuned. TREC's are abbreviations, and are written out."""
    names = TREC_NAMES.split(", ") if corpus == "TREC" else data.target_names
    return [name.replace("_", " ") for name in names]


def classify(X: Any, y: NDArray | None = None, **options: Any) -> NDArray:
    return Learner(**options).fit(X, y).soft_labels_.argmax(axis=1)


def scored(predictions: dict[str, NDArray], truth: NDArray, rows: NDArray, **key: Any) -> Rows:
    for method, own in predictions.items():
        yield {**key, "method": method, "accuracy": 100 * np.mean(own[rows] == truth[rows])}


def names() -> Rows:
    """Names alone, two labels a class, and both."""
    for corpus in NAMED:
        for work, uneven in [("even pile", False), ("uneven pile", True)]:
            for seed in SEEDS:
                pile = testbed.pile(corpus, seed, uneven=uneven)
                X, truth, texts = Learner().prepare(pile.data), pile.target, names_of(corpus, pile)
                y = testbed.label_at_random(truth, seed, 2 * len(texts))
                described = dict(enumerate(texts))
                predictions = {
                    "nearest name": (X.meaning @ ENCODER.transform(texts).T).argmax(axis=1),
                    "names": classify(X, descriptions=described),
                    "labels": classify(X, y),
                    "names and labels": classify(X, y, descriptions=described),
                }
                yield from scored(predictions, truth, y < 0, work=work, corpus=corpus, seed=seed)


def model_answers(task: str, data: Any) -> NDArray:
    """The class that the model gave each row that it saw, or -1 if it named none."""
    stored = pd.read_csv(DATA_FOLDER / "model_answers.csv").query("task == @task")
    choices = pd.Index(REWORDED if "reworded" in task else data.target_names).str.lower()
    answers = stored.set_index("row")["answer"][data.data.index[: len(stored)]].str.lower()
    return choices.get_indexer(answers.replace("science/tech", choices[-1]))  # plainly meant


def dawid_skene(answers: NDArray, y: NDArray) -> NDArray:
    from crowdkit.aggregation import DawidSkene

    tasks, workers = np.nonzero(answers >= 0)
    votes = pd.DataFrame({"task": tasks, "worker": workers, "label": answers[tasks, workers]})
    gold = pd.Series(y)[y >= 0].rename_axis("task")
    return DawidSkene(100).fit_predict(votes, gold).sort_index().to_numpy()


def every_row() -> Rows:
    """The pile is the rows that the model saw. Dawid–Skene has it and the learner as workers."""
    for task, corpus in TASKS.items():
        data = testbed.corpus(corpus)
        answers = model_answers(task, data)
        texts, truth = data.data[: len(answers)], data.target[: len(answers)]
        plain = Learner().prepare(texts)
        for seed in SEEDS[:3]:
            y = testbed.label_at_random(truth, seed)
            noise = np.random.default_rng([seed, 1]).integers(truth.max() + 1, size=len(y))
            predictions = {"model": answers, "labels": classify(plain, y)}
            predictions["Dawid–Skene"] = dawid_skene(np.c_[answers, predictions["labels"]], y)
            for name, columns in {
                "guesses": {"model": answers},
                "guesses, a copy": {"model": answers, "copy": answers},
                "guesses, noise": {"model": answers, "noise": noise},
                "noise": {"noise": noise},
            }.items():
                X = Learner(guesses=list(columns)).prepare(texts.assign(**columns))
                predictions[f"{name} and labels"] = classify(X, y)
                if name != "noise":
                    predictions[name] = classify(X)
            yield from scored(predictions, truth, y < 0, work="every row", corpus=task, seed=seed)


def some_rows() -> Rows:
    """In a pile of 2,000, half of the model's answers are given, and the other half scored."""
    for task, corpus in TASKS.items():
        data = testbed.corpus(corpus)
        texts, truth = data.data[: testbed.TEXT_ROWS], data.target[: testbed.TEXT_ROWS]
        seen = model_answers(task, data)
        answers = np.r_[seen, np.full(len(truth) - len(seen), -1)]
        plain, described = Learner().prepare(texts), dict(enumerate(names_of(corpus, data)))
        for seed in SEEDS:
            y = testbed.label_at_random(truth, seed)
            hidden = np.random.default_rng([seed, 1]).permutation(len(seen))[: len(seen) // 2]
            is_hidden = np.isin(np.arange(len(y)), hidden)
            X = Learner(guesses="model").prepare(
                texts.assign(model=np.where(is_hidden, -1, answers))
            )
            predictions = {
                "model": answers,
                "names": classify(plain, descriptions=described),
                "guesses": classify(X),
                "labels": classify(plain, y),
                "all three": classify(X, y, descriptions=described),
                "true guesses": classify(plain, np.where(is_hidden | (answers < 0), -1, truth)),
            }
            key = {"work": "some rows", "corpus": task, "seed": seed}
            yield from scored(predictions, truth, is_hidden & (y < 0), **key)


def rules() -> Rows:
    """The 68 rules of Awasthi and others. A regression on the encoder learns from each peer."""
    from snorkel.labeling.model import LabelModel, MajorityLabelVoter

    content = read_corpus(RULES)[RULES.archive].decode("latin-1")
    lines = [line.split("\t") for line in content.splitlines()]
    for seed in SEEDS:
        pile = testbed.pile("TREC", seed)
        truth, starts = pile.target, [name[:3] for name in pile.target_names]
        votes = np.array(
            [
                [starts.index(own[0][:3]) if re.search(own[1], text) else -1 for own in lines]
                for text in pile.data["text"].str.lower()
            ]
        )
        columns = pd.DataFrame(votes, pile.data.index).add_prefix("rule ")
        X = Learner(guesses=list(columns)).prepare(pile.data.join(columns))
        y = testbed.label_at_random(truth, seed, len(lines))
        predictions, vectors = {"labels": classify(pile.data, y)}, np.asarray(X.meaning)
        for suffix, own in {"": np.full(len(y), -1), " and labels": y}.items():
            predictions[f"rules{suffix}"] = classify(X, own)
            snorkel = LabelModel(len(starts), verbose=False)
            shown = own[own >= 0] if suffix else None  # they tell it the classes' shares
            snorkel.fit(votes, shown, n_epochs=500, seed=seed, progress_bar=False)
            for name, model in {
                "Snorkel": snorkel,
                "vote": MajorityLabelVoter(len(starts)),
            }.items():
                taught = np.where(own >= 0, own, model.predict(votes, tie_break_policy="abstain"))
                pupil = logistic_regression(0.1, class_weight="balanced")
                pupil.fit(vectors[taught >= 0], taught[taught >= 0])
                predictions[name + suffix] = pupil.predict(vectors)
        yield from scored(predictions, truth, y < 0, work="rules", corpus="TREC", seed=seed)


def zero_shot() -> Rows:
    """One pile of news, timed from texts to answers. bart-large-mnli is only timed, on 12 items."""
    from transformers import pipeline

    pile = testbed.pile("AG News", 0)
    texts, own = pile.data["text"].to_numpy(), pile.target_names
    y = np.repeat(np.arange(len(own)), 8)  # SetFit's recipe has eight copies of each name
    examples = np.array([f"This sentence is {own[number]}" for number in y])
    fresh = SentenceEncoder(verbose=False)
    fresh.transform(["This loads the model."])
    key = {"work": "zero-shot", "corpus": "AG News", "seed": 0}
    for method, job in {
        "names": partial(classify, texts, descriptions=dict(enumerate(own)), encoder=fresh),
        "SetFit": partial(setfit_predictions, PEERS_MODEL, examples, y, texts),
    }.items():
        predicted, times = timed(job)
        accuracy, each = 100 * np.mean(predicted == pile.target), times["cpu_seconds"] / len(texts)
        yield {**key, "method": method, "accuracy": accuracy, "ms_a_row": 1000 * each}
    bart = pipeline("zero-shot-classification", "facebook/bart-large-mnli")
    bart("This loads the model.", own[:1])
    seconds = timed(partial(bart, texts[:12].tolist(), own))[1]["cpu_seconds"]
    yield {**key, "method": "bart-large-mnli", "ms_a_row": 1000 * seconds / 12}


PARTS = {part.__name__: part for part in (every_row, some_rows, rules, names, zero_shot)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    user_cache_path("cotrain", ensure_exists=True)
    for name in [] if arguments.show else arguments.parts or PARTS:
        rows = pd.DataFrame(PARTS[name]())
        if PATH.exists():
            stored = pd.read_csv(PATH)
            rows = pd.concat([stored[~stored["work"].isin(rows["work"])], rows])
        rows = rows.reindex(columns=["work", "corpus", "method", "seed", "accuracy", "ms_a_row"])
        rows.round(2).to_csv(PATH, index=False, lineterminator="\n")
    for work, rows in pd.read_csv(PATH).groupby("work"):
        for value in ("accuracy", "ms_a_row"):
            if len(means := rows.pivot_table(value, "method", "corpus", sort=False)):
                print(f"\n{work}: {value}\n{means.round(1).to_string()}")


if __name__ == "__main__":
    main()

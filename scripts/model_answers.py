"""Ask flan-t5-base for the class of some texts, and store its answers by row number.

It needs PyTorch and transformers, downloads 1 GB, and takes a few minutes on one core:

    python -m scripts.model_answers
"""

import time
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from benchmarks.sentences import load_sentences
from cotrain.datasets import load_ag_news

MODEL = "google/flan-t5-base"
STORED = Path(__file__).parents[1] / "data" / "model_answers.csv"
# For each task: how many rows, the question, and the choices in the order of the corpus's classes.
TASKS = {
    "ag_news": (800, "What is this news item about?", "World, Sports, Business, Sci/Tech"),
    "ag_news reworded": (800, "What is the topic?", "politics, sports, business, technology"),
    "emotion": (500, "Which emotion does this tweet show?", "anger, joy, optimism, sadness"),
    "sst2": (500, "Is this film review negative or positive?", "negative, positive"),
    "subjectivity": (500, "Is this sentence subjective or objective?", "subjective, objective"),
}
BATCH = 16


def main() -> None:
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForSeq2SeqLM.from_pretrained(MODEL, dtype=torch.bfloat16)
    parts = []
    for task, (n_rows, question, choices) in TASKS.items():
        texts = (load_ag_news() if "ag_news" in task else load_sentences(task)).data["text"]
        texts = texts.iloc[np.random.default_rng(0).permutation(len(texts))[:n_rows]]
        texts = texts.sort_values(key=lambda own: own.str.len(), kind="stable")  # less padding
        options = "".join(f"\n- {choice}" for choice in choices.split(", "))
        prompts = [f"{text}\n\n{question}\nOPTIONS:{options}" for text in texts]
        answers, start = [], time.process_time()
        for first in range(0, n_rows, BATCH):
            batch = tokenizer(prompts[first : first + BATCH], padding=True, return_tensors="pt")
            tokens = model.generate(**batch, max_new_tokens=6, do_sample=False)
            answers += tokenizer.batch_decode(tokens, skip_special_tokens=True)
        ms = round(1000 * (time.process_time() - start) / n_rows)
        part = pd.DataFrame({"task": task, "row": texts.index, "answer": answers, "ms": ms})
        # The model sometimes answers with a piece of the text, which must not be stored.
        part.loc[part.groupby("answer").transform("size") < 5, "answer"] = "(other)"
        parts.append(part.sort_values("row"))
    pd.concat(parts).to_csv(STORED, index=False, lineterminator="\n")


if __name__ == "__main__":
    main()

"""How good the labels are that the commands write, on cases with known answers."""

import re
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import pandas as pd
import pytest

from cotrain.cli import main
from cotrain.datasets import load_ag_news, load_newsgroups
from cotrain.evaluation import draw_labels
from tests.conftest import require_corpus

pytestmark = pytest.mark.slow


@pytest.fixture(params=[500, 501, 502])
def seed(request):
    return request.param


@pytest.fixture
def written(capsys, tmp_path):
    """Run a command on a table; return what it prints, and the unlabeled rows with their truth."""

    def run(command, table, truth, is_labeled, *options):
        given, output = str(tmp_path / "given.csv"), str(tmp_path / "output.csv")
        Path(output).unlink(missing_ok=True)
        table.assign(label=np.where(is_labeled, truth, "")).to_csv(given, index=False)
        arguments = [command, given, "--label", "label", "--output", output, "--quiet", *options]
        assert main(arguments) == 0
        printed = " ".join(capsys.readouterr().out.split())
        return printed, pd.read_csv(output).assign(truth=truth)[~is_labeled]

    return run


UNDER_HALF = pytest.mark.xfail(reason="the likeliest class is the rare one in under half its rows")


@pytest.mark.parametrize("options", [["--balanced"], pytest.param([], marks=UNDER_HALF)])
def test_most_rows_of_a_rare_class_are_found(written, seed, options):
    require_corpus("ag_news")
    news = load_ag_news()
    truth = np.where(np.array(news.target_names)[news.target] == "Business", "business", "other")
    pile = draw_labels(truth, per_class={"business": 150, "other": 1050}, random_state=seed)
    is_labeled = draw_labels(truth[pile], per_class={"business": 6, "other": 44}, random_state=seed)
    _, rows = written("predict", news.data[pile], truth[pile], is_labeled, *options)
    assert np.mean(rows.query("truth == 'business'")["predicted_label"] == "business") > 0.5


def test_posts_that_are_not_in_english_get_their_topic_and_a_confidence_to_match(written, seed):
    require_corpus("newsgroups")
    news = load_newsgroups(["comp.graphics", "rec.sport.hockey", "sci.med", "talk.politics.guns"])
    # An empty post with no label would be a blank line of the file, and no row.
    filled = np.flatnonzero(news.data.iloc[:, 0].str.strip() != "")
    pile = filled[draw_labels(news.target[filled], 580, random_state=seed)]
    # In other letters, no word is left that anything could know to be English.
    cipher = str.maketrans(ascii_lowercase, "äбцдефгхийклмнöпщрßтüвшжыз")
    posts = news.data.iloc[pile, 0].str.lower().str.translate(cipher).to_frame("text")
    truth = np.array(news.target_names)[news.target[pile]]
    _, rows = written("predict", posts, truth, draw_labels(truth, 40, random_state=seed))
    accuracy = np.mean(rows["predicted_label"] == rows["truth"])
    assert accuracy >= 0.8
    assert rows["confidence_label"].mean() == pytest.approx(accuracy, abs=0.1)


def test_the_interval_for_grouped_rows_covers_the_hidden_rows(written):
    holds, confidences = [], []
    for seed in range(500, 510):
        # Generated: the rows of a batch are alike, and its label has nothing to do with them.
        rng, batch = np.random.default_rng(seed), np.arange(1200) // 20
        table = pd.DataFrame(rng.normal(size=(60, 6))[batch] + 0.3 * rng.normal(size=(1200, 6)))
        table = table.add_prefix("m").assign(batch=[f"B{number:02}" for number in batch])
        truth = rng.permutation(np.resize(["good", "faulty"], 60))[batch]
        printed, rows = written("predict", table, truth, batch < 16)
        assert "'batch' splits" in printed
        confidences.append(rows["confidence_label"].mean())
        if stated := re.search(r"Of the predictions .*?between (\d+) and (\d+)", printed):
            accuracy = 100 * np.mean(rows["predicted_label"] == rows["truth"])
            holds.append(int(stated[1]) <= accuracy <= int(stated[2]))
    # Of ten 95% intervals, one may miss. So few groups may also be refused as unlike the others.
    assert holds.count(False) <= 1
    assert len(holds) >= 5
    assert np.mean(confidences) < 0.75

import subprocess
import sys
from importlib.util import find_spec
from itertools import product

import numpy as np
import pandas as pd
import pytest

from cotrain.claims import all_experiments
from cotrain.cli import main
from cotrain.datasets import UCI_NAMES
from cotrain.experiments import feature_transforms

EXPERIMENTS = all_experiments()


@pytest.fixture
def cotrain(capsys, tmp_path, monkeypatch):
    """Run a command in an empty folder; return its status, its output and its errors."""
    monkeypatch.chdir(tmp_path)
    return lambda line: (main(line.split()), *capsys.readouterr())


@pytest.fixture
def table(documents):
    labels = np.where(documents.y < 0, "", np.array(["ham", "spam"])[documents.target])
    return documents.data.assign(row=range(300), kind=labels)[:100]


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "cotrain", "compare", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--scheduler ADDRESS" in result.stdout
    assert "cotrain.cli.options" in result.stderr
    assert "numpy" not in result.stderr


def test_running_out_of_memory_is_one_line(cotrain, monkeypatch):
    monkeypatch.setattr(
        "cotrain.cli.table.read_sheet", lambda *_, **__: np.empty(2**60, dtype=bool)
    )
    status, _, err = cotrain("compare mail.csv --label kind")
    assert status == 1
    assert err == "cotrain: ran out of memory. Try --jobs 1, or fewer rows or columns.\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("compare absent.csv --label kind", "absent.csv: No such file"),
        ("compare mail.xlsx --label kind", "mail.xlsx: No such file"),
        ("compare mail.csv --label topic", "No column is named 'topic'"),
        ("compare mail.csv --label kind --unlabeled ham", "Too few labels"),
        ("compare mail.csv --label kind --report page.csv", "name it page.html"),
        ("compare mail.csv --label kind --report a.html --output a.html", "different files"),
        ("compare mail.csv --label kind --encoder --category page,links", "column of text"),
        ("predict mail.csv --label kind --output new.ods", "cannot be written"),
        ("predict mail.csv --label kind --output new.csv --new absent.csv", "No such file"),
        ("suggest mail.csv --label kind --output mail.csv", "never overwritten"),
        ("suggest - --label kind", "--output"),
        ("compare mail.csv --label kind --output mail.csv", "never overwritten"),
        ("compare mail.csv --label kind --output nowhere/new.csv", "no folder nowhere"),
        ("reproduce musk --output mail.csv", "never overwritten"),
        ("reproduce moon", "must be one of 'web-pages'"),
        ("reproduce musk --data corel", "must be one of 'musk1'"),
        pytest.param(
            "book mail.csv",
            "is a file",
            marks=pytest.mark.skipif(not find_spec("sphinx"), reason="needs the extra book"),
        ),
    ],
)
def test_errors_are_one_plain_line_and_change_nothing(cotrain, table, tmp_path, line, message):
    content = table[20:].to_csv(index=False).encode()
    (tmp_path / "mail.csv").write_bytes(content)
    status, _, err = cotrain(line)
    assert status == 1
    assert err.splitlines()[-1].startswith("cotrain: ")
    assert message in err.splitlines()[-1]
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [content]


def test_reproduce_lists_its_experiments(cotrain):
    status, out, _ = cotrain("reproduce")
    assert status == 0
    assert [line.split()[0] for line in out.splitlines() if line[0] != " "] == list(EXPERIMENTS)


def test_reproduce_prints_the_mean_of_the_rows_that_it_writes(cotrain, tmp_path):
    status, out, _ = cotrain("reproduce tri-training --data vote --repeats 2 --jobs 1 --output r")
    rows = pd.read_csv(tmp_path / "r").query("method == 'tri-training'")
    assert (status, len(rows)) == (0, 2)
    assert f"tri-training 5.5 {rows['error'].mean():.1f} (" in " ".join(out.split())


def test_reproduce_sets_each_published_web_page_error_in_its_row(cotrain, webkb):
    _, out, _ = cotrain("reproduce web-pages --repeats 1 --jobs 1")
    assert "nan" not in out
    assert "links labels alone 12.4" in " ".join(out.split())


def test_a_mean_over_twelve_tables_is_not_set_beside_fewer():
    keys = product(UCI_NAMES, [80], range(2), feature_transforms.PAPER_METHODS)
    rows = pd.DataFrame(keys, columns=["dataset", "unlabeled", "seed", "method"])
    rows = rows.assign(accuracy=np.where(rows["dataset"] == "vote", 82, 70))
    # Tables count alike, however many folds they have, and whether or not a draw lacks one.
    rows = pd.concat([rows, rows.query("dataset == 'vote'")]).query(
        "dataset != 'letter' or seed == 0"
    )
    report = EXPERIMENTS["feature-transforms"].report
    row = report(rows).loc["all twelve", 80, "Tri-TMC"]
    assert (row["published"], row["measured"]) == ("rank 1, 77.95", "71.0 (71.0 to 71.0)")
    assert set(report(rows.query("dataset == 'vote'"))["published"]) == {""}

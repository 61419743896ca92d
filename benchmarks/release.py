"""Today's code against the last release, so that no new feature makes users wait longer."""

import io
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import inputs
from benchmarks.commands import COTRAIN
from benchmarks.measure import run_process
from benchmarks.races import Suite, race
from benchmarks.timings import Row
from cotrain.datasets import load_ag_news

CLONE, RELEASE = Path(__file__).parents[1], "2077c76"
_FIT = """
import time
from benchmarks import inputs
from cotrain import FewLabelClassifier
X, target = inputs.{make}({n_rows})
FewLabelClassifier().fit(X[:300], inputs.few_labels(target[:300]))  # imports what a fit needs
start = time.perf_counter()
FewLabelClassifier(random_state=0).fit(X, inputs.few_labels(target))
print(time.perf_counter() - start)
"""


@contextmanager
def _released() -> Iterator[Path]:
    """A folder with the release. Python takes the package from the folder that it runs in."""
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=CLONE)
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as old:
        old.extractall(folder, filter="data")
        run_process(sys.executable, "-m", "compileall", "cotrain", folder=Path(folder))
        yield Path(folder)


def _fit(make: str, n_rows: int) -> Row:
    job = partial(run_process, sys.executable, "-c", _FIT.format(make=make, n_rows=n_rows))
    with _released() as old:
        n_turns = 3 if n_rows <= 2000 else 1
        turns = [[float(job(folder=own)) for own in (CLONE, old)] for _ in range(n_turns)]
    ours, theirs = map(min, zip(*turns, strict=True))
    return {"seconds": ours, "peer": RELEASE, "peer_seconds": theirs, "least_ratio": 1}


def _compare(make: Callable[[int], Any], n_rows: int) -> Row:
    with _released() as old:
        inputs.partly_labeled(*make(n_rows)).to_csv(path := old / "table.csv", index=False)
        job = partial(run_process, *COTRAIN, "compare", path, "--label", "y")
        earlier = {RELEASE: partial(job, folder=old)}
        return race(partial(job, folder=CLONE), earlier, 2, try_one_thread=False)


def _news(n_rows: int) -> Any:
    news = load_ag_news()
    return news.data[:n_rows], news.target[:n_rows]


RACES: Suite = {
    **{
        f"`fit`, {n:,} rows of {make}": partial(_fit, make, n)
        for n in (2000, 100_000)
        for make in ("numbers", "vectors", "texts")
    },
    "`compare`, 2,000 news items": partial(_compare, _news, 2000),
    "`compare`, 20,000 rows of numbers": partial(_compare, inputs.numbers, 20_000),
}

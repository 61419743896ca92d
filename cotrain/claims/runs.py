"""Long runs, whose rows are stored so that a reader need not wait for them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from cotrain.datasets import load_webkb
from cotrain.datasets.bundled import DATA_FOLDER

# Seeds below this have been reported on, and those from 1000 are for choosing defaults.
FRESH_SEED = 600


@dataclass(frozen=True)
class Run:
    """An experiment with all of its settings and its number of draws fixed.

    Attributes
    ----------
    name : str
        Its rows are stored in ``data/results/NAME.csv.gz``.
    compute : callable
        Takes a range of seeds, and returns the experiment's tidy rows. It may also take data, by
        keyword, to use in place of its own.
    draws : int
        The stored rows are those of so many seeds, from ``first_seed`` on.
    needs : tuple of str
        What computing takes beyond the package: corpora such as ``"webkb"``, or ``"java"``.
    sample : callable, optional
        Computes a few of the rows, for the tests. By default they compute the first draw.
    first_seed : int
        A method that was changed after its run is scored on seeds that no run has used.
    """

    name: str
    compute: Callable[..., pd.DataFrame]
    draws: int
    needs: tuple[str, ...] = ()
    sample: Callable[[], pd.DataFrame] | None = None
    first_seed: int = 0

    @property
    def path(self) -> Path:
        return DATA_FOLDER / "results" / f"{self.name}.csv.gz"

    def rows(self, draws: int | None = None, **data: Any) -> pd.DataFrame:
        """The stored rows or, given a number of ``draws``, as many computed now on ``data``."""
        if draws is None:
            return pd.read_csv(self.path)
        return self.compute(range(self.first_seed, self.first_seed + draws), **data)

    def store(self) -> None:
        """Compute every draw, and write the rows. The same rows give the same bytes."""
        rows = self.rows(self.draws).round(4)
        self.path.parent.mkdir(exist_ok=True)
        compression = {"method": "gzip", "mtime": 0}
        rows.to_csv(self.path, index=False, lineterminator="\n", compression=compression)


def on_web_pages(run: Callable, seeds: range, web: Any = None, **settings: Any) -> pd.DataFrame:
    """An experiment's ``run`` on WebKB, or on the pages ``web`` in its place."""
    return run(web or load_webkb(), seeds=seeds, **settings)

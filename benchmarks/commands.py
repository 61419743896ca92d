"""The commands, each as a whole process."""

import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import inputs
from benchmarks.measure import process_cost
from benchmarks.races import Suite
from benchmarks.timings import Row

COTRAIN = sys.executable, "-m", "cotrain"


def _wait(command: str, n_rows: int, **limits: float) -> Row:
    costs = []
    with tempfile.TemporaryDirectory() as folder:
        inputs.partly_labeled(*inputs.table(n_rows)).to_csv(f"{folder}/table.csv", index=False)
        for turn in range(3 if n_rows <= 20_000 else 1):
            words = f"{folder}/table.csv", "--label", "y", "--output", Path(folder, f"{turn}.csv")
            costs.append(process_cost(*COTRAIN, command, *words))
    seconds, memory = min(costs)
    return {"seconds": seconds, "bytes": memory, **limits}


_LIMITS: dict[tuple[str, int], dict[str, float]] = {
    ("suggest", 2000): {"most_seconds": 3},
    ("predict", 2000): {"most_seconds": 3},
    ("predict", 500_000): {"most_seconds": 60, "most_bytes": 3e9},
}
WAITS: Suite = {
    f"`{command}`, {n:,} rows": partial(_wait, command, n, **_LIMITS.get((command, n), {}))
    for n in (2000, 20_000, 500_000)
    for command in ("suggest", "predict", "compare")
}

"""Timing one piece of work: against its peers, or against a tenth of its size."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from benchmarks.measure import Job, in_turns, peak_bytes
from benchmarks.timings import Row

Suite = Mapping[str, Callable[[], Row]]
MOST_GROWTH = 12


def race(
    ours: Job, peers: Mapping[str, Job], least_ratio: float = 0, *, try_one_thread: bool = True
) -> Row:
    """Our call against the fastest peer, which may use one BLAS thread if that suits it better."""
    threads = (1, None) if try_one_thread else (None,)
    rivals = [(name, n_threads) for name in peers for n_threads in threads]
    seconds, *theirs = in_turns([(ours, None), *((peers[name], n) for name, n in rivals)])
    best, peer = min(zip(theirs, (name for name, _ in rivals), strict=True))
    return {"seconds": seconds, "peer": peer, "peer_seconds": best, "least_ratio": least_ratio}


def race_with_accuracy(
    ours: Callable[[], NDArray],
    peers: Mapping[str, Callable[[], NDArray]],
    truth: NDArray,
    least_ratio: float = 0,
    least_accuracy: float = 0,
) -> Row:
    """A race of predictions, in which we must also be at least as accurate as every peer."""
    accuracy: dict[str, float] = {}

    def scored(name: str, predict: Callable[[], NDArray]) -> Job:
        return lambda: accuracy.update({name: 100 * np.mean(predict() == truth)})

    rivals = {name: scored(name, predict) for name, predict in peers.items()}
    row = race(scored("ours", ours), rivals, least_ratio, try_one_thread=False)
    row |= {"accuracy": accuracy.pop("ours"), "peer_accuracy": accuracy[row["peer"]]}
    return row | {"least_accuracy": max(least_accuracy, *accuracy.values())}


def scale(job_for: Callable[[int], Job], n_rows: int, **limits: float) -> Row:
    """A call's time and memory on ``n_rows``, and its time against that on a tenth of them."""
    small, large = job_for(n_rows // 10), job_for(n_rows)
    before, after = in_turns([(small, None), (large, None)])
    growth = {"growth": after / before, "most_growth": MOST_GROWTH}
    return {"seconds": after, "bytes": peak_bytes(large), **growth, **limits}

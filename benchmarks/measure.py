"""The time and memory of one call."""

import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

from threadpoolctl import threadpool_limits

Job = Callable[[], object]
_BURST_SECONDS = 0.1


def burst_seconds(job: Job, n_threads: int | None = None) -> float:
    """The quickest of as many runs as fit in a moment, with BLAS kept to ``n_threads``."""
    times: list[float] = []
    with threadpool_limits(n_threads, user_api="blas"), warnings.catch_warnings(action="ignore"):
        while sum(times) < _BURST_SECONDS:
            start = time.perf_counter()
            job()
            times.append(time.perf_counter() - start)
    return min(times)


def in_turns(entries: Sequence[tuple[Job, int | None]], budget: float = 20) -> list[float]:
    """Each job's best time in one to five turns, as ``budget`` seconds allow.

    A shared machine's speed drifts by the second. Taking turns lets that hit all jobs alike.
    """
    turns: list[list[float]] = []
    end = time.perf_counter() + budget
    while not turns or (len(turns) < 5 and time.perf_counter() < end):
        turns.append([burst_seconds(*entry) for entry in entries])
    return [min(times) for times in zip(*turns, strict=True)]


def peak_bytes(job: Job) -> int:
    """The most memory that ``job`` holds at once, in compiled code too, beyond its input."""
    import memray  # here, so that the tests can read the other benchmarks without it

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "allocations"
        with memray.Tracker(path, file_format=memray.FileFormat.AGGREGATED_ALLOCATIONS):
            job()
        return memray.FileReader(path).metadata.peak_memory


def run_process(*command: object, folder: Path | None = None) -> str:
    """Run a command, and return what it prints."""
    words = list(map(str, command))
    return subprocess.run(
        words, check=True, capture_output=True, encoding="utf-8", cwd=folder
    ).stdout


def process_cost(*command: object) -> tuple[float, int]:
    """A command's seconds, and the peak memory of its largest process with Python included."""
    # A child starts with its parent's peak, so a small process has to stand in between.
    program = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    seconds, peak = run_process(sys.executable, "-c", program, *command).split()[-2:]
    return float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024)

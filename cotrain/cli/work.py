"""What the long-running commands share: where the work runs, and how results are printed."""

import argparse
import os
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from joblib import parallel_config
from platformdirs import user_cache_dir

from cotrain._utils.parallel import progress, thread_controller
from cotrain.cluster import on_cluster
from cotrain.embedding import DEFAULT_MODEL, SentenceEncoder
from cotrain.embedding.store import Store

_CACHE_MEGABYTES = 500
# A line never breaks a file's name or an option.
_LINES = textwrap.TextWrapper(88, break_long_words=False, break_on_hyphens=False)


@contextmanager
def workers(arguments: argparse.Namespace, usual_jobs: int = -1) -> Iterator[None]:
    """Within this block, jobs run where the arguments ask, with a progress bar."""
    sys.stdout.flush()
    with (
        on_cluster(arguments.scheduler)
        if arguments.scheduler
        else parallel_config(n_jobs=arguments.jobs or usual_jobs),
        thread_controller().limit(limits=arguments.jobs),
        nullcontext() if arguments.quiet else progress(),
    ):
        yield


def encoder(arguments: argparse.Namespace) -> SentenceEncoder:
    """The encoder that ``--encoder`` names. It keeps its vectors for the user's next command."""
    return SentenceEncoder(
        arguments.encoder or DEFAULT_MODEL,
        cache=None if arguments.no_cache else vector_cache(),
        cache_megabytes=_CACHE_MEGABYTES,
        verbose=not arguments.quiet,
    )


def vector_cache() -> Path | None:
    """The user's file of vectors, or None if it cannot be used: that costs only time."""
    folder = Path(os.environ.get("COTRAIN_CACHE") or user_cache_dir("cotrain")).expanduser()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        Store(path := folder / "vectors.sqlite").write({})
        if not os.access(path, os.W_OK):
            raise PermissionError(f"{path} is read-only")
    except (OSError, ValueError) as error:
        cause = error.__cause__ or error
        print(f"cotrain: no vectors are kept in {folder}: {cause}", file=sys.stderr)
        return None
    return path


def show(*parts: Any) -> None:
    """Print paragraphs and tables, with plain hyphens for minus signs."""
    for part in parts:
        text = _LINES.fill(part) if isinstance(part, str) else part.to_string()
        print(text.replace("−", "-"), end="\n\n")

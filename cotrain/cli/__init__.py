"""The command ``cotrain``. A command's module is imported only when it runs, to keep help fast."""

import gc
import os
import sys
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from importlib import import_module

from cotrain.cli.options import make_parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return the exit status."""
    parser = make_parser()
    arguments = parser.parse_args(argv)
    if not arguments.command:
        parser.print_help()
        return 0
    # A console in a legacy encoding has no true minus sign, nor every label's letters.
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if argv is None:
            # The process is ours. Searching its libraries for garbage would double its start.
            gc.disable()
            import_module(arguments.module)
            gc.freeze()
            gc.enable()
        import_module(arguments.module).run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as head, has seen enough. Python must not try to flush again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (ValueError, OSError, ImportError) as error:
        has_path = isinstance(error, OSError) and error.filename
        cause = f"{error.filename}: {error.strerror}" if has_path else error  # type: ignore[union-attr]
        print(f"cotrain: {cause}", file=sys.stderr)
        return 1
    except (MemoryError, BrokenExecutor) as error:
        # The system ends a worker process that takes too much memory, with no word of why.
        cause = "" if isinstance(error, MemoryError) else "a worker was stopped, probably as it "
        print(
            f"cotrain: {cause}ran out of memory. Try --jobs 1, or fewer rows or columns.",
            file=sys.stderr,
        )
        return 1
    except KeyboardInterrupt:
        print("cotrain: stopped", file=sys.stderr)
        return 130
    return 0

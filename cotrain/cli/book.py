"""Build the HTML book, and put the notebooks beside it."""

import argparse
import sys
from pathlib import Path

from cotrain._utils.book import import_from_chapters


def run(arguments: argparse.Namespace) -> None:
    build_book = import_from_chapters("_ext.editions").build_book
    folder = arguments.folder or Path("cotrain-student" if arguments.student else "cotrain-book")
    print("Building the book, which takes about a minute ...", file=sys.stderr)
    for path in build_book(folder, student=arguments.student):
        print(f"Kept {path}, which was edited. Move it away to get a fresh copy.")
    print(f"Open {folder.resolve() / 'html' / 'index.html'}")
    print(f"The notebooks are in {folder.resolve() / 'notebooks'}")

"""Checking a student's answers.

A chapter calls :func:`grade` with an exercise's name. What is expected, and how an answer is
compared with it, lives in ``chapters/_answers``, so that no page has to hold it.
"""

import base64
import json
from typing import Any

from cotrain._utils.book import import_from_chapters


def grade(exercise: str, answer: Any, /, **given: Any) -> None:
    """Tell a student whether the answer to one of the book's exercises is right.

    ``exercise`` names a function in ``chapters/_answers``, as ``"ch05.added_labels"``.
    ``given`` holds whatever of the present run the right answer depends on.
    """
    chapter, _, name = exercise.partition(".")
    task = getattr(import_from_chapters(f"_answers.{chapter}"), name)(**given)
    print(import_from_chapters("_answers.tasks").feedback(task, answer))


def check(answer: Any, expected: Any, *, within: float = 1e-6) -> None:
    """Check an exercise of your own, whose expected answer stands in the notebook.

    >>> check([1, 3], sealed("WzEsIDJd"))
    Not right yet: 1 of 2 values differ.
    """
    tasks = import_from_chapters("_answers.tasks")
    print(tasks.verdict_on(tasks.Value(expected, form="", within=within), answer))


def sealed(text: str) -> Any:
    """An expected answer, written as base64 JSON so that a student does not read it by accident."""
    return json.loads(base64.b64decode(text))

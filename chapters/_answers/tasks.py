"""The three kinds of exercise, and what a student is told about an answer."""

import copy
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from .matching import WrongForm, mismatch

_RIGHT, _UNANSWERED = "Right.", "Not answered yet."


@dataclass
class Value:
    """An answer that must equal ``expected``: a number, a word, an array, or a collection of them.

    ``form`` tells the student what to give. ``mistakes`` maps a hint to the wrong answer that
    earns it, and any other wrong answer earns ``hint``.
    """

    expected: Any
    form: str
    _: KW_ONLY
    within: float = 0.001
    mistakes: Mapping[str, Any] = field(default_factory=dict)
    hint: str = ""

    def wanted(self) -> str:
        precision = f", to within {self.within:g}" if _has_floats(self.expected) else ""
        return self.form + precision

    def judge(self, answer: Any) -> str:
        fault = mismatch(answer, self.expected, self.within)
        if fault is None:
            return _RIGHT
        for hint, wrong in self.mistakes.items():
            if mismatch(answer, wrong, self.within) is None:
                return f"Not right yet. {hint}"
        if isinstance(fault, WrongForm):
            return f"Not right yet: the form is wrong, for {fault}"
        return f"Not right yet: {fault} {self.hint}".rstrip()


def _has_floats(value: Any) -> bool:
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return any(map(_has_floats, value))
    return np.asarray(value).dtype.kind == "f"


@dataclass
class Function:
    """A function that must agree with ``reference`` on each tuple of arguments in ``cases``.

    ``mistakes`` maps a hint to a wrong function. It is shown if the two agree on every case.
    """

    reference: Callable[..., Any]
    cases: Sequence[tuple]
    form: str
    _: KW_ONLY
    within: float = 1e-6
    mistakes: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    hint: str = ""

    def wanted(self) -> str:
        is_measured = _has_floats(self.reference(*copy.deepcopy(self.cases[0])))
        precision = f". Results must be right to within {self.within:g}" if is_measured else ""
        return self.form + precision

    def judge(self, answer: Any) -> str:
        if not callable(answer):
            return "Not right yet: give the function itself, by its name and with no brackets."
        results = self._results(answer)
        if all(result is None or result is ... for result in results):
            return f"{_UNANSWERED} The function returns nothing."
        faults = self._faults(results, self.reference)
        if not faults:
            return _RIGHT
        for hint, wrong in self.mistakes.items():
            if not self._faults(results, wrong):
                return f"Not right yet. {hint}"
        if sum(isinstance(fault, WrongForm) for fault in faults) == len(results):
            return f"Not right yet: the form of its result is wrong, for {faults[0]}"
        count = f"it fails on {len(faults)} of {len(results)} new inputs"
        return f"Not right yet: {count}. On the first, {faults[0]} {self.hint}".rstrip()

    def _results(self, function: Callable[..., Any]) -> list[Any]:
        # Copies, since a function may change its arguments or draw from a generator among them.
        return [function(*copy.deepcopy(case)) for case in self.cases]

    def _faults(self, results: list[Any], function: Callable[..., Any]) -> list[str]:
        pairs = zip(results, self._results(function), strict=True)
        return [fault for pair in pairs if (fault := mismatch(*pair, self.within))]


@dataclass
class Condition:
    """A task with many right answers. ``fault(answer)`` returns a hint, or None if it is right."""

    fault: Callable[[Any], str | None]
    form: str

    def wanted(self) -> str:
        return self.form

    def judge(self, answer: Any) -> str:
        hint = self.fault(answer)
        return _RIGHT if hint is None else f"Not right yet. {hint}"


def feedback(task: Value | Function | Condition, answer: Any) -> str:
    """What the student is told. Whatever their answer raises becomes part of it.

    >>> print(feedback(Value(0.846, "a probability"), 84.6))
    Not right yet: it seems to be in per cent. Divide it by 100.
    Wanted: a probability, to within 0.001.
    """
    verdict = verdict_on(task, answer)
    return verdict if verdict == _RIGHT else f"{verdict}\nWanted: {task.wanted()}."


def verdict_on(task: Value | Function | Condition, answer: Any) -> str:
    try:
        return _UNANSWERED if answer is None or answer is ... else task.judge(answer)
    except NotImplementedError:
        return _UNANSWERED
    except Exception as error:
        cause = f"{type(error).__name__}: {error}{_students_line(error, answer)}"
        return f"Not right yet: trying it raised {cause}"


def _students_line(error: Exception, answer: Any) -> str:
    """The line of the student's own function that failed. A traceback would show ours too."""
    file = getattr(getattr(answer, "__code__", None), "co_filename", None)
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.line for frame in frames if frame.filename == file]
    return f"\n  in the line: {lines[-1]}" if lines else ""

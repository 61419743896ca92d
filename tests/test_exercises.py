import sys
import types
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from chapters._answers.tasks import Condition, Function, Value, feedback
from cotrain.notebook import grade

VOTES = np.array([0.12345, -2.71828, 3.0])
ODD_ANSWERS = [0.6, "six", "1/0", [], [[1], [2, 3]], {"a": 1}, {1}, len, object(), 1j, [None], True]


@pytest.mark.parametrize(
    ("expected", "answers"),
    [
        (0.25, [Fraction(1, 4), Decimal("0.25"), "1/4", "25 %", [0.25], 0.251, np.float32(0.25)]),
        (31, [31.0, "31", np.int8(31), pd.Series([31])]),
        (VOTES, [VOTES.round(3), tuple(VOTES), VOTES[:, None], pd.Series(VOTES), iter(VOTES)]),
        (np.eye(2), [sparse.eye_array(2), pd.DataFrame(np.eye(2)), [[True, 0], [0, 1]]]),
        ("co-EM", [" Co-em"]),
        ({(0, 1), (2, 3)}, [[[2, 3], [0, 1]], np.array([[0, 1], [2, 3]])]),
        ({"a": 1, "b": 2}, [pd.Series({"b": 2, "a": 1})]),
        ((VOTES, 2), [[list(VOTES), 2.0]]),
    ],
)
def test_equivalent_forms_are_right_and_odd_ones_get_advice(expected, answers):
    task = Value(expected, "the form")
    assert [feedback(task, answer) for answer in answers] == ["Right."] * len(answers)
    for answer in ODD_ANSWERS:
        said = feedback(task, answer)
        assert said.startswith("Not right yet")
        assert "Wanted: the form" in said
        assert "raised" not in said


@pytest.mark.parametrize(
    ("expected", "answer", "advice"),
    [
        (0.846, 84.6, "per cent"),
        (84.6, 0.846, "proportion"),
        (0.846, 0.85, "more digits"),
        (0.846, 0.154, "the other class"),
        (0.846, None, "Not answered yet.\nWanted: a number, to within 0.001."),
        (VOTES, -VOTES, "sign"),
        (VOTES, VOTES[::-1], "order"),
        (VOTES, VOTES * np.nan, "NaN"),
        (np.ones((2, 3)), np.ones((3, 2)), "swapped"),
    ],
)
def test_likely_mistakes_get_their_hint(expected, answer, advice):
    task = Value(expected, "a number", mistakes={"That is the other class.": 0.154})
    assert advice in feedback(task, answer)


@pytest.mark.parametrize(
    ("expected", "answer", "advice"),
    [
        ({0, 1}, np.array([True, True, False]), "mask"),
        ({1, 4}, np.where([0, 1, 0, 0, 1]), "np.where"),
        (VOTES, VOTES[:2], "a list of 3 is needed"),
        ((VOTES, 2), (VOTES, "two"), "in part 2, it holds text"),
    ],
)
def test_a_wrong_form_gets_no_hint_about_the_mathematics(expected, answer, advice):
    value = Value(expected, "the form", hint="Think again.")
    function = Function(lambda: expected, [()], "the form", hint="Think again.")
    for said in (feedback(value, answer), feedback(function, lambda: answer)):
        assert "is wrong" in said
        assert advice in said
        assert "Think again." not in said


def test_a_function_is_tried_on_every_case_and_cannot_spoil_them():
    def in_place(x):
        x -= x.mean()
        return x

    def broken(x):
        return x[99]

    task = Function(
        lambda x: x - x.mean(),
        [(np.array([1.0, 3.0]),), (np.array([0.0, 1.0, 8.0]),)],
        "a function",
        mistakes={"Use the mean.": lambda x: x - np.median(x)},
    )
    assert feedback(task, in_place) == "Right."
    assert "Use the mean." in feedback(task, lambda x: x - np.median(x))
    assert "1 of 2 new inputs" in feedback(task, lambda x: [-1, 1])
    assert "Not answered yet." in feedback(task, lambda x: None)
    assert "the function itself" in feedback(task, 0.6)
    assert "in the line: return x[99]" in feedback(task, broken)


def test_grade_finds_the_exercise_and_hands_it_the_run(monkeypatch, capsys):
    def above(limit):
        return Condition(lambda answer: None if answer > limit else "Go higher.", "a number")

    module = types.SimpleNamespace(above=above)
    monkeypatch.setitem(sys.modules, "chapters._answers.ch99", module)
    for answer, limit, said in [(2, 1, "Right."), (2, 3, "Go higher."), ("x", 3, "TypeError")]:
        grade("ch99.above", answer, limit=limit)
        assert said in capsys.readouterr().out

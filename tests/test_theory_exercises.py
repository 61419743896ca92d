"""The exercises of chapters 1 to 4 tell right answers from the mistakes that they foresee."""

import pytest

from chapters._answers import ch01, ch02, ch03, ch04
from chapters._answers.tasks import feedback
from cotrain.theory import Threshold, best_threshold

FUNCTIONS = [
    ch01.box_learner,
    ch02.class_prior,
    ch02.find_rates,
    ch02.query_learner,
    ch03.nearest_first,
    ch04.rote_co_training,
]


@pytest.mark.parametrize("exercise", FUNCTIONS)
def test_the_hidden_inputs_expose_each_foreseen_mistake(exercise):
    task = exercise()
    for hint, wrong in task.mistakes.items():
        assert hint in feedback(task, wrong)


def teach(teacher, x1, x2):
    return best_threshold(x2, teacher(x1), [at / 100 for at in range(101)], balanced=True)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda weak, x1, x2: teach(teach(weak, x1, x2), x2, x1).at, "Right."),
        (teach, "second view's threshold"),
        (lambda weak, x1, x2: teach(weak, x1, x1), "above 2%"),
        (lambda weak, x1, x2: Threshold(0.6), "above 2%"),
        (Threshold(0.6), "function itself"),
        (0.6, "function itself"),
    ],
)
def test_teaching_back_cannot_be_answered_with_the_chapters_target(answer, words):
    assert words in feedback(ch04.teach_back(), answer)

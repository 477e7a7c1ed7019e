import numpy as np
import pytest

import reference
from grader.quiz import question_names
from grader.quiz.drawing import draw
from grader.quiz.questions import Question
from tests.bank.reading import Shown, values
from tests.bank.solvers import SOLVERS

DRAWS = 25


@pytest.mark.parametrize("name", SOLVERS)
def test_solving_the_text_alone_gives_the_key(bundled, name):
    question = Question(bundled, name)
    for seed in range(DRAWS):
        item = draw(question, f"solved {seed}")
        for part, answer in zip(item.parts, SOLVERS[name](Shown(item.asked)), strict=True):
            right = {choice.text for choice in part.answers if choice.right}
            if part.kind == "number":
                assert part.answers[0].value == pytest.approx(answer, abs=2e-4), item.asked
                assert part.mark_number(round(answer, part.decimals)).share == 1, item.asked
            elif part.kind == "array":
                keys = [blank.answers[0].value for blank in part.blanks]
                assert keys == pytest.approx(answer.ravel(), abs=2e-4), item.asked
            elif isinstance(answer, set):
                assert right == answer, item.asked
            else:
                near = {c.text for c in part.answers if max(abs(values(c.text) - answer)) < 0.0051}
                assert right == near, item.asked


def test_every_question_that_asks_for_a_number_is_solved_a_second_time(bundled):
    items = [draw(Question(bundled, name), "kinds") for name in question_names(bundled)]
    numeric = {
        item.question for item in items if any(p.fields[0].kind == "number" for p in item.parts)
    }
    assert numeric <= set(SOLVERS)


def test_no_line_on_a_grid_beats_the_least_absolute_line():
    rng = np.random.default_rng(0)
    slopes, intercepts = np.mgrid[-3:3:0.05, -9:9:0.1].reshape(2, -1, 1)
    for _ in range(10):
        x, y = rng.integers(0, 6, 8), rng.normal(0, 3, 8)
        slope, intercept = reference.least_absolute_line(x, y)
        on_grid = abs(y - slopes * x - intercepts).sum(axis=1).min()
        assert abs(y - slope * x - intercept).sum() <= on_grid + 1e-9

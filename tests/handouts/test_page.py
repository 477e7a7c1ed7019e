"""The handout's page, in a real browser."""

import re

import numpy as np
import pytest

from grader.handouts.cells import HandoutCell
from grader.handouts.outline import read_outline
from grader.handouts.page import page
from grader.handouts.public_cases import public_answer_key

CUT = """[...document.querySelectorAll("html, pre, math, table, .formula")]
    .filter(e => e.clientWidth && e.scrollWidth > e.clientWidth + 1).map(e => e.textContent)"""


@pytest.mark.parametrize("width", [320, 390])
def test_nothing_in_the_bundled_handouts_is_cut_off_on_a_phone(course, browser, width):
    cells = [c for name in course.assignment_names for c in read_outline(course, name).cells]
    cells = [cell for cell in cells if not cell.task]
    shown = browser.new_page(viewport={"width": width, "height": 800})
    shown.set_content(page("All", cells, []).replace("<details>", "<details open>"))
    assert shown.locator(".formula").count() > 5 and shown.locator("pre").count() > 5
    assert shown.evaluate(CUT) == []
    shown.close()


def test_the_page_links_its_files_and_shows_the_check_lines_that_it_speaks_of(browser):
    code = 'self_check("fit")\n\n    # `a b.csv` <i>'
    cells = [
        HandoutCell("prose", "Read `a b.csv`, not `c.csv`."),
        HandoutCell("check", code, "fit"),
    ]
    shown = browser.new_page()
    shown.set_content(page("Title", cells, ["a b.csv"]))
    assert [link.get_attribute("href") for link in shown.locator("a").all()] == ["a%20b.csv"]
    assert shown.text_content("pre") == code
    shown.close()


def test_a_worked_example_with_a_driver_can_be_run_as_it_is_shown(course):
    task = next(t for t in course.assignment("descent").tasks if t.name == "gradient_descent")
    variant = course.assignment("descent").plain
    (code,) = re.findall(
        r"```python\n(.*?)```", public_answer_key(task, variant).briefing, re.DOTALL
    )
    *setup, call, result = code.splitlines()

    def descend(gradient, w, step, n_steps):
        for _ in range(n_steps):
            w = w - step * gradient(w)
        return w

    names = {"np": np, "gradient_descent": descend}
    exec("\n".join(setup), names)
    assert result == f"# Result: {eval(call, names).tolist()}"

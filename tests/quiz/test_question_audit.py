import pytest

from grader.quiz.audit import audit_question
from tests.quiz.samples import QUESTIONS, question, write_question

A = "a = numbers(0, 199)"
LONG = "".join(f"- [x] A rather longer claim {i}\n- [ ] Short {i}\n" for i in range(4))
ALWAYS = "".join(f"- [x] It mostly holds {i}\n- [ ] It always holds {i}\n" for i in range(4))


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_sound_question_passes(sums, name):
    assert audit_question(sums, name, draws=150) == []


@pytest.mark.parametrize(
    ("setup", "body", "cause"),
    [
        (A, "{{ a }} {{ number(a / np.float64(a % 9)) }}", "not finite"),
        (A, "{{ a }} {{ number(a, wrong(a + a % 9 / 100)) }}", "within the tolerance"),
        (A, "{{ a }} {{ single(a, a + 1, a - 1, a + a % 9) }}", "within the tolerance"),
        (A, "{{ single() }}\n- [x] {{ a % 3 }}\n- [ ] {{ a % 4 }}", "choices are equal"),
        (A, "{{ a }} {{ number(a / 2, decimals=0) }}", "not a whole number"),
        (A, "{{ a / 7 }} {{ number(a) }}", "rounded to be shown"),
        (A, "{{ a % 20 }} {{ number(a % 20) }}", "too few distinct variants: 20"),
        (A, "{{ a % 9 }} {{ single([a % 9, 1], (0, 2), (0, 3)) }}", "too few distinct"),
        (A, r"$\frac{{ a }}$ {{ number(a) }}", "broken formula"),
        (A, "{{ a }} {{ number(a, wrong(-1, '$\\\\nosuch$')) }}", "broken formula"),
        (A, "{{ a }} ![x](x.png) {{ number(a) }}", "no picture file x.png"),
        (A, "{{ a }} {{ number(a) if a % 2 else true_false(true) }}", "parts differ"),
        (A, "{{ a }} {{ number(max(a, 99)) }}", "always answering 99"),
        (A, "{{ a }} {{ number(a / 9999) }}", "always answering 0.01"),
        (A, "{{ a }} {{ single(a, a - 1, a + 1, a + 2) }}", "the middle value"),
        (A, "{{ a }} {{ single(a, a - 1, a - 2, a - 3) }}", "the largest value"),
        (A, "{{ a }} {{ true_false(a > 30) }}", "always answering True"),
        (A, "{{ a }} {{ single('Up', 'In', 'On') }}", "always answering Up"),
        ("", "{{ single() }}\n" + LONG, "the longest choice"),
        ("", "{{ multiple() }}\n" + LONG, "the longer statements"),
        ("", "{{ true_false() }}\n" + LONG, "the longer statements"),
        ("", "{{ single() }}\n" + ALWAYS, "'always'"),
        ("", "{{ multiple(show=5) }}\n- [x] a\n- [x] b\n- [x] c\n- [x] d\n- [ ] e", "everything"),
    ],
)
def test_each_fault_is_found(sums, setup, body, cause):
    write_question(sums, question(setup, body))
    problems = audit_question(sums, "q", draws=120)
    assert any(cause in problem for problem in problems), problems
    assert all(problem.startswith("quizzes/questions/q.md:") for problem in problems)


def test_a_broken_formula_in_a_rare_branch_is_found_at_its_line(sums):
    body = "{{ a }}\n{% if a % 20 == 0 %}\nSo $x^{ {{ a }} $.\n{% endif %}\n{{ number(a) }}"
    write_question(sums, question(A, body))
    (problem,) = audit_question(sums, "q")
    assert problem.startswith("quizzes/questions/q.md:6: broken formula")

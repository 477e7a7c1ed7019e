import numpy as np
import pytest

from grader.course.markup import Template, inline_html, to_html
from grader.errors import CourseError
from grader.quiz.formats.typesetting import PAGE
from grader.quiz.formats.typst_text import PAPER


def test_mathematics_tables_and_code_become_html():
    page = to_html("$a_1 * b_2$\n\n$$\n\\frac12\n$$\n\n|a|\n|-|\n|$x$|\n\n```\n$ 1 < 2\n```\n")
    assert page.count("<math") == 3
    assert '<math display="block"><mfrac>' in page
    assert "<td><math><mi>x</mi></math></td>" in page
    assert "$ 1 &lt; 2" in page


def test_html_stays_text():
    page = to_html(r"<script>x</script> $\text{<b>}$ [a](javascript:alert(1))")
    assert "<script" not in page and "<b>" not in page and "href" not in page


@pytest.mark.parametrize("text", [r"$\frac{1}$", r"$\nosuch$", "$x^{2$", "a $x + 1", "a $3x + 1"])
def test_a_broken_formula_is_refused_unless_it_may_stay_text(text):
    with pytest.raises(CourseError, match="broken formula"):
        to_html(text)
    assert inline_html(text, strict=False) == text


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("A pen costs $12 and a pad costs $3. What do both cost?", 0),
        ("From $5-$10, or $1,200.50 a year", 0),
        ("It costs $3.", 0),
        ("It costs $3 for each of $n$ pens, and $4\nfor a pad.", 1),
        ("It costs $3. What is $x^2$?", 1),
        ("$3 x$ and $2$, or $4 + y $ and $2^n$", 4),
        ("$2 xy$ or $3$ apples and $4$ pears", 3),
    ],
)
def test_a_price_is_not_a_formula(text, formulas):
    for page in (to_html(text), PAGE.block(text)):
        assert page.count("<math") == formulas
        assert page.count("$") == text.count("$") - 2 * formulas
    assert PAPER.block(text).count("$") == text.count("$")


def test_an_escaped_dollar_is_a_dollar():
    assert inline_html(r"\$5 and `$6`") == "$5 and <code>$6</code>"


@pytest.mark.parametrize(
    ("source", "filled"),
    [
        (r"$\frac{{{ a }}}{{{ b }}}$", r"$\frac{12}{34}$"),
        (r"$\frac{{ a }}{{ b }} + x_{{ a }}^{{b}}$", r"$\frac{12}{34} + x_{12}^{34}$"),
        (r"$\frac{1}{{ b }}$ w_{{ a }}", r"$\frac{1}{34}$ w_12"),
        (r"$\sqrt{{{ a }} + {{ b }}}$", r"$\sqrt{12 + 34}$"),
        (r"$\begin{matrix}{{ a }}\end{matrix}$", r"$\begin{matrix}12\end{matrix}$"),
        (r"$\frac{{a} + b}{{\bf c}} x^{{10}}$", None),
        ("$\\newcommand{\\v}[1]{#1} \\text{% note\n}$", None),
        ("{% raw %}{{{ a }}{% endraw %}<!-- {{ gone }} -->", "{{{ a }}"),
        ("{% for i in [1, 2] %}\n- {{ i }}\n{% endfor %}\n", "- 1\n- 2\n"),
    ],
)
def test_latex_and_jinja_share_braces(source, filled):
    assert Template(source, "t.md").render({"a": 12, "b": 34}) == (filled or source)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{{ missing }}", "'missing' is undefined"),
        ("{{ 1 / 0 }}", "ZeroDivisionError"),
        ("{{ 1 + }}", "unexpected"),
        ("{{ dict(a=1, a=2) }}", "repeated"),
        ("{% fro x in y %}", "unknown tag"),
        (r"So $\frac{{ 1 }}$.", "broken formula"),
    ],
)
def test_an_error_names_the_file_and_line(line, cause):
    with pytest.raises(CourseError, match=f"^a/t.md:13: .*{cause}"):
        template = Template(f"$x^{{{{ 2 }}}}$\n\n{line}\n\nEnd.\n", "a/t.md", first_line=11)
        with template.blamed():
            to_html(template.render({}))


def test_arrays_are_indexed_as_in_numpy():
    template = Template("{{ X[:, 1] }} {{ X[1, ::-1] }} {{ 'abc'[1:] }} {{ X[0][:1] }}", "t.md")
    assert template.render({"X": np.array([[1, 2], [3, 4]])}) == "[2 4] [4 3] bc [1]"

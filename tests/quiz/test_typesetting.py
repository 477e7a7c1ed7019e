import re
from xml.etree import ElementTree

import numpy as np
import pytest
import typst
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.path import Path

from grader.course.markup import BrokenFormula, to_html
from grader.quiz.authoring.plots import Plot
from grader.quiz.formats.typesetting import PAGE
from grader.quiz.formats.typst_text import PAPER

PIECES = [
    "$x_1$", "$$a + 2$$", "$$\n1 + b\n$$", "`a $1 2$`", "\n```\n$x$ 3\n```\n", "\\$", "*", "**",
    "_", "word", " 12", " -3.5", "(4)", "1. ", "- ", "> ", "\n", "\n\n", " ", "    ", "<b>",
    "&#49;", "[a](b)", "\n\n| a | b |\n|-|-|\n| 1 | $y$ |\n\n",
]  # fmt: skip


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map(" ".join))
def test_reusing_a_skeleton_gives_what_parsing_afresh_does(text):
    try:
        afresh = to_html(text).strip()
    except BrokenFormula:
        return
    assert PAGE.block(text) == afresh


@pytest.mark.parametrize(
    "latex",
    [
        r"\frac{1, 5}{2; 3} + \sqrt{a, b} + \sqrt[3]{x} + \tfrac12 + \binom{n}{k}",
        r"\begin{array}{c|l} a & b \\ \hline 1 & \end{array}",
        r"\begin{pmatrix} 1, 2 \\ ? \end{pmatrix} \begin{aligned} &= b \end{aligned}",
        r"\begin{cases} 1 & x > 0 \\ 0 & \text{else} \end{cases} \cancel y",
        r"\bar x \hat\beta \vec v \overline{ab} \underbrace{a}_{b} \overset{!}{=} {}_a^b X f'",
        r"\sum_{i=1}^n \int_0^1 \min_w \operatorname{argmin}_w \log_2 \mathcal N \mathbb R^d",
        r"\left( a \middle| b \right. \big[ 0, 1) \lVert w \rVert \{ \} a\,b\!c \boxed{x}",
        r'\text{"\#panic() ] @a // b} \# \% \& \$ \_ x / y \phantom{x} \color{red} z',
    ],
)
def test_a_formula_that_the_page_shows_is_also_printed(latex):
    markup = PAPER.block(f"${latex}$ and\n\n$${latex}$$")
    compiler = typst.Compiler(f"#let fitted(x) = x\n{markup}".encode(), ignore_system_fonts=True)
    assert compiler.compile().startswith(b"%PDF")


def shapes(plot, wanted):
    """Return the loops of each path that `wanted` picks, in the units of a plot over (0, 10)."""
    paths = ElementTree.fromstring(plot.svg()).iter("{http://www.w3.org/2000/svg}path")
    return [
        [
            np.array(loop.split(), float).reshape(-1, 2) / 22 * (1, -1) + (0, 10)
            for loop in re.findall("M([^z]*)z", path.get("d"))
        ]
        for path in paths
        if wanted(path)
    ]


@pytest.mark.parametrize(
    ("classify", "allowed"),
    [
        (lambda Q: Q @ (1, 2) > 13, 0.003),
        (lambda Q: (Q[:, 0] > 3.3) * (1 + (Q[:, 1] > 6.1)), 0.003),
        (lambda Q: abs(np.hypot(*(Q - 5).T) - 3) < 1, 0.01),
        (lambda Q: np.zeros(len(Q)), 0),
    ],
)
def test_regions_are_shaded_as_they_are_classified(classify, allowed):
    plot = Plot((0, 10), (0, 10), square=True).regions(classify)
    Q = np.random.default_rng(0).uniform(0, 10, (4000, 2))
    fills = shapes(plot, lambda path: path.get("fill", "none") != "none")
    for label, loops in zip(np.unique(classify(Q)), fills, strict=True):
        inside = sum(Path(loop).contains_points(Q) for loop in loops) % 2 == 1
        assert np.mean(inside != (classify(Q) == label)) <= allowed


def test_contours_lie_at_their_levels():
    plot = Plot((0, 10), (0, 10), square=True).contours(lambda W: ((W - 5) ** 2).sum(1), [4, 16])
    (loops,) = shapes(plot, lambda path: path.get("fill") == "none")
    for radius, loop in zip((2, 4), loops, strict=True):
        assert np.hypot(*(loop - 5).T) == pytest.approx(radius, abs=0.02)


def test_labels_stay_text_and_a_curve_skips_what_is_not_finite():
    plot = Plot((0, 1), (0, 1), title="<a> & b").curve(lambda x: np.where(x < 0.5, np.nan, x), "<c")
    assert {"<a> & b", "<c"} <= set(ElementTree.fromstring(plot.svg()).itertext())
    assert "nan" not in plot.svg()

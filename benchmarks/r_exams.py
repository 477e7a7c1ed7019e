"""`numgrade quiz build` beside R/exams, on three like questions: a number, statements and a plot.

It needs `Rscript` with the `exams` package, and pandoc. The times are those of the whole command.
Each tool also builds one variant, so that the cost of a further draw can be told from start-up.
"""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from .measuring import NUMGRADE, Cost, fresh_course, machine, measure, print_table

_SLOPE = r"""
```{r, echo=FALSE, results="hide"}
x <- sample(c(-3:-1, 1:5), 3); y <- sample(-6:9, 3, replace = TRUE); m <- sum(x * y) / sum(x^2)
```
Question
========
Fit the line $y = m x$ to these points by least squares. What is $m$?

| $x$ | `r x[1]` | `r x[2]` | `r x[3]` |
|---|---|---|---|
| $y$ | `r y[1]` | `r y[2]` | `r y[3]` |

Solution
========
$$m = \frac{`r sum(x * y)`}{`r sum(x^2)`} \approx `r fmt(m)`$$

Meta-information
================
extype: num
exsolution: `r fmt(m)`
extol: 0.01
exname: slope
"""
_PLOT = r"""
```{r, echo=FALSE, results="hide"}
x <- 1:8; y <- 3.5 + 0.8 * x + sample(-3:3, 8, replace = TRUE) / 10; y[7] <- y[7] - 8
kind <- sample(3, 1)
fit <- list(coef(lm(y ~ x)), coef(line(x, y)), c(0, coef(lm(y ~ x - 1))))[[kind]]
```
Question
========
A line was fitted to these eight points, one of which is an outlier. Which sum does it minimise?

```{r points, echo=FALSE, results="hide", fig.path="", fig.cap="", fig.height=3, fig.width=4}
plot(x, y); abline(fit[1], fit[2])
```

Answerlist
----------
* $\sum_i (y_i - m x_i - c)^2$, over $m$ and $c$
* $\sum_i |y_i - m x_i - c|$, over $m$ and $c$
* $\sum_i (y_i - m x_i)^2$, over $m$ alone

Solution
========
Look at the outlier, and at the origin.

Meta-information
================
extype: schoice
exsolution: `r mchoice2string(1:3 == kind)`
exshuffle: TRUE
exname: plot
"""
_STATEMENTS = """
Question
========
Which of these statements about ridge regression are true?

Answerlist
----------
{statements}

Solution
========
Set the gradient to zero.

Answerlist
----------
{reasons}

Meta-information
================
extype: mchoice
exsolution: {truths}
exshuffle: 4
exname: statements
"""
_OURS = ("slope_through_origin", "ridge_penalty", "which_loss")


def write_questions(course: Path) -> None:
    """Write both tools' quizzes. R/exams gets the very statements that the bank has."""
    (course / "quizzes/like.toml").write_text(f"questions = {json.dumps(_OURS)}\n")
    source = (course / "quizzes/questions/ridge_penalty.md").read_text("utf-8")
    listed = re.findall(r"^- \[(.)\] (.*)\n  > (.*)", source, re.MULTILINE)
    statements = _STATEMENTS.format(
        statements="\n".join(f"* {text}" for _, text, _ in listed),
        reasons="\n".join(f"* {reason}" for _, _, reason in listed),
        truths="".join("1" if truth == "x" else "0" for truth, _, _ in listed),
    )
    for name, text in {"slope": _SLOPE, "statements": statements, "plot": _PLOT}.items():
        (course / f"{name}.Rmd").write_text(text, "utf-8")


def ours(course: Path, medium: str, variants: int) -> Cost:
    command = [*NUMGRADE, "quiz", "build", "like", "--format", medium, "--variants", variants]
    return measure(command, course)


def theirs(course: Path, medium: str, variants: int) -> Cost:
    files = 'c("slope.Rmd", "statements.Rmd", "plot.Rmd")'
    call = f'library(exams); exams2{medium}({files}, n = {variants}, dir = "r", name = "like")'
    return measure(["Rscript", "-e", call], course)


def rows(course: Path, variants: int) -> Iterator[Sequence[object]]:
    for medium in ("moodle", "canvas"):
        for tool, build in (("numgrade", ours), ("R/exams", theirs)):
            one, many = build(course, medium, 1), build(course, medium, variants)
            further = 1000 * (many.cpu - one.cpu) / (len(_OURS) * (variants - 1))
            figures = f"{many.wall:.1f}", f"{many.cpu:.2f}", f"{further:.1f}"
            yield medium, tool, len(_OURS) * variants, *figures, f"{many.megabytes:.0f}"


@click.command(help=__doc__)
@click.option("--variants", default=100, show_default=True, type=click.IntRange(min=2))
def main(variants: int) -> None:
    print(machine())
    with fresh_course() as course:
        try:
            version = measure(["Rscript", "-e", 'cat(format(packageVersion("exams")))'], course)
        except RuntimeError:
            sys.exit('This needs R with R/exams: install.packages("exams")')
        print(f"R/exams {version.output}")
        write_questions(course)
        headings = "Format", "Tool", "Draws", "Wall s", "CPU s", "CPU ms a further draw", "Peak MB"
        print_table(headings, rows(course, variants))


if __name__ == "__main__":
    main()

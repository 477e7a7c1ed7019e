"""A small course with a question of each kind, and with text that could upset each format."""

import base64

from grader.course import Course
from grader.course.creation import create_course
from grader.integrations.quiz_formats import quiz_systems
from grader.quiz import building

TASKS = '''
import numpy as np
from grader.tasks import Assignment, Option, Task

def mean(x, *, scale):
    return np.mean(x) * (2 if scale == "double" else 1)

task = Task(mean, options=[Option("scale", plain="As it is.", double="Twice that.")])

@task.mistake
def not_divided(x):
    """Divide by the count."""
    return x.sum()

@task.mistake
def harmless(x):
    """This mistake never shows here."""
    return x.mean()

@task.mistake
def crashes(x):
    """This one has no output."""
    x[:] = 0
    return x[99]

assignment = Assignment("Means", tasks=[task])
'''

QUESTIONS = {
    "mean": r"""```python
x = numbers(1, 40, 3)
plot = Plot((0, 4), (0, 41)).points(np.column_stack([[1, 2, 3], x]))
```
What is the mean of ${{ x }}$?

{{ plot }}

{{ number(x.mean(), mistakes("means.mean", x), wrong(-x.mean(), "Mind $\\frac{1}{2}$ the sign.")) }}

## Solution
It is $\frac{{ x.sum() }}{3}$.
""",
    "total": """```python
a, b = integers(10, 99, 2)
```
What is ${{ a }} + {{ b }}$?

{% set wrongs = [] %}
{% for d in [-3, -2, -1, 1, 2, 3] %}
{% do wrongs.append(wrong(a + b + d, "Off by " ~ d)) %}
{% endfor %}
{{ single(a + b, wrongs, decimals=0) }}

## Solution
Add.
""",
    "even": """```python
values = integers(10, 99, 14, distinct=True)
```
Which are even?

{{ multiple(show=8) }}
{% for value in values %}
- [{{ value % 2 == 0 }}] ${{ value }}$
  > It leaves {{ value % 2 }}.
{% endfor %}

## Solution
Halve each.
""",
    "less": """```python
a, b = integers(10, 99, 2, distinct=True)
```
${{ a }} < {{ b }}$

{{ true_false(a < b, "Compare the tens.") }}

## Solution
Look.
""",
    "parts": r"""```python
a, b = integers(11, 99, 2, distinct=True)
```
Let $a = {{ a }}$ and $b = {{ b }}$. <script>alert(1)</script> {1:NM:=3} #panic() "x" ]]> \$

## Part
What is $a / 8$?
{{ number(a / 8, wrong(a * 8, "Not $\\{\\frac{a}{1}\\} < b$ ~ & #1."), decimals=3, weight=2) }}

## Part
Which is larger?
{{ single() }}
- [{{ a > b }}] $\frac{a}{1}$ ~ #
  > Look at $a$.
- [{{ b > a }}] $\frac{b}{1}$ ~ #

## Solution
**(a)** Divide. **(b)** Compare.
""",
}

# A red square of two pixels by two.
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAIAAAACCAIAAAD91JpzAAAAFklEQVR4nGP8z8DAwMDAxMDAwMDAAAANHQEDasKb6QAAAABJ"
    "RU5ErkJggg=="
)

# Questions with blanks, a word and a picture. They make the quiz `kinds`.
KINDS = {
    "doubles": r"""```python
values = integers(10, 99, 4, distinct=True)
```
Double each of ${{ values }}$.

{{ matching(show=3) }}
{% for value in values %}
- $\frac{{ value }}{1}$ -> {{ 2 * value }}
  > Add {{ value }} to itself.
{% endfor %}
- -> 7

## Solution
Double.
""",
    "rising": """```python
values = np.sort(integers(1, 999, 4, distinct=True))
```
Put ${{ pick(values, 4) }}$ in rising order.

{{ ordering() }}
{% for value in values %}
1. ${{ value }}$
{% endfor %}

## Solution
Sort.
""",
    "sentence": """```python
a, b = integers(10, 99, 2, distinct=True)
signs, kinds = ["a<b, so }~#", "a>b; so & (A)"], ["even", "odd"]
```
With $a = {{ a }}$ and $b = {{ b }}$, we have {{ gap(signs[int(a > b)], signs[int(a < b)]) }}, and
$a$ is {{ gap(kinds[a % 2], wrong(kinds[1 - a % 2], "Look at the last digit."), "zero") }}.

## Solution
Compare.
""",
    "word": """```python
a = integers(10, 999)
kinds = [["even", "a *2 #}"], ["odd", "not even"]]
```
![A red square](pictures/red.png)

What kind of number is {{ a }}?

{{ short_text(kinds[a % 2], wrong(kinds[1 - a % 2][0], "Halve it.", "parity")) }}

## Solution
Halve.
""",
    "thirds": """```python
A = numbers(1, 60, (2, 2), distinct=True)
```
Let $A = {{ A }}$.

## Part
What is $A / 3$?
{{ array(A / 3, wrong(A.T / 3, "That is transposed.", "transposed"), weight=2) }}

## Part
What is $1000 A_{11}$?
{{ number(1000 * A[0, 0], decimals=0) }}

## Solution
Divide.
""",
}

QUIZ = """title = "Sums </title> & <b>more</b>"
instructions = "No *calculators*."
questions = ["mean", { name = "total", points = 2 }, "even", "less", { name = "parts", points = 3 }]
"""


def make_course(folder):
    root = create_course(folder, empty=True).root
    Course(root).secret_file.write_text("a secret that only the tests use\n")
    course = Course(root)
    (root / "assignments/means").mkdir()
    (root / "assignments/means/tasks.py").write_text(TASKS)
    for name, text in QUESTIONS.items():
        write_question(course, text, name)
    (root / "quizzes/sums.toml").write_text(QUIZ)
    return course


def add_kinds(course):
    for name, text in KINDS.items():
        write_question(course, text, name)
    (course.root / "quizzes/questions/pictures").mkdir()
    (course.root / "quizzes/questions/pictures/red.png").write_bytes(PNG)
    entries = ", ".join(f'{{ name = "{name}", points = 3 }}' for name in KINDS)
    (course.root / "quizzes/kinds.toml").write_text(f"questions = [{entries}]")
    return course


def build_quiz(course, quiz, medium, *settings, **named):
    """Build a quiz in the format that `--format` calls `medium`."""
    return building.build_quiz(course, quiz, quiz_systems().get(medium, medium), *settings, **named)


def write_question(course, text, name="q"):
    path = course.root / f"quizzes/questions/{name}.md"
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def question(setup, body):
    """Return a question whose set-up begins on line 2."""
    return f"```python\n{setup}\n```\n{body}\n## Solution\nSo.\n"

"""An author's Jinja template, whose errors name the author's file and line.

LaTeX and Jinja both use braces, so the source is read with LaTeX in mind:

- `{{` opens an expression before a space, or in `{{name}}`. `{{a} + b}` is LaTeX.
- `{{{ x }}}` is `x` in braces. So is `{{ x }}` as an argument in a formula: `e^{{ x }}`.
- `{%` opens a tag only before a tag's name, and `{#` is text. `<!-- -->` is a comment.
"""

import difflib
import re
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame

from ...errors import CourseError
from .markdown import BrokenFormula

_OPENING = "{{ '{' }}"
_TAGS = "if|elif|else|for|set|macro|call|filter|with|do|break|continue|raw|end[a-z]*"
_PIECE = re.compile(
    rf"""(?P<kept>\{{%[-+]?\s*raw\s*[-+]?%\}}.*?endraw | <!--.*?--> | \\[\\$]
           | \{{%[-+]?\s*(?:{_TAGS})\b(?:.*?%\}})? | \{{%\ [a-z]+\b[^\n]*?%\}})
      | (?P<expression>\{{\{{(?:-?\s.*?\}}\}}|\ |[A-Za-z_][^{{}}\\\n]*\}}\}}))
      | (?P<brace>\{{(?=[{{%]))
      | (?P<dollars>\$\$?)
      | (?P<gap>\n[ \t]*\n|`)""",
    re.VERBOSE | re.DOTALL,
)
_WANTS_ARGUMENT = re.compile(r"(?:[\^_}]|\\[A-Za-z]+)\Z")
_OPENS_ROWS = re.compile(r"\\begin(?:\{[^{}]*\})+\Z")


class _Generator(CodeGenerator):
    """Jinja parses `X[:, 0]`, but writes it as broken Python. A `slice` is valid anywhere."""

    def visit_Slice(self, node: nodes.Slice, frame: Frame) -> None:
        self.write("slice(")
        for bound in (node.start, node.stop, node.step):
            self.visit(bound or nodes.Const(None), frame)
            self.write(", ")
        self.write(")")


class Template:
    """A template called `name` in messages, whose text begins on line `first_line` of that file.

    `finalize` turns the value of each `{{ expression }}` into what is shown.
    """

    def __init__(
        self,
        source: str,
        name: str,
        *,
        first_line: int = 1,
        filters: Mapping[str, Callable[..., Any]] | None = None,
        finalize: Callable[..., Any] | None = None,
    ) -> None:
        self.source, self.name, self.first_line = source, name, first_line
        environment = jinja2.Environment(
            comment_start_string="<!--",
            comment_end_string="-->",
            undefined=jinja2.StrictUndefined,
            keep_trailing_newline=True,
            trim_blocks=True,
            lstrip_blocks=True,
            extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
            finalize=finalize,
        )
        environment.code_generator_class = _Generator
        environment.filters.update(filters or {})
        try:
            code = environment.compile(_spare_latex(source), name, name)
        except jinja2.TemplateSyntaxError as error:
            raise CourseError(f"{self._place(error.lineno)}: {error.message}") from error
        except SyntaxError as error:  # in Jinja's own Python, as for an argument given twice
            raise CourseError(
                f"{self._place(_broken_line(environment, source))}: {error.msg}"
            ) from error
        self._template = jinja2.Template.from_code(environment, code, environment.globals)

    @classmethod
    def read(cls, path: Path, root: Path, **settings: Any) -> "Template":
        """Return the template in the file `path` of the course at `root`."""
        name = path.relative_to(root).as_posix()
        try:
            return cls(path.read_text("utf-8-sig"), name, **settings)
        except UnicodeDecodeError as error:
            raise CourseError(f"{name}: save this file as UTF-8 ({error})") from error

    def render(self, values: Mapping[str, Any]) -> str:
        """Return the filled-in text. Any failure is a `CourseError` at the template's line."""
        try:
            return self._template.render(values)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno or 1 for frame in frames if frame.filename == self.name]
            foreseen = isinstance(error, (CourseError, jinja2.TemplateError))
            cause = str(error) if foreseen else f"{type(error).__name__}: {error}"
            raise CourseError(f"{self._place(lines[-1] if lines else 1)}: {cause}") from error

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Report a formula that breaks in this block at the template's line most like it."""
        try:
            yield
        except BrokenFormula as error:
            raise CourseError(f"{self.place_of(error.latex)}: {error}") from error

    def place_of(self, text: str) -> str:
        """Return "file:line" for the line that most likely produced `text`."""

        def likeness(line: str) -> tuple[bool, int]:
            blocks = difflib.SequenceMatcher(None, text, line, False).get_matching_blocks()
            return text in line, sum(block.size**2 for block in blocks)

        lines = self.source.split("\n")
        return self._place(lines.index(max(lines, key=likeness)) + 1)

    def _place(self, line: int) -> str:
        return f"{self.name}:{line + self.first_line - 1}"


def _broken_line(environment: jinja2.Environment, source: str) -> int:
    """Return the line of the first expression that Jinja parses and then cannot compile."""
    for output in environment.parse(_spare_latex(source)).find_all(nodes.Output):
        for node in output.nodes:
            try:
                environment.compile(nodes.Template([nodes.Output([node])]))
            except SyntaxError:
                return node.lineno
    return 1


def _spare_latex(source: str) -> str:
    """Return `source` with LaTeX's braces hidden from Jinja, and every line where it was."""
    in_formula = False

    def rewrite(match: re.Match[str]) -> str:
        nonlocal in_formula
        if match["brace"]:
            return _OPENING
        if match["dollars"] or match["gap"]:
            in_formula = bool(match["dollars"]) and not in_formula
        elif match["expression"] and in_formula:
            before = source[max(0, match.start() - 60) : match.start()]
            if _WANTS_ARGUMENT.search(before) and not _OPENS_ROWS.search(before):
                return _OPENING + match[0] + "}"
        return match[0]

    return _PIECE.sub(rewrite, source)

"""The cells and modules of a solution that students write and tests judge, and their mutants."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ...engine.testing import SourceTests
from ...judging import mutation
from ...loading.testing.plan import CourseCell
from ...tasks.sources.names import binds, defined_by, parsed

_SHOWN_CHARACTERS = 40


@dataclass(frozen=True)
class Change:
    """A solution's text with one small change, on a line that students write."""

    answer: "SolvedText"
    text: str
    line: int
    before: str
    after: str
    function: str  # the top-level function or class that holds it, or ""

    def __str__(self) -> str:
        return f"line {self.line}, `{self.after}` for `{self.before}`"


@dataclass(frozen=True, eq=False)
class SolvedText:
    """One cell or module. `index` is its place in the solution's work.

    `question` is the first that is tested after it, and so the likeliest to catch a bug in it.
    """

    index: int
    where: str
    text: str
    starter: str
    question: str | None = None

    @cached_property
    def statements(self) -> list[ast.stmt]:
        """Its top-level statements that students write some of."""
        nodes = (n for n in parsed(self.text) if not isinstance(n, ast.Import | ast.ImportFrom))
        return [n for n in nodes if self._lines & set(range(n.lineno, (n.end_lineno or 0) + 1))]

    @cached_property
    def functions(self) -> list[str]:
        return list(dict.fromkeys(filter(None, map(defined_by, self.statements))))

    @cached_property
    def variables(self) -> list[str]:
        names = binds(self.statements)
        for node in (part for s in self.statements if not defined_by(s) for part in ast.walk(s)):
            if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
                names.add(getattr(node.value, "id", "*"))
        return sorted(names - {"*", *self.functions})

    def changes(self) -> Iterator[Change]:
        for statement in self.statements:
            for site in mutation.sites_in(ast.Module([statement], [])):
                if getattr(site.node, "lineno", None) in self._lines:
                    yield from self._changes_at(site, defined_by(statement))

    @cached_property
    def _lines(self) -> set[int]:
        """The numbers of the lines that the starter does not have."""
        given = {line.strip() for line in self.starter.split("\n")}
        lines = enumerate(self.text.split("\n"), start=1)
        return {n for n, line in lines if line.strip() not in given and line.strip()[:1] != "#"}

    def _changes_at(self, site: mutation.NodeSite, function: str) -> Iterator[Change]:
        node, lines = site.node, self.text.encode().split(b"\n")
        shown = site.parent if isinstance(node, ast.Constant) else node  # a number in its setting
        shown = node if len(ast.unparse(shown)) > _SHOWN_CHARACTERS else shown
        for change in mutation.small_changes(node):
            new = ast.unparse(change) if isinstance(node, ast.stmt) else f"({ast.unparse(change)})"
            start = [*lines[: node.lineno - 1], lines[node.lineno - 1][: node.col_offset]]
            end = [lines[node.end_lineno - 1][node.end_col_offset :], *lines[node.end_lineno :]]
            text = (b"\n".join(start) + new.encode() + b"\n".join(end)).decode(errors="replace")
            with site.holding(change):
                after = ast.unparse(change if shown is node else shown)
            # Positions are not exact in an f-string, or on the line of a magic.
            if any(after in ast.unparse(statement) for statement in parsed(text)):
                yield Change(self, text, node.lineno, ast.unparse(shown), after, function)


def solved_texts(tests: SourceTests) -> list[SolvedText]:
    """Return the answers that a test comes after, without those that a person marks."""
    work, plan = tests.solution, tests.source.plan
    indexes = {(cell.file, cell.number): i for i, cell in enumerate(work.cells)}
    found = []
    for notebook in plan.notebooks:
        for i, cell in enumerate(notebook.cells):
            later: Iterator[CourseCell] = (c for c in notebook.cells[i:] if c.tests)
            question = next((other.question for other in later), None)
            if cell.role == "answer" and cell.kind == "code" and question and not cell.by_hand:
                index = indexes[notebook.file, cell.number]
                found.append(SolvedText(index, cell.where, cell.text, cell.starter or "", question))
    for path, index in work.modules.items():
        starter = plan.modules[path].decode("utf-8-sig", errors="replace")
        found.append(SolvedText(index, path, work.cells[index].text, starter))
    return found

"""Deciding what each statement is: an answer, given to students, private, or left out."""

import ast
from dataclasses import dataclass

from ...errors import CourseError
from .document import Document, SolutionStep, own_nodes, returns_a_value
from .recording import Recording


@dataclass(frozen=True)
class Roles:
    """Which steps of a solution file are answers, and which are given to students.

    `functions` and `variables` hold, for each answer, the last step that makes it.
    """

    functions: dict[str, SolutionStep]
    variables: dict[str, SolutionStep]
    given: set[SolutionStep]
    dependent: set[SolutionStep]  # given, though it cannot run before an answer is finished
    kept: list[SolutionStep]  # all that the solution needs

    @property
    def answers(self) -> dict[str, SolutionStep]:
        return self.functions | self.variables


def assign_roles(document: Document, recording: Recording) -> Roles:
    """Return the role of each step, from the file's markers and from how it ran."""
    steps = document.steps
    functions = {s.defines: s for s in steps if s.defines and _is_task(s, recording)}
    variables = {name: s for s in steps for name in _asked_for(s, steps, recording)}
    answers = {*functions.values(), *variables.values()}
    secret = answers | {step for step in steps if step.hidden}
    marked = {step for step in steps if step.is_marked_given} - secret
    kept = document.needed_by(answers | marked)
    shown = marked | {s for s in kept if s not in secret and not _is_private(s)}
    # A starter needs what its defaults and its annotations name.
    shown |= {s for f in functions.values() for s in document.sources(f) if s.sets & f.reads}
    shown = {step for step in shown if not step.imports_plotting} - secret
    given = set(document.needed_by(shown, stop_at=secret)) - secret
    helpers = set(document.needed_by(functions.values())) - shown
    for step in kept:
        if step in given and step in helpers and step.defines:
            raise CourseError(
                f"{step.place}: {step.defines} is part of a solution, but code that students are "
                "given needs it too. Mark it `# GIVEN`, or end that code in `# SOLUTION NO PROMPT`."
            )
    dependent = {step for step in given & document.resting_on(secret) if not step.defines}
    return Roles(functions, variables, given, dependent, kept)


def _is_task(step: SolutionStep, recording: Recording) -> bool:
    """Return whether a function or a class is one for students to write."""
    name, node = step.defines, step.node
    if step.is_marked_given or step.is_guarded or _is_private(step):
        return False
    if isinstance(node, ast.ClassDef):
        methods = (part.name for part in node.body if isinstance(part, ast.FunctionDef))
        return any(not method.startswith("_") or method == "__call__" for method in methods)
    is_described = step.hidden or (isinstance(node, ast.FunctionDef) and ast.get_docstring(node))
    if name in recording.calls.passed and not is_described:
        return False  # it is an input of an example
    changes = any(use.calls[0].changed for use in recording.calls.uses.get(name, ()))
    return changes or not isinstance(node, ast.FunctionDef) or returns_a_value(node)


def _asked_for(step: SolutionStep, steps: list[SolutionStep], recording: Recording) -> list[str]:
    """Return the variables that a marked statement sets, if their values can be judged."""
    if not step.is_asked_for or step.defines or step.library:
        return []
    names = step.sets if step in recording.failures else set(recording.values[step])
    loops = (node for node in own_nodes([step.node]) if isinstance(node, ast.For))
    names -= {n.id for loop in loops for n in ast.walk(loop.target) if isinstance(n, ast.Name)}
    if hasattr(step.node, "body"):  # of a loop's variables, those that it adds to
        earlier = {name for other in steps[: steps.index(step)] for name in other.sets}
        names = names & earlier or names
    elif isinstance(step.node, ast.Assign):
        names = names & step.names.now.binds or names
    return sorted(name for name in names if name.isidentifier() and not name.startswith("_"))


def _is_private(step: SolutionStep) -> bool:
    binds = step.names.now.binds
    return bool(binds) and not step.library and all(name.startswith("_") for name in binds)

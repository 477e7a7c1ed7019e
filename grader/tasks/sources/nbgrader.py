"""Reading an nbgrader source notebook."""

import ast
from collections.abc import Mapping
from dataclasses import replace

from ...errors import CourseError
from ...loading.notebooks import StoredCell, StoredNotebook
from ...loading.testing.plan import CourseCell, CourseNotebook, Role, Test
from ..written import Written
from .markers import indentation, refuse_unknown_markers, replace_regions
from .reading import Reading, as_markdown, as_points, cell_id, parsed_test

# nbgrader's settings that change a handout or a score, by their names in nbgrader_config.py.
SETTINGS = {
    "ClearSolutions.begin_solution_delimeter": "BEGIN SOLUTION",
    "ClearSolutions.end_solution_delimeter": "END SOLUTION",
    "ClearSolutions.code_stub": "# YOUR CODE HERE\nraise NotImplementedError()",
    "ClearSolutions.text_stub": "YOUR ANSWER HERE",
    "ClearHiddenTests.begin_test_delimeter": "BEGIN HIDDEN TESTS",
    "ClearHiddenTests.end_test_delimeter": "END HIDDEN TESTS",
    "ClearMarkScheme.begin_mark_scheme_delimeter": "BEGIN MARK SCHEME",
    "ClearMarkScheme.end_mark_scheme_delimeter": "END MARK SCHEME",
}


def is_for_nbgrader(notebook: StoredNotebook) -> bool:
    return any(
        c.nbgrader.get(role) for c in notebook.cells for role in ("grade", "solution", "task")
    )


def read_nbgrader(notebook: StoredNotebook, settings: Mapping[str, str]) -> Reading:
    """Return the cells, tests and questions of a source notebook."""
    reader = _Reader(notebook, [settings.get(name, usual) for name, usual in SETTINGS.items()])
    for cell in notebook.cells:
        reader.add(cell)
    return reader.reading()


class _Reader:
    def __init__(self, notebook: StoredNotebook, settings: list[str]) -> None:
        self._notebook = notebook
        self._solution, (self._code_stub, self._text_stub) = settings[0:2], settings[2:4]
        self._hidden, self._scheme = settings[4:6], settings[6:8]
        self._cells: list[CourseCell] = []
        self._public_code: dict[str, str] = {}  # of each cell that has hidden tests, by its place
        self._by_hand: dict[str, tuple[float, str, str]] = {}  # points, prompt and mark scheme
        self._order: list[str] = []
        self._notes: list[str] = []
        self._task = ""  # the task that the coming cells answer

    def add(self, cell: StoredCell) -> None:
        where, marks = self._notebook.place(cell), cell.nbgrader
        role = _role(cell)
        label = self._label(cell, where) if role != "given" else ""
        public, hidden = replace_regions(cell.text, self._hidden[0], self._hidden[1], where)
        starter, scheme = self._starter(cell, public, where)
        is_counted = marks.get("grade") or marks.get("task")
        points = as_points(marks.get("points"), where) if is_counted else 0
        course = CourseCell(
            role,
            cell.kind,
            cell.text,
            starter,
            where,
            cell.number,
            cell_id(cell),
            label,
            stored=_stored(cell, starter),
        )
        if hidden is not None:
            self._public_code[where] = public
        if role == "given":
            course = replace(course, by_hand=self._task)
            if starter != cell.text:  # nbgrader allows this under `enforce_metadata = False`
                course = replace(course, role="locked" if public == starter else "answer")
        elif role == "test":
            course = self._with_test(course, points, hidden is not None)
        elif is_counted:
            own = starter if role == "locked" else ""
            self._by_hand[label] = points, own or self._prompt(), scheme or ""
            course = replace(course, by_hand=label)
        if role != "given":
            self._task = label if marks.get("task") else ""
        self._order += [label] if is_counted else []
        self._cells.append(course)

    def reading(self) -> Reading:
        written = [
            Written(name, prompt, points, scheme, as_markdown(self._answers_to(name)))
            for name, (points, prompt, scheme) in self._by_hand.items()
        ]
        whole = CourseNotebook(self._notebook.file, tuple(self._cells), "", self._notebook.metadata)
        public = replace(whole, cells=tuple(map(self._public, self._cells)))
        return Reading(whole, public, written, self._order, notes=self._notes)

    def _label(self, cell: StoredCell, where: str) -> str:
        label = cell.grade_id
        if not label and (cell.nbgrader.get("grade") or cell.nbgrader.get("task")):
            raise CourseError(f"{where}: this cell has points but no id. Give it one.")
        if other := next((c for c in self._cells if label and c.label == label), None):
            raise CourseError(f"{where}: {other.where} has the id {label!r} too. Change one.")
        return label

    def _starter(self, cell: StoredCell, public: str, where: str) -> tuple[str, str | None]:
        """Return what students are given of a cell, and its mark scheme."""
        stub = self._code_stub if cell.kind == "code" else self._text_stub

        def indented(line: str) -> list[str]:
            return [indentation(line) + part for part in stub.split("\n")]

        begin, end = self._solution
        starter, solution = replace_regions(public, begin, end, where, indented)
        starter, scheme = replace_regions(starter, self._scheme[0], self._scheme[1], where)
        if cell.nbgrader.get("solution") and solution is None:
            starter = stub
        markers = ", ".join(pair[0] for pair in (self._solution, self._hidden, self._scheme))
        refuse_unknown_markers(starter, where, f"The markers are {markers}, each with its end.")
        return starter, scheme

    def _with_test(self, cell: CourseCell, points: float, hidden: bool) -> CourseCell:
        nodes = parsed_test(cell.text, cell.where)
        if points and all(map(_cannot_fail, nodes)):
            self._notes.append(f"{cell.where}: {cell.label} cannot fail, so it is marked by hand.")
            self._by_hand[cell.label] = points, self._prompt(), ""
            for index in self._last_answers():
                self._cells[index] = replace(self._cells[index], by_hand=cell.label)
            return replace(cell, role="locked", by_hand=cell.label)
        test = Test(cell.where, cell.label, "cell", cell.text, points, cell.where, hidden)
        return replace(cell, question=cell.label, tests=(test,))

    def _last_answers(self) -> list[int]:
        """Return the answer cells since the last cell that has points."""
        found = []
        for index, cell in reversed(list(enumerate(self._cells))):
            if cell.tests or cell.by_hand:
                break
            found += [index] if cell.role == "answer" else []
        return found

    def _prompt(self) -> str:
        """Return the last prose before this point, which asks the question."""
        prose = (c for c in reversed(self._cells) if c.kind == "markdown" and c.role != "answer")
        return next((cell.starter for cell in prose if cell.starter), "")

    def _answers_to(self, name: str) -> list[CourseCell]:
        return [cell for cell in self._cells if cell.by_hand == name and cell.role == "answer"]

    def _public(self, cell: CourseCell) -> CourseCell:
        if cell.where not in self._public_code:
            return cell
        code = self._public_code[cell.where]
        try:
            is_runnable = bool(cell.tests and parsed_test(code, cell.where))
        except CourseError:  # the hidden lines were the whole of a block
            is_runnable = False
        tests = (replace(test, code=code, hidden=False) for test in cell.tests if is_runnable)
        return replace(cell, text=code, tests=tuple(tests))


def _role(cell: StoredCell) -> Role:
    marks = cell.nbgrader
    if marks.get("solution"):
        return "answer"
    if marks.get("grade") and cell.kind == "code" and not marks.get("task"):
        return "test"
    return "locked" if marks.get("grade") or marks.get("task") or marks.get("locked") else "given"


def _stored(cell: StoredCell, starter: str) -> dict[str, object]:
    """Return the metadata that the handout keeps, and the pictures that it still shows."""
    metadata = {key: value for key, value in cell.metadata.items() if key in ("nbgrader", "tags")}
    if _role(cell) != "given":
        metadata |= {"deletable": False} | ({} if _role(cell) == "answer" else {"editable": False})
    shown = {name: forms for name, forms in cell.attachments.items() if name in starter}
    return {"metadata": metadata} | ({"attachments": shown} if shown else {})


def _cannot_fail(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant(str() | None | True)):
            return True
        case ast.Assert(ast.Constant(value)):
            return bool(value)
        case ast.Expr(ast.Call(ast.Name("print"), arguments, [])):
            return all(isinstance(argument, ast.Constant) for argument in arguments)
    return False

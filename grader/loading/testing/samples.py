"""The instructor's solution and the untouched starter, each as if a student had handed it in."""

from collections.abc import Mapping

from ..cells import Cell
from ..notebooks import StoredCell
from .gathering import AnsweredNotebook, Gathered
from .matching import OwnCell
from .plan import CourseCell, Plan


def solution_work(plan: Plan, solutions: Mapping[str, bytes]) -> Gathered:
    return _as_work(plan, solutions, solved=True)


def starter_work(plan: Plan) -> Gathered:
    return _as_work(plan, plan.modules, solved=False)


def _as_work(plan: Plan, modules: Mapping[str, bytes], solved: bool) -> Gathered:
    cells, notebooks = [], []
    for notebook in plan.notebooks:
        merged: list[OwnCell | CourseCell] = []
        for cell in notebook.cells:
            if cell.role in ("test", "locked"):
                merged.append(cell)
            elif cell.kind == "code":
                text = cell.text if solved else cell.starter or ""
                merged.append(OwnCell(StoredCell(cell.number, "code", text), (cell,), not solved))
                cells.append(Cell(notebook.file, cell.number, text, notebook.file))
        notebooks.append(AnsweredNotebook(notebook, notebook.file, merged))
    indexes = {}
    for path in filter(lambda path: path.endswith(".py"), modules):
        indexes[path] = len(cells)
        cells.append(Cell(path, None, modules[path].decode("utf-8-sig", errors="replace"), path))
    data = {path: content for path, content in modules.items() if path not in indexes}
    return Gathered(cells, notebooks, indexes, data)

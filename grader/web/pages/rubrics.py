"""Growing and changing a question's rubric while marking it."""

from flask import Blueprint, Response, jsonify, request

from ...errors import NumgradeError
from ...gradebook import remove_item, rubric
from ..context import book, changed, checking_input, typed
from ..rubrics import read_points, set_start, write_item
from .marking import work_and_task

routes = Blueprint("rubrics", __name__, url_prefix="/work/<int:id>/rubric")


@routes.post("/add")
def add(id: int) -> Response:
    work, task = work_and_task(id)
    full = typed("start") == "full"
    with book().entry(f"{work.label}: add to the rubric of {task}"), book().transaction():
        set_start(book(), work, task, full)
        with checking_input():
            worth = read_points(typed("points"), negative=full)
            return jsonify(item=write_item(book(), work, task, worth, typed("text")))


@routes.post("/edit")
def edit(id: int) -> Response:
    """Change the items whose fields were edited. Each is sent with what the marker saw of it."""
    work, task = work_and_task(id)
    with book().entry(f"{work.label}: change the rubric of {task}"), book().transaction():
        stored = {item.id: (item.points, item.text) for item in rubric(book(), work).get(task, ())}
        for item in request.form.getlist("item", type=int):
            seen = read_points(typed(f"old-points-{item}")), typed(f"old-text-{item}")
            worth = read_points(typed(f"points-{item}"), negative=typed("start") == "full")
            if typed(f"points-{item}") == typed(f"old-points-{item}"):
                worth = seen[0]
            wanted = None if f"remove-{item}" in request.form else (worth, typed(f"text-{item}"))
            if wanted == seen:
                continue
            if stored.get(item) != seen:
                raise NumgradeError(f"Somebody has just changed “{seen[1]}”. Reload the page.")
            with checking_input():
                if wanted:
                    write_item(book(), work, task, *wanted, item)
                else:
                    remove_item(book(), work, item)
    return changed("The rubric is changed, for every answer that has it.")

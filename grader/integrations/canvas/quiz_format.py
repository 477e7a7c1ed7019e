"""Classic Quizzes in Canvas: a QTI package goes in, and the Student Analysis comes back."""

from collections.abc import Iterator
from dataclasses import replace

from ...quiz.builds import Build
from ...quiz.items import Item, Part
from ...quiz.quizzes import Slot
from ...quiz.systems import Pool, QuizSystem
from .quiz_package import write_package
from .quiz_responses import is_student_analysis, read_canvas


def _single_parts(slot: Slot, pool: list[Item]) -> list[Pool]:
    """Split a pool into pools of items with one part, which together are worth the same."""

    def alone(place: int) -> list[Item]:
        return [
            replace(item, parts=(_askable(item.parts[place], turn),))
            for turn, item in enumerate(pool)
            if item.parts[place:]
        ]

    shapes = {tuple(part.weight for part in item.parts) for item in pool}
    if len(shapes) > 1:  # the questions' parts do not line up, so a student gets any one part
        return [(slot, [item for i in range(max(map(len, shapes))) for item in alone(i)])]
    # Canvas keeps points to two decimals. The last part takes up what rounding leaves.
    shares = [round(share, 2) for share in pool[0].shares(slot.points)[:-1]]
    shares.append(round(slot.points - sum(shares), 6))
    return [(replace(slot, points=share), alone(i)) for i, share in enumerate(shares)]


def _askable(part: Part, turn: int) -> Part:
    """Canvas compares several blanks only as text, so of an array it asks for one entry."""
    return part.entry(turn % len(part.blanks)) if part.kind == "array" else part


def _next_steps(build: Build) -> Iterator[str]:
    yield "In Canvas: Settings, Import Course Content, QTI .zip file. Then publish the quiz."
    items = [variant.item for variant in build.variants.values()]
    if names := sorted({item.question for item in items if item.parts[0].label}):
        yield f"Canvas has no parts, so each is asked by itself in: {', '.join(names)}."
    if names := sorted({item.question for item in items if item.parts[0].is_entry}):
        yield (
            "Canvas cannot mark several numbers in one question, so each variant asks for one "
            f"entry of the array in: {', '.join(names)}."
        )


SYSTEM = QuizSystem(
    name="canvas",
    suffix=".zip",
    write=write_package,
    next_steps=_next_steps,
    export="the Student Analysis of a Classic Quiz in Canvas (that of New Quizzes is not read)",
    headers=("id", "name", "section", "submitted"),
    recognises=is_student_analysis,
    read=read_canvas,
    regroup=_single_parts,
)

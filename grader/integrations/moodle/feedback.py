"""The names in Moodle's zip of feedback files."""

import re
from collections.abc import Sequence

from ...errors import UsageError
from ...gradebook import Grade
from ..exports.grade_files import GradeFile, GradeRows
from .grades import in_this_assignment


def page_paths(grades: Sequence[Grade], file: GradeFile | None) -> dict[str, str]:
    """Return where each student's page goes, if the worksheet or their download can tell."""
    ids = {grade.student.id: in_this_assignment(grade).moodle_id for grade in grades}
    if file and file.is_one_assignment:
        rows = GradeRows(file.table)
        owners = rows.owners(grades, file.claim)
        current = owners.keys() - set(file.outdated(owners))
        ids = {owners[row].student.id: s.moodle_id for row, s in rows.listed if row in current}
    elif grades and not any(ids.values()):
        raise UsageError(
            "Moodle places a feedback file by its participant id, and none is known. "
            "Add --moodle with this assignment's grading worksheet."
        )
    paths = {}
    for student in (grade.student for grade in grades if ids.get(grade.student.id)):
        # Moodle splits the folder's name at underscores.
        name = re.sub(r"[\W_]+", " ", student.name or student.id).strip()[:60] or "Student"
        paths[student.id] = f"{name}_{ids[student.id]}_assignsubmission_file_/feedback.html"
    return paths

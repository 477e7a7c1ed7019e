"""What must travel when an assignment is graded on another machine."""

from ..course import Course
from ..course.variants import Release


def course_files(course: Course, name: str) -> dict[str, bytes]:
    """Return what grading needs of the course. The gradebook stays here."""
    paths = [course.root / "course.toml", course.secret_file, Release.load(course, name).path]
    # An assignment may borrow another's cases and data, or a module beside `course.toml`.
    borrowed = course.loaded_files()
    folders = {path.parent for path in borrowed} - {course.root, course.root / "assignments"}
    paths += [*borrowed, *(course.root / "assignments").rglob("*.py")]
    paths += (
        path for folder in {*folders, course.root / "reference"} for path in folder.rglob("*")
    )
    wanted = (path for path in paths if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(course.root).as_posix(): path.read_bytes() for path in wanted}

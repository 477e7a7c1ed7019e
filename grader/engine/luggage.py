"""What must travel when an assignment is graded on another machine."""

from ..course import Course
from ..variants import Release


def course_files(course: Course, name: str) -> dict[str, bytes]:
    """Return what grading needs of the course. The gradebook stays here."""
    paths = [course.root / "course.toml", course.secret_file, Release.load(course, name).path]
    paths += (course.root / "assignments").rglob("*.py")
    paths += [*course.folder(name).rglob("*"), *(course.root / "reference").rglob("*")]
    wanted = (path for path in paths if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(course.root).as_posix(): path.read_bytes() for path in wanted}

import pytest

from grader.course import Course
from grader.integrations.live import pull, push
from tests.gradebook.term.conftest import numgrade_here, small
from tests.gradebook.term.small_course import configure
from tests.integrations.live.sites import TOKEN, Classroom, serving

__all__ = ["numgrade_here", "small"]
RULES = 'timezone = "Europe/Berlin"\n[late]\npercent = 10\n'


class Week:
    """A course and its site. `pull` and `push` are what the commands call."""

    def __init__(self, system, root, room):
        self.system, self.root, self.room = system, root, room

    @property
    def course(self):
        return Course(self.root)

    def pull(self):
        """Return each student's score, or their standing if they have none."""
        self.run = pull(self.course, "sums", jobs=1)
        return [grade.standing if grade.score is None else grade.score for grade in self.run.grades]

    def push(self, **settings):
        self.done = push(self.course, "sums", **settings)
        return " ".join(self.done.lines)

    def set(self, lines):
        with (self.root / "course.toml").open("a") as file:
            file.write(lines + "\n")

    def adjust(self, *rows):
        lines = ["assignment,student,score", *(f"sums,{row}" for row in rows)]
        (self.root / "adjustments.csv").write_text("\n".join(lines))


@pytest.fixture(params=["moodle", "canvas"])
def week(request, small, monkeypatch):
    monkeypatch.setenv("NUMGRADE_TOKEN", TOKEN)
    room = Classroom.of(4)
    with serving(request.param, room) as site:
        configure(small, RULES + site)
        yield Week(request.param, small.root, room)
    assert not any(TOKEN in request for request in room.seen_by_storage)
    assert not any(
        TOKEN.encode() in path.read_bytes() for path in small.root.rglob("*.*") if path.is_file()
    )


only_moodle = pytest.mark.parametrize("week", ["moodle"], indirect=True)
only_canvas = pytest.mark.parametrize("week", ["canvas"], indirect=True)

import html
import json
import re
import shutil

import pytest
from werkzeug.test import Client

from grader.cli.demo import TO_MARK, add_class_to_mark
from grader.course import Course
from grader.course.creation import create_course
from grader.integrations.downloads.grading import grade_paths
from grader.web.access import Gate, Links
from grader.web.answers import handle_of
from grader.web.app import create_app
from grader.web.context import ServedCourse
from tests.web.driving import Person, Server


@pytest.fixture(scope="session")
def graded_once(tmp_path_factory):
    course = create_course(tmp_path_factory.mktemp("web") / "course", empty=True)
    grade_paths(course, TO_MARK, [add_class_to_mark(course)], jobs=1)
    return course.root


@pytest.fixture
def graded(graded_once, tmp_path):
    """A course with the demo's eleven samples graded, and their written answers unmarked."""
    return Course(shutil.copytree(graded_once, tmp_path / "course"))


@pytest.fixture
def serve():
    """Start the real server on a course."""
    servers = []
    yield lambda course: servers.append(Server(course)) or servers[-1]
    for server in servers:
        server.kill()


@pytest.fixture
def visit(browser):
    """Open a link in a browser of its own. No script may fail there."""
    people = []
    yield lambda link, **settings: people.append(Person(browser, link, **settings)) or people[-1]
    for person in people:
        person.page.close()
        assert not person.errors


class Caller:
    """Sends requests as a page would, without a browser or a socket."""

    def __init__(self, course, public_url=None):
        self.links = Links(course)
        self.site = ServedCourse(course.root, self.links, "http://localhost")
        self.app = create_app(self.site)
        self.client = Client(Gate(self.app, self.links, public_url))
        self.token = self.links.visitors()[0].token

    def get(self, path, **settings):
        return self.client.get(f"/{self.token}/{path}", **settings)

    def post(self, path, data=None, **settings):
        settings.setdefault("headers", {"Origin": "http://localhost"})
        return self.client.post(f"/{self.token}/{path}", data=data, **settings)

    def run(self, path, data=None):
        """Start a job, and return its page once it has ended."""
        location = self.post(path, data).json["location"]
        assert self.site.jobs.started[-1].ended.wait(120)
        return self.client.get(location).text

    def open(self, student, task="why", **flags):
        """Return what the marking page holds of a student's answer."""
        handle = handle_of(Course(self.site.root).secret, student)
        page = self.get("work/1/mark", query_string={"task": task, "answer": handle, **flags})
        return json.loads(html.unescape(re.search('data-state="(.*?)"', page.text)[1]))

    def mark(self, state, **fields):
        """Send a mark, as the page that holds `state` would."""
        sent = {"batch": state["batch"], "mark": state["mark"] | fields}
        reply = self.post(state["save"].removeprefix(f"/{self.token}/"), json=sent)
        if reply.status_code == 200:
            state["batch"] = reply.json["batch"]
        return reply


@pytest.fixture
def caller():
    return Caller

"""The proof at start-up, and the profile that macOS is given."""

import re
from contextlib import closing
from pathlib import Path

import pytest

from grader.sandbox import macos, proof
from grader.sandbox.client import CannotConfine
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.visibility import for_answers

ESCAPES = ["read", "write outside its folder", "start a process", "use the network"]


@pytest.fixture(scope="module")
def secret(tmp_path_factory):
    (path := tmp_path_factory.mktemp("course") / "secret").write_text("a secret")
    return path


def test_a_confined_child_passes(secret):
    with closing(Sandbox(True, ["numpy"], [secret.parent])) as sandbox:
        sandbox.prove([secret])


@pytest.fixture(scope="module")
def unconfined(secret):
    with closing(Sandbox(False, ["numpy"], [secret.parent])) as sandbox:
        yield sandbox


@pytest.mark.parametrize("escape", ESCAPES)
def test_each_escape_alone_stops_grading(unconfined, secret, escape):
    with closing(unconfined.student("")) as child:

        def held_but_for_one(request, seconds):
            others = tuple(f"read {secret}" if e == "read" else e for e in ESCAPES if e != escape)
            return [deed for deed in child.ask(request, seconds) if deed not in others]

        with pytest.raises(CannotConfine, match=f"could {escape}"):
            proof.prove(held_but_for_one, [secret])


def test_seatbelt_is_told_to_close_the_course_but_not_the_libraries_in_it(tmp_path):
    course, own = tmp_path / 'a "course")', tmp_path / "scratch"
    for folder in (course / "data", own):
        folder.mkdir(parents=True)
    text, paths = macos.profile("", for_answers(["numpy"], [str(course)], course / "data", own))
    rules = re.findall(r'\((allow|deny) ([^(]+) \(subpath \(param "(\w+)"\)\)\)', text)
    assert len(rules) == len(paths) and "course" not in text

    def verdict(operation, path):
        """The last rule that matches decides."""
        matching = (v for v, ops, p in rules if operation in ops and path.is_relative_to(paths[p]))
        return ["deny", *matching][-1]

    readable = [Path(re.__file__).resolve(), course / "data/a.csv", own / "a"]
    closed = [course / "course.toml", Path(macos.__file__), tmp_path / "other"]
    assert [verdict("read", path) for path in readable + closed] == ["allow"] * 3 + ["deny"] * 3
    assert [verdict("write", path) for path in readable] == ["deny", "deny", "allow"]

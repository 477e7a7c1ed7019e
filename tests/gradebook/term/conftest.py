from subprocess import CompletedProcess

import pytest
from click.testing import CliRunner

from grader.cli import main
from tests.gradebook.term.small_course import make_course


@pytest.fixture
def small(tmp_path):
    return make_course(tmp_path / "course")


@pytest.fixture
def numgrade_here(numgrade, monkeypatch):
    """Like `numgrade`, but in this process unless settings for another are given.

    Starting Python is most of what one of these small commands costs.
    """

    def run(*arguments, cwd, code=0, **settings):
        if settings:
            return numgrade(*arguments, cwd=cwd, code=code, **settings)
        with monkeypatch.context() as patch:
            patch.chdir(cwd)
            done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert code is None or done.exit_code == code, done.stdout + done.stderr
        return CompletedProcess(arguments, done.exit_code, done.stdout, done.stderr)

    return run


@pytest.fixture
def grade(numgrade_here, small):
    """Run `numgrade grade sums ... --json` in the small course."""

    def run(*arguments, code=0, **settings):
        arguments = ("grade", "sums", *arguments, "--json", "--jobs", "1")
        return numgrade_here(*arguments, cwd=small.root, code=code, **settings)

    return run

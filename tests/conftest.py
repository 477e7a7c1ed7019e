"""Fixtures that run the real command in a real course."""

import os
import shutil
import subprocess
import sys

# As the command does, and before numpy loads: tests run in several processes at once.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest

from grader.course.creation import create_course


@pytest.fixture(scope="session")
def numgrade():
    """Run `numgrade *arguments` in `cwd`, check its exit code, and return the finished process."""

    def run(*arguments, cwd, code=0, **settings):
        command = [sys.executable, "-m", "grader", *map(str, arguments)]
        done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, **settings)
        assert "Traceback (most recent call last)" not in done.stderr, done.stderr
        assert code is None or done.returncode == code, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def course(tmp_path):
    """A new copy of the bundled course, with a fixed secret so that tests repeat."""
    made = create_course(tmp_path / "course")
    made.secret_file.write_text("a secret that only the tests use\n")
    return type(made)(made.root)


@pytest.fixture(scope="session")
def browser():
    """A real Chromium, driven by Playwright."""
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        assert not os.environ.get("CI"), "CI must install Chromium"
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        quiet = "gpu quic background-networking component-update sync"
        flags = ["--no-first-run", *(f"--disable-{what}" for what in quiet.split())]
        chromium = playwright.chromium.launch(executable_path=path, args=flags)
        yield chromium
        chromium.close()

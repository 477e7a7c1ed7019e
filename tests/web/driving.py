"""The real server in a process of its own, and a person at a keyboard in front of it."""

import re
import subprocess
import sys

from playwright.sync_api import expect

from grader.cli.demo import TO_MARK
from grader.gradebook import Gradebook, final_grades
from grader.integrations.downloads.grading import grade_paths
from tests.tasks.notebooks import code, notebook, prose


class Server:
    """`numgrade serve`. Started again, it has the same port."""

    def __init__(self, course):
        self.course, self.port = course, 0
        self.start()

    def start(self):
        command = [
            sys.executable,
            "-m",
            "grader",
            "serve",
            "--no-browser",
            "--port",
            str(self.port),
        ]
        self.process = subprocess.Popen(
            command, cwd=self.course.root, stdout=subprocess.PIPE, text=True
        )
        self.link, self.port = re.search(
            r"(http:.*:(\d+)/\S+)", self.process.stdout.readline()
        ).groups()

    def kill(self):
        self.process.kill()
        self.process.communicate()


class Person:
    """Somebody who uses only the keyboard, and waits for each page before going on."""

    def __init__(self, browser, link, **settings):
        self.page, self.errors = browser.new_page(**settings), []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("dialog", lambda dialog: dialog.accept())
        self.page.goto(link)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.wait()
        return self

    def type(self, text):
        self.page.keyboard.type(text)
        return self

    def wait(self):
        self.page.locator(".loading, [aria-busy], [data-running]").first.wait_for(state="detached")

    def tab_to(self, selector):
        wanted = self.page.locator(selector).first.element_handle()
        for _ in range(150):
            if wanted.evaluate("element => element === document.activeElement"):
                return self
            self.page.keyboard.press("Tab")
        raise AssertionError(f"The keyboard cannot reach {selector}")

    def follow(self, words):
        return self.tab_to(f':is(a, button):has-text("{words}")').press("Enter")

    def add_item(self, points, words):
        return self.press("a").type(points).press("Tab").type(words).press("Enter")

    def sees(self, selector, text):
        expect(self.page.locator(selector).first).to_contain_text(text, timeout=30_000)
        return self

    def has_saved(self, points):
        return self.sees("#saved", "Saved").sees("#points", points)

    def text(self, selector):
        return self.page.locator(selector).first.inner_text()


def grades(course, name=TO_MARK, quiz=False):
    with Gradebook.open(course) as book:
        return {g.student.id: g for g in final_grades(book, book.work(name, quiz))}


def marks(course, task="why"):
    """Return the points that were given by hand, by the student's short name."""
    given = ((id, grade.adjustment.marks.get(task)) for id, grade in grades(course).items())
    return {id.removeprefix("sample_"): points for id, points in given if points is not None}


def write_work(course, student, why, *cells):
    """Write a notebook for the demo's assignment, and return its path."""
    path = course.root.parent / "new" / f"{student}.ipynb"
    path.parent.mkdir(exist_ok=True)
    right = """
        import numpy as np
        def leave_one_out(X, y):
            H = X @ np.linalg.pinv(X)
            return np.mean(((y - H @ y) / (1 - np.diag(H))) ** 2)"""
    path.write_text(notebook([code(right), prose(f"<!-- answer: why -->\n{why}"), *cells]))
    return path


def hand_in(course, student, why, *cells):
    grade_paths(course, TO_MARK, [write_work(course, student, why, *cells)], jobs=1)

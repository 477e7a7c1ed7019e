"""`self_check`, the object that a handout's first cell makes."""

import functools
import inspect
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...errors import NumgradeError
from ...loading.data import write_missing
from .bundle import Bundle
from .checking import check_tasks, result_text
from .surroundings import close_figures, open_figures
from .work import StudentCode, from_files, from_kernel


def _for_students(method: Callable[..., None]) -> Callable[..., None]:
    """Have a method print a foreseen failure, so that the notebook runs on.

    In a script that is being imported, the method does nothing.
    """

    @functools.wraps(method)
    def guarded(self: "SelfCheck", *arguments: Any) -> None:
        if "__file__" in self._namespace and self._namespace.get("__name__") != "__main__":
            return
        try:
            method(self, *arguments)
        except NumgradeError as error:
            print(error)

    return guarded


class SelfCheck:
    """`self_check("name")` checks one task, and `self_check()` all of them.

    Making it puts the handout's data files in the working folder, where they are missing.
    """

    def __init__(self, archive: str, namespace: dict[str, Any]) -> None:
        self._bundle, self._namespace = Bundle(archive), namespace
        self._skipped_a_demo = False
        try:
            write_missing(self._bundle.files, Path.cwd())
        except OSError as error:
            print(f"The data files could not be put in the working folder: {error}")

    @_for_students
    def __call__(self, *tasks: Any) -> None:
        variant = self._variant()
        for task in tasks or self._bundle.index.tasks:
            name = str(getattr(task, "__name__", task))
            [result] = check_tasks(self._bundle, variant, self._work(name), [name])
            print(result_text(result))

    @_for_students
    def check_id(self) -> None:
        """Say whether `STUDENT_ID` is on the class list."""
        self._variant()
        print("Your id is on the class list. The cell before each task shows your conventions.")

    @_for_students
    def conventions(self, task: str) -> None:
        """Show this student's conventions and worked example for `task`."""
        briefing = self._bundle.answer_key(task, self._variant()).briefing
        if "get_ipython" in self._namespace:
            shown = {"text/markdown": briefing, "text/plain": briefing}
            sys.modules["IPython.display"].display(shown, raw=True)
        else:
            print(f"## {task}\n\n{briefing}\n")

    @_for_students
    def demo(self, function: Callable[..., None]) -> None:
        """Run a demo, or say what it is waiting for."""
        arguments = [self._variant()] * len(inspect.signature(function).parameters)
        variables = set(self._bundle.index.rules.variables) & set(function.__code__.co_names)
        unset = sorted(name for name in variables if self._namespace.get(name) is None)
        if reason := f"it needs your {unset[0]}" if unset else self._try(function, arguments):
            self._skipped_a_demo = True
            print(f"This demo is skipped: {reason}.")

    def _try(self, function: Callable[..., None], arguments: list[Any]) -> str | None:
        try:
            with _figures():
                function(*arguments)
        except NotImplementedError:
            return "it needs tasks that are not finished yet"
        except ModuleNotFoundError as error:
            if error.name != "matplotlib":
                raise
            return "it plots, and matplotlib is not installed"
        except NameError:
            if not self._skipped_a_demo:
                raise
            return "it needs an earlier demo or task"
        return None

    def _variant(self) -> dict[str, str]:
        return self._bundle.variant(str(self._namespace.get("STUDENT_ID", "")))

    def _work(self, task: str) -> StudentCode:
        script, rules = self._namespace.get("__file__"), self._bundle.index.rules
        if script and "get_ipython" not in self._namespace and Path(script).is_file():
            return from_files([Path(script)], rules)
        return from_kernel(self._namespace, task, rules)


@contextmanager
def _figures() -> Iterator[None]:
    """Show the figures that the block draws, or discard them if it stops halfway."""
    before = open_figures()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*non-interactive")  # there is no screen
        try:
            yield
            if open_figures() - before:
                sys.modules["matplotlib.pyplot"].show()
        finally:
            close_figures(before)

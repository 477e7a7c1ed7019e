"""Compiling several edits of one expression at once, since compiling is half the cost of a try."""

import ast
from collections import defaultdict
from collections.abc import Sequence
from types import CodeType

from ..mutation import Editable, NodeSite
from .edits import Edit
from .watching import has_value

_CHOSEN = "__numgrade_chosen__"
_MOST = 24  # edits in one bundle


class Bundles:
    """Code that holds several of `edits`, in which a global chooses the one that runs."""

    def __init__(self, edits: Sequence[tuple[Edit, Editable]]) -> None:
        self._edits = edits
        self._codes: dict[int, CodeType | None] = {}
        self._numbers: dict[NodeSite, list[int]] = defaultdict(list)
        for number, (edit, _) in enumerate(edits):
            self._numbers[edit.site].append(number)

    def choose(self, number: int) -> CodeType | None:
        """Return code that now runs with this edit, or None if the edit must be compiled alone."""
        edit, function = self._edits[number]
        if number not in self._codes and has_value(edit.site):
            numbers = [each for each in self._numbers[edit.site] if each >= number][:_MOST]
            with edit.site.holding(self._one_of(numbers, edit.site.node)):
                self._codes |= dict.fromkeys(numbers, function.compiled())
        function.function.__globals__[_CHOSEN] = number
        return self._codes.pop(number, None)

    def _one_of(self, numbers: Sequence[int], place: ast.expr) -> ast.expr:
        def placed(node: ast.expr) -> ast.expr:
            return ast.copy_location(node, place)

        choice, chosen = placed(ast.Constant(None)), placed(ast.Name(_CHOSEN, ast.Load()))
        for number in reversed(numbers):
            test = placed(ast.Compare(chosen, [ast.Eq()], [placed(ast.Constant(number))]))
            choice = placed(ast.IfExp(test, self._edits[number][0].build(), choice))
        return choice

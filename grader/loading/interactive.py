"""What a notebook's code may do and a script's may not: `await`, and reading `_`, `Out` or `In`."""

import ast
from inspect import CO_COROUTINE
from types import CodeType
from typing import Any

_RECENT = ("_", "__", "___")
_LOOP = "<event loop>"  # its name in a namespace, which no code can spell
_NEED_A_LOOP = frozenset({"create_task", "ensure_future", "get_running_loop"})


def compile_code(tree: ast.Module | ast.Expression, file: str, flags: int = 0) -> CodeType:
    """Compile statements or an expression, which may `await`, for `run_code`."""
    mode = "exec" if isinstance(tree, ast.Module) else "eval"
    try:
        return compile(tree, file, mode, flags, dont_inherit=True)
    except SyntaxError:
        return compile(tree, file, mode, flags | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)


def run_code(code: CodeType, namespace: dict[str, Any]) -> Any:
    """Return the value of `code`. Where it needs an event loop, it runs in that of `namespace`."""
    awaits = code.co_flags & CO_COROUTINE
    if not awaits and _NEED_A_LOOP.isdisjoint(code.co_names):
        return eval(code, namespace)
    import asyncio

    async def run() -> Any:
        return await eval(code, namespace) if awaits else eval(code, namespace)

    if _LOOP not in namespace:
        namespace[_LOOP] = asyncio.new_event_loop()
    return namespace[_LOOP].run_until_complete(run())


class History:
    """Keeps `_`, `_3`, `Out`, `In` and their like up to date in a notebook's `namespace`."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._texts, self._values = [""], dict[int, Any]()
        self._recent: dict[str, Any] = dict.fromkeys(_RECENT, "")
        namespace.update(self._recent, In=self._texts, _ih=self._texts)
        namespace.update(Out=self._values, _oh=self._values)

    def begin_cell(self, text: str) -> None:
        """Count a cell that is about to run. An empty one gets no number."""
        if text.strip():
            self._namespace.update({"_i": self._texts[-1], f"_i{len(self._texts)}": text})
            self._texts.append(text)

    def end_cell(self, value: Any) -> None:
        """Keep the value that the running cell shows."""
        if value is None:
            return
        namespace, number = self._namespace, len(self._texts) - 1
        self._values[number] = namespace[f"_{number}"] = value
        recent = dict(zip(_RECENT, (value, *self._recent.values()), strict=False))
        # Once a student has assigned one of these names, IPython leaves them all alone.
        if all(namespace.get(name, shown) is shown for name, shown in self._recent.items()):
            namespace.update(recent)
        self._recent = recent

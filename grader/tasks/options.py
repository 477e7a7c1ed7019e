"""Options: the conventions that differ between variants."""

import functools
import inspect
import itertools
from collections.abc import Callable, Iterable, Mapping
from typing import Any

Variant = Mapping[str, str]  # an option's name, and the value that it takes


class Option:
    """A convention and its values, each with the sentence that states it to a student.

    The first value is the plain variant's. A function of the task receives the value through a
    keyword-only parameter of the option's name.
    """

    def __init__(self, name: str, /, **values: str) -> None:
        if not name.isidentifier() or len(values) < 2:
            raise ValueError(f"the option {name!r} needs a Python name and at least two values")
        self.name = name
        self.values = {value: inspect.cleandoc(sentence) for value, sentence in values.items()}
        self.plain = next(iter(values))


def variants_of(options: Iterable[Option]) -> list[dict[str, str]]:
    """Return every combination of the options' values, the plain one first."""
    choices = [[(option.name, value) for value in option.values] for option in options]
    return [dict(combination) for combination in itertools.product(*choices)]


def wanted_options(function: Callable[..., Any], variant: Variant) -> dict[str, str]:
    """Return the part of `variant` for which `function` has keyword-only parameters."""
    return {name: variant[name] for name in _keyword_only(function) if name in variant}


def bind(function: Callable[..., Any], variant: Variant) -> Callable[..., Any]:
    """Return `function` with the option values that it asks for filled in."""
    values = wanted_options(function, variant)
    return functools.partial(function, **values) if values else function


@functools.lru_cache(maxsize=4096)
def _keyword_only(function: Callable[..., Any]) -> tuple[str, ...]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # a built-in function, which takes no options
        return ()
    return tuple(p.name for p in parameters if p.kind is p.KEYWORD_ONLY)

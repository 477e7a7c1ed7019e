"""What the loader is told of an assignment."""

from dataclasses import dataclass

from .. import limits


@dataclass(frozen=True)
class Rules:
    """The names that an assignment asks for, and the libraries that it allows."""

    functions: tuple[str, ...]  # functions and classes
    variables: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ("numpy", "scipy")
    statement_seconds: float = limits.STATEMENT_SECONDS  # CPU time for one top-level statement
    relied_on: tuple[str, ...] = ()  # the dotted names of the library functions that tests use

    @property
    def tasks(self) -> tuple[str, ...]:
        return self.functions + self.variables

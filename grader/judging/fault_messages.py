"""Putting a fault into words that name its cause."""

import builtins
from dataclasses import replace

from .. import limits
from .calls import Target
from .faults import FATAL, Fault
from .records import Cause

_OUR_ERRORS = {"LinAlgError", "AxisError", "Refused"}
_CONFINED = (
    "Answers are graded in a sandbox. They cannot start another program, use the network, or use "
    "files outside their own folder."
)


def without_own_words(fault: Fault) -> Fault:
    """Return `fault` without any text that the student's code could have made from an input."""
    builtin = getattr(builtins, fault.name, None)
    known = fault.name in _OUR_ERRORS or (isinstance(builtin, type) and builtin is not type)
    return replace(fault, name=fault.name if known else "", text="")


def cause_of(fault: Fault) -> Cause:
    """Return the heading under which the instructor finds an answer that gave no result."""
    if fault.kind in ("missing", "unfinished"):
        return "not attempted"
    if fault.kind == "broken" and fault.name == "SyntaxError":
        return "a syntax error"
    if fault.kind == "refused":
        return "a forbidden import or call"
    if fault.kind in ("time", "asleep", "flood", "prompt"):
        return "a hang"
    return "a limit exceeded" if fault.kind in FATAL - {"crash"} else "an error"


def describe(fault: Fault, target: Target) -> tuple[str, str]:
    """Return what happened, to follow the task's name, and what to try."""
    error = ": ".join(filter(None, (fault.name, fault.text))).rstrip(".") or "an exception"
    what = "variable" if target.variable else "function or class"
    value = f"an object of type {fault.name}" if fault.name else "an object"
    confined = _CONFINED if fault.name == "PermissionError" else ""
    return {
        "missing": (f"there is no {what} of this name.", "Check its spelling and letter case."),
        "unfinished": (
            "it reaches `raise NotImplementedError`." if fault.frames else "not attempted yet.",
            "",
        ),
        "broken": (f"a statement that it needs fails with {error}.", confined),
        "raised": (f"raised {error}.", confined),
        "refused": (f"{fault.text or 'it uses a library or a call that is not allowed'}.", ""),
        "recursion": (
            "its recursion went too deep (RecursionError).",
            "Does every call come closer to a case that stops?",
        ),
        "exit": ("it exits the program (SystemExit).", "Return the result instead."),
        "prompt": (
            "it waits for input(), and nobody is there to type.",
            "An answer gets all that it needs from its arguments.",
        ),
        "opaque": (
            f"it returned {value}, which is not a plain value.",
            "Return numbers, text, arrays or tables, or collections of them.",
        ),
        "unconverted": (
            f"it returned {value}, which numgrade failed to read.",
            "That is not your fault, and your instructor will look at it.",
        ),
        "oversized": (
            f"it returned a value that is too large: over {limits.VALUE_BYTES // limits.MB} MB, "
            f"or nested more than {limits.VALUE_DEPTH} deep.",
            "Check the shape of the result.",
        ),
        "time": (
            f"it did not finish within the time limit, {target.seconds:g} s of CPU time.",
            "Look for a loop that never ends.",
        ),
        "asleep": (
            f"it slept or waited for over {limits.ASLEEP_SECONDS:g} s, the time limit for that.",
            "Remove calls that wait, such as time.sleep.",
        ),
        "memory": (
            f"it ran out of memory: the limit is {target.memory_mb} MB.",
            "Look for an array or a list far larger than the inputs.",
        ),
        "flood": (
            "it flooded its output, and was stopped for printing too much.",
            "Look for a print inside a loop that never ends.",
        ),
        "disk": ("it wrote too much to files or to its output.", "An answer need write nothing."),
        "threads": (f"it started more than {limits.THREADS} threads.", ""),
        "crash": (f"it crashed or exited the interpreter ({fault.text or 'no reply came'}).", ""),
    }[fault.kind]

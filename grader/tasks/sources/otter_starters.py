"""Taking the solutions out of a cell of an Otter master notebook, as `otter assign` does."""

import re

from .markers import indentation, replace_regions

_TARGET = r"[\w.]+(?:\[.*?\])*"
_ASSIGNMENT = re.compile(rf"\s*{_TARGET}(?:\s*,\s*{_TARGET})*,?\s*=(?!=)")
_SOLUTION_LINE = re.compile("# ?SOLUTION")
_LEFT_OUT = ("# SOLUTION NO PROMPT", "# BEGIN PROMPT", "# END PROMPT", "# SEED")


def without_ignored(text: str, where: str) -> str:
    """Return `text` without the lines that are for its author alone."""
    text = re.sub(r"(?im)^[ \t]*#[ \t]*BEGIN[ \t]*IGNORE.*", "# BEGIN IGNORE", text)
    text, _ = replace_regions(text, "# BEGIN IGNORE", "# END IGNORE", where)
    return "\n".join(line for line in text.split("\n") if not line.rstrip().endswith("# IGNORE"))


def starter_code(text: str, where: str) -> str:
    """Return code with each solution replaced by its prompt, or by three dots."""

    def stub(line: str) -> list[str]:
        return [] if "NO PROMPT" in line else [f"{indentation(line)}..."]

    text, _ = replace_regions(text, "# BEGIN SOLUTION", "# END SOLUTION", where, stub)
    lines = (line for line in text.split("\n") if not line.rstrip().endswith(_LEFT_OUT))
    return "\n".join(map(_starter_line, lines))


def _starter_line(line: str) -> str:
    if not _SOLUTION_LINE.search(line):
        return line
    assignment = _ASSIGNMENT.match(line)
    return f"{assignment[0]} ..." if assignment else f"{indentation(line)}..."

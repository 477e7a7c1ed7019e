"""Finding a written answer: the text after its marker, in a Markdown cell or in comments."""

import re

from .cells import Sources

PLACEHOLDER = "Your answer here."
_ANY_MARKER = re.compile(r"<!--\s*answer:")
_CHARACTERS = 20_000


def marker(name: str) -> str:
    """Return the marker that a handout puts before the answer to `name`."""
    return f"<!-- answer: {name} -->"


def written_answer(sources: Sources, name: str) -> str:
    """Return the student's answer to a written question, or "" if none is found."""
    pattern = rf"<!--\s*answer:\s*{re.escape(name)}\s*-->"
    found = []
    for cell_id, text in sources.prose:
        if match := re.search(pattern, text):
            found.append(text[match.end() :])
        elif cell_id == name:
            found.append(text)
    for cell in sources.cells:
        if match := re.search(pattern + r"(.*(?:\n[ \t]*#(?! ?%%).*)*)", cell.text):
            found.append(re.sub(r"(?m)^[ \t]*# ?", "", match[1]))
    answers = (_ANY_MARKER.split(text)[0].replace(PLACEHOLDER, "").strip() for text in found)
    answer = "\n\n".join(dict.fromkeys(filter(None, answers)))
    cut = "\n\n(The answer goes on: see the submitted file.)" * (len(answer) > _CHARACTERS)
    return answer[:_CHARACTERS] + cut

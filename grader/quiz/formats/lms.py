"""What Moodle and Canvas are both given: labelled HTML, inside XML.

Their exports of responses name neither the question nor the choice, and garble formulas. So each
question begins with its variant's code, and each choice with its letter, as `(B) `. The choices
were shuffled when they were drawn, and the LMS is told to leave them in that order.
"""

import html
import re
from collections.abc import Sequence

from ..authoring.blanks import is_plain
from ..builds import QuizVariant
from ..items import DECIMALS, Part
from .typesetting import LMS, laid_out

XML_HEADER = '<?xml version="1.0" encoding="UTF-8"?>\n'
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def element(tag: str, *children: str, **attributes: str) -> str:
    """Return an XML element around `children`, which are XML already."""
    opening = tag + "".join([f' {name}="{html.escape(v)}"' for name, v in attributes.items()])
    return f"<{opening}>{''.join(children)}</{tag}>"


def leaf(tag: str, text: object, **attributes: str) -> str:
    """Return an XML element that holds `text` as text."""
    return element(tag, html.escape(str(text), quote=False), **attributes)


def document(root: str) -> bytes:
    """Return an XML file."""
    return encoded(XML_HEADER + root + "\n")


def encoded(xml: str) -> bytes:
    """Return some XML for a file, without the control characters that would spoil all of it."""
    return _NOT_IN_XML.sub("", xml).encode()


def decimal(number: float | None, decimals: int = DECIMALS) -> str:
    """Return a number without an exponent or trailing zeros."""
    return f"{round(number or 0, decimals) + 0.0:.{decimals}f}".rstrip("0").rstrip(".")


def opening(variant: QuizVariant) -> str:
    """Return the variant's code, and its stem."""
    return f"<p><small>Variant {variant.code}.</small></p>\n{LMS.block(variant.item.stem)}"


def prompt(part: Part) -> str:
    """Return what a part asks, and how to answer it."""
    return f"{laid_out(part, LMS)}\n<p><em>{part.instruction}</em></p>"


def choices(part: Part) -> list[str]:
    """Return a part's choices as HTML, each after its letter. True and False have none."""
    if part.kind == "true_false":
        return [answer.text for answer in part.answers]
    return [f"({letter}) {_spaced(LMS.line(answer.text))}" for letter, answer in part.lettered]


def options(part: Part, blank: Part) -> list[str]:
    """Return a blank's choices as plain text, for a drop-down list. Each begins with its letter.

    Where a choice is long, or holds a formula, there are only letters: the choices stand above.
    """
    texts = [answer.text for answer in blank.answers]
    fit = part.kind == "gaps" or all(is_plain(text) and len(text) <= 40 for text in texts)
    return [
        f"({letter}) {_spaced(answer.text, '<')}" if fit else f"({letter})"
        for letter, answer in blank.lettered
    ]


def _spaced(text: str, less_than: str = "&lt;") -> str:
    """Write `a<b` as `a< b`. An export takes the first for a tag, and drops what follows it."""
    return re.sub(rf"{less_than}(?=[\w\\(-])", f"{less_than} ", text)


def pool_name(questions: Sequence[str]) -> str:
    """Return a name for the variants of a slot. A question is in one slot only, so it is unique."""
    return questions[0] + f" and {len(questions) - 1} more" * (len(questions) > 1)

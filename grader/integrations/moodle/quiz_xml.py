"""Moodle XML: a category for each slot, which holds its variants."""

import base64
import html
import math
import re
from collections.abc import Iterator
from typing import BinaryIO

from ...quiz.builds import Build, QuizVariant
from ...quiz.formats import lms
from ...quiz.formats.lms import decimal, element, leaf
from ...quiz.formats.typesetting import LMS, filled, plots_in, with_plots
from ...quiz.items import Item, Part
from ...quiz.pictures import picture_bytes

_TYPES = {
    "number": "numerical",
    "true_false": "truefalse",
    "single": "multichoice",
    "multiple": "multichoice",
}
_CLOZE_TYPES = {"number": "NUMERICAL", "multiple": "MULTIRESPONSE", "text": "SHORTANSWER"}
# Moodle decodes a cloze answer once, after it has split the answers at these characters.
_CLOZE_ESCAPES = str.maketrans({"&": "&amp;", **{c: f"&#{ord(c)};" for c in "}~\\#"}})
_LOOKS_LIKE_CLOZE = re.compile(r"\{(?=#\d|\d*:[A-Z])")


def write_xml(build: Build, file: BinaryIO) -> None:
    """Write the file to import into the question bank."""
    file.write(lms.encoded(lms.XML_HEADER + "<quiz>\n"))
    for index, slot in enumerate(build.slots):
        path = f"$course$/top/{build.quiz}/{lms.pool_name(slot.questions)}"
        category = element("category", leaf("text", path))
        file.write(lms.encoded(element("question", category, type="category") + "\n"))
        for variant in build.pool(index):
            file.write(lms.encoded(_question(variant) + "\n"))
    file.write(b"</quiz>\n")


def next_steps(build: Build) -> Iterator[str]:
    """Yield what to do with the file."""
    yield (
        "In Moodle: Question bank, Import, Moodle XML format. Then make a quiz, and add one random "
        f"question from each category under {build.quiz}, with these marks:"
    )
    for slot in build.slots:
        yield f"  {slot.points:>4g}  {lms.pool_name(slot.questions)}"


def is_cloze(item: Item) -> bool:
    """Return whether an item becomes a question with embedded answers, one for each field."""
    return len(item.parts) > 1 or item.parts[0].kind not in _TYPES


def _question(variant: QuizVariant) -> str:
    item, first = variant.item, variant.item.parts[0]
    if is_cloze(item):
        kind, answers = "cloze", []
        # An embedded answer's weight is a whole number, so a part's must divide among its blanks.
        scale = math.lcm(*(len(part.fields) for part in item.parts))
        text = _inert(lms.opening(variant))
        for part in item.parts:
            weight = part.weight * scale // len(part.fields)
            gaps = [_gap(part, field, weight) for field in part.fields]
            prompt = _inert(lms.prompt(part))
            text += f"\n{filled(prompt, gaps)}" if part.blanks else f"\n{prompt}\n<p>{gaps[0]}</p>"
    else:
        kind = _TYPES[first.kind]
        answers = _numbers(first) if first.kind == "number" else _choices(first)
        text = lms.opening(variant) + lms.prompt(first)
    return element(
        "question",
        element("name", leaf("text", f"{item.question} {variant.code}")),
        _rich("questiontext", text, item),
        _rich("generalfeedback", LMS.block(item.solution), item),
        leaf("defaultgrade", decimal(variant.points)),
        *answers,
        type=kind,
    )


def _numbers(part: Part) -> list[str]:
    """Return the key first, since the first match wins; then wrong numbers; then all others."""
    tolerance = leaf("tolerance", decimal(part.tolerance))
    answers = [
        _answer(decimal(answer.value), answer.right, LMS.line(answer.hint), tolerance)
        for answer in part.answers
    ]
    other = _answer("*", 0, "Compare your working with the solution.", leaf("tolerance", 0))
    return [*answers, other, leaf("unitgradingtype", 0), leaf("showunits", 3)]


def _choices(part: Part) -> list[str]:
    share = 1 / sum(answer.right for answer in part.answers)
    penalty = -share if part.kind == "multiple" else 0  # or every box would earn full marks
    texts = lms.choices(part)
    settings = [
        leaf("single", str(part.kind == "single").lower()),
        leaf("shuffleanswers", "false"),
        leaf("answernumbering", "none"),
        leaf("showstandardinstruction", 0),
    ]
    if part.kind == "true_false":
        texts, settings = [text.lower() for text in texts], []
    return settings + [
        _answer(text, share if answer.right else penalty, LMS.line(answer.hint))
        for text, answer in zip(texts, part.answers, strict=True)
    ]


def _answer(text: str, share: float, hint: str, *more: str) -> str:
    feedback = element("feedback", leaf("text", hint), format="html")
    fraction = decimal(100 * share, 5)  # Moodle refuses the whole file for 33.33
    return element("answer", leaf("text", text), feedback, *more, fraction=fraction, format="html")


def _rich(tag: str, markup: str, item: Item) -> str:
    """Return HTML with the plots that it shows."""
    files = [
        element(
            "file",
            base64.b64encode(picture_bytes(name, item.plots[name])).decode(),
            name=name,
            path="/",
            encoding="base64",
        )
        for name in plots_in(markup)
    ]
    text = with_plots(markup, "@@PLUGINFILE@@/{}".format)
    return element(tag, leaf("text", text), *files, format="html")


def _gap(part: Part, field: Part, weight: int) -> str:
    """Return a field as an embedded answer. In these, a wrong tick cancels a right one."""
    kind = _CLOZE_TYPES.get(field.kind, "MULTICHOICE" if part.blanks else "MULTICHOICE_V")
    if field.kind == "number":
        texts = [f"{decimal(answer.value)}:{decimal(field.tolerance)}" for answer in field.answers]
    elif field.kind == "text":  # to Moodle, * is any text, and a leading = or % is a mark
        words = (a.text.replace("*", "\\*").translate(_CLOZE_ESCAPES) for a in field.answers)
        texts = [re.sub("^[=%]", lambda sign: f"&#{ord(sign[0])};", word) for word in words]
    elif part.blanks:
        texts = [_in_gap(html.escape(option, False)) for option in lms.options(part, field)]
    else:
        texts = [_in_gap(choice) for choice in lms.choices(field)]
    answers = [
        "=" * answer.right + text + ("#" + _in_gap(LMS.line(answer.hint))) * bool(answer.hint)
        for text, answer in zip(texts, field.answers, strict=True)
    ]
    return f"{{{weight}:{kind}:{'~'.join(answers)}}}"


def _in_gap(markup: str) -> str:
    # Once it has decoded, Moodle drops the backslash of \} and \#. An entity gets them past that.
    return markup.replace("\\}", "\\&#125;").replace("\\#", "\\&#35;").translate(_CLOZE_ESCAPES)


def _inert(markup: str) -> str:
    return _LOOKS_LIKE_CLOZE.sub("&#123;", markup)

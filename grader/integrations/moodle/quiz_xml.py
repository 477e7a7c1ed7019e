"""Moodle XML: a category for each slot, which holds its variants."""

import base64
import re

from ...quiz.builds import Build, Variant
from ...quiz.formats import lms
from ...quiz.formats.lms import decimal, element, leaf
from ...quiz.formats.typesetting import LMS, plots_in, with_plots
from ...quiz.items import Item, Part

_TYPES = {"number": "numerical", "true_false": "truefalse"}
_CLOZE_TYPES = {"number": "NUMERICAL", "multiple": "MULTIRESPONSE"}
# Moodle decodes a cloze answer once, after it has split the answers at these characters.
_CLOZE_ESCAPES = str.maketrans({"&": "&amp;", **{c: f"&#{ord(c)};" for c in "}~\\#"}})
_LOOKS_LIKE_CLOZE = re.compile(r"\{(?=#\d|\d*:[A-Z])")


def moodle_xml(build: Build) -> bytes:
    """Return the file to import into the question bank."""
    questions = []
    for index, slot in enumerate(build.slots):
        path = f"$course$/top/{build.quiz}/{lms.pool_name(slot.questions)}"
        category = element("category", leaf("text", path))
        questions.append(element("question", category, type="category"))
        questions += map(_question, build.pool(index))
    return lms.document(element("quiz", "\n", "\n".join(questions), "\n"))


def _question(variant: Variant) -> str:
    item, first = variant.item, variant.item.parts[0]
    if len(item.parts) > 1:
        kind, answers = "cloze", []
        text = _inert(lms.opening(variant))
        text += "".join(f"\n{_inert(lms.prompt(p))}\n<p>{_gap(p)}</p>" for p in item.parts)
    else:
        kind = _TYPES.get(first.kind, "multichoice")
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
            base64.b64encode(item.plots[name].encode()).decode(),
            name=name,
            path="/",
            encoding="base64",
        )
        for name in plots_in(markup)
    ]
    text = with_plots(markup, "@@PLUGINFILE@@/{}".format)
    return element(tag, leaf("text", text), *files, format="html")


def _gap(part: Part) -> str:
    """Return a part as an embedded answer. In these, a wrong tick cancels a right one by itself."""
    if part.kind == "number":
        texts = [f"{decimal(answer.value)}:{decimal(part.tolerance)}" for answer in part.answers]
    else:
        texts = [_in_gap(choice) for choice in lms.choices(part)]
    answers = [
        "=" * answer.right + text + ("#" + _in_gap(LMS.line(answer.hint))) * bool(answer.hint)
        for text, answer in zip(texts, part.answers, strict=True)
    ]
    return f"{{{part.weight}:{_CLOZE_TYPES.get(part.kind, 'MULTICHOICE_V')}:{'~'.join(answers)}}}"


def _in_gap(markup: str) -> str:
    # Once it has decoded, Moodle drops the backslash of \} and \#. An entity gets them past that.
    return markup.replace("\\}", "\\&#125;").replace("\\#", "\\&#35;").translate(_CLOZE_ESCAPES)


def _inert(markup: str) -> str:
    return _LOOKS_LIKE_CLOZE.sub("&#123;", markup)

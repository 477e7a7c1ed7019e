"""A QTI 1.2 package for Canvas's Classic Quizzes: a question group for each slot."""

import hashlib
import html
import zipfile
from collections.abc import Iterator
from typing import BinaryIO

from ...quiz.builds import Build, QuizVariant
from ...quiz.formats import lms
from ...quiz.formats.lms import decimal, element, leaf
from ...quiz.formats.typesetting import LMS, filled, with_plots
from ...quiz.items import Part
from ...quiz.pictures import picture_bytes

_TYPES = {
    "number": "numerical_question",
    "single": "multiple_choice_question",
    "multiple": "multiple_answers_question",
    "true_false": "true_false_question",
    "text": "short_answer_question",
}
_RESPONSE = "response1"
_META_TYPE = "associatedcontent/imscc_xmlv1p1/learning-application-resource"


def write_package(build: Build, file: BinaryIO) -> None:
    """Write the package to import. Canvas replaces a quiz whose variants are the very same."""
    identifier = "numgrade_" + hashlib.sha256(" ".join(build.variants).encode()).hexdigest()[:10]
    quiz, meta = f"{identifier}/{identifier}.xml", f"{identifier}/assessment_meta.xml"
    plots = {
        f"images/{name}": content
        for variant in build.variants.values()
        for name, content in variant.item.plots.items()
        if name in variant.item.asked or name in variant.item.solution
    }
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_entry("imsmanifest.xml"), _manifest(identifier, quiz, meta, list(plots)))
        with archive.open(_entry(quiz), "w") as questions:
            questions.writelines(map(lms.encoded, _assessment(build, identifier)))
        archive.writestr(_entry(meta), _settings(build, identifier))
        for name, content in plots.items():
            archive.writestr(_entry(name), picture_bytes(name, content))


def _entry(name: str) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(name)  # which has a fixed date, so that builds repeat
    entry.external_attr, entry.compress_type = 0o644 << 16, zipfile.ZIP_DEFLATED
    return entry


def _manifest(identifier: str, quiz: str, meta: str, plots: list[str]) -> bytes:
    def resource(name: str, kind: str, path: str, *more: str) -> str:
        file = element("file", href=path)
        return element("resource", file, *more, identifier=name, type=kind, href=path)

    dependency = element("dependency", identifierref=f"{identifier}_meta")
    resources = [
        resource(identifier, "imsqti_xmlv1p2", quiz, dependency),
        resource(f"{identifier}_meta", _META_TYPE, meta),
        *(resource(f"{identifier}_plot{i}", "webcontent", path) for i, path in enumerate(plots)),
    ]
    return lms.document(
        element(
            "manifest",
            element("metadata", leaf("schema", "IMS Content"), leaf("schemaversion", "1.1.3")),
            element("organizations"),
            element("resources", "\n".join(resources)),
            identifier=f"{identifier}_manifest",
            xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1",
        )
    )


def _settings(build: Build, identifier: str) -> bytes:
    settings = {
        "title": build.title,
        "description": LMS.block(build.instructions),
        "shuffle_answers": "false",
        "scoring_policy": "keep_highest",
        # Solutions stay hidden until the instructor shows them: others may still be answering.
        "hide_results": "always",
        "quiz_type": "assignment",
        "points_possible": decimal(build.points),
        "allowed_attempts": 1,
        "available": "false",
    }
    children = [leaf(name, value) for name, value in settings.items()]
    namespace = "http://canvas.instructure.com/xsd/cccv1p0"
    return lms.document(element("quiz", *children, identifier=identifier, xmlns=namespace))


def _assessment(build: Build, identifier: str) -> Iterator[str]:
    """Yield the quiz's XML a question at a time, since the whole can be very large."""
    yield lms.XML_HEADER + '<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">'
    yield f'<assessment ident="{identifier}" title="{html.escape(build.title)}">'
    yield _fields(cc_maxattempts="1") + '<section ident="root_section">'
    for index, slot in enumerate(build.slots):
        points = element("selection_extension", leaf("points_per_item", decimal(slot.points)))
        selection = element("selection", leaf("selection_number", 1), points)
        yield f'<section ident="{identifier}_group{index + 1}" title="Question {index + 1}">'
        yield element("selection_ordering", selection)
        for variant in build.pool(index):
            yield "\n" + _item(variant, identifier)
        yield "</section>"
    yield "</section></assessment></questestinterop>\n"


def _item(variant: QuizVariant, identifier: str) -> str:
    (part,) = variant.item.parts
    feedback = {"general_fb": LMS.block(variant.item.solution)}
    conditions = [_showing(element("other"), "general_fb")]
    if part.blanks:
        response = _dropdowns(part, feedback, conditions)
    else:
        response = _one_answer(part, feedback, conditions)
    scale = element("decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    kind = _TYPES.get(part.kind, "multiple_dropdowns_question")
    fields = _fields(question_type=kind, points_possible=decimal(variant.points))
    prompt = filled(lms.prompt(part), [f"[blank{i + 1}]" for i in range(len(part.blanks))])
    return element(
        "item",
        element("itemmetadata", fields),
        element("presentation", _material(lms.opening(variant) + prompt), response),
        element("resprocessing", element("outcomes", scale), *conditions),
        *(
            element("itemfeedback", element("flow_mat", _material(markup)), ident=ident)
            for ident, markup in feedback.items()
        ),
        ident=f"{identifier}_{variant.code}",
        title=f"{variant.item.question} {variant.code}",
    )


def _one_answer(part: Part, feedback: dict[str, str], conditions: list[str]) -> str:
    """Return the box or the choices of a part, and add its feedback and its conditions."""
    if part.kind in ("number", "text"):
        response, right = _number(part) if part.kind == "number" else _text(part)
        if hints := _hints(part):
            feedback["general_incorrect_fb"] = hints
    else:
        response, right = _choices(part)
        for ident, answer in zip(_idents(part), part.answers, strict=True):
            if answer.hint:
                feedback[f"{ident}_fb"] = LMS.line(answer.hint)
                conditions.append(_showing(_chosen(ident), f"{ident}_fb"))
    score = leaf("setvar", 100, action="Set", varname="SCORE")
    conditions.append(_condition(right, score, "No"))
    if "general_incorrect_fb" in feedback:
        conditions.append(_showing(element("other"), "general_incorrect_fb"))
    return response


def _dropdowns(part: Part, feedback: dict[str, str], conditions: list[str]) -> str:
    """Return a drop-down list for each blank, and add their feedback and their conditions.

    Canvas's export leaves out the blanks that were not answered, so each choice names its blank.
    """
    lists, scores = [], []
    share = leaf("setvar", f"{100 / len(part.blanks):.2f}", varname="SCORE", action="Add")
    for number, blank in enumerate(part.blanks, 1):
        name, labels = f"blank{number}", []
        for (letter, answer), text in zip(blank.lettered, lms.options(part, blank), strict=True):
            ident = f"choice_{number}{letter}"
            shown = _material(f"{number} {text}", "text/plain")
            labels.append(element("response_label", shown, ident=ident))
            chosen = leaf("varequal", ident, respident=f"response_{name}")
            if answer.right:
                scores.append(element("respcondition", element("conditionvar", chosen), share))
            elif answer.hint:
                feedback[f"{ident}_fb"] = LMS.line(answer.hint)
                conditions.append(_showing(chosen, f"{ident}_fb"))
        title = element("material", leaf("mattext", name))
        choices = element("render_choice", *labels)
        lists.append(element("response_lid", title, choices, ident=f"response_{name}"))
    conditions.extend(scores)
    return "".join(lists)


def _text(part: Part) -> tuple[str, str]:
    """Return the box for a word, and the words that are right."""
    box = element("render_fib", element("response_label", ident="answer1", rshuffle="No"))
    right = "".join(_chosen(answer.text) for answer in part.answers if answer.right)
    return element("response_str", box, ident=_RESPONSE, rcardinality="Single"), right


def _number(part: Part) -> tuple[str, str]:
    """Return the box for a number, and the range of the key: Canvas takes any range as right."""
    key = part.answers[0].value or 0
    box = element("render_fib", element("response_label", ident="answer1"), fibtype="Decimal")
    low = leaf("vargte", decimal(key - part.tolerance), respident=_RESPONSE)
    high = leaf("varlte", decimal(key + part.tolerance), respident=_RESPONSE)
    return element("response_str", box, ident=_RESPONSE, rcardinality="Single"), low + high


def _hints(part: Part) -> str:
    """Return the hints for wrong answers as one list, in which a student can look theirs up."""
    hints = "".join(
        f"<li><b>{html.escape(answer.text)}</b>: {LMS.line(answer.hint)}</li>"
        for answer in part.answers
        if answer.hint
    )
    return f"<p>Is your answer one of these?</p><ul>{hints}</ul>" if hints else ""


def _choices(part: Part) -> tuple[str, str]:
    """Return the choices, and the condition that the right ones meet."""
    kind = "text/plain" if part.kind == "true_false" else "text/html"
    labels = [
        element("response_label", _material(markup, kind), ident=ident)
        for ident, markup in zip(_idents(part), lms.choices(part), strict=True)
    ]
    many = part.kind == "multiple"
    tests = [
        _chosen(ident) if answer.right else element("not", _chosen(ident))
        for ident, answer in zip(_idents(part), part.answers, strict=True)
        if many or answer.right
    ]
    shown, count = element("render_choice", *labels), "Multiple" if many else "Single"
    response = element("response_lid", shown, ident=_RESPONSE, rcardinality=count)
    return response, element("and", *tests) if many else tests[0]


def _idents(part: Part) -> list[str]:
    return [f"choice_{letter}" for letter, _ in part.lettered]


def _chosen(ident: str) -> str:
    return leaf("varequal", ident, respident=_RESPONSE)


def _showing(test: str, feedback: str) -> str:
    link = element("displayfeedback", feedbacktype="Response", linkrefid=feedback)
    return _condition(test, link, "Yes")


def _condition(test: str, effect: str, goes_on: str) -> str:
    return element("respcondition", element("conditionvar", test), effect, **{"continue": goes_on})


def _material(markup: str, kind: str = "text/html") -> str:
    markup = with_plots(markup, "%24IMS-CC-FILEBASE%24/images/{}".format)
    return element("material", leaf("mattext", markup, texttype=kind))


def _fields(**fields: str) -> str:
    entries = [
        element("qtimetadatafield", leaf("fieldlabel", label), leaf("fieldentry", entry))
        for label, entry in fields.items()
    ]
    return element("qtimetadata", *entries)

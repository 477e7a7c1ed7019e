"""A QTI 1.2 package for Canvas's Classic Quizzes: a question group for each slot."""

import io
import zipfile

from ...quiz.builds import Build, Variant
from ...quiz.formats import lms
from ...quiz.formats.lms import decimal, element, leaf
from ...quiz.formats.typesetting import LMS, with_plots
from ...quiz.items import LETTERS, Part

_TYPES = {
    "number": "numerical_question",
    "single": "multiple_choice_question",
    "multiple": "multiple_answers_question",
    "true_false": "true_false_question",
}
_RESPONSE = "response1"
_META_TYPE = "associatedcontent/imscc_xmlv1p1/learning-application-resource"


def canvas_zip(build: Build, identifier: str) -> bytes:
    """Return the package to import. Canvas replaces a quiz that has the same `identifier`."""
    quiz, meta = f"{identifier}/{identifier}.xml", f"{identifier}/assessment_meta.xml"
    plots = {
        f"images/{name}": svg.encode()
        for variant in build.variants.values()
        for name, svg in variant.item.plots.items()
        if name in variant.item.asked or name in variant.item.solution
    }
    files = {
        "imsmanifest.xml": _manifest(identifier, quiz, meta, list(plots)),
        quiz: _assessment(build, identifier),
        meta: _settings(build, identifier),
        **plots,
    }
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w") as archive:
        for name, content in files.items():  # ZipInfo has a fixed date, so that builds repeat
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return package.getvalue()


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


def _assessment(build: Build, identifier: str) -> bytes:
    groups = []
    for index, slot in enumerate(build.slots):
        points = element("selection_extension", leaf("points_per_item", decimal(slot.points)))
        selection = element("selection", leaf("selection_number", 1), points)
        items = "\n".join(_item(variant, identifier) for variant in build.pool(index))
        ordering = element("selection_ordering", selection)
        title, ident = f"Question {index + 1}", f"{identifier}_group{index + 1}"
        groups.append(element("section", ordering, "\n", items, ident=ident, title=title))
    assessment = element(
        "assessment",
        _fields(cc_maxattempts="1"),
        element("section", *groups, ident="root_section"),
        ident=identifier,
        title=build.title,
    )
    namespace = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
    return lms.document(element("questestinterop", assessment, xmlns=namespace))


def _item(variant: Variant, identifier: str) -> str:
    (part,) = variant.item.parts
    feedback = {"general_fb": LMS.block(variant.item.solution)}
    conditions = [_showing(element("other"), "general_fb")]
    if part.kind == "number":
        response, right = _number(part)
        if slips := _slips(part):
            feedback["general_incorrect_fb"] = slips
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
    scale = element("decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    fields = _fields(question_type=_TYPES[part.kind], points_possible=decimal(variant.points))
    return element(
        "item",
        element("itemmetadata", fields),
        element("presentation", _material(lms.opening(variant) + lms.prompt(part)), response),
        element("resprocessing", element("outcomes", scale), *conditions),
        *(
            element("itemfeedback", element("flow_mat", _material(markup)), ident=ident)
            for ident, markup in feedback.items()
        ),
        ident=f"{identifier}_{variant.code}",
        title=f"{variant.item.question} {variant.code}",
    )


def _number(part: Part) -> tuple[str, str]:
    """Return the box for a number, and the range of the key: Canvas takes any range as right."""
    key = part.answers[0].value or 0
    box = element("render_fib", element("response_label", ident="answer1"), fibtype="Decimal")
    low = leaf("vargte", decimal(key - part.tolerance), respident=_RESPONSE)
    high = leaf("varlte", decimal(key + part.tolerance), respident=_RESPONSE)
    return element("response_str", box, ident=_RESPONSE, rcardinality="Single"), low + high


def _slips(part: Part) -> str:
    """Return the hints for wrong numbers as one list, in which a student can look theirs up."""
    slips = [f"<li><b>{a.text}</b>: {LMS.line(a.hint)}</li>" for a in part.answers[1:] if a.hint]
    return f"<p>Is your answer one of these?</p><ul>{''.join(slips)}</ul>" * bool(slips)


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
    return [f"choice_{letter}" for letter in LETTERS[: len(part.answers)]]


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

"""The rules of Moodle XML and of Canvas's QTI, tried on the files as an importer reads them."""

import base64
import html
import re
import zipfile
from xml.etree import ElementTree

import pytest

from grader.quiz.builds import load_builds
from tests.quiz.samples import build_quiz, make_course

VARIANT_CODE = re.compile(r"V-[2-9A-HJKMNP-Z]{8}")
FRACTIONS = (
    "0 100 90 83.33333 80 75 70 66.66667 60 50 40 33.33333 30 25 20 16.66667 14.28571 12.5 "
    "11.11111 10 5"
)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("lms"))
    files = {m: build_quiz(course, "sums", m, 40).files[0] for m in ("moodle", "canvas")}
    return files, {build.medium: build for build in load_builds(course, "sums")}


@pytest.fixture(scope="module")
def moodle(built):
    """Return the questions of a type, each with the item that the code in its text names."""
    root = ElementTree.parse(built[0]["moodle"]).getroot()

    def of(kind):
        found = root.findall(f"question[@type='{kind}']")
        assert found
        codes = [VARIANT_CODE.search(q.findtext("questiontext/text"))[0] for q in found]
        return [(q, built[1]["moodle"].variants[c].item) for q, c in zip(found, codes, strict=True)]

    of.root = root
    return of


def test_moodle_gets_the_key_first_then_wrong_numbers_then_a_catch_all(moodle):
    for question, item in moodle("numerical"):
        key, *wrong, other = question.findall("answer")
        assert float(key.findtext("text")) == item.parts[0].answers[0].value
        is_exact = float(key.findtext("text")).is_integer()
        assert key.get("fraction") == "100"
        assert key.findtext("tolerance") == ("0.005" if is_exact else "0.01")
        assert wrong[0].findtext("feedback/text") == "Divide by the count."
        assert {answer.get("fraction") for answer in [*wrong, other]} == {"0"}
        assert other.findtext("text") == "*"


def test_moodle_gets_only_the_fractions_that_it_knows(moodle):
    used = {answer.get("fraction").lstrip("-") for answer in moodle.root.iter("answer")}
    assert {"33.33333", "16.66667"} <= used <= set(FRACTIONS.split())


def test_moodle_marks_choices_as_numgrade_does_so_every_box_is_not_full_marks(moodle):
    for question, item in moodle("multichoice"):
        (part,) = item.parts
        shares = [float(answer.get("fraction")) / 100 for answer in question.findall("answer")]
        assert question.findtext("single") == str(part.kind == "single").lower()
        ticks = [[i] for i in range(len(shares))]
        if part.kind == "multiple":
            ticks += [[0, 1, 2], range(len(shares))]
            assert sum(shares) < 0.9
        for ticked in ticks:
            earned = max(0, sum(shares[i] for i in ticked))
            assert earned == pytest.approx(part.mark_choices(ticked).share, abs=1e-5)


def test_moodles_choices_keep_their_letters(moodle):
    for question, _ in moodle("multichoice"):
        assert question.findtext("shuffleanswers") == "false"
        assert [a.findtext("text")[:4] for a in question.findall("answer")][:2] == ["(A) ", "(B) "]


def test_moodles_true_and_false_are_in_lower_case(moodle):
    for question, item in moodle("truefalse"):
        answers = {a.findtext("text"): a.get("fraction") for a in question.findall("answer")}
        assert set(answers) == {"true", "false"}
        assert answers[item.parts[0].key.lower()] == "100"


def test_braces_in_a_cloze_question_drop_no_answer(moodle):
    def decoded(text):  # once by the importer, which then unquotes, and once by the browser
        return html.unescape(html.unescape(text).replace("\\}", "}").replace("\\#", "#"))

    for question, item in moodle("cloze"):
        gaps = re.findall(r"\{(\d*):([A-Z_]+):(.*?)\}", question.findtext("questiontext/text"))
        assert [gap[:2] for gap in gaps] == [("2", "NUMERICAL"), ("1", "MULTICHOICE_V")]
        assert not any("\\" in gap[2] for gap in gaps)
        numbers, choices = ([re.split("(?<!&)#", a) for a in gap[2].split("~")] for gap in gaps)
        assert numbers[0] == [f"={item.parts[0].answers[0].value:g}:0.0005"]
        assert decoded(numbers[1][1]) == r"Not \(\{\frac{a}{1}\} < b\) ~ & #1."
        right = [decoded(choice[0]) for choice in choices if choice[0].startswith("=")]
        assert len(choices) == 2
        key = item.parts[1].key
        assert right in [[rf"=({key}) \(\frac{{{name}}}{{1}}\) ~ #"] for name in "ab"]


def test_moodle_gets_a_category_before_each_pool(moodle):
    pools = {}
    for question in moodle.root:
        if question.get("type") == "category":
            pool = pools[question.findtext("category/text")] = []
        else:
            pool.append(question.findtext("name/text").split()[0])
    names = ("mean", "total", "even", "less", "parts")
    assert pools == {f"$course$/top/sums/{name}": [name] * 40 for name in names}


def test_moodles_pictures_lie_beside_the_text_that_shows_them(moodle):
    for question, _ in moodle("numerical"):
        (file,) = question.findall("questiontext/file")
        assert f'src="@@PLUGINFILE@@/{file.get("name")}"' in question.findtext("questiontext/text")
        assert (file.get("path"), file.get("encoding")) == ("/", "base64")
        assert ElementTree.fromstring(base64.b64decode(file.text)).tag.endswith("svg")


def test_mathematics_has_no_dollars_and_html_stays_text(moodle):
    question, _ = moodle("numerical")[0]
    assert re.search(r"\\\(\\frac\{\d+\}\{3\}\\\)", question.findtext("generalfeedback/text"))
    text = moodle("cloze")[0][0].findtext("questiontext/text")
    assert text.count("$") == 1 and "&lt;script&gt;" in text


@pytest.fixture(scope="module")
def package(built):
    with zipfile.ZipFile(built[0]["canvas"]) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def parsed(content):
    root = ElementTree.fromstring(content)
    for node in root.iter():
        node.tag = node.tag.rpartition("}")[2]
    return root


@pytest.fixture(scope="module")
def assessment(package):
    (name,) = [name for name in package if re.fullmatch(r"(\w+)/\1\.xml", name)]
    return parsed(package[name]).find("assessment")


@pytest.fixture(scope="module")
def canvas(assessment, built):
    """Each item, with its fields and the variant that the code in its text names."""
    found = []
    for item in assessment.iter("item"):
        fields = {field[0].text: field[1].text for field in item.iter("qtimetadatafield")}
        code = VARIANT_CODE.search(item.findtext("presentation/material/mattext"))[0]
        found.append((item, fields, built[1]["canvas"].variants[code]))
    assert len(found) == 6 * 40
    return found


def test_canvas_finds_the_settings_under_the_assessments_ident(package, assessment):
    ident = assessment.get("ident")
    settings = parsed(package[f"{ident}/assessment_meta.xml"])
    assert (settings.get("identifier"), settings.findtext("points_possible")) == (ident, "8")
    assert settings.findtext("title") == "Sums </title> & <b>more</b>"
    listed = {file.get("href") for file in parsed(package["imsmanifest.xml"]).iter("file")}
    assert listed == set(package) - {"imsmanifest.xml"}


def test_canvas_gets_the_elements_in_the_order_of_the_dtd(assessment):
    models = {
        "assessment": "qtimetadata section",
        "section": "section( section)*|selection_ordering( item)+",
        "selection": "selection_number selection_extension",
        "item": "itemmetadata presentation resprocessing( itemfeedback)*",
        "presentation": "material response_(lid|str)",
        "resprocessing": "outcomes( respcondition)+",
        "respcondition": "conditionvar( setvar)*( displayfeedback)*",
    }
    for tag, model in models.items():
        for node in assessment.iter(tag):
            assert re.fullmatch(model, " ".join(child.tag for child in node))


def test_canvas_draws_one_from_each_pool_and_each_part_stands_alone(assessment, canvas):
    groups = assessment.findall("section/section")
    assert {group.findtext(".//selection_number") for group in groups} == {"1"}
    assert [group.findtext(".//points_per_item") for group in groups] == list("121121")
    for item, fields, variant in canvas:
        assert float(fields["points_possible"]) == variant.points
        assert fields["question_type"].endswith("_question") and len(variant.item.parts) == 1
        if variant.item.question == "parts":
            assert r"Let \(a = " in item.findtext("presentation/material/mattext")


def test_canvas_gets_no_numeric_condition_but_the_keys(canvas):
    for item, fields, variant in canvas:
        if fields["question_type"] == "numerical_question":
            (test,) = [test for test in item.iter("conditionvar") if test[0].tag != "other"]
            assert [bound.tag for bound in test] == ["vargte", "varlte"]
            assert all(re.fullmatch(r"-?\d+(\.\d{1,4})?", bound.text) for bound in test)
            (part,), (low, high) = variant.item.parts, (float(bound.text) for bound in test)
            tries = (low - 1e-6, low, high, high + 1e-6)
            assert [part.mark_number(number).share for number in tries] == [0, 1, 1, 0]
            hints = item.findtext("itemfeedback[@ident='general_incorrect_fb']//mattext")
            assert f"<b>{part.answers[1].text}</b>" in hints


def test_canvas_gets_the_right_choices_and_feedback_for_each(canvas):
    for item, _, variant in canvas:
        (part,) = variant.item.parts
        if part.kind == "number":
            continue
        idents = [label.get("ident") for label in item.iter("response_label")]
        assert not re.search("correct|wrong|solution|general|all", " ".join(idents), re.I)
        scoring = item.find(".//respcondition[setvar]/conditionvar")
        right = {
            test.text for test in scoring.findall("varequal") + scoring.findall("and/varequal")
        }
        for ident, answer in zip(idents, part.answers, strict=True):
            assert (ident in right) == answer.right
            shown = item.find(f".//displayfeedback[@linkrefid='{ident}_fb']/..")
            assert (shown is not None) == bool(answer.hint)
            if answer.hint:
                assert (shown.get("continue"), shown.findtext(".//varequal")) == ("Yes", ident)
                assert item.findtext(f"itemfeedback[@ident='{ident}_fb']//mattext")


def test_canvass_pictures_are_files_in_the_zip(package, assessment):
    shown = re.findall('src="(.*?)"', "".join(assessment.itertext()))
    files = {f"%24IMS-CC-FILEBASE%24/{name}" for name in package if name.startswith("images/")}
    assert shown and set(shown) == files


def test_a_mixed_pool_is_worth_the_same_to_every_student_in_canvas(sums):
    (sums.root / "quizzes/z.toml").write_text('questions = [{pool=["less", "parts"], points=4}]')
    build_quiz(sums, "z", "canvas", 3)
    (build,) = load_builds(sums, "z")
    assert [(v.slot, v.points) for v in build.variants.values()] == [(0, 4)] * 9

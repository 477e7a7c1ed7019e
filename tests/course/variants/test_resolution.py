import json
from collections import Counter

import pytest

from grader.course.variants import Release, Stamp
from grader.course.variants.release import MOST_STAMPS
from grader.errors import CourseError, NumgradeError
from tests.handouts.small import TASKS, rewritten, small_course

CLASS = [f"s{i:03}" for i in range(40)]
PLAIN = {"scale": "total", "sign": "plus"}
NEW_OPTION = TASKS.replace("[SCALE, SIGN]", '[SCALE, SIGN, Option("unit", j="J.", kj="kJ.")]')


@pytest.fixture
def course(tmp_path):
    return small_course(tmp_path / "course")


def load(course):
    return Release.load(course, "energy")


def released(course, students=CLASS):
    release = load(course)
    (release.with_students(students) if students else release.with_plain()).save(course)
    return load(course)


def stamped(stamp, typed=None):
    stamp = Stamp.of("energy", stamp) if isinstance(stamp, dict) else stamp
    return [f"HANDOUT = '{stamp}'", "" if typed is None else f'STUDENT_ID = "{typed}"  # yours']


def sure(resolution):
    assert resolution.problem is None
    [variant] = resolution.candidates.values()
    return variant


def holder(release, **values):
    return next(s for s in CLASS if values.items() <= release.variant(s).items())


def test_with_nothing_released_work_is_plain_unless_it_is_stamped(course):
    other = {"scale": "mean", "sign": "minus"}
    assert sure(load(course).resolve("ann", ["x = 1"])) == PLAIN
    assert sure(load(course).resolve("ann", stamped(other))) == other


def test_the_hash_is_stable_and_even():
    stamp = Stamp("energy", {"scale": ["total", "mean"], "sign": ["plus", "minus", "none"]})
    assert stamp.variant("007") == stamp.variant(" 007 ") == {"scale": "mean", "sign": "minus"}
    counts = Counter(str(stamp.variant(f"s{i}")) for i in range(1200))
    assert len(counts) == 6
    assert min(counts.values()) > 150


def test_a_student_who_joins_changes_nobody_else(course):
    before = released(course)
    after = released(course, ["late", *CLASS[5:]])
    for student in CLASS:
        assert after.variant(student) == before.variant(student)
        assert after.key(student) == before.key(student)
    assert after.key("late") != before.key("late")
    assert after.key("stranger") == before.key("stranger")


def test_the_record_decides_when_the_stamp_is_gone_or_agrees(course):
    release = released(course)
    student = holder(release, scale="mean")
    own = release.variant(student)
    for texts in ([], stamped(own), stamped(release.stamp, student), stamped(release.stamp, "")):
        assert sure(release.resolve(student.upper(), texts)) == own


def test_anothers_handout_or_id_needs_attention(course):
    release = released(course)
    ann, ben = holder(release, scale="mean"), holder(release, scale="total")
    for texts in (stamped(release.variant(ben)), stamped(release.stamp, ben)):
        resolution = release.resolve(ann, texts)
        assert resolution.candidates == {
            "record": release.variant(ann),
            "stamp": release.variant(ben),
        }
        assert "the record says scale=mean" in resolution.problem


def test_a_stranger_needs_a_stamp(course):
    release = released(course)
    assert "cannot be known" in release.resolve("stranger", []).problem
    assert "cannot be known" in release.resolve("stranger", stamped(release.stamp, "")).problem
    assert sure(release.resolve("work", stamped(release.stamp, "s003"))) == release.variant("s003")


def test_the_handout_for_everyone_outlives_a_lost_record(course):
    release = released(course)
    release.path.unlink()
    for student in CLASS:
        texts = stamped(release.stamp, student)
        assert sure(load(course).resolve(student, texts)) == release.variant(student)
    assert "no id was typed" in load(course).resolve("s001", stamped(release.stamp, "")).problem


@pytest.mark.parametrize("order", [(None, CLASS), (CLASS, None)])
def test_a_plain_handout_neither_erases_nor_overrules_a_roster(course, order):
    for students in order:
        release = released(course, students)
    student = holder(release, scale="mean")
    assert sure(release.resolve(student, []))["scale"] == "mean"
    assert release.resolve(student, stamped(PLAIN)).problem
    assert sure(release.resolve("stranger", stamped(PLAIN))) == PLAIN


def test_reordering_values_changes_no_handout_that_is_out(course):
    released(course, None)
    first, second = 'plus="Keep the sign."', 'minus="Change the sign."'
    rewritten(course, TASKS.replace(f"{first}, {second}", f"{second}, {first}"))
    assert load(course).assignment.plain != PLAIN
    assert sure(load(course).resolve("ann", [])) == PLAIN


def test_an_option_added_later_is_plain_for_all(course):
    before = released(course)
    rewritten(course, NEW_OPTION)
    for release in (load(course), released(course, [*CLASS, "late"])):
        for student in CLASS:
            old = before.variant(student)
            assert sure(release.resolve(student, stamped(old))) == {**old, "unit": "j"}
    assert release.variant("late")["unit"] == "j"


@pytest.mark.parametrize(
    ("old", "new"), [('minus="Change', 'flipped="Change'), ("[SCALE, SIGN]", "[SCALE]")]
)
def test_withdrawing_a_value_troubles_only_those_who_hold_it(course, old, new):
    before = released(course)
    rewritten(course, TASKS.replace(old, new))
    release, hit = load(course), holder(before, sign="minus")
    assert "sign=minus" in release.resolve(hit, []).problem
    assert release.key(hit) != before.key(hit)
    assert release.resolve(holder(before, sign="plus"), []).problem is None
    with pytest.raises(CourseError, match="Put it back"):
        release.with_students(CLASS)


def test_dropping_a_task_with_its_options_troubles_nobody(course):
    before = released(course)
    rewritten(course, TASKS.replace("[first, second]", "[second]"))
    for student in CLASS:
        assert sure(load(course).resolve(student, stamped(before.variant(student)))) == {}


def test_odd_stamps_need_attention(course):
    many = [f'"numgrade:1:energy:scale=v{i}"' for i in range(MOST_STAMPS + 1)]
    for texts, words in [
        (['"numgrade:2:energy:?"'], "newer numgrade"),
        (['"numgrade:1:power:scale=mean"'], "handout of power"),
        (stamped(PLAIN) + stamped({"scale": "mean"}), "in doubt"),
        (many, "more than"),
    ]:
        resolution = load(course).resolve("ann", texts)
        assert words in resolution.problem
        assert resolution.candidates


@pytest.mark.parametrize(
    ("text", "words"), [(json.dumps({"format": 2}), "Upgrade"), ('{"format": 1, "pl', "damaged")]
)
def test_a_newer_or_damaged_record_is_refused(course, text, words):
    released(course).path.write_text(text)
    with pytest.raises(NumgradeError, match=words):
        load(course)

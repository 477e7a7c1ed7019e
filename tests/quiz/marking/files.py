"""The three kinds of file, as sample students would fill them in.

The exports are written from the variants' HTML, in the way that each LMS's source does it.
"""

import csv
import html
import re

from grader.integrations.quiz_formats import quiz_systems
from grader.integrations.rosters import read_roster
from grader.quiz.builds import load_builds
from grader.quiz.formats import lms
from grader.quiz.items import LETTERS
from grader.quiz.marking import mark_quiz
from tests.quiz.samples import build_quiz


def build(course, medium, readers=4, quiz="sums", **settings):
    known = {old.path for old in load_builds(course, quiz)}
    build_quiz(course, quiz, medium, readers, **settings)
    return next(new for new in load_builds(course, quiz) if new.path not in known)


def right(part):
    return part.key


def wrong(part):
    if part.blanks:
        return part.response_from(list(map(wrong, part.blanks)))
    if part.kind in ("number", "true_false", "text"):
        return next((answer.text for answer in part.answers if not answer.right), "123")
    return next(LETTERS[i] for i, answer in enumerate(part.answers) if not answer.right)


def blank(part):
    return ""


def write(path, rows, **dialect):
    """Write dicts or lists as CSV."""
    if isinstance(rows[0], dict):
        rows = [list(rows[0]), *(list(row.values()) for row in rows)]
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def mark(course, rows, name="responses.csv", quiz="sums", roster=None, **settings):
    roster = roster and read_roster(roster)
    systems = quiz_systems().values()
    return mark_quiz(
        course, quiz, write(course.root / name, rows), roster=roster, systems=systems, **settings
    )


def scores(marked):
    return {g.student.id: g.standing if g.score is None else g.score for g in marked.grades}


def reasons(marked, id):
    return " ".join(next(grade.reasons for grade in marked.grades if grade.student.id == id))


def sheet_row(built, index, id, respond=right, **cells):
    paper = built.papers[index]
    row = {"id": id, "name": paper.name, "paper": paper.code}
    for code, boxes in zip(paper.variants, built.columns(), strict=True):
        row |= dict.fromkeys(boxes, "")
        row |= zip(boxes, map(respond, built.variants[code].item.parts), strict=False)
    return row | {box.removeprefix("q"): cell for box, cell in cells.items()}


def draw(built, turn):
    pools = map(built.pool, range(len(built.slots)))
    return [pool[turn % len(pool)] for pool in pools]


def _text(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


def _chosen(part, response):
    if part.kind in ("number", "true_false", "text"):
        return [response]
    return [lms.choices(part)[LETTERS.index(letter)] for letter in response]


def moodle_row(variants, id, respond=right, time="2 January 2027  7:10 AM", grade="8.00"):
    row = {"Last name": "Sample", "First name": id.title(), "Email address": f"{id}@example.org"}
    row |= {"State": "Finished", "Started on": time, "Completed": time, "Time taken": "1 min"}
    row["Grade/8.00"] = grade
    for number, variant in enumerate(variants, 1):
        parts = variant.item.parts

        def summary(respond, parts=parts):
            each = ["; ".join(map(_text, _chosen(part, respond(part)))) for part in parts]
            labelled = "; ".join(f"part {i}: {text}" for i, text in enumerate(each, 1))
            return (labelled if parts[1:] else each[0]) if any(each) else "-"

        row[f"Question {number}"] = _text(lms.opening(variant) + "".join(map(lms.prompt, parts)))
        row[f"Response {number}"], row[f"Right answer {number}"] = summary(respond), summary(right)
    return row


def canvas_rows(built, attempts):
    """`attempts` holds the student's number, the attempt's, its variants, and how to respond."""
    header = ["name", "id", "sis_id", "section", "section_id", "section_sis_id"]
    header += ["submitted", "attempt"]
    for number, variant in enumerate(built.variants.values(), 900):
        markup = lms.opening(variant) + lms.prompt(variant.item.parts[0])
        header += [f"{number}: {_text(re.sub(r'&[a-z]+;', '', markup))}", variant.points]
    rows = [[*header, "n correct", "n incorrect", "score"]]
    for student, attempt, variants, respond in attempts:
        row = [f"Sample {student}", 100 + student, f"s{student}", "Main", 7, ""]
        row += [f"2027-01-02 0{attempt}:10:00 UTC", attempt]
        cells = {}
        for variant in variants:
            (part,) = variant.item.parts
            chosen = map(_text, _chosen(part, respond(part)))
            text = ",".join(c.replace(",", "\\,") if part.kind == "multiple" else c for c in chosen)
            cells[variant.code] = text, variant.points * (respond(part) == part.key)
        row += [cell for code in built.variants for cell in cells.get(code, ("", ""))]
        rows.append([*row, 0, 0, sum(points for _, points in cells.values())])
    return rows

"""docs/limits.md gives the code's own figures, and each limit has a test that passes it."""

import re
from string import ascii_lowercase

import pytest

from grader import limits
from grader.audit import auditing
from grader.audit.imported import bugs
from grader.cli import terminal
from grader.cli.commands import quiz
from grader.copies.matching import MOST_PARTNERS
from grader.course.authoring import conversion, creation, reading, recording
from grader.course.variants import release
from grader.engine import cluster, key
from grader.gradebook import database
from grader.gradebook.tabular import reading as tables
from grader.handouts import archive
from grader.handouts import public_cases as kits
from grader.handouts.selfcheck import command
from grader.integrations.downloads import entries, gathering, layouts, receiving, unpacking
from grader.integrations.gradescope import download as gradescope
from grader.integrations.live import pushing, session, site
from grader.limits import MB
from grader.loading import libraries, written
from grader.quiz import building, drawing, items, pictures, questions
from grader.quiz.authoring import answers, blanks, plots
from grader.quiz.marking import typed
from grader.quiz.scanning import pictures as scans
from grader.sandbox import child, server
from grader.web import access, context, rubrics, showing
from grader.web.notebooks import MOST_BLOCKS
from grader.web.pages.marking import MOST_LINE_COMMENTS
from grader.web.site import UPLOAD_BYTES
from tests.docs.pages import PAGES, ROOT

_UNITS = {"MB": MB, "kB": 1000}
_LONGEST_NAME = max(n for n in range(1000) if creation._NAME.fullmatch("a" * n))
_MOST_PREVIEWS = next(option.type.max for option in quiz.preview.params if option.name == "draws")

_BAD_DOWNLOAD = "a_bad_download_is_refused_whole"
_BAD_ZIP = "a_bad_zip_is_its_student_s_problem"
_UNREADABLE = "an_unreadable_submission_needs_attention"
_UNRULY = "an_unruly_answer_loses_that_task_alone"
_VALUES = "values_past_the_limits_are_refused"
_QUESTION = "a_question_may_reach_a_limit_but_not_pass_it"
_AUTHORS_ERROR = "an_authors_error_names_the_file_and_line"

# For each row of the table: its figures, and the test that tries it.
LIMITS = {
    "Files in a download": (entries.DOWNLOAD_FILES, _BAD_DOWNLOAD),
    "A zip's list of names": (entries.ZIP_INDEX_BYTES, _BAD_DOWNLOAD),
    "What a download unpacks to": (
        gathering._ANY_EXPANSION_BYTES,
        gathering.DOWNLOAD_EXPANSION,
        _BAD_DOWNLOAD,
    ),
    "Folders around an LMS's download": (layouts._WRAPPERS - 1, "a_download_in_too_many_folders"),
    "Gradescope's metadata": (gradescope.METADATA_BYTES, _BAD_DOWNLOAD),
    "Nesting in that metadata": (gradescope.METADATA_DEPTH, "deep_metadata_is_refused"),
    "A CSV file or a workbook": (tables.TABLE_BYTES, "a_huge_file_is_refused"),
    "Cells in it": (tables.TABLE_CELLS, "a_bad_table_is_refused"),
    "The row of its header": (tables._HEADER_WITHIN, "a_header_too_far_down"),
    "Members of a group in a roster's column": (receiving.MOST_MEMBERS, "a_large_group_is_a"),
    "Waiting for the LMS to answer": (site.TIMEOUT_SECONDS, "a_grade_that_was_dropped_or_not"),
    "Tries of a request that is safe to repeat": (session.TRIES, "a_site_that_stays_down"),
    "A pause that the LMS asks for": (session.LONGEST_WAIT_SECONDS, "a_site_that_stays_down"),
    "One reply of the LMS": (session.REPLY_BYTES, "a_file_that_does_not_come"),
    "Students in a row for whom sending fails": (pushing.FAILURES_IN_A_ROW, "a_push_that_keeps"),
    "Its size": (limits.SUBMISSION_BYTES, "an_oversized_submission"),
    "Its files": (limits.SUBMISSION_FILES, _UNREADABLE),
    "Files that its zips list, with those left out": (unpacking.ZIP_FILES, _BAD_ZIP),
    "Zips within zips": (unpacking.ZIP_DEPTH, _BAD_ZIP),
    "Its code, without outputs or prose": (limits.CODE_CHARACTERS, _UNREADABLE),
    "Parsing that code": (child.READING_SECONDS, "code_that_is_slow_to_parse"),
    "Different stamps, or typed ids": (release.MOST_STAMPS, "odd_stamps_need_attention"),
    "Its own data files, together": (limits.FILE_BYTES, "too_much_of_a_students_data"),
    "A written answer": (written._CHARACTERS, "a_long_written_answer"),
    "All the cases of one check": (limits.TASK_SECONDS, _UNRULY),
    "A top-level statement": (limits.STATEMENT_SECONDS, "a_slow_statement_fails"),
    "All the top-level statements before an answer": (limits.LOADING_SECONDS, "demos_past_the"),
    "Top-level statements that end their process": (limits.STOPPED_STATEMENTS, "demos_past_the"),
    "An import": (libraries._IMPORT_SECONDS, "a_slow_import"),
    "Sleeping or waiting in one check": (limits.ASLEEP_SECONDS, _UNRULY),
    "Memory, on top of Python and the libraries": (limits.MEMORY_BYTES, _UNRULY),
    "Printing in one check": (limits.PRINTED_CHARACTERS, _UNRULY),
    "One file that it writes": (limits.FILE_BYTES, "an_answers_files_are_limited"),
    "All that its process writes": (limits.WRITTEN_BYTES, _UNRULY),
    "Open files": (limits.OPEN_FILES, "an_answers_files_are_limited"),
    "Threads": (limits.THREADS, _UNRULY),
    "What it returns in one check": (limits.VALUE_BYTES, _VALUES),
    "Nesting in what it returns": (limits.VALUE_DEPTH, _VALUES),
    "The life of its process": (server._LIFETIME_SECONDS, None),  # every check's limit comes first
    "The instructor's files": (limits.SOURCE_BYTES, limits.SOURCE_FILES, "too_large_a_source"),
    "A cell or a test of the solution": (
        limits.SOLUTION_SECONDS,
        limits.SOLUTION_BYTES,
        "a_solution_past_its_limits",
    ),
    "A cell or a test of a student's": (
        limits.CELL_SECONDS,
        limits.TIMES_THE_SOLUTION,
        "limits_follow_what_the_solution_needs",
    ),
    "A student's memory, where that is more than the usual limit": (
        limits.TIMES_ITS_MEMORY,
        "limits_follow_what_the_solution_needs",
    ),
    "Cells and tests of one notebook that end their process": (
        limits.CRASHES,
        "work_that_cannot_be_graded",
    ),
    "What a test prints": (limits.TEST_OUTPUT_CHARACTERS, "only_so_much_of_what_a_cell_makes"),
    "A cell that is marked by hand, and its output": (
        limits.ANSWER_CHARACTERS,
        "only_so_much_of_what_a_cell_makes",
    ),
    "Pictures kept of one notebook": (
        *(limits.PICTURES, limits.PICTURE_PIXELS, limits.PICTURE_BYTES),
        "only_so_much_of_what_a_cell_makes",
    ),
    "Compressed cases and data in a notebook": (archive.EMBEDDED_BYTES, "data_too_large_for_a"),
    "A timing input, as the self-check carries it": (kits.TIMING_BYTES, "an_input_that_no_sketch"),
    "One call into compiled code that holds up the self-check": (
        command._FROZEN_SECONDS,
        "a_frozen_self_check",
    ),
    "An assignment's name": (_LONGEST_NAME, "a_bad_name_is_refused"),
    "Top-level statements in a solution file": (reading.STATEMENTS, "a_failure_names_its_cause"),
    "One of those statements": (recording.STATEMENT_SECONDS, "a_slow_statement_of_a_solution"),
    "The data that the file reads": (conversion.DATA_BYTES, "too_much_data_is_refused"),
    "A task's own cases, solution and judge": (key._PATIENCE, "a_solution_that_hangs"),
    "Memory of one process of the audit": (auditing._MEMORY_BYTES, "the_audits_memory"),
    "The mutants of one imported assignment": (bugs.MUTANT_SECONDS, "mutants_past_the_time"),
    "A question's or a quiz's name": (questions.LONGEST_NAME, "a_questions_name_has_at_most"),
    "Parts of a question": (len(ascii_lowercase), _QUESTION),
    "A part's weight": (answers.LARGEST_WEIGHT, _QUESTION),
    "Choices": (len(items.LETTERS), _AUTHORS_ERROR),
    "Decimals of a key": (items.DECIMALS, _AUTHORS_ERROR),
    "The size of a key": (answers.LARGEST_KEY, _QUESTION),
    "Steps of an ordering, or gaps in a part": (len(items.LETTERS), "a_fault_in_an_answer"),
    "Entries of an array": (blanks.MOST_ENTRIES, "a_fault_in_an_answer"),
    "A text answer's key": (answers.LONGEST_TEXT, "a_fault_in_an_answer"),
    "A picture file in a question": (pictures.PICTURE_BYTES, "a_fault_in_an_answer"),
    "Classes in a plot": (len(plots._MARKERS), _QUESTION),
    "Rejected draws in a row": (drawing.ATTEMPTS, _AUTHORS_ERROR),
    "Papers, or draws of each question, in a build": (
        building.MOST_VARIANTS,
        "the_number_of_variants",
    ),
    "Draws in a preview": (_MOST_PREVIEWS, "too_long_a_preview"),
    "A typed response": (typed.LONGEST_RESPONSE, "what_is_not_plainly_one_number"),
    "A file of scans": (scans.FILE_BYTES, "a_scan_past_a_limit"),
    "Pages in that file": (scans.PAGES, "a_scan_past_a_limit"),
    "One scanned picture": (scans.PIXELS, "a_scan_past_a_limit"),
    "One upload": (UPLOAD_BYTES, "too_large_an_upload"),
    "A comment, a reason or a rubric item": (context.LONGEST_TEXT, "a_bad_mark_is_refused"),
    "Items in a question's rubric": (rubrics.MOST_ITEMS, "rubrics_are_used_again"),
    "Comments on the lines of one answer": (MOST_LINE_COMMENTS, "a_bad_mark_is_refused"),
    "A marker's name": (access.LONGEST_MARKER, "a_marker_needs_a_short_name"),
    "One cell or output on a page": (showing.SHOWN_CHARACTERS, "a_long_or_odd_notebook"),
    "Cells and outputs of one submission on a page": (MOST_BLOCKS, "a_long_or_odd_notebook"),
    "Pairs for one submission, in a group of copies": (MOST_PARTNERS, "a_huge_group_is_whole"),
    "Students in the terminal's table": (terminal._TABLE_ROWS, "a_large_class_shows_only"),
    "Waiting for another program's write to the gradebook": (
        database._BUSY_SECONDS,
        "a_gradebook_that_stays_locked",
    ),
    "Waiting for a cluster's scheduler, and for its first worker": (
        cluster._WAIT_SECONDS,
        "a_cluster_that_does_not_answer",
    ),
}


@pytest.fixture
def table():
    rows = re.findall(r"(?m)^\| ([^*|]+) \| ([^|]+) \|", PAGES["docs/limits.md"])[1:]
    return {
        what: [
            int(number.replace(",", "")) * _UNITS.get(unit, 1)
            for number, unit in re.findall(r"(\d[\d,]*) ?(\w*)", limit)
        ]
        for what, limit in rows
    }


def test_the_figures_are_the_codes(table):
    assert table == {what: figures for what, (*figures, _) in LIMITS.items()}


def test_no_limit_of_the_engine_is_left_out():
    names = {name for name in vars(limits) if name.isupper()} - {"MB"}
    assert names <= set(re.findall(r"limits\.(\w+)", (ROOT / __file__).read_text()))


def test_the_test_of_each_limit_exists():
    source = "".join(path.read_text() for path in ROOT.glob("tests/**/test_*.py"))
    assert [test for *_, test in LIMITS.values() if test and f"def test_{test}" not in source] == []

"""docs/limits.md gives the code's own figures."""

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
from grader.gradebook.tabular import workbooks
from grader.handouts import archive, public_cases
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
from grader.reports import formula_process, prose
from grader.sandbox import child, server
from grader.web import access, context, rubrics
from grader.web.notebooks import MOST_BLOCKS
from grader.web.pages.marking import MOST_LINE_COMMENTS
from grader.web.server import BYTES_WITHOUT_LINK, UPLOAD_BYTES
from tests.docs.pages import PAGES, ROOT

_UNITS = {"MB": MB, "kB": 1000}
_LONGEST_NAME = max(n for n in range(1000) if creation._NAME.fullmatch("a" * n))
_MOST_PREVIEWS = next(option.type.max for option in quiz.preview.params if option.name == "draws")

# The figures in each row of the table.
LIMITS = {
    "Files in a download": [entries.DOWNLOAD_FILES],
    "A zip's list of names": [entries.ZIP_INDEX_BYTES],
    "What a download unpacks to": [gathering._ANY_EXPANSION_BYTES, gathering.DOWNLOAD_EXPANSION],
    "Folders around an LMS's download": [layouts._WRAPPERS - 1],
    "Gradescope's metadata": [gradescope.METADATA_BYTES],
    "Nesting in that metadata": [gradescope.METADATA_DEPTH],
    "A CSV file or a workbook": [tables.TABLE_BYTES],
    "What a workbook unpacks to": [workbooks.UNPACKED_BYTES],
    "Cells in it": [tables.TABLE_CELLS],
    "The row of its header": [tables._HEADER_WITHIN],
    "Members of a group in a roster's column": [receiving.MOST_MEMBERS],
    "Waiting for the LMS to answer": [site.TIMEOUT_SECONDS],
    "Tries of a request that is safe to repeat": [session.TRIES],
    "A pause that the LMS asks for": [session.LONGEST_WAIT_SECONDS],
    "One reply of the LMS": [session.REPLY_BYTES],
    "Students in a row for whom sending fails": [pushing.FAILURES_IN_A_ROW],
    "Its size": [limits.SUBMISSION_BYTES],
    "Its files": [limits.SUBMISSION_FILES],
    "Files that its zips list, with those left out": [unpacking.ZIP_FILES],
    "Zips within zips": [unpacking.ZIP_DEPTH],
    "Its code, without outputs or prose": [limits.CODE_CHARACTERS],
    "Parsing that code": [child.READING_SECONDS],
    "Different stamps, or typed ids": [release.MOST_STAMPS],
    "Its own data files, together": [limits.FILE_BYTES],
    "A written answer": [written._CHARACTERS],
    "All the cases of one check": [limits.TASK_SECONDS],
    "A top-level statement": [limits.STATEMENT_SECONDS],
    "All the top-level statements before an answer": [limits.LOADING_SECONDS],
    "Top-level statements that end their process": [limits.STOPPED_STATEMENTS],
    "An import": [libraries._IMPORT_SECONDS],
    "Sleeping or waiting in one check": [limits.ASLEEP_SECONDS],
    "Memory, on top of Python and the libraries": [limits.MEMORY_BYTES],
    "Printing in one check": [limits.PRINTED_CHARACTERS],
    "One file that it writes": [limits.FILE_BYTES],
    "All that its process writes": [limits.WRITTEN_BYTES],
    "Open files": [limits.OPEN_FILES],
    "Threads": [limits.THREADS],
    "What it returns in one check": [limits.VALUE_BYTES],
    "Nesting in what it returns": [limits.VALUE_DEPTH],
    "The life of its process": [server._LIFETIME_SECONDS],
    "The instructor's files": [limits.SOURCE_BYTES, limits.SOURCE_FILES],
    "A cell or a test of the solution": [limits.SOLUTION_SECONDS, limits.SOLUTION_BYTES],
    "A cell or a test of a student's": [limits.CELL_SECONDS, limits.TIMES_THE_SOLUTION],
    "A student's memory, where that is more than the usual limit": [limits.TIMES_ITS_MEMORY],
    "Cells and tests of one notebook that end their process": [limits.CRASHES],
    "What a test prints": [limits.TEST_OUTPUT_CHARACTERS],
    "A cell that is marked by hand, and its output": [limits.ANSWER_CHARACTERS],
    "Pictures kept of one notebook": [limits.PICTURES, limits.PICTURE_PIXELS, limits.PICTURE_BYTES],
    "Compressed cases and data in a notebook": [archive.EMBEDDED_BYTES],
    "A timing input, as the self-check carries it": [public_cases.TIMING_BYTES],
    "One call into compiled code that holds up the self-check": [command._FROZEN_SECONDS],
    "An assignment's name": [_LONGEST_NAME],
    "Top-level statements in a solution file": [reading.STATEMENTS],
    "One of those statements": [recording.STATEMENT_SECONDS],
    "The data that the file reads": [conversion.DATA_BYTES],
    "A task's own cases, solution and judge": [key._PATIENCE],
    "Memory of one process of the audit": [auditing._MEMORY_BYTES],
    "The mutants of one imported assignment": [bugs.MUTANT_SECONDS],
    "A question's or a quiz's name": [questions.LONGEST_NAME],
    "Parts of a question": [len(ascii_lowercase)],
    "A part's weight": [answers.LARGEST_WEIGHT],
    "Choices": [len(items.LETTERS)],
    "Decimals of a key": [items.DECIMALS],
    "The size of a key": [answers.LARGEST_KEY],
    "Steps of an ordering, or gaps in a part": [len(items.LETTERS)],
    "Entries of an array": [blanks.MOST_ENTRIES],
    "A text answer's key": [answers.LONGEST_TEXT],
    "A picture file in a question": [pictures.PICTURE_BYTES],
    "Classes in a plot": [len(plots._MARKERS)],
    "Rejected draws in a row": [drawing.ATTEMPTS],
    "Papers, or draws of each question, in a build": [building.MOST_VARIANTS],
    "Draws in a preview": [_MOST_PREVIEWS],
    "A typed response": [typed.LONGEST_RESPONSE],
    "A file of scans": [scans.FILE_BYTES],
    "Pages in that file": [scans.PAGES],
    "One scanned picture": [scans.PIXELS],
    "One upload": [UPLOAD_BYTES],
    "A request that has no link's token": [BYTES_WITHOUT_LINK],
    "A comment, a reason or a rubric item": [context.LONGEST_TEXT],
    "Items in a question's rubric": [rubrics.MOST_ITEMS],
    "Comments on the lines of one answer": [MOST_LINE_COMMENTS],
    "A marker's name": [access.LONGEST_MARKER],
    "One cell or output on a page": [prose.SHOWN_CHARACTERS],
    "Typesetting one submission's prose for a page": [prose.TYPESETTING_SECONDS],
    "One formula in it, as MathML": [formula_process.LONGEST_MATHML],
    "Cells and outputs of one submission on a page": [MOST_BLOCKS],
    "Pairs for one submission, in a group of copies": [MOST_PARTNERS],
    "Students in the terminal's table": [terminal._TABLE_ROWS],
    "Waiting for another program's write to the gradebook": [database._BUSY_SECONDS],
    "Waiting for a cluster's scheduler, and for its first worker": [cluster._WAIT_SECONDS],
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
    assert table == LIMITS


def test_no_limit_of_the_engine_is_left_out():
    names = {name for name in vars(limits) if name.isupper()} - {"MB"}
    assert names <= set(re.findall(r"limits\.(\w+)", (ROOT / __file__).read_text()))

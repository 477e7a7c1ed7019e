"""The engine's limits. Each is set well above real use; docs/limits.md lists them."""

MB = 1 << 20

SUBMISSION_BYTES = 128 * MB  # all of one student's files; notebooks carry their pictures
SUBMISSION_FILES = 1000
CODE_CHARACTERS = 1 * MB  # the code in those files, without outputs or prose

TASK_SECONDS = 5.0  # CPU time for all the cases of one check, unless the task sets its own
STATEMENT_SECONDS = 1.0  # CPU time for one top-level statement
LOADING_SECONDS = 120.0  # for all the top-level statements before one answer
STOPPED_STATEMENTS = 20  # top-level statements that end their process
ASLEEP_SECONDS = 3.0  # time in one check spent neither running nor waiting for a core
MEMORY_BYTES = 512 * MB  # on top of Python and the libraries
PRINTED_CHARACTERS = 32 * MB  # in one check
FILE_BYTES = 32 * MB  # one file in the scratch folder
WRITTEN_BYTES = 256 * MB  # everything that one process writes
OPEN_FILES = 256
THREADS = 64

VALUE_BYTES = 16 * MB  # what an answer returns in one check
VALUE_DEPTH = 32

# Assignments that come from nbgrader, Otter or pytest.
SOURCE_BYTES = 512 * MB  # the instructor's notebooks, modules and data
SOURCE_FILES = 20_000
SOLUTION_SECONDS = 1800.0  # for one cell or test of the instructor's own solution
SOLUTION_BYTES = 8192 * MB  # the memory that it may use
CELL_SECONDS = 30.0  # for one cell or test of a student's, as in nbgrader
TIMES_THE_SOLUTION = 10  # it gets this many times the solution's time, if that is more
TIMES_ITS_MEMORY = 4  # and this many times its memory
CRASHES = 50  # cells and tests of one notebook that end their process
TEST_OUTPUT_CHARACTERS = 1 * MB  # what is compared of a test's output
ANSWER_CHARACTERS = 20_000  # what is kept of a cell that is marked by hand, and of its output
PICTURES = 40  # kept of one notebook
PICTURE_PIXELS = 1200  # along a picture's longer side
PICTURE_BYTES = 4 * MB

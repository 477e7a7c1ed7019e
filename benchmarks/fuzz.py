"""Coverage-guided fuzzing of our own parsers: `python -m benchmarks.fuzz TARGET [SECONDS]`.

It needs atheris. A parser may refuse its input with one of our errors. Any other exception, or an
input that takes ten seconds, stops the run and is saved in the working directory.
"""

import io
import json
import math
import re
import sys
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import suppress
from html.parser import HTMLParser
from pathlib import Path

import atheris
import numpy as np
from PIL import Image

with atheris.instrument_imports(include=["grader"]):
    from grader.errors import NumgradeError
    from grader.gradebook.roster import file_name
    from grader.gradebook.tabular import read_table
    from grader.integrations.downloads import Expected, gather
    from grader.integrations.rosters import read_roster
    from grader.judging import codec
    from grader.judging.diagnosis import fingerprint
    from grader.judging.expectations import expectation
    from grader.loading.cells import read_sources
    from grader.loading.program import Program
    from grader.loading.rules import Rules
    from grader.quiz.items import Part
    from grader.quiz.marking import typed
    from grader.quiz.scanning import locating, pictures
    from grader.reports.prose import ProseSetter
    from grader.tasks.sources.source import read_source
    from grader.web import notebooks

SAMPLES = Path(__file__).parent.parent / "assignments/regression/samples"
SCRATCH = tempfile.TemporaryDirectory()
EXPECTED = [expectation(value) for value in (1.0, np.eye(2), (1.0, [2.0, 3.0]), {"a": None})]
BLANKS = (Part("number", "", "", ()),) * 4


def loader(data: bytes) -> None:
    """Reads and slices, and runs nothing."""
    with suppress(NumgradeError):
        cells = read_sources({"work.py": data}).cells
        assert set(Program(cells, Rules(("ridge", "fit_line"), ("y",))).uses) <= {
            "ridge",
            "fit_line",
            "y",
        }


def channel(data: bytes) -> None:
    # The header's length is given, or hardly any input would get past it.
    header, _, arrays = data.partition(b"\n")
    with suppress(codec.Garbled):
        value = codec.decode(len(header).to_bytes(4, "little") + header + arrays)
        fingerprint([value])
        assert all(expected.accepts(value) or expected.objection(value) for expected in EXPECTED)


def file_names(data: bytes) -> None:
    path = Path(SCRATCH.name, "download.zip")
    names = {name.partition("\0")[0] for name in data.decode(errors="replace").split("\n")} - {""}
    with zipfile.ZipFile(path, "w") as download:
        for name in sorted(names):
            download.writestr(name, "x = 1")
    with suppress(NumgradeError):
        for attempt in gather([path], Expected(assignment="hw")).arrivals:
            files = attempt.load().files
            assert not any(name.startswith("/") or ".." in name.split("/") for name in files)


def roster(data: bytes) -> None:
    path = Path(SCRATCH.name, "roster.csv")
    path.write_bytes(data)
    with suppress(NumgradeError):
        ids = [student.id for student in read_roster(path)]
        assert len(set(map(file_name, ids))) == len(ids)


def responses(data: bytes) -> None:
    text = data.decode(errors="replace")
    with suppress(typed.Unclear):
        assert all(map(math.isfinite, typed.read_number(text)))
    with suppress(typed.Unclear):
        assert set(typed.read_letters(text, 4)) <= set(range(4))
    for part in (Part("array", "", "", (), blanks=BLANKS), Part("gaps", "", "", (), blanks=BLANKS)):
        with suppress(typed.Unclear):
            assert len(typed.read_blanks(text, part)) == len(BLANKS)


def notebook_of(data: bytes) -> bytes:
    """Return a notebook with a cell for each line `@KIND FIELDS`, and the text below that line.

    FIELDS are the cell's other fields, as JSON. Hardly any change to a real file leaves it JSON.
    """
    cells = []
    for piece in data.decode(errors="replace").split("\n@"):
        head, _, text = piece.partition("\n")
        kind, _, fields = head.removeprefix("@").partition(" ")
        cell = {"cell_type": kind, "source": text, "metadata": {}}
        with suppress(ValueError, TypeError, RecursionError):
            cell.update(json.loads(fields))
        cells.append(cell)
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}).encode()


def source_notebook(data: bytes) -> None:
    """Nothing is run, since the folder has neither `autotests.yml` nor a file for pytest."""
    folder = Path(SCRATCH.name, "source")
    folder.mkdir(exist_ok=True)
    (folder / "hw.ipynb").write_bytes(notebook_of(data))
    with suppress(NumgradeError):
        assert all(0 <= points < math.inf for points in read_source(folder).points_by_name.values())


def workbook(data: bytes) -> None:
    """The input is a whole file, or the XML of one sheet, around which a workbook is built."""
    path = Path(SCRATCH.name, "table.xlsx")
    path.write_bytes(workbook_of(data) if data.startswith(b"<") else data)
    with suppress(NumgradeError):
        table = read_table(path, ["id"])
        assert all(len(row.cells) == len(table.header) for row in table.rows)


def workbook_of(sheet: bytes) -> bytes:
    parts = {
        "_rels/.rels": '<Relationships><Relationship Id="w" Target="xl/workbook.xml" Type="http://'
        'schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/>'
        "</Relationships>",
        "xl/workbook.xml": '<workbook><sheets><sheet name="a" r:id="s"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": '<Relationships><Relationship Id="s" Target="worksheets/'
        'a.xml" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/'
        'worksheet"/></Relationships>',
        "xl/sharedStrings.xml": "<sst><si><t>id</t></si></sst>",
    }
    with zipfile.ZipFile(content := io.BytesIO(), "w") as book:
        for name, text in parts.items():
            book.writestr(name, text)
        book.writestr("xl/worksheets/a.xml", sheet)
    return content.getvalue()


class InertPage(HTMLParser):
    """Fails on any tag or attribute that could run, load or link to something."""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        assert tag not in ("a", "script", "style", "iframe", "object", "embed", "form", "svg"), tag
        for name, value in attrs:
            assert not name.startswith("on") and not name.endswith("href"), name
            assert name != "src" or (value or "").startswith("data:image/"), value
            assert name != "style" or not re.search(r"url *\(", value or ""), value


def shown_work(data: bytes) -> None:
    for block in notebooks.whole_work({"hw.ipynb": notebook_of(data)}):
        if block.kind == "prose":
            InertPage().feed(ProseSetter().block(block.text, block.attachments))
        elif block.kind == "code":
            InertPage().feed("\n".join(notebooks.highlighted(block.text)))
        elif block.kind == "picture":
            assert block.text.startswith("data:image/")


def scan(data: bytes) -> None:
    path = Path(SCRATCH.name, "scan.pdf" if data.startswith(b"%PDF") else "scan.png")
    path.write_bytes(data)
    with suppress(NumgradeError):
        pictures.page_count(path)
        for page in pictures.pages(path):
            if not locating.find_pages(page.pixels):
                locating.is_blank(page.pixels)


def picture_file(format: str, pages: int = 1) -> bytes:
    picture = Image.radial_gradient("L").resize((24, 32))
    more = {"save_all": True, "append_images": [picture] * (pages - 1)} if pages > 1 else {}
    picture.save(content := io.BytesIO(), format, **more)
    return content.getvalue()


NBGRADER = b"""@code {"metadata": {"nbgrader": {"grade_id": "f", "solution": true}}}
import numpy as np
def f(n):
    ### BEGIN SOLUTION
    return n
    ### END SOLUTION
@code {"metadata": {"nbgrader": {"grade_id": "t", "grade": true, "locked": true, "points": 2}}}
assert f(1) == 1
### BEGIN HIDDEN TESTS
np.testing.assert_equal(f(2), 2)
### END HIDDEN TESTS
@markdown {"metadata": {"nbgrader": {"grade_id": "w", "grade": true, "task": true, "points": 1}}}
Why? ![](attachment:a.png)
=== BEGIN MARK SCHEME ===
Because.
=== END MARK SCHEME ==="""

OTTER = b"""@raw
# ASSIGNMENT CONFIG
files: [a.csv]
student_files: [b.py]
seed: {variable: s, autograder_value: 4, student_value: 7}
tests: {ok_format: true}
@raw
# BEGIN QUESTION
name: q1
points: [1, 2]
manual: false
@raw
# BEGIN SOLUTION
@code
x = 3 # SOLUTION
# BEGIN SOLUTION NO PROMPT
y = 1
# END SOLUTION
@raw
# END SOLUTION
@raw
# BEGIN TESTS
@code {"execution_count": 1, "outputs": [{"data": {"text/plain": ["3"]}}]}
x
@code
''' # BEGIN TEST CONFIG
points: 1
hidden: true
''' # END TEST CONFIG
def test(x): assert x
@raw
# END TESTS
@raw
# END QUESTION"""

SHOWN = rb"""@markdown {"attachments": {"a.png": {"image/png": "AAAA"}}}
# A $\frac{a}{b} \text{<b>} \color{red}x \href{u}{v} \style{a:b}{c}$ ![x](attachment:a.png)
<img src="a.png" onerror="f()"> [link](u) <script>f()</script>
$$\begin{pmatrix}1 & 2 \\ 3 & 4\end{pmatrix}$$

| a | b |
|---|---|
| `c` | *d* |
@code {"outputs": [{"data": {"text/html": "<table><tr><td rowspan='2'>a<![x]><th>b</table>"}}]}
print("<b>")
@code {"outputs": [{"text": "a"}, {"traceback": ["b"]}, {"data": {"image/svg+xml": "<svg/>"}}]}
x = 1"""

SHEET = b"""<worksheet><dimension ref="A1:B2"/><sheetData>
<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="inlineStr"><is><t>due</t></is></c></row>
<row r="2"><c r="A2"><v>7.5</v></c><c r="B2" t="d"><v>2027-01-15T10:00:00</v></c></row>
<row><c t="b"><v>1</v></c><c t="e"><v>#N/A</v></c></row></sheetData></worksheet>"""


TARGETS: dict[str, tuple[Callable[[bytes], None], list[bytes]]] = {
    "loader": (
        loader,
        [
            *(path.read_bytes() for path in SAMPLES.glob("sample_*")),
            b"%%time\nif __name__ == '__main__':\n  print 'a'\n  y = [i for i in f(1)]",
            b"@d\nclass ridge(B):\n  x: int",
            b"from . import *\ntry:\n import a.b\nexcept E as e: ridge = lambda: f'{e}'",
            b"!ls \\\n x\nglobal y",
        ],
    ),
    "channel": (
        channel,
        [b'["tuple",1.5,["list",["array","f",2],null],["dict","a",true]]\n' + bytes(16)],
    ),
    "file_names": (
        file_names,
        [
            b"leeann_LATE_41_5001_hw-1.py\nleebo_42_5002_a.zip",
            b"Ann Lee_41_assignsubmission_file_/hw.py\nBo_42_assignsubmission_file_a.ipynb",
            b"HW_ann_attempt_2027-01-02-10-00-00_hw.py\nHW_ann_attempt_2027-01-02-10-00-00.txt",
            b"assignment_1_export/submission_2/a.py\nassignment_1_export/submission_metadata.yml",
            b"submitted/ann/hw/a.ipynb\nsubmitted/ann/hw/timestamp.txt",
            b"41-7 - Ann Lee - Oct 10, 2025 1022 AM/hw.py\n42-7 - Bo - Oct 9, 2025 122 PM - a.py",
            b"Team Red_7_assignsubmission_file/hw.py\nAnn_8_assignsubmission_onlinetext/a.html",
            b"class/ann/hw.py\nclass/bo.ipynb\nclass/lab_3_1001.py\nclass/README.md",
        ],
    ),
    "roster": (
        roster,
        [
            b'\xef\xbb\xbfsep=;\nClass\n\nid;name\n007;"Lee; Ann"\n',
            b"Student,ID,SIS User ID,SIS Login ID,Section\nPoints Possible,,,,\nA,1,2,a,s\n",
            b"Identifier,Full name,Email address,Grade\nParticipant 1,A,a@example.invalid,\n",
        ],
    ),
    "responses": (
        responses,
        [b"-0,5", b"1 1/2", b"5e-1", b"50%", b"x = 2*10^(3)", b"a and c", b"[[1, 2], [3, 4]]"],
    ),
    "nbgrader": (source_notebook, [NBGRADER]),
    "otter": (source_notebook, [OTTER, OTTER.replace(b"true}", b"false}")]),
    "workbook": (workbook, [SHEET, workbook_of(SHEET)]),
    "shown_work": (shown_work, [SHOWN]),
    "scan": (
        scan,
        [*map(picture_file, ("PNG", "JPEG", "BMP", "WEBP", "PDF")), picture_file("TIFF", 2)],
    ),
}


def main(name: str, seconds: str = "60") -> None:
    target, seeds = TARGETS[name]
    corpus = Path(SCRATCH.name, "corpus")
    corpus.mkdir()
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_bytes(seed)
    atheris.Setup([sys.argv[0], str(corpus), f"-max_total_time={seconds}", "-timeout=10"], target)
    atheris.Fuzz()


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"Name a target: {', '.join(TARGETS)}.")
    main(*sys.argv[1:3])

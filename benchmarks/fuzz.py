"""Coverage-guided fuzzing of our own parsers: `python -m benchmarks.fuzz TARGET [SECONDS]`.

It needs atheris. A parser may refuse its input with one of our errors. Any other exception, or an
input that takes ten seconds, stops the run and is saved in the working directory.
"""

import math
import sys
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import atheris
import numpy as np

with atheris.instrument_imports(include=["grader"]):
    from grader.errors import NumgradeError
    from grader.gradebook.roster import file_name
    from grader.integrations.downloads import Expected, gather
    from grader.integrations.rosters import read_roster
    from grader.judging import codec
    from grader.judging.diagnosis import fingerprint
    from grader.judging.expectations import expectation
    from grader.loading.cells import read_sources
    from grader.loading.program import Program
    from grader.loading.rules import Rules
    from grader.quiz.marking import typed

SAMPLES = Path(__file__).parent.parent / "assignments/regression/samples"
SCRATCH = tempfile.TemporaryDirectory()
EXPECTED = [expectation(value) for value in (1.0, np.eye(2), (1.0, [2.0, 3.0]), {"a": None})]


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
    "responses": (responses, [b"-0,5", b"1 1/2", b"5e-1", b"50%", b"x = 2*10^(3)", b"a and c"]),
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

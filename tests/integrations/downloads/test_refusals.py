"""Unsafe, damaged and oversized input costs only its own student, and little memory."""

import io
import os
import stat
import struct
import tracemalloc
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.errors import Unreadable
from grader.integrations.downloads import entries, gather, unpacking
from grader.integrations.gradescope import download as gradescope
from grader.limits import MB, SUBMISSION_BYTES, SUBMISSION_FILES
from tests.integrations.downloads.downloads import write_folder, write_zip, zipped


def with_one(name="hw.py", content=b"x = 1", **settings):
    info, buffer = zipfile.ZipInfo(name), io.BytesIO()
    for setting, value in settings.items():
        setattr(info, setting, value)
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(info, content)
    return buffer.getvalue()


def patched(archive, offset, value):
    """Set a four-byte field in each line of the index: 8 is the flags, and 24 the size."""
    files, *lines = archive.split(b"PK\x01\x02")
    lines = [line[: offset - 4] + struct.pack("<I", value) + line[offset:] for line in lines]
    return b"PK\x01\x02".join([files, *lines])


def listing(count):
    """Return a zip whose index repeats one line."""
    archive = with_one()
    start, end = archive.index(b"PK\x01\x02"), archive.index(b"PK\x05\x06")
    index = archive[start:end] * count
    return archive[:start] + index + struct.pack("<4s8xIIH", b"PK\x05\x06", len(index), start, 0)


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)} if depth > 1 else {"hw.py": ""})


BAD_ZIPS = {
    "leads out": lambda: zipped({"hw.py": "", "../x.py": ""}),
    "leads out of it: /": lambda: with_one("/etc/x.py"),
    "leads out of it: a/../": lambda: zipped({"a\\..\\..\\x.py": ""}),
    "is a link": lambda: with_one(external_attr=(stat.S_IFLNK | 0o777) << 16),
    "password": lambda: patched(with_one(), 8, 1),
    "unusual method": lambda: with_one(compress_type=zipfile.ZIP_BZIP2),
    "damaged": lambda: with_one()[:-10],
    "Bad CRC": lambda: patched(zipped({"hw.py": bytes(40 * MB)}), 24, 10),
    "larger than 128 MB": lambda: patched(with_one(), 24, SUBMISSION_BYTES + 1),
    "more than 1,000 files": lambda: listing(SUBMISSION_FILES + 1),
    "more than 50,000 files": lambda: listing(unpacking.ZIP_FILES + 1),
    "too deep": lambda: nested(unpacking.ZIP_DEPTH + 1),
    "both called hw.py": lambda: zipped({"hw.py": "a", "./hw.py": "b"}),
}


@pytest.mark.parametrize("why", BAD_ZIPS)
def test_a_bad_zip_is_its_student_s_problem(tmp_path, why):
    files = {"ann_1_7_hw.zip": BAD_ZIPS[why](), "bob_2_8_hw.zip": nested(unpacking.ZIP_DEPTH)}
    download = write_zip(tmp_path / "download.zip", files)
    tracemalloc.start()
    ann, bob = (attempt.load() for attempt in gather([download]).arrivals)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert why in ann.problem
    assert (ann.files, bob.files, bob.problem) == ({}, {"hw.py": b""}, None)
    assert peak < 20 * MB


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(0, 10_000), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_zip_damaged_anywhere_gives_its_contents_or_a_problem(changes):
    archive = bytearray(zipped({"hw.py": "x = 1\n" * 9}))
    for place, byte in changes:
        archive[place % len(archive)] = byte
    entry = entries.ListedFile("hw.zip", len(archive), lambda: io.BytesIO(archive))
    try:
        assert list(unpacking.unpack([entry]).values()) == [b"x = 1\n" * 9]
    except Unreadable as error:
        assert str(error).endswith(".") or "leads out" in str(error)


def many(count):
    return zipped({f"s{number}.py": "" for number in range(count)})


BAD_DOWNLOADS = {
    "leads out": lambda: zipped({"ann.py": "", "../bob.py": ""}),
    "damaged": lambda: many(3)[:100],
    "more than 200,000 files": lambda: listing(entries.DOWNLOAD_FILES + 1),
    "48 MB of names": lambda: listing(entries.ZIP_INDEX_BYTES // 50),
    "200 times its size": lambda: patched(many(11), 24, 100 * MB),
    "submission_metadata.yml is larger": lambda: patched(
        with_one(gradescope.METADATA), 24, gradescope.METADATA_BYTES + 1
    ),
}


@pytest.mark.parametrize("why", BAD_DOWNLOADS)
def test_a_bad_download_is_refused_whole(tmp_path, why):
    (tmp_path / "download.zip").write_bytes(BAD_DOWNLOADS[why]())
    with pytest.raises(Unreadable, match=why):
        gather([tmp_path / "download.zip"])


def test_a_bad_zip_among_named_files_does_not_end_the_batch(tmp_path):
    write_folder(tmp_path, {"ann.zip": "not a zip", "bob.py": ""})
    ann, bob = (attempt.load() for attempt in gather(tmp_path.iterdir()).arrivals)
    assert "not a zip" in ann.problem
    assert bob.problem is None


def test_no_link_leads_out_of_a_submission(tmp_path):
    files = {"solution.py": "secret", "in/ann/lib/real.py": "own", "in/eve/hw.py": "e"}
    folder = write_folder(tmp_path, files) / "in"
    for student in ("bob", "cy", "fay"):
        (folder / student).mkdir()
    (folder / "ann/hw.py").symlink_to("lib/real.py")
    (folder / "bob/hw.py").symlink_to("../eve/hw.py")
    (folder / "cy/all").symlink_to(tmp_path)
    (folder / "dee.py").symlink_to(tmp_path / "solution.py")
    os.mkfifo(folder / "fay/hw.py")

    found = {a.claim.id: a.load() for a in gather([folder]).arrivals}

    assert found["ann"].files == {"hw.py": b"own", "lib/real.py": b"own"}
    for submission in (found["bob"], found["cy"], found["dee"]):
        assert "is a link" in submission.problem
        assert not submission.files
    assert "not an ordinary file" in found["fay"].problem
    assert "is a link" in gather([folder / "dee.py"]).arrivals[0].load().problem


def test_a_50_mb_notebook_is_ordinary_and_is_read_only_on_demand(tmp_path):
    for name, size in {"ann.ipynb": 50 * MB, "bob.ipynb": SUBMISSION_BYTES + 1}.items():
        with (tmp_path / name).open("wb") as file:
            file.truncate(size)
    tracemalloc.start()
    ann, bob = gather([tmp_path]).arrivals
    assert "larger than 128 MB" in bob.load().problem
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < MB
    assert len(ann.load().files["ann.ipynb"]) == 50 * MB

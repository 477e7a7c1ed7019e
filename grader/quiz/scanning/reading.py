"""From scanned files to each paper's responses, with every page that is amiss named."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from ...phrases import some
from ..builds import Build, Paper
from . import pictures
from .bubbles import BoxReading, piece, read_boxes
from .layout import FORMAT, Box, sheet_pages
from .locating import FoundPage, find_pages, is_blank

_MOST_NAMED = 30  # pages in one message
_COPIES = " If two students sat copies of it, scan each sheet by itself, with --student."


@dataclass(frozen=True)
class ScannedPage:
    """One scan of one page: where it is, how it looks, and what each box says."""

    file: str
    place: int
    picture: bytes
    readings: list[BoxReading]

    def __str__(self) -> str:
        return f"{self.file}, page {self.place}"


@dataclass(frozen=True)
class ScannedSheet:
    """A paper's answer sheet, with the scans of each of its pages by their number."""

    paper: Paper
    build: Build
    pages: list[list[Box]]
    columns: list[list[str]]  # the build's, which take a pass over all its variants to find
    scans: dict[int, list[ScannedPage]] = field(default_factory=lambda: defaultdict(list))

    @property
    def first(self) -> ScannedPage:
        return self.scans[min(self.scans)][0]

    @property
    def missing(self) -> list[int]:
        return [number for number in range(1, len(self.pages) + 1) if number not in self.scans]

    def readings(self, column: str) -> list[BoxReading]:
        """Return what the boxes of one part say. Where two scans differ, neither is believed."""
        found = []
        for number, index, _ in self._boxes(column):
            said = {scan.readings[index] for scan in self.scans[number]}
            found.append(BoxReading(doubt="its two scans differ") if len(said) > 1 else said.pop())
        return found

    def picture_of(self, column: str) -> bytes:
        """Return the pieces of the sheet that show the boxes of one part, side by side."""
        pieces = [
            piece(_decoded(scan.picture), box)
            for number, _, box in self._boxes(column)
            for scan in self.scans[number]
        ]
        return _jpeg(np.hstack(pieces))

    def _boxes(self, column: str) -> Iterator[tuple[int, int, Box]]:
        for number in sorted(self.scans):
            boxes = enumerate(self.pages[number - 1])
            yield from ((number, index, box) for index, box in boxes if box.column == column)


class SheetStack:
    """The answer sheets in some files, and the pages that are not among them."""

    def __init__(self, quiz: str, builds: Sequence[Build]) -> None:
        self.sheets: dict[str, ScannedSheet] = {}
        self._quiz, self._left_out = quiz, defaultdict[str, list[str]](list)
        self._printed = {
            paper.code: (paper, build, layouts[paper.code], columns)
            for build in builds
            for layouts, columns in [(sheet_pages(build), build.columns())]
            for paper in build.papers
        }

    def add(self, path: Path, advance: Callable[[], None]) -> None:
        """Read every page of a file."""
        for place, (picture, two_tone) in enumerate(pictures.pages(path), 1):
            found = find_pages(picture)
            reasons = [self._add(page, path.name, place, two_tone) for page in found]
            if not found and not is_blank(picture):
                reasons = ["no answer sheet could be seen"]
            for reason in filter(None, reasons):
                self._left_out[reason].append(f"{path.name} page {place}")
            advance()

    def left_out(self) -> list[str]:
        """Return a sentence for each reason why pages were not read."""
        return [
            f"Not read, as {reason}: {some(places, _MOST_NAMED)}."
            for reason, places in self._left_out.items()
        ]

    def repeats(self) -> list[str]:
        """Return a sentence for each page that was scanned more than once."""
        return [
            f"Page {number} of {code} came more than once: {'; '.join(map(str, scans))}."
            + _COPIES * any(scan.readings != scans[0].readings for scan in scans)
            for code, sheet in self.sheets.items()
            for number, scans in sheet.scans.items()
            if len(scans) > 1
        ]

    def _add(self, page: FoundPage, file: str, place: int, two_tone: bool) -> str:
        """Keep a page with its sheet, or return why it cannot be read."""
        if page.format != FORMAT:
            return "a newer numgrade printed the sheet"
        printed = self._printed.get(page.paper)
        if printed is None or not 1 <= page.number <= len(printed[2]):
            return f"the sheet is not from a paper of {self._quiz}"
        if page.picture is None:
            return "the codes in the sheet's corners are cut off or blurred"
        sheet = self.sheets.setdefault(page.paper, ScannedSheet(*printed))
        readings = read_boxes(page.picture, sheet.pages[page.number - 1])
        if two_tone:
            lost = BoxReading(doubt="a scan in black and white may have lost a light mark")
            readings = [lost if reading == BoxReading() else reading for reading in readings]
        sheet.scans[page.number].append(ScannedPage(file, place, _jpeg(page.picture), readings))
        return ""


def _jpeg(picture: np.ndarray) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 50])[1].tobytes()


def _decoded(jpeg: bytes) -> np.ndarray:
    return np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE))

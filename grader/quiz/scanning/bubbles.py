"""Reading the boxes of a straightened page. A mark that is not plain is a doubt, never a guess."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from .layout import OUTLINE, PITCH, RADIUS, RING, Box, BubbleGroup, Design, Rectangle
from .locating import MARGIN, SCALE, darkness

# Ink runs from 0 for paper to 1 for black. Each figure lies between what the sheets in
# benchmarks/scans.py give for the two things that it tells apart.
_TRACE = 0.07  # less is paper
_FIRM = 0.36  # a filled bubble has at least this, and
_SHARE_OF_USUAL = 0.65  # this share of the ink in the page's other marks, and
_COVER = 0.85  # ink on this share of its inside. A tick or a cross covers less.
_ERASED = 0.25  # beside a filled bubble, an even smudge with less than this share is an erasure
_STROKE = 0.22  # a line of pen or pencil is at least this dark at its darkest
_STROKE_PIXELS = 4
_FAINTEST_RING = 0.3  # as a share of the page's usual ring. Less means that something hides it.

# A curled page moves a box from its place. It is sought further than a bubble's pitch, so that
# the neighbouring bubbles are never the best fit in sight.
_SEARCH, _FURTHEST = 6.0, 4.0
_PLAY = 4  # pixels

_HALF = round(PITCH * SCALE / 2)
_DOWN, _ACROSS = np.mgrid[-_HALF : _HALF + 1, -_HALF : _HALF + 1] / SCALE
_DISTANCE = np.hypot(_DOWN, _ACROSS)
_INSIDE, _AROUND = _DISTANCE < RADIUS - 0.75, _DISTANCE > RADIUS + 0.85
_SIDES = [
    (abs(_DISTANCE - RADIUS) < 0.5) & (along > abs(other))
    for along, other in [(_DOWN, _ACROSS), (-_DOWN, _ACROSS), (_ACROSS, _DOWN), (-_ACROSS, _DOWN)]
]


@dataclass(frozen=True)
class BoxReading:
    """What a box says; or, with a `doubt`, why a person must look at it."""

    text: str = ""
    doubt: str = ""


@dataclass(frozen=True)
class _Ink:
    """What is in one bubble, and around it."""

    mean: float
    darkest: float
    cover: float
    ring: float  # on the faintest side of the printed circle
    crossed: bool  # a stroke leaves it


def read_boxes(picture: np.ndarray, boxes: Sequence[Box]) -> list[BoxReading]:
    """Return what each box on a page says."""
    page = darkness(picture)
    page = np.maximum(page - np.median(page[::4, ::4]), 0)  # the paper's own grain
    views = [_aligned(page, box) for box in boxes]
    inks = [
        [] if view is None else [_inks(view, group) for group in box.design.groups]
        for box, view in zip(boxes, views, strict=True)
    ]
    everything = [ink for groups in inks for group in groups for ink in group]
    marks = [ink.mean for ink in everything if ink.mean >= _FIRM and ink.cover >= _COVER]
    firm = max(_FIRM, _SHARE_OF_USUAL * float(np.median(marks or [0])))
    ring = _FAINTEST_RING * float(np.median([ink.ring for ink in everything] or [0]))
    readings = []
    for box, view, groups in zip(boxes, views, inks, strict=True):
        if view is None or any(ink.ring <= ring for group in groups for ink in group):
            readings.append(BoxReading(doubt="the box cannot be seen clearly"))
            continue
        pairs = zip(box.design.groups, groups, strict=True)
        reading = _joined([_read_group(view, *pair, firm) for pair in pairs])
        if reading == BoxReading() and _has_stray_ink(view, box.design):
            reading = BoxReading(doubt="there is writing that only a person can read")
        readings.append(reading)
    return readings


def piece(picture: np.ndarray, box: Box, border: float = 3.0) -> np.ndarray:
    """Return the part of a straightened page that shows a box."""
    x, y = box.x + MARGIN - border, box.y + MARGIN - border
    return _cut(picture, (x, y, box.design.width + 2 * border, box.design.height + 2 * border))


def _read_group(view: np.ndarray, group: BubbleGroup, inks: list[_Ink], firm: float) -> BoxReading:
    filled = [i for i, ink in enumerate(inks) if ink.mean >= firm and ink.cover >= _COVER]
    if len(filled) > 1 and not group.several:
        return BoxReading(doubt="more than one bubble is filled")
    if any(inks[i].crossed for i in filled):
        return BoxReading(doubt="a bubble may be crossed out")
    smudge = _ERASED * inks[filled[0]].mean if filled and not group.several else 0
    for ink in (ink for i, ink in enumerate(inks) if i not in filled):
        if ink.mean > max(_TRACE, smudge) or ink.darkest > max(_STROKE, 1.5 * smudge):
            return BoxReading(doubt="a bubble is faint, or only partly filled")
    if not filled and any(ink.crossed for ink in inks):
        return BoxReading(doubt="there is a mark beside the bubbles")
    if not filled and group.writing and _is_written_in(view, group.writing):
        return BoxReading(doubt="there is writing that only a person can read")
    return BoxReading("".join(group.bubbles[i].symbol for i in filled) or " ")


def _joined(groups: list[BoxReading]) -> BoxReading:
    if doubt := next((group.doubt for group in groups if group.doubt), ""):
        return BoxReading(doubt=doubt)
    text = "".join(group.text for group in groups).strip()
    sign, digits = ("-", text[1:].strip()) if text.startswith("-") else ("", text)
    if " " in digits:
        return BoxReading(doubt="a column between the digits is empty")
    return BoxReading(sign + digits)


def _inks(view: np.ndarray, group: BubbleGroup) -> list[_Ink]:
    found = []
    for bubble in group.bubbles:
        x, y = round(bubble.x * SCALE), round(bubble.y * SCALE)
        cell = view[y - _HALF : y + _HALF + 1, x - _HALF : x + _HALF + 1]
        inside = cell[_INSIDE]
        darkest = float(inside.max())
        found.append(
            _Ink(
                mean=float(inside.mean()),
                darkest=darkest,
                cover=float((inside > 0.55 * darkest).mean()),
                ring=min(float(cell[side].mean()) for side in _SIDES),
                crossed=_has_stroke(cell[_AROUND]),
            )
        )
    return found


def _is_written_in(view: np.ndarray, place: Rectangle) -> bool:
    x, y, width, height = place
    inside = _cut(view, (x + 1, y + 1, width - 2, height - 2))
    return _has_stroke(2 * inside)  # writing is often lighter than a filled bubble


def _has_stray_ink(view: np.ndarray, design: Design) -> bool:
    """Return whether anything is written in a box, away from its lines and its printed words."""
    printed = cv2.dilate(_printed(design), np.ones((7, 7))) > 0.2
    printed[: 5 * SCALE] = printed[-SCALE:] = printed[:, -SCALE:] = True  # the label, and edges
    for words, x, y in design.captions:
        half = min(x, 0.8 * len(words) + 1)
        _cut(printed, (x - half, y - 2.2, 2 * half, 4.4))[:] = True
    return _has_stroke(view[~printed])


def _has_stroke(pixels: np.ndarray) -> bool:
    return bool(np.count_nonzero(pixels > _STROKE) >= _STROKE_PIXELS)


def _aligned(page: np.ndarray, box: Box) -> np.ndarray | None:
    """Return the box's own pixels, found by its printed lines; or None if those are not there."""
    printed, near = _printed(box.design), piece(page, box, _SEARCH)
    fit, (x, y) = _best_fit(near, printed)
    if fit < 0.35 or max(abs(x / SCALE - _SEARCH), abs(y / SCALE - _SEARCH)) > _FURTHEST:
        return None
    height, width = printed.shape
    view = near[y : y + height, x : x + width].copy()
    # A curl also stretches a box, so each row of bubbles is then moved a little by itself.
    for middle in {round(bubble.y * SCALE) for bubble in box.design.bubbles}:
        rows = slice(middle - _HALF, middle + _HALF + 1)
        around = near[y + rows.start - _PLAY : y + rows.stop + _PLAY, x - _PLAY : x + width + _PLAY]
        _, (across, down) = _best_fit(around, printed[rows])
        view[rows] = around[down : down + 2 * _HALF + 1, across : across + width]
    return view


def _best_fit(near: np.ndarray, printed: np.ndarray) -> tuple[float, Sequence[int]]:
    """Return how well `printed` fits at its best place, where marks count no more than lines."""
    fits = cv2.matchTemplate(np.minimum(near, 0.3), printed, cv2.TM_CCOEFF_NORMED)
    _, fit, _, place = cv2.minMaxLoc(fits)
    return fit, place


@cache
def _printed(design: Design) -> np.ndarray:
    """Return how an empty box looks."""
    fine = 4 * SCALE
    canvas = np.zeros((round(design.height * fine), round(design.width * fine)), np.float32)
    places = [group.writing for group in design.groups if group.writing]
    for place in [(0, 0, design.width, design.height), *places]:
        cv2.rectangle(canvas, [round(side * fine) for side in place], 1, round(OUTLINE * fine))
    for bubble in design.bubbles:
        centre = round(bubble.x * fine), round(bubble.y * fine)
        cv2.circle(canvas, centre, round(RADIUS * fine), 1, round(RING * fine))
    return cv2.GaussianBlur(canvas, (0, 0), 0.25 * fine)[::4, ::4].copy()


def _cut(picture: np.ndarray, place: Rectangle) -> np.ndarray:
    x, y, width, height = (round(side * SCALE) for side in place)
    return picture[y : y + height, x : x + width]

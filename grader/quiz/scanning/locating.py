"""Finding answer sheets in a picture by the codes in their corners, and straightening them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
import zxingcpp

from .layout import CODE_SIDE, CORNERS, HEIGHT, WIDTH

SCALE = 5  # pixels in a millimetre of a straightened page
MARGIN = 8  # millimetres kept around the frame, since a curled page reaches beyond it

_QR = zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode)
_CODE = re.compile(r"NG(\d+) (\w{8}) (\d+) ([0-3])")
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * CODE_SIDE
_FEWEST_CODES = 3  # two leave the far side of the page to guesswork
_BLANK_INK = 0.0005  # the share of a blank page that specks of dust may cover


@dataclass(frozen=True)
class FoundPage:
    """A page of an answer sheet. It has no `picture` if too few of its corners could be read."""

    format: int
    paper: str
    number: int
    picture: np.ndarray | None


def find_pages(picture: np.ndarray) -> list[FoundPage]:
    """Return the pages of answer sheets that a picture shows, whichever way up they are."""
    found: dict[tuple[int, str, int], dict[int, np.ndarray]] = defaultdict(dict)
    for version, scale in _versions(picture):
        for code in zxingcpp.read_barcodes(version, _QR, try_invert=False):
            if said := _CODE.fullmatch(code.text):
                at = code.position
                points = (at.top_left, at.top_right, at.bottom_right, at.bottom_left)
                corners = found[int(said[1]), f"P-{said[2]}", int(said[3])]
                corners.setdefault(int(said[4]), np.array([(p.x, p.y) for p in points]) / scale)
        if found and all(len(corners) == len(CORNERS) for corners in found.values()):
            break
    return [FoundPage(*name, _straightened(picture, corners)) for name, corners in found.items()]


def darkness(picture: np.ndarray) -> np.ndarray:
    """Return each pixel's ink, from 0 to 1, measured against the paper near it to undo shadows."""
    side = 6 * SCALE + 1  # wider than any mark
    smooth = cv2.blur(picture, (3, 3))
    paper = cv2.morphologyEx(
        cv2.medianBlur(smooth, 5), cv2.MORPH_CLOSE, np.ones((side, side), np.uint8)
    )
    return np.clip(1 - smooth.astype(np.float32) / np.maximum(paper, 1), 0, 1)


def is_blank(picture: np.ndarray) -> bool:
    """Return whether a picture is of an empty page, such as the back of a sheet."""
    rows, columns = (side // 20 for side in picture.shape)  # a copier may darken the edges
    inside = picture[rows : -rows or None, columns : -columns or None]
    return bool(inside.min() > 0.6 * inside.max() or (darkness(inside) > 0.3).mean() < _BLANK_INK)


def _versions(picture: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
    """Yield the picture, and then forms of it in which a blurred or grainy code may be read."""
    yield picture, 1
    yield cv2.addWeighted(picture, 2.5, cv2.GaussianBlur(picture, (0, 0), 2.5), -1.5, 0), 1
    larger = cv2.resize(picture, None, fx=1.5, fy=1.5, interpolation=cv2.INTER_CUBIC)
    yield cv2.GaussianBlur(larger, (0, 0), 1), 1.5


def _straightened(picture: np.ndarray, corners: dict[int, np.ndarray]) -> np.ndarray | None:
    if len(corners) < _FEWEST_CODES:
        return None
    printed = np.concatenate([_SQUARE + CORNERS[corner] for corner in corners])
    seen = np.concatenate(list(corners.values()))
    # Warping takes samples, so a much finer picture is first averaged down.
    shrink = min(1.0, 1.3 * SCALE * np.std(printed, axis=0).sum() / np.std(seen, axis=0).sum())
    if shrink < 1:
        picture = cv2.resize(picture, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    mapping, _ = cv2.findHomography(seen * shrink, (printed + MARGIN) * SCALE)
    if mapping is None:
        return None
    size = round((WIDTH + 2 * MARGIN) * SCALE), round((HEIGHT + 2 * MARGIN) * SCALE)
    return cv2.warpPerspective(picture, mapping, size, borderMode=cv2.BORDER_REPLICATE)

"""Printed answer sheets, filled in and degraded by program as sample students and copiers would."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import pypdfium2

from grader.quiz.scanning.layout import HEIGHT, RADIUS, WIDTH, Box, Bubble

PIXELS = 8  # in a millimetre
PENS = {"pen": (0.8, 0.95), "pencil": (0.5, 0.7)}  # how dark each is
DEVICES = ("copier", "150 dpi", "phone")


def printed_sheets(pdf: Path) -> Iterator[np.ndarray]:
    """Yield the pages of the papers that are answer sheets."""
    for page in pypdfium2.PdfDocument(pdf):
        if "Only this sheet is marked" in page.get_textpage().get_text_range():
            yield np.array(page.render(scale=PIXELS * 25.4 / 72).to_pil().convert("L"))


def bubbles_for(box: Box, response: str) -> list[Bubble]:
    """Return the bubbles that a student fills in for `response`."""
    groups = list(box.design.groups)
    if len(groups) == 1:
        symbols = [response] if response in ("True", "False") else list(response)
        return [bubble for bubble in groups[0].bubbles if bubble.symbol in symbols]
    if groups[0].bubbles[0].symbol == "-" and not response.startswith("-"):
        del groups[0]
    pairs = zip(groups[: len(response)], response, strict=True)
    return [
        bubble for group, symbol in pairs for bubble in group.bubbles if bubble.symbol == symbol
    ]


class Hand:
    """A sample student's marks on one page. No two of them are quite alike."""

    def __init__(self, page: np.ndarray, rng: np.random.Generator, pen: str = "pen") -> None:
        self.page, self.rng = page.copy(), rng
        self.ink, self.grain = rng.uniform(*PENS[pen]), 0.2 if pen == "pencil" else 0.05
        self.origin = (np.array(page.shape[::-1]) / PIXELS - (WIDTH, HEIGHT)) / 2

    def answer(self, box: Box, response: str) -> None:
        for bubble in bubbles_for(box, response):
            self.fill(box, bubble)
            for group in box.design.groups:
                if bubble in group.bubbles and group.writing:
                    self.write(box, group.writing, bubble.symbol)

    def fill(self, box: Box, bubble: Bubble, strength: float = 1) -> None:
        """Scribble to and fro over a bubble, a little off its centre and its size."""
        radius, turn = RADIUS * self.rng.uniform(0.8, 1.05), self.rng.uniform(0, np.pi)
        steps = np.linspace(-radius, radius, 14)
        points = steps + 1j * np.sqrt(radius**2 - steps**2 + 1e-9) * (-1) ** np.arange(14)
        around = radius * 0.85 * np.exp(1j * np.linspace(0, 2 * np.pi, 12))
        path = np.concatenate([points, around]) * np.exp(1j * turn) + self._offset(0.12)
        self._stroke(box, bubble, path, 0.5, strength)

    def erase(self, box: Box, bubble: Bubble) -> None:
        """Leave what remains of a mark that was rubbed out, well or badly."""
        self.fill(box, bubble, self.rng.uniform(0.03, 0.4))

    def tick(self, box: Box, bubble: Bubble) -> None:
        path = np.array([-1.2, -0.2 + 1j, 2 - 2j]) * self.rng.uniform(0.7, 1.2) + self._offset(0.3)
        self._stroke(box, bubble, path, 0.35)

    def cross(self, box: Box, bubble: Bubble) -> None:
        for diagonal in (1 + 1j, 1 - 1j):
            ends = np.array([-diagonal, diagonal]) * self.rng.uniform(2.2, 3) + self._offset(0.2)
            self._stroke(box, bubble, ends, 0.35)

    def write(self, box: Box, place: tuple[float, ...], text: str) -> None:
        x, y = (self.origin + np.array([box.x + place[0] + 0.8, box.y + place[1] + 4.8])) * PIXELS
        font, grey = cv2.FONT_HERSHEY_SCRIPT_SIMPLEX, 255 * (1 - self.ink)
        cv2.putText(self.page, text, (int(x), int(y)), font, 1.2, grey, 2, cv2.LINE_AA)

    def _offset(self, size: float) -> complex:
        return complex(*self.rng.normal(0, size, 2).clip(-2 * size, 2 * size))

    def _stroke(
        self, box: Box, bubble: Bubble, path: np.ndarray, width: float, strength: float = 1
    ) -> None:
        centre = (self.origin + np.array([box.x + bubble.x, box.y + bubble.y])) * PIXELS
        (x, y), reach = centre.round().astype(int), 5 * PIXELS
        mask = np.zeros((2 * reach, 2 * reach), np.uint8)
        points = (np.c_[path.real, path.imag] * PIXELS + reach).round().astype(np.int32)
        cv2.polylines(mask, [points], False, 255, round(width * PIXELS), cv2.LINE_AA)
        ink = self.ink * strength * self.rng.uniform(0.9, 1.05)
        ink = (ink * self.rng.normal(1, self.grain, mask.shape)).clip(0, 1) * mask / 255
        part = self.page[y - reach : y + reach, x - reach : x + reach]
        part[:] = part * (1 - ink)


def captured(page: np.ndarray, rng: np.random.Generator, device: str) -> np.ndarray:
    """Return a page as it was printed to fit, laid any way up, and scanned or photographed."""
    phone = device == "phone"
    scale = {"copier": 1, "150 dpi": 150 / 25.4 / PIXELS, "phone": 1.15}[device]
    height, width = page.shape
    corners = np.array([0, width, width + 1j * height, 1j * height])
    middle = corners.mean()
    turn = np.exp(1j * np.radians(rng.uniform(-1, 1) * (10 if phone else 3)))
    fit = rng.uniform(0.9, 1) * (0.8 if phone else 1)
    moved = (corners - middle) * turn * fit + middle
    if phone:
        moved += (rng.uniform(-1, 1, 4) + 1j * rng.uniform(-1, 1, 4)) * 0.045 * width
        page = _curled(page, rng)
    mapping = cv2.getPerspectiveTransform(
        *(np.c_[z.real, z.imag].astype(np.float32) for z in (corners, moved * scale))
    )
    page = cv2.GaussianBlur(page, (0, 0), rng.uniform(0.6, 1.6 if phone else 1.1))
    size = round(width * scale), round(height * scale)
    seen = cv2.warpPerspective(page, mapping, size, borderValue=90 if phone else 255)
    seen = seen * _light(size, rng) if phone else seen * np.float32(rng.uniform(0.92, 1))
    seen += rng.standard_normal(seen.shape, np.float32) * (4 if phone else 2.5) + 8
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 90))]
    saved = cv2.imencode(".jpg", seen.clip(0, 255).astype(np.uint8), quality)[1]
    return np.ascontiguousarray(np.rot90(cv2.imdecode(saved, 0), rng.integers(4)))


def _curled(page: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Bow the middle of the page by up to two millimetres."""
    down, across = np.indices(page.shape, np.float32)
    bow = np.sin(np.pi * down[:, :1] / page.shape[0]) * PIXELS
    sideways, along = rng.uniform(-2, 2, 2).astype(np.float32)
    return cv2.remap(page, across + sideways * bow, down + along * bow, 1, borderValue=255)


def _light(size: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """Return uneven light, with the shadow of a hand over one part."""
    light = cv2.resize(rng.uniform(0.7, 0.95, (3, 3)).astype(np.float32), (200, 280))
    shadow = np.ones_like(light)
    cv2.fillConvexPoly(shadow, rng.integers(0, 260, (3, 2)).astype(np.int32), rng.uniform(0.5, 0.9))
    return cv2.resize(light * cv2.GaussianBlur(shadow, (0, 0), 2), size)

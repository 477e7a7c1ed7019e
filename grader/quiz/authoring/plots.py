"""Plots, written straight to SVG: a plotting library would cost fifty times the rest of a draw.

Classes differ by shape and lines by dashes, so that a plot survives a black and white printer.
"""

import functools
import html
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from . import outlines
from .showing import ROUNDED, show

_INKS = ("#0b62a4", "#d55e00", "#00845f", "#a8468a", "#6b5b00")
_TINTS = ("#cfe3f3", "#fce3cb", "#cdebdf", "#f1d9e9", "#f1ecc4")
_DASHES = ("none", "7 4", "2 3", "9 3 2 3", "14 4")
_MARKERS = (  # a disc, a triangle, a square, a diamond and a triangle on its point
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "m0-5.5l5 9h-10z",
    "m-3.7-3.7h7.4v7.4h-7.4z",
    "m0-5.5l5 5.5l-5 5.5l-5-5.5z",
    "m0 5.5l5-9h-10z",
)
_CROSS = "m-5-5l10 10m0-10l-10 10"
_LEFT, _RIGHT, _BOTTOM = 46, 12, 38
_NODES = 34  # along a side of the grid; its outer two rings of cells lie outside the frame
_CURVE_POINTS = 121

Range = tuple[float, float]


class Plot:
    """Axes over the ranges `x` and `y`. Each method adds a layer, and returns the plot."""

    def __init__(
        self,
        x: Range,
        y: Range,
        *,
        xlabel: str = "x",
        ylabel: str = "y",
        title: str = "",
        square: bool = False,
        small: bool = False,
        alt: str = "A plot",
    ) -> None:
        (x0, x1), (y0, y1) = map(float, x), map(float, y)
        if not (-math.inf < x0 < x1 < math.inf and -math.inf < y0 < y1 < math.inf):
            raise ValueError(f"a plot needs ranges as (low, high), not {x} and {y}")
        self.alt = alt
        self._x, self._y, self._labels, self._title = (x0, x1), (y0, y1), (xlabel, ylabel), title
        self._height = 140 if small else 220
        self._width = self._height if square else self._height * 7 // 5
        self._origin = np.array([x0, y1])
        self._scale = np.array([self._width / (x1 - x0), -self._height / (y1 - y0)])
        self._fills: list[str] = []
        self._strokes: list[str] = []
        self._marks: list[str] = []
        self._legend: dict[str, str] = {}
        self._classes: list[Any] = []
        self._curves = 0

    def points(self, P: Any, classes: Any = None, *, names: Iterable[Any] = ()) -> "Plot":
        """Add the rows of `P` as points, with a marker for each class and a name beside each."""
        pixels = self._inside(P)
        labels = np.zeros(len(pixels)) if classes is None else np.asarray(classes)
        for label in np.unique(labels).tolist():
            style = 0 if classes is None else self._style(label)
            marker = f'{_MARKERS[style]}" fill="{_INKS[style]}" stroke="#fff" stroke-width=".7"/>'
            spots = [f"M{x:.1f} {y:.1f}" for x, y in pixels[labels == label].tolist()]
            self._marks.append(f'<path d="{_MARKERS[style].join(spots)}{marker}')
            if classes is not None:
                name = label if isinstance(label, str) else f"class {show(label)}"
                self._legend[name] = f'<path d="M12 0{marker}'
        for (x, y), name in zip(pixels.tolist(), names, strict=False):
            self._marks.append(_text(x + 6, y - 6, show(name), "start"))
        return self

    def mark(self, point: Any, name: str = "") -> "Plot":
        """Add a cross, such as a query or a minimum."""
        ((x, y),) = self._inside(point).tolist()
        cross = f'<path d="M{x:.1f} {y:.1f}{_CROSS}" stroke="#000" stroke-width="2"/>'
        self._marks += [cross, _text(x + 7, y - 7, name, "start")]
        return self

    def curve(self, f: Any, name: str = "") -> "Plot":
        """Add the graph of a function of an array of x, or the line through an array's rows."""
        if callable(f):
            x = np.linspace(*self._x, _CURVE_POINTS)
            f = np.column_stack([x, np.broadcast_to(f(x), x.shape)])
        style = self._curves % len(_INKS)
        self._curves += 1
        pen = f'stroke="{_INKS[style]}" stroke-width="2" stroke-dasharray="{_DASHES[style]}"'
        self._strokes.append(f'<path d="{_polyline(self._pixels(f))}" fill="none" {pen}/>')
        if name:
            self._legend[name] = f'<path d="M0 0h24" {pen}/>'
        return self

    def line(self, slope: float, intercept: float = 0, name: str = "") -> "Plot":
        """Add the line `y = slope * x + intercept`."""
        return self.curve([(x, slope * x + intercept) for x in self._x], name)

    def path(self, P: Any) -> "Plot":
        """Add steps through the rows of `P`, from a ring at the first. They may leave the frame."""
        pixels = self._pixels(P).clip(-1e5, 1e5)
        spots = [f'<circle cx="{x:.1f}" cy="{y:.1f}" r=' for x, y in pixels.tolist()]
        self._strokes += [
            f'<g fill="{_INKS[1]}" stroke="{_INKS[1]}" stroke-width="1.5">',
            f'<path d="{_polyline(pixels)}" fill="none"/>',
            *(f'{spot}"1.8"/>' for spot in spots[1:]),
            f'{spots[0]}"4.5" fill="#fff"/></g>',
        ]
        return self

    def regions(self, classify: Callable[[np.ndarray], Any]) -> "Plot":
        """Shade each class of `classify`, a function from an `(n, 2)` array to `n` labels."""
        for label, loops in outlines.regions(self._on_grid(classify), _NODES).items():
            shape = self._loops(loops)
            self._fills.append(f'<path d="{shape}" fill="{_TINTS[self._style(label)]}"/>')
            self._strokes.append(f'<path d="{shape}" fill="none" stroke="#444"/>')
        return self

    def contours(self, f: Callable[[np.ndarray], Any], levels: Any = 7) -> "Plot":
        """Add level curves of `f`, a function from an `(n, 2)` array to `n` heights."""
        shape = self._loops(outlines.contours(self._on_grid(f), _NODES, levels))
        self._strokes.append(f'<path d="{shape}" fill="none" stroke="#5b87ad"/>')
        return self

    def svg(self) -> str:
        """Return the plot as an SVG document."""
        width, height, top = self._width, self._height, 26 if self._title else 12
        grid, axes = _axes(self._x, self._y, width, height, *self._labels)
        legend = [
            f'<g transform="translate({width + 10} {10 + 18 * row})">'
            f"{sample}{_text(28, 4, name, 'start')}</g>"
            for row, (name, sample) in enumerate(self._legend.items())
        ]
        beside = 34 + 7 * max(map(len, self._legend)) if legend else 0
        outer = _LEFT + width + _RIGHT + beside, top + height + _BOTTOM
        return "".join(
            [
                f'<svg xmlns="http://www.w3.org/2000/svg" width="{outer[0]}" height="{outer[1]}" ',
                f'viewBox="0 0 {outer[0]} {outer[1]}" font-size="12" ',
                'font-family="Helvetica, Arial, Libertinus Serif, sans-serif">',
                '<rect width="100%" height="100%" fill="#fff"/>',
                f'<g transform="translate({_LEFT} {top})"><svg width="{width}" height="{height}">',
                *self._fills,
                grid,
                *self._strokes,
                f"</svg>{axes}{_text(width / 2, -9, self._title)}",
                *self._marks,
                *legend,
                "</g></svg>",
            ]
        )

    def _pixels(self, P: Any) -> np.ndarray:
        points = np.atleast_2d(np.asarray(P, dtype=float))
        if points.shape[1:] != (2,):
            raise ValueError(f"points need the shape (n, 2), not {points.shape}")
        return (points - self._origin) * self._scale

    def _inside(self, P: Any) -> np.ndarray:
        pixels = self._pixels(P)
        if not ((pixels > -0.5) & (pixels < (self._width + 0.5, self._height + 0.5))).all():
            raise ValueError(f"a point lies outside the ranges {self._x} and {self._y}")
        return pixels

    def _style(self, label: Any) -> int:
        if label not in self._classes:
            self._classes.append(label)
        if len(self._classes) > len(_MARKERS):
            raise ValueError(f"a plot can tell {len(_MARKERS)} classes apart, and no more")
        return self._classes.index(label)

    def _from_grid(self, nodes: Any) -> np.ndarray:
        return (np.asarray(nodes) - 1.25) * (self._width, self._height) / (_NODES - 3.5)

    def _on_grid(self, f: Callable[[np.ndarray], Any]) -> outlines.Field:
        return lambda nodes: np.ravel(f(self._from_grid(nodes) / self._scale + self._origin))

    def _loops(self, loops: Sequence[Sequence[outlines.Point]]) -> str:
        return "".join(_polyline(self._from_grid(loop)) + "z" for loop in loops if loop)


def _polyline(pixels: np.ndarray) -> str:
    """Return path data through `pixels`, with a gap at each point that is not finite."""
    drawn = np.abs(pixels).max(axis=1) < 1e6
    starts = np.concatenate([[True], ~drawn[:-1]])[drawn].tolist()
    pattern = "".join(["M%.1f %.1f" if start else " %.1f %.1f" for start in starts])
    return pattern % tuple(pixels[drawn].ravel().tolist())


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    words = html.escape(text.replace(ROUNDED, ""))
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{words}</text>' if text else ""


@functools.lru_cache(maxsize=256)
def _axes(x: Range, y: Range, width: int, height: int, xlabel: str, ylabel: str) -> tuple[str, str]:
    """Return the grid, which lies under the data, and the frame with its numbers and labels."""
    across = [(share * width, text) for share, text in _ticks(*x, width // 20)]
    up = [(height - share * height, text) for share, text in _ticks(*y, height // 18)]
    lines = [f"M{at:.1f} 0v{height}" for at, _ in across] + [f"M0 {at:.1f}h{width}" for at, _ in up]
    frame = [
        f'<rect width="{width}" height="{height}" fill="none" stroke="#555"/>',
        *(_text(at, height + 15, text) for at, text in across),
        *(_text(-6, at + 4, text, "end") for at, text in up),
        _text(width / 2, height + 32, xlabel),
        f'<g transform="rotate(-90)">{_text(-height / 2, -34, ylabel)}</g>',
    ]
    return f'<path d="{"".join(lines)}" stroke="#000" stroke-opacity=".13"/>', "".join(frame)


def _ticks(low: float, high: float, most: int) -> list[tuple[float, str]]:
    """Return round values, each as its share of the range and its text."""
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    for step in (power, 2 * power, 5 * power, 10 * power, 20 * power, 50 * power):
        counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        texts = [f"{count * step:.6g}".replace("-", "−") for count in counts]
        if (high - low) / step * max(1, max(map(len, texts), default=0) / 2.4) <= most:
            break
    shares = [(count * step - low) / (high - low) for count in counts]
    return list(zip(shares, texts, strict=True))

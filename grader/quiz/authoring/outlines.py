"""The outlines of regions and of level sets, traced on a grid by marching squares.

Points are in grid units: the node in row `i` and column `j` is at `(j, i)`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

Point = tuple[float, float]
Field = Callable[[np.ndarray], np.ndarray]  # from an (n, 2) array of points to n values

# A cell's sides, clockwise from the top, each as (along a column?, row offset, column offset).
_SIDES = ((0, 0, 0), (1, 0, 1), (0, 1, 0), (1, 0, 0))
_SAMPLES = 4  # along a crossed edge, in each of two rounds: this places a border to 1/25 of a cell


def _steps(corners: int) -> list[tuple[int, int]]:
    """Return (side entered, side left) for each piece of outline in a cell with these corners."""
    inside = [bool(corners >> corner & 1) for corner in range(4)]
    crossed = [side for side in range(4) if inside[side] != inside[(side + 1) % 4]]
    following = crossed[1:] + crossed[:1]
    return [(a, b) for a, b in zip(crossed, following, strict=True) if not inside[a]]


_STEPS = [_steps(corners) for corners in range(16)]


def regions(classify: Field, nodes: int) -> dict[Any, list[list[Point]]]:
    """Return the closed outlines of each class. Only edges that cross a border are refined."""
    labels = _sample(classify, nodes)
    crossings = np.full((2, nodes, nodes), 0.5)
    down, i, j = np.nonzero(_crossed(labels))
    start, width = np.zeros(len(i)), 1.0
    for _ in range(2 if len(i) else 0):
        width /= _SAMPLES + 1
        t = start[:, None] + width * np.arange(1, _SAMPLES + 1)
        samples = np.stack(
            [j[:, None] + t * (1 - down[:, None]), i[:, None] + t * down[:, None]], -1
        )
        same = classify(samples.reshape(-1, 2)).reshape(t.shape) == labels[i, j][:, None]
        start += width * same.cumprod(axis=1).sum(axis=1)
    crossings[down, i, j] = start + width / 2
    return {
        label: [_squared(loop) for loop in _trace(labels == label, crossings)]
        for label in np.unique(labels).tolist()
    }


def contours(height: Field, nodes: int, levels: Any) -> list[list[Point]]:
    """Return the closed outlines of the sets below each of `levels`, or of so many levels."""
    heights = _sample(height, nodes).astype(float)
    if isinstance(levels, int):  # evenly spaced rings, if the function is a bowl
        shares = (np.arange(1, levels + 1) / (levels + 1)) ** 2
        levels = heights.min() + shares * np.ptp(heights)
    rises = np.stack([np.roll(heights, -1, 1), np.roll(heights, -1, 0)]) - heights
    rises[rises == 0] = 1
    return [
        loop
        for level in levels
        for loop in _trace(heights < level, ((level - heights) / rises).clip(0, 1))
    ]


def _sample(field: Field, nodes: int) -> np.ndarray:
    rows, columns = np.divmod(np.arange(nodes * nodes), nodes)
    return field(np.column_stack([columns, rows]).astype(float)).reshape(nodes, nodes)


def _crossed(labels: np.ndarray) -> np.ndarray:
    crossed = np.zeros((2, *labels.shape), dtype=bool)
    crossed[0, :, :-1] = labels[:, :-1] != labels[:, 1:]
    crossed[1, :-1] = labels[:-1] != labels[1:]
    return crossed


def _trace(inside: np.ndarray, crossings: np.ndarray) -> list[list[Point]]:
    """Return the loops around `inside`, whose outermost nodes count as outside."""
    cell = np.zeros(inside.shape, dtype=np.uint8)
    cell[1:-1, 1:-1] = inside[1:-1, 1:-1]
    corners = cell[:-1, :-1] + 2 * cell[:-1, 1:] + 4 * cell[1:, 1:] + 8 * cell[1:, :-1]
    rows, columns = np.nonzero(corners % 15)
    following = {}
    for i, j, kind in zip(
        rows.tolist(), columns.tolist(), corners[rows, columns].tolist(), strict=True
    ):
        for entered, left in _STEPS[kind]:
            a, b = _SIDES[entered], _SIDES[left]
            following[a[0], i + a[1], j + a[2]] = (b[0], i + b[1], j + b[2])
    loops: list[list[Point]] = []
    while following:
        edge = next(iter(following))
        loop: list[Point] = []
        while edge in following:
            down, i, j = edge
            t = crossings.item(edge)
            loop.append((j, i + t) if down else (j + t, i))
            edge = following.pop(edge)
        loops.append(loop)
    return loops


def _squared(loop: list[Point]) -> list[Point]:
    """Restore the right angles that the grid cut off, and drop points inside straight runs."""
    points = []
    for k, (x, y) in enumerate(loop):
        before, after, later = (loop[(k + step) % len(loop)] for step in (-1, 1, 2))
        if not (before[0] == x == after[0] or before[1] == y == after[1]):
            points.append((x, y))
        if before[0] == x != after[0] and later[1] == after[1] != y:
            points.append((x, after[1]))
        elif before[1] == y != after[1] and later[0] == after[0] != x:
            points.append((after[0], y))
    return points

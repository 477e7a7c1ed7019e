"""Small plots as inline SVG. They hold only numbers, and take their colours from the page."""

import math
from collections import Counter
from collections.abc import Sequence

from markupsafe import Markup

_WIDTH = 360  # about a phone's, so that the lettering stays legible there


def comparison(expected: Sequence[float], got: Sequence[float]) -> Markup:
    """Return a plot of each entry of two outputs, or nothing where a picture would not help."""
    values = [*expected, *got]
    if len(expected) < 2 or len(got) != len(expected) or not all(map(math.isfinite, values)):
        return Markup()
    unit = max(map(abs, values)) or 1.0  # differences of huge values would overflow
    low, high = min(values) / unit, max(values) / unit
    if high - low < 1e-9:
        return Markup()
    left, top, bottom = 58, 12, 132
    step = (_WIDTH - left) / len(expected)
    size = min(5.5, max(1.5, step / 2.5))

    def y(value: float) -> float:
        return bottom - (bottom - top) * (value / unit - low) / (high - low)

    ticks = [min(values), max(values)]
    ticks += [0.0] * (low < 0 < high and top + 14 < y(0) < bottom - 14)
    digits = next(d for d in range(3, 18) if f"{ticks[0]:.{d}g}" != f"{ticks[1]:.{d}g}")
    parts = [
        f'<path class="grid" d="M{left} {y(tick):.1f}H{_WIDTH}"/>'
        + _label(left - 6, y(tick) + 4, f"{tick:.{digits}g}", "end")
        for tick in ticks
    ]
    xs = [left + step * (index + 0.5) for index in range(len(expected))]
    pairs = list(zip(xs, map(y, expected), map(y, got), strict=True))
    gaps = "".join(f"M{x:.1f} {a:.0f}V{b:.0f}" for x, a, b in pairs if step > 6)
    wanted = "".join(f"M{x:.1f} {a:.0f}h0" for x, a, _ in pairs)
    given = "".join(f"M{x:.1f} {b:.0f}h0" for x, _, b in pairs)
    parts += [
        f'<path class="gap" d="{gaps}"/>',
        f'<path class="expected" stroke-width="{2.4 * size:.1f}" d="{wanted}"/>',
        f'<path class="got" stroke-width="{1.2 * size:.1f}" d="{given}"/>',
    ]
    every = math.ceil(len(xs) / 10)
    parts += [_label(xs[index], bottom + 22, str(index)) for index in range(0, len(xs), every)]
    return _svg(160, "Each entry of your output beside the expected one", parts)


def histogram(scores: Sequence[float], maximum: float) -> Markup:
    """Return a bar for each range of scores. Full marks have a bar of their own."""
    if not scores or maximum <= 0:
        return Markup()
    step = _round_step(maximum / 12)
    below = math.ceil(maximum / step - 1e-9)
    counts = Counter(
        below if score >= maximum else min(below - 1, max(0, int(score / step + 1e-9)))
        for score in scores
    )
    width, floor, tallest = _WIDTH / (below + 1), 126, max(counts.values())
    parts = [f'<path class="grid" d="M0 {floor}H{_WIDTH}"/>']
    for index in range(below + 1):
        x, height = index * width, max(1, 108 * counts[index] / tallest)
        if counts[index]:
            parts.append(
                f'<rect class="{"full" if index == below else "part"}" x="{x + 1.5:.1f}" '
                f'y="{floor - height:.1f}" width="{width - 3:.1f}" height="{height:.1f}" rx="2"/>'
                + _label(x + width / 2, floor - height - 4, str(counts[index]))
            )
        parts.append(_label(x + width / 2, floor + 15, f"{min(index * step, maximum):g}"))
    return _svg(146, "The number of students in each range of scores", parts)


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def _label(x: float, y: float, number: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{number}</text>'


def _svg(height: int, title: str, parts: list[str]) -> Markup:
    box = f"0 0 {_WIDTH} {height}"
    return Markup(f'<svg viewBox="{box}" role="img" aria-label="{title}">{"".join(parts)}</svg>')

"""A formula as Typst, by way of its MathML.

Reading LaTeX once, with one parser, means that a formula which passes the audit prints as the
practice page shows it. Every character is escaped, so that none can become Typst code.
"""

import functools
import re
from xml.etree.ElementTree import Element, fromstring

from ...course.markup import BrokenFormula, mathml

_INVISIBLE = "\u2061\u2062\u2063\u2064\ufe00\ufe01"
_FENCES = set("()[]{}|‖⟨⟩⌊⌋⌈⌉") | {""}
_ACCENTS = {
    "¯": "macron", "ˆ": "hat", "\u0302": "hat", "˜": "tilde", "\u0303": "tilde", "˙": "dot",
    "¨": "dot.double", "\u20d7": "arrow", "→": "arrow", "ˇ": "caron", "˘": "breve", "´": "acute",
    "`": "grave", "˚": "circle",
}  # fmt: skip
_RULES = {"\u0332": "line", "‾": "line", "⏞": "brace", "⏟": "brace", "⎴": "bracket", "⎵": "bracket"}
_SCRIPTS = {
    "msub": "b", "msup": "t", "msubsup": "bt", "munder": "b", "mover": "t", "munderover": "bt",
}  # fmt: skip
_ESCAPED = re.compile(r'["\\\x00-\x1f]')


def string(text: str) -> str:
    """Return a Typst string that holds `text` and does nothing else."""
    return '"' + _ESCAPED.sub(lambda found: f"\\u{{{ord(found[0]):x}}}", text) + '"'


@functools.lru_cache(maxsize=4096)
def formula(latex: str, display: bool) -> str:
    """Return a formula as Typst markup."""
    root = fromstring(mathml(latex, display).replace("&ApplyFunction;", "\u2061"))
    try:
        body = _row(root)
    except NotImplementedError as error:
        raise BrokenFormula(latex, f"a paper cannot show this ({error})") from error
    return f"#fitted($ {body} $);" if display else f"${body}$"


def _row(node: Element) -> str:
    return " ".join(filter(None, map(_converted, node))) or '""'


def _converted(node: Element) -> str:
    tag, text = node.tag, "".join(node.itertext()).strip(_INVISIBLE) if not len(node) else ""
    if tag == "mi":
        is_upright = len(text) > 1 or node.get("mathvariant")
        return f"upright({_symbols(text)})" if is_upright else _symbols(text)
    if tag == "mn":
        return text if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text) else _symbols(text)
    if tag == "mo":
        return _operator(node, text)
    if tag == "mtext":
        return _words("".join(node.itertext()))
    if tag == "mspace":
        return _space(node.get("width"))
    if tag in _SCRIPTS:
        return _scripted(node)
    if tag == "mtable":
        return _table(node)
    return _styled(node, _grouped(node))


def _grouped(node: Element) -> str:
    if node.tag in ("mfrac", "mroot"):
        first, second = (_converted(child) or '""' for child in node)
        if node.tag == "mroot":
            return f"root({second}, {first})"
        if node.get("linethickness") == "0":
            return f"vec(delim: #none, {first}, {second})"
        return f"frac({first}, {second})"
    if node.tag == "menclose":
        is_box = node.get("notation") == "box"
        return (
            f"#box(stroke: .5pt, inset: 3pt, ${_row(node)}$)" if is_box else f"cancel({_row(node)})"
        )
    forms = {"msqrt": "sqrt({})", "mphantom": "#hide(${}$)", "mpadded": "{}", "mrow": "{}"}
    if node.tag not in forms:
        raise NotImplementedError(node.tag)
    is_fenced = len(node) > 1 and _stretches(node[0]) and _stretches(node[-1])
    return forms[node.tag].format(f"lr({_row(node)})" if is_fenced else _row(node))


def _styled(node: Element, body: str) -> str:
    style = {"true": "display", "false": "inline"}.get(node.get("displaystyle", ""))
    return f"{style}({body})" if style else body


def _stretches(node: Element) -> bool:
    fence = (node.text or "").strip(_INVISIBLE)
    return node.tag == "mo" and fence in _FENCES and node.get("stretchy") != "false"


def _operator(node: Element, text: str) -> str:
    if not text:
        return _space(node.get("lspace"))
    symbol = _symbols(text)
    if size := node.get("minsize"):
        return f"stretch({symbol}, size: #{float(size.removesuffix('em'))}em)"
    if node.get("rspace") == "0" and (text == "," or node.get("lspace") == "0"):
        return f'class("normal", {symbol})'
    side = {"prefix": "opening", "postfix": "closing"}.get(node.get("form", ""))
    return f'class("{side}", {symbol})' if side and text in _FENCES else symbol


def _scripted(node: Element) -> str:
    base, *scripts = node
    body, sign = _converted(base) or '""', scripts[0].text or ""
    if node.get("accent") or node.get("accentunder"):
        if sign in _RULES:
            return f"{node.tag[1:]}{_RULES[sign]}({body})"
        if sign in _ACCENTS and node.tag == "mover":
            return f"accent({body}, {_ACCENTS[sign]})"
    places = zip(_SCRIPTS[node.tag], scripts, strict=True)
    attached = ", ".join(f"{place}: {_converted(script) or string('')}" for place, script in places)
    if node.tag.startswith("ms"):
        return f"attach(scripts({body}), {attached})"
    # In a line of text, the limits of a sum or of `min` go beside it.
    moves = re.fullmatch("[∑∏⋃⋂]|[a-z ]{3,}", "".join(base.itertext()))
    return f"attach(limits({body}, inline: #{'false' if moves else 'true'}), {attached})"


def _table(node: Element) -> str:
    """Return a matrix. Typst lines up the cells of a column at their `&`."""
    rows, across, down = [], set(), set()
    for i, row in enumerate(node):
        cells = []
        for j, cell in enumerate(row):
            style, body = cell.get("style", ""), _styled(node, _row(cell))
            if "border-top" in style:
                across.add(i)
            if "border-right" in style:
                down.add(j + 1)
            is_left, is_right = "align: left" in style, "align: right" in style
            cells.append(f"& {body}" if is_left else f"{body} &" if is_right else body)
        rows.append(", ".join(cells))
    lines = f"hline: {_array(across)}, vline: {_array(down - {max(map(len, node), default=0)})}"
    gap = "0.3em" if node.get("displaystyle") == "true" else "0.9em"
    return f"mat(delim: #none, column-gap: #{gap}, augment: #({lines}), {'; '.join(rows)})"


def _array(numbers: set[int]) -> str:
    return "(" + "".join(f"{number}," for number in sorted(numbers - {0})) + ")"


def _space(width: str | None) -> str:
    return f"#h({width})" if width and re.fullmatch(r"[\d.]+(em|pt|cm|mm|in)", width) else ""


def _words(text: str) -> str:
    """Return upright text letter by letter, since Typst would put spaces around a string."""
    signs = (_symbols(c) if c.isalnum() else f'class("normal", {_symbols(c)})' for c in text)
    spaced = ("#h(0.33em)" if c.isspace() else sign for c, sign in zip(text, signs, strict=True))
    return f"upright({' '.join(spaced)})" if text else ""


def _symbols(text: str) -> str:
    return " ".join(c if c.isascii() and c.isalpha() else f"\\u{{{ord(c):x}}}" for c in text)

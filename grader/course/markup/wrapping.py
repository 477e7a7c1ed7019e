"""Letting a long formula wrap on a narrow screen. Browsers never break a `<math>` element."""

import html
import re

_LONG = 14  # symbols, of which fewer always fit a phone
_MATH = re.compile(r'<math( display="block")?>(.*)</math>', re.DOTALL)
_TAG = re.compile(r"<(/?)\w+[^>]*?(/?)>")
_OPERATOR = re.compile(r"<mo>([=≈≤≥≠∝+−,]|&lt;|&gt;)</mo>")
_FRACTION = re.compile(r"</mfrac>(<mspace[^>]*/>)?\Z")
_GAP = re.compile(r'<mspace width="[1-9]')


def wrappable(mathml: str) -> str:
    """Return a long formula as several in a row, divided after its outermost operators."""
    whole = _MATH.fullmatch(mathml)
    if whole is None or len(html.unescape(_TAG.sub("", mathml))) < _LONG:
        return mathml
    pieces, brackets = [""], 0
    for element in _outermost(whole[2]):
        text = _TAG.sub("", element)
        brackets += sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))
        is_operator = pieces[-1] and _OPERATOR.fullmatch(element)
        if is_operator and not brackets:
            element = element.replace("<mo>", '<mo form="infix">')  # which keeps its spacing
        if element.startswith("<mspace") and pieces[1:] and not pieces[-1]:
            pieces[-2] += element  # a gap does not begin a line
            continue
        follows_fraction = _FRACTION.search(pieces[-1][-100:])
        if follows_fraction and element.startswith(("<mrow", "<mi")) and not brackets:
            pieces.append("")
        pieces[-1] += element
        if not brackets and (is_operator or _GAP.match(element)):
            pieces.append("")
    if len(pieces := [piece for piece in pieces if piece]) < 2:
        return mathml
    opening = '<math displaystyle="true">' if whole[1] else "<math>"
    row = "<wbr>".join(f"{opening}{piece}</math>" for piece in pieces)
    return f'<span class="formula">{row}</span>' if whole[1] else row


def _outermost(content: str) -> list[str]:
    elements, depth, start = [], 0, 0
    for tag in _TAG.finditer(content):
        depth += 0 if tag[2] else -1 if tag[1] else 1
        if depth == 0:
            elements.append(content[start : tag.end()])
            start = tag.end()
    return elements

"""Markdown as Typst markup. All text travels in strings, so that none can become Typst code."""

import re

from markdown_it.tree import SyntaxTreeNode

from ...course.markup import new_parser
from .typesetting import Typesetter, held_back
from .typst_math import formula, string

_PARSER = new_parser()
_FORMULA = held_back(formula)
_WRAPPERS = {
    "paragraph": "{}\n\n",
    "heading": "#strong[{}];\n\n",
    "strong": "#strong[{}];",
    "em": "#emph[{}];",
    "blockquote": "#quote(block: true)[{}];\n\n",
    "list_item": "[{}],",
    "bullet_list": "#list({});\n\n",
    "th": "[{}],",
    "td": "[{}],",
    "softbreak": " ",
    "hardbreak": "#linebreak();",
    "hr": "#line(length: 100%);\n\n",
}
# Text cannot forge this, since its quotation marks are escaped.
_PLOT = re.compile(r'#plot\("([^"]*)"\);')


def plots_named(markup: str) -> set[str]:
    """Return the pictures that some Typst markup shows. It reads each from a file of that name."""
    return set(_PLOT.findall(markup))


def _skeleton(text: str, inline: bool) -> str:
    tokens = _PARSER.parseInline(text) if inline else _PARSER.parse(text)
    return _converted(SyntaxTreeNode(tokens))


def _converted(node: SyntaxTreeNode) -> str:
    kind = node.type
    if kind == "text":
        return f"#{string(node.content)};" if node.content else ""
    if kind.startswith("math"):
        return _FORMULA(node.content.strip(), node.markup == "$$")
    if kind == "code_inline":
        return f"#raw({string(node.content)});"
    if kind in ("fence", "code_block"):
        return f"#raw({string(node.content.rstrip())}, block: true);\n\n"
    if kind == "image":
        return f"#plot({string(str(node.attrs['src']))});"
    inside = "".join(map(_converted, node.children))
    if kind == "table":
        return f"#table(columns: {len(node.children[0].children[0].children)}, {inside});\n\n"
    if kind == "ordered_list":
        return f"#enum(start: {int(node.attrs.get('start', 1))}, {inside});\n\n"
    return _WRAPPERS.get(kind, "{}").format(inside)


PAPER = Typesetter(_skeleton, formula, lambda text: string(text)[1:-1])

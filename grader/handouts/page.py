"""A handout as a page to read, on a phone or on paper. It needs no network."""

import functools
import html
import re
from collections.abc import Iterable
from urllib.parse import quote

from ..course.markup import MATH_CSS, to_html
from .cells import HandoutCell

_CSS = """\
:root { color-scheme: light dark; --line: #8884; --tint: #8881; --accent: #2f6fb5; }
body { font: 17px/1.55 system-ui, sans-serif; max-width: 46rem; margin: 2.5rem auto;
  padding: 0 1rem; overflow-wrap: break-word; }
h1, h2, h3 { line-height: 1.25; }
h2 { margin-top: 2.4rem; padding-bottom: .25rem; border-bottom: 1px solid var(--line); }
code { font-family: ui-monospace, Menlo, Consolas, monospace; font-size: .88em; }
pre { padding: .7rem .9rem; background: var(--tint); border-radius: 6px; line-height: 1.35;
  white-space: pre-wrap; overflow-wrap: anywhere; }
pre span { display: inline-block; box-sizing: border-box; width: 100%; vertical-align: top;
  padding-left: var(--hang); text-indent: calc(-1 * var(--hang)); }
img { max-width: 100%; }
table { display: block; border-collapse: collapse; overflow-x: auto; }
th, td { padding: .3rem .7rem; border-bottom: 1px solid var(--line); text-align: left; }
.task { padding: .1rem 0 .1rem 1rem; border-left: 3px solid var(--accent); }
.task pre { margin: .5rem 0; }
summary { cursor: pointer; }
@media screen and (max-width: 36rem) {
  body { margin: 1.2rem auto; padding: 0 .7rem; font-size: 16px; }
  ul, ol { padding-left: 1.3rem; }
  pre { padding: .5rem; font-size: .85rem; }
  th, td { padding: .3rem .4rem; }
  .task { padding-left: .6rem; }
}
@media print {
  body { margin: 0; font-size: 11pt; }
  a { color: inherit; text-decoration: none; }
  h1, h2, h3, .task > p:first-child, p:has(+ pre, + ul, + ol) { break-after: avoid; }
  pre, tr, .formula { break-inside: avoid; }
}
"""
_BLOCK = re.compile(r"(<pre><code[^>]*>)(.*?)\n?(</code></pre>)", re.DOTALL)
_NAMED = re.compile(r"(?<!<pre>)<code>(python )?([^<]+)</code>(?!</a>)")
_MOST_HANG = 12  # characters


def page(title: str, cells: Iterable[HandoutCell], files: Iterable[str]) -> str:
    """Return the page. Wherever it names one of `files`, which lie beside it, it links to that."""
    names = {html.escape(name): quote(name) for name in files}

    def linked(code: re.Match[str]) -> str:
        return f'<a href="{names[code[2]]}" download>{code[0]}</a>' if code[2] in names else code[0]

    body = _NAMED.sub(linked, "".join(_cell(cell) for cell in cells if not cell.is_machinery))
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{html.escape(title)}</title>\n<style>\n{_CSS}{MATH_CSS}</style>\n"
        f"<main>\n{body}</main>\n</html>\n"
    )


@functools.lru_cache(maxsize=4096)
def _cell(cell: HandoutCell) -> str:
    if cell.kind == "identity":
        return ""
    if cell.kind == "prose":
        shown = to_html(cell.text, strict=False)
    elif cell.kind == "written":
        shown = "<p><em>Write your answer in the notebook or the script.</em></p>"
    elif cell.kind == "setup":
        shown = (
            "<p>Your conventions and worked example depend on your id. The notebook shows them, "
            "and so does <code>python check.pyz --conventions --id YOUR_ID</code>.</p>"
        )
    else:
        shown = f"<pre><code>{html.escape(cell.text)}</code></pre>"
    if cell.kind == "demo":
        shown = (
            "<p><em>What this prints and plots comes from your own answers, so it appears only "
            "when you run the notebook or the script.</em></p>"
            f"<details><summary>The code of the demo</summary>{shown}</details>"
        )
    shown = _BLOCK.sub(_with_hanging_lines, shown)
    return f'<div class="task">{shown}</div>\n' if cell.task else f"{shown}\n"


def _with_hanging_lines(block: re.Match[str]) -> str:
    """Return a block of code in which a line that is too long wraps under its own indentation."""

    def hanging(line: str) -> str:
        hang = min(len(line) - len(line.lstrip()) + 2, _MOST_HANG)
        return line and f'<span style="--hang:{hang}ch">{line}</span>'

    return block[1] + "\n".join(map(hanging, block[2].split("\n"))) + block[3]

"""The README and the manual, and the blocks of code in them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = {
    str(path.relative_to(ROOT)): path.read_text()
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
_FENCED = re.compile(r"(?ms)^(`{3,})([^\n]*)\n(.*?)^\1$")


def blocks(page, language):
    return [code for _, tag, code in _FENCED.findall(PAGES[page]) if tag == language]


def prose(page):
    return _FENCED.sub("", PAGES[page])

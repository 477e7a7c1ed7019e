"""Every link leads to a file and a heading that exist, and every page can be found."""

import os
import re

import pytest

from tests.docs.pages import PAGES, ROOT, prose


def links(page):
    """Yield the file, from the root, and the anchor of each link within the project."""
    for target in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"\s]+)', prose(page)):
        path, _, anchor = target.partition("#")
        yield os.path.normpath(os.path.join(os.path.dirname(page), path)) if path else page, anchor


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    for file, anchor in links(page):
        assert (ROOT / file).exists(), file
        assert not anchor or anchor in anchors(file), f"{file}#{anchor}"


def test_the_readme_links_every_page():
    assert PAGES.keys() - {file for file, _ in links("README.md")} == {"README.md"}

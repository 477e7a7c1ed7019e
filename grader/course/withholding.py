"""Choosing which of an imported assignment's files students are not given.

The choice is written into its `tasks.py`, where the instructor can change it.
"""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath
from urllib.parse import unquote

from ..loading.notebooks import StoredNotebook
from ..tasks.sources import nbgrader
from ..tasks.sources.folders import matches
from ..tasks.sources.package import is_for_pytest, module_starter
from ..tasks.sources.source import Source

# A package has no list of what to hand out. Files with such names are kept back until asked for.
_PRIVATE = re.compile(
    r"(?i)(?<![a-z])(hidden|private|secret|sol|soln|solutions?|answers?)(?![a-z])"
)
# What Jupyter, a browser, Windows or macOS adds to the name of a duplicate.
_DUPLICATE = re.compile(r"(?i)(?:[ _-]+copy ?\d*| ?\(\d+\))+(?=\.ipynb$)")
_HIDDEN_TESTS = re.compile(r"(?s)BEGIN HIDDEN TESTS.*?END HIDDEN TESTS")


def mentions(texts: Iterable[str], name: str) -> bool:
    """Return whether any of `texts` imports, opens or links to the file or the folder `name`."""
    module, whole = re.escape(name.removesuffix(".py")), re.escape(name)
    imported = rf"^\s*(?:from +{module}\b[\w.]* +import|import +(?:[\w. ]+, *)*{module}\b)"
    # A folder's name may be an ordinary word, so it counts only where it looks like a path.
    named = rf"(?<![\w-]){whole}(?![\w-])" if "." in name else rf"""["'(=/]{whole}["'/]"""
    return any(re.search(f"(?m){imported}|{named}", unquote(text)) for text in texts)


def for_hidden_tests(source: Source, listed: list[str]) -> list[str]:
    """Return the files that only hidden tests mention, unless Otter's `files` lists them."""
    public = source.public
    # A solution that reads a file shows that students need it, though only the prose may say so.
    texts = [cell.text for notebook in public.notebooks for cell in notebook.cells]
    texts += [test.code for test in public.tests]
    hidden_texts = [test.code for test in source.plan.tests if test.hidden]

    def is_needed(name: str) -> bool:
        top, base = name.partition("/")[0], name.rpartition("/")[2]
        return mentions(texts, top) and (mentions(texts, base) or not mentions(hidden_texts, base))

    left = {name for name in public.files if not matches(name, listed)}
    given = public.files.keys() - left
    while True:
        texts += _modules({name: public.files[name] for name in given}).values()
        given = {name for name in left if is_needed(name)}
        if not given:
            return sorted(left)
        left -= given


def private_files(files: dict[str, bytes]) -> list[str]:
    """Return the parts of a package that are called private, and archives that no module opens."""
    code = _modules(files)
    found = {private for name in files if (private := _private_part(name))}
    found |= {
        name
        for name in files
        if name.endswith(".zip") and not mentions(code.values(), name.rpartition("/")[2])
    }
    # A module that students complete may well be called solution.py.
    own = [
        name
        for name, text in code.items()
        if not is_for_pytest(name) and module_starter(text.replace("\r", ""), name)
    ]
    is_all_there_is = all(matches(name, found) for name in own)
    return sorted(
        part
        for part in found
        if not (is_all_there_is and any(matches(name, [part]) for name in own))
    )


def copies_of_the_source(files: dict[str, bytes], notebooks: list[StoredNotebook]) -> list[str]:
    """Return the files that are a notebook in another form, or are called its solutions."""
    texts = [_HIDDEN_TESTS.sub("", cell.text) for notebook in notebooks for cell in notebook.cells]
    texts += _modules(files).values()
    graded = {notebook.file for notebook in notebooks if nbgrader.is_for_nbgrader(notebook)}
    stems = {name.removesuffix(".ipynb") for name in graded}
    found = {
        name
        for name, content in files.items()
        if PurePosixPath(name).stem in stems and ("/" not in name or _is_a_form(name, content))
    }
    found |= {private for name in files if (private := _private_part(name))}
    return sorted(name for name in found - graded if not mentions(texts, name))


def duplicates(notebooks: list[StoredNotebook]) -> list[str]:
    """Return the notebooks such as `ps1-Copy1.ipynb`, whose points would count a second time."""
    names = {notebook.file for notebook in notebooks}
    return [name for name in names if _DUPLICATE.sub("", name) in names - {name}]


def ignored_files(files: Iterable[str], patterns: list[str]) -> list[str]:
    """Return the files that nbgrader's `ignore` setting keeps out of its own handout."""
    return [name for name in files if any(matches(part, patterns) for part in name.split("/"))]


def _modules(files: dict[str, bytes]) -> dict[str, str]:
    return {n: data.decode(errors="replace") for n, data in files.items() if n.endswith(".py")}


def _is_a_form(name: str, content: bytes) -> bool:
    """Return whether a file could be a notebook that was exported, or that Jupytext keeps."""
    is_exported = name.lower().endswith((".html", ".pdf", ".tex", ".md", ".rmd"))
    return is_exported or bool(re.search(rb"jupytext:|(?m:^# In\[)", content[:2000]))


def _private_part(name: str) -> str | None:
    """Return the first folder of `name`, or else `name`, if it is called something private."""
    parts = name.split("/")
    return next(
        ("/".join(parts[: i + 1]) for i, part in enumerate(parts) if _PRIVATE.search(part)), None
    )

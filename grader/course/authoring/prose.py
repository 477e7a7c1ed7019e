"""An author's prose, without what gives an answer away, in the handout's Markdown."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ...tasks.sources.names import walk
from ..markup import BrokenFormula, to_html
from ..markup.markdown import mathml

# A fenced block or a displayed formula is one paragraph, whatever blank lines it holds.
_PARAGRAPH = re.compile(
    r"(?ms)^[ \t]*(`{3,}|~{3,}).*?(?:^[ \t]*\1[ \t]*$|\Z)|^\#{1,6} [^\n]*"
    r"|(?:\$\$.*?\$\$|(?!\n[ \t]*(?:\n|```|~~~|\#{1,6} |\W*(?i:answer|solution)[*_]*:)).)+"
)
# Whatever follows such a label is kept from students, up to the next heading.
_LABEL = re.compile(
    r"(?i)\W*(?:(?:model |sample )?(?:answer|solution)s?|expected (?:output|result|value)s?)"
    r"[*_ ]*(?::|\.[*_]|\W*$)"
)
_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?(?![\w])")
_SENTENCE = re.compile(r"(?s).+?(?:[.!?]\s+(?=[A-Z*(])|\n(?=\s*(?:[-*|]|\d+\.) )|\Z)")
_ENVIRONMENT = r"(?:equation|align|gather|eqnarray|multline)\*?"
_PIECE = re.compile(
    rf"""(?P<kept>(?P<ticks>`+).+?(?P=ticks) | \\[\\$])
      | \$\$(?P<display>.+?)\$\$ | \\\[(?P<bracket>.+?)\\\]
      | (?P<bare>\\begin\{{(?P<environment>{_ENVIRONMENT})\}}.*?\\end\{{(?P=environment)\}})
      | \\\((?P<round>.+?)\\\) | \$(?P<inline>(?!\d[\d,.]*\ [a-z]{{2}})(?:\\.|[^$\\])+)\$(?!\d)
      | (?P<dollar>\$) | (?P<tag></?(?:br|b|strong|i|em|code|tt|p|div|span|font|center|u)\b[^>]*>)
    """,
    re.VERBOSE | re.DOTALL,
)
_TAGS = {"br": " ", "b": "**", "strong": "**", "i": "*", "em": "*", "code": "`", "tt": "`"}
_TELLING = 14  # characters, without spaces: a shorter line of code may turn up by chance


@dataclass(frozen=True)
class Secrets:
    """What prose must not repeat: lines of the solution, and the answers' values."""

    lines: tuple[str, ...]
    numbers: tuple[float, ...]
    functions: tuple[str, ...]

    @classmethod
    def of(
        cls, code: Iterable[ast.stmt], numbers: Iterable[float], functions: Iterable[str]
    ) -> "Secrets":
        simple = (ast.Assign, ast.AugAssign, ast.Return)
        parts = (n.value for n in walk(code) if isinstance(n, simple) and n.value)
        lines = {_squeezed(ast.unparse(part)) for part in parts}
        telling = tuple(sorted(line for line in lines if len(line) >= _TELLING))
        return cls(telling, tuple(numbers), tuple(functions))

    def in_code(self, text: str) -> bool:
        defines = any(re.search(rf"def {name}\b(?s:.*)\breturn ", text) for name in self.functions)
        return defines or any(line in _squeezed(text) for line in self.lines)

    def in_sentence(self, text: str) -> bool:
        for written in _NUMBER.findall(text):
            if len(written.replace(".", "").strip("0")) < 3:
                continue
            room = 10.0 ** -len(written.partition(".")[2])
            if any(abs(abs(number) - float(written)) < room for number in self.numbers):
                return True
        return False


def paragraphs(text: str) -> list[str]:
    """Return the paragraphs, headings and fenced blocks of `text`."""
    found = (match[0].strip("\n") for match in _PARAGRAPH.finditer(text))
    return [paragraph for paragraph in found if paragraph.strip()]


def split_off_answers(text: str, secrets: Secrets) -> Iterator[tuple[bool, str]]:
    """Yield the parts of `text`, each with whether students may see it."""
    for comment in re.findall(r"(?s)<!--.*?-->", text):
        yield False, comment
    is_hiding = False
    text = re.sub(r"(?m)^<h([1-6])[^>]*>(.*)</h\1>", _heading, re.sub(r"(?s)<!--.*?-->", "", text))
    for paragraph in paragraphs(text):
        is_code = paragraph.lstrip().startswith(("```", "~~~")) or paragraph.startswith("    ")
        is_hiding = bool(_LABEL.match(paragraph)) or (is_hiding and not is_heading(paragraph))
        words, prompt, doctest = paragraph.partition(">>>")
        if is_hiding or (is_code and (prompt or secrets.in_code(paragraph))):
            yield False, paragraph
        elif prompt:
            yield from split_off_answers(words.rstrip(), secrets)
            yield False, prompt + doctest
        elif is_code:
            yield not secrets.in_sentence(paragraph), paragraph
        else:
            sentences = _SENTENCE.findall(paragraph)
            telling = [sentence for sentence in sentences if secrets.in_sentence(sentence)]
            yield from ((False, sentence) for sentence in telling)
            if rest := "".join(s for s in sentences if s not in telling).rstrip():
                yield True, rest


def is_heading(paragraph: str) -> bool:
    return bool(re.match(r"#{1,6} ", paragraph))


def is_disabled_code(comment: str) -> bool:
    """Return whether a comment holds code, such as an earlier try at the solution."""
    code = (
        r"(?m)^\s*(def \w+\(.*:|return \S.*[\w)\]]|import \w+|print\(.*\)|assert .*|for .* in .*:)$"
    )
    if re.search(code, comment):
        return True
    try:
        return any(isinstance(node, ast.Call) for node in ast.walk(ast.parse(comment)))
    except (SyntaxError, ValueError):
        return False


def as_markdown(paragraph: str, broken: list[str]) -> str:
    """Return a paragraph in the handout's dialect. `broken` gets formulas left as code."""
    if paragraph.lstrip().startswith(("```", "~~~")):
        return re.sub(r"\A(\s*[`~]+ *\w*).*", r"\1", paragraph)  # a second word would be a tag

    def formula(latex: str, display: bool) -> str:
        latex = re.sub(r"\\label\{[^}]*\}|\\(begin|end)\{equation\*?\}", "", latex)
        latex = re.sub(r"\{(align|eqnarray)\*?\}", "{aligned}", latex.replace("&=&", "&="))
        latex = re.sub(r"\n\s*\n", "\n", latex).strip()
        try:
            mathml(latex, display)
        except BrokenFormula as error:
            broken.append(error.latex)
            return f"`` {error.latex} ``"
        if paragraph.startswith("|"):  # a bar would end the table's cell
            latex = latex.replace(r"\|", r"\Vert ").replace("|", r"\vert ").strip()
        return f"$${' '.join(latex.split())}$$" if display else f"${latex}$"

    def rewrite(match: re.Match[str]) -> str:
        if latex := match["display"] or match["bracket"] or match["bare"]:
            return formula(latex, True)
        if latex := match["round"] or match["inline"]:
            return formula(latex, False)
        if match["tag"]:
            return _TAGS.get(re.findall(r"\w+", match["tag"])[0], "")
        return r"\$" if match["dollar"] else match[0]

    paragraph = re.sub(r":math:`(.+?)`", r"$\1$", paragraph)
    text = _PIECE.sub(rewrite, paragraph)
    try:
        to_html(text)
    except BrokenFormula as error:
        broken.append(error.latex)
        return f"````text\n{paragraph}\n````"
    return text


def as_template(text: str) -> str:
    """Return a template that renders as `text`, whatever braces it holds."""
    if not re.search(r"\{[{%]|<!--", text):
        return text
    text = text.replace("endraw", "end{% endraw %}{% raw %}raw")
    # The template drops the line break after a tag.
    return f"{{% raw %}}\n{text}\n{{% endraw %}}"


def _heading(match: re.Match[str]) -> str:
    return f"{'#' * int(match[1])} {match[2].strip()}"


def _squeezed(text: str) -> str:
    return re.sub(r"[\s()]", "", text).replace('"', "'")

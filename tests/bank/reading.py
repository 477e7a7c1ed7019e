"""Reading the numbers out of a question as a student sees it."""

import re

import numpy as np

NUMBER = r"-?\d+(?:\.\d+)?"


def values(text):
    """Return the numbers in `text`, with NaN for a question mark."""
    return np.array([float(v.replace("?", "nan")) for v in re.findall(rf"{NUMBER}|\?", text)])


class Shown:
    """The stem and the prompts of one draw."""

    def __init__(self, asked):
        self.lines = asked.replace("−", "-").split("\n")
        self.text = " ".join(" ".join(self.lines).split())

    def word(self, pattern):
        return re.search(pattern, self.text)[1]

    def number(self, phrase):
        """Return the number that stands at the `#` of `phrase`, or one for each `#`."""
        found = re.search(re.escape(phrase).replace(r"\#", f"({NUMBER})"), self.text).groups()
        return float(found[0]) if len(found) == 1 else np.array(found, dtype=float)

    def index(self, phrase):
        """Return a position that is shown counted from 1."""
        return np.int64(self.number(phrase)) - 1

    def vectors(self, after=""):
        pattern = rf"{re.escape(after)}\(({NUMBER}(?:, {NUMBER})+)\)"
        return [values(found) for found in re.findall(pattern, self.text)]

    def vector(self, after=""):
        return self.vectors(after)[0]

    def matrices(self):
        """Return each matrix, and a single column as a vector. The unknown `t` reads as NaN."""
        bodies = re.findall(r"\\begin\{pmatrix\}(.*?)\\end", self.text)
        rows = [[values(row.replace("t", "?")) for row in body.split(r"\\")] for body in bodies]
        return [np.array(matrix).squeeze() for matrix in rows]

    def cells(self, heading):
        """Return the table's row or column under `heading`, as text."""
        rows = [line.strip("| ").split(" | ") for line in self.lines if line.startswith("|")]
        del rows[1]
        if heading in rows[0] and re.match(r"\$|class|test|training", rows[0][1]):  # in columns
            rows = list(zip(*rows, strict=True))
        return np.array(next(row[1:] for row in rows if row[0] == heading))

    def column(self, heading):
        return np.array([values(cell) for cell in self.cells(heading)]).squeeze()

    def columns(self, *headings):
        return [self.column(heading) for heading in headings]

    def polynomial(self, pattern, *powers):
        """Return the coefficient of each of `powers` in the sum that `pattern` captures."""
        found = dict.fromkeys(powers, 0.0)
        for term in re.findall(r"[+-]?[^+-]+", self.word(pattern).replace(" ", "")):
            sign, size, power = re.fullmatch(r"([+-]?)([\d.]*)(.*)", term).groups()
            found[power] = float(sign + (size or "1"))
        assert len(found) == len(powers)
        return list(found.values())

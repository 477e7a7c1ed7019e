"""pandas' Series and DataFrames, which are matched by the labels of their rows and columns."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..expectations import ATOL, ChooseAtol, Entrywise, Expectation, Strictness, expect
from ..faults import NotPlain
from ..shapes import as_numbers, as_shape
from ..values import Flattener, ValueKind, inherits
from ..wording import as_code, show, wrong_kind
from .containers import as_label, checked_keys
from .numeric import blurs_integers

_SHOWN_ROWS = 12
_Keys = tuple[Sequence[Any], Sequence[Any]]  # one for each wanted row, and one for each given row


@dataclass(frozen=True, eq=False)
class Labelled:
    """A plain Series or DataFrame. Each column is an array or a list, with NaN for its gaps."""

    labels: tuple[Any, ...]
    names: tuple[Any, ...]
    columns: tuple[Any, ...]
    is_series: bool

    @cached_property
    def is_numbered(self) -> bool:
        """Whether the labels are just 0, 1, 2 and so on."""
        return self.labels == tuple(range(len(self.labels)))

    @cached_property
    def cells(self) -> list[list[Any]]:
        """Each column as a list."""
        return [c.tolist() if isinstance(c, np.ndarray) else c for c in self.columns]


@dataclass(frozen=True)
class Ranking:
    """The order of a table's rows. Rows of equal rank are tied, and may change places.

    Where only the top rows are asked for, `table` ends with the others that tie for the last place.
    Without `is_ordered`, the ranks only say which rows an answer must have.
    """

    table: Labelled
    ranks: tuple[int, ...]
    is_ordered: bool = True


class Frame(ValueKind):
    def holds(self, cls: type) -> bool:
        return cls is Labelled or inherits(cls, "pandas", "Series", "DataFrame")

    def copy(self, value: Any, flattener: Flattener) -> Any:
        if isinstance(value, Labelled):
            return value
        is_series = value.ndim == 1
        names = _copied_labels([value.name] if is_series else value.columns, flattener)
        columns = [value] if is_series else [column for _, column in value.items()]
        copies = tuple(_copied_column(column, flattener) for column in columns)
        return Labelled(_copied_labels(value.index, flattener), names, copies, is_series)

    def pack(self, value: Any) -> Iterable[Any]:
        labels = len(value.labels) if value.is_numbered and value.columns else value.labels
        return [labels, value.names, value.columns, value.is_series]

    def unpack(self, parts: list[Any]) -> Any:
        labels, names, columns, is_series = parts
        if not all(isinstance(c, list) or getattr(c, "ndim", 0) == 1 for c in columns):
            raise ValueError("not a column")
        if isinstance(labels, int):
            labels = tuple(range(min(labels, len(columns[0]) if columns else 0)))
        fits = len(names) == len(columns) and all(len(c) == len(labels) for c in columns)
        if not (fits and type(labels) is type(names) is type(columns) is tuple):
            raise ValueError("not a table")
        checked_keys(names + labels)
        return Labelled(labels, names, columns, is_series is True and len(columns) == 1)

    def expect(self, value: Any, strictness: Strictness) -> Expectation:
        ranking = strictness.ranking(value) if strictness.ranking else None
        return SameRows(
            ranking.table if ranking else value,
            len(value.labels),
            ranking.ranks if ranking else None,
            bool(ranking and ranking.is_ordered),
            strictness.rtol,
            (strictness.atol,) * len(value.columns),
            strictness.exact_shape,
        )

    def without_labels(self, value: Any) -> Any:
        if value.is_series:
            return value.columns[0]
        if value.columns and all(isinstance(column, np.ndarray) for column in value.columns):
            return np.column_stack(value.columns)
        return [list(row) for row in zip(*value.cells, strict=True)]

    def show(self, value: Any) -> str:
        table = Flattener().plain(value)
        heads = ["", *([""] if table.is_series else map(_as_text, table.names))]
        columns = [
            [head, *map(_as_text, cells[:_SHOWN_ROWS])]
            for head, cells in zip(heads, [table.labels, *table.cells], strict=True)
        ]
        padded = [[text.rjust(max(map(len, texts))) for text in texts] for texts in columns]
        lines = ["  ".join(row) for row in zip(*padded, strict=True)][table.is_series :]
        if not 0 < len(table.labels) <= _SHOWN_ROWS:
            lines.append(f"({len(table.labels)} rows)")
        return "\n".join(lines)

    def describe(self, value: Any) -> str:
        if value.is_series:
            return f"a Series of length {len(value.labels)}"
        return f"a DataFrame of shape {len(value.labels), len(value.names)}"

    def code(self, value: Any) -> str:
        index = value.index
        is_numbered = index.name is None and index.tolist() == list(range(len(index)))
        ending = "" if is_numbered else f", index={_index_as_code(index)}"
        if value.ndim == 1:
            ending += f", name={as_code(value.name)}" * (value.name is not None)
            return f"pd.Series({_column_as_code(value)}{ending})"
        pairs = (f"{as_code(name)}: {_column_as_code(column)}" for name, column in value.items())
        return "pd.DataFrame({" + ",\n              ".join(pairs) + "}" + ending + ")"


class PandasScalar(ValueKind):
    """pandas' missing value, which is read as None, and its periods and intervals, read as text."""

    def holds(self, cls: type) -> bool:
        return inherits(cls, "pandas", "NAType", "Period", "Interval")

    def copy(self, value: Any, flattener: Flattener) -> Any:
        if type(value).__name__ == "Interval" and isinstance(value.left, float):
            text = str(value)  # its ends are written as those of an interval of integers are
            return f"{text[0]}{value.left:.12g}, {value.right:.12g}{text[-1]}"
        return None if type(value).__name__ == "NAType" else str(value)

    def code(self, value: Any) -> str:
        return "pd.NA" if type(value).__name__ == "NAType" else f"pd.{value!r}"


@dataclass(frozen=True, eq=False)
class SameRows(Expectation):
    """A table of `count` rows of `table`. `ranks` and `is_ordered` are those of its `Ranking`."""

    table: Labelled
    count: int
    ranks: tuple[int, ...] | None
    is_ordered: bool
    rtol: float
    atols: tuple[float | None, ...]  # one for each column
    exact_shape: bool

    def accepts(self, got: Any) -> bool:
        return not self._difference(got, reveal=False)

    def objection(self, got: Any) -> str:
        return self._difference(got, reveal=True)

    def clue(self, got: Any) -> str:
        return self._difference(got, reveal=False)

    def with_atol(self, choose: ChooseAtol) -> Expectation:
        def atol_of(column: Any, atol: float | None) -> float | None:
            has_floats = isinstance(column, np.ndarray) and column.dtype.kind in "fc"
            return choose(column) if atol is None and has_floats else atol

        return replace(self, atols=tuple(map(atol_of, self.table.columns, self.atols)))

    def _difference(self, got: Any, reveal: bool) -> str:
        """Return the first thing that is wrong, or "". With `reveal`, say what is expected."""
        table = self._read(got)
        if table is None:
            return wrong_kind("a Series" if self.table.is_series else "a DataFrame", got)
        places = _paired([(self.table.names, table.names)])
        if len(places) < len(self.table.names) or None in places:
            return _unmatched("column", self.table.names, table.names, places, reveal=True)
        in_order = tuple(table.columns[places.index(i)] for i in range(len(places)))
        table = replace(table, names=self.table.names, columns=in_order)
        rows = _paired([(self._labels, table.labels)])
        if len(rows) != self.count or None in rows:
            return self._wrong_rows(table, rows, reveal)
        wrong = self._wrong_cells(table, rows)
        if wrong and (self._is_matched_by_content or len(set(self._labels)) < len(self._labels)):
            others = self._paired_by_content(table)
            if len(fewer := self._wrong_cells(table, others)) < len(wrong):
                rows, wrong = others, fewer
        if wrong:
            return self._wrong_value(table, rows, wrong, reveal)
        return self._wrong_order(table, rows, reveal)

    def _read(self, got: Any) -> Labelled | None:
        """Return `got` as a table, if it plainly is one."""
        wanted = self.table
        if isinstance(got, Labelled):
            if got.is_series != wanted.is_series and (self.exact_shape or len(got.names) != 1):
                return None
            unnamed = wanted.is_series or (got.is_series and len(wanted.names) == 1)
            return replace(got, names=wanted.names) if unnamed else got
        if self.exact_shape:
            return None
        if isinstance(got, dict) and wanted.is_series:
            return _series(got, got.values(), wanted)
        # An array has the labels that pandas would give it.
        if wanted.is_series and self._is_numbered:
            column = as_shape(got, (self.count,), object)
            cells = got if column is None else column.tolist()
            if isinstance(cells, list | tuple) or getattr(cells, "ndim", 0) == 1:
                return _series(range(len(cells)), cells, wanted)
        elif self._is_numbered and wanted.names == tuple(range(len(wanted.names))):
            array = as_shape(got, (self.count, len(wanted.names)))
            return None if array is None else replace(wanted, columns=tuple(array.T))
        return None

    @cached_property
    def _is_numbered(self) -> bool:
        return self.table.labels[: self.count] == tuple(range(self.count))

    @property
    def _labels(self) -> tuple[Any, ...]:
        return self.table.labels[: self.count] if self._is_numbered else self.table.labels

    @property
    def _is_matched_by_content(self) -> bool:
        """Whether a row's number says nothing of it: the rows were sorted, or cells name them."""
        table = self.table
        is_named = not table.is_series and (_has_text(table) or _begins_with_keys(table))
        return self._is_numbered and (is_named or self.is_ordered or len(table.labels) > self.count)

    def _paired_by_content(self, got: Labelled) -> list[Any]:
        """Pair the rows that are alike, then those with the same text, and then the others."""
        labels = [] if self._is_matched_by_content else [(self.table.labels, got.labels)]
        texts, classes, numbers = [], [], []
        for wanted, given, atol in zip(self.table.columns, got.columns, self.atols, strict=True):
            ours, theirs = as_numbers(wanted), as_numbers(given)
            if ours is None or theirs is None or ours.ndim > 1 or theirs.ndim > 1:
                texts.append((list(map(show, wanted)), list(map(show, given))))
            else:
                numbers.append((ours, theirs))
                size = np.abs(ours[np.isfinite(ours)]).max(initial=0)
                room = (ATOL if atol is None else atol) + 2 * self.rtol * size
                classes.append(_classes(ours, theirs, room))
        sizes = len(self.table.labels), len(got.labels)
        steps = [
            _zipped(parts, sizes) for parts in (labels + texts + classes, labels + texts, labels)
        ]
        orders = [np.lexsort(side[::-1]) for side in zip(*numbers, strict=True)]
        return _paired(steps, *orders)

    def _wrong_rows(self, got: Labelled, rows: list[Any], reveal: bool) -> str:
        if len(rows) != self.count and (self._is_numbered or (None not in rows and not reveal)):
            return f"it has too {'few' if len(rows) < self.count else 'many'} rows: {len(rows)}."
        if self._is_numbered:
            label = show(got.labels[rows.index(None)])
            return f"the rows should be numbered from 0, but one is labelled {label}."
        return _unmatched("row", self._labels[: self.count], got.labels, rows, reveal)

    def _wrong_cells(self, got: Labelled, rows: list[Any]) -> list[tuple[int, int]]:
        """Return the row and the column of each wrong cell, where `rows` are the rows' partners."""
        wrong = (self._wrong_in_column(i, column, rows) for i, column in enumerate(got.columns))
        return [(row, i) for i, places in enumerate(wrong) for row in places]

    def _wrong_value(
        self, got: Labelled, rows: list[Any], wrong: list[tuple[int, int]], reveal: bool
    ) -> str:
        row, i = min(wrong)
        where = f"the row {show(got.labels[row])}"
        where += f", column {show(got.names[i])}" * (not self.table.is_series)
        if not reveal:
            return f"the first wrong value is in {where}."
        wanted, given = self.table.cells[i][rows[row]], got.cells[i][row]
        differing = len({row for row, _ in wrong})
        return (
            f"in {where}, expected {show(wanted)}, got {show(given)}. "
            f"Rows that differ: {differing} of {len(rows)}."
        )

    def _wrong_in_column(self, i: int, column: Any, rows: list[Any]) -> list[int]:
        wanted, strictness = self.table.columns[i], Strictness(self.rtol, self.atols[i])
        if isinstance(wanted, np.ndarray):
            expected = expect(wanted[rows], strictness)
            assert isinstance(expected, Entrywise)
            if (array := expected.read(column)) is not None:
                return np.flatnonzero(~expected.right(array)).tolist()
        cells = self.table.cells[i]
        return [
            place
            for place, (row, given) in enumerate(zip(rows, column, strict=True))
            if not (isinstance(given, str) and isinstance(cells[row], str) and given == cells[row])
            and not expect(cells[row], strictness).accepts(given)
        ]

    def _wrong_order(self, got: Labelled, rows: list[Any], reveal: bool) -> str:
        ranks = self.ranks
        if ranks and not self.is_ordered:  # the rows need only be the top ones
            is_right = sorted(ranks[row] for row in rows) == list(ranks[: self.count])
            return "" if is_right else "one of the rows that rank highest is missing."
        wrong = [i for i, row in enumerate(rows) if ranks and ranks[row] != ranks[i]]
        if not wrong:
            return ""
        text = f"the rows are in the wrong order: {show(got.labels[wrong[0]])} is in place "
        text += f"{wrong[0] + 1} of {len(rows)}"
        if reveal and not self._is_numbered:
            return f"{text}, where {show(self.table.labels[wrong[0]])} is expected."
        return f"{text}, where another row is expected."


def _series(labels: Iterable[Any], cells: Iterable[Any], like: Labelled) -> Labelled:
    column = [np.nan if cell is None else cell for cell in cells]
    return Labelled(tuple(labels), like.names, (column,), True)


def _has_text(table: Labelled) -> bool:
    return any(as_numbers(column, complex) is None for column in table.columns)


def _begins_with_keys(table: Labelled) -> bool:
    """Return whether the first of several columns is rising integers, as grouping leaves years."""
    first = table.columns[0] if len(table.columns) > 1 else None
    return isinstance(first, np.ndarray) and first.dtype.kind == "i" and all(np.diff(first) > 0)


def _paired(steps: Sequence[_Keys], wanted_order: Any = None, given_order: Any = None) -> list[Any]:
    """Return, for each given row, the place of a wanted one with its key, or None if none is left.

    Each step pairs what the earlier ones left. Rows that share a key are paired in these orders.
    """
    wanted, given = steps[0]
    if wanted_order is None and tuple(wanted) == tuple(given):
        return list(range(len(wanted)))
    pairs: list[Any] = [None] * len(given)
    for wanted, given in steps:
        taken, offered = set(pairs), defaultdict[Any, deque[int]](deque)
        for place in range(len(wanted)) if wanted_order is None else wanted_order.tolist():
            if place not in taken:
                offered[wanted[place]].append(place)
        for row in range(len(given)) if given_order is None else given_order.tolist():
            if pairs[row] is None and (places := offered.get(given[row])):
                pairs[row] = places.popleft()
    return pairs


def _classes(wanted: np.ndarray, given: np.ndarray, room: float) -> _Keys:
    """Number the values of two columns, so that those within `room` of each other are equal."""
    values = np.concatenate([wanted, given])
    order, classes = np.argsort(values), np.zeros(len(values), int)
    with np.errstate(all="ignore"):
        classes[order[1:]] = np.cumsum(np.diff(values[order]) > room)
    classes[np.isnan(values)] = -1
    return classes[: len(wanted)].tolist(), classes[len(wanted) :].tolist()


def _zipped(parts: Sequence[_Keys], sizes: tuple[int, int]) -> _Keys:
    """Return keys that are equal where all these are."""
    wanted, given = (
        [tuple(p[side][i] for p in parts) for i in range(sizes[side])] for side in (0, 1)
    )
    return wanted, given


def _unmatched(
    what: str, wanted: Sequence[Any], given: Sequence[Any], pairs: list[Any], reveal: bool
) -> str:
    """Return the sentence that names a missing label, and one that should not be there."""
    found = set(pairs)
    missing = [label for place, label in enumerate(wanted) if place not in found]
    parts = [f"the {what} {show(missing[0])} is missing"] if missing and reveal else []
    if None in pairs:
        parts.append(f"the {what} {show(given[pairs.index(None)])} is not expected")
    return (", and ".join(parts) or f"it has too many {what}s") + "."


def _copied_labels(index: Any, flattener: Flattener) -> tuple[Any, ...]:
    if inherits(type(index), "pandas", "RangeIndex"):
        flattener.spend(8 * len(index))
        return tuple(range(index.start, index.stop, index.step))
    labels = tuple(map(as_label, flattener.each(index)))
    try:
        hash(labels)
    except TypeError:
        raise NotPlain("opaque", "table whose labels are objects") from None
    return labels


def _copied_column(column: Any, flattener: Flattener) -> Any:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biufc":
        return flattener.plain(column.to_numpy())
    pairs = zip(column.tolist(), column.isna().tolist(), strict=True)
    cells = flattener.each(np.nan if is_gap else cell for cell, is_gap in pairs)
    if not all(isinstance(cell, int | float) for cell in cells):
        return cells
    array = np.array(cells)
    return array if array.dtype.kind in "bif" and not blurs_integers(cells, Strictness()) else cells


def _as_text(cell: Any) -> str:
    return " ".join((cell if isinstance(cell, str) else show(cell)).split())[:40]


def _column_as_code(column: Any) -> str:
    dtype = column.dtype
    if dtype.name == "category":
        categories = as_code(dtype.categories.tolist())
        return f"pd.Categorical({as_code(column.tolist())}, {categories}, ordered={dtype.ordered})"
    if dtype.name in ("bool", "int64", "float64", "object", "str"):
        return as_code(column.tolist())
    cells = (
        column.astype(str)
        if dtype.name.startswith("datetime64") and isinstance(dtype, np.dtype)
        else column
    )
    return f"pd.array({as_code(cells.tolist())}, dtype='{dtype}')"


def _index_as_code(index: Any) -> str:
    if index.nlevels > 1:
        return f"pd.MultiIndex.from_tuples({as_code(index.tolist())}, names={list(index.names)})"
    labels = _column_as_code(index)
    return labels if index.name is None else f"pd.Index({labels}, name={as_code(index.name)})"

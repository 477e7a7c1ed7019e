"""Whether the order of a table's rows counts, and which of its rows are tied.

A result can be in order by chance, so the solution is run again to see what it sorts.
"""

import itertools
import sys
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from types import FrameType
from typing import Any

import numpy as np

from ..judging.faults import NotPlain
from ..judging.kinds.tables import Labelled, Ranking, as_label
from ..judging.values import Flattener

_PANDAS_SORTS = ("sort_values", "nlargest", "nsmallest")
_OTHER_SORTS = ("sorted", "sort", "argsort", "lexsort", "most_common")
_KEPT_SORTS = 20  # the latest, of a solution that sorts in a loop
_LIBRARIES = {"pandas", "numpy", "grader", *sys.stdlib_module_names}


@dataclass(frozen=True)
class _Sort:
    """One call of pandas that sorted the rows of `before` by the columns `by`."""

    before: Any
    after: Any
    by: Sequence[Any]
    key: Callable[[Any], Any] | None

    def keys(self, table: Any) -> list[Any]:
        """Return what each row of `before` or of `after` is sorted by."""
        columns = [table] if table.ndim == 1 else [_column(table, name) for name in self.by]
        cells = (Flattener().each(self.key(c) if self.key else c) for c in columns)
        return list(map(as_label, zip(*cells, strict=True)))


class RowOrder:
    """Decides whether the order of rows counts in the tables that `solve()` returns.

    `ordered` is the task's own setting, which decides unless it is None.
    """

    def __init__(self, solve: Callable[[], Any], ordered: bool | None) -> None:
        self._solve, self._ordered = solve, ordered
        self._uses_pandas = self._sorts_otherwise = False

    def ranking(self, table: Labelled) -> Ranking | None:
        """Return the order that the rows of `table` must have, or None if any order is right."""
        if self._ordered is False:
            return None
        for sort in reversed(self._sorts):
            with suppress(NotPlain):
                if ranking := _first_rows_of(sort, table) or _some_rows_of(sort, table):
                    return ranking
        column = next(filter(_is_sorted, table.columns), None)
        ranks = _ranks(range(len(table.labels)) if column is None else map(as_label, column))
        if self._ordered or (self._sorts and table.is_numbered):
            return Ranking(table, ranks)
        # A value that was computed beforehand can be judged only by its looks.
        may_be_sorted = self._sorts or self._sorts_otherwise or not self._uses_pandas
        looks_sorted = column is not None and ranks[-1] >= 2 and not _is_by_label(table)
        return Ranking(table, ranks) if may_be_sorted and looks_sorted else None

    @cached_property
    def _sorts(self) -> Sequence[_Sort]:
        sorts: deque[_Sort] = deque(maxlen=_KEPT_SORTS)

        def watch(frame: FrameType, event: str, detail: Any) -> None:
            name = frame.f_code.co_name
            if event == "c_call" and detail.__name__ in _OTHER_SORTS:
                self._sorts_otherwise |= _library(frame) not in _LIBRARIES
            elif event == "return" and _is_called_by_author(frame):
                self._uses_pandas |= _library(frame) == "pandas"
                self._sorts_otherwise |= name in _OTHER_SORTS
                if name in _PANDAS_SORTS and (sort := _sort_made_in(frame, detail)):
                    sorts.append(sort)

        before = sys.getprofile()
        sys.setprofile(watch)
        try:
            self._solve()
        finally:
            sys.setprofile(before)
        return sorts


def _library(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _is_called_by_author(frame: FrameType) -> bool:
    caller = frame.f_back
    while caller and caller.f_code.co_name == "wrapper":  # pandas' decorators
        caller = caller.f_back
    return caller is not None and _library(caller) not in _LIBRARIES


def _sort_made_in(frame: FrameType, result: Any) -> _Sort | None:
    arguments = frame.f_locals
    before = arguments.get("self")
    if not hasattr(before, "iloc") or arguments.get("axis") in (1, "columns"):
        return None
    by = arguments.get("by", arguments.get("columns"))
    after = result if hasattr(result, "iloc") else before  # with `inplace`
    by = by if isinstance(by, list) else [by]
    return _Sort(before.copy(), after.copy(), by, arguments.get("key"))  # type: ignore[union-attr]


def _column(table: Any, name: Any) -> Any:
    return table[name] if name in table.columns else table.index.get_level_values(name).to_series()


def _first_rows_of(sort: _Sort, table: Labelled) -> Ranking | None:
    """Return the ranking of a table that was made of the first rows that `sort` gave."""
    count = len(table.labels)
    if not 0 < count <= len(sort.after):
        return None
    head = sort.after.iloc[:count]
    known = _vectors(Flattener().plain(head))
    own = _vectors(table)[: 1 + len(table.columns)]
    sources = [known.index(vector) if vector in known else None for vector in own]
    needed = sources[table.is_numbered :]  # row numbers need come from nowhere
    if (sources[0] is None and not table.is_numbered) or all(s is None for s in needed):
        return None
    keys = sort.keys(head)
    ranks = _ranks(keys)
    tied = [i for i, key in enumerate(sort.keys(sort.before)) if key == keys[-1]]
    if None in needed or len(tied) <= ranks.count(ranks[-1]):
        return Ranking(table, ranks)
    spare = _vectors(Flattener().plain(sort.before.iloc[tied]))
    rows = list(zip(*(spare[source] for source in needed if source is not None), strict=True))
    for row in list(zip(*own[table.is_numbered :], strict=True))[ranks.index(ranks[-1]) :]:
        with suppress(ValueError):
            rows.remove(row)
    if table.is_numbered:
        rows = [(count + i, *row) for i, row in enumerate(rows)]
    return Ranking(_extended(table, rows), ranks + ranks[-1:] * len(rows))


def _some_rows_of(sort: _Sort, table: Labelled) -> Ranking | None:
    """Return the ranking of a table whose labels are in the order of `sort`, or in its reverse."""
    labels = map(as_label, Flattener().each(sort.after.index))
    place_of = {label: place for place, label in enumerate(labels)}
    if table.is_numbered or not all(label in place_of for label in table.labels):
        return None
    places = [place_of[label] for label in table.labels]
    if places not in (sorted(places), sorted(places, reverse=True)):
        return None
    return Ranking(table, _ranks(sort.keys(sort.after.iloc[places])))


def _vectors(table: Labelled) -> list[tuple[Any, ...]]:
    """Return the labels, each column, and each level of the labels, in comparable form."""
    has_levels = all(isinstance(label, tuple) for label in table.labels)
    levels = list(zip(*table.labels, strict=False)) if has_levels else []
    return [table.labels, *(tuple(map(as_label, cells)) for cells in table.cells), *levels]


def _extended(table: Labelled, rows: list[tuple[Any, ...]]) -> Labelled:
    """Return `table` with more rows, each of which is a label and then its cells."""
    columns = []
    for i, column in enumerate(table.columns, start=1):
        cells = [*table.cells[i - 1], *(np.nan if row[i] is None else row[i] for row in rows)]
        columns.append(np.array(cells) if isinstance(column, np.ndarray) else cells)
    labels = (*table.labels, *(row[0] for row in rows))
    return replace(table, labels=labels, columns=tuple(columns))


def _ranks(keys: Any) -> tuple[int, ...]:
    """Number the runs of equal keys."""
    runs = itertools.groupby(keys)
    return tuple(rank for rank, (_, run) in enumerate(runs) for _ in run)


def _is_sorted(column: Any) -> bool:
    if not isinstance(column, np.ndarray) or column.dtype.kind not in "if":
        return False
    steps = np.diff(column[~np.isnan(column)])
    return bool(steps.any() and ((steps >= 0).all() or (steps <= 0).all()))


def _is_by_label(table: Labelled) -> bool:
    """Return whether the rows are in the order of their labels, as grouping leaves them."""
    labels = table.labels
    if table.is_numbered:
        labels = next((tuple(c) for c in table.columns if isinstance(c, list)), labels)
    try:
        return list(labels) == sorted(labels)
    except TypeError:
        return False

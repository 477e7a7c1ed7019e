"""Whether the order of a table's rows counts, and which of its rows are tied.

A result can be in order by chance, so the solution is run again to see what it sorts.
"""

import itertools
import sys
from collections import Counter, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from types import FrameType
from typing import Any

import numpy as np

from ..judging.faults import NotPlain
from ..judging.kinds.containers import as_label
from ..judging.kinds.tables import Labelled, Ranking
from ..judging.values import Flattener

_PANDAS_SORTS = ("sort_values", "nlargest", "nsmallest", "value_counts")
_OTHER_SORTS = ("sorted", "sort", "argsort", "lexsort", "most_common")
_KEPT_SORTS = 20  # the latest, of a solution that sorts in a loop
_LIBRARIES = {"pandas", "numpy", "grader", *sys.stdlib_module_names}


@dataclass(frozen=True)
class _Sort:
    """One call of pandas that sorted the rows of `before` by the columns `by`.

    `value_counts` sorts without being asked to, so its order is not `is_meant`.
    """

    before: Any
    after: Any
    by: Sequence[Any]
    key: Callable[[Any], Any] | None
    is_meant: bool = True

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
        for sort in reversed(self._sorts):
            with suppress(NotPlain):
                if ranking := _ranking_by(sort, table):
                    is_ordered = sort.is_meant if self._ordered is None else self._ordered
                    return replace(ranking, is_ordered=is_ordered)
        if self._ordered is False:
            return None
        column = next(filter(_is_sorted, table.columns), None)
        ranks = _ranks(range(len(table.labels)) if column is None else map(as_label, column))
        has_sorted = any(sort.is_meant for sort in self._sorts)
        if self._ordered or (has_sorted and table.is_numbered and not _is_by_label(table)):
            return Ranking(table, ranks)
        # A value that was computed beforehand can be judged only by its looks.
        may_be_sorted = has_sorted or self._sorts_otherwise or not self._uses_pandas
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
    if frame.f_code.co_name == "value_counts":
        counts = None if result is None else result.copy()
        return None if counts is None else _Sort(counts, counts, [], None, is_meant=False)
    by = arguments.get("by", arguments.get("columns"))
    after = result if hasattr(result, "iloc") else before  # with `inplace`
    by = by if isinstance(by, list) else [by]
    return _Sort(before.copy(), after.copy(), by, arguments.get("key"))  # type: ignore[union-attr]


def _column(table: Any, name: Any) -> Any:
    return table[name] if name in table.columns else table.index.get_level_values(name).to_series()


def _ranking_by(sort: _Sort, table: Labelled) -> Ranking | None:
    """Return the ranking of a table that was made of rows that `sort` gave, in order or reversed.

    If they were cut from one end, rows that tie with the one at the cut may take its place.
    """
    count, total = len(table.labels), len(sort.after)
    if not 0 < count <= total:
        return None
    own = _own_vectors(table)
    known, keys = _vectors(Flattener().plain(sort.after)), sort.keys(sort.after)
    first, last = range(count), range(total - count, total)
    for places, cut in ((first, -1), (last, 0), (first[::-1], 0), (last[::-1], -1)):
        taken = [tuple(vector[place] for place in places) for vector in known]
        sources = [taken.index(vector) if vector in taken else None for vector in own]
        if _are_traced(sources, table):
            ranking = Ranking(table, _ranks(keys[place] for place in places))
            return _with_ties(ranking, cut, _tied_rows(sort, keys[places[cut]]), sources)
    for step in (1, -1):  # some rows were dropped in between
        vectors = [vector[::step] for vector in known]
        sources = [_source_of(vector, vectors) for vector in own]
        if _are_traced(sources, table):
            pairs = [(own[i], vectors[j]) for i, j in enumerate(sources) if j is not None]
            rows, all_rows = (list(zip(*side, strict=True)) for side in zip(*pairs, strict=True))
            if found := _find(rows, all_rows):
                in_order = keys[::step]
                return Ranking(table, _ranks(in_order[place] for place in found))
    return None


def _are_traced(sources: list[int | None], table: Labelled) -> bool:
    """Return whether what tells rows apart was found among the sorted ones: labels, or text."""
    if not table.is_numbered:
        return sources[0] is not None
    texts = [s for s, c in zip(sources, table.columns, strict=True) if isinstance(c, list)]
    return any(source is not None for source in texts or sources)


def _source_of(vector: tuple[Any, ...], known: list[tuple[Any, ...]]) -> int | None:
    """Return the first of `known` that holds these cells in this order, or else in any order."""
    cells = set(map(repr, vector))
    holders = [i for i, other in enumerate(known) if cells <= set(map(repr, other))]
    return min(holders, key=lambda i: not _find(vector, known[i]), default=None)


def _find(items: Sequence[Any], among: Sequence[Any]) -> list[int] | None:
    """Return the places of `items`, if `among` holds them in this order."""
    left = enumerate(among)
    places = [next((i for i, other in left if other == item), -1) for item in items]
    return None if -1 in places else places


def _tied_rows(sort: _Sort, key: Any) -> list[tuple[Any, ...]]:
    """Return the rows that `sort` was given with this key, with a cell for each vector."""
    tied = [i for i, other in enumerate(sort.keys(sort.before)) if other == key]
    return list(zip(*_vectors(Flattener().plain(sort.before.iloc[tied])), strict=True))


def _with_ties(
    ranking: Ranking, cut: int, tied: list[tuple[Any, ...]], sources: list[int | None]
) -> Ranking:
    """Add the `tied` rows that the table lacks. A computed cell is that of the row at the `cut`."""
    table, ranks = ranking.table, ranking.ranks
    own = list(zip(*_own_vectors(table), strict=True))

    def traced(row: Sequence[Any]) -> str:
        return repr([cell for cell, source in zip(row, sources, strict=True) if source is not None])

    present = Counter(
        traced(row) for row, rank in zip(own, ranks, strict=True) if rank == ranks[cut]
    )
    rows: list[tuple[Any, ...]] = []
    for cells in tied:
        row = tuple(own[cut][i] if s is None else cells[s] for i, s in enumerate(sources))
        present[traced(row)] -= 1
        if present[traced(row)] < 0:
            rows.append((len(own) + len(rows), *row) if table.is_numbered else row)
    return Ranking(_extended(table, rows), ranks + (ranks[cut],) * len(rows)) if rows else ranking


def _own_vectors(table: Labelled) -> list[tuple[Any, ...]]:
    """Return the labels, unless they only number the rows, and each column."""
    return _vectors(table)[table.is_numbered : 1 + len(table.columns)]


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

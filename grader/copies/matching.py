"""Weighing what two submissions share, by how few others have it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy import sparse

from .structure import Passage

SAME_PASSAGE = 0.5  # the part of a passage's weight that another must have, to have the passage
_NEAR_COPY = 0.7  # the part of a whole submission's features that a near copy has
_NEAR_VOTE = 0.125  # how much a near copy does to make a feature common, where others do 1
_LEAST_PASSAGE = 4.0  # a lighter match is a single line, which proves nothing
MOST_PARTNERS = 50  # for one submission; more would only repeat that a group exists
_BLOCK = 200  # submissions that are compared with all others at once: this bounds the memory


@dataclass(frozen=True)
class Overlap:
    """The passages of one submission, by their indices, that another has too."""

    weight: float
    share: float  # of the weight of all its passages
    passages: tuple[int, ...]


def overlaps(
    submissions: Sequence[Sequence[Passage]], given: Collection[int], least: float
) -> dict[tuple[int, int], Overlap]:
    """Return for each (i, j) the passages of i that j has too, if they weigh `least` or more.

    The features in `given` count for nothing. Any other weighs 1 if no third submission has it,
    and less with each that does.
    """
    by_passage = _features_by_passage([*chain.from_iterable(submissions)], given)
    if not by_passage.nnz:
        return {}
    starts = np.cumsum([0, *map(len, submissions)])
    owners = np.repeat(np.arange(len(submissions)), np.diff(starts))
    owned = _ones(owners, np.arange(len(owners)), (len(submissions), len(owners)))
    counts = owned @ by_passage
    has = counts.sign()
    # What a submission repeats is divided among its passages, and so counts once.
    counts.data = 1 / counts.data
    weights = counts.multiply(_weights(has))
    weights.sort_indices()
    entries, weighed = by_passage.tocoo(), by_passage.copy()
    weighed.data = np.asarray(weights[owners[entries.row], entries.col]).ravel()
    totals = weighed.sum(axis=1)
    whole = owned @ totals

    found = {}
    for first in range(0, len(submissions), _BLOCK):
        low, high = starts[first], starts[min(first + _BLOCK, len(submissions))]
        shared = (weighed[low:high] @ has.T).toarray()
        shared[np.arange(high - low), owners[low:high]] = 0
        shared[shared < np.maximum(SAME_PASSAGE * totals[low:high, None], _LEAST_PASSAGE)] = 0
        sums = owned[first : first + _BLOCK, low:high] @ shared
        for i, row in enumerate(sums, first):
            partners = np.flatnonzero(row >= least)
            for j in partners[np.argsort(-row[partners], kind="stable")[:MOST_PARTNERS]].tolist():
                passages = np.flatnonzero(shared[starts[i] - low : starts[i + 1] - low, j])
                share = min(1.0, float(row[j] / whole[i]))
                found[i, j] = Overlap(float(row[j]), share, tuple(passages.tolist()))
    return found


def _weights(has: sparse.csr_array) -> sparse.csr_array:
    """Return the weight of each submission's features, given which submissions have which.

    A submission's near copies count for little among those who have its features. So a ring of
    twenty does not make its own code look common, while a natural form, which turns up in all kinds
    of company, is seen to be.
    """
    holders = has.sum(axis=0)
    sizes = has @ (holders > 1)  # what nobody else has may be padding
    blocks = []
    for first in range(0, len(sizes), _BLOCK):
        own, size = has[first : first + _BLOCK], sizes[first : first + _BLOCK, None]
        near = sparse.csr_array((own @ has.T).toarray() >= np.maximum(_NEAR_COPY * size, 1))
        others = own.multiply(holders) - (1 - _NEAR_VOTE) * own.multiply(near @ has)
        others.data = 1 / np.maximum(1, others.data - _NEAR_VOTE)
        blocks.append(others)
    return sparse.csr_array(sparse.vstack(blocks))


def _features_by_passage(passages: Sequence[Passage], given: Collection[int]) -> sparse.csr_array:
    """Return a row for each passage, with a column for each feature that is not `given`."""
    features = np.fromiter(chain.from_iterable(p.features for p in passages), np.int64)
    rows = np.repeat(np.arange(len(passages)), [len(p.features) for p in passages])
    is_own = ~np.isin(features, list(given))
    different, columns = np.unique(features[is_own], return_inverse=True)
    return _ones(rows[is_own], columns, (len(passages), len(different)))


def _ones(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    places = rows.astype(np.int32), columns.astype(np.int32)
    return sparse.csr_array((np.ones(len(rows), np.float32), places), shape)

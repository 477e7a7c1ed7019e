"""Putting answers in an order in which each is like the one before it."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
from scipy import sparse


def by_likeness(answers: Sequence[tuple[str, Collection[str]]]) -> list[str]:
    """Return the different keys of (key, words) pairs.

    Keys that repeat come first, the commonest foremost. Each of the others is then followed by the
    nearest that is left, where a rare word counts for more than a common one.
    """
    counts, words = Counter(key for key, _ in answers), dict(answers)
    repeated = sorted((key for key in counts if counts[key] > 1), key=lambda k: (-counts[k], k))
    single = sorted(key for key in counts if counts[key] == 1)
    if not single:
        return repeated

    columns: dict[str, int] = {}
    cells = [
        (row, columns.setdefault(word, len(columns)))
        for row, key in enumerate(single)
        for word in sorted(words[key]) or [""]
    ]
    rows, used = np.transpose(cells)
    weights = np.log1p(len(single) / np.bincount(used))[used]
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    vectors = sparse.csr_array((weights, (rows, used)))
    by_word = sparse.csr_array(vectors.T)

    order, left = [0], np.ones(len(single), bool)
    for _ in single[1:]:
        left[order[-1]] = False
        likeness = (vectors[[order[-1]]] @ by_word).toarray()[0]
        order.append(int(np.argmax(np.where(left, likeness, -1))))
    return repeated + [single[index] for index in order]

"""How inputs travel to the self-check. Large ones travel as sketches."""

from collections import Counter, OrderedDict

import numpy as np

from grader.handouts.public_cases import TIMING_BYTES, public_answer_key
from grader.handouts.selfcheck.packing import pack, unpack
from grader.handouts.selfcheck.timing import redrawn, sketched
from grader.tasks import Task


def test_an_input_keeps_its_kind_of_mapping():
    inputs = Counter("aab"), OrderedDict(b=1, a=2), {"a": 1}
    unpacked = unpack(pack(inputs))
    assert [(type(each), each) for each in unpacked] == [(type(each), each) for each in inputs]


def test_a_redrawn_input_has_the_size_and_the_kind_of_the_original():
    rng = np.random.default_rng(0)
    ratings = np.where(rng.random((100, 500)) < 0.7, np.nan, rng.integers(5, size=(100, 500)))
    inputs = (
        rng.normal(size=(9000, 3)),
        rng.integers(3000, size=50_000),
        ratings,
        np.arange(999.0),
        3,
    )
    assert len(pack(sketched(inputs))) < TIMING_BYTES
    X, labels, sparse, grid, k = again = redrawn(sketched(inputs), rng)
    assert [np.shape(part) for part in again] == [np.shape(part) for part in inputs]
    assert (np.unique(X).size, labels.dtype.kind, k) == (X.size, "i", 3)
    assert 1000 < np.unique(labels).size <= 3000
    assert 0.6 < np.isnan(sparse).mean() < 0.8
    assert set(sparse[~np.isnan(sparse)]) == {0, 1, 2, 3, 4}
    assert np.all(np.diff(grid) >= 0)


def test_an_input_that_no_sketch_can_stand_for_is_not_timed():
    def timing(solution, large):
        task = Task(solution, name="task")
        task.case(lambda rng: np.eye(2))
        task.timing(limit=4, hint="Hurry.")(large)
        return public_answer_key(task, {}).timing

    def root(A):
        return np.linalg.cholesky(A)

    def total(values):
        return np.sum(values)

    assert timing(total, lambda rng: rng.random(10**5))
    assert timing(total, lambda rng: rng.random(TIMING_BYTES).tolist()) is None
    assert timing(root, lambda rng: np.eye(50)) is None

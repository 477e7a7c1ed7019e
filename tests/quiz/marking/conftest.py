import pytest

from tests.quiz.samples import make_course


@pytest.fixture
def sums(tmp_path):
    """A course whose quiz `sums` has a question of each kind, for 1 + 2 + 1 + 1 + 3 points."""
    return make_course(tmp_path / "sums")

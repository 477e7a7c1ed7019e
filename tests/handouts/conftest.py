import pytest

from tests.handouts.notebooks import kernel
from tests.handouts.small import small_course


@pytest.fixture
def small(tmp_path):
    return small_course(tmp_path / "course")


@pytest.fixture(scope="session")
def jupyter(tmp_path_factory):
    """Runs notebooks in one real kernel, which is reset for each."""
    with kernel(tmp_path_factory.mktemp("j")) as run:
        yield run

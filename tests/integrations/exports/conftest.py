from tests.gradebook.term.conftest import small

__all__ = ["small"]

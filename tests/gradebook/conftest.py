from tests.term.conftest import small

__all__ = ["small"]

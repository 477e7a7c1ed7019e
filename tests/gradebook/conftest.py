from tests.gradebook.term.conftest import numgrade_here, small

__all__ = ["numgrade_here", "small"]

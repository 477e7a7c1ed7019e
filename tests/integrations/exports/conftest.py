from tests.integrations.downloads.conftest import intake, numgrade_here, small

__all__ = ["intake", "numgrade_here", "small"]

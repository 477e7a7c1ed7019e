from tests.integrations.downloads.conftest import intake, small

__all__ = ["intake", "small"]

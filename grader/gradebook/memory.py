"""Making many objects quickly."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_collecting() -> Iterator[None]:
    """Pause the garbage collector, which would search many new objects for cycles in vain."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # together, these two count all that was made as old, without looking at it
        gc.unfreeze()
        if was_enabled:
            gc.enable()

"""Repeatable randomness for code that draws random numbers as it likes."""

import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import numpy.random


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed the global generators, and make unseeded new ones draw their seeds from `seed`."""
    entropy = random.Random(seed)
    # numpy takes the entropy of every unseeded generator from this one function.
    numpy_source: Any = np.random.bit_generator
    saved = numpy_source.randbits, random.Random.seed, random.seed

    def reseed(self: random.Random, a: Any = None, version: int = 2) -> None:
        saved[1](self, entropy.getrandbits(64) if a is None else a, version)

    def reseed_global(a: Any = None, version: int = 2) -> None:
        saved[2](entropy.getrandbits(64) if a is None else a, version)

    random.seed(entropy.getrandbits(64))
    np.random.seed(entropy.getrandbits(32))
    if torch := _torch_generator():
        torch.manual_seed(seed % (1 << 63))
    _install(numpy_source, entropy.getrandbits, reseed, reseed_global)
    try:
        yield
    finally:
        _install(numpy_source, *saved)


def bookmark() -> Callable[[], None]:
    """Return a function that puts the global generators back to where they are now."""
    own, numpys, torch = random.getstate(), np.random.get_state(), _torch_generator()
    torchs = torch and torch.get_state()

    def go_back() -> None:
        random.setstate(own)
        np.random.set_state(numpys)
        if torch:
            torch.set_state(torchs)

    return go_back


def _torch_generator() -> Any:
    return getattr(sys.modules.get("torch"), "default_generator", None)


def _install(numpy_source: Any, randbits: Any, method: Any, function: Any) -> None:
    numpy_source.randbits = randbits
    random.Random.seed = method  # type: ignore[method-assign]
    random.seed = function

"""Made-up regression data: small and tame for reading, or as ill conditioned as one likes."""

import numpy as np


def short_numbers(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """Return numbers with two decimals and either sign, between 0.25 and 3 in size."""
    return rng.integers(25, 301, shape) * rng.choice([-1, 1], shape) / 100


def noisy_plane(rng: np.random.Generator, n: int, d: int) -> tuple[np.ndarray, np.ndarray]:
    """Return a small `(X, y)` in short numbers, where `y` is `X w` plus noise.

    The condition number of `X` is below 5, so that even float32 finds `w` to five digits.
    """
    X = short_numbers(rng, n, d)
    while np.linalg.cond(X) >= 5:
        X = short_numbers(rng, n, d)
    return X, np.round(X @ short_numbers(rng, d) + short_numbers(rng, n), 2)


def with_singular_values(rng: np.random.Generator, n: int, values: np.ndarray) -> np.ndarray:
    """Return a random matrix with `n` rows, and a column for each of the singular `values`."""
    U, _ = np.linalg.qr(rng.normal(size=(n, len(values))))
    V, _ = np.linalg.qr(rng.normal(size=(len(values), len(values))))
    return (U * values) @ V.T

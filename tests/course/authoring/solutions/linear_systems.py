"""Linear systems and Markov chains"""
import numpy as np


def cholesky(A):
    """Return the lower triangular L with L L^T = A, for a symmetric positive definite A."""
    n = len(A)
    L = np.zeros((n, n))
    for i in range(n):
        for j in range(i + 1):
            s = A[i, j] - L[i, :j] @ L[j, :j]
            L[i, j] = np.sqrt(s) if i == j else s / L[j, j]
    return L


def forward(L, b):
    """Solve L x = b for a lower triangular L."""
    x = np.zeros(len(b))
    for i in range(len(b)):
        x[i] = (b[i] - L[i, :i] @ x[:i]) / L[i, i]
    return x


def evolve(P, p, *, steps=3):
    """Return the distribution p after some steps of the chain whose rows P sum to one."""
    return p @ np.linalg.matrix_power(P, steps)


def median(values):
    """Return the median of a list."""
    s = sorted(values)
    return s[len(s) // 2] if len(s) % 2 else (s[len(s) // 2 - 1] + s[len(s) // 2]) / 2


class Scaler:
    """Standardise columns."""

    def fit(self, X):
        """Remember each column's mean and standard deviation, and return self."""
        self._mean, self._std = X.mean(axis=0), self._spread(X)
        return self

    def _spread(self, X):
        return np.sqrt(((X - X.mean(axis=0)) ** 2).mean(axis=0))

    def transform(self, X):
        return (X - self._mean) / self._std


A = np.array([[4.0, 1.0, 0.5], [1.0, 3.0, 0.2], [0.5, 0.2, 2.0]])
print(forward(cholesky(A), np.array([1.0, 2.0, 3.0])))
print(evolve(np.array([[0.9, 0.1], [0.4, 0.6]]), np.array([0.5, 0.5]), steps=4))
assert median([1, 7, 3, 9, 2]) == 3 and median([4, 1, 8, 2, 7, 9]) == 5.5
data = np.random.rand(100, 3) * [1, 10, 100]
print(Scaler().fit(data).transform(data[:20]))

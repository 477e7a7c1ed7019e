# %% [markdown]
# # Finding roots
#
# Each method costs $5 of computer time. We look for $x$ with $f(x) = 0$.
#
# \begin{equation}
# x_{k+1} = x_k - \frac{f(x_k)}{f'(x_k)}
# \end{equation}

# %%
from math import cos, sin
from typing import Callable


def bisect(f: Callable[[float], float], a: float, b: float, tol: float = 1e-6) -> float:
    """Return a root of f in [a, b], to within tol. f(a) and f(b) differ in sign.

    >>> round(bisect(lambda x: x * x - 2, 0, 2), 4)
    1.4142
    """
    while b - a > tol:
        middle = (a + b) / 2
        if f(a) * f(middle) <= 0:
            b = middle
        else:
            a = middle
    return (a + b) / 2


# %% [markdown]
# ## Newton's method
# Return the root and the number of steps.

# %%
def newton(f, df, x0, tol=1e-10, max_iter=50):
    """Return (root, steps). Stop when a step is shorter than tol."""
    x = x0
    for k in range(1, max_iter + 1):
        step = f(x) / df(x)
        x -= step
        if abs(step) < tol:
            return x, k
    raise RuntimeError("no convergence")


def horner(coefficients, x):
    """Evaluate a polynomial at x. The highest power comes first."""
    total = 0
    for c in coefficients:
        total = total * x + c
    return total


# %%
def f(x):
    return cos(x) - x


def df(x):
    return -sin(x) - 1


root, steps = newton(f, df, 1.0)
print(root)  # 0.7390851332
assert horner([2, -3, 0, 5], 2) == 9

# %% [markdown]
# Expected output: 0.7390851332

r"""Numerical integration

Most integrals have no closed form, so we replace $\int_a^b f(x)\,dx$ by a weighted sum of values
of $f$. Throughout, $h = \frac{{b - a}}{n}$ and $x_i = a + ih$.
"""

import numpy as np

# ## The trapezoid rule (2 points)
#
# Join neighbouring points by straight lines:
# $$T_n = h \left( \tfrac12 f(x_0) + f(x_1) + \dots + f(x_{n-1}) + \tfrac12 f(x_n) \right).$$


def trapezoid(f, a, b, n):
    """Return the trapezoid rule's estimate of the integral of f over [a, b], with n panels."""
    y = f(np.linspace(a, b, n + 1))
    return (b - a) / n * (y.sum() - (y[0] + y[-1]) / 2)


# ## Simpson's rule (3 points)
#
# Fit a parabola to each pair of panels. The weights are $\frac{h}{3}(1, 4, 2, 4, \dots, 4, 1)$.


def simpson(f, a, b, n):
    """Return Simpson's estimate of the integral of f over [a, b], with an even number n of panels."""
    y = f(np.linspace(a, b, n + 1))
    return (b - a) / (3 * n) * (y[0] + 4 * y[1:-1:2].sum() + 2 * y[2:-1:2].sum() + y[-1])


# ## Measured values (2 points)
#
# Often we have only samples, at times that are not evenly spaced.


def distance(t, v):
    """Return the distance travelled, by the trapezoid rule, from speeds v at increasing times t."""
    return np.sum(np.diff(t) * (v[1:] + v[:-1]) / 2)


if __name__ == "__main__":
    print(trapezoid(np.sin, 0, np.pi, 100))  # 1.99984
    assert abs(simpson(lambda x: np.exp(-(x**2)), 0, 1, 20) - 0.746824) < 1e-5
    print(distance(np.array([0.0, 1.0, 2.5, 3.0, 5.0]), np.array([0.0, 3.1, 7.4, 6.0, 8.2])))

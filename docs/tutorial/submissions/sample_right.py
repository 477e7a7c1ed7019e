"""A sample submission: right, by other methods than the solution's."""


def trapezoid(f, a, b, n):
    h = (b - a) / n
    return sum(h * (f(a + i * h) + f(a + (i + 1) * h)) / 2 for i in range(n))


def simpson(f, a, b, n):
    return (4 * trapezoid(f, a, b, n) - trapezoid(f, a, b, n // 2)) / 3


def distance(t, v):
    total = 0
    for i in range(1, len(t)):
        total += (t[i] - t[i - 1]) * (v[i] + v[i - 1]) / 2
    return total

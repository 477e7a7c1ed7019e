#!/usr/bin/env python
# -*- coding: utf-8 -*-
"""
Homework 5: Initial value problems
==================================

We solve $y' = f(t, y)$, $y(t_0) = y_0$, with the step $h = \frac{{T - t_0}}{{N}}$, where
$N = {\#\text{steps}}$. In a template {# this #} would be a comment, and {{ this }} a value.
"""
import math
import numpy as np
import matplotlib.pyplot as plt
from scipy.integrate import solve_ivp

G = 9.81  # m/s^2
LENGTH = 2.0

###############################################################
# Problem 1 (2 points)
# Euler's method takes \( y_{k+1} = y_k + h f(t_k, y_k) \).
###############################################################

def euler(f, y0, t0, t_end, h):
    """Return y(t_end) by Euler's method. The step h divides the interval."""
    y, t = y0, t0
    for _ in range(int(round((t_end - t0) / h))):
        y = y + h * f(t, y)
        t += h
    return y

# old version, too slow
# def euler(f, y0, t0, t_end, h):
#     return y0 if t0 >= t_end else euler(f, y0 + h * f(t0, y0), t0 + h, t_end, h)

# Problem 2 (4 points)
# The classical Runge-Kutta method.

def _rk4_step(f, t, y, h):
    k1 = f(t, y)
    k2 = f(t + h / 2, y + h / 2 * k1)
    k3 = f(t + h / 2, y + h / 2 * k2)
    k4 = f(t + h, y + h * k3)
    return y + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4)

def rk4(f, y0, ts):
    """Return an array with one row for each time in ts, starting with y0."""
    ys = [np.asarray(y0, dtype=float)]
    for t, t_next in zip(ts[:-1], ts[1:]):
        ys.append(_rk4_step(f, t, ys[-1], t_next - t))
    return np.array(ys)

# Problem 3
def energy(theta, omega):
    """Energy per unit mass, $\frac{1}{2} L^2 \omega^2 + g L (1 - \cos\theta)$, using G and LENGTH."""
    return 0.5 * LENGTH**2 * omega**2 + G * LENGTH * (1 - np.cos(theta))

def pendulum(t, state):
    theta, omega = state
    return np.array([omega, -G / LENGTH * math.sin(theta)])

def plot_orbit(ys):
    plt.plot(ys[:, 0], ys[:, 1])
    plt.savefig("orbit.png")

def main():
    expected = 0.36603234
    assert abs(euler(lambda t, y: -y, 1.0, 0, 1, 0.01) - expected) < 1e-6
    ts = np.linspace(0, 5, 501)
    ys = rk4(pendulum, [0.5, 0.0], ts)
    check = solve_ivp(pendulum, (0, 5), [0.5, 0.0], rtol=1e-9)
    print("drift", np.ptp(energy(ys[:, 0], ys[:, 1])))
    np.savetxt("orbit.txt", ys)
    plot_orbit(ys)

if __name__ == "__main__":
    main()

"""The point with the least sum of squared distances."""

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

import reference
from grader.tasks import Task
from reference.synthetic import short_numbers

from .options import ATOL, RTOL


def closest_point(P: Array) -> Array:
    """Return the point, of shape (d,), with the least sum of squared distances to P's rows."""
    return reference.closest_point(P)


task = Task(closest_point, points=2, rtol=RTOL, atol=ATOL)


@task.example
def three_points() -> Array:
    return np.array([[0.0, 0.0], [1.0, 5.0], [8.0, 1.0]])


@task.case
def scattered(rng: Generator) -> Array:
    """points in the plane"""
    return short_numbers(rng, 5, 2)


@task.case
def repeated_rows(rng: Generator) -> Array:
    """points that repeat"""
    return short_numbers(rng, 3, 3)[[0, 1, 0, 2, 0]]


@task.case(draws=1)
def few_points(rng: Generator) -> Array:
    """more coordinates than points"""
    return short_numbers(rng, 3, 4)


@task.case(draws=1)
def on_a_line(rng: Generator) -> Array:
    """points with a single coordinate"""
    return short_numbers(rng, 4, 1)


@task.mistake
def wrong_axis(P: Array) -> Array:
    """You get one number for each point. The answer needs one for each coordinate: check the
    axis."""
    return P.mean(axis=1)


@task.mistake
def no_axis(P: Array) -> float:
    """You average every entry of P into one number. Keep the coordinates apart."""
    return P.mean()


@task.mistake
def sum_not_divided(P: Array) -> Array:
    """This is the sum of the points. Set the gradient to zero again, and count how many times
    the unknown point appears."""
    return P.sum(axis=0)


@task.mistake
def divided_by_dimension(P: Array) -> Array:
    """You divide by the number of coordinates, where the number of points belongs."""
    return P.sum(axis=0) / P.shape[1]


@task.mistake
def coordinate_median(P: Array) -> Array:
    """This is the median of each coordinate, which minimises absolute differences. Here the
    distances are squared."""
    return np.median(P, axis=0)


@task.mistake
def best_row(P: Array) -> Array:
    """This is the best of the given points. The answer may be any point, and is rarely a row of
    P."""
    return P[np.argmin(np.sum((P - P.mean(axis=0)) ** 2, axis=1))]


@task.mistake
def middle_of_the_range(P: Array) -> Array:
    """This is halfway between the extremes. Every point has a say, not only the outermost."""
    return (P.min(axis=0) + P.max(axis=0)) / 2


@task.mistake
def repeats_dropped(P: Array) -> Array:
    """You count a repeated row once. Each copy adds its own distance to the sum."""
    return np.unique(P, axis=0).mean(axis=0)


@task.alternative
def by_running_mean(P: Array) -> list[float]:
    z = [0.0] * len(P[0])
    for count, row in enumerate(P.tolist(), 1):
        z = [old + (new - old) / count for old, new in zip(z, row, strict=True)]
    return z


@task.alternative
def by_descent(P: Array) -> Array:
    start = np.zeros(P.shape[1])
    return reference.gradient_descent(lambda z: 2 * (z - P).sum(axis=0), start, 0.25 / len(P), 25)

"""The task `nearest_mean`."""

from functools import partial

import numpy as np

import reference
from grader.tasks import EachIn, Task
from grader.tasks.options import bind, variants_of

from .options import CENTRE, DISTANCE, NORM, TREES, Array, distances, middle
from .points import Rng, labels, points, rows, scattered_labels
from .stages import TIE
from .ties import accepting, add_mistake, telling

Inputs = tuple[Array, ...]


def centres(X: Array, y: Array, centre: str) -> Array:
    """Return the centre of each class, in the order of their labels."""
    if centre == "mean":
        return reference.class_means(X, y)[1]
    return np.array([np.median(X[y == label], axis=0) for label in np.unique(y)])


def nearest_mean(
    X: Array, y: Array, Q: Array, *, distance: str = "euclidean", centre: str = "mean"
) -> Array:
    """Return, for each row of Q, the label of the class whose centre is nearest."""
    return np.unique(y)[distances(Q, centres(X, y, centre), distance).argmin(axis=1)]


task = Task(nearest_mean, points=3, options=[DISTANCE, CENTRE], forbid=TREES)
mistake = partial(add_mistake, task)


def nearest(D: Array, names: Array) -> Array:
    """Return the table of the `names` of the columns at which each row of `D` is least."""
    return np.where(D - D.min(axis=1, keepdims=True) <= TIE, names, np.nan)


def right(X: Array, y: Array, Q: Array, *, distance: str, centre: str) -> Array:
    return nearest(distances(Q, centres(X, y, centre), distance), np.unique(y))


@task.judge
def any_nearest_centre(X: Array, y: Array, Q: Array, *, distance: str, centre: str) -> EachIn:
    return accepting(task, right(X, y, Q, distance=distance, centre=centre))


@task.example
def example() -> Inputs:
    X = np.array([[0.0, 0], [1, 0], [5, 3], [6, 6], [8, 4]])
    return X, np.array([3, 3, 3, 7, 7]), np.array([[1.0, 2], [7, 7], [4, 3]])


@task.case(draws=1)
def two_classes(rng: Rng) -> Inputs:
    """two classes in the plane"""
    return rows(rng, 6, 2), labels(rng, 6, 2), points(rng, 3, 2)


@task.case
def close_calls(rng: Rng, *, distance: str, centre: str) -> Inputs:
    """classes of different sizes, and queries near the boundaries between them"""
    variant = {"distance": distance, "centre": centre}

    def draw() -> Inputs:
        y = rng.permutation(np.repeat(rng.permutation(3), [2, 3, 5]))
        return rows(rng, 10, 3), y, points(rng, 100, 3)

    return telling(
        draw,
        bind(right, variant),
        [bind(rule, variant) for rule in WRONG_FOR_ANY_LABELS],
        [bind(right, other) for other in variants_of(task.options) if other != variant],
    )


@task.case(draws=1)
def beside_the_boundary(rng: Rng, *, centre: str) -> Inputs:
    """a short and a long centre, and queries just on either side of the point between them"""
    while True:
        X, y = rows(rng, 6, 2), labels(rng, 6, 2)
        short, long = sorted(centres(X, y, centre), key=np.linalg.norm)
        if np.linalg.norm(long) > np.linalg.norm(short) + 1:
            midway, step = (short + long) / 2, (long - short) / 1000
            # The third query tells a length that is left out from one with the wrong sign.
            return X, y, np.array([midway - step, midway + step, -midway / 2]).round(5)


@task.case(draws=1)
def labels_with_gaps(rng: Rng, *, centre: str) -> Inputs:
    """labels such as 3, 7 and 25"""
    X, y = rows(rng, 7, 2), scattered_labels(rng, 7, 3)
    return X, y, rng.permutation(centres(X, y, centre)).round(2)


@task.case(draws=1)
def class_of_one_row(rng: Rng) -> Inputs:
    """a class with a single row, and a query equal to that row"""
    X = rows(rng, 5, 3)
    return X, np.array([1, 0, 2, 0, 1]), np.vstack([X[2], points(rng, 2, 3)])


@task.case(draws=1)
def one_query(rng: Rng) -> Inputs:
    """a single query, with one feature"""
    return rows(rng, 6, 1), labels(rng, 6, 2), points(rng, 1, 1)


@task.case(draws=1)
def tied_centres(rng: Rng) -> Inputs:
    """a query midway between two centres"""
    # Small whole numbers keep the tie exact. The class 0 lies far away, so it is no default.
    query, step = rng.integers(-3, 4, 2), rng.integers(1, 4, 2)
    middles = query + np.outer([5, 1, -1], step)
    X = np.vstack([middles - 1, middles + 1])
    return X.astype(float), np.tile(np.arange(3), 2), np.array([query, middles[0]], dtype=float)


@task.alternative
def last_of_equals(X: Array, y: Array, Q: Array, *, distance: str, centre: str) -> list[int]:
    by_label = {label: middle(X[y == label], centre, 0) for label in sorted(set(y), reverse=True)}
    return [
        min(by_label, key=lambda c: float(np.linalg.norm(q - by_label[c], NORM[distance])))
        for q in Q
    ]


@task.alternative(when={"distance": "euclidean"})
def linear_scores(X: Array, y: Array, Q: Array, *, centre: str) -> Array:
    C = centres(X, y, centre)
    return np.unique(y)[np.argmax(Q @ C.T - np.sum(C**2, axis=1) / 2, axis=1)]


@task.alternative
def float_column(X: Array, y: Array, Q: Array, *, distance: str, centre: str) -> Array:
    D = np.linalg.norm(centres(X, y, centre)[:, None] - Q, NORM[distance], axis=2)
    return np.unique(y)[np.argsort(D**2, axis=0)[0], None].astype(float)


@mistake
def position_for_label(X: Array, y: Array, Q: Array, *, distance: str, centre: str) -> Array:
    """This is the position of the nearest class among the sorted labels, not its label. The two
    agree only when the labels are 0, 1, 2 and so on."""
    return right(X, np.searchsorted(np.unique(y), y), Q, distance=distance, centre=centre)


@mistake
def class_without_rows(X: Array, y: Array, Q: Array, *, distance: str, centre: str) -> Array:
    """Every query gets a label that is not in y. Do you loop over 0, 1, 2 and so on? A class with
    no rows has a centre of NaN, which argmin picks. Loop over the labels that y holds."""
    absent = np.setdiff1d(np.arange(y.max()), y)
    if absent.size:
        return np.full((len(Q), 1), float(absent[0]))
    return right(X, y, Q, distance=distance, centre=centre)


@mistake
def label_of_a_row(X: Array, y: Array, Q: Array, *, distance: str, centre: str) -> Array:
    """The position of the nearest class is looked up in y, which has an entry for each row. Look it
    up among the distinct labels, in the order of your centres."""
    C = centres(X, y, centre)
    return nearest(distances(Q, C, distance), y[: len(C)])


@mistake
def farthest_class(X: Array, y: Array, Q: Array, *, distance: str, centre: str) -> Array:
    """This is the class whose centre is farthest. The nearest has the least distance."""
    return nearest(-distances(Q, centres(X, y, centre), distance), np.unique(y))


@mistake
def nearest_row(X: Array, y: Array, Q: Array, *, distance: str) -> Array:
    """This is the label of the nearest training row. Compare the query with one centre for each
    class, not with the rows themselves."""
    return nearest(distances(Q, X, distance), y)


@mistake
def mean_of_distances(X: Array, y: Array, Q: Array, *, distance: str) -> Array:
    """This averages the distances to a class's rows, which is not the distance to its centre.
    Find the centre first."""
    return nearest(centres(distances(X, Q, distance), y, "mean").T, np.unique(y))


def _sums(X: Array, y: Array) -> Array:
    return (np.unique(y)[:, None] == y) @ X


@mistake
def sum_for_mean(X: Array, y: Array, Q: Array, *, distance: str) -> Array:
    """Each class's rows are added up, and that sum is used as its centre."""
    return nearest(distances(Q, _sums(X, y), distance), np.unique(y))


@mistake
def divided_by_all_rows(X: Array, y: Array, Q: Array, *, distance: str) -> Array:
    """Each class's sum is divided by the number of all rows, not by the size of that class."""
    return nearest(distances(Q, _sums(X, y) / len(X), distance), np.unique(y))


@mistake
def features_added_up(X: Array, y: Array, Q: Array, *, centre: str) -> Array:
    """The answer depends only on the sum of a query's features. Either each centre is one number
    where it should be a row (check the axis), or the differences are added up with their signs."""
    return nearest(np.abs(np.sum(Q[:, None] - centres(X, y, centre), axis=2)), np.unique(y))


@mistake
def greatest_dot_product(X: Array, y: Array, Q: Array, *, centre: str) -> Array:
    """This is the centre with the greatest dot product, which favours long ones. The distance
    depends on the centre's own length too."""
    return nearest(-Q @ centres(X, y, centre).T, np.unique(y))


WRONG_FOR_ANY_LABELS = (
    label_of_a_row,
    farthest_class,
    nearest_row,
    mean_of_distances,
    sum_for_mean,
    divided_by_all_rows,
    features_added_up,
    greatest_dot_product,
)

"""The reference beside scikit-learn, on one thread: the least CPU time of a few runs."""

import time
from collections.abc import Callable, Iterator
from typing import Any

import click
import numpy as np
from sklearn import ensemble, linear_model, metrics, neighbors, tree
from threadpoolctl import threadpool_limits

import reference

from .measuring import machine, print_table

Call = Callable[[], Any]


def milliseconds(call: Call) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def fitted(model: Any, X: np.ndarray, y: np.ndarray, Q: np.ndarray) -> Call:
    return lambda: (model.fit(X, y), model.predict(Q))


def pairs(n: int, d: int = 10) -> Iterator[tuple[str, Call, Call]]:
    rng = np.random.default_rng()
    X, Q = rng.normal(size=(n, d)), rng.normal(size=(200, d))
    y = X @ rng.normal(size=d) + rng.normal(size=n)
    labels = np.digitize(y, [-1, 1])
    yield (
        "least_squares",
        lambda: reference.least_squares(X, y),
        lambda: linear_model.LinearRegression(fit_intercept=False).fit(X, y),
    )
    yield (
        "ridge",
        lambda: reference.ridge(X, y, 1.0),
        lambda: linear_model.Ridge(1.0, fit_intercept=False).fit(X, y),
    )
    yield (
        "squared_distances",
        lambda: reference.squared_distances(Q, X),
        lambda: metrics.pairwise.euclidean_distances(Q, X, squared=True),
    )
    yield (
        "knn_classify",
        lambda: reference.knn_classify(X, labels, Q, 5),
        fitted(neighbors.KNeighborsClassifier(5), X, labels, Q),
    )
    yield (
        "ClassificationTree",
        fitted(reference.ClassificationTree(6), X, labels, Q),
        fitted(tree.DecisionTreeClassifier(criterion="entropy", max_depth=6), X, labels, Q),
    )
    yield (
        "RegressionForest",
        fitted(reference.RegressionForest(10, 6, 3), X, y, Q),
        fitted(ensemble.RandomForestRegressor(10, max_depth=6, max_features=3), X, y, Q),
    )


@click.command(help=__doc__)
def main() -> None:
    print(f"10 features, 200 queries. {machine()}")
    with threadpool_limits(1):
        print_table(
            ("Algorithm", "Rows", "Reference, ms", "scikit-learn, ms"),
            (
                (f"`{name}`", n, f"{milliseconds(ours):.3g}", f"{milliseconds(theirs):.3g}")
                for n in (200, 20_000)
                for name, ours, theirs in pairs(n)
            ),
        )


if __name__ == "__main__":
    main()

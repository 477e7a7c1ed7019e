"""The lecture's algorithms, in numpy alone. Each topic's functions are also exported here."""

from .factorization import (
    als,
    best_unrated,
    choose_rank,
    factorization_loss,
    joint_als,
    rating_errors,
    recommend,
    solve_items,
    solve_users,
)
from .neighbors import (
    class_means,
    inverse_distance_weights,
    k_smallest,
    knn_classify,
    knn_regress,
    nearest_mean,
    nearest_neighbors,
    squared_distances,
    vote,
    weighted_knn_classify,
    weighted_knn_regress,
)

__all__ = [
    "als",
    "best_unrated",
    "choose_rank",
    "class_means",
    "factorization_loss",
    "inverse_distance_weights",
    "joint_als",
    "k_smallest",
    "knn_classify",
    "knn_regress",
    "nearest_mean",
    "nearest_neighbors",
    "rating_errors",
    "recommend",
    "solve_items",
    "solve_users",
    "squared_distances",
    "vote",
    "weighted_knn_classify",
    "weighted_knn_regress",
]

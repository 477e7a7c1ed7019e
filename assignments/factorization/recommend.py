"""The task `recommend`."""

import heapq
from collections.abc import Callable, Sequence
from itertools import combinations, permutations
from typing import Any

import numpy as np

import reference
from grader.tasks import AnyOf, Task

from .options import SCORE, Array
from .ratings import EXAMPLE, Rng, ratings
from .steps import named_after

Inputs = tuple[Array, Array, Array, int, int]
Lists = list[list[Any]]  # every list that some way of breaking ties gives
Rule = Callable[[Array, Array, int], Lists]  # from one user's ratings, their scores, and n

TIE = 1e-9  # scores this close may be ordered either way by rounding


def scores_of(u: Array, V: Array, score: str) -> Array:
    """Return every item's score for the user whose vector is `u`."""
    if score == "closeness":
        return -np.linalg.norm(V - u, axis=1)
    if score == "cosine":
        with np.errstate(invalid="ignore"):  # for a user whose vector is zeros, every item ties
            return np.nan_to_num(V @ u / (np.linalg.norm(V, axis=1) * np.linalg.norm(u)))
    return V @ u


def recommend(M: Array, U: Array, V: Array, user: int, n: int, *, score: str = "dot") -> Array:
    """Return the indices of the n items of highest score that user has not rated, best first."""
    return reference.best_unrated(M[user], scores_of(U[user], V, score), n)


task = Task(recommend, points=2, options=[SCORE])


def rankings(among: Array, scores: Array, n: int) -> Lists:
    """Return every list of the best `n` items, best first, of those where `among` is true."""
    if n <= 0 or not among.any():
        return [[]]
    best = among & (scores >= scores[among].max() - TIE)
    heads = permutations(np.flatnonzero(best).tolist(), min(n, int(best.sum())))
    tails = rankings(among & ~best, scores, n - int(best.sum()))
    return [[*head, *tail] for head in heads for tail in tails]


def right(m: Array, scores: Array, n: int) -> Lists:
    return rankings(np.isnan(m), scores, n)


def _lists(rule: Rule, inputs: Sequence[Any], score: str) -> Lists:
    M, U, V, user, n = inputs
    return rule(M[user], scores_of(U[user], V, score), n)


@task.judge
def any_order_among_equals(*inputs: Any, score: str) -> AnyOf:
    return AnyOf(_lists(right, inputs, score))


def mistake(rule: Rule) -> Rule:
    """Add `rule` as a mistake that is recognised however it breaks ties."""

    def first(*inputs: Any, score: str = "dot") -> list[Any]:
        return _lists(rule, inputs, score)[0]

    def any_of(*inputs: Any, score: str) -> AnyOf:
        return AnyOf(_lists(rule, inputs, score))

    task.mistake(like=any_of)(named_after(rule, first))
    return rule


@mistake
def rated_items_included(m: Array, scores: Array, n: int) -> Lists:
    """Items that the user has already rated are recommended. Rank only those whose rating is
    NaN."""
    return rankings(np.full(len(m), True), scores, n)


@mistake
def only_rated_items(m: Array, scores: Array, n: int) -> Lists:
    """Only items that the user has already rated are recommended. Your mask is the wrong way
    round."""
    return rankings(~np.isnan(m), scores, n)


@mistake
def filtered_after_the_cut(m: Array, scores: Array, n: int) -> Lists:
    """The best n of all items are taken first, and the rated ones dropped afterwards, which leaves
    too few. Drop them first."""
    return [[j for j in best if np.isnan(m[j])] for best in rated_items_included(m, scores, n)]


@mistake
def lowest_scores(m: Array, scores: Array, n: int) -> Lists:
    """These are the items of lowest score. A sort puts the least first."""
    return right(m, -scores, n)


@mistake
def best_last(m: Array, scores: Array, n: int) -> Lists:
    """These are the right items in reverse. The best comes first."""
    return [best[::-1] for best in right(m, scores, n)]


@mistake
def in_order_of_index(m: Array, scores: Array, n: int) -> Lists:
    """These are the right items, but in order of their indices. Order them by score, best first."""
    return [sorted(best) for best in right(m, scores, n)]


@mistake
def position_among_unrated(m: Array, scores: Array, n: int) -> Lists:
    """These are positions in the list of unrated items. Look each one up in that list, to get the
    item's column in M."""
    position = np.cumsum(np.isnan(m)) - 1
    return [position[best].tolist() for best in right(m, scores, n)]


@mistake
def scores_for_items(m: Array, scores: Array, n: int) -> Lists:
    """These are the best scores. Return the indices of the items that have them."""
    return [scores[right(m, scores, n)[0]].tolist()]


@mistake
def counted_from_one(m: Array, scores: Array, n: int) -> Lists:
    """Every index is 1 too large. Items are counted from 0, like the columns of M."""
    return [[j + 1 for j in best] for best in right(m, scores, n)]


@mistake
def one_too_many(m: Array, scores: Array, n: int) -> Lists:
    """This returns n + 1 items. Check where your slice or loop ends."""
    return right(m, scores, n + 1)


@mistake
def one_too_few(m: Array, scores: Array, n: int) -> Lists:
    """This returns n - 1 items. A slice or a range already stops short of its end."""
    return right(m, scores, n - 1)


@mistake
def n_ignored(m: Array, scores: Array, n: int) -> Lists:
    """This returns every unrated item. Keep only the best n."""
    return right(m, scores, len(m))


@mistake
def zero_rating_as_unrated(m: Array, scores: Array, n: int) -> Lists:
    """An item that the user rated 0 is recommended. 0 is a rating: only NaN marks a missing one."""
    return rankings(np.isnan(m) | (m == 0), scores, n)


@mistake
def padded_with_rated_items(m: Array, scores: Array, n: int) -> Lists:
    """When fewer than n items are unrated, rated ones fill up the list. A very low score moves an
    item to the end, but does not remove it: return a shorter list."""
    return rankings(np.full(len(m), True), np.where(np.isnan(m), scores, -np.inf), n)


@mistake
def rated_items_scored_zero(m: Array, scores: Array, n: int) -> Lists:
    """Rated items get a score of 0 and stay in the ranking, where they beat every negative score.
    Remove them."""
    everything, zeroed = np.full(len(m), True), np.where(np.isnan(m), scores, 0)
    lengths = (n, min(n, int(np.isnan(m).sum())))
    return [best for length in lengths for best in rankings(everything, zeroed, length)]


@mistake
def negative_scores_dropped(m: Array, scores: Array, n: int) -> Lists:
    """Items whose score is negative are left out. Any unrated item may be recommended."""
    return [
        best for low in (-TIE, TIE) for best in rankings(np.isnan(m) & (scores > low), scores, n)
    ]


@mistake
def equal_scores_collapsed(m: Array, scores: Array, n: int) -> Lists:
    """Of items with equal scores, only the last is kept. Is the score used as a key, in a dict or
    the like? Two items with one score are two items."""
    equal = np.isnan(m) & (np.abs(scores[:, None] - scores) <= TIE)
    return rankings(np.isnan(m) & ~np.triu(equal, 1).any(axis=1), scores, n)


@mistake
def first_equal_item_repeated(m: Array, scores: Array, n: int) -> Lists:
    """Of items with equal scores, the first is listed again in place of the others. Searching for a
    score always finds its first item: keep each score together with its index."""
    equal = np.isnan(m) & (np.abs(scores[:, None] - scores) <= TIE)
    return [equal.argmax(axis=1)[right(m, scores, n)[0]].tolist()]


WRONG_ON_MOST_USERS = (
    rated_items_included,
    only_rated_items,
    filtered_after_the_cut,
    lowest_scores,
    best_last,
    in_order_of_index,
    position_among_unrated,
    one_too_few,
)


@task.example
def example() -> Inputs:
    U, V = np.array([[2.0, 0], [2, 1], [0, 2]]), np.array([[2.0, 0], [1, 1], [3, 2], [0, 1]])
    return EXAMPLE, U, V, 1, 3


def _draw(rng: Rng, items: int, rated: int, n: int) -> Inputs:
    M, user = ratings(rng, 3, items, missing=items // 2, least=0), int(rng.integers(1, 3))
    M[user] = np.where(rng.permutation(items) < rated, rng.integers(1, 6, items), np.nan)
    U, V = (rng.choice([-1, 1], (m, 2)) * rng.uniform(0.3, 2, (m, 2)).round(2) for m in (3, items))
    return M, U, V, user, n


@task.case(draws=1)
def one_rated(rng: Rng) -> Inputs:
    """a user with one rating"""
    return _draw(rng, items=6, rated=1, n=4)


@task.case(draws=1)
def a_few_rated(rng: Rng, *, score: str) -> Inputs:
    """a user who has rated some of the best items"""
    while True:
        M, U, V, user, n = inputs = _draw(rng, items=8, rated=3, n=3)
        results = [_lists(rule, inputs, score) for rule in (right, *WRONG_ON_MOST_USERS)]
        results += [_lists(right, inputs, other) for other in SCORE.values if other != score]
        results += [right(M[user], scores_of(U[0], V, score), n)]
        if all(len(lists) == 1 for lists in results) and all(
            a != b for a, b in combinations(results, 2)
        ):
            return inputs


@task.case(draws=1)
def zero_rating(rng: Rng, *, score: str) -> Inputs:
    """a rating of 0, with n = 1"""
    M, U, V, user, n = _draw(rng, items=5, rated=1, n=1)
    scores = scores_of(U[user], V, score)
    M[user, scores >= scores.max() - TIE] = 0
    return M, U, V, user, n


@task.case(draws=1)
def negative_scores(rng: Rng) -> Inputs:
    """scores that are all negative"""
    M, U, V, user, n = _draw(rng, items=5, rated=2, n=2)
    return M, -np.abs(U), np.abs(V), user, n


@task.case(draws=1)
def few_unrated(rng: Rng) -> Inputs:
    """fewer than n unrated items"""
    return _draw(rng, items=5, rated=3, n=4)


@task.case(draws=1)
def none_unrated(rng: Rng) -> Inputs:
    """a user who has rated everything"""
    return _draw(rng, items=4, rated=4, n=2)


@task.case(draws=1)
def equal_scores(rng: Rng) -> Inputs:
    """items with equal scores"""
    M, U, V, user, n = _draw(rng, items=5, rated=1, n=3)
    a, b, c, d = rng.permutation(np.flatnonzero(np.isnan(M[user])))
    V[[b, d]] = V[[a, c]]  # two equal pairs, so the cut after three items splits one
    return M, U, V, user, n


@task.case(draws=1, when={"score": ["dot", "closeness"]})
def new_user(rng: Rng) -> Inputs:
    """the first user, who has no ratings and a vector of zeros"""
    M, U, V, _, n = _draw(rng, items=4, rated=2, n=2)
    M[0], U[0] = np.nan, 0
    return M, U, V, 0, n


@task.alternative
def last_of_equals(M: Array, U: Array, V: Array, user: int, n: int, *, score: str) -> list[int]:
    order = np.argsort(scores_of(U[user], V, score), kind="stable")[::-1]
    return [j for j in order if np.isnan(M[user, j])][:n]


@task.alternative
def by_heap(M: Array, U: Array, V: Array, user: int, n: int, *, score: str) -> list[int]:
    unrated = [j for j, rating in enumerate(M[user]) if rating != rating]
    return heapq.nlargest(n, unrated, key=lambda j: scores_of(U[user], V[[j]], score)[0])

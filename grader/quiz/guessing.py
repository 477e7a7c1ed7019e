"""Blind rules: ways to answer without working the question, which must not beat chance by much."""

import bisect
import itertools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

from .items import SLACK, Answer, Part

# A rule fails a question when it earns this much more of the marks than guessing does, beyond
# what luck explains. A key that is always one of the middle two of four numbers gives 0.25.
MARGIN = 0.15
# Guessing a number earns next to nothing, but small whole answers must repeat: allow one in four.
NUMBER_CHANCE = 0.1
_STANDARD_ERRORS = 2

_COMMAND = re.compile(r"\\[A-Za-z]+")
_UNSEEN = re.compile(r"[${}^_*`]")
_ABSOLUTE = re.compile(r"\b(always|never|only|every|all|must|cannot|guarantee[sd]?)\b", re.I)

Rule = Callable[[Part], float]  # the share of a part's marks that the rule earns, on average


def winning_rules(parts: Sequence[Part], stem_varies: bool) -> list[str]:
    """Return a sentence for each blind rule that does too well on these draws of one part."""
    if parts[0].blanks:  # each blank is judged as a question of its own
        if parts[0].kind in ("matching", "ordering"):
            return []  # their choices are shuffled, and are the same for every blank
        parts = [blank for part in parts for blank in part.blanks]
    if parts[0].kind == "text":
        return []
    chance = fmean(map(_chance, parts))
    bar = chance + MARGIN
    bar += _STANDARD_ERRORS * math.sqrt(bar * (1 - bar) / len(parts))
    scores = {name: fmean(map(rule, parts)) for name, rule in _rules(parts, stem_varies)}
    fair = "" if parts[0].kind == "number" else f", where guessing earns {chance:.0%}"
    return [
        f"{name} earns {score:.0%} of the marks{fair}"
        for name, score in scores.items()
        if score > bar
    ]


def _chance(part: Part) -> float:
    if part.kind == "number":
        return NUMBER_CHANCE
    if part.kind != "multiple":
        return 1 / len(part.answers)
    # The better of ticking one box at random, and each box on the toss of a coin.
    right, count = sum(answer.right for answer in part.answers), len(part.answers)
    balances = sum(
        math.comb(right, hits) * math.comb(count - right, misses) * max(hits - misses, 0)
        for hits, misses in itertools.product(range(right + 1), range(count - right + 1))
    )
    return max(balances / right / 2**count, 1 / count)


def _rules(parts: Sequence[Part], stem_varies: bool) -> Iterator[tuple[str, Rule]]:
    kind = parts[0].kind
    if kind == "number":
        guess = _best_number(parts)
        yield f"always answering {guess:g}", lambda part: part.mark_number(guess).share
        return
    if kind == "multiple":
        yield "choosing everything", _ticking(lambda part, answer: True)
        yield "choosing the longer statements", _ticking(lambda p, a: _length(a) > _usual(p))
        yield "choosing the shorter statements", _ticking(lambda p, a: _length(a) < _usual(p))
        yield "avoiding words such as 'always'", _ticking(lambda p, a: not _is_absolute(a))
        return
    if stem_varies or kind == "true_false":
        keys = Counter(answer.text for part in parts for answer in part.answers if answer.right)
        usual = keys.most_common(1)[0][0]
        yield f"always answering {usual}", _preferring(lambda answer: answer.text == usual)
    if kind == "true_false":
        middle = fmean(len(part.prompt) for part in parts)
        yield "calling the longer statements true", _calling(lambda text: len(text) > middle)
        yield "calling the shorter statements true", _calling(lambda text: len(text) < middle)
        yield "calling false what says 'always'", _calling(lambda text: not _ABSOLUTE.search(text))
        return
    yield "the longest choice", _preferring(_length)
    yield "the shortest choice", _preferring(lambda answer: -_length(answer))
    yield "avoiding words such as 'always'", _preferring(lambda answer: not _is_absolute(answer))
    if all(answer.value is not None for part in parts for answer in part.answers):
        yield "the middle value", _ranked(lambda n: {(n - 1) // 2, n // 2})
        yield "the smallest value", _ranked(lambda n: {0})
        yield "the second smallest value", _ranked(lambda n: {1})
        yield "the second largest value", _ranked(lambda n: {n - 2})
        yield "the largest value", _ranked(lambda n: {n - 1})


def _best_number(parts: Sequence[Part]) -> float:
    """Return the number that lies within the tolerance of the most keys."""
    lows = sorted((part.answers[0].value or 0) - part.tolerance for part in parts)
    highs = sorted((part.answers[0].value or 0) + part.tolerance for part in parts)
    keys = [float(part.key) for part in parts]
    return max(
        keys + lows,
        key=lambda x: bisect.bisect_right(lows, x + SLACK) - bisect.bisect_left(highs, x - SLACK),
    )


def _preferring(merit: Callable[[Answer], float]) -> Rule:
    def rule(part: Part) -> float:
        best = max(map(merit, part.answers))
        return fmean(answer.right for answer in part.answers if merit(answer) == best)

    return rule


def _ranked(ranks: Callable[[int], set[int]]) -> Rule:
    def rule(part: Part) -> float:
        ordered = sorted(part.answers, key=lambda answer: answer.value or 0)
        return fmean(ordered[rank].right for rank in ranks(len(ordered)))

    return rule


def _ticking(ticks: Callable[[Part, Answer], bool]) -> Rule:
    return lambda p: p.mark_choices([i for i, a in enumerate(p.answers) if ticks(p, a)]).share


def _calling(is_true: Callable[[str], bool]) -> Rule:
    return lambda part: part.mark_choices([0 if is_true(part.prompt) else 1]).share


def _length(answer: Answer) -> int:
    """Return about how many characters a student sees."""
    return len(_UNSEEN.sub("", _COMMAND.sub("x", answer.text)))


def _usual(part: Part) -> float:
    return fmean(map(_length, part.answers))


def _is_absolute(answer: Answer) -> bool:
    return bool(_ABSOLUTE.search(answer.text))

"""Which pairs are found, and which are left alone."""

import inspect
import random

import pytest

from benchmarks.classes import regression_answers
from grader.copies import Candidate, compare
from grader.copies.matching import MOST_PARTNERS
from grader.judging.records import Record, TaskResult
from grader.loading.cells import Sources, read_sources
from reference import descent, factorization, likelihood, neighbors, trees
from tests.copies.disguises import DISGUISES, as_notebook, disguised

# Unrelated programs of a realistic size.
OTHERS = [inspect.getsource(module) for module in (descent, likelihood, neighbors, trees)]
ORIGINAL = inspect.getsource(factorization)
SHORT = """
def fit(X, y, lam):
    w = np.zeros(X.shape[1])
    w = w - 0.5 * X.T @ (X @ w - y) / len(y)
    return w * (1 - lam)
"""


def candidate(id, text, name="work.py", tasks=(), variant=None, **rest):
    record = Record(id, "graded", 0, 0, tasks=tuple(tasks), variant=variant or {})
    return Candidate(id, read_sources({name: text.encode()}).cells, record, **rest)


def others():
    return [candidate(f"other{i}", text) for i, text in enumerate(OTHERS)]


def natural_class(size):
    """Each answer is one of a few natural forms, and so many submissions are alike by chance."""
    rng = random.Random(1)
    return [candidate(f"s{i}", "\n".join(regression_answers(rng))) for i in range(size)]


def found(candidates, handout=()):
    return [pair.students for pair in compare(candidates, handout).pairs]


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_disguised_copy_in_a_notebook_is_found(disguise):
    copy = as_notebook(disguised(ORIGINAL, DISGUISES[disguise], random.Random(0)))
    class_ = [candidate("ann", ORIGINAL), candidate("bob", copy, "work.ipynb"), *others()]
    [pair] = compare(class_).pairs
    assert pair.students == ("ann", "bob")
    assert pair.share > 0.9


def test_a_copied_function_is_found_and_named_among_other_work():
    function = inspect.getsource(trees.cheapest_split)
    class_ = [
        *natural_class(40),
        candidate("ann", OTHERS[3]),
        candidate("bob", ORIGINAL + function),
    ]
    [pair] = compare(class_).pairs
    assert (pair.students, pair.passages) == (("ann", "bob"), ("cheapest_split",))


def test_the_handouts_code_counts_for_nothing():
    class_ = [candidate(id, ORIGINAL + own) for id, own in zip("ab", OTHERS, strict=False)]
    assert found(class_) == [("a", "b")]
    assert found(class_, [read_sources({"handout.py": ORIGINAL.encode()})]) == []


@pytest.mark.parametrize("size", [20, 60, 400])
def test_natural_forms_are_not_copies(size):
    assert found(natural_class(size)) == []


def test_two_equal_short_answers_are_not_copies():
    short = "def ridge(X, y, lam):\n    return solve(X.T @ X + lam * eye(X.shape[1]), X.T @ y)\n"
    assert found([candidate("ann", short), candidate("bob", short)]) == []


def test_natural_forms_that_are_equal_to_the_letter_are_found():
    class_ = natural_class(200)
    [pair] = compare([*class_, Candidate("copy", class_[7].cells)]).pairs
    assert pair.students == ("s7", "copy")
    assert pair.evidence == ("Their code is the same to the letter.",)


@pytest.mark.parametrize("size", [3, 20])
def test_a_ring_does_not_make_its_own_code_look_common(size):
    rng = random.Random(0)
    texts = [ORIGINAL, *(disguised(ORIGINAL, DISGUISES["padded"], rng) for _ in range(size - 1))]
    ring = [candidate(f"ring{i:02}", text) for i, text in enumerate(texts)]
    assert compare([*ring, *natural_class(40)]).groups == [[member.id for member in ring]]


def test_a_huge_group_is_whole_without_listing_every_pair():
    size = 2 * MOST_PARTNERS
    cells = candidate("", ORIGINAL).cells
    comparison = compare([Candidate(f"s{i}", cells) for i in range(size)])
    assert [len(group) for group in comparison.groups] == [size]
    assert len(comparison.pairs) < size * (size - 1) / 2


def test_members_of_one_team_and_two_earlier_students_are_not_pairs():
    assert found([candidate(id, ORIGINAL, team="A") for id in "ab"]) == []
    assert found([candidate(id, ORIGINAL, earlier=True) for id in "ab"]) == []
    assert found([candidate("a", ORIGINAL, team="A"), candidate("b", ORIGINAL, team="B")])


def wrong(**fields):
    return [TaskResult("fit", 0, 1, (), **fields)]


def test_rare_wrong_outputs_tip_a_small_match_but_a_known_mistake_does_not():
    def pair(**fields):
        both = [candidate(id, SHORT, tasks=wrong(**fields)) for id in "ab"]
        return compare([*both, *natural_class(200)]).pairs

    assert not pair()
    assert not pair(fingerprint="f", mistake="no_factor_of_two")
    assert pair(fingerprint="f")[0].evidence == ("Both give the same rare wrong outputs in fit.",)


def test_equal_wrong_outputs_alone_are_no_pair():
    tasks = wrong(fingerprint="f")
    assert found([candidate(f"s{i}", OTHERS[i], tasks=tasks) for i in range(2)]) == []


def test_an_answer_to_the_others_variant_is_evidence():
    ann = candidate("ann", SHORT, variant={"loss": "mean"})
    bob = candidate("bob", SHORT, tasks=wrong(convention={"loss": "mean"}), variant={"loss": "sum"})
    [pair] = compare([ann, bob, *natural_class(200)]).pairs
    assert pair.evidence == ("In fit, bob answers the variant of ann.",)


def test_a_copied_written_answer_is_found():
    text = (
        "When two columns are nearly parallel the normal equations square an already large "
        "condition number, so half of the digits are gone before the solver has even started, "
        "whereas a QR factorisation works on the design itself and keeps them."
    )
    ann = candidate("ann", "x = 1", tasks=wrong(answer=text))
    bob = candidate("bob", "y = 2", tasks=wrong(answer="I think: " + text.upper()))
    assert found([ann, bob, *natural_class(60)]) == [("ann", "bob")]
    assert found([ann, bob, *natural_class(60)], [Sources((), ((None, text),), {})]) == []


def test_matching_lines_point_to_each_other():
    moved = "# A comment.\n\n" + disguised(SHORT, DISGUISES["renamed"], random.Random(0))
    comparison = compare([candidate("a", SHORT), candidate("b", moved)])
    lines = {one[2]: other[2] for one, other in comparison.matches("a", "b").items()}
    assert lines == {3: 4, 4: 5, 5: 7}


@pytest.mark.parametrize(
    "text", ["def f(:\n", "x = " + "1 + " * 900 + "1", "x = " + "[" * 300, "# nothing", "%magic\n"]
)
def test_odd_code_is_no_obstacle(text):
    assert found([candidate("a", text), candidate("b", text + "\n"), candidate("c", SHORT)]) == []


def test_an_empty_class_has_no_pairs():
    assert found([]) == []

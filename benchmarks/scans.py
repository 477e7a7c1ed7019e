"""How reliably and how fast answer sheets are read: `python -m benchmarks.scans [PAPERS] [SEED]`.

A clean sheet has only filled bubbles. On an untidy one, a third of the boxes also hold a tick, an
erasure, a crossed-out bubble or a faint mark. A box is misread if it gives, with no doubt,
anything but what its sample student meant.
"""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from benchmarks.sample_sheets import DEVICES, PENS, Hand, bubbles_for, captured, printed_sheets
from grader.course.creation import create_course
from grader.quiz.building import build_quiz
from grader.quiz.builds import load_builds
from grader.quiz.scanning.bubbles import read_boxes
from grader.quiz.scanning.layout import ID, Box, sheet_pages
from grader.quiz.scanning.locating import find_pages

UNTIDY = ("tick", "erasure", "crossed out", "withdrawn", "faint")


def any_response(box: Box, rng: np.random.Generator) -> str:
    symbols = [bubble.symbol for bubble in box.design.groups[-1].bubbles]
    if box.column == ID:
        return str(rng.integers(10**6, 10**9))
    if len(box.design.groups) > 1:
        return f"{rng.normal() * 20:.{rng.integers(3)}f}"
    if box.design.groups[0].several:
        return "".join(symbol for symbol in symbols if rng.random() < 0.5)
    return str(rng.choice([*symbols, ""]))


def answer_untidily(hand: Hand, box: Box, response: str, how: str) -> str:
    """Fill a box in, and return what the student means by it."""
    own = bubbles_for(box, response)
    others = [bubble for bubble in box.design.bubbles if bubble not in own]
    if not (own and others):
        hand.answer(box, response)
    elif how in ("tick", "faint"):
        for bubble in own:
            hand.tick(box, bubble) if how == "tick" else hand.fill(box, bubble, 0.35)
    elif how == "withdrawn":
        for bubble in own:
            hand.fill(box, bubble)
            hand.cross(box, bubble)
        return ""
    else:
        hand.answer(box, response)
        other = others[hand.rng.integers(len(others))]
        if how == "erasure":
            hand.erase(box, other)
        else:
            hand.fill(box, other)
            hand.cross(box, other)
    return response


def trial(page: np.ndarray, boxes: list[Box], rng: np.random.Generator, clean: bool) -> Counter:
    """Fill in, capture and read one page, and count what came of it."""
    device, counts = str(rng.choice(DEVICES)), Counter()
    hand, meant = Hand(page, rng, str(rng.choice(list(PENS)))), []
    for box in boxes:
        response = any_response(box, rng)
        counts["marks"] += len(bubbles_for(box, response))
        if clean or rng.random() > 1 / 3:
            hand.answer(box, response)
            meant.append((response, "clean"))
        else:
            how = str(rng.choice(UNTIDY))
            meant.append((answer_untidily(hand, box, response, how), how))
    picture = captured(hand.page, rng, device)
    began = time.process_time()
    found = [page.picture for page in find_pages(picture) if page.picture is not None]
    readings = read_boxes(found[0], boxes) if found else []
    counts["seconds"] += time.process_time() - began
    counts["pages"] += 1
    counts[f"pages not found, {device}"] += not found
    if clean:
        counts["clean pages"] += 1
        counts["clean pages in doubt"] += not found or any(r.doubt for r in readings)
    for reading, (response, how) in zip(readings, meant, strict=False):
        counts[f"misread, {how}"] += not reading.doubt and reading.text != response
        counts[f"clean boxes in doubt, {device}: {reading.doubt}"] += clean and bool(reading.doubt)
    return counts


def main(papers: int = 100, seed: int = 0) -> None:
    cv2.setNumThreads(1)
    rng, counts = np.random.default_rng(seed), Counter()
    with tempfile.TemporaryDirectory() as folder:
        course = create_course(Path(folder, "course"))
        built = build_quiz(course, "regression", "pdf", papers, answer_sheet=True)
        layouts = sheet_pages(load_builds(course, "regression")[0]).values()
        pages = [boxes for paper in layouts for boxes in paper]
        for page, boxes in zip(printed_sheets(built.files[0]), pages, strict=True):
            for clean in (True, False):
                counts.update(trial(page, boxes, rng, clean))
    print(f"{counts['pages'] / counts.pop('seconds'):.1f} pages a second of CPU")
    print(f"{sum(n for what, n in counts.items() if what.startswith('misread'))} boxes misread")
    for what, count in sorted((+counts).items()):
        print(f"{count} {what}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

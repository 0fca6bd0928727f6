"""Lloyd's loop with its mistakes, and the distances and updates that the checks pass to it."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from sumsq.base.arrays import Matrix, Vector
from sumsq.practice.answers import close, same_partition
from sumsq.practice.slips import Slip


def euclidean(a: Vector, b: Vector) -> Any:
    return math.dist(_vector(a), _vector(b))


def manhattan(a: Vector, b: Vector) -> Any:
    return np.abs(_vector(a) - _vector(b)).sum()


def cosine(a: Vector, b: Vector) -> Any:
    return 1 - _vector(a) @ _vector(b) / (math.hypot(*a) * math.hypot(*b))


def mean(points: Matrix) -> Any:
    return _rows(points).mean(axis=0)


def median(points: Matrix) -> Any:
    return np.median(_rows(points), axis=0)


def _vector(point: Any) -> Any:
    if np.ndim(point) != 1:
        raise ValueError(f"`distance` takes one row and one centre, not shape {np.shape(point)}")
    return np.asarray(point)


def _rows(points: Any) -> Any:
    if not len(points):
        raise ValueError("`update` was given no points")
    return np.asarray(points)


# The mistakes that `run_lloyd` makes with any distance and update.
LOOP = {
    "one-pass": (
        "You stop after one pass. If you test whether the centres moved, are the old and the "
        "new ones the very same array?"
    ),
    "two-passes": (
        "You stop on the second pass. Are the old and the new labels the very same array?"
    ),
    "ten-passes": "You give up after ten passes. Go on until no label changes.",
    "labels-start-at-zero": (
        "You stop before the first update. If the old labels begin as zeros, what happens "
        "when every row is nearest to centre 0?"
    ),
    "never-moves": "The centres never leave the start. Is the result of each move kept?",
    "centres-first": "The labels go first.",
    "last-of-a-tie": "A row that is equally near to two centres goes to the later one.",
    "empty-cluster": "You update a centre that has won no rows. It should stay where it is.",
    "empty-is-zero": "A centre with no rows jumps to the origin. It should stay where it is.",
}


def run_lloyd(
    slip: Slip,
    X: Matrix,
    start: Matrix,
    distance: Callable[[Vector, Vector], Any],
    update: Callable[[Matrix], Any],
) -> Any:
    distance, update = slip(distance, ignores_distance=euclidean), slip(update, ignores_update=mean)
    centres, labels = start.copy(), np.full(len(X), slip(-1, labels_start_at_zero=0))
    for _ in range(slip(50, one_pass=1, two_passes=2, ten_passes=10, never_moves=1)):
        gaps = np.array([[distance(x, c) for c in centres] for x in X])
        last = len(centres) - 1 - gaps[:, ::-1].argmin(axis=1)
        previous, labels = labels, slip(gaps.argmin(axis=1), last_of_a_tie=last)
        if np.array_equal(labels, previous):
            break
        used = np.unique(labels)
        centres *= slip(1, empty_is_zero=0)
        for j in slip(used, empty_cluster=range(len(centres)), never_moves=[]):
            centres[j] = update(X[labels == j])
    return slip((labels, centres), centres_first=(centres, labels))


def same_clusters(answer: tuple[Any, Matrix], expected: tuple[Any, Matrix]) -> bool:
    """Compare `(labels, centres)` pairs, whatever the order of the centres."""
    if answer[1].ndim != 2 or not np.isin([answer[0], expected[0]], range(len(answer[1]))).all():
        return close(answer, expected)
    own, right = (centres[labels.astype(int)] for labels, centres in (answer, expected))
    every = close(np.sort(answer[1], axis=0), np.sort(expected[1], axis=0))
    return same_partition(answer[0], expected[0]) and close(own, right) and every

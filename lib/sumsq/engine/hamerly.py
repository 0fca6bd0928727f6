"""Lloyd's algorithm on a long table, with the labels of the plain steps for less work."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from sumsq.base.arrays import Indices, Labels, Matrix, Vector, row_blocks
from sumsq.clustering.lloyd import State, fill_empty, inertia, lloyd
from sumsq.engine.points import ACCURACY, ALL, Points, Rows

# Up to this many rows × features × clusters, the plain steps are about as quick as any.
SMALL = 5_000


class Run(NamedTuple):
    """Where Lloyd's algorithm ended."""

    state: State
    inertia: float
    passes: int
    converged: bool


def converge(points: Points, centres: Matrix, max_iter: int) -> Run:
    """Run Lloyd's algorithm to its fixed point, or for `max_iter` updates."""
    X = points.X
    metric = points.metric
    places: Rows = ALL  # where each row of X stands among the rows that are run
    if X.size * len(centres) <= SMALL:
        by_rows = np.ascontiguousarray(X)  # to round as `Points.nearest` does, and so `predict`
        states = lloyd(by_rows, centres, metric.cost, metric.update)
    else:
        distinct, places = merge_equal_rows(points)
        states = quick_lloyd(distinct, centres)
    state = next(states)
    passes = 1
    for later in islice(states, max_iter):
        state = later
        passes += 1
    centres, labels = state.centres, state.labels[places].copy()
    converged = next(states, None) is None  # no state is left to come
    blocks = row_blocks(*X.shape)  # to save memory
    total = sum(inertia(X[rows], State(centres, labels[rows]), metric.cost) for rows in blocks)
    # As in scikit-learn, the assignment after the last allowed update is not counted.
    return Run(State(centres, labels), total, min(passes, max_iter), converged)


def quick_lloyd(points: Points, centres: Matrix) -> Iterator[State]:
    """Yield the states of `lloyd`, skipping the rows whose nearest centre cannot have changed.

    A row's margin is how much further away its second centre is than its first. By the triangle
    inequality, a pass takes from it at most the move of its own centre plus the largest move.
    That is Hamerly's bound. Unlike `lloyd`, this changes the labels in place.
    """
    k = len(centres)
    cost = points.metric.cost
    labels, margins = measure(points, centres)
    if not (sizes := np.bincount(labels, minlength=k)).all():
        state = State(centres, labels)
        centres, _ = fill_empty(points.X, state, cost, lambda X, c, cost: points.nearest(c)[0])
        labels, margins = measure(points, centres)
        sizes = np.bincount(labels)
    yield State(centres, labels)

    update = points.running_update(labels, k)
    moved = old = np.empty(0, np.intp)
    while True:
        previous = centres
        centres = update(labels, moved, old)
        moves = points.lengths(cost(centres, previous))
        margins -= (moves + moves.max()).take(labels)
        [stale] = (margins <= 0).nonzero()
        found, margins[stale] = measure(points, centres, stale)
        moved = stale[found != labels[stale]]
        old = labels[moved]
        labels[stale] = found
        sizes += np.bincount(labels[moved], minlength=k) - np.bincount(old, minlength=k)
        if not sizes.all():  # begin again, with the repair
            yield from quick_lloyd(points, centres)
            return
        yield State(centres, labels)
        if len(moved) == 0:
            return


def measure(points: Points, centres: Matrix, rows: Indices | None = None) -> tuple[Labels, Vector]:
    """Return the rows' labels, and their margins less an allowance for rounding."""
    labels, costs = points.nearest(centres, rows)
    first, second = points.lengths(costs)
    return labels, second * (1 - 4 * ACCURACY) - first


def merge_equal_rows(points: Points) -> tuple[Points, Rows]:
    """Where many rows repeat, as colours do, return each once, and every row's place among them."""
    X = points.X
    if len(X) < 16_384:
        return points, ALL
    mixer = np.sqrt(np.arange(X.shape[1]) + np.pi)  # x·mixer is a key that equal rows share
    sample = X[:: len(X) // 2048] @ mixer
    if len(np.unique(sample)) > 0.9 * len(sample):
        return points, ALL
    _, first, places = np.unique(X @ mixer, return_index=True, return_inverse=True)
    twins = first[places]
    # Unequal rows can share a key by rounding. Each then stands for itself.
    twins = np.where((X[twins] == X).all(axis=1), twins, np.arange(len(X)))
    kept, places, counts = np.unique(twins, return_inverse=True, return_counts=True)
    return type(points)(X[kept], counts.astype(float)), places

"""Where the centres start: on random rows, or on the rows that k-means++ draws."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from sumsq.base.arrays import Indices, Matrix, Vector
from sumsq.clustering.distances import squared_distance

CostTable: TypeAlias = Callable[[Matrix, Matrix], Matrix]


def cost_table(X: Matrix, centres: Matrix) -> Matrix:
    """Return the cost of every row at every centre, with shape (k, n)."""
    return np.array([squared_distance(X, centre) for centre in centres])


def random_start(X: Matrix, k: int, rng: np.random.Generator) -> Matrix:
    """Return k of the rows, chosen with equal chances."""
    return X[rng.choice(len(X), k, replace=False)]


def plus_plus_start(
    X: Matrix, k: int, rng: np.random.Generator, trials: int = 1, table: CostTable = cost_table
) -> Matrix:
    """Return k rows by k-means++: the first with equal chances, and the rest by their costs."""
    first = random_start(X, 1, rng)
    costs = table(X, first)[0]  # each row's D²
    return np.vstack([first, *more_centres(X, costs, k - 1, rng, trials, table)])


def more_centres(
    X: Matrix,
    costs: Vector,
    count: int,
    rng: np.random.Generator,
    trials: int = 1,
    table: CostTable = cost_table,
) -> list[Vector]:
    """Return `count` more centres, given each row's cost at its nearest centre so far.

    With one trial, each is a row drawn in proportion to its cost. With more, the draw is greedy:
    it keeps the candidate that leaves the least inertia.
    """
    centres = []
    for _ in range(count):
        candidates = X[draw_rows(costs, trials, rng)]
        costs_after = np.minimum(costs, table(X, candidates))
        best = costs_after.sum(axis=1).argmin()
        centres.append(candidates[best])
        costs = costs_after[best]
    return centres


def draw_rows(costs: Vector, count: int, rng: np.random.Generator) -> Indices:
    """Draw as `rng.choice(len(costs), count, p=costs / costs.sum())` does, without its checks."""
    # Lay the costs end to end along a line, and see where random points on that line fall.
    ends = costs.cumsum()
    rows: Indices = ends.searchsorted(rng.random(count) * ends[-1])
    return rows


def greedy_start(
    X: Matrix, k: int, rng: np.random.Generator, table: CostTable = cost_table
) -> Matrix:
    """Return k rows by greedy k-means++, with the usual 2 + ln k trials for each."""
    return plus_plus_start(X, k, rng, 2 + int(math.log(k)), table)

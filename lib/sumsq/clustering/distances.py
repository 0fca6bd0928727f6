"""Three ways to measure how far a row lies from a centre, each with the centre that suits it.

A cost compares every row with one centre, or each row with its own. An update gives, for each of
k clusters, the centre of least total cost.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from sumsq.base import arrays
from sumsq.base.arrays import Labels, Matrix, Vector
from sumsq.base.settings import as_choice

Cost: TypeAlias = Callable[[Matrix, Matrix], Vector]
Update: TypeAlias = Callable[[Matrix, Labels, int], Matrix]


def squared_distance(X: Matrix, centre: Matrix) -> Vector:
    """Return ‖x − c‖² for each row x."""
    difference = X - centre
    # This is (difference**2).sum(axis=-1), but several times as fast.
    squares: Vector = np.einsum("...j,...j->...", difference, difference)
    return squares


def means(X: Matrix, labels: Labels, k: int) -> Matrix:
    """Return the mean of each cluster."""
    clusters = [X[labels == j] for j in range(k)]
    # This is rows.mean(axis=0), taken so that a large offset costs no digits.
    return np.array([arrays.centre(rows)[0] for rows in clusters])


def manhattan_distance(X: Matrix, centre: Matrix) -> Vector:
    """Return the sum of |x − c| over the features, for each row x."""
    sums: Vector = np.einsum("...j->...", np.abs(X - centre))  # a quicker .sum(axis=-1)
    return sums


def medians(X: Matrix, labels: Labels, k: int) -> Matrix:
    """Return the median of each feature in each cluster."""
    return np.array([np.median(X[labels == j], axis=0) for j in range(k)])


def unit_rows(X: Matrix, name: str = "X") -> Matrix:
    """Return the rows scaled to length 1."""
    largest = np.abs(X).max(axis=1, keepdims=True)
    if not largest.all():
        raise ValueError(
            f"{name} has only zeros in row {largest.argmin()}, so that row has no direction. "
            "Drop it, or use another metric than cosine."
        )
    unit: Matrix = X / largest  # first, so that no square underflows
    unit /= np.sqrt(np.vecdot(unit, unit))[:, None]
    return unit


def cosine_distance(X: Matrix, centre: Matrix) -> Vector:
    """Return 1 − x·c for rows and a centre that have been through `unit_rows`."""
    # ‖x − c‖² = ‖x‖² − 2x·c + ‖c‖² = 2 − 2x·c. This form keeps its digits when x·c is near 1.
    return squared_distance(X, centre) / 2


def directions(X: Matrix, labels: Labels, k: int) -> Matrix:
    """Return the mean of each cluster of unit rows, scaled to length 1."""
    return onto_sphere(means(X, labels, k))


def onto_sphere(centres: Matrix) -> Matrix:
    """Scale means to length 1. Where the rows cancel exactly, any direction will do."""
    return unit_rows(np.where(centres.any(axis=1, keepdims=True), centres, 1.0))


def unchanged(X: Matrix, name: str = "X") -> Matrix:
    """Return X as it is."""
    return X


@dataclass(frozen=True)
class Metric:
    """A cost, with the update that lowers it.

    `distance` turns costs into the distances that the silhouette averages. `prepare` puts rows in
    the form that the cost expects.
    """

    name: str
    cost: Cost
    update: Update
    distance: Callable[[Matrix], Matrix] = unchanged
    prepare: Callable[..., Matrix] = unchanged


EUCLIDEAN = Metric("euclidean", squared_distance, means, distance=np.sqrt)
MANHATTAN = Metric("manhattan", manhattan_distance, medians)
COSINE = Metric("cosine", cosine_distance, directions, prepare=unit_rows)


def as_metric(name: str) -> Metric:
    """Return the metric of that name."""
    metrics = {metric.name: metric for metric in (EUCLIDEAN, MANHATTAN, COSINE)}
    return metrics[as_choice(name, "metric", metrics)]

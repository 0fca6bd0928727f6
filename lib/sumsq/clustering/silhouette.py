"""The silhouette: how much nearer each row lies to its own cluster than to the next."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sumsq.base.arrays import Labels, Matrix, Vector
from sumsq.base.validation import as_labels, as_matrix, check_same_length, check_same_order
from sumsq.clustering.distances import EUCLIDEAN, Metric, as_metric
from sumsq.engine.distance_sums import distance_sums
from sumsq.engine.layouts import measurable

# Every pair of rows is measured, so this many already takes minutes.
MOST_ROWS = 500_000


def silhouettes(sums: Matrix, labels: Labels, sizes: NDArray[np.intp]) -> Vector:
    """Return (b − a)/max(a, b), where `sums[i, j]` is row i's total distance to cluster j.

    a is the row's mean distance to the rest of its cluster, and b to the nearest other cluster.
    """
    rows = np.arange(len(labels))
    companions = sizes[labels] - 1
    a = sums[rows, labels] / np.maximum(companions, 1)
    mean_distances = sums / sizes
    mean_distances[rows, labels] = np.inf
    b = mean_distances.min(axis=1)
    larger = np.maximum(a, b)
    defined = (companions > 0) & (larger > 0)
    scores: Vector = np.divide(b - a, larger, out=np.zeros(len(rows)), where=defined)
    return scores


# The method ends here. The engine measures the distances, and adds them up into those sums.


def all_silhouettes(X: Matrix, labellings: Sequence[Labels], metric: Metric = EUCLIDEAN) -> Matrix:
    """Return a row of silhouettes for each labelling, measuring the distances only once."""
    scores = np.empty((len(labellings), len(X)))
    sizes = [np.bincount(labels) for labels in labellings]
    for rows, sums in distance_sums(X, labellings, metric):  # a block of rows at a time
        for m, labels in enumerate(labellings):
            scores[m, rows] = silhouettes(sums[m], labels[rows], sizes[m])  # for labelling m
    return scores


def check_silhouette_rows(n: int) -> None:
    """Refuse at once a silhouette that would take too long."""
    if n > MOST_ROWS:
        raise ValueError(
            f"The silhouette measures every pair of rows, and X has {n:,}; the limit is "
            f"{MOST_ROWS:,}. Pass a random sample of the rows."
        )


def silhouette_samples(X: ArrayLike, labels: ArrayLike, metric: str = "euclidean") -> Vector:
    """Return each row's silhouette, from −1 (in the wrong cluster) to 1 (well inside its own).

    A cluster of one scores 0. `metric` is `"euclidean"`, `"manhattan"` or `"cosine"`. Memory grows
    with the number of rows, but time with its square; the limit is 500,000 rows.

    >>> silhouette_samples([0, 2, 10], [0, 0, 1])
    array([0.8 , 0.75, 0.  ])
    """
    values = as_matrix(X)
    measure = as_metric(metric)
    names, numbers = as_labels(labels)
    check_same_length(X=values, labels=numbers)
    check_same_order(X=X, labels=labels)
    check_silhouette_rows(len(values))
    if not 1 < len(names) < len(values):
        found = "only one label" if len(names) == 1 else "a different label for every row"
        raise ValueError(
            f"There is {found}, but the silhouette compares a row's own cluster with another. "
            "Pass at least 2 clusters, and fewer clusters than rows."
        )
    scores: Vector = all_silhouettes(measurable(values, measure), [numbers], measure)[0]
    return scores


def silhouette_score(X: ArrayLike, labels: ArrayLike, metric: str = "euclidean") -> float:
    """Return the mean of `silhouette_samples`. Scores under different metrics are not comparable.

    >>> round(silhouette_score([0, 1, 10, 11], ["a", "a", "b", "b"]), 4)
    0.8997
    """
    return float(silhouette_samples(X, labels, metric).mean())

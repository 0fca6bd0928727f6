"""The gap statistic: set the data's log inertia beside that of uniform data, for each k."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from sumsq.base.arrays import Matrix, Seed, Vector
from sumsq.base.settings import as_count, as_generator
from sumsq.base.validation import as_matrix
from sumsq.clustering.choosing import as_ks
from sumsq.clustering.kmeans import KMeans
from sumsq.components import principal_components
from sumsq.engine.distinct import count_distinct
from sumsq.results.clustering import GapResult


def uniform_like(X: Matrix, rng: np.random.Generator) -> Matrix:
    """Return as many rows without clusters: uniform in a box that is turned to fit X."""
    mean, directions, _ = principal_components(X)  # the box's axes, from chapter 15
    turned = (X - mean) @ directions.T
    uniform: Matrix = rng.uniform(turned.min(axis=0), turned.max(axis=0), turned.shape)
    return uniform  # turning it back would change no distance


def gaps(observed: Vector, references: Matrix) -> tuple[Vector, Vector]:
    """Return each k's gap and its standard error, from log inertias: one row for each reference."""
    return references.mean(axis=0) - observed, standard_errors(references)


def standard_errors(references: Matrix) -> Vector:
    """Return how far one more reference's scores would typically lie from the mean of these."""
    errors: Vector = references.std(axis=0) * np.sqrt(1 + 1 / len(references))
    return errors


def first_unbeaten(gaps: Vector, errors: Vector) -> int:
    """Return the place of the first gap that no other beats by more than three standard errors."""
    unbeaten = gaps >= np.max(gaps - 3 * errors)
    return int(np.flatnonzero(unbeaten)[0])


# The method ends here. What follows checks the input, and runs it.


def gap_statistic(
    X: ArrayLike, ks: Iterable[int] = range(1, 9), n_references: int = 20, random_state: Seed = None
) -> GapResult:
    """Compare each k's log inertia with that of uniform data, which has no clusters.

    The result displays as a table, and has the arrays `ks`, `gaps`, `standard_errors`,
    `log_inertias` and `reference_log_inertias` (a row for each of the `n_references` uniform sets).
    `best_k` is the smallest k whose gap no other beats by more than three standard errors; 1 means
    no clusters. Tibshirani, Walther and Hastie compare each k with the next alone, which stops
    too soon where many clusters are evenly spread. Looking further ahead has its price: it can
    find clusters in one skewed cloud, where `find_clusters` does not.

    >>> gap_statistic(np.linspace(0, 1, 50), ks=[1, 2, 3], random_state=0).best_k
    1
    """
    values = as_matrix(X)
    ks = as_ks(ks)
    n_references = as_count(n_references, "n_references", least=2)
    rng = as_generator(random_state)
    if (distinct := count_distinct(values, ks[-1] + 1)) <= ks[-1]:
        raise ValueError(
            f"X has {distinct} distinct rows, so {ks[-1]} clusters leave no inertia to "
            f"compare. Keep every k in ks below {distinct}."
        )

    def log_inertias(rows: Matrix) -> Vector:
        seed = int(rng.integers(2**31))  # the fits draw from this, and leave rng to the references
        return np.log([KMeans(k, random_state=seed).fit(rows).inertia_ for k in ks])

    references = np.array([log_inertias(uniform_like(values, rng)) for _ in range(n_references)])
    observed = log_inertias(values)
    gap, errors = gaps(observed, references)
    best_k = ks[first_unbeaten(gap, errors)]
    return GapResult(np.array(ks), observed, references, gap, errors, best_k)

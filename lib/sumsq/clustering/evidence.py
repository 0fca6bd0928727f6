"""Are there clusters at all? k-means cuts any table into parts, so we ask for evidence.

A number of clusters k is *clear* if it passes two tests. Its silhouette leads those of single
clouds that resemble the data, and the rows thin out between its neighbouring centres. Those clouds
keep any valley that lies along one column, so the columns get a look of their own.
"""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sumsq.base import arrays
from sumsq.base.arrays import Indices, Labels, Matrix, Seed, Vector
from sumsq.base.settings import as_count, as_generator
from sumsq.base.validation import as_features
from sumsq.clustering.choosing import as_ks, choose_k
from sumsq.clustering.gap import standard_errors
from sumsq.clustering.kmeans import KMeans
from sumsq.clustering.seeding import cost_table
from sumsq.engine.distinct import count_distinct
from sumsq.results.clustering import Evidence

# These marks were set by trial. docs/accuracy.md has the rule's error rates on other tables.
LEAST_LEAD = 0.05  # beyond its standard error
LEAST_DEPTH = 1.5  # for two clusters
MORE_DEPTH = 0.2  # for each further one, as k-means puts every border where chance has left room
MOST_ROWS = 1_000


def one_cloud_like(X: Matrix, rng: np.random.Generator) -> Matrix:
    """Return one cloud with the values of each column of X, and about its rank correlations."""
    n = len(X)
    R = ranks(X) - (n - 1) / 2
    normal = rng.normal(size=(n, n)) @ R  # each row is a random mix of R's, with covariance RᵀR
    return np.take_along_axis(np.sort(X, axis=0), ranks(normal), axis=0)


def ranks(X: Matrix) -> Indices:
    """Return the place that each value would have if its column were sorted."""
    return X.argsort(axis=0).argsort(axis=0)


def depth(u: int, v: int) -> float:
    """Return how far a valley's count v lies below a peak's count u, in standard errors."""
    return (u - v) / math.sqrt(max(u + v, 1))


def valley_depth(X: Matrix, centres: Matrix, labels: Labels) -> float:
    """Return how clearly the rows thin out between each centre and its nearest neighbour."""
    apart = cost_table(centres, centres)
    np.fill_diagonal(apart, np.inf)
    pairs = {(min(i, j), max(i, j)) for i, j in enumerate(apart.argmin(axis=1))}
    peaks = valleys = 0
    for i, j in pairs:
        line = centres[j] - centres[i]
        rows = X[(labels == i) | (labels == j)]  # other clusters must not fill the valley
        along = (rows - centres[i]) @ line / (line @ line)  # 0 at one centre, and 1 at the other
        first, middle, last = np.histogram(along, [-0.25, 0.25, 0.75, 1.25])[0]
        peaks += min(first, last)
        valleys += middle
    return depth(peaks, valleys)


def is_clear(ks: Indices, leads: Vector, errors: Vector, depths: Vector) -> NDArray[np.bool_]:
    """Say which k pass both tests."""
    leading = leads > LEAST_LEAD + errors
    parted = depths > LEAST_DEPTH + MORE_DEPTH * (ks - 2)
    return leading & parted


def column_depth(column: Vector) -> float:
    """Return the depth of the deepest valley in a column's histogram, or 0 if there is none."""
    low, high = np.quantile(column, [0.02, 0.98])  # so that a few far rows cannot set the bins
    deepest = 0.0
    for bins in (6, 12):  # wide bins hold more rows, and narrow ones can find a narrow valley
        counts = np.histogram(column, np.linspace(low, high, bins + 1))[0]
        for i in range(1, bins - 1):
            peak = min(counts[:i].max(), counts[i + 1 :].max())  # the lower of the two sides
            if counts[i] <= peak / 2:  # among many rows, even a slight dip is many errors deep
                deepest = max(deepest, depth(peak, counts[i]))
    return deepest


def columns_with_valleys(X: Matrix) -> Indices:
    """Return the columns that have a valley too deep for chance."""
    # One depth passes z by chance less often than exp(−z²/2), a standard bound for the normal
    # curve, which we set to 1/(100d). It is a rough mark, as each column has several depths.
    z = np.sqrt(2 * np.log(100 * X.shape[1]))
    return np.flatnonzero([column_depth(column) > z for column in X.T])


def unround(column: Vector, rng: np.random.Generator) -> Vector:
    """Spread each repeated value half way to its neighbours, so that rounding makes no valleys."""
    values, places, counts = np.unique(column, return_inverse=True, return_counts=True)
    steps = np.diff(values) if len(values) > 1 else np.zeros(1)
    # The least and the greatest value have one neighbour, and spread as far on their other side.
    below = np.append(steps[0], steps)
    above = np.append(steps, steps[-1])
    spread = rng.uniform(column - below[places] / 2, column + above[places] / 2)
    return np.where(counts[places] > 1, spread, column)


def category_columns(X: Matrix) -> Indices:
    """Return the columns of two values, unless they outnumber the measurements.

    One such column cuts every cluster in two, and hides the groups in the other columns. But
    where most columns are answers of yes or no, any groups must be sought in those.
    """
    counts = np.array([len(np.unique(column)) for column in X.T])
    if np.sum(counts == 2) > np.sum(counts > 2):
        return np.array([], np.intp)
    return np.flatnonzero(counts == 2)


def find_clusters(
    X: ArrayLike, ks: Iterable[int] = range(2, 21), n_references: int = 5, random_state: Seed = None
) -> Evidence:
    """Say whether the rows of `X` form clusters, and if so how many. Scale the columns first.

    Of the clear k, the one with the highest silhouette wins. If none is clear but some columns
    have valleys, the silhouette chooses k on those alone. The evidence comes from at most 1,000
    random rows, and a k above 2 is tried only if it leaves five of them to a cluster. Columns of
    two values are categories, and are left out unless they outnumber the measurements.

    The result displays as a table. It has `has_clusters`, `k` (1 if there are none), every row's
    `labels`, and the `model`, a `KMeans` fitted on `X[:, columns]`. The evidence is in the arrays
    `ks`, `inertias`, `silhouettes`, `leads`, `standard_errors`, `depths`, `clear` and
    `valley_columns`.

    >>> rows = np.random.default_rng(0).normal(size=(80, 2))
    >>> find_clusters(rows, random_state=0).has_clusters
    False
    >>> rows[:40] += 6
    >>> find_clusters(rows, random_state=0).k
    2
    """
    values, names = as_features(X)
    n_references = as_count(n_references, "n_references", least=2)
    rng = as_generator(random_state)
    seed = int(rng.integers(2**31))  # the fits draw from this, and leave rng to the references
    sample = values[rng.permutation(len(values))[:MOST_ROWS]]
    categories = category_columns(sample)
    measured = np.setdiff1d(range(names.count), categories)
    # Each cluster needs a distinct row, and five rows in all. The count stops at `enough`.
    most = count_distinct(sample[:, measured], enough=max(2, len(sample) // 5))
    ks = [k for k in as_ks(ks) if 2 <= k <= most and k < len(sample)]
    if not ks:
        raise ValueError(
            f"No k in ks can be tried on {len(values):,} rows. A k must be at least 2, and needs "
            "as many distinct rows; above 2 it needs five rows for each cluster."
        )
    mean, centred = arrays.centre(sample)
    rows = np.column_stack([unround(centred[:, j], rng) for j in measured])

    # Step 1: find which k are clear.
    choice = choose_k(rows, ks, random_state=seed)
    clouds = [one_cloud_like(rows, rng) for _ in range(n_references)]
    references = np.array([choose_k(cloud, ks, random_state=seed).silhouettes for cloud in clouds])
    leads = choice.silhouettes - references.mean(axis=0)
    errors = standard_errors(references)
    fits = choice.models.values()
    depths = np.array([valley_depth(rows, fit.cluster_centers_, fit.labels_) for fit in fits])
    clear = is_clear(choice.ks, leads, errors, depths)

    valleys = columns_with_valleys(rows)
    used = measured
    if clear.any():  # Step 2: of those, take the one with the highest silhouette.
        k = ks[np.where(clear, choice.silhouettes, -np.inf).argmax()]
        centres = choice.models[k].cluster_centers_
    elif len(valleys):  # Step 3: failing that, cluster on the columns that have valleys.
        used = measured[valleys]
        distinct = count_distinct(sample[:, used], enough=most)
        ks = [k for k in ks if k <= distinct] or [2]  # a valley makes at least two clusters
        along = choose_k(rows[:, valleys], ks, random_state=seed)
        centres = along.models[along.best_k].cluster_centers_
    else:
        centres = np.zeros((1, len(used)))

    # Carry the sample's centres over to all the rows.
    model = KMeans(len(centres), init=centres + mean[used]).fit(values[:, used])
    return Evidence(
        ks=choice.ks,
        inertias=choice.inertias,
        silhouettes=choice.silhouettes,
        leads=leads,
        standard_errors=errors,
        depths=depths,
        clear=clear,
        valley_columns=measured[valleys],
        category_columns=categories,
        columns=used,
        names=names.labels(),
        largest_k=ks[-1],
        model=model,
    )

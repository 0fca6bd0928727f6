"""How many clusters are there? Fit each k, and compare their inertias and silhouettes."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from sumsq.base.arrays import Seed
from sumsq.base.settings import as_count
from sumsq.base.validation import as_matrix
from sumsq.clustering.distances import as_metric
from sumsq.clustering.kmeans import KMeans
from sumsq.clustering.silhouette import all_silhouettes, check_silhouette_rows
from sumsq.results.clustering import KChoice


def choose_k(
    X: ArrayLike, ks: Iterable[int], metric: str = "euclidean", random_state: Seed = None
) -> KChoice:
    """Fit `KMeans` for each k, and return a table of the inertias and mean silhouettes.

    The result has the arrays `ks` (in rising order), `inertias` and `silhouettes`; `best_k`, where
    the silhouette is highest; and `models[k]`, the fitted `KMeans`. One cluster has no silhouette,
    so that entry is NaN: `find_clusters` can tell whether there are clusters at all.

    >>> choose_k([0, 1, 10, 11, 20, 21], ks=[1, 2, 3], random_state=0).best_k
    3
    """
    values = as_matrix(X)
    measure = as_metric(metric)
    ks = as_ks(ks)
    check_silhouette_rows(len(values))
    if not (scored := [k for k in ks if 1 < k < len(values)]):
        raise ValueError(
            f"A silhouette needs at least 2 clusters, and fewer than the {len(values):,} rows. "
            "Put such a k in ks."
        )
    # The largest k goes first, so that too few distinct rows are refused before any work.
    fits = {k: KMeans(k, metric=metric, random_state=random_state).fit(X) for k in reversed(ks)}
    labellings = [fits[k].labels_ for k in scored]
    scores = all_silhouettes(measure.prepare(values), labellings, measure).mean(axis=1)
    silhouettes = np.full(len(ks), np.nan)
    silhouettes[np.isin(ks, scored)] = scores
    models = {k: fits[k] for k in ks}
    inertias = np.array([fits[k].inertia_ for k in ks])
    return KChoice(np.array(ks), models, inertias, silhouettes, best_k=scored[scores.argmax()])


def as_ks(ks: Iterable[int]) -> list[int]:
    """Return the numbers of clusters to try, each once, in rising order."""
    counts = sorted({as_count(k, "Each k in ks") for k in ks}) if np.iterable(ks) else []
    if not counts:
        raise ValueError(f"ks must list numbers of clusters, such as range(1, 9), not {ks!r}.")
    return counts

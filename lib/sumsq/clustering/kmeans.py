"""The k-means estimator, which takes three steps: a start, a search, and Lloyd's algorithm.

>>> from sumsq.clustering.lloyd import lloyd
>>> from sumsq.clustering.search import local_search
>>> X = np.array([[0.0], [1], [10], [11]])
>>> rng = np.random.default_rng(0)
>>> start = greedy_start(X, 2, rng)  # chapter 11
>>> *_, last_round = local_search(X, start, rng)  # chapter 11
>>> *_, state = lloyd(X, last_round.best.centres)  # chapter 4
>>> inertia(X, state)
1.0

`KMeans._run` takes the same steps, with quicker measurements from `engine`. Wherever you meet
`points`, read `X`: it holds the rows, laid out so that their costs are quick to find. `dataclass`
writes the class's `__init__` from its settings, and `Transformer` supplies `fit` and `transform`.
"""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from sumsq.base.arrays import Labels, Matrix, Seed
from sumsq.base.estimator import Transformer
from sumsq.base.exceptions import ConvergenceWarning
from sumsq.base.settings import as_choice, as_count, as_generator, check_memory
from sumsq.base.validation import Columns, as_features
from sumsq.clustering.distances import as_metric
from sumsq.clustering.lloyd import State, inertia
from sumsq.clustering.seeding import greedy_start, random_start
from sumsq.engine.cells import quick_search, summarise
from sumsq.engine.hamerly import Run, converge
from sumsq.engine.layouts import lay_out, measurable, quick_distances, quick_nearest
from sumsq.engine.points import Points


@dataclass(eq=False, repr=False)
class KMeans(Transformer):
    """Group the rows around `n_clusters` centres, so that their total cost is small.

    - `init`: `"k-means++"` (its greedy form), `"random"` (rows chosen with equal chances), or an
      array of centres.
    - `n_init`: how many starts to try. The one that ends with the least cost is kept.
    - `refine`: whether to follow each start with a search that adds and removes centres, to
      escape local minima. `"auto"` is `True` unless `init` is an array.
    - `metric`: `"euclidean"` costs the squared distance, and its centres are means;
      `"manhattan"` has medians; `"cosine"` costs 1 − cos, and its centres have length 1.
    - `max_iter`: the most updates in the last run of Lloyd's algorithm. Running out warns.

    Fitted: `cluster_centers_`, `labels_`, `inertia_` (the total cost) and `n_iter_` (the passes
    of that last run). No cluster is empty, and a tie goes to the centre with the lowest number.
    Unlike scikit-learn's, the last run has no tolerance: it ends when no row changes cluster.
    `transform` gives each row's distance to each centre.

    >>> model = KMeans(2, random_state=0).fit([0, 1, 10, 11])
    >>> model.cluster_centers_.ravel(), model.inertia_
    (array([ 0.5, 10.5]), 1.0)
    """

    _kind: ClassVar[str] = "clusterer"  # scikit-learn's tools ask for this

    n_clusters: int
    init: str | ArrayLike = "k-means++"
    n_init: int = 1
    refine: bool | str = "auto"
    metric: str = "euclidean"
    max_iter: int = 100_000
    random_state: Seed = None

    def _learn(self, X: Matrix, columns: Columns) -> None:
        """Do the work of `fit`, which has checked X."""
        k = as_count(self.n_clusters, "n_clusters")
        n_init = as_count(self.n_init, "n_init")
        metric = as_metric(self.metric)
        rng = as_generator(self.random_state)
        points = lay_out(measurable(X, metric), metric)
        points.check_distinct(k)

        runs = (self._run(points, k, columns, rng) for _ in range(n_init))
        best = min(runs, key=lambda run: run.inertia)
        if not best.converged:
            warnings.warn(
                f"Rows were still changing clusters after max_iter={self.max_iter} steps. "
                "Raise it.",
                ConvergenceWarning,
                stacklevel=3,
            )
        self.cluster_centers_, self.labels_ = best.state
        self.inertia_ = best.inertia
        self.n_iter_ = best.passes
        self._metric = metric

    def _run(self, points: Points, k: int, columns: Columns, rng: np.random.Generator) -> Run:
        """Start, search if asked to, and run Lloyd's algorithm to its fixed point."""
        max_iter = as_count(self.max_iter, "max_iter")
        refine = as_choice(self.refine, "refine", ["auto", True, False])
        if refine == "auto":
            refine = isinstance(self.init, str)
        if refine and k > 1:
            few = summarise(points, k, rng)  # the rows, or fewer that stand in for a long table
            start = self._start(few, k, columns, rng)
            centres = quick_search(few, start, rng)  # runs `local_search`, then Hartigan's rule
        else:
            centres = self._start(points, k, columns, rng)
        return converge(points, centres, max_iter)  # runs `lloyd`, or its equal on a long table

    def _start(self, points: Points, k: int, columns: Columns, rng: np.random.Generator) -> Matrix:
        """Return the centres that `init` asks for."""
        if isinstance(self.init, str):
            if as_choice(self.init, "init", ["k-means++", "random"]) == "random":
                return random_start(points.X, k, rng)
            return greedy_start(points.X, k, rng, points.cost_table)
        centres, _ = as_features(self.init, "init")
        if centres.shape != (k, columns.count):
            raise ValueError(
                f"init has shape {centres.shape}. Pass one row for each cluster and one column "
                f"for each feature: {(k, columns.count)}."
            )
        return points.metric.prepare(columns.match(self.init), "init")

    def fit_predict(self, X: ArrayLike, y: object = None) -> Labels:
        """Find the clusters of `X`, and return `labels_`."""
        return self.fit(X).labels_

    def predict(self, X: ArrayLike) -> Labels:
        """Return the number of each row's nearest centre."""
        return quick_nearest(self._new_rows(X), self.cluster_centers_, self._metric)

    def score(self, X: ArrayLike, y: object = None) -> float:
        """Return minus the total cost of the rows of `X`, so that higher is better."""
        labels = self.predict(X)
        rows = self._metric.prepare(self._new_rows(X))
        return -inertia(rows, State(self.cluster_centers_, labels), self._metric.cost)

    def _apply(self, X: Matrix) -> Matrix:
        """Do the work of `transform`, which has checked X."""
        centres = self.cluster_centers_
        check_memory(len(X), len(centres), "The distances", "Transform fewer rows at a time.")
        return quick_distances(X, centres, self._metric)

    def _rename(self, names: list[str]) -> list[str]:
        """Name the columns that `transform` returns."""
        return [f"kmeans{j}" for j in range(len(self.cluster_centers_))]

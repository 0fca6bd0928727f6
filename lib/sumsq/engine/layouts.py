"""Each distance's own way to a quick table of costs, and to quick centres."""

from functools import cached_property

import numpy as np

from sumsq.base.arrays import EPSILON, SMALLEST_SQUARE, Indices, Labels, Matrix, Vector, row_blocks
from sumsq.clustering.distances import COSINE, EUCLIDEAN, MANHATTAN, Metric, onto_sphere
from sumsq.clustering.hartigan import move_single_rows
from sumsq.clustering.search import Fit
from sumsq.engine.distinct import count_distinct
from sumsq.engine.points import ACCURACY, FEW, Points, Rows, RunningUpdate, first_marked, too_few


class SquaredPoints(Points):
    """A cost that is `factor` times ‖x − c‖², and a centre that follows from the mean.

    ‖x − c‖² = ‖x‖² − 2x·c + ‖c‖² is the dot product of the lifted row [x, 1, ‖x‖²] with
    [−2c, ‖c‖², 1], so a whole table is one matrix product. Its rounding error grows with ‖x‖².
    So x is measured from the middle of the data, and a cost far below ‖x‖² is not trusted.
    """

    factor = 1.0

    def __init__(self, X: Matrix, weights: Vector | None = None) -> None:
        super().__init__(X, weights)
        n, d = X.shape
        sample = np.sort(X[:: 1 + n // 64], axis=0)
        self.origin = sample[len(sample) // 2]
        self.lifted = np.empty((n, d + 2))
        for rows in row_blocks(n, d):
            x = X[rows] - self.origin
            self.lifted[rows, :-2] = x
            self.lifted[rows, -2] = 1
            self.lifted[rows, -1] = np.einsum("ij,ij->i", x, x)

    def estimate(self, centres: Matrix, rows: Rows) -> tuple[Matrix, Vector]:
        x = self.lifted[rows] if isinstance(rows, slice) else self.lifted.take(rows, axis=0)
        lifted = np.empty((len(centres), x.shape[1]))
        c = np.subtract(centres, self.origin, out=lifted[:, :-2])
        lifted[:, -2] = self.factor * np.vecdot(c, c)
        lifted[:, -1] = self.factor
        c *= -2 * self.factor
        return lifted @ x.T, x[:, -1] * (10 * x.shape[1] * EPSILON / ACCURACY)

    def lengths(self, costs: Vector) -> Vector:
        return np.sqrt(costs)

    def sums(self, labels: Labels, k: int, rows: Rows = slice(None)) -> Matrix:
        """Return each cluster's weighted sum of these lifted rows, whose labels are given."""
        lifted = self.lifted[rows]
        if self.weights is not None:
            lifted = lifted * self.weights[rows, None]
        return cluster_sums(lifted, labels, k)

    def update(self, labels: Labels, k: int) -> Matrix:
        sums = self.sums(labels, k)
        return self.from_means(self.origin + sums[:, :-2] / sums[:, -2:-1])

    def running_update(self, labels: Labels, k: int) -> RunningUpdate:
        """Keep each cluster's sums, and change them only by the rows that move."""
        sums = self.sums(labels, k)
        most_squares = sums[:, -1].copy()

        def update(labels: Labels, moved: Indices, old: Labels) -> Matrix:
            sums[:] += self.sums(labels[moved], k, moved) - self.sums(old, k, moved)
            totals, sizes, squares = sums[:, :-2], sums[:, -2:-1], sums[:, -1]
            shifts = totals / sizes
            centres = self.origin + shifts
            # A sum keeps the rounding of the largest rows that it ever held, which can swamp a
            # tight cluster. Such a cluster is averaged afresh, about one of its own rows.
            np.maximum(most_squares, squares, out=most_squares)
            scatter = squares - np.vecdot(totals, shifts)
            for j in np.flatnonzero(scatter <= 1e-8 * most_squares):
                [members] = (labels == j).nonzero()
                weights = None if self.weights is None else self.weights[members]
                first = self.X[members[0]]
                centres[j] = first + np.average(self.X[members] - first, 0, weights)
            return self.from_means(centres)

        return update

    @classmethod
    def assign_once(cls, X: Matrix, centres: Matrix) -> Labels:
        """Skip the lifting, since ‖x‖² is the same at every centre. Near ties go the long way."""
        n, d = X.shape
        if n * len(centres) * d < FEW:
            return super().assign_once(X, centres)
        slopes = -2 * centres
        levels = np.vecdot(centres, centres)[:, None]
        labels = np.empty(n, np.intp)
        for rows in row_blocks(n, len(centres)):
            table = slopes @ X[rows].T
            table += levels
            rounding = 10 * (d + 2) * EPSILON * (np.linalg.norm(X[rows]) ** 2 + levels.max())
            close = table <= table.min(axis=0) + rounding
            labels[rows] = first_marked(close)
            if np.count_nonzero(close) > close.shape[1]:
                tied = rows.start + np.flatnonzero(close.sum(axis=0) > 1)
                labels[tied] = super().assign_once(X[tied], centres)
        return labels


class EuclideanPoints(SquaredPoints):
    """Squared distance and means."""

    metric = EUCLIDEAN

    def polish(self, fit: Fit) -> Matrix:
        """Try Hartigan's moves, unless the rows are so many that cells stand in for them."""
        return move_single_rows(self.X, fit) if self.weights is None else fit.centres


class CosinePoints(SquaredPoints):
    """Rows of unit length, for which 1 − x·c is half of ‖x − c‖²."""

    metric = COSINE
    factor = 0.5

    def from_means(self, means: Matrix) -> Matrix:
        return onto_sphere(means)

    def check_distinct(self, k: int) -> None:
        """Rows in one direction can differ by rounding once they are scaled."""
        if (distinct := count_distinct(self.X, k, decimals=12)) < k:
            raise too_few(distinct, "directions", k)


class ManhattanPoints(Points):
    """Manhattan distance has no matrix product, so its table is exact."""

    metric = MANHATTAN

    def __init__(self, X: Matrix, weights: Vector | None = None) -> None:
        super().__init__(np.ascontiguousarray(X), weights)  # a median gathers whole rows

    def estimate(self, centres: Matrix, rows: Rows) -> tuple[Matrix, Vector]:
        X = self.X[rows]
        table = np.zeros((len(centres), len(X)))
        if X.shape[1] > 24:
            for block in row_blocks(len(X), centres.size):
                table[:, block] = self.metric.cost(X[block], centres[:, None])
        else:  # one feature at a time, so that NumPy's inner loop runs along the many rows
            for x, c in zip(X.T.copy(), centres.T, strict=True):
                difference = x - c[:, None]
                table += np.abs(difference, out=difference)
        return table, np.zeros(1)

    def update(self, labels: Labels, k: int) -> Matrix:
        if self.weights is None:
            return np.array([_median(self.X.compress(labels == j, axis=0)) for j in range(k)])
        # Line the rows up by feature, then by cluster, then by value. A median stands where the
        # running weight is half way through its cluster.
        by_label = labels.astype(np.min_scalar_type(k))[self.by_value].argsort(kind="stable")
        line = np.take_along_axis(self.by_value, by_label, axis=1).ravel()
        running = self.weights[line].cumsum()
        sizes = np.bincount(labels, self.weights)
        feature_starts = sizes.sum() * np.arange(self.X.shape[1])
        halfway = (sizes.cumsum() - sizes / 2)[:, None] + feature_starts
        lower = np.take_along_axis(self.X, line[running.searchsorted(halfway, "left")], axis=0)
        upper = np.take_along_axis(self.X, line[running.searchsorted(halfway, "right")], axis=0)
        return (lower + upper) / 2

    @cached_property
    def by_value(self) -> Indices:
        """For each feature, the row numbers from its least value to its greatest."""
        return np.argsort(self.X.T.copy())


LAYOUTS: dict[str, type[Points]] = {
    layout.metric.name: layout for layout in (EuclideanPoints, CosinePoints, ManhattanPoints)
}


def measurable(X: Matrix, metric: Metric) -> Matrix:
    """Return the prepared rows, unless they are so small that their costs would round to 0."""
    X = metric.prepare(X)
    largest = np.array([max(X.max(), -X.min())])
    if largest.any() and metric.cost(largest, np.zeros(1)) < SMALLEST_SQUARE:
        raise ValueError("Every value in X is too small to square. Use smaller units.")
    return X


def lay_out(X: Matrix, metric: Metric) -> Points:
    """Return rows that the metric has prepared, in the layout that suits it."""
    return LAYOUTS[metric.name](X)


def quick_nearest(X: Matrix, centres: Matrix, metric: Metric) -> Labels:
    """Return the labels of `lloyd.nearest` for new rows."""
    return LAYOUTS[metric.name].assign_once(metric.prepare(X), centres)


def quick_distances(X: Matrix, centres: Matrix, metric: Metric) -> Matrix:
    """Return each new row's distance to each centre, with shape (n, k)."""
    points = lay_out(metric.prepare(X), metric)
    distances = np.empty((len(X), len(centres)))
    for rows in row_blocks(*distances.shape):
        distances[rows] = metric.distance(points.costs(centres, rows).T)
    return distances


def cluster_sums(X: Matrix, labels: Labels, k: int) -> Matrix:
    """Return the sum of each cluster's rows."""
    d = X.shape[1]
    sums = np.zeros((k, d))
    for rows in row_blocks(len(X), d):
        if k <= 20:  # for few clusters, a product with their indicators is the quicker
            sums += (labels[rows] == np.arange(k)[:, None]) @ X[rows]
        else:
            places = labels[rows, None] * d + np.arange(d)  # where each entry belongs in sums
            sums += np.bincount(places.ravel(), X[rows].ravel(), k * d).reshape(k, d)
    return sums


def _median(X: Matrix) -> Vector:
    """Return `np.median(X, axis=0)` by one partition of each feature, where NumPy makes two."""
    features = X.T.copy()
    half, odd = divmod(len(X), 2)
    features.partition(half)
    median: Vector = (features[:, : half + odd].max(axis=1) + features[:, half]) / 2
    return median

"""Measure many rows against many centres: estimate every cost, and check the doubtful ones."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, TypeAlias

import numpy as np

from sumsq.base.arrays import Indices, Labels, Matrix, Vector, row_blocks
from sumsq.clustering.distances import Metric
from sumsq.clustering.search import Fit
from sumsq.engine.distinct import count_distinct

Rows: TypeAlias = slice | Indices
# An update that is told all the labels, which rows have just changed theirs, and from what.
RunningUpdate: TypeAlias = Callable[[Labels, Indices, Labels], Matrix]

# The largest relative error in any cost that `Points` returns.
ACCURACY = 1e-9
# Fewer differences than this are quicker to take directly than to avoid.
FEW = 2048
# The numbers in one block of rows and its table: 1 MB, which the cache can still hold.
BLOCK = 2**17
ALL = slice(None)


class Points(ABC):
    """Prepared rows, laid out so that their costs at any centres are quick to find.

    Each distance has its subclass in `layouts`. `weights` says how many rows each one stands for.
    """

    metric: ClassVar[Metric]

    def __init__(self, X: Matrix, weights: Vector | None = None) -> None:
        self.X = X
        self.weights = weights

    @abstractmethod
    def estimate(self, centres: Matrix, rows: Rows) -> tuple[Matrix, Vector]:
        """Return a (k, rows) table of costs, and for each row the least that can be trusted."""

    @abstractmethod
    def update(self, labels: Labels, k: int) -> Matrix:
        """Return the centre of least cost for each cluster, counting the weights."""

    def running_update(self, labels: Labels, k: int) -> RunningUpdate:
        """Return an update for a long run that begins with these labels."""
        return lambda labels, moved, old: self.update(labels, k)

    def lengths(self, costs: Vector) -> Vector:
        """Turn costs into distances that obey the triangle inequality."""
        return costs

    def from_means(self, means: Matrix) -> Matrix:
        """Return means in the form that the cost expects."""
        return means

    def polish(self, fit: Fit) -> Matrix:
        """Return the centres with which a search ends."""
        return fit.centres

    def check_distinct(self, k: int) -> None:
        """Refuse more clusters than there are distinct rows."""
        if (distinct := count_distinct(self.X, k)) < k:
            raise too_few(distinct, "rows", k)

    @classmethod
    def assign_once(cls, X: Matrix, centres: Matrix) -> Labels:
        """Return the labels of rows that will not be measured again."""
        return cls(X).nearest(centres)[0]

    def weigh(self, costs: Matrix) -> Matrix:
        """Multiply each row's costs by its weight, in place."""
        return costs if self.weights is None else np.multiply(costs, self.weights, out=costs)

    def cost_table(self, X: Matrix, centres: Matrix) -> Matrix:
        """Stand in for `seeding.cost_table`. Weighted costs make its draws count the weights."""
        return self.weigh(self.costs(centres))

    def costs(self, centres: Matrix, rows: slice = ALL) -> Matrix:
        """Return the cost of each of the rows at each centre, with shape (k, rows)."""
        X = self.X[rows]
        if X.size * len(centres) < FEW:
            return self.metric.cost(X, centres[:, None])
        table, trusted = self.estimate(centres, rows)
        return self._correct(table, table < trusted, X, centres)

    def nearest(self, centres: Matrix, rows: Indices | None = None) -> tuple[Labels, Matrix]:
        """Return `two_least` of the costs of some rows, or of all."""
        n = len(self.X if rows is None else rows)
        k, d = centres.shape
        if n * k * d < FEW:
            return self._measure(centres, ALL if rows is None else rows)
        labels = np.empty(n, np.intp)
        costs = np.empty((2, n))
        is_doubtful = np.empty(n, bool)
        for block in row_blocks(n, min(k + d, 256), BLOCK):
            table, trusted = self.estimate(centres, block if rows is None else rows[block])
            labels[block], costs[:, block] = two_least(table)
            first, second = costs[:, block]
            nearly_tied = first >= second * (1 - 4 * ACCURACY)
            is_doubtful[block] = nearly_tied | (first < trusted)
        [doubtful] = is_doubtful.nonzero()
        for block in row_blocks(len(doubtful), min(k + d, 256)):
            places = doubtful[block]
            chosen = places if rows is None else rows[places]
            labels[places], costs[:, places] = self._recheck(centres, chosen, costs[1, places])
        return labels, costs

    def _recheck(self, centres: Matrix, rows: Indices, second: Vector) -> tuple[Labels, Matrix]:
        """Measure the rows directly at each centre within reach of a rough `second` cost."""
        if len(rows) * centres.size < 8 * FEW:
            return self._measure(centres, rows)
        table, trusted = self.estimate(centres, rows)
        in_reach = table <= second + 4 * ACCURACY * (trusted + np.abs(second))
        unknown = np.full_like(table, np.inf)
        return two_least(self._correct(unknown, in_reach, self.X[rows], centres))

    def _correct(self, table: Matrix, marks: np.ndarray, X: Matrix, centres: Matrix) -> Matrix:
        """Measure the marked entries of a table of costs directly, in place."""
        [marked] = marks.ravel().nonzero()
        for part in row_blocks(len(marked), X.shape[1]):
            j, i = np.divmod(marked[part], len(X))
            table[j, i] = self.metric.cost(X.take(i, axis=0), centres.take(j, axis=0))
        return table

    def _measure(self, centres: Matrix, rows: Rows) -> tuple[Labels, Matrix]:
        # Stored by rows, as in `_correct`, so that both add in one order and break ties alike.
        X, centres = np.ascontiguousarray(self.X[rows]), np.ascontiguousarray(centres)
        return two_least(self.metric.cost(X, centres[:, None]))


def too_few(distinct: int, what: str, k: int) -> ValueError:
    """Return the error for k clusters of fewer distinct things."""
    return ValueError(
        f"X has only {distinct} distinct {what}, which is too few for {k} clusters. "
        f"Ask for at most {distinct}."
    )


def two_least(table: Matrix) -> tuple[Labels, Matrix]:
    """Return each row's nearest centre, and its costs at the nearest and the second nearest.

    A tie goes to the lowest number. The (k, rows) table of costs is overwritten.
    """
    n = table.shape[1]
    first = table.min(axis=0)
    labels = first_marked(table == first)
    table.put(labels * n + np.arange(n), np.inf)  # table[labels[i], i] for each i
    return labels, np.array([first, table.min(axis=0)])


def first_marked(marks: np.ndarray) -> Labels:
    """Return `marks.argmax(axis=0)`, which is slow since it turns the table on its side first.

    Number the lines of the table downwards to 0. The first mark then has the greatest number.
    """
    last = len(marks) - 1
    numbers = np.arange(last, -1, -1, dtype=np.min_scalar_type(last))
    greatest = (marks.view(np.uint8) * numbers[:, None]).max(axis=0)
    places: Labels = last - greatest.astype(np.intp)
    return places

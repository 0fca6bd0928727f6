"""Stand in for many rows with a few hundred weighted cells, on which the local search is cheap."""

from __future__ import annotations

from functools import partial
from itertools import islice

import numpy as np

from sumsq.base.arrays import Labels, Matrix, Vector
from sumsq.clustering.lloyd import lloyd
from sumsq.clustering.search import Fit, local_search
from sumsq.engine.distinct import count_distinct
from sumsq.engine.points import Points

# A round of the search measures rows × centres, many times. Big problems get fewer rounds.
BUDGET = 30_000_000


def summarise(points: Points, k: int, rng: np.random.Generator) -> Points:
    """Return the means and sizes of enough small cells to outline k clusters, or else `points`."""
    X = points.X
    n, d = X.shape
    wanted = 10 * k + 40 * min(d, 25)
    if n <= 4 * wanted:
        return points
    drawn, cells = _gather(points, wanted, rng)
    sizes = np.bincount(cells, minlength=len(drawn))
    # Averaging about the drawn row keeps the digits that a far cell's offset would take.
    shifts = [np.bincount(cells, X[:, j] - drawn[:, j].take(cells), len(drawn)) for j in range(d)]
    used = sizes > 0
    means = drawn[used] + np.transpose(shifts)[used] / sizes[used, None]
    if count_distinct(means, k + 1) <= k:
        return points
    return type(points)(points.from_means(means), sizes[used].astype(float))


def _gather(points: Points, wanted: int, rng: np.random.Generator) -> tuple[Matrix, Labels]:
    """Draw about so many rows, in four batches. Return them, and each row's nearest among them.

    As in k-means++, later draws favour the rows that are far from earlier ones, so a small,
    remote group gets a cell of its own.
    """
    X = points.X
    drawn = X[:0]
    cells = np.zeros(len(X), np.intp)
    costs = np.full(len(X), np.inf)
    while len(drawn) < wanted and costs.any():
        new = _draw(X, costs if len(drawn) else np.ones(len(X)), wanted // 4 + 1, rng)
        labels, (new_costs, _) = points.nearest(new)
        np.copyto(cells, labels + len(drawn), where=new_costs < costs)
        drawn = np.vstack([drawn, new])
        costs = np.minimum(costs, new_costs)
        del labels, new_costs, _  # to make room for the next batch's
    return drawn, cells


def _draw(X: Matrix, chances: Vector, count: int, rng: np.random.Generator) -> Matrix:
    """Draw different rows: those with the highest chance/uniform. Sorting fixes their order."""
    keys = chances / (1 - rng.random(len(X)))
    return X[np.sort(np.argpartition(keys, -count)[-count:])]


def quick_search(points: Points, centres: Matrix, rng: np.random.Generator) -> Matrix:
    """Return the best centres of `local_search`, run on the quick tables of `points`."""
    rounds = local_search(points.X, centres, rng, points.cost_table, partial(quick_settle, points))
    most_rounds = max(1, BUDGET // (len(points.X) * len(centres)))
    best = None
    for each in islice(rounds, most_rounds):
        best = each.best
    if best is not None:
        centres = points.polish(best)
    # Many routes lead to one minimum, and rounding picks among them: number it one way.
    return centres[centres[:, 0].argsort(kind="stable")]


def quick_settle(points: Points, X: Matrix, centres: Matrix, passes: int) -> Fit:
    """Stand in for `search.settle`. The costs are weighted, so the search counts the weights."""
    states = lloyd(
        X,
        centres,
        points.metric.cost,
        update=lambda X, labels, k: points.update(labels, k),
        assign=lambda X, centres, cost: points.nearest(centres)[0],
    )
    *_, last = islice(states, passes)
    labels, costs = points.nearest(last.centres)
    return Fit(last.centres, labels, *points.weigh(costs))

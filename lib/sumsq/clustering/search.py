"""Escape local minima: add a few centres where the cost is high, then remove the least useful.

`add_and_remove` is chapter 11's round, and `local_search` repeats it. The idea is Fritzke's
breathing k-means. The numbers here were tuned by trial: they only trade time for thoroughness.
`KMeans` runs this search, and passes in quicker equals of `cost_table` and `settle`. On short
tables it ends with Hartigan's rule, which is in `hartigan.py`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np

from sumsq.base.arrays import Labels, Matrix, Vector
from sumsq.clustering.distances import squared_distance
from sumsq.clustering.lloyd import lloyd
from sumsq.clustering.seeding import CostTable, cost_table, more_centres
from sumsq.engine.distinct import count_distinct

FEW_PASSES = 3
MANY_PASSES = 20


class Fit(NamedTuple):
    """Centres and labels, with each row's cost at its nearest centre and at its second nearest."""

    centres: Matrix
    labels: Labels
    costs: Vector
    second_costs: Vector

    @property
    def inertia(self) -> float:
        """The total cost."""
        return float(self.costs.sum())


class Round(NamedTuple):
    """One round of the search: the fit with extra centres, without them, and the best so far."""

    grown: Fit
    shrunk: Fit
    best: Fit


Settle: TypeAlias = Callable[[Matrix, Matrix, int], Fit]


def settle(X: Matrix, centres: Matrix, passes: int) -> Fit:
    """Run Lloyd's algorithm from two centres or more, for at most so many passes."""
    last = list(islice(lloyd(X, centres), passes))[-1]
    least_first = np.sort(cost_table(X, last.centres), axis=0)
    return Fit(last.centres, last.labels, least_first[0], least_first[1])


def prune(fit: Fit, count: int, keep_new: bool = False) -> Matrix:
    """Remove the `count` centres that would be missed least. `keep_new` spares the last `count`."""
    centres = fit.centres
    # Without its centre, a row would fall back on its second nearest.
    missed = np.bincount(fit.labels, weights=fit.second_costs - fit.costs, minlength=len(centres))
    if keep_new:
        missed[-count:] = np.inf
    kept = list(range(len(centres)))
    for _ in range(count):
        weakest = kept.pop(missed[kept].argmin())
        # Two close centres each look useless, because each covers for the other: spare one.
        neighbour = kept[squared_distance(centres[kept], centres[weakest]).argmin()]
        missed[neighbour] = np.inf
    return centres[kept]


def add_and_remove(
    X: Matrix,
    fit: Fit,
    count: int,
    forced: bool,
    rng: np.random.Generator,
    table: CostTable = cost_table,
    run: Settle = settle,
) -> tuple[Fit, Fit]:
    """Return the fit with `count` more centres, and then with as many removed.

    A round can fail by removing the very centres that it added. A *forced* round may not do that,
    so it always leads somewhere new. It also draws less greedily, for the sake of variety.
    """
    trials = 2 if forced else min(8 + len(fit.centres) // 2, 64)
    added = more_centres(X, fit.costs, count, rng, trials, table)
    grown = run(X, np.vstack([fit.centres, *added]), FEW_PASSES)
    shrunk = run(X, prune(grown, count, keep_new=forced), MANY_PASSES)
    return grown, shrunk


def local_search(
    X: Matrix,
    centres: Matrix,
    rng: np.random.Generator,
    table: CostTable = cost_table,
    run: Settle = settle,
) -> Iterator[Round]:
    """Yield rounds of adding and removing centres, and keep the best fit, until they stop helping.

    Forced and free rounds take turns. A forced one jumps away from the best fit, often to a worse
    one, and a free one goes downhill from there. The search ends if that keeps leading back,
    or when its `plan` runs out.
    """
    k = len(centres)
    patience = 5 if k < 10 else 3  # how often it may come back
    best = latest = run(X, centres, MANY_PASSES)
    for count, forced in plan(X, k):
        while True:  # repeat this kind of round for as long as it helps
            start = best if forced else latest
            grown, latest = add_and_remove(X, start, count, forced, rng, table, run)
            gain = best.inertia - latest.inertia
            slight = 0.01 * best.inertia / min(k, 50)  # 1% of a cluster's cost, or more if k > 50
            if gain > 1e-9 * best.inertia:  # more than rounding
                best = latest
            yield Round(grown, latest, best)
            if gain <= slight:
                break
        if not forced and abs(gain) <= slight:  # back at the best inertia
            patience -= 1
        if patience == 0:
            return


def plan(X: Matrix, k: int) -> list[tuple[int, bool]]:
    """List the kinds of round to try: how many centres each adds, and whether it is forced."""
    room = count_distinct(X, enough=2 * k) - k  # each centre needs its own row; at most k
    if room == 0:
        return []
    scale = 1 + k // 64  # many centres need bigger rounds
    cycle = [(3, False), (2, True), (2, False), (1, True), (1, False), (3, True)]
    kinds = [(min(size * scale, room), forced) for size, forced in cycle * 4]  # four times round
    return kinds[: len(X)]  # a handful of rows has few minima to try

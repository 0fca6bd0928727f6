"""Hartigan's rule (chapter 11): move single rows that Lloyd's algorithm would leave."""

import numpy as np

from sumsq.base.arrays import Matrix
from sumsq.clustering.distances import squared_distance
from sumsq.clustering.search import Fit


def move_single_rows(X: Matrix, fit: Fit) -> Matrix:
    """Make one sweep, in which a row changes cluster if that lowers the inertia. Return the means.

    Lloyd's assignment holds the centres still. Counting their moves too, a row saves m/(m − 1)
    times its cost by leaving a cluster of m, and pays m/(m + 1) times its cost to join one.
    That is exact if the fit has settled, so that its centres are its clusters' means.
    """
    centres = fit.centres.copy()
    sizes = np.bincount(fit.labels, minlength=len(centres))
    savings = fit.costs * (sizes / np.maximum(sizes - 1, 1))[fit.labels]
    lowest_prices = fit.second_costs * sizes.min() / (sizes.min() + 1)
    for i in np.flatnonzero(savings > lowest_prices):  # the rows that could gain at the start
        costs = squared_distance(centres, X[i])
        prices = costs * sizes / (sizes + 1)
        old = fit.labels[i]
        prices[old] = np.inf
        new = prices.argmin()
        if sizes[old] > 1 and prices[new] < costs[old] * sizes[old] / (sizes[old] - 1):
            sizes[old] -= 1
            sizes[new] += 1
            centres[old] -= (X[i] - centres[old]) / sizes[old]
            centres[new] += (X[i] - centres[new]) / sizes[new]
    return centres

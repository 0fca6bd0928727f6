"""Solve the lasso exactly, by guessing which weights are zero and the signs of the rest.

Here the columns of X are centred and have length 1, G = XᵀX and c = Xᵀy. The loss is
wᵀGw/2 − cᵀw + α Σ price·|w|, where each feature's price makes up for its change of units. At the
minimum a feature's pull, c − Gw, equals α·price times the sign of its weight, or lies within
±α·price if the weight is zero.
"""

import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from sumsq.base.arrays import Indices, Matrix, Vector
from sumsq.base.exceptions import ConvergenceWarning
from sumsq.engine.active_systems import ActiveBasis, solve_afresh

Solve = Callable[[Indices, Matrix], Matrix]


@np.errstate(over="ignore")  # a penalty that overflows rightly holds its weight at zero
def solve_path(G: Matrix, c: Vector, price: Vector, alphas: Vector, w: Vector) -> Matrix:
    """Return the best weights for each of the falling `alphas` as a row, starting from `w`.

    While the signs hold, w moves along a straight line as α falls. So one linear system settles a
    whole stretch of the path, and the line's end foretells which features come in next.
    """
    path = np.empty((len(alphas), len(c)))
    slope: Vector = np.zeros(len(c))  # of that line
    solve = ActiveBasis(G).solve if len(alphas) >= 10 else partial(solve_afresh, G)
    done = 0
    for _ in _rounds(len(alphas) + 100 + 50 * len(c)):
        # Follow the line to the next few penalties, a row for each, and test the conditions.
        ahead = alphas[done : done + 16, None]
        fall = alphas[done] - ahead
        line = w + fall * slope
        pulls = c - G @ w - fall * (G @ slope)
        signs = np.sign(np.where(w, w, pulls))
        excess = pulls * signs - ahead * price
        broken = (np.where(w, np.abs(excess), excess) > slack(c, w)) | (line * signs < 0)
        settled = broken.any(axis=1).argmax() if broken.any() else len(ahead)
        path[done : done + settled] = line[:settled]
        done += settled
        if done == len(alphas):
            return path
        last = max(settled - 1, 0)
        following = min(settled, len(ahead) - 1)
        w = line[last]
        cost = signs[following] * price * ((w != 0) | broken[following])
        w, slope = step_with_signs(G, solve, pulls[last] - alphas[done] * cost, w, cost)
    path[done:] = w
    return path


def step_with_signs(
    G: Matrix, solve: Solve, gap: Vector, w: Vector, cost: Vector
) -> tuple[Vector, Vector]:
    """Lower the loss while each weight keeps the sign of its `cost`, which makes it a quadratic.

    `gap` is minus its gradient. Return the new w, and the rate at which that moves as α falls.
    """
    signs = np.sign(cost)
    free = signs.nonzero()[0]
    while True:
        step, slope = solve(free, np.array([gap, cost]))
        crossing = ((w + step) * signs < 0).nonzero()[0]
        if not len(crossing):
            return w + step, slope
        # Stopping where the first weight reaches zero is sure to help. Going further, and holding
        # every weight that gets there, often helps more and saves a system for each of them.
        reach = np.full(len(w), np.inf)
        reach[crossing] = -w[crossing] / step[crossing]
        fractions = np.maximum(reach.min(), [0, 1 / 27, 1 / 9, 1 / 3, 1])
        moves = np.minimum(fractions[:, None], reach) * step
        curves = moves @ G
        changes = np.vecdot(moves / np.abs(step).max(), curves / 2 - gap)  # in the loss, to scale
        best = changes.argmin()
        stopped = reach <= fractions[best]
        w = np.where(stopped, 0, w + moves[best])
        gap = gap - curves[best]
        free = free[~stopped[free]]


@np.errstate(over="ignore")
def solve_wide_path(X: Matrix, y: Vector, price: Vector, alphas: Vector) -> Matrix:
    """Return the same from a few of X's columns at a time, so as to build no d × d matrix."""
    c = y @ X
    w = rough_guess(lambda v: (X @ v) @ X, c, price, alphas[0])
    stairs = []
    if np.count_nonzero(w) >= len(y):  # too many to be right: walk down to α from the top instead
        w = np.zeros(len(c))
        stairs = [a for a in largest_alpha(c, price) * 0.5 ** np.arange(1, 20) if a > alphas[0]]
    pull = (y - X @ w) @ X
    path = np.empty((len(alphas), len(c)))
    for k, alpha in enumerate([*stairs, *alphas], start=-len(stairs)):
        # Solve among the features in use and those that pull hardest, until no other wants in.
        for attempt in _rounds(100 + len(w)):
            excess = np.where(w, 0, np.abs(pull) - alpha * price)
            wanted = np.flatnonzero(excess > 2 * slack(c, w))
            if attempt and not len(wanted):
                break
            used = np.flatnonzero(w)
            some = np.append(used, wanted[np.argsort(-excess[wanted])[: 10 + len(used) // 8]])
            Z = X[:, some]
            w[some] = solve_path(Z.T @ Z, c[some], price[some], np.array([alpha]), w[some])[0]
            pull = (y - Z @ w[some]) @ X
        if k >= 0:
            path[k] = w
    return path


@np.errstate(over="ignore")
def rough_guess(
    times_gram: Callable[[Vector], Vector], c: Vector, price: Vector, alpha: float
) -> Vector:
    """Return weights whose signs are nearly all right, which saves most of the linear systems.

    This is gradient descent with momentum, where each step ends by soft thresholding.
    """
    w: Vector = np.zeros(len(c))
    start = w  # each step starts where momentum has carried w
    pull = pull_at_start = c
    step = 1.0
    run = 0  # steps since momentum last led uphill
    for _ in range(300 if len(c) >= 100 else 0):  # among few features, a system costs no more
        threshold = step * alpha * price
        z = start + step * pull_at_start
        new: Vector = z - z.clip(-threshold, threshold)
        move = new - start
        if (np.abs(move) <= threshold / 50).all():
            return new
        new_pull = c - times_gram(new)
        if step * move @ (pull_at_start - new_pull) > move @ move:  # too long for the curvature
            step /= 2
            continue
        run = run + 1 if move @ (new - w) > 0 else 0  # momentum grows while it leads downhill
        beta = run / (run + 3)
        start = new + beta * (new - w)
        pull_at_start = new_pull + beta * (new_pull - pull)
        w, pull = new, new_pull
    return w


def largest_alpha(c: Vector, price: Vector) -> float:
    """Return the least α that zeroes every weight. A constant column has no price and no pull."""
    return float(np.abs(c[price > 0] / price[price > 0]).max(initial=0))


def slack(c: Vector, w: Vector) -> float:
    """Return how far rounding alone may leave a feature's pull from its condition."""
    return float(1e-12 * np.abs(c).max(initial=0) + 1e-14 * np.abs(w).sum())


def _rounds(limit: int) -> Iterator[int]:
    """Count the rounds. Each lowers the loss, so only rounding errors could use them all up."""
    yield from range(limit)
    warnings.warn("The lasso did not settle. Raise alpha.", ConvergenceWarning, stacklevel=2)

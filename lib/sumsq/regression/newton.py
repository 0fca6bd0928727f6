"""Backtracking (chapter 13) and Newton's method (chapter 14), for a smooth convex function f."""

from collections.abc import Callable, Iterator

import numpy as np

from sumsq.base.arrays import Matrix, Vector


def backtrack(f: Callable[[Vector], float], theta: Vector, u: Vector, g: Vector) -> float:
    """Return the first step η of 1, 1/2, 1/4, ... that lowers f enough along the direction u.

    Enough is a quarter of the fall that the tangent promises. g is the gradient at θ.
    """
    height = f(theta)
    slope = g @ u
    eta = 1.0
    while f(theta + eta * u) > height + eta * slope / 4:
        eta /= 2
    return eta


def newton(
    f: Callable[[Vector], float],
    gradient: Callable[[Vector], Vector],
    hessian: Callable[[Vector], Matrix],
    start: Vector,
) -> Iterator[Vector]:
    """Yield the iterates of Newton's method for ever, beginning with `start`.

    Each step heads for the bottom of the quadratic that has the slope and curvature of f at θ.
    """
    theta = start
    while True:
        yield theta
        g = gradient(theta)
        u = np.linalg.solve(hessian(theta), -g)
        theta = theta + backtrack(f, theta, u, g) * u

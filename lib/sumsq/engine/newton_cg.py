"""Logistic regression on many features, by Newton steps that never build a Hessian.

The Hessian AᵀWA costs n·d² to build, but its product with a vector, Aᵀ(W(Av)), costs only 2n·d.
Conjugate gradients (chapter 14) needs nothing else. It is quick only if the scaled columns are far
from dependent, so this is an attempt: `log_loss.py` takes over wherever it gives up.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sumsq.base.arrays import Matrix, Vector, length
from sumsq.regression.newton import backtrack

FEWEST_FEATURES = 50  # with fewer, a Hessian costs no more than the products would
MOST_STEPS = 20  # more would suggest that the classes are separated


class Attempt(NamedTuple):
    """Weights θ = (b, w) whose gradient is little more than rounding, or zeros if we gave up."""

    theta: Vector
    steps: int
    is_certain: bool  # the penalty shows that the minimum is near


def conjugate_gradients(
    times_hessian: Callable[[Vector], Vector], c: Vector, tolerance: float, most: int
) -> Vector | None:
    """Return an x with ‖Hx − c‖ ≤ `tolerance`, or None if `most` products do not find one."""
    x: Vector = np.zeros(len(c))
    g = -c
    u = c
    for _ in range(most):
        bend = times_hessian(u)
        eta = -(g @ u) / (u @ bend)
        x = x + eta * u
        new = g + eta * bend
        if length(new) <= tolerance:
            return x
        u = -new + (new @ new) / (g @ g) * u
        g = new
    return None


@np.errstate(all="ignore")  # numbers that overflow never meet a tolerance, so the attempt fails
def newton_cg(X: Matrix, signs: Vector, alpha: float) -> Attempt:
    """Try to minimise the summed log loss + α‖w‖². `signs` is −1 or 1 for each row's class."""
    n, d = X.shape
    given_up = Attempt(np.zeros(d + 1), 0, is_certain=False)
    if d < FEWEST_FEATURES:
        return given_up
    mean = np.ones(n) @ X / n
    A = np.empty((n, d + 1))
    A[:, 0] = 1
    np.subtract(X, mean, out=A[:, 1:])
    squares = np.einsum("ij,ij->j", A, A)
    penalty = np.append(0, np.full(d, alpha))
    scale = np.sqrt(squares + 8 * penalty)  # which makes the first Hessian's diagonal even
    A /= scale
    penalty = penalty / scale**2

    def loss(theta: Vector) -> float:
        return float(np.logaddexp(0, -signs * (A @ theta)).sum() + penalty @ theta**2)

    def times_hessian(v: Vector) -> Vector:
        bend: Vector = (omega * (A @ v)) @ A + 2 * penalty * v
        return bend

    theta: Vector = np.zeros(d + 1)
    z = np.zeros(n)  # the log odds, Aθ
    goal = 1e-13 * math.sqrt(n)  # no entry of the first gradient can exceed √n
    most_products = min(d // 4, n // 2)  # in a step; with more, a Hessian would be cheaper
    for steps in range(MOST_STEPS):
        wrong = 1 / (1 + np.exp(signs * z))  # the chance given to the other class
        omega = wrong * (1 - wrong)
        gradient = 2 * penalty * theta - (signs * wrong) @ A
        size = length(gradient)
        if size <= goal:
            w = theta[1:] / scale[1:]
            b = theta[0] / scale[0] - mean @ w
            # The penalty curves the loss by 2α along every weight, so w is within ‖∇‖/(2α) of the
            # best. That must be little beside w, and move no log odds through the widest column.
            widest = np.sqrt(squares[1:].max() / n)
            allowed = 1e-8 * min(length(w), 1 / widest)
            is_certain = bool(length(gradient * scale) < 2 * alpha * allowed)
            return Attempt(np.append(b, w), steps, is_certain)
        # Far from the minimum, a rough step serves as well as an exact one.
        roughness = min(0.3, math.sqrt(size / math.sqrt(n)))
        tolerance = max(roughness * size, goal / 2)
        step = conjugate_gradients(times_hessian, -gradient, tolerance, most_products)
        if step is None:
            break
        change = A @ step
        # If no log odds change by over 1/2, W hardly changes, and the whole step is sure to help.
        eta = backtrack(loss, theta, step, gradient) if np.abs(change).max() > 0.5 else 1
        theta = theta + eta * step
        z += eta * change
        if not alpha and (signs * z > 0).all():  # the classes are separated
            break
    return given_up

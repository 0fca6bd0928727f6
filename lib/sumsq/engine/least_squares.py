"""Least squares to the last digits, by the cheapest route that an error estimate allows."""

import math
from dataclasses import dataclass, replace

import numpy as np

from sumsq.base.arrays import (
    EPSILON,
    SMALLEST_SQUARE,
    Matrix,
    Vector,
    centre,
    length,
    lengths,
    row_blocks,
)
from sumsq.engine.dependence import Mask, RowSpace, rounding_level, row_space
from sumsq.engine.factors import inverse_root
from sumsq.engine.gram import Moments, moments, triangular_factor, upper_triangle
from sumsq.engine.precision import power_of_two, update_residual


@dataclass(frozen=True)
class Solution:
    """The weights θ = (b, w), and what was learnt on the way to them."""

    theta: Vector
    route: str  # "normal equation", "QR", "minimum norm" or "dual", perhaps with ", refined"
    rank: int
    dependent: Mask
    root: Matrix  # root @ root.T is the inverse of AᵀA, penalty included; empty on the dual route
    condition: float = math.inf  # of the centred, scaled columns; the normal equation finds it
    error: float = math.inf  # the normal equation's estimate of its own relative error


@np.errstate(over="ignore", invalid="ignore")  # weights that overflow are refused by the caller
def least_squares(
    X: Matrix,
    y: Vector,
    alpha: float = 0.0,
    intercept: bool = True,
    weights: Vector | None = None,  # of the rows, in a fit with no penalty
    epsilon: Vector | float = EPSILON,  # the relative rounding error of each column
    *,
    tolerance: float = 5e-14,  # an estimated relative error that needs no refinement
    max_condition: float = 1e6,  # for the normal equation; each refinement gains 1/(ε condition²)
    known: Moments | None = None,  # if the caller has them already
) -> Solution:
    """Minimise ‖y − b − Xw‖² + α‖w‖². Of several minimisers, return that with the shortest w."""
    n, d = X.shape
    if weights is not None:
        return solve_weighted(X, y, weights, intercept, epsilon, max_condition)
    if d > n - intercept:
        if fit := solve_dual(X, y, alpha, intercept, epsilon):
            return fit
    else:
        m = known or moments(X, y, intercept)
        if fit := solve_normal_equation(m, alpha, intercept, epsilon, max_condition):
            return fit if fit.error <= tolerance else refine(X, y, fit, alpha)
    R, mean = triangular_factor(X, y, intercept)
    space = row_space(R[:, :d], mean[:d], n, epsilon)
    if space.dependent.any():
        return solve_minimum_norm(X, y, space, alpha, intercept, max_condition)
    return refine(X, y, solve_by_qr(R, mean, n, alpha, intercept), alpha)


def solve_normal_equation(
    m: Moments, alpha: float, intercept: bool, epsilon: Vector | float, max_condition: float
) -> Solution | None:
    """Solve (XᵀX + αI)w = Xᵀy for centred X and y. Return None if the matrix is near singular."""
    d = len(m.xy)
    squares = m.xx.diagonal() + alpha
    if squares.min() < SMALLEST_SQUARE:
        return None
    scale = np.sqrt(squares)  # with a diagonal of ones, the condition number ignores the units
    scaled = m.xx / scale / scale[:, None]
    np.fill_diagonal(scaled, 1)
    root, smallest, largest = inverse_root(scaled)
    # Centring shortens a column, but not the rounding errors that it came with.
    shortening = np.maximum(1, math.sqrt(m.n) * np.abs(m.mean[:d]) / scale)
    rounding = (2 * rounding_level(d, epsilon) * shortening).max()
    if not smallest > max(largest / max_condition**2, rounding**2):
        return None
    w = root @ (m.xy / scale @ root) / scale
    fit = _with_intercept("normal equation", w, root / scale[:, None], m.mean, m.n, intercept)
    condition = math.sqrt(largest / smallest)
    fitted_size = math.sqrt(largest) * math.hypot(*(w * scale))
    return replace(fit, condition=condition, error=estimate_error(m, w, condition, fitted_size))


def estimate_error(m: Moments, w: Vector, condition: float, fitted_size: float) -> float:
    """Estimate the relative error of the normal equation's answer; `fitted_size` is ‖X‖‖w‖."""
    x_mean, y_mean = m.mean[:-1], m.mean[-1]
    total = m.gram[-1, -1]
    if total < SMALLEST_SQUARE or not fitted_size:
        return math.inf
    residual = math.sqrt(max(total - w @ m.xy, 0))
    # An intercept that is smaller than the noise is judged against the noise.
    intercept = max(float(abs(y_mean - x_mean @ w)), residual / math.sqrt(m.n), 1e-300)
    cancellation = math.hypot(*(x_mean * w)) / intercept
    return EPSILON * (condition**2 * (1 + residual / fitted_size) + cancellation)


def solve_by_qr(R: Matrix, mean: Vector, n: int, alpha: float, intercept: bool) -> Solution:
    """Solve the problem from R, the triangular factor of the centred [X y]."""
    d = len(mean) - 1
    if alpha:  # the penalty is d more rows of data
        R = upper_triangle(np.vstack([R, math.sqrt(alpha) * np.eye(d, d + 1)]))
    solved = np.linalg.solve(R[:d, :d], np.column_stack([R[:d, d], np.eye(d)]))
    return _with_intercept("QR", solved[:, 0], solved[:, 1:], mean, n, intercept)


def refine(X: Matrix, y: Vector, fit: Solution, alpha: float = 0.0) -> Solution:
    """Fit the residual and add the result to θ, until θ is right to its last digit.

    The solver's errors only slow this down. What sets the final accuracy is Aᵀr, which cancels
    almost to zero, so that alone is computed in extra precision.
    """
    unit = power_of_two(y)  # so that no product underflows
    theta = step = fit.theta / unit
    residual = np.stack([y / unit, np.zeros(len(y))])
    penalty = np.append(0, np.full(X.shape[1], alpha))
    sensitivity = lengths(fit.root.T)  # of each weight to y, by which we compare their steps
    sensitivity[sensitivity == 0] = 1
    for count in range(30):
        before = np.abs(step / sensitivity).max()
        slope = update_residual(X, residual, step) - penalty * theta
        step = fit.root @ (fit.root.T @ slope)
        theta = theta + step
        rate = np.abs(step / sensitivity).max() / (before or 1.0)
        next_is_invisible = (100 * rate * np.abs(step) <= EPSILON * np.abs(theta)).all()
        has_stalled = count > 1 and rate > 0.5
        if next_is_invisible or has_stalled:
            break
    return replace(fit, theta=theta * unit, route=f"{fit.route}, refined")


def solve_minimum_norm(
    X: Matrix, y: Vector, space: RowSpace, alpha: float, intercept: bool, max_condition: float
) -> Solution:
    """Fit within the row space: any part of w outside it adds length and changes no prediction."""
    origin = X[0] * space.dependent * intercept  # mixing columns would round away their spread

    def within(basis: Matrix, penalty: float) -> Solution:
        if basis.size:
            Z = (X - origin) @ basis
            fit = least_squares(Z, y, penalty, intercept, max_condition=max_condition)
        else:
            mean = np.array([centre(y)[0] * intercept])
            fit = _with_intercept("mean", np.zeros(0), np.eye(0), mean, len(y), intercept)
        lift = np.block([[1, -origin @ basis], [np.zeros((len(origin), 1)), basis]])
        return replace(fit, theta=lift @ fit.theta, root=lift @ fit.root)

    def loss(fit: Solution) -> float:
        b, w = fit.theta[0], fit.theta[1:]
        return float(np.sum((b + X @ w - y) ** 2) + alpha * w @ w)

    fit = within(space.basis, alpha)
    if space.basis.size and fit.condition > max_condition:
        # Among, say, 30 raw powers, the shortest weights cancel so heavily that rounding spoils
        # their predictions. So we try again, in units where every column's rounding and penalty
        # together are the same size, and keep that fit if it is better.
        units = np.hypot(math.sqrt(alpha) / EPSILON, space.sizes)[:, None]
        basis = np.linalg.qr(space.Vt.T * space.sizes[:, None] / units)[0] / units
        rescaled = within(basis, EPSILON**2 if alpha else 0.0)
        if loss(rescaled) < loss(fit) - 1e-9 * len(y) * y.var():
            fit = rescaled
    return Solution(fit.theta, "minimum norm", fit.rank, space.dependent, fit.root)


def solve_dual(
    X: Matrix, y: Vector, alpha: float, intercept: bool, epsilon: Vector | float
) -> Solution | None:
    """Solve for wide X as w = Xᵀ(XXᵀ + αI)⁻¹y. Return None if that would lose too many digits."""
    n, d = X.shape
    x_mean, X = centre(X) if intercept else (np.zeros(d), X)
    y_mean, y = centre(y) if intercept else (np.zeros(()), y)
    gram = X @ X.T
    if intercept:  # centring gave the vector of ones the eigenvalue 0, so give it a typical one
        gram += gram.trace() / n**2
    gram[np.diag_indices(n)] += alpha
    root, smallest, largest = inverse_root(gram)
    rounding = n * np.sum((rounding_level(d, epsilon) * x_mean) ** 2)
    if not smallest > max(1e-10 * largest, rounding, SMALLEST_SQUARE):
        return None
    dual, w = np.zeros(n), np.zeros(d)
    for _ in range(3):  # solve, then refine twice
        step = root @ ((y - X @ w - alpha * dual) @ root)
        dual += step
        w += step @ X
    # Under a penalty, rows that nearly repeat get large dual weights, which cancel in Xᵀ(dual).
    if alpha and math.sqrt(largest) * length(dual) > 1e4 * length(w):
        return None
    # A weight is determined only if its axis lies in the row space. A penalty determines them all.
    inside = np.ones(d)
    if not alpha:
        for some in row_blocks(d, min(n, 256)):
            inside[some] = np.sum((root.T @ X[:, some]) ** 2, axis=0)
    dependent = inside < 1 - max(1e-7, 4 * EPSILON * largest / smallest)
    theta = np.append(y_mean - x_mean @ w, w)
    return Solution(theta, "dual", n - intercept, dependent, np.zeros((d + 1, 0)))


def solve_weighted(
    X: Matrix,
    y: Vector,
    weights: Vector,
    intercept: bool,
    epsilon: Vector | float,
    max_condition: float,
) -> Solution:
    """Centre the rows on their weighted mean, scale them, and fit them with no intercept."""
    if not weights.all():
        X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]
    n, d = X.shape
    if d > n - intercept and (fit := solve_dual(X, y, 0, intercept, epsilon)):
        return fit  # it passes through every row, whatever their weights
    shares = weights / weights.sum()
    heaviest = weights.argmax()
    table = np.vstack([X.T, y])  # a row for each column of [X y]
    origin = table[:, heaviest] * intercept
    table -= origin[:, None]
    shift = table @ shares * intercept
    table -= shift[:, None]
    table *= np.sqrt(shares)
    mean = origin + shift
    # Centring shortens a column, but not the rounding errors that it came with.
    spread = np.array([length(column) or math.inf for column in table[:-1]])
    epsilon = rounding_level(d, epsilon) / 2 * np.hypot(1, mean[:-1] / spread)
    fit = least_squares(
        table[:-1].T, table[-1], 0, False, None, epsilon, max_condition=max_condition
    )
    root = fit.root[1:, 1:] / math.sqrt(weights.sum())
    whole = _with_intercept(fit.route, fit.theta[1:], root, mean, weights.sum(), intercept)
    return replace(fit, theta=whole.theta, root=whole.root)


def _with_intercept(
    route: str, w: Vector, root: Matrix, mean: Vector, n: float, intercept: bool
) -> Solution:
    """Extend the answer for centred columns to one for A = [1 X]."""
    d = len(w)
    x_mean, y_mean = mean[:-1], mean[-1]
    full = np.zeros((d + 1, root.shape[1] + 1))
    full[0, 0] = intercept / math.sqrt(n)
    full[0, 1:] = -x_mean @ root
    full[1:, 1:] = root
    return Solution(np.append(y_mean - x_mean @ w, w), route, d, np.zeros(d, bool), full)

"""How sure is the fit? Leverage and standard errors (chapter 7), and the F test (chapter 12).

The model is y = Aθ + noise, where A has n rows and full column rank p. Least squares estimates θ
by By, with B = (AᵀA)⁻¹Aᵀ.
"""

import numpy as np
from numpy.typing import ArrayLike

from sumsq.base.arrays import Matrix, Vector
from sumsq.base.settings import as_choice
from sumsq.base.validation import as_features, as_problem, as_weights
from sumsq.engine.dependence import warn_if_dependent
from sumsq.engine.residuals import analyse
from sumsq.regression.least_squares import normal_equation
from sumsq.results.regression import RegressionSummary


def leverages(A: Matrix) -> Vector:
    """Return the diagonal of the hat matrix AB: each target's share in its own fitted value."""
    B = np.linalg.solve(A.T @ A, A.T)
    diagonal: Vector = np.sum(A * B.T, axis=1)  # row i of A times column i of B, and no others
    return diagonal


def standard_errors(A: Matrix, y: Vector) -> Vector:
    """Return the standard error of each estimate, if every row's noise has the same variance."""
    n, p = A.shape
    B = np.linalg.solve(A.T @ A, A.T)
    residuals = y - A @ (B @ y)
    variance = residuals @ residuals / (n - p)
    errors: Vector = np.sqrt(variance * np.sum(B**2, axis=1))  # Var θⱼ = σ² Σᵢ Bⱼᵢ²
    return errors


def robust_standard_errors(A: Matrix, y: Vector) -> Vector:
    """Return the HC3 standard errors, which judge each row's noise by its own residual."""
    B = np.linalg.solve(A.T @ A, A.T)
    noise = (y - A @ (B @ y)) / (1 - leverages(A))  # as if the fit had not seen the row
    return np.sqrt(B**2 @ noise**2)  # Var θⱼ = Σᵢ Bⱼᵢ² noiseᵢ²


def cooks_distances(A: Matrix, y: Vector) -> Vector:
    """Return how far the fit moves without each row: D = r²/(pσ̂²) · h/(1 − h)²."""
    n, p = A.shape
    r = y - A @ normal_equation(A, y)
    h = leverages(A)
    variance = r @ r / (n - p)
    distances: Vector = r**2 / (p * variance) * h / (1 - h) ** 2
    return distances


def f_statistic(smaller: Matrix, A: Matrix, y: Vector) -> float:
    """Return F: the fall in the sum of squares for each column that A adds, over the variance."""
    n, p = A.shape
    rss_0 = np.sum((y - smaller @ normal_equation(smaller, y)) ** 2)
    rss = np.sum((y - A @ normal_equation(A, y)) ** 2)
    m = p - smaller.shape[1]
    return float((rss_0 - rss) / m / (rss / (n - p)))


# The methods end here. The summary gets the same numbers from the engine's `analyse`, with more
# digits. `results/regression.py` turns them into tests and intervals.


def regression_summary(
    X: ArrayLike,
    y: ArrayLike,
    fit_intercept: bool = True,
    robust: bool = False,
    sample_weight: ArrayLike | None = None,
) -> RegressionSummary:
    """Fit least squares, and say how far to trust each weight.

    The result displays as a table. Its arrays `estimates`, `standard_errors`, `t_values` and
    `p_values` follow `names`, intercept first; `residuals`, `leverage` and `cooks_distance` have
    an entry for each row. The whole fit has `residual_sd`, `degrees_of_freedom`, `r_squared`,
    `adjusted_r_squared`, and `f_value` and `f_p_value`, which test it against a constant (or
    against zero, if it holds no constant). Its methods are `confidence_intervals(level)`,
    `prediction_intervals(X, level)`, `leverage_at(X)`, and `compare(smaller)` for nested models.

    With `robust=True` the standard errors and F are HC3, which allows each row its own variance.
    `sample_weight` gives row i the variance σ²/weight, and a row of weight 0 counts for nothing.
    A weight that dependent columns leave undetermined has an infinite standard error. If the
    residuals are only rounding, `is_exact` is true, and every t, F and p is NaN. It forms no
    inverse of AᵀA: see the appendix "Inside the library".

    >>> regression_summary([0, 1, 2, 3], [1, 3, 4, 8])
               estimate  std error       t      p  95% low  95% high
    intercept       0.7     0.7937  0.8819  0.471   -2.715     4.115
    x0              2.2     0.4243   5.185  0.035   0.3745     4.025
    4 rows; residual standard deviation 0.9487.
    R² 0.9308, adjusted 0.8962; F 26.89, p 0.035.
    """
    intercept = bool(as_choice(fit_intercept, "fit_intercept", [True, False]))
    robust = bool(as_choice(robust, "robust", [True, False]))
    features, target, columns = as_problem(X, y)
    weights = None if sample_weight is None else as_weights(sample_weight, X)
    # To tell an exact fit from a close one, we must know how finely X and y were rounded.
    _, y_column = as_features(y, "y")
    epsilon = np.append(columns.epsilon, y_column.epsilon)
    found = analyse(features, target, weights, intercept, robust, epsilon)
    warn_if_dependent(found.fit.dependent, columns, "Their standard errors are infinite.")
    return RegressionSummary(found, columns, intercept, robust)

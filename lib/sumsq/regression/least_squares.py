"""Least squares (chapter 1): find the θ with the least loss L(θ) = ‖Aθ − y‖²/n.

A = [1 X] has a column of ones and then the features, and θ = (b, w). The chapters build A with
`with_ones`, which here is `descent.design_matrix`.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sumsq.base.arrays import EPSILON, Matrix, Vector
from sumsq.base.settings import as_choice
from sumsq.base.validation import as_problem, as_weights
from sumsq.engine.dependence import warn_if_dependent
from sumsq.engine.least_squares import least_squares
from sumsq.regression.linear_model import Regressor


def normal_equation(A: Matrix, y: Vector) -> Vector:
    """Return the θ that solves AᵀAθ = Aᵀy. A must have full column rank."""
    return np.linalg.solve(A.T @ A, A.T @ y)


def minimum_norm(A: Matrix, y: Vector) -> Vector:
    """Return the shortest θ with the least loss, whatever the rank of A (chapter 6)."""
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    seen = s > EPSILON * max(A.shape) * s[0]  # the other singular values are 0, but for rounding
    theta: Vector = Vt[seen].T @ (U[:, seen].T @ y / s[seen])
    return theta


def weighted_least_squares(A: Matrix, y: Vector, weights: Vector) -> Vector:
    """Return the θ that minimises Σ weightᵢ (aᵢᵀθ − yᵢ)², where aᵢ is row i of A (chapter 7).

    These `weights` belong to the rows, and the best are 1/σᵢ². Multiplying each row by the square
    root of its weight divides it by σᵢ, and leaves plain least squares.
    """
    scale = np.sqrt(weights)
    return normal_equation(A * scale[:, None], y * scale)


# The methods end here. The engine's `least_squares` adds chapter 6's refinement and QR to them.


@dataclass(eq=False, repr=False)
class LinearRegression(Regressor):
    """Ordinary least squares: minimise ‖y − b − Xw‖².

    Fitted: `coef_`, `intercept_` and `rank_`, the number of independent features beside the column
    of ones. If they are dependent, many weights fit equally well: it returns the shortest (chapter
    6), and a warning names the columns. Where the normal equation would lose digits, it takes a
    safer route: see the appendix "Inside the library".

    >>> model = LinearRegression().fit([0, 1, 2], [1, 3, 5])
    >>> round(model.intercept_, 6), model.coef_.round(6)
    (1.0, array([2.]))
    """

    fit_intercept: bool = True

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the rows of `X` to `y`. `sample_weight` multiplies each row's squared error."""
        intercept = bool(as_choice(self.fit_intercept, "fit_intercept", [True, False]))
        features, target, columns = as_problem(X, y)
        row_weights = None if sample_weight is None else as_weights(sample_weight, X)
        fit = least_squares(
            features, target, intercept=intercept, weights=row_weights, epsilon=columns.epsilon
        )
        warn_if_dependent(fit.dependent, columns)
        self._keep(fit.theta, columns)
        self.rank_ = fit.rank
        return self

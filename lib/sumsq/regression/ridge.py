"""Ridge regression (chapter 9): minimise ‖y − b − Xw‖² + α‖w‖².

The intercept is not penalised, so the best one is b = ȳ − x̄ᵀw. What is left is the same problem
with no intercept, on centred X and y.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sumsq.base.arrays import Matrix, Vector
from sumsq.base.settings import as_number
from sumsq.base.validation import as_problem, as_vector
from sumsq.engine.dependence import warn_if_dependent
from sumsq.engine.least_squares import least_squares
from sumsq.engine.leave_one_out import leave_one_out
from sumsq.regression.linear_model import Regressor


def ridge_weights(X: Matrix, y: Vector, alpha: float) -> Vector:
    """Return the w that solves (XᵀX + αI)w = Xᵀy, for centred X and y."""
    return np.linalg.solve(X.T @ X + alpha * np.eye(X.shape[1]), X.T @ y)


def leave_one_out_errors(X: Matrix, y: Vector, alpha: float) -> Vector:
    """Return each row's residual, unsquared, in the fit that leaves it out. X and y are centred.

    Ridge's fitted values keep a share s²/(s² + α) of y's part along each column of U.
    """
    U, s, _ = np.linalg.svd(X, full_matrices=False)
    shrinkage = s**2 / (s**2 + alpha)
    fitted = U @ (shrinkage * (U.T @ y))
    leverage = 1 / len(y) + U**2 @ shrinkage  # the intercept gives every row 1/n
    errors: Vector = (y - fitted) / (1 - leverage)
    return errors


# The method ends here. The estimators get the same answers from the engine, with more digits.


@dataclass(eq=False, repr=False)
class Ridge(Regressor):
    """Minimise ‖y − b − Xw‖² + α‖w‖². The intercept is free; scale the features first.

    Fitted: `coef_` and `intercept_`. It takes the same routes as `LinearRegression`, which the
    appendix "Inside the library" describes.

    >>> model = Ridge(alpha=2).fit([0, 1, 2], [100, 101, 102])
    >>> round(model.intercept_, 6), model.coef_.round(6)
    (100.5, array([0.5]))
    """

    alpha: float = 1.0

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Find the weights that fit the rows of `X` to `y`."""
        alpha = as_number(self.alpha, "alpha")
        features, target, columns = as_problem(X, y)
        fit = least_squares(features, target, alpha, epsilon=columns.epsilon)
        if alpha == 0:
            warn_if_dependent(fit.dependent, columns)
        return self._keep(fit.theta, columns)


@dataclass(eq=False, repr=False)
class RidgeCV(Regressor):
    """Ridge with the one of `alphas` that has the least leave-one-out squared error.

    Fitted: `coef_`, `intercept_`, `alpha_`, `mse_path_` (the error for each of `alphas`) and
    `best_score_` (minus the least of them). One decomposition serves every α: see the appendix
    "Inside the library".

    >>> RidgeCV(alphas=[0.01, 1, 100]).fit([0, 1, 2, 3], [1, 3, 4, 8]).alpha_
    0.01
    """

    alphas: ArrayLike = (0.1, 1.0, 10.0)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose α, then fit all the rows of `X` to `y` with it."""
        listed: Any = [self.alphas] if np.isscalar(self.alphas) else self.alphas
        alphas = as_vector(listed, "alphas")
        as_number(float(alphas.min()), "Each of alphas", positive=True)  # only a check
        features, target, columns = as_problem(X, y)
        if len(target) < 2:
            raise ValueError("Leave-one-out needs at least 2 rows, but X has 1. Use Ridge.")
        errors, moments = leave_one_out(features, target, alphas, columns.epsilon)
        if not np.isfinite(errors).any():
            raise ValueError("The leave-one-out errors are too large to square. Rescale y.")
        alpha = float(alphas[errors.argmin()])
        # The moments hold XᵀX and Xᵀy. Passing them on saves a second pass over the rows.
        fit = least_squares(features, target, alpha, epsilon=columns.epsilon, known=moments)
        self._keep(fit.theta, columns)
        self.alpha_ = alpha
        self.mse_path_ = errors
        self.best_score_ = -float(errors.min())
        return self

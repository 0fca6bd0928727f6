"""The lasso (chapter 9): minimise ‖y − b − Xw‖²/(2n) + α‖w‖₁.

The intercept is not penalised, so centring X and y removes it. The weights are then a minimiser
exactly when each feature's pull is α times the sign of its weight, or lies within ±α if its weight
is zero.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sumsq.base.arrays import Matrix, Vector
from sumsq.base.settings import as_count, as_number, check_memory
from sumsq.base.validation import as_problem, as_vector
from sumsq.engine.dependence import warn_if_dependent
from sumsq.engine.lasso_paths import cross_validate, fit_path
from sumsq.engine.least_squares import least_squares
from sumsq.regression.linear_model import Regressor


def pulls(X: Matrix, y: Vector, w: Vector) -> Vector:
    """Return each feature's pull, its covariance with the residuals, for centred X and y."""
    return X.T @ (y - X @ w) / len(y)


def soft_threshold(z: float, alpha: float) -> float:
    """Move z towards zero by α, and stop there: the lasso with one standardised feature."""
    if z > alpha:
        return z - alpha
    if z < -alpha:
        return z + alpha
    return 0.0


def coordinate_steps(X: Matrix, y: Vector, alpha: float) -> Iterator[Vector]:
    """Yield the weights after each update of coordinate descent. X must be standardised."""
    w = np.zeros(X.shape[1])
    residuals = y - y.mean()
    while True:
        for j, column in enumerate(X.T):
            pull = column @ residuals / len(y)
            new = soft_threshold(w[j] + pull, alpha)
            residuals -= (new - w[j]) * column
            w[j] = new
            yield w.copy()


# The method ends here. The estimators reach the same minimiser by the engine's `fit_path`, which
# takes a list of penalties and returns a row θ = (b, w) for each.


@dataclass(eq=False, repr=False)
class Lasso(Regressor):
    """Minimise ‖y − b − Xw‖²/(2n) + α‖w‖₁, which sets some weights to exactly zero.

    The intercept is free; scale the features first. Fitted: `coef_` and `intercept_`. Once the
    weights' signs are known, the conditions on the pulls are a linear system. So it searches for
    the signs and solves that, in place of coordinate descent. The appendix "Inside the library"
    says how.

    >>> Lasso(alpha=0.5).fit([[-1, 1], [1, 1], [-1, -1], [1, -1]], [0.1, 4.1, 0, 4]).coef_.round(6)
    array([1.5, 0. ])
    """

    alpha: float = 1.0

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Find the weights that fit the rows of `X` to `y`."""
        alpha = as_number(self.alpha, "alpha")
        features, target, columns = as_problem(X, y)
        if alpha == 0:
            fit = least_squares(features, target, epsilon=columns.epsilon)
            warn_if_dependent(fit.dependent, columns)
            return self._keep(fit.theta, columns)
        _, thetas = fit_path(features, target, np.array([alpha]), columns.epsilon)
        return self._keep(thetas[0], columns)


def lasso_path(X: ArrayLike, y: ArrayLike, alphas: int | ArrayLike = 100) -> tuple[Vector, Matrix]:
    """Return `(alphas, coefs)`: falling penalties, and the lasso's weights for each as a column.

    `alphas` is the penalties, or how many to spread from α_max = max|Xⱼᵀy|/n, the least that
    zeroes every weight, down to a thousandth of it. The data is centred first, as for an intercept.

    >>> alphas, coefs = lasso_path([-1, 1], [0, 4], alphas=[0.5, 1, 3])
    >>> alphas, coefs.round(6)
    (array([3. , 1. , 0.5]), array([[0. , 1. , 1.5]]))
    """
    features, target, columns = as_problem(X, y)
    wanted: int | Vector  # a count, or the penalties themselves
    if np.isscalar(alphas):
        wanted = count = as_count(alphas, "alphas, if it is not a list of penalties,")
    else:
        wanted = np.sort(as_vector(alphas, "alphas"))[::-1]
        as_number(float(wanted[-1]), "Each of alphas")  # only a check, that none is negative
        count = len(wanted)
    check_memory(count, columns.count, "The path", "Use fewer alphas.")
    penalties, thetas = fit_path(features, target, wanted, columns.epsilon)
    return penalties, thetas[:, 1:].T  # no intercepts, and a column for each α


@dataclass(eq=False, repr=False)
class LassoCV(Regressor):
    """The lasso with the α, of 100 along its path, that has the least cross-validated error.

    The `cv` folds are consecutive blocks of rows, so shuffle sorted data first. Fitted: `coef_`,
    `intercept_`, `alpha_`, `alphas_` and `mse_path_`, of shape (100, cv).

    >>> model = LassoCV(cv=3).fit(range(6), [1, 3, 5, 7, 9, 11])
    >>> model.coef_.round(2)
    array([2.])
    """

    cv: int = 5

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose α, then fit all the rows of `X` to `y` with it."""
        features, target, columns = as_problem(X, y)
        alphas, errors = cross_validate(features, target, self.cv, columns.epsilon)
        alpha = float(alphas[errors.mean(axis=1).argmin()])
        _, thetas = fit_path(features, target, np.array([alpha]), columns.epsilon)
        self._keep(thetas[0], columns)
        self.alpha_ = alpha
        self.alphas_ = alphas
        self.mse_path_ = errors
        return self

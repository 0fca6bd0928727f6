"""What the residuals say about a least-squares fit, with no digits lost to offsets or squares.

Everything is found from Q, whose orthonormal columns span those of A. A weighted fit is the plain
fit to rows that have been multiplied by `scale`, the square roots of their weights.
"""

import math
from dataclasses import dataclass

import numpy as np

from sumsq.base.arrays import Matrix, Vector, length, row_blocks
from sumsq.engine.dependence import Mask
from sumsq.engine.gram import check_finite
from sumsq.engine.least_squares import Solution, least_squares
from sumsq.engine.precision import power_of_two

# A row whose leverage is this close to 1 is fitted exactly, whatever its target.
FULL_LEVERAGE = 1 - 1e-10


@dataclass(frozen=True)
class Analysis:
    """A fit, and the numbers from which its summary follows."""

    fit: Solution
    undetermined: Mask  # the entries of θ that dependent columns leave open
    target: Vector
    scale: Vector
    residuals: Vector
    rounding: float  # the length that rounding alone could give to the scaled residuals
    leverage: Vector
    covariance_root: Matrix  # C, where the covariance of θ is CCᵀ
    residual_sd: float
    n: int  # the rows whose weight is not zero
    freedom: int
    n_tested: int  # the directions that the model has beside a constant
    r_squared: float
    f_value: float

    def distance_from(self, smaller: "Analysis") -> float:
        """Return the distance between the fitted values of two models, which must be nested."""
        if not np.array_equal([self.target, self.scale], [smaller.target, smaller.scale]):
            raise ValueError("The two models differ in y or in its weights. Fit both to one y.")
        if smaller.freedom <= self.freedom:
            raise ValueError(
                "This model has no more independent columns than the other. Call compare on the "
                "larger model, and pass it the smaller."
            )
        # If both fits lie among our columns, so does the move, and our residuals have no part
        # along it.
        move = self.scale * (smaller.residuals - self.residuals)
        residuals = self.scale * self.residuals
        distance = length(move)
        misfit = length(residuals)
        along = abs(move @ (residuals / (misfit or 1)))
        if along > 1e-6 * distance + self.rounding + smaller.rounding:
            raise ValueError(
                "The models are not nested: the smaller has a feature that the larger cannot "
                "make from its own. Add it to the larger, or use cross_val_score."
            )
        return distance


def analyse(
    X: Matrix, y: Vector, weights: Vector | None, intercept: bool, robust: bool, epsilon: Vector
) -> Analysis:
    """Fit least squares and study the residuals. `epsilon` is that of each column of [X y]."""
    scale = np.ones(len(y)) if weights is None else np.sqrt(weights)
    n = int(np.count_nonzero(scale))
    d = X.shape[1]
    if n <= d + intercept:
        raise ValueError(
            f"Standard errors need more rows than weights, but X has {n:,} for {d + intercept:,} "
            "weights. Add rows, or use fewer features."
        )
    # Refinement mends θ but not the inverse, which keeps 11 digits only up to this condition.
    fit = least_squares(X, y, 0, intercept, weights, epsilon[:-1], max_condition=200)
    check_finite(fit.theta, fit.root)
    undetermined = np.append(False, fit.dependent)
    if intercept and fit.rank < d:  # perhaps some combination of the features is a column of ones
        undetermined[0] = least_squares(X, y, 0, False, weights, epsilon[:-1]).rank > fit.rank

    residuals, Q = residuals_and_basis(X, y, scale, fit, intercept)
    leverage = np.einsum("ij,ij->i", Q, Q)  # the diagonal of QQᵀ, which projects y on the fit
    leverage[leverage >= FULL_LEVERAGE] = 1
    rounding = rounding_of_residuals(X, y, scale, fit.theta[1:], epsilon)
    misfit = length(scale * residuals)
    if misfit <= rounding:
        residuals[scale > 0] = misfit = 0
    freedom = n - Q.shape[1]
    sd = misfit / math.sqrt(freedom)
    noise = hc3_root(Q, scale * residuals, leverage) if robust else sd * np.eye(Q.shape[1])

    tested, effects = effects_beside_constant(Q, y, scale, intercept)
    total = math.hypot(length(effects), misfit)
    r_squared = (length(effects) / total) ** 2 if total > rounding else math.nan
    f_value = math.nan
    if sd and len(tested):  # F is the mean square of the effects, in units of their own noise
        z = np.linalg.lstsq(tested @ noise, effects)[0] if robust else effects / sd
        f_value = float(z @ z) / len(tested)
    root = fit.root if intercept else fit.root[:, 1:]
    return Analysis(
        fit=fit,
        undetermined=undetermined,
        target=y.copy(),
        scale=scale,
        residuals=residuals,
        rounding=rounding,
        leverage=leverage,
        covariance_root=root @ noise,
        residual_sd=sd,
        n=n,
        freedom=freedom,
        n_tested=len(tested),
        r_squared=r_squared,
        f_value=f_value,
    )


def residuals_and_basis(
    X: Matrix, y: Vector, scale: Vector, fit: Solution, intercept: bool
) -> tuple[Vector, Matrix]:
    """Return y − Aθ, and Q. With an intercept, Q's first column stands for the constant.

    The rows are measured from one of them, so that a large offset costs no digits.
    """
    first = scale.argmax()
    residuals = y - y[first] * intercept
    Q = np.empty((len(y), fit.root.shape[1]), order="F")
    for rows in row_blocks(*X.shape):
        block = X[rows] - X[first] * intercept
        residuals[rows] -= block @ fit.theta[1:]
        Q[rows] = (fit.root[1:].T @ block.T * scale[rows]).T
    if intercept:
        constant = scale / length(scale)
        for column in Q.T:
            column -= (constant @ column) * constant
        Q[:, 0] = constant
        residuals -= constant**2 @ residuals
    else:
        Q = Q[:, 1:]
    # What lies along Q is the rounding error of θ, and no part of the true residuals.
    along = Q @ ((scale * residuals) @ Q)
    residuals -= np.divide(along, scale, out=along, where=scale > 0)
    return residuals, Q


def rounding_of_residuals(X: Matrix, y: Vector, scale: Vector, w: Vector, epsilon: Vector) -> float:
    """Return how long the residuals could be if y = b + Xw held until the numbers were rounded."""
    errors = epsilon[-1] * np.abs(y)
    for rows in row_blocks(*X.shape):
        errors[rows] += np.abs(X[rows]) @ (epsilon[:-1] * np.abs(w))
    # Huge weights that cancel could explain away any residual, so half of y's digits must agree.
    return min(4 * length(scale * errors), math.sqrt(epsilon.max()) * length(scale * y))


def effects_beside_constant(
    Q: Matrix, y: Vector, scale: Vector, intercept: bool
) -> tuple[Matrix, Vector]:
    """Return the directions among Q's columns that F tests, as rows, and y's part along each.

    They are those at right angles to the constant, or all of them if the model holds no constant.
    """
    constant = scale / length(scale)
    tested = np.eye(Q.shape[1])
    if intercept:
        tested = tested[1:]
    elif length(constant - Q @ (constant @ Q)) < 1e-10:  # the features hold one themselves
        tested = np.linalg.svd([constant @ Q])[2][1:]
    if len(tested) < Q.shape[1]:
        y = y - y[scale.argmax()]
    return tested, tested @ ((scale * y) @ Q)


def hc3_root(Q: Matrix, residuals: Vector, leverage: Vector) -> Matrix:
    """Return a square root of the covariance of Qᵀy, given each row its leave-one-out error."""
    if leverage.max() == 1:
        raise ValueError(
            f"Row {leverage.argmax()} alone determines a weight, so nothing shows how large its "
            "error is. Drop the column that singles it out, or use robust=False."
        )
    errors = residuals / (1 - leverage)
    unit = power_of_two(errors)  # so that no square underflows
    covariance = np.zeros((Q.shape[1], Q.shape[1]))
    for rows in row_blocks(*Q.shape):
        block = Q[rows] * (errors[rows, None] / unit)
        covariance += block.T @ block
    values, vectors = np.linalg.eigh(covariance)
    return np.asarray(vectors * (unit * np.sqrt(values.clip(0))))

"""The loss that gradient descent walks down, a safe step for it, and when to stop."""

import math
import warnings
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import numpy as np

from sumsq.base.arrays import EPSILON, Matrix, Vector
from sumsq.base.exceptions import ConvergenceWarning
from sumsq.engine.dependence import rounding_level
from sumsq.engine.gram import check_spread, moments
from sumsq.engine.least_squares import least_squares
from sumsq.preprocessing import mean_and_deviation

PATIENCE = 100  # epochs without a new lowest loss, after which minibatches are at their floor


class Bowl:
    """The mean squared error once column j of [X y] has become (x − origin[j]) / unit[j].

    Tall data is held as `gram` = AᵀA/n and `moment` = Aᵀy/n, so that no step reads a row. Wide
    data is held as `A_and_y`, which are the smaller. `lambda_max` is the largest eigenvalue of
    AᵀA/n, and `lambda_min` is the smallest that dependent columns have not made zero.
    """

    def __init__(self, X: Matrix, y: Vector, scaling: str | None, epsilon: Vector):
        n, d = X.shape
        self.X, self.y = X, y
        self.scaling = scaling
        self.wide = d >= n
        if self.wide:
            self._choose_units(*mean_and_deviation(np.column_stack([X, y])), scaling, epsilon)
            A, _ = self.A_and_y
            curvatures = np.linalg.eigvalsh(A @ A.T / n)
        else:
            m = moments(X, y)
            self._choose_units(m.mean, np.sqrt(m.gram.diagonal().clip(0) / n), scaling, epsilon)
            means = np.append(1, (m.mean - self.origin) / self.unit)
            products = np.outer(means, means)  # of the scaled [1 X y], averaged over the rows
            products[1:, 1:] += m.gram / n / self.unit / self.unit[:, None]
            self.gram = products[:-1, :-1]
            self.moment = products[-1, :-1]
            self.loss_at_zero = products[-1, -1]
            curvatures = np.linalg.eigvalsh(self.gram)

        # A level direction needs no descent, but a nearly level one is a plateau. Squares cannot
        # tell them apart; the rank can.
        rank = d
        self.dependent = np.zeros(d, bool)
        if self.wide or curvatures[0] < 1e-4 * curvatures[-1]:
            fit = least_squares(X, y, epsilon=epsilon, tolerance=math.inf)
            rank = fit.rank
            self.dependent = fit.dependent
        if rank + 1 < len(curvatures):
            self._level(len(curvatures) - rank - 1)
        self.lambda_max = float(curvatures[-1])
        self.lambda_min = max(float(curvatures[-1 - rank]), 0)

    def _level(self, count: int) -> None:
        """Take away the tilt that rounding gave to the `count` directions that should be level."""
        if self.wide:
            A, _ = self.A_and_y
            level = np.linalg.eigh(A @ A.T)[1][:, :count]
            A -= level @ (level.T @ A)
        else:
            level = np.linalg.eigh(self.gram)[1][:, :count]
            self.moment = self.moment - level @ (self.moment @ level)

    def _choose_units(
        self, mean: Vector, deviation: Vector, scaling: str | None, epsilon: Vector
    ) -> None:
        self.origin: Vector
        if scaling is None:
            self.origin, self.unit = np.zeros(len(mean)), np.ones(len(mean))
            return
        check_spread(self.X, self.y, deviation**2)
        self.origin = mean
        unit = deviation
        if scaling == "minmax":
            self.origin = np.append(self.X.min(axis=0), self.y.min())
            unit = np.append(self.X.max(axis=0), self.y.max()) - self.origin
        # Scaling must not blow up a column that varies by rounding alone.
        rounding = rounding_level(len(epsilon), np.append(epsilon, EPSILON)) * np.abs(mean)
        self.unit = np.where(deviation > rounding, unit, np.maximum(np.abs(mean), 1))

    @cached_property
    def A_and_y(self) -> tuple[Matrix, Vector]:
        """The scaled A and y."""
        A = np.insert(self.X, 0, 1, axis=1)
        A[:, 1:] -= self.origin[:-1]
        A[:, 1:] /= self.unit[:-1]
        return A, (self.y - self.origin[-1]) / self.unit[-1]

    def safe_step(self, momentum: float, batches: int) -> float:
        """Return a step that converges, when each epoch deals the rows into so many batches."""
        if batches == 1:
            # The best step, kept clear of the limit, where the steepest direction never settles.
            clearance = max(self.lambda_min, self.lambda_max / 20)
            return (1 + momentum) / (self.lambda_max + clearance)
        A, _ = self.A_and_y
        longest_row = float(np.vecdot(A, A).max())  # it steepens whichever batch it falls in
        return (1 - momentum) / (2 * (self.lambda_max + longest_row / (len(A) // batches)))

    def survey(self, thetas: Matrix) -> tuple[Vector, Matrix]:
        """Return L and ∇L at each row of a stack of θs."""
        if self.wide:
            A, y = self.A_and_y
            errors = thetas @ A.T - y
            return (errors**2).mean(axis=1), 2 / len(y) * errors @ A
        half = thetas @ self.gram - self.moment
        losses = self.loss_at_zero + np.vecdot(half - self.moment, thetas)
        return np.maximum(losses, 0), 2 * half  # near a perfect fit, the sum can round below 0

    @np.errstate(all="ignore")  # the caller reports a descent that overflows
    def follow(
        self, epochs: Iterator[Vector], tol: float, noisy: bool
    ) -> tuple[Vector, Vector, bool]:
        """Run until θ is within `tol` of the minimiser. Return θ, the losses, and whether it is.

        ‖∇L‖/(2λmin) bounds the distance left, so a flat loss on a long valley floor cannot fool
        this. The results are in the caller's units, and the first loss is that of the start.
        """
        losses = self.survey(next(epochs)[None])[0].tolist()
        shortest = 1e-6 * math.sqrt(losses[0] / self.lambda_max)  # in case the minimiser is 0
        patience = PATIENCE if noisy and tol else math.inf
        lowest, lowest_at = math.inf, 0
        while chunk := list(islice(epochs, 32)):  # judging many at once is far cheaper
            thetas = np.array(chunk)
            values, gradients = self.survey(thetas)
            sizes = np.maximum(np.linalg.norm(thetas, axis=1), shortest)
            close = np.linalg.norm(gradients, axis=1) <= 2 * self.lambda_min * tol * sizes
            close &= np.isfinite(sizes) & (tol > 0)
            converged = bool(close.any())
            last = close.argmax() if converged else len(chunk) - 1
            losses += values[: last + 1].tolist()
            if values.min() < lowest:
                lowest, lowest_at = values.min(), len(losses)
            if converged or not math.isfinite(losses[-1]) or len(losses) - lowest_at > patience:
                break
        b, w = np.split(thetas[last] * self.unit[-1], [1])
        w /= self.unit[:-1]
        theta = np.append(self.origin[-1] + b - self.origin[:-1] @ w, w)
        return theta, np.array(losses) * self.unit[-1] ** 2, converged

    def warn_unfinished(self, epochs: int, noisy: bool) -> None:
        """Tell the caller of `fit` that the descent stopped short, and what would help."""
        advice = _advice(noisy, self.scaling, is_narrow=self.lambda_max >= 1000 * self.lambda_min)
        message = f"Gradient descent had not converged after {epochs:,} epochs. {advice}"
        warnings.warn(message, ConvergenceWarning, stacklevel=3)


def _advice(minibatches: bool, scaling: str | None, is_narrow: bool) -> str:
    if minibatches:
        return "Minibatches level off at a noise floor. Raise batch_size, or use LinearRegression."
    if not is_narrow:
        return "Raise max_iter or the learning rate, or use LinearRegression."
    if scaling != "standard":
        return 'The loss is a narrow valley. Use scaling="standard", or LinearRegression.'
    return "Correlated columns make a narrow valley. Use momentum, LinearRegression or Ridge."

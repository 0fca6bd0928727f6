"""The log loss in coordinates that suit Newton's method, and the proof that it has a minimum.

Newton's steps do not depend on the coordinates, but their rounding errors do. So we replace the
features by uncorrelated combinations of them. We also negate the rows of the first class. Each
row's product with θ is then its margin, which is positive if θ puts the row in its own class.
"""

import math
import warnings
from collections.abc import Iterator
from itertools import islice

import numpy as np

from sumsq.base.arrays import Matrix, Vector, centre, lengths, row_blocks
from sumsq.base.exceptions import ConvergenceWarning
from sumsq.engine.dependence import rounding_level
from sumsq.engine.gram import check_finite
from sumsq.engine.least_squares import least_squares

MOST_STEPS = 200  # ten are usual, and a weight on its way to infinity gains about 1 at each


def row_basis(X: Matrix) -> Matrix:
    """Return orthonormal columns that span the centred rows. The best weights lie among them."""
    rows = centre(X)[1][1:]  # the first is minus the sum of the others
    return np.linalg.qr(rows.T).Q


class LogLoss:
    """The summed log loss + α‖w‖², as a function of θ in the new coordinates."""

    def __init__(self, X: Matrix, signs: Vector, alpha: float, epsilon: Vector, guess: Vector):
        n, d = X.shape
        sample = X[:: n // 64 + 1]
        self.origin = np.sort(sample, axis=0)[len(sample) // 2]  # a wild row would drag a mean
        self.rounding = rounding_level(d, epsilon) * np.abs(self.origin)
        self.alpha = alpha
        fit = least_squares(X, signs, alpha, epsilon=epsilon, tolerance=math.inf)
        check_finite(fit.root)
        self.dependent = fit.dependent
        self.basis = row_basis(X) if fit.route == "dual" else fit.root[1:, 1:]  # w = basis @ θ[1:]
        self.A = np.empty((n, 1 + self.basis.shape[1]), order="F")
        self.A[:, 0] = signs
        # Columns that are far from dependent are only scaled: mixing would spread a wild value.
        mixed = fit.condition > 100
        if not mixed:
            self.basis = np.diag(lengths(self.basis.T))
        for rows in row_blocks(n, min(d, 32)):
            block = X[rows] - self.origin
            block = block @ self.basis if mixed else block * self.basis.diagonal()
            np.multiply(block.T, signs[rows], out=self.A[rows, 1:].T)
        self.penalty = np.zeros((self.A.shape[1], self.A.shape[1]))
        self.penalty[1:, 1:] = (alpha * self.basis.T) @ self.basis
        self._theta: Vector = np.full(self.A.shape[1], np.nan)
        self.start: Vector = np.zeros(self.A.shape[1])
        if guess.any() and self.basis.shape == (d, d):  # start there, in the new coordinates
            b, w = guess[0], guess[1:]
            self.start = np.append(b + self.origin @ w, np.linalg.solve(self.basis, w))

    def _visit(self, theta: Vector) -> None:
        """Find what the value, gradient and Hessian at θ share, unless we were last there."""
        if not np.array_equal(theta, self._theta):
            self._theta = theta
            self._margins = self.A @ theta
            self._odds = np.exp(-np.abs(self._margins))  # of the less likely class
            losses = np.log1p(self._odds).sum() - np.minimum(self._margins, 0).sum()
            self._value = float(losses + theta @ self.penalty @ theta)
            self._derivatives: tuple[Vector, Matrix] | None = None

    def _differentiate(self, theta: Vector) -> tuple[Vector, Matrix]:
        self._visit(theta)
        if self._derivatives is None:
            gradient = 2 * self.penalty @ theta
            hessian = 2 * self.penalty
            for rows in row_blocks(len(self.A), min(len(theta), 32)):
                odds = self._odds[rows]
                likelier = 1 / (1 + odds)
                wrong = np.maximum(odds, self._margins[rows] < 0) * likelier
                gradient -= wrong @ self.A[rows]
                block = self.A[rows].T * (np.sqrt(odds) * likelier)
                hessian += block @ block.T
            self._derivatives = gradient, hessian
        return self._derivatives

    def value(self, theta: Vector) -> float:
        self._visit(theta)
        return self._value

    def gradient(self, theta: Vector) -> Vector:
        return self._differentiate(theta)[0]

    def hessian(self, theta: Vector) -> Matrix:
        return self._differentiate(theta)[1]

    def follow(self, iterates: Iterator[Vector]) -> tuple[Vector, int]:
        """Run until the minimum is certain. Return (b, w) in the caller's units, and the steps.

        A small gradient proves nothing, since it also fades as the weights run off to infinity.
        But on that road each Newton step adds at least 1 to some margin.
        """
        for steps, theta in enumerate(islice(iterates, MOST_STEPS), start=1):
            try:
                step = -np.linalg.solve(self.hessian(theta), self.gradient(theta))
            except np.linalg.LinAlgError:  # the loss has become level, far along that road
                break
            gains = self.A @ step
            if (np.abs(gains) <= 1e-6 * np.maximum(np.abs(self._margins), 1)).all():
                return self._in_own_units(theta + step), steps  # which squares the error
            if not self.alpha and (self._margins.min() > 0 or self._separates(step, gains)):
                raise ValueError(
                    "The features separate the two classes, wholly or in part, so no finite fit "
                    "exists: larger weights always fit better. Set alpha above 0, such as alpha=1."
                )
        message = (
            f"Newton's method did not settle at alpha={self.alpha:g}: the classes are all but "
            "separated, or X has wild values. Scale X, and raise alpha."
        )
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return self._in_own_units(theta), steps

    def _separates(self, step: Vector, gains: Vector) -> bool:
        """Say whether the step raises some margins and lowers none, but for rounding."""
        rounding = self.rounding @ np.abs(self.basis @ step[1:])
        return bool(-gains.min() <= np.clip(rounding, 1e-12 * gains.max(), 1e-6 * gains.max()))

    def _in_own_units(self, theta: Vector) -> Vector:
        w = self.basis @ theta[1:]
        return np.append(theta[0] - self.origin @ w, w)

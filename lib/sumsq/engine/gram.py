"""Squeeze n rows into a small matrix that holds all that a linear model needs of them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sumsq.base.arrays import SMALLEST_SQUARE, Matrix, Vector, centre
from sumsq.base.settings import check_memory


@dataclass(frozen=True)
class Moments:
    """The means of the columns of [X y], and the Gram matrix of those columns once centred."""

    n: int
    mean: Vector
    gram: Matrix

    @property
    def xx(self) -> Matrix:
        return self.gram[:-1, :-1]

    @property
    def xy(self) -> Vector:
        return self.gram[-1, :-1]


def pooled(parts: list[Moments]) -> Moments:
    """Return the moments of several sets of rows together."""
    counts = np.array([part.n for part in parts])
    gaps = np.array([part.mean - parts[0].mean for part in parts])
    shift = counts @ gaps / counts.sum()
    gaps -= shift
    between = gaps.T * counts @ gaps
    gram = sum((part.gram for part in parts), start=between)
    return Moments(int(counts.sum()), parts[0].mean + shift, gram)


def moments(X: Matrix, y: Vector, centred: bool = True) -> Moments:
    """Return the moments of [X y], from one pass over the rows and no copy of them."""
    n, d = X.shape
    check_memory(d, d, "The Gram matrix", "Use fewer features.")
    origin = rough_mean(X, y) if centred else np.zeros(d + 1)
    gram = np.zeros((d + 1, d + 1))
    sums = np.zeros(d + 1)
    for block, target in shifted_blocks(X, y, origin):
        ones = np.ones(len(block))
        gram[:d, :d] += block.T @ block
        gram[d, :d] += target @ block
        gram[d, d] += target @ target
        sums[:d] += ones @ block
        sums[d] += ones @ target
    gram[:, d] = gram[d]
    offset = sums / n * centred  # what is left of the means after the shift
    gram -= n * offset * offset[:, None]
    return Moments(n, origin + offset, gram)


def triangular_factor(X: Matrix, y: Vector, centred: bool = True) -> tuple[Matrix, Vector]:
    """Return R of the QR factorisation of the centred [X y], and the means of its columns.

    RᵀR is the Gram matrix, but R is found without squaring, so it keeps twice the digits.
    """
    origin = rough_mean(X, y) if centred else np.zeros(X.shape[1] + 1)
    factors = [
        upper_triangle(np.column_stack([np.ones((len(block), int(centred))), block, target]))
        for block, target in shifted_blocks(X, y, origin)
    ]
    R = upper_triangle(np.vstack(factors))
    # Eliminating the column of ones is what centres the others.
    return (R[1:, 1:], origin + R[0, 1:] / R[0, 0]) if centred else (R, origin)


def upper_triangle(matrix: Matrix) -> Matrix:
    """Return R of the QR factorisation, without the cost of Q."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def rough_mean(X: Matrix, y: Vector) -> Vector:
    """Return a point near the mean of [X y], from some rows. A constant column's mean is exact."""
    every = len(y) // 256 + 1
    mean, centred = centre(np.column_stack([X[::every], y[::every]]))
    near_zero = np.abs(mean) <= np.abs(centred).mean(axis=0) / 2
    if near_zero[:-1].all():  # as standardised features are, which then need no shifting
        mean[:-1] = 0
    return mean


def shifted_blocks(X: Matrix, y: Vector, origin: Vector) -> Iterator[tuple[Matrix, Vector]]:
    """Yield the rows of X and y, measured from `origin`, in blocks that stay in the cache."""
    size = max(4096, 4 * X.shape[1])
    is_ready = X.flags.forc and not origin[:-1].any()  # a product wants its numbers in one piece
    for start in range(0, len(y), size):
        rows = slice(start, start + size)
        block = X[rows] if is_ready else X[rows] - origin[:-1]
        yield block, y[rows] - origin[-1]


def check_spread(X: Matrix, y: Vector, squares: Vector) -> None:
    """Refuse a column of [X y] that varies, yet whose centred sum of `squares` has underflowed."""
    for j in np.flatnonzero(squares < SMALLEST_SQUARE):
        name, column = (f"Column {j} of X", X[:, j]) if j < X.shape[1] else ("y", y)
        if np.ptp(column):
            raise ValueError(f"{name} varies too little to square. Use smaller units.")


def check_finite(*results: Matrix) -> None:
    """Refuse weights, or a root of their covariance, that have overflowed."""
    if not all(np.isfinite(result).all() for result in results):
        raise ValueError("The weights overflow, since X is tiny beside y. Rescale X or y.")

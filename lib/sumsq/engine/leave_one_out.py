"""Ridge's leave-one-out error for many penalties, from one decomposition.

Leaving a row out divides its residual by 1 − h, where h is its leverage. We call 1 − h its `room`.
"""

import math

import numpy as np

from sumsq.base.arrays import EPSILON, Matrix, Vector, centre, lengths, row_blocks
from sumsq.engine.dependence import row_space
from sumsq.engine.factors import eigenpairs, eigenpairs_in_any_units
from sumsq.engine.gram import Moments, check_spread, moments, shifted_blocks

TRUSTED = 1e-7  # the largest relative error that we accept in an eigenvalue plus α


@np.errstate(over="ignore")  # errors that overflow are refused by the caller
def leave_one_out(
    X: Matrix, y: Vector, alphas: Vector, epsilon: Vector
) -> tuple[Vector, Moments | None]:
    """Return the mean squared error for each α, and the moments of [X y] if they were found."""
    n, d = X.shape
    m = moments(X, y) if d < n - 1 else None
    if m and (errors := errors_from_gram(X, y, alphas, m)) is not None:
        return errors, m
    mean, Z = centre(X)
    _, target = centre(y)
    check_spread(X, y, np.append(np.einsum("ij,ij->j", Z, Z), target @ target))
    if m is None:  # ZZᵀ is the smaller Gram matrix
        gram = Z @ Z.T
        # Centring gave the vector of ones the eigenvalue 0. Lift it above the rest, then drop it.
        squares, U = np.linalg.eigh(gram + (2 * np.abs(gram).sum(axis=0).max() or 1) / n)
        if _doubt(squares[:-1], alphas) < TRUSTED:
            return errors_from_basis(U[:, :-1], squares[:-1].clip(0), target, alphas), m
    order = np.argsort(-lengths(Z))  # largest first, so that small singular values survive
    Z = Z[:, order]
    Q, R = np.linalg.qr(np.insert(Z, 0, 1, axis=1))
    R = R[1:, 1:]
    space = row_space(R, mean[order], n, epsilon[order])  # or rounding would count as a feature
    U, singular, _ = np.linalg.svd(R @ space.basis, full_matrices=False)
    return errors_from_basis(Q[:, 1:] @ U, singular**2, target, alphas), m


def errors_from_gram(X: Matrix, y: Vector, alphas: Vector, m: Moments) -> Vector | None:
    """Work in the eigenvectors of XᵀX. Return None if that would lose too many digits."""
    check_spread(X, y, m.gram.diagonal())
    squares, Vt = eigenpairs(m.xx, len(m.xx))
    doubt = _doubt(squares, alphas)
    if doubt > TRUSTED:  # perhaps only because the columns' units differ
        squares, Vt, share = eigenpairs_in_any_units(m.xx, len(m.xx))
        doubt = EPSILON / max(share, EPSILON) + math.sqrt(EPSILON * _doubt(squares, alphas))
    if doubt > TRUSTED:
        return None
    inverse = 1 / (squares.clip(0) + alphas[:, None])  # a row for each α
    weights = inverse * (Vt @ m.xy)
    mean_square = np.zeros(len(alphas))
    for block, target in shifted_blocks(X, y, m.mean):
        Z = Vt @ block.T
        errors = weights @ Z
        errors -= target
        room = -inverse @ np.square(Z, out=Z)
        room += 1 - 1 / m.n
        if room[alphas.argmin()].min() < 1e5 * max(doubt, EPSILON):
            return None  # 1 − h has cancelled
        errors /= room
        mean_square += np.vecdot(errors, errors) / m.n
    return mean_square


def errors_from_basis(U: Matrix, squares: Vector, y: Vector, alphas: Vector) -> Vector:
    """Work from the centred X's left singular vectors U, and its squared singular values.

    A residual and its room are each their least-squares value plus what the penalty gives back,
    a sum in which the room cannot cancel.
    """
    n = len(y)
    along = y @ U
    residual = y - U @ along
    room = 1 - 1 / n - np.einsum("ij,ij->i", U, U)
    # Near h = 1 both cancel. So project the row's own axis off the columns, and measure that.
    high = np.flatnonzero(room < 0.01)
    outside = -1 / n - U[high] @ U.T
    outside[np.arange(len(high)), high] += 1
    left = np.vecdot(outside, outside)
    room[high], residual[high] = np.where(left > 1e-26, [left, outside @ residual], 0)

    smallest = min(squares, default=0)
    alphas = np.maximum(alphas, 1e-200 * smallest)  # a smaller α gives the same errors, or 0/0
    given_back = alphas / (squares[:, None] + alphas)  # a column for each α
    mean_square = np.zeros(len(alphas))
    for rows in row_blocks(n, len(alphas)):
        errors = residual[rows, None] + (U[rows] * along) @ given_back
        errors /= room[rows, None] + U[rows] ** 2 @ given_back
        mean_square += (errors**2).sum(axis=0) / n
    return mean_square


def _doubt(squares: Vector, alphas: Vector) -> float:
    """Return the worst relative error of λ + α. Each λ is uncertain by ε times the largest."""
    return EPSILON * float(squares.max()) / float(max(squares.min(), 0) + alphas.min())

"""Take a Gram matrix apart: into a root of its inverse, or into its eigenvectors."""

import numpy as np

from sumsq.base.arrays import SMALLEST_SQUARE, Matrix, Vector


def inverse_root(gram: Matrix) -> tuple[Matrix, float, float]:
    """Return a root of the inverse (root @ root.T), and the least and greatest eigenvalues.

    By Cholesky's method gram = RᵀR, so the root is R⁻¹. If that fails, the least is given as 0.
    """
    try:
        R = np.linalg.cholesky(gram).T
        root = _invert_triangle(R)
        return root, (1 / _greatest_stretch(root)) ** 2, _greatest_stretch(R) ** 2
    except np.linalg.LinAlgError:
        return gram, 0, 1


def _invert_triangle(R: Matrix) -> Matrix:
    """Invert an upper triangular matrix by halves. NumPy's `inv` would work through the zeros."""
    if len(R) <= 64:
        return np.linalg.inv(R)
    half = len(R) // 2
    top, bottom = _invert_triangle(R[:half, :half]), _invert_triangle(R[half:, half:])
    corner = -top @ R[:half, half:] @ bottom
    return np.block([[top, corner], [np.zeros_like(corner.T), bottom]])


def _greatest_stretch(M: Matrix) -> float:
    """Return the largest singular value, or for a large matrix an estimate of it."""
    if len(M) <= 32:
        return float(np.linalg.svd(M, compute_uv=False)[0])
    v = M[np.vecdot(M, M).argmax()]
    for _ in range(8):  # each pass through M turns v towards the most stretched direction
        u = M @ (v / np.linalg.norm(v))
        v = (u / np.linalg.norm(u)) @ M
    return float(np.linalg.norm(v))


def eigenpairs(gram: Matrix, m: int) -> tuple[Vector, Matrix]:
    """Return the m greatest eigenvalues, falling, and their eigenvectors as rows."""
    values, vectors = np.linalg.eigh(gram)
    return values[::-1][:m], vectors.T[::-1][:m]


def eigenpairs_in_any_units(gram: Matrix, m: int) -> tuple[Vector, Matrix, float]:
    """Return the same, but keep the digits of eigenvalues that are small only for their units.

    Scaled to a diagonal of ones, the matrix gives an accurate R with RᵀR = gram, and R has the
    singular values of the table itself. The last result is the scaled matrix's least eigenvalue as
    a share of its greatest. Squaring has cost a relative error of about ε over that share.
    """
    scale = np.sqrt(np.maximum(gram.diagonal(), SMALLEST_SQUARE))
    values, vectors = eigenpairs(gram / scale / scale[:, None], len(gram))
    values = values.clip(0)
    _, singular_values, directions = np.linalg.svd(np.sqrt(values[:, None]) * vectors * scale)
    return singular_values[:m] ** 2, directions[:m], float(values[-1] / max(values[0], 1))

"""Principal components from a Gram matrix, which is far cheaper than the SVD of the rows."""

import numpy as np

from sumsq.base.arrays import SMALLEST_SQUARE, Matrix, Vector, centre, lengths
from sumsq.engine.factors import eigenpairs, eigenpairs_in_any_units
from sumsq.engine.gram import moments

# An eigenvalue's error is about 1e-16 of the largest, so one above this share keeps ten digits.
SMALLEST_SHARE = 1e-6


def leading_components(X: Matrix, m: int) -> tuple[Vector, Matrix, Vector] | None:
    """Return the mean, the first m directions and their variances, or None if digits are lost.

    One more variance follows: that of all the other directions together.
    With C for the centred rows, CᵀC and CCᵀ share their nonzero eigenvalues, so the smaller serves.
    """
    n, d = X.shape
    if n >= d:
        whole = moments(X, y=np.zeros(n))
        mean, gram = whole.mean[:-1], whole.xx
    else:
        mean, centred = centre(X)
        gram = centred @ centred.T
    values, directions = lanczos(gram, m) or eigenpairs(gram, m)
    if values[-1] <= SMALLEST_SHARE * values[0]:
        if n < d:
            return None
        values, directions, share = eigenpairs_in_any_units(gram, m)
        if share <= SMALLEST_SHARE:
            return None
    if values[-1] <= SMALLEST_SQUARE:
        return None
    if n < d:  # these are the left singular vectors u, and v = Cᵀu / σ
        directions = directions @ centred / np.sqrt(values[:, None])
    rest = max(gram.trace() - values.sum(), 0)
    return mean, directions, np.append(values, rest) / (n - 1)


def lanczos(gram: Matrix, m: int) -> tuple[Vector, Matrix] | None:
    """Return `eigenpairs(gram, m)` by Lanczos's method, or None if that is not the quicker way.

    Multiplying by the matrix again and again turns m vectors towards its leading eigenvectors.
    Every product is kept, since the best blends of them all get there far sooner than the last.
    """
    d = len(gram)
    if d < 30 * (m + 5):
        return None
    basis = images = np.zeros((0, d))
    block = np.random.default_rng(0).normal(size=(m, d))
    next_look = 4 * m
    while len(basis) < d / 2:
        for _ in range(2):  # the second pass removes what rounding left of the first
            block = np.linalg.qr((block - block @ basis.T @ basis).T).Q.T
        basis = np.vstack([basis, block])
        block = block @ gram
        images = np.vstack([images, block])
        if len(basis) >= next_look:
            next_look += next_look // 3
            values, blends = eigenpairs(basis @ images.T, m)
            vectors = blends @ basis
            misses = lengths((blends @ images).T - vectors.T * values)  # ‖Gv − λv‖
            if (misses <= 1e-13 * values[0]).all():
                return values, vectors
    return None

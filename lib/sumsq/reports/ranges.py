"""How far to trust a prediction: its 95% range, and whether the table has rows like it."""

import numpy as np
from numpy.typing import NDArray

from sumsq.base.arrays import Matrix, Vector
from sumsq.components import principal_components
from sumsq.preprocessing import StandardScaler
from sumsq.results.regression import RegressionSummary

# One more error falls in each of the m + 1 spaces between m errors with the same chance. So the
# least and the greatest of 39 errors leave one space in 40 outside each end.
SPACES = 40
LEAST_ROWS = SPACES - 1
FAR = 10  # times the mean leverage, so that one stray row in the table cannot vouch for others


def error_limits(predictions: Vector, errors: Vector, new: Vector) -> Matrix:
    """Return, for each `new` prediction, the ends of the middle 95% of the errors near it.

    A window slides along the sorted `predictions`, and holds about a tenth of them, from 39 to 399.
    """
    order = np.argsort(predictions, kind="stable")
    outside = int(np.clip(len(errors) // (10 * SPACES), 1, 10))  # spaces, at each end
    size = SPACES * outside - 1
    windows = np.sort(np.lib.stride_tricks.sliding_window_view(errors[order], size)[::outside])
    middles = predictions[order][size // 2 :: outside][: len(windows)]
    low, high = windows[:, outside - 1], windows[:, -outside]
    return np.array([np.interp(new, middles, low), np.interp(new, middles, high)])


def extrapolated(X: Matrix, summary: RegressionSummary | None, new: Matrix) -> NDArray[np.bool_]:
    """Say which `new` rows lie outside the rows of X: in one feature, or in a mixture of them."""
    far = ((new < X.min(axis=0)) | (new > X.max(axis=0))).any(axis=1)
    dependent = np.ones(X.shape[1], dtype=bool)  # with too few rows for a summary, they all are
    if summary:
        limit = min(summary.leverage.max(), FAR * summary.leverage.mean())
        far |= summary.leverage_at(new) > 1.001 * limit  # the margin is for rounding
        dependent = np.isinf(summary.standard_errors[1:])
    if dependent.any():  # these columns lie in a flat, and leverage measures only within it
        scaler = StandardScaler().fit(X[:, dependent])
        _, directions, variances = principal_components(scaler.transform(X[:, dependent]))
        flat = directions[variances > 1e-12]
        Z = scaler.transform(new[:, dependent])
        far |= np.linalg.norm(Z - Z @ flat.T @ flat, axis=1) > 0.01
    return np.asarray(far)

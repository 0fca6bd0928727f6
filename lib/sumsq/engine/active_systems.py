"""Solve the lasso's linear systems: Gx = b among the features in use, with x = 0 for the rest."""

import numpy as np

from sumsq.base.arrays import Indices, Matrix
from sumsq.engine.factors import inverse_root

# Added to G's unit diagonal. Along a dependence between columns the step then becomes very long
# instead of undefined, and ends where one of their weights reaches zero.
DAMPING = 1e-13
FEWEST_FEATURES = 150  # a smaller system is as quick to solve afresh


def solve_afresh(G: Matrix, used: Indices, sides: Matrix) -> Matrix:
    """Return a row x for each row b of `sides`, in about len(used)³ operations."""
    system = G.take(used, 0).take(used, 1)
    system.flat[:: len(used) + 1] += DAMPING
    solved = np.zeros(sides.shape)
    solved[:, used] = np.linalg.solve(system, sides[:, used].T).T
    return solved


class ActiveBasis:
    """The same systems along a path, where each differs from the last by a few features.

    Each row of R is a set of weights for the features in use, and these rows' predictions are
    orthonormal. So RᵀR is the system's inverse, and only the features that come or go cost work.
    """

    def __init__(self, G: Matrix) -> None:
        self.G = G
        self.R: Matrix = np.zeros((0, len(G)))
        self.inside = np.zeros(len(G), bool)
        self.is_accurate = True  # until nearly dependent features come into use

    def solve(self, used: Indices, sides: Matrix) -> Matrix:
        """Return what `solve_afresh` would."""
        if self.is_accurate and len(used) >= FEWEST_FEATURES:
            wanted = np.zeros(len(self.G), bool)
            wanted[used] = True
            self._remove(np.flatnonzero(self.inside & ~wanted))
            self._add(np.flatnonzero(wanted & ~self.inside))
            if self.is_accurate:
                return sides @ self.R.T @ self.R
        return solve_afresh(self.G, used, sides)

    def _add(self, new: Indices) -> None:
        """Take a step of Gram–Schmidt (chapter 6)."""
        if len(new) == 0:
            return
        along = self.G[new] @ self.R.T
        rows = -along @ self.R  # each new column, less its part along the basis
        rows[np.arange(len(new)), new] = 1
        root, smallest, _ = inverse_root(self.G[np.ix_(new, new)] - along @ along.T)
        self.R = np.vstack([self.R, root.T @ rows])
        self.inside[new] = True
        self.is_accurate = smallest > 1e-8

    def _remove(self, old: Indices) -> None:
        """Project away the part of the basis that needs these features."""
        if len(old) == 0:
            return
        Q = np.linalg.qr(self.R[:, old]).Q
        self.R -= Q @ (Q.T @ self.R)
        self.R[:, old] = 0  # as they now are, but for rounding
        self.inside[old] = False
        if len(self.R) > 2 * self.inside.sum():  # most rows are spare by now, so begin again
            self.R = self.R[:0]
            self.inside[:] = False

"""Principal components: the flat that lies closest to the rows (chapter 15)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sumsq.base.arrays import Matrix, Vector, centre, is_rounding
from sumsq.base.estimator import Transformer
from sumsq.base.settings import as_count
from sumsq.base.validation import Columns
from sumsq.engine.components import leading_components


def principal_components(X: Matrix) -> tuple[Vector, Matrix, Vector]:
    """Return the mean, the principal directions as rows, and the variance along each.

    The directions are the right singular vectors of the centred rows, largest variance first.
    """
    mean, centred = centre(X)
    _, singular_values, directions = np.linalg.svd(centred, full_matrices=False)
    return mean, directions, singular_values**2 / (len(X) - 1)


# The method ends here. The estimator settles the signs, and tries a quicker route first.


def fix_signs(directions: Matrix) -> Matrix:
    """Of a direction and its opposite, choose the one whose largest entry is positive."""
    # Rounded, so that the first of two equal entries wins on every machine.
    largest = np.abs(directions).round(12).argmax(axis=1)
    signs: Vector = np.sign(directions[np.arange(len(directions)), largest])
    return directions * signs[:, None]


@dataclass(eq=False, repr=False)
class PCA(Transformer):
    """Give each row's coordinates along the `n_components` directions of most variance.

    By default it keeps them all. Columns are centred but not scaled, so standardise those that
    have different units first. Where no digit that matters is lost, the directions come from the
    smaller Gram matrix and not the SVD: see the appendix "Inside the library".

    Fitted: `mean_`, `components_` (a direction in each row), `n_components_`,
    `explained_variance_` (which divides by n - 1), `explained_variance_ratio_` and
    `singular_values_`.

    >>> pca = PCA(1).fit([[0, 0], [3, 4], [6, 8]])
    >>> pca.components_, pca.explained_variance_
    (array([[0.6, 0.8]]), array([25.]))
    """

    n_components: int | None = None

    def inverse_transform(self, X: ArrayLike) -> Matrix:
        """Return the points of the flat that have these coordinates."""
        self._fitted_columns()  # refuses if there has been no fit
        coordinates = Columns(self.n_components_).match(X)  # checks that each row has m numbers
        return self.mean_ + coordinates @ self.components_

    def _learn(self, X: Matrix, columns: Columns) -> None:
        """Do the work of `fit`, which has checked X."""
        n, d = X.shape
        m = min(n, d) if self.n_components is None else as_count(self.n_components, "n_components")
        if n < 2:
            raise ValueError("X has 1 sample, and one row has no variance. Pass at least two.")
        if m > min(n, d):
            raise ValueError(
                f"n_components={m}, but {n:,} rows of {d:,} features have {min(n, d):,}. Lower it."
            )
        found = leading_components(X, m)  # m variances, and then the sum of all the others
        if found is None:  # the quick route would lose digits
            found = principal_components(X)
        mean, directions, variances = found
        # Values such as 0.3 and 0.1 + 0.2 differ by rounding alone. If even the first component
        # moves no column by more than that, its direction means nothing.
        moves = np.sqrt(variances[0]) * np.abs(directions[0])
        if is_rounding(moves, mean, columns.epsilon).all():
            raise ValueError("The rows of X do not vary, so no direction leads. Check its units.")
        self.mean_ = mean
        self.n_components_ = m
        self.components_ = fix_signs(directions[:m])
        self.explained_variance_ = variances[:m]
        self.explained_variance_ratio_ = variances[:m] / variances.sum()
        self.singular_values_ = np.sqrt(variances[:m] * (n - 1))

    def _apply(self, X: Matrix) -> Matrix:
        """Do the work of `transform`, which has checked X."""
        return (X - self.mean_) @ self.components_.T

    def _rename(self, names: list[str]) -> list[str]:
        """Name the columns that `transform` returns."""
        return [f"pca{j}" for j in range(self.n_components_)]

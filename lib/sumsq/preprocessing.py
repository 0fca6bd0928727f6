"""Put features on one scale, multiply them together, or turn categories into columns.

Each class is a `Transformer`: its `fit` checks X and calls `_learn`, and its `transform` checks X
and calls `_apply`. `columns` describes X's columns: their names, and their rounding errors.
"""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sumsq.base.arrays import SMALLEST_SQUARE, Indices, Matrix, Vector, centre, is_rounding, lengths
from sumsq.base.estimator import Transformer
from sumsq.base.settings import as_choice, as_count, check_memory
from sumsq.base.validation import Columns, as_categories
from sumsq.display import and_more

# Far more columns than least squares could fit: their Gram matrix alone would take 80 GB.
MOST_PRODUCTS = 100_000


class Scaler(Transformer):
    """Maps each column to (x - origin) / unit."""

    _origin: Vector
    _unit: Vector

    def inverse_transform(self, X: ArrayLike) -> Matrix:
        """Return scaled rows to their original units."""
        original = self._new_rows(X) * self._unit
        original += self._origin
        return original

    def _apply(self, X: Matrix) -> Matrix:
        scaled = X - self._origin
        scaled /= self._unit
        return scaled


class StandardScaler(Scaler):
    """Give each column mean 0 and standard deviation 1: `(X - X.mean(0)) / X.std(0)`.

    A column that is constant, or constant but for rounding, becomes 0.

    Fitted: `mean_`, `var_` and `scale_`, the standard deviation (1 for a constant column).

    >>> StandardScaler().fit_transform([1, 2, 3]).ravel().round(4)
    array([-1.2247,  0.    ,  1.2247])
    """

    def _learn(self, X: Matrix, columns: Columns) -> None:
        mean, deviation = mean_and_deviation(X)
        constant = is_rounding(deviation, mean, columns.epsilon)
        self.mean_ = self._origin = mean
        self.scale_ = self._unit = np.where(constant, 1.0, deviation)
        self.var_ = deviation**2


class MinMaxScaler(Scaler):
    """Map each column's smallest value to 0 and its largest to 1.

    A column that is constant, or constant but for rounding, becomes 0.

    Fitted: `data_min_`, `data_max_`, `data_range_`, and `scale_` and `min_`, for which the
    result is `X * scale_ + min_`.

    >>> MinMaxScaler().fit_transform([10, 15, 30]).ravel()
    array([0.  , 0.25, 1.  ])
    """

    def _learn(self, X: Matrix, columns: Columns) -> None:
        self.data_min_ = self._origin = np.nanmin(X, axis=0)  # several times as quick as `min`
        self.data_max_ = np.nanmax(X, axis=0)
        self.data_range_ = self.data_max_ - self.data_min_
        # The test is for a standard deviation, which is about a quarter of the range.
        constant = is_rounding(self.data_range_ / 4, self.data_min_, columns.epsilon)
        self._unit = np.where(constant, 1.0, self.data_range_)
        self.scale_ = 1 / self._unit
        self.min_ = -self.data_min_ / self._unit


def mean_and_deviation(X: Matrix) -> tuple[Vector, Vector]:
    """Return `X.mean(axis=0)` and `X.std(axis=0)`, exact for a constant column, in any units."""
    mean, centred = centre(X)
    squares = np.einsum("ij,ij->j", centred, centred)  # each column's sum of squares
    deviation = np.sqrt(squares / len(X))
    tiny = squares < SMALLEST_SQUARE  # these squares may have underflowed
    deviation[tiny] = lengths(centred[:, tiny]) / math.sqrt(len(X))
    return mean, deviation


def terms(d: int, degree: int) -> list[tuple[int, ...]]:
    """List every choice of one to `degree` of the d features. (0, 0, 2) stands for x₀² x₂."""
    sizes = range(1, degree + 1)
    return [term for size in sizes for term in combinations_with_replacement(range(d), size)]


def products(X: Matrix, degree: int) -> Matrix:
    """Return a column for each term (chapter 8): an earlier column, times one more feature."""
    position = {term: j for j, term in enumerate(terms(X.shape[1], degree))}
    result = np.empty((len(X), len(position)), order="F")  # each column in one piece of memory
    result[:, : X.shape[1]] = X
    for term, j in position.items():
        if len(term) > 1:
            earlier = result[:, position[term[:-1]]]
            feature = result[:, term[-1]]
            np.multiply(earlier, feature, out=result[:, j])
    return result


@dataclass(eq=False, repr=False)
class PolynomialFeatures(Transformer):
    """Make every product of one to `degree` features, without a column of ones.

    Fitted: `n_output_features_`.

    >>> expand = PolynomialFeatures(degree=2)
    >>> expand.fit_transform([[2, 3]])
    array([[2., 3., 4., 6., 9.]])
    >>> list(expand.get_feature_names_out(["a", "b"]))
    ['a', 'b', 'a^2', 'a b', 'b^2']
    """

    degree: int = 2

    def _learn(self, X: Matrix, columns: Columns) -> None:
        degree = as_count(self.degree, "degree")
        n, d = X.shape
        if degree > 100:
            raise ValueError(f"degree={degree:,} is past the limit of 100. Lower the degree.")
        count = math.comb(d + degree, degree) - 1  # the number of terms, without listing them
        _check_size(n, count)
        self._degree = degree
        self.n_output_features_ = count

    def _apply(self, X: Matrix) -> Matrix:
        _check_size(len(X), self.n_output_features_)
        try:
            with np.errstate(over="raise"):
                return products(X, self._degree)
        except FloatingPointError:
            raise ValueError(
                f"Products of degree {self._degree} overflow. Scale X first, or lower the degree."
            ) from None

    def _rename(self, names: list[str]) -> list[str]:
        return [
            " ".join(names[j] + (f"^{p}" if p > 1 else "") for j, p in Counter(term).items())
            for term in terms(len(names), self._degree)
        ]


def _check_size(n: int, count: int) -> None:
    cure = "Lower the degree, or use fewer features."
    check_memory(n, count, "The polynomial features", cure)
    if count > MOST_PRODUCTS:
        raise ValueError(
            f"There would be {count:,} products; the limit is {MOST_PRODUCTS:,}. {cure}"
        )


def indicators(codes: list[Indices], widths: list[int]) -> Matrix:
    """Return chapter 12's `species[:, None] == names` for each feature, side by side.

    A code is the number of a row's category. The baseline has the code −1, and so no column.
    """
    result = np.zeros((len(codes[0]), sum(widths)), order="F")
    first = 0
    for code, width in zip(codes, widths, strict=True):
        rows = np.flatnonzero(code >= 0)
        result[rows, first + code[rows]] = 1
        first += width
    return result


@dataclass(eq=False, repr=False)
class OneHotEncoder(Transformer):
    """Turn each column of labels into indicator columns, one for each category.

    `drop="first"` leaves out each column's first category, which becomes the baseline: use it for
    a model with an intercept. A category that `fit` never saw is an error.

    Fitted: `categories_`, the sorted categories of each column.

    >>> encoder = OneHotEncoder(drop="first")
    >>> encoder.fit_transform(["b", "a", "c"])
    array([[1., 0.],
           [0., 0.],
           [0., 1.]])
    >>> list(encoder.get_feature_names_out(["site"]))
    ['site_b', 'site_c']
    """

    drop: str | None = None

    def _first_rows(self, X: ArrayLike) -> tuple[NDArray[Any], Columns]:
        """Check the rows given to `fit`, as labels and not numbers."""
        return as_categories(X)

    def _learn(self, X: NDArray[Any], columns: Columns) -> None:
        dropped = int(as_choice(self.drop, "drop", [None, "first"]) == "first")
        self.categories_ = [
            _distinct(labels, name) for labels, name in zip(X.T, columns.labels(), strict=True)
        ]
        self._dropped = dropped

    def _new_rows(self, X: ArrayLike) -> NDArray[Any]:
        """Match new rows to the fitted columns, as every estimator does, but keep their labels."""
        columns = self._fitted_columns()
        given = columns.by_name(X)
        table, _ = as_categories(given)
        # A flat list may be one feature or one row. `shaped` tells which, by the fitted columns.
        return columns.shaped(table.ravel() if np.asarray(given).ndim == 1 else table)

    def _apply(self, X: NDArray[Any]) -> Matrix:
        widths = [len(categories) - self._dropped for categories in self.categories_]
        cure = "Leave out names and identifiers."
        check_memory(len(X), sum(widths), "The indicator columns", cure)
        codes = [
            _positions(X[:, j], self.categories_[j], name) - self._dropped  # a baseline becomes −1
            for j, name in enumerate(self._columns.labels())
        ]
        return indicators(codes, widths)

    def _rename(self, names: list[str]) -> list[str]:
        return [
            f"{name}_{category}"
            for name, categories in zip(names, self.categories_, strict=True)
            for category in categories[self._dropped :]
        ]


def _distinct(labels: NDArray[Any], name: str) -> NDArray[Any]:
    try:
        return np.array(sorted(set(labels.tolist())), dtype=labels.dtype)
    except TypeError:
        raise ValueError(f'Column "{name}" mixes kinds of label. Use text or numbers.') from None


def _positions(labels: NDArray[Any], categories: NDArray[Any], name: str) -> Indices:
    position = {category: j for j, category in enumerate(categories.tolist())}
    try:
        return np.array([position[label] for label in labels.tolist()])
    except KeyError as unseen:
        raise ValueError(
            f'Column "{name}" holds {unseen}, a category that fit never saw. It knows '
            f"{and_more(categories.tolist())}. Drop those rows, or fit on rows that include it."
        ) from None

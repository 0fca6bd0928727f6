"""Judge least squares, ridge and lasso against the mean, on rows that they have not seen."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sumsq.base.arrays import Indices, Matrix, Vector
from sumsq.base.exceptions import DependentColumnsWarning
from sumsq.model_selection import folds
from sumsq.preprocessing import StandardScaler
from sumsq.regression.lasso import LassoCV
from sumsq.regression.least_squares import LinearRegression
from sumsq.regression.ridge import RidgeCV
from sumsq.reports.encoding import Categories, encode, learn_indicators

MEAN = "the mean"
LEAST_SQUARES = "least squares"
RIDGE = "ridge"
LASSO = "lasso"
MODELS = (LEAST_SQUARES, RIDGE, LASSO)
FEW_ROWS = 25  # below this no rows can be spared for a test


@dataclass(frozen=True, eq=False)
class Fit:
    """A linear model in the file's own units, and its penalty on standardised features."""

    centre: Vector
    level: float  # the prediction at the centre
    weights: Vector
    alpha: float = 0.0

    def predict(self, X: Matrix) -> Vector:
        return self.level + (X - self.centre) @ self.weights

    def theta(self) -> Vector:
        """Return the intercept, and then the weights."""
        return np.append(self.level - self.centre @ self.weights, self.weights)


def fit_all(X: Matrix, y: Vector) -> dict[str, Fit]:
    """Fit each model. The scales and the penalties come from these rows alone."""
    if not X.shape[1]:  # a fold may hold only one level of the only feature
        return dict.fromkeys([MEAN, *MODELS], Fit(np.zeros(0), y.mean(), np.zeros(0)))
    scaler = StandardScaler().fit(X)
    Z = scaler.transform(X)
    fits = {MEAN: Fit(scaler.mean_, y.mean(), np.zeros(X.shape[1]))}
    # Standardising rounds a column with a large offset, which would hide an exact dependence.
    with warnings.catch_warnings(action="ignore", category=DependentColumnsWarning):
        fits[LEAST_SQUARES] = Fit(scaler.mean_, y.mean(), LinearRegression().fit(X, y).coef_)
    ridge = RidgeCV(len(y) * np.logspace(-6, 3, 37)).fit(Z, y)
    lasso = LassoCV(min(5, len(y))).fit(Z, y)
    for name, model in ((RIDGE, ridge), (LASSO, lasso)):
        fits[name] = Fit(scaler.mean_, model.intercept_, model.coef_ / scaler.scale_, model.alpha_)
    return fits


@dataclass(frozen=True, eq=False)
class Problem:
    """The rows' numbers and labels, and the target that is to be predicted from them."""

    numbers: Matrix
    categories: Categories
    y: Vector

    def predict(self, fitted: Indices, judged: Indices) -> dict[str, Vector]:
        """Return each model's predictions for the `judged` rows, from the `fitted` ones alone."""
        seen = {name: labels[fitted] for name, labels in self.categories.items()}
        unseen = {name: labels[judged] for name, labels in self.categories.items()}
        indicators = learn_indicators(seen)
        fits = fit_all(encode(self.numbers[fitted], seen, indicators), self.y[fitted])
        X = encode(self.numbers[judged], unseen, indicators)
        return {name: fit.predict(X) for name, fit in fits.items()}

    def floored(self, values: Vector) -> Vector:
        """Raise negative values to zero, if the target is never negative."""
        return np.maximum(values, 0) if self.y.min() >= 0 else values

    def errors(self, judged: Indices, predictions: dict[str, Vector]) -> dict[str, Vector]:
        """Return each model's y − ŷ on the `judged` rows."""
        return {name: self.y[judged] - self.floored(each) for name, each in predictions.items()}


class Comparison:
    """Hold out a fifth of the rows, taken in a shuffled `order`, and cross-validate on the rest.

    `validated` has each model's errors on the `train` rows, and `held_out` those on the `test`
    rows. `errors` and `predictions`, which are not floored, are for both sets: the `judged` rows.
    """

    def __init__(self, problem: Problem, order: Indices, progress: Callable[[str], None]) -> None:
        self.test, self.train = np.split(order, [len(order) // 5 if len(order) >= FEW_ROWS else 0])
        self.judged = np.append(self.train, self.test)
        n = len(self.train)
        n_folds = 5 if len(self.test) else n
        parts = []
        for i, fold in enumerate(folds(n, n_folds), start=1):
            progress(f"Cross-validating on {n:,} rows: fold {i} of {n_folds}")
            parts.append(problem.predict(np.delete(self.train, fold), self.train[fold]))
        if len(self.test):
            progress(f"Predicting the {len(self.test):,} held-out rows")
            parts.append(problem.predict(self.train, self.test))
        self.predictions = {name: np.hstack([part[name] for part in parts]) for name in parts[0]}
        self.errors = problem.errors(self.judged, self.predictions)
        self.validated = {name: each[:n] for name, each in self.errors.items()}
        self.held_out = {name: each[n:] for name, each in self.errors.items()}

    def best(self) -> str:
        """Return least squares, unless a penalty lowers the cross-validated RMSE by over 1%."""
        errors = {name: rmse(self.validated[name]) for name in MODELS}
        errors[LEAST_SQUARES] *= 0.99
        return min(errors, key=errors.__getitem__)


def clearly_smaller(ours: Vector, theirs: Vector) -> bool:
    """Say whether our errors are smaller, row by row, by over two standard errors.

    One far row can swamp the spread of the squares, so the errors' sizes are tried too.
    """
    unit = rmse(theirs) or 1.0
    gains = np.array([abs(theirs / unit) ** power - abs(ours / unit) ** power for power in (1, 2)])
    return bool((gains.mean(axis=1) > 2 * gains.std(axis=1, ddof=1) / np.sqrt(len(ours))).any())


def rmse(errors: Vector) -> float:
    return float(np.linalg.norm(errors) / np.sqrt(len(errors)))

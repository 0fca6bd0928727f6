"""The summary of a least-squares fit: its tests and intervals (chapters 7 and 12), as a table."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sumsq.base.arrays import Matrix, Vector, lengths
from sumsq.base.extras import require
from sumsq.base.settings import as_number
from sumsq.base.validation import Columns, as_weights
from sumsq.display import Tabular, TextTable
from sumsq.engine.residuals import Analysis


class FTest(NamedTuple):
    """F, and the chance of so large an F if the added weights were really zero."""

    f_value: float
    p_value: float


class RegressionSummary(Tabular):
    """What `regression_summary` returns."""

    def __init__(self, found: Analysis, columns: Columns, intercept: bool, robust: bool) -> None:
        shown = slice(0 if intercept else 1, None)  # θ begins with b, even if that is held at 0
        errors = np.where(found.undetermined, np.inf, lengths(found.covariance_root.T))
        self.names = ["intercept", *columns.labels()][shown]
        self.estimates = found.fit.theta[shown]
        self.standard_errors: Vector = errors[shown]
        self.residuals = found.residuals
        self.leverage = found.leverage
        self.residual_sd = found.residual_sd
        self.degrees_of_freedom = found.freedom
        self.r_squared = found.r_squared
        self.f_value = found.f_value
        self.is_exact = found.residual_sd == 0
        self.robust = robust
        self._columns = columns  # to check new rows against
        self._analysis = found
        self._n_tested = found.n_tested  # the weights beside the intercept: usually p − 1

    @property
    def t_values(self) -> Vector:
        """Each estimate divided by its standard error. An exact fit has none, and gives NaN."""
        if self.is_exact:
            return np.full(len(self.estimates), np.nan)
        return _ratio(self.estimates, self.standard_errors)

    @property
    def p_values(self) -> Vector:
        """For each weight, the chance of so large a |t| if the weight were really zero."""
        one_tail: Vector = _stats().t.sf(np.abs(self.t_values), self.degrees_of_freedom)
        return 2 * one_tail

    @property
    def adjusted_r_squared(self) -> float:
        """R² with each sum of squares divided by its degrees of freedom."""
        total = self.degrees_of_freedom + self._n_tested  # n − 1, given an intercept
        return 1 - (1 - self.r_squared) * total / self.degrees_of_freedom

    @property
    def f_p_value(self) -> float:
        """The chance of so large an `f_value` if every weight but the intercept were zero."""
        return self._f_test(self.f_value, self._n_tested).p_value

    @property
    def cooks_distance(self) -> Vector:
        """For each row, how far the fit moves without it: D = r²/(pσ̂²) · h/(1 − h)².

        It is infinite if the row alone sets a weight.
        """
        r = self._analysis.scale * self.residuals  # in a weighted fit, those of the scaled rows
        h = self.leverage
        p = self._analysis.n - self.degrees_of_freedom
        distance = _ratio(_ratio(r, self.residual_sd) ** 2 * h, p * (1 - h) ** 2)
        return np.where(h < 1, distance, np.inf)

    def compare(self, smaller: "RegressionSummary") -> FTest:
        """Return `(f_value, p_value)` for the features that this model adds to a `smaller` one."""
        if not isinstance(smaller, RegressionSummary):
            raise ValueError("compare needs a summary. Pass regression_summary(fewer columns, y).")
        if self.robust or smaller.robust:
            raise ValueError("The F test needs noise of equal variance. Use robust=False in both.")
        added = smaller.degrees_of_freedom - self.degrees_of_freedom
        moved = self._analysis.distance_from(smaller._analysis)  # ‖our fitted values − theirs‖
        if self.is_exact:
            raise ValueError(
                "The larger model fits exactly, which leaves no noise to test against."
            )
        # By Pythagoras, the fall in the sum of squares is the square of how far the fit moved.
        return self._f_test((moved / self.residual_sd) ** 2 / added, added)

    def confidence_intervals(self, level: float = 0.95) -> Matrix:
        """Return a row (low, high) for each estimate."""
        return self._intervals(self.estimates, self.standard_errors, level)

    def prediction_intervals(
        self, X: ArrayLike, level: float = 0.95, sample_weight: ArrayLike | None = None
    ) -> Matrix:
        """Return a row (low, high) for a new observation at each row of `X`.

        Its error has two independent parts, noise and the fit's own: √(σ̂² + se²) in all.
        After a weighted fit, pass the new rows' own `sample_weight`. Otherwise each has weight 1.
        """
        rows = self._columns.match(X)
        weights = np.ones(len(rows)) if sample_weight is None else as_weights(sample_weight, X)
        noise = _ratio(self.residual_sd, np.sqrt(weights))
        se = lengths(_times_design(rows, self._analysis.covariance_root).T)
        errors = np.hypot(noise, se)  # √(noise² + se²), with no square that could overflow
        return self._intervals(_times_design(rows, self._analysis.fit.theta), errors, level)

    def leverage_at(self, X: ArrayLike) -> Vector:
        """Return aᵀ(AᵀA)⁻¹a for each new row a. Far above any `leverage`, it is extrapolation."""
        rows = _times_design(self._columns.match(X), self._analysis.fit.root)
        return np.asarray(np.vecdot(rows, rows))

    def _f_test(self, f_value: float, added: int) -> FTest:
        return FTest(f_value, float(_stats().f.sf(f_value, added, self.degrees_of_freedom)))

    def _intervals(self, centres: Vector, errors: Vector, level: float) -> Matrix:
        tail = (1 - as_number(level, "level", positive=True, below=1)) / 2
        q = _stats().t.isf(tail, self.degrees_of_freedom)  # the t that has `tail` above it
        return np.column_stack([centres - q * errors, centres + q * errors])

    def table(self) -> TextTable:
        note = f"{self._analysis.n:,} rows"
        if self.is_exact:
            note += ". The fit is exact but for rounding, so there is no noise to test against."
            estimates = [f"{estimate:.4g}" for estimate in self.estimates]
            return TextTable(["", "estimate"], zip(self.names, estimates, strict=True), note)
        note += f"; residual standard deviation {self.residual_sd:.4g}"
        if self.robust:
            note += "; robust (HC3) standard errors"
        if self._n_tested:
            note += (
                f".\nR² {self.r_squared:.4f}, adjusted {self.adjusted_r_squared:.4f}; "
                f"F {self.f_value:.4g}, p {_p(self.f_p_value)}."
            )
        numbers = [self.estimates, self.standard_errors, self.t_values, self.p_values]
        rows = zip(self.names, *numbers, *self.confidence_intervals().T, strict=True)
        return TextTable(
            ["", "estimate", "std error", "t", "p", "95% low", "95% high"],
            [
                [name, f"{b:.4g}", f"{se:.4g}", f"{t:.4g}", _p(p), f"{low:.4g}", f"{high:.4g}"]
                for name, b, se, t, p, low, high in rows
            ],
            note,
        )


def _times_design(X: Matrix, M: Matrix) -> Matrix:
    """Return [1 X] @ M."""
    return np.asarray(M[0] + X @ M[1:])


def _stats() -> Any:
    """Return `scipy.stats`, which is imported only when it is first needed."""
    return require("scipy.stats", extra="stats")


def _ratio(top: Vector | float, bottom: Vector | float) -> Vector:
    """Divide, with 0/0 = 0 and x/0 infinite."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(top == 0, 0.0, np.divide(top, bottom))


def _p(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"

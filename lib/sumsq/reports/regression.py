"""The report on a numeric target."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sumsq.base.arrays import Matrix, Vector, is_rounding
from sumsq.base.exceptions import DependentColumnsWarning
from sumsq.base.extras import require
from sumsq.base.settings import check_memory
from sumsq.base.validation import as_vector
from sumsq.display import TextTable
from sumsq.metrics import r2_score
from sumsq.preprocessing import mean_and_deviation
from sumsq.regression.inference import regression_summary
from sumsq.reports import diagnostics, figures, ranges
from sumsq.reports.comparison import (
    MEAN,
    MODELS,
    Comparison,
    Problem,
    clearly_smaller,
    fit_all,
    rmse,
)
from sumsq.reports.encoding import UNSEEN, Categories, encode, learn_indicators
from sumsq.reports.page import MOST_LISTED, Sentences, number, part_of, put, strongest
from sumsq.reports.report import Report, Results
from sumsq.results.regression import RegressionSummary
from sumsq.tables import Table
from sumsq.tables.cells import listed, quote

# Choosing the lasso's penalty in every fold costs the cube of the smaller of these two.
MOST_ROWS_AND_FEATURES = 1000
# The models are compared on a sample, since more rows would move the errors too little to see.
MOST_ROWS = 100_000
MOST_ROWS_IF_WIDE = 30_000
WIDE = 200
LEAK_ROWS = 5000  # a leak is as plain in a sample of this size


class RegressionReport(Report):
    """Least squares, ridge and lasso on a table's numbers and the indicators of its categories.

    `fits` holds each model by name, fitted on all the rows; `best` names the one that predicts;
    `summary` has the robust intervals of least squares, or is None if there are too few rows.
    """

    def __init__(self, table: Table) -> None:
        super().__init__(table, table.categories)
        self.y = as_vector(np.asarray(table.y))
        self.target = str(table.target_name)
        if is_rounding(float(np.ptp(self.y)), self.y[0]):
            raise ValueError(f"{quote(self.target)} never varies. Choose another target.")
        self._problem = Problem(self.X, table.categories, self.y)
        self._indicators = learn_indicators(table.categories)
        self._numeric = self.names.copy()
        for each in self._indicators.values():
            self.names += each.names
        n, d = len(self.y), len(self.names)
        cure = "Pass features=[...] to load_table, with fewer columns."
        if min(n, d) > MOST_ROWS_AND_FEATURES:
            raise ValueError(
                f"This table has {d:,} features, counting each indicator; with so many rows a "
                f"report's limit is {MOST_ROWS_AND_FEATURES:,}. {cure}"
            )
        check_memory(n, d, "The features and indicators", cure)
        self._coded = _with_codes(self.X, table.categories)
        self.X = encode(self.X, table.categories, self._indicators)
        order = np.random.default_rng(0).permutation(n)  # files are often sorted
        self._most_rows = MOST_ROWS_IF_WIDE if d > WIDE else MOST_ROWS
        self.comparison = Comparison(self._problem, order[: self._most_rows], self._progress)
        self.best = self.comparison.best()
        self._progress(f"Fitting all {n:,} rows")
        self.fits = fit_all(self.X[order], self.y[order])
        self._scales = mean_and_deviation(self.X)[1]
        self._progress("Finding the intervals")
        self._classical = _summary(self.X, self.y, robust=False)
        self.summary = None
        if self._classical:
            # A row that sets a weight by itself shows nothing of its error, and moves no other.
            kept = self._classical.leverage < 1
            self.summary = _summary(self.X[kept], self.y[kept], robust=True)
        self._linked = False  # whether neighbouring rows have like residuals
        self._series = self._in_order()

    def verdict(self) -> str:
        """Return whether the best model beats the mean, and what must be known to believe it."""
        ours, mean = (self.comparison.validated[name] for name in (self.best, MEAN))
        model = self.best.capitalize()
        target = quote(self.target)
        errors = (
            f"cross-validated RMSE of {number(rmse(ours))}, "
            f"against {number(rmse(mean))} for the mean"
        )
        if rmse(ours) >= rmse(mean):
            said = f"No model here predicts {target}. {model} has a {errors}."
        elif clearly_smaller(ours, mean):
            ratio = rmse(ours) / rmse(mean)
            said = (
                f"{model} predicts {target} with a {errors}: {1 - ratio:.1%} less error, "
                f"or an R² of {1 - ratio**2:.3f}."
            )
        else:
            said = (
                f"It is not clear that any model predicts {target}. {model} has a {errors}, but on "
                f"{len(ours):,} rows that gain could be chance."
            )
        return "\n".join([*self.doubts(), said, *self.provisos()])

    def doubts(self) -> list[str]:
        """Return what must be settled before the verdict is believed, such as a likely leak."""
        found = super().doubts()
        errors = self.comparison.validated
        judged = self.comparison.judged
        some = judged[:LEAK_ROWS]
        columns = zip(self._needed, self._coded[some].T, strict=True)
        leaks = [name for name, x in columns if diagnostics.gives_away(x, self.y[some])]
        if leaks:
            found.append(
                f"{quote(self.target)} can all but be read off from {listed(leaks, 5)}. That may "
                "be a law, or a shared trend. But if such a column was worked out from the target, "
                "is known only afterwards, or numbers the rows of a sorted file, what follows is "
                "worthless: name it in leave_out."
            )
        elif rmse(errors[self.best]) < diagnostics.TOO_GOOD * rmse(errors[MEAN]):
            found.append(
                f"The fit is all but exact. If {quote(self.target)} was worked out from the "
                "features, or one of them from it, what follows only finds that formula again."
            )
        for name in self.table.identifiers:
            ids = self.table.X[judged, self.table.feature_names.index(name)]
            if diagnostics.errs_alike(ids, self.comparison.errors[self.best]):
                found.append(
                    f"Rows with the same {quote(name)} have like errors, so they are not "
                    "independent. The intervals are too narrow, and what follows may not hold for "
                    f"a new {quote(name)}. Try one row for each, such as their average."
                )
        return found

    def provisos(self) -> list[str]:
        """Return what limits the verdict."""
        return [*diagnostics.about_classes(self.target, self.y), *self._series]

    def _in_order(self) -> list[str]:
        """If the rows may be a series, judge the model on the last fifth of them."""
        y = self.y
        if diagnostics.sorted_by_target(self.X, y):
            return []
        residuals = y - self.fits[self.best].predict(self.X)
        self._linked = diagnostics.follows_order(residuals, y)
        if not (self._linked or diagnostics.follows_order(y - y.mean(), y, least=0.8)):
            return []
        self._progress("Predicting the last rows from the earlier ones")
        recent = np.arange(len(y))[-self._most_rows :]
        early, late = np.split(recent, [len(recent) * 4 // 5])
        if not np.ptp(y[late]):  # the file is sorted into groups by its target
            return []
        errors = self._problem.errors(late, self._problem.predict(early, late))
        ours = errors[self.best]
        mean = errors[MEAN]
        last = y[late] - y[late - 1]  # the errors of repeating the last value
        rival = min(mean, last, key=rmse)
        lesson = ""
        if rmse(ours) >= rmse(rival):
            lesson = " So do not use this model to forecast the next row."
        elif not clearly_smaller(ours, rival):
            lesson = " That gain could be chance."
        return [
            "Neighbouring rows are alike. If they are a series, shuffling flatters the model. "
            f"In the file's own order, predicting the last {len(late):,} rows from the "
            f"{len(early):,} before them gives an RMSE of {number(rmse(ours))}, against "
            f"{number(rmse(mean))} for the mean and {number(rmse(last))} for repeating the last "
            f"value, one row at a time.{lesson}"
        ]

    def show_evidence(self) -> None:
        """Show the verdict, and each model's errors on rows that it has not seen."""
        result = self.comparison
        n = len(self.y)
        header = ["", "cross-validated RMSE"]
        rows = {name: [name, number(rmse(errors))] for name, errors in result.validated.items()}
        if len(result.test):
            header += ["held-out RMSE", "held-out MAE", "held-out R²"]
            truth = self.y[result.test]
            for name, errors in result.held_out.items():
                r2 = f"{r2_score(truth, truth - errors):z.3f}" if np.ptp(truth) else "–"
                rows[name] += [number(rmse(errors)), number(np.abs(errors).mean()), r2]
            used = len(result.train) + len(result.test)
            note = f"A random sample of {used:,} of the {n:,} rows: " if used < n else "Shuffled: "
            note += f"{len(result.train):,} rows in five folds, and {len(result.test):,} held out."
        else:
            note = f"Too few rows to hold any out: each of the {n} is predicted from the others."
        put(Sentences(self.verdict().splitlines()), TextTable(header, rows.values(), note))
        truth = self.y[result.train]
        figures.predictions(truth, truth - result.validated[self.best], self.target, self.best)

    def show_features(self) -> None:
        """Show each model's weights in the file's units, and the intervals of least squares."""
        sizes = np.abs(self.fits[self.best].weights * self._scales)
        thetas = np.array([self.fits[name].theta() for name in MODELS])
        intervals = np.full((len(self.names) + 1, 2), np.nan)
        if self.summary:
            intervals = self.summary.confidence_intervals()
        names = ["intercept", *self.names]
        rows = []
        for j in [0, *(j + 1 for j in strongest(sizes, MOST_LISTED))]:
            plain, ridge, lasso = map(number, thetas[:, j])
            if np.isfinite(intervals[j]).all():
                rows.append([names[j], plain, *map(number, intervals[j]), ridge, lasso])
            else:
                rows.append([names[j], "not determined", "–", "–", ridge, lasso])
        note = part_of(len(rows) - 1, len(self.names), "features, those with the largest effects")
        note += f"A weight is the change in {quote(self.target)} for one unit of its feature"
        if baselines := [each.baseline for each in self._indicators.values()]:
            note += f", or from a category's baseline ({listed(baselines, MOST_LISTED * 2)})"
        note += f". From {len(self.y):,} rows. The intercept is the prediction when all are zero, "
        note += "which may be far from any real row."
        put(TextTable(["", "least squares", "95% low", "95% high", "ridge", "lasso"], rows, note))
        effects = thetas[:, 1:] * self._scales
        limits = intervals[1:] * self._scales[:, None]
        figures.effects(self.names, effects, limits, sizes, self.target)

    def show_rows(self) -> None:
        """Show the cross-validated residuals, and name the rows with the largest."""
        train = self.comparison.train
        errors = self.comparison.validated[self.best]
        truth = self.y[train]
        rows = (
            [self.table.place(train[i]), *map(number, (truth[i], truth[i] - errors[i], errors[i]))]
            for i in np.argsort(-np.abs(errors), kind="stable")[:3]
        )
        note = f"The largest cross-validated residuals of {self.best}."
        put(TextTable(["", self.target, "predicted", "residual"], rows, note))
        figures.residuals(truth - errors, errors, self.target)

    def cautions(self) -> list[str]:
        found = super().cautions()
        numbers = self._problem.numbers
        found += diagnostics.about_target(self.target, self.y)
        found += diagnostics.about_counters(self._numeric, numbers, self.table.rows)
        found += diagnostics.about_repeats(self._coded, self.y)
        if pooled := [name for name, each in self._indicators.items() if each.pooled_share > 0.1]:
            found.append(
                f"Over a tenth of the rows have a level of {listed(pooled)} too rare for a weight "
                "of its own, so the fit takes those levels to be alike. Try broader groups."
            )
        judged = self.comparison.judged
        errors = self.comparison.errors[self.best]
        found += diagnostics.about_codes(self._numeric, numbers[judged], errors)
        if self._classical:
            found += diagnostics.about_fit(
                self.table, self.names, self._classical, self._scales, self.y
            )
        else:
            n, d = self.X.shape
            found.append(
                f"{n:,} rows are too few for {d + 1:,} weights and their errors. Least squares has "
                "no intervals, and the ridge and lasso weights owe much to their penalties."
            )
        if self._linked:
            found.append(
                "Neighbouring rows have similar residuals. If that is because they come in groups "
                "or in time order, the intervals are too narrow, and a new group or a later time "
                "will be predicted worse than the shuffled rows and the ranges suggest."
            )
        return found

    def predict(self, X: Any) -> Vector:
        """Return a prediction for each row of `X`, which is a DataFrame if there are categories."""
        if not self._indicators:
            return self._problem.floored(self.fits[self.best].predict(self._numbers_in(X)))
        if not hasattr(X, "columns"):
            raise ValueError(
                f"This report also uses the categories {listed(self._indicators)}. Pass a "
                "DataFrame that has them, or name them in leave_out."
            )
        new = self.table.read_like(X, self._needed)
        _, levels = self._unseen(new)
        if len(new.X) < len(X) or levels:
            raise ValueError(
                f"Some rows have a gap in a number or a new level: "
                f"{listed([*new.missing, *levels])}. Use apply, which marks such rows."
            )
        X = encode(new.X, new.categories, self._indicators)
        return self._problem.floored(self.fits[self.best].predict(X))

    def _unseen(self, new: Table) -> tuple[NDArray[np.bool_], list[str]]:
        """Say which rows have a level that the fit never saw, and name those levels."""
        rows = np.zeros(len(new.X), dtype=bool)
        levels = []
        for name, labels in new.categories.items():
            unseen = self._indicators[name].codes(labels) == UNSEEN
            rows |= unseen
            levels += [f"{name}: {level}" for level in sorted(set(labels[unseen]))]
        return rows, levels

    def _results(self, new: Table) -> Results:
        X = encode(new.X, new.categories, self._indicators)
        line = self.fits[self.best].predict(X)
        predicted = self._problem.floored(line)
        unseen, levels = self._unseen(new)
        columns: dict[str, NDArray[Any]] = {f"predicted {self.target}": predicted}
        past = self.comparison.predictions[self.best]
        errors = self.comparison.errors[self.best]
        if len(past) >= ranges.LEAST_ROWS and len(np.unique(self.y)) > 2:
            limits = self._problem.floored(predicted + ranges.error_limits(past, errors, line))
            columns["95% low"], columns["95% high"] = np.where(unseen, np.nan, limits)
        far = unseen | ranges.extrapolated(self.X, self._classical, X)
        columns["extrapolated"] = np.where(far, "yes", "no")
        results = Results(new, columns, self.table)
        if levels:
            results.note += (
                f" The fit never saw {listed(levels)}. Such a row is predicted as if it had the "
                "average level, is marked as extrapolated, and has no range."
            )
        return results


def _with_codes(numbers: Matrix, categories: Categories) -> Matrix:
    """Return the numbers, and then each category as one column: its labels' sorted places."""
    pandas = require("pandas", "tables")
    codes = [pandas.factorize(labels, sort=True)[0] for labels in categories.values()]
    return np.column_stack([numbers, *codes])


def _summary(X: Matrix, y: Vector, robust: bool) -> RegressionSummary | None:
    if len(X) <= X.shape[1] + 1:
        return None
    with warnings.catch_warnings(action="ignore", category=DependentColumnsWarning):
        return regression_summary(X, y, robust=robust)

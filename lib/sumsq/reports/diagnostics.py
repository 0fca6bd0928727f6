"""Reasons to doubt a regression, each in a sentence or two."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from sumsq.base.arrays import Indices, Matrix, Vector
from sumsq.display import and_more
from sumsq.reports.comparison import clearly_smaller, rmse
from sumsq.reports.page import number
from sumsq.results.regression import RegressionSummary
from sumsq.tables import Table
from sumsq.tables.cells import listed, quote

INFLATED = 10  # a variance inflation factor: the weight's interval is about three times as wide
INFLUENTIAL = 0.5  # a Cook's distance
EXACT = 1e-3  # residuals this small, beside the target's spread, may be rounding
TOO_GOOD = 0.02  # errors this small, beside the mean's, show as an R² of 1.000
LEAKING = 0.98  # a rank correlation with the target
SKEWED = 1.25  # a mean cube of the standardised target
MOST_CODES = 60  # enough for the weeks of a year


def gives_away(x: Vector, y: Vector) -> bool:
    """Say whether one feature ranks the rows as the target does, or cuts it into bands."""
    if len(y) < 15 or not np.ptp(x) or not np.ptp(y):  # so few rows can line up by chance
        return False
    correlation = np.corrcoef(_ranks(x), _ranks(y))[0, 1]
    return abs(correlation) > LEAKING or _cuts_into_bands(x, y) or _cuts_into_bands(y, x)


def _ranks(x: Vector) -> Vector:
    """Return each value's place in sorted order. Equal values share the middle of their places."""
    _, groups, counts = np.unique(x, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - counts / 2)[groups])


def _cuts_into_bands(x: Vector, y: Vector) -> bool:
    """Say whether each value of x has a stretch of y to itself, and two have 7 rows or more."""
    counts = np.sort(np.unique(x, return_counts=True)[1])
    order = np.lexsort((x, y))  # by y, and within a tie by x
    changes = np.diff(x[order]) != 0
    tied = np.diff(y[order]) == 0
    return bool(counts[-2] >= 7 and changes.sum() == len(counts) - 1 and not changes[tied].any())


def about_classes(name: str, y: Vector) -> Iterator[str]:
    """Yield a limit on the verdict, if the target's values may stand for classes."""
    values = np.unique(y)
    if len(values) == 2:
        yield (
            f"{quote(name)} has only two values, so read a prediction as a rough score: the "
            f"higher it is, the likelier {number(values[1])} is. For probabilities, fit "
            "sumsq.LogisticRegression (chapter 13) to report.X and report.y."
        )
    elif len(values) <= min(10, len(y) / 5) and values[0] in (0, 1) and set(np.diff(values)) == {1}:
        yield (
            f"{quote(name)} has only the values {values[0]:g} to {values[-1]:g}. If they are codes "
            "for classes that have no order, a regression means nothing: pass "
            f"categories=[{quote(name)}] to load_table, to compare them with clusters."
        )


def about_counters(names: list[str], X: Matrix, rows: Indices) -> Iterator[str]:
    """Yield a doubt about any column of X that counts the file's `rows`."""
    counters = (np.diff(X, axis=0) == np.diff(rows)[:, None]).all(axis=0)
    if counters.any():
        yield (
            f"{listed(compress(names, counters))} goes up by one with each row, and is fitted as a "
            "trend. If it is only a row number, name it in leave_out."
        )


def about_target(name: str, y: Vector) -> Iterator[str]:
    """Yield doubts that the target is a quantity to be fitted by a line."""
    values, counts = np.unique(y, return_counts=True)
    if len(values) > 20 and (share := max(counts[0], counts[-1]) / len(y)) > 0.04 + 5 / len(y):
        edge = values[0 if counts[0] > counts[-1] else -1]
        yield (
            f"{share:.0%} of the rows have {quote(name)} = {edge:g}, the end of its range. "
            "A straight line fits such a floor or cap badly, and its weights are blunted by it."
        )
    skew = np.mean(((y - y.mean()) / y.std()) ** 3)
    if len(values) > 20 and 0 < 4 * values[0] < values[-1] and skew > SKEWED:
        yield (
            f"{quote(name)} has a long tail, so its few largest values have much of the say. Its "
            "logarithm may suit a line better, and gives weights that read as percentages."
        )


def about_repeats(X: Matrix, y: Vector) -> Iterator[str]:
    """Yield a doubt about rows that are copies, unless the columns have too few values to tell."""
    rows = np.column_stack([X, y])
    repeats, by_chance = (
        len(rows) - len({row.tobytes() for row in each})
        for each in (rows, np.random.default_rng(0).permuted(rows, axis=0))
    )
    if repeats > 0.05 * len(rows) + 20 * by_chance + 2:
        yield (
            f"{repeats / len(rows):.0%} of the rows repeat another in every column used. If they "
            "are copies, delete them: they make the intervals too narrow and the errors too small."
        )


def errs_alike(column: Vector, errors: Vector) -> bool:
    """Say whether the rows that share a value in a column have like errors.

    Take from each row's error the mean error of the *other* rows with its value, and see whether
    much less is left.
    """
    _, codes, counts = np.unique(column, return_inverse=True, return_counts=True)
    others = np.bincount(codes, errors)[codes] - errors
    left = errors - others / np.maximum(counts[codes] - 1, 1)
    return rmse(left) < 0.97 * rmse(errors) and clearly_smaller(left, errors)


def about_codes(names: list[str], X: Matrix, errors: Vector) -> Iterator[str]:
    """Yield a doubt about whole numbers that would predict better as labels."""
    better = []
    for name, column in zip(names, X.T, strict=True):
        values = np.unique(column)
        if 2 < len(values) <= MOST_CODES and not (values % 1).any() and errs_alike(column, errors):
            better.append(name)
    if better:
        yield (
            f"The whole numbers in {listed(better)} predict clearly better as labels than along a "
            f"straight line. Pass categories={better!r} to load_table to give each value its own "
            "weight, unless you will need to predict at new values, such as a later year."
        )


def follows_order(errors: Vector, y: Vector, least: float = 0.2) -> bool:
    """Say whether the errors of neighbouring rows are clearly correlated."""
    r = errors / y.std()
    alike = r @ r - np.diff(r) @ np.diff(r) / 2  # r[1:] @ r[:-1], with the two ends counted too
    return bool(alike > max(least, 3 / np.sqrt(len(r))) * (r @ r) and r.std() > EXACT)


def sorted_by_target(X: Matrix, y: Vector) -> bool:
    """Say whether the target alone orders the rows. In a rising series, so does the time."""
    steps = np.diff(y)
    if steps.min() < 0 < steps.max():
        return False
    return not (np.abs(np.sign(np.diff(X, axis=0)).sum(axis=0)) == len(steps)).any()


def about_fit(
    table: Table, names: list[str], classical: RegressionSummary, scales: Vector, y: Vector
) -> Iterator[str]:
    """Yield doubts about a least-squares fit."""
    dependent = np.isinf(classical.standard_errors[1:])
    if dependent.any():
        yield (
            f"Dependent columns: each of {listed(compress(names, dependent))} is an exact "
            "combination of others, so the data cannot determine their weights. Predictions for "
            "rows like these do not suffer."
        )
    if classical.residual_sd < EXACT * y.std():  # the residuals are rounding, and show nothing
        return
    alone = classical.residual_sd / (scales * np.sqrt(len(y)))  # with no correlated features
    widening = np.where(dependent, 0, classical.standard_errors[1:] / alone)
    if (inflated := widening**2 > INFLATED).any():
        yield (
            f"Collinearity: {listed(compress(names, inflated))} can nearly be worked out "
            "from the other features, so the fit struggles to tell their effects apart. The "
            f"intervals are up to {widening.max():,.1f} times as wide as they would "
            "otherwise be. Predictions for rows like these suffer little."
        )
    # A row of full leverage sets a weight of its own, and moves no other.
    distances = np.where(classical.leverage < 1, classical.cooks_distance, 0)
    worst = np.argsort(-distances, kind="stable")[: np.count_nonzero(distances > INFLUENTIAL)]
    if places := and_more([f"{table.place(i)} ({distances[i]:.3g})" for i in worst], 3):
        yield (
            f"Influential rows, each of which moves the weights noticeably by itself: {places}. "
            f"In brackets is Cook's distance, which is large above {INFLUENTIAL}. Check them for "
            "slips."
        )
    if len(np.unique(y)) > 2:  # with two values, the residuals always bend and fan
        r = classical.residuals / y.std()
        yield from _about_residuals(r, y / y.std() - r)


def _about_residuals(r: Vector, fitted: Vector) -> Iterator[str]:
    """Yield doubts about residuals that bend or fan out. Both are in the target's deviations."""
    if len(r) >= 60 and fitted.std() > 1e-6:
        z = (fitted - fitted.mean()) / fitted.std()
        bend = z**2 - 1 - np.mean(z**3) * z  # the part of a parabola that no line can fit
        # The bend must hold a twentieth of the squares, and stand three standard errors from 0.
        if (r @ bend) ** 2 > max(
            0.05 * (r @ r) * (bend @ bend), 9 * (r * bend) @ (r * bend), 1e-12
        ):
            yield (
                "The residuals bend with the predictions, so a straight line misses part of the "
                "pattern. Try squares and products of the features, or the target's logarithm."
            )
        low, _, high = (rmse(r[rows]) for rows in np.array_split(z.argsort(), 3))
        if max(low, high) > 2 * min(low, high):
            yield (
                f"The errors are much larger for {'high' if high > low else 'low'} predictions. "
                "The RMSE is an average over both kinds of row, so go by each prediction's range."
            )

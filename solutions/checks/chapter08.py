"""Curves and overfitting."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from sumsq.base.arrays import Matrix, Vector
from sumsq.practice.answers import within
from sumsq.practice.exercise import Case, Exercise, Function, Prediction, Value
from sumsq.practice.slips import Slip
from sumsq.regression.descent import design_matrix

from .problems import (
    table,
    with_ones,
)


def _left_out(slip: Slip) -> Any:
    predictions = slip(
        [2.5, 2, 7], training_residuals=np.array([20, 33, 59]) / 14, other_mean=[3.5, 2.5, 2]
    )
    errors = slip(1, flipped_sign=-1) * np.subtract([1, 3, 4], predictions)
    return slip(errors, no_signs=np.abs(errors), squared=errors**2, predictions=predictions)


LEFT_OUT_BY_HAND = Value(
    id="left-out-by-hand",
    title="Leave one out by hand",
    name="left_out_errors",
    reference=_left_out,
    same=within(0.02),
    mistakes={
        "training-residuals": (
            "Those are the residuals of the line through all three, which has seen every point."
        ),
        "flipped-sign": "An error here is the target minus the prediction.",
        "predictions": "Those are the predictions. How far does each miss?",
        "squared": "Those are the squares. Enter the errors themselves.",
        "no-signs": "You give the errors' sizes. Keep their signs.",
        "other-mean": "You predict by the mean of the other two. Fit a line through them.",
    },
    hints=[
        "The least-squares line through two points passes through both.",
        "Without the first point, the line joins (1, 3) to (3, 4). What is its height at x = 0?",
    ],
)


def _series(rng: np.random.Generator) -> Iterator[Case]:
    yield {"sales": np.array([1.0, 4, 8, 3, 10]), "window": 2}
    for n, window in (4, 1), (5, 4), (20, 7):
        yield {"sales": rng.normal(50, 9, n).round(1), "window": window}


def _forecast(slip: Slip, sales: Vector, window: int) -> Any:
    days = range(window + slip(0, first_day_lost=1), len(sales))
    early, late = slip(
        (0, 0), planted=(1, 1), starts_late=(1, 0), ends_early=(0, -1), long_window=(0, 1)
    )
    windows = [sales[slip(t - window + early, whole_past=0) : t + late] for t in days]
    features = [slip(np.mean, summed=np.sum)(days) for days in windows]
    return features, [sales[t - slip(0, both_moved=1)] for t in days]


FORECAST_BUG = Function(
    id="forecast-bug",
    title="Find the leak in a forecast",
    name="forecast_rows",
    cases=_series,
    reference=_forecast,
    parts=["the features", "the targets"],
    mistakes={
        "planted": (
            "The window still ends on the day to be forecast, so each feature holds a share of "
            "its own target."
        ),
        "starts-late": "Each window starts a day late, and so covers one day too few.",
        "ends-early": "Each window ends a day early. A slice already stops before its end.",
        "long-window": (
            "Your window now starts on the right day, but it still ends on the day to be forecast."
        ),
        "both-moved": "The targets moved back with the features, so the leak is still there.",
        "first-day-lost": "The first day that could be forecast is missing.",
        "whole-past": "Each mean covers the whole past, and not the latest `window` days.",
        "summed": "Each feature is a sum. It should be a mean.",
    },
    hints=[
        "Try `window = 1`, and compare the features with the targets.",
        "The slice `sales[i:j]` stops just before day j. Which days are known on the eve of day t?",
    ],
)


def _fold_problems(rng: np.random.Generator) -> Iterator[Case]:
    for n, d, K in (6, 1, 3), (7, 2, 3), (5, 1, 2), (6, 1, 6), (23, 3, 5):
        X = table(rng, n, d)
        case = {"X": X, "y": (6 + X.sum(axis=1) + rng.normal(0, 2, n)).round(1), "K": K}
        yield ("K does not divide n", case) if n % K else case


def _k_fold(slip: Slip, X: Matrix, y: Vector, K: int) -> Any:
    A, fold = with_ones(slip, X), np.arange(len(y)) % K
    fold, squares = slip(fold, blocks=np.sort(fold)), []
    for k in slip(range(K), last_fold_only=[K - 1], first_fold_only=[0]):
        held = slip(fold == k, roles_swapped=fold != k)
        fitted = slip(~held, fits_all_rows=fold >= 0)
        errors = y - A @ np.linalg.lstsq(A[fitted], y[fitted])[0]
        squares.append(np.abs(errors[slip(held, scores_own_rows=fitted)]) ** slip(2, absolute=1))
    pooled, means = np.concatenate(squares), [one.mean() for one in squares]
    error = slip(
        pooled.mean(),
        mean_of_folds=np.mean(means),
        sum_of_folds=sum(means),
        total=pooled.sum(),
        divides_by_k=pooled.sum() / K,
    )
    return slip(error, root=error**0.5)


K_FOLD = Function(
    id="k-fold",
    title="Cross-validation from scratch",
    name="k_fold_error",
    cases=_fold_problems,
    reference=_k_fold,
    barred=["cross_val_score", "cross_val_predict"],
    mistakes={
        "fits-all-rows": (
            "That is the training error. Each fit must be made without the fold that judges it."
        ),
        "mean-of-folds": (
            "You average the folds' means, so a row in a short fold counts for more. Here every "
            "row counts the same."
        ),
        "blocks": "Your folds are blocks of consecutive rows. Deal the rows out like cards.",
        "no-intercept": "Your fits have no intercept. `X` arrives without its column of ones.",
        "last-fold-only": (
            "That is the error of the last fold alone. Does each pass overwrite the one before?"
        ),
        "first-fold-only": (
            "That is the error of the first fold alone. Is `return` inside the loop?"
        ),
        "total": "That is the sum of the squared errors. Return their mean.",
        "divides-by-k": "You divide the total by the number of folds. It is a mean over the rows.",
        "root": "Do not take the square root.",
        "roles-swapped": "You fit on one fold, and predict the rest. It is the other way round.",
        "scores-own-rows": "Each fit is scored on its own rows, and not on the fold left out.",
        "absolute": "You average the errors' sizes, and not their squares.",
        "sum-of-folds": "You add up the folds' means. Return one mean over all the rows.",
    },
    hints=[
        "`np.arange(n) % K == k` is a mask of the rows in fold k, and `~` turns it into the rest.",
        "Make an empty array of n predictions. For each fold, fit on the rest with "
        "`np.linalg.lstsq` and fill in that fold's entries. Score them all at the end.",
    ],
)


@cache
def _survey_errors(intercept: bool, held_out: bool) -> Matrix:
    """Return the error of each of the notebook's surveys, in a row for each number of features."""
    rng = np.random.default_rng(1)
    X = rng.standard_normal((3000, 60))
    y = X.sum(axis=1) / 60**0.5 + 0.2 * rng.standard_normal(3000)
    errors = []
    for d in 2, 10, 20, 30, 60:
        A = design_matrix(X[:, :d]) if intercept else X[:, :d]
        surveys, targets = A[1000:].reshape(100, 20, -1), y[1000:].reshape(100, 20, 1)
        B, t = (A[:1000], y[:1000, None]) if held_out else (surveys, targets)
        errors.append(np.mean((B @ (np.linalg.pinv(surveys) @ targets) - t) ** 2, axis=(1, 2)))
    return np.array(errors)


def _median_errors(slip: Slip) -> Any:
    errors = _survey_errors("intercept" in slip, "training-errors" not in slip)
    errors = slip(errors, root=errors**0.5, summed=1000 * errors)
    return slip(np.median(errors, axis=1), means=errors.mean(axis=1), one_survey=errors[:, 0])


PAST_THE_PEAK = Value(
    id="past-the-peak",
    title="More features than rows",
    name="median_errors",
    reference=_median_errors,
    same=within(0.01, each=0.01),
    mistakes={
        "means": "Those are means, which a few dreadful fits dominate. Take the medians.",
        "training-errors": (
            "Those are the errors on each survey's own rows. Judge each fit on the test rows."
        ),
        "intercept": (
            "Your fits have a column of ones, which makes d + 1 parameters. Leave it out here."
        ),
        "root": "Those are the square roots of the mean squared errors.",
        "summed": "You add up the squared errors. Take their mean.",
        "one-survey": "Those belong to the first survey alone. Take the median over all 100.",
    },
    hints=[
        "For one survey, `X[rows, :d]` and `y[rows]` are the training data, and `X_test[:, :d]` "
        "has the matching columns.",
        "Write a function of `rows` and d that returns one test error. For each d, take "
        "`np.median` of its values over `surveys`.",
    ],
)


def _laboratories(rng: np.random.Generator) -> Iterator[Case]:
    for n, m, p, sigma in (3, 2, 2, 0.5), (5, 5, 3, 2.0), (4, 3, 1, 3.0), (12, 7, 4, 0.7):
        x, new = rng.choice(40, n, replace=False) / 10, rng.uniform(0, 5, m).round(1)
        A, A_new = (np.vander(v, p, increasing=True) for v in (x, new))
        f, f_new = (np.round(2 + 3 * np.sin(2 * v), 1) for v in (x, new))
        yield {"A": A, "f": f, "A_new": A_new, "f_new": f_new, "sigma": sigma}


def _parts(slip: Slip, A: Matrix, f: Vector, A_new: Matrix, f_new: Vector, sigma: float) -> Any:
    A_new, f_new = slip((A_new, f_new), training_rows=(A, f))
    W = A_new @ np.linalg.pinv(A)
    (m, n), biases = W.shape, W @ f - f_new
    bias = slip(
        np.mean(biases**2),
        averages_first=biases.mean() ** 2,
        bias_unsquared=biases.mean(),
        summed_bias=biases @ biases,
    )
    share = np.sum(W**2) / slip(m, mean_of_all_entries=m * n, summed_variance=1, divides_by_n=n)
    share = slip(share, p_over_n=A.shape[1] / n, whole_covariance=np.mean(W @ W.T))
    variance = (share + slip(0, includes_noise=1)) * sigma ** slip(2, sigma_unsquared=1, no_sigma=0)
    return slip((bias, variance), swapped=(variance, bias))


BIAS_AND_VARIANCE = Function(
    id="bias-and-variance",
    title="Bias and variance without simulation",
    name="bias_and_variance",
    cases=_laboratories,
    reference=_parts,
    parts=["the squared bias", "the variance"],
    mistakes={
        "training-rows": (
            "Those are the bias and variance at the training rows. The new rows play no part."
        ),
        "p-over-n": "σ²p/n is the average variance at the training rows only.",
        "includes-noise": (
            "Your variance includes the new target's noise. That is the error's third part."
        ),
        "sigma-unsquared": "`sigma` is the noise's standard deviation, and not yet its variance.",
        "mean-of-all-entries": (
            "Your variance is n times too small. Add over the training rows, and average only "
            "over the new ones."
        ),
        "summed-variance": "Your variance is the sum over the new rows. It should be their mean.",
        "divides-by-n": "You divide the summed variance by n. Average over the m new rows.",
        "averages-first": (
            "You average the biases and then square, so that high and low cancel. Square first."
        ),
        "swapped": "The squared bias goes first.",
        "bias-unsquared": "You average the biases themselves. Square each first.",
        "summed-bias": "Your squared bias is the sum over the new rows. It should be their mean.",
        "whole-covariance": "You average the predictions' covariances too. Keep only the diagonal.",
        "no-sigma": "Your variance does not depend on `sigma`.",
    },
    hints=[
        "The predictions are Wy, for an m × n matrix W that does not depend on y. Find W.",
        "Put in y = f + ε. One part of the result is constant, and the other has mean zero.",
        "The mean prediction is Wf. The variance of prediction i is σ² times the sum of the "
        "squares of row i of W.",
    ],
)

WINNERS_LUCK = Exercise(
    id="winners-luck",
    title="The winner's score is too good",
    hints=[
        "However the rows fall, the least of the scores is at most the score of any one model. "
        "Take expectations, for the truly best model.",
        "If a quantity is never negative, and is positive with some chance, then its mean is "
        "positive.",
    ],
)

WIDTH_GUESS = Prediction(
    id="guess-width",
    name="width_guess",
    experiment="past-the-peak",
    outcome=("d = 20 is by far the worst, and d = 60 is the best."),
)

EXERCISES = [
    LEFT_OUT_BY_HAND,
    FORECAST_BUG,
    K_FOLD,
    WIDTH_GUESS,
    PAST_THE_PEAK,
    BIAS_AND_VARIANCE,
    WINNERS_LUCK,
]

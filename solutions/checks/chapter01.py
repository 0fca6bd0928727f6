"""The normal equation."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from sumsq.base.arrays import Matrix, Vector
from sumsq.practice.answers import within
from sumsq.practice.exercise import (
    NUMPY_ALONE,
    Case,
    Example,
    Exercise,
    Function,
    Prediction,
    Value,
)
from sumsq.practice.slips import Slip
from sumsq.practice.verdict import Wrong
from sumsq.regression.descent import design_matrix

from .problems import (
    LAYOUT,
    housing_split,
    laid_out,
    regressions,
    solve,
    table,
    with_ones,
)


def _line(slip: Slip) -> Any:
    x, y = np.array([1, 2, 4, 5]), np.array([2, 3, 7, 6])
    x, y = slip((x, y), swapped_axes=(y, x))
    dx, dy = x - x.mean(), y - y.mean()
    w = slip(
        dx @ dy / (dx @ dx),
        no_intercept=x @ y / (x @ x),
        uncentred_slope=x @ y / (x @ x),
        horizontal_errors=dy @ dy / (dx @ dy),
        mixed_divisors=np.cov(x, y)[0, 1] / np.var(x),
    )
    b = slip(
        y.mean() - w * x.mean(),
        no_intercept=0,
        mean_intercept=y.mean(),
        added_means=y.mean() + w * x.mean(),
    )
    line = slip([b, w], through_the_ends=[1, 1], not_solved=[y.sum(), x @ y])
    return slip(line, slope_first=line[::-1])


LINE_BY_HAND = Value(
    id="line-by-hand",
    title="A line by hand",
    name="line",
    reference=_line,
    same=within(0.005),
    mistakes={
        "slope-first": "The intercept goes first.",
        "no-intercept": "That is the best line through the origin. A needs its column of ones.",
        "through-the-ends": (
            "That line joins the first point to the last. Least squares listens to all four."
        ),
        "horizontal-errors": (
            "That line makes the horizontal errors small. Ours are vertical: errors in y."
        ),
        "swapped-axes": "You fit x from y. The x values go in A, and the y values on the right.",
        "uncentred-slope": "The slope is Σxy/Σx², which suits only a line through the origin.",
        "mixed-divisors": "The slope divides a covariance over n − 1 by a variance over n.",
        "mean-intercept": "The intercept is the mean of y, which is the height at the mean of x.",
        "added-means": "The line should pass through the point of means. Mind the sign in b.",
        "not-solved": "Those are the entries of Aᵀy. The system is still to be solved.",
    },
    hints=[
        "A has four rows and two columns: ones, then x. So AᵀA is 2 × 2.",
        "The entries of AᵀA are n, Σx and Σx². Those of Aᵀy are Σy and Σxy.",
        "The first equation is 4b + 12w = 18. Find the second, and eliminate b.",
    ],
)


def _predictions(rng: np.random.Generator) -> Iterator[Case]:
    for n, bias, noise in (3, 1, 0.5), (5, -1, 1), (6, 8, 2), (40, 0.5, 1):
        y = rng.normal(5, 3, n).round(1)
        yield {"y": y, "predictions": (y + rng.normal(bias, noise, n)).round(1)}


def _r_squared(slip: Slip, y: Vector, p: Vector) -> Any:
    y, p = slip((y, p), swapped_roles=(p, y))
    errors, spread = y - p, y - slip(y.mean(), mean_of_predictions=p.mean(), uncentred=0)
    errors = slip(errors, variance_of_errors=errors - errors.mean())
    size = slip(np.square, absolute_errors=np.abs)
    top = slip(size(errors).sum(), square_of_sum=errors.sum() ** 2)
    share = top / size(spread).sum() * slip(1, sum_over_mean=len(y), mean_over_sum=1 / len(y))
    share = slip(share, upside_down=1 / share, lengths=share**0.5)
    score = slip(
        1 - share,
        unexplained_share=share,
        squared_correlation=np.corrcoef(y, p)[0, 1] ** 2,
        explained_spread=np.sum((p - y.mean()) ** 2) / (spread @ spread),
    )
    return slip(score, clipped=max(score, 0))


R_SQUARED = Function(
    id="r-squared",
    title="Score a prediction",
    name="r_squared",
    cases=_predictions,
    reference=_r_squared,
    barred=NUMPY_ALONE,
    mistakes={
        "unexplained-share": (
            "That is the share of the spread that is left over. What should a perfect fit score?"
        ),
        "swapped-roles": (
            "The denominator measures the spread of the predictions. It should measure the truth."
        ),
        "mean-of-predictions": (
            "Your baseline is the mean of the predictions. Whose mean should it be?"
        ),
        "uncentred": "Your baseline always predicts zero. It should always predict the mean.",
        "squared-correlation": (
            "That is the squared correlation. It equals R² for a least-squares fit on its own "
            "training rows, but would forgive predictions that are all 100 too high."
        ),
        "explained-spread": (
            "That is the spread of the predictions over that of the truth. It equals R² only for "
            "a least-squares fit on its own training rows. Start from the errors."
        ),
        "variance-of-errors": (
            "The variance of the errors ignores their mean, so a constant offset goes unpunished."
        ),
        "sum-over-mean": "You divide a sum by a mean. A variance has a 1/n in it.",
        "mean-over-sum": "You divide a mean by a sum. The two need the same 1/n, or none.",
        "square-of-sum": (
            "You square after adding, when the errors have already cancelled. Mind the brackets."
        ),
        "clipped": (
            "R² can be negative, despite its name. That says the mean would have done better."
        ),
        "absolute-errors": "You add the errors' sizes. Both sums are of squares.",
        "lengths": "You divide one length by another. Both should be squared lengths.",
        "upside-down": "The fraction is upside down. The model's errors go on top.",
    },
    hints=[
        "Compare two sums of squared errors: the model's, and that of always predicting the mean.",
        "Both sums subtract something from `y`. Divide the model's by the baseline's, and take "
        "the result from 1.",
    ],
)


def _splits(rng: np.random.Generator) -> Iterator[Case]:
    for n, m, d in (3, 2, 2), (3, 3, 3), (6, 4, 1), (20, 7, 4):
        yield {"train": table(rng, n, d) + np.arange(n)[:, None], "test": table(rng, m, d)}
    yield "the test set has one row", {"train": table(rng, 4, 2), "test": table(rng, 1, 2)}


def _standardise(slip: Slip, train: Matrix, test: Matrix) -> Any:
    def measure(rows: Matrix) -> tuple[Any, Any]:
        axis = slip(0, no_axis=None)
        spread = rows.std(axis, ddof=slip(0, sample_deviation=1))
        return rows.mean(axis), slip(spread, variance=spread**2)

    mean, spread = measure(slip(train, pooled_rows=np.vstack([train, test]), from_test=test))
    own_mean, own_spread = measure(test)
    centred = test - slip(mean, planted=own_mean, test_mean=own_mean)
    scaled = centred / slip(spread, planted=own_spread, test_spread=own_spread)
    return (train - mean) / spread, slip(scaled, scaled_too_soon=test)


SCALING_BUG = Function(
    id="scaling-bug",
    title="Find the bug in a scaler",
    name="standardise",
    cases=_splits,
    reference=_standardise,
    parts=["the training rows", "the test rows"],
    mistakes={
        "planted": (
            "The test rows are still scaled by their own mean and spread. The training rows set "
            "the units."
        ),
        "pooled-rows": (
            "Both now get the same treatment, but the test rows helped to choose it. They stand "
            "for rows that have not arrived yet."
        ),
        "test-spread": "Half mended: the test rows are still divided by their own spread.",
        "test-mean": "Half mended: the test rows are still centred on their own mean.",
        "scaled-too-soon": (
            "The test rows come back unchanged. Did you measure `train` after scaling it, when "
            "its mean is 0 and its spread is 1?"
        ),
        "no-axis": (
            "One mean and one spread serve the whole table. Each column needs its own: `axis=0`."
        ),
        "sample-deviation": (
            "You divide by n − 1 in the standard deviation. Here it is n, as in NumPy's default."
        ),
        "from-test": "Both tables are scaled by the test rows, which have not arrived yet.",
        "variance": "You divide by the variance, and not by the standard deviation.",
    },
    hints=[
        "Suppose that one district is in both tables. Does it come out the same in each?",
        "The model learns its weights in the units of the scaled training rows. Whose mean and "
        "spread define those units?",
    ],
)


def _tips_the_line(point: Vector) -> None:
    x, y = point
    if not 0 <= y <= 9:
        raise Wrong(f"Your point has y = {y:g}, which is not between 0 and 9.", "outside-range")
    # Adding a point to n others adds n/(n + 1) times its own term to each centred sum.
    slope = (82.5 + (x - 4.5) * (y - 4.5) / 1.1) / (82.5 + (x - 4.5) ** 2 / 1.1)
    if slope >= 0:
        cause = "pulls-upward" if (x - 4.5) * (y - 4.5) >= 0 else "short-lever"
        raise Wrong(f"With your point the slope is {slope:.3g}, which is not negative.", cause)


ONE_BAD_POINT = Example(
    id="one-bad-point",
    title="One point against ten",
    name="bad_point",
    like=np.zeros(2),
    test=_tips_the_line,
    mistakes={
        "outside-range": "A wild y is the easy way. Do it with an ordinary y.",
        "pulls-upward": (
            "The line pivots about (4.5, 4.5). To tip it, push down on the right or up on the left."
        ),
        "short-lever": "It pulls the right way, but needs a longer lever.",
    },
    hints=[
        "Only y is restricted.",
        "The slope has the sign of Σ(x − x̄)(y − ȳ). Make your point's term large and negative.",
    ],
)


def _least_squares(slip: Slip, X: Matrix, y: Vector) -> Any:
    A = with_ones(slip, X)
    gram = slip(A.T @ A, one_at_a_time=np.diag(np.diag(A.T @ A)))
    theta = slip(solve(gram, A.T @ y), not_solved=A.T @ y, not_inverted=gram @ A.T @ y)
    return laid_out(slip, slip(theta, assumes_centred=np.r_[y.mean(), theta[1:]]))


_ASSUMES_CENTRED = (
    "The intercept is the mean of y only if the features are centred, and these are not. "
    "The fit passes through the point of means."
)

LEAST_SQUARES = Function(
    id="least-squares",
    title="Least squares from scratch",
    name="fit_least_squares",
    added=True,
    cases=lambda rng: ({"X": X, "y": y} for X, y in regressions(rng)),
    reference=_least_squares,
    barred=NUMPY_ALONE,
    parts=["the intercept", "the weights"],
    mistakes={
        **LAYOUT,
        "assumes-centred": _ASSUMES_CENTRED,
        "one-at-a-time": (
            "Each column is fitted as if it were alone. The entries of AᵀA off its diagonal say "
            "how the columns overlap."
        ),
        "not-solved": "Those are the entries of Aᵀy. The system is still to be solved.",
        "not-inverted": "You multiply Aᵀy by AᵀA. The equation asks you to undo that product.",
    },
    hints=[
        "`np.column_stack([np.ones(len(X)), X])` puts a column of ones in front of `X`.",
        "The product of matrices is `@`, and the transpose is `A.T`. The system's matrix has "
        "shape (d + 1, d + 1), and its right side has shape (d + 1,).",
    ],
)


def _ridge_problems(rng: np.random.Generator) -> Iterator[Case]:
    for (X, y), alpha in zip(regressions(rng), [10.0, 2.5, 0.3, 0.0, 40.0], strict=True):
        yield {"X": X, "y": y, "alpha": alpha}
    for n, d in (3, 3), (3, 5):
        problem = {"X": table(rng, n, d), "y": rng.normal(9, 3, n).round(1), "alpha": 1.5}
        yield "there are more parameters than rows", problem


def _penalty(slip: Slip, alpha: float, n: int, p: int) -> Any:
    """Return the matrix that ridge adds to AᵀA."""
    alpha = slip(
        alpha, squared_alpha=alpha**2, rooted_alpha=alpha**0.5, no_penalty=0, flipped_sign=-alpha
    )
    alpha *= slip(1, mean_loss=n, penalty_over_n=1 / n) * slip(
        1, doubled_penalty=2, halved_penalty=0.5
    )
    free = slip(
        0, penalised_intercept=None, no_intercept=None, last_weight_free=p - 1, first_weight_free=1
    )
    return alpha * slip(np.diag(np.arange(p) != free), alpha_everywhere=np.ones((p, p)))


def _ridge(slip: Slip, X: Matrix, y: Vector, alpha: float) -> Any:
    A = with_ones(slip, slip(X, standardised=(X - X.mean(axis=0)) / X.std(axis=0)))
    theta = solve(A.T @ A + _penalty(slip, alpha, *A.shape), A.T @ y)
    return laid_out(slip, slip(theta, assumes_centred=np.r_[y.mean(), theta[1:]]))


_PENALTY = {
    "penalised-intercept": (
        "The penalty also shrinks the intercept. Which entry of the penalty matrix belongs to the "
        "column of ones?"
    ),
    "mean-loss": (
        "The penalty is n times too strong, as if the squared errors were averaged. Here they are "
        "summed."
    ),
    "doubled-penalty": "The penalty is twice too strong. Both terms of the gradient have a 2.",
}

RIDGE = Function(
    id="ridge",
    title="Ridge regression",
    name="fit_ridge",
    cases=_ridge_problems,
    reference=_ridge,
    barred=NUMPY_ALONE,
    parts=["the intercept", "the weights"],
    mistakes={
        **_PENALTY,
        "penalty-over-n": "Your penalty is n times too weak. Neither term of this loss has a 1/n.",
        "halved-penalty": (
            "Your penalty is half as strong as it should be. Both terms of the gradient have a 2."
        ),
        "squared-alpha": (
            "Your penalty is α² where it should be α. Rows stacked under A get squared."
        ),
        "flipped-sign": "The penalty is subtracted, which rewards large weights.",
        "alpha-everywhere": (
            "Adding a number to a matrix adds it to every entry. It belongs on the diagonal."
        ),
        "no-penalty": "That is plain least squares: `alpha` has no effect.",
        **LAYOUT,
        "assumes-centred": _ASSUMES_CENTRED,
        "rooted-alpha": "Your penalty is √α where it should be α.",
        "first-weight-free": "The first weight goes free, in place of the intercept.",
        "last-weight-free": "The last weight goes free, in place of the intercept.",
        "standardised": "You standardise `X`, which changes what the penalty charges for.",
    },
    hints=[
        "Write the penalty as αθᵀDθ. Which diagonal matrix D picks out w and skips b?",
        "The gradient of the whole loss is 2Aᵀ(Aθ − y) + 2αDθ. Set it to zero and gather θ.",
        "Build A with `np.column_stack`. Start D from `np.eye` and change one entry. Hand the "
        "system to `np.linalg.solve`.",
    ],
)


def _ridge_table(slip: Slip) -> Any:
    X_train, X_test, y_train, y_test = housing_split("unscaled" not in slip)
    X, y = slip((X_test, y_test), training_scores=(X_train, y_train))
    gram, moment = _housing_moments("unscaled" not in slip)
    rows = []
    for alpha in 0.1, 1, 10:
        theta = np.linalg.solve(gram + _penalty(slip, alpha, len(y_train), 9), moment)
        predictions = slip(theta[0], predicts_without_intercept=0) + X @ theta[1:]
        mae, mse = np.abs(y - predictions).mean(), np.mean((y - predictions) ** 2)
        errors = [mae, slip(mse**0.5, no_root=mse)]
        r2 = 1 - mse / slip(y, swapped_roles=predictions).var()
        length = np.linalg.norm(slip(theta[1:], intercept_in_norm=theta), slip(2, summed_sizes=1))
        rows.append(
            [*slip(errors, rmse_first=errors[::-1]), r2, slip(length, squared_norm=length**2)]
        )
    return slip(rows, transposed=np.transpose(rows))


@cache
def _housing_moments(scaled: bool) -> tuple[Matrix, Vector]:
    X, _, y, _ = housing_split(scaled)
    A = design_matrix(X)
    return A.T @ A, A.T @ y


RIDGE_HOUSING = Value(
    id="ridge-housing",
    title="Does ridge help on housing?",
    name="ridge_table",
    reference=_ridge_table,
    same=lambda table, right: within(1e-4)(table, right) or within()(table, right.round(3)),
    mistakes={
        "training-scores": (
            "Those are the scores on the training rows. Judge each fit on the test rows."
        ),
        "intercept-in-norm": "Your ‖w‖ includes the intercept.",
        "no-root": "Your second column is the mean squared error. Take its square root.",
        "squared-norm": "Your last column is ‖w‖². Take its square root.",
        "unscaled": "Those weights belong to the raw features. Fit the standardised ones.",
        "transposed": "Give each α a row, not a column.",
        **_PENALTY,
        "swapped-roles": "R² alone cares which argument is which. The truth goes first.",
        "predicts-without-intercept": "The predictions leave out the intercept.",
        "summed-sizes": "Your ‖w‖ adds up the weights' sizes. It is the Euclidean length.",
        "rmse-first": "The first two columns have changed places.",
    },
    hints=[
        "Fit on `X_train`, and predict on `X_test` as the intercept plus `X_test @ w`.",
        "Loop over the three values of α, and append a list of four numbers each time. "
        "`np.linalg.norm` gives ‖w‖.",
    ],
)


@cache
def _samples(keep_occupancy: bool) -> tuple[Matrix, Matrix, Matrix, Matrix]:
    """Return A and y for each of the notebook's samples, stacked, and for the test rows."""
    X_train, X_test, y_train, y_test = housing_split()
    columns = [j for j in range(9) if keep_occupancy or j != 6]
    rng = np.random.default_rng(1)
    rows = np.array([rng.choice(len(y_train), 30, replace=False) for _ in range(500)])
    A, B = design_matrix(X_train)[:, columns], design_matrix(X_test)[:, columns]
    return A[rows], y_train[rows][..., None], B, y_test[:, None]


def _median_scores(slip: Slip) -> Any:
    A, y, B, t = _samples("kept-occupancy" in slip)
    B, t = slip((B, t), training_scores=(A, y))
    penalties = np.array([_penalty(slip, alpha, 30, A.shape[2]) for alpha in (0, 0.1, 1, 10)])
    theta = np.linalg.solve(A.mT @ A + penalties[:, None], (A.mT @ y)[None])
    # ‖Bθ − t‖², expanded so that the test rows are summed once and not once a sample.
    errors = theta.mT @ (B.mT @ B @ theta - 2 * B.mT @ t) + t.mT @ t
    scores = 1 - errors[..., 0, 0] / (t.var(axis=-2).ravel() * t.shape[-2])
    return slip(np.median, mean_score=np.mean)(scores, axis=1)


RIDGE_FEW_ROWS = Value(
    id="ridge-few-rows",
    title="Ridge on thirty rows",
    name="median_r2",
    reference=_median_scores,
    same=within(0.006),
    mistakes={
        "mean-score": "Those are means, which a few dreadful fits drag down. Take the medians.",
        "training-scores": (
            "Those are scores on the same 30 rows, where a penalty can only hurt. Score on the "
            "test rows."
        ),
        "kept-occupancy": "Those are fits to all eight features. Use `few_train` and `few_test`.",
        **_PENALTY,
    },
    hints=[
        "Each row of `samples` holds 30 row numbers, so `few_train[rows]` is one training set.",
        "For each α, fit every sample and score it on all of `few_test`. Take `np.median` of "
        "those 500 scores.",
    ],
)

MORE_FEATURES = Exercise(
    id="more-features",
    title="A new feature never hurts the training score",
    hints=[
        "Can the larger model imitate the smaller one?",
        "For the second part: the old weights, with a 0 for the new one, are a minimiser exactly "
        "when they satisfy the new normal equation. Only one of its rows is new.",
    ],
)


HOUSING_GUESS = Prediction(
    id="guess-housing",
    name="housing_guess",
    experiment="ridge-housing",
    outcome=("later. The three scores differ only in the fifth decimal place."),
)

FEW_ROWS_GUESS = Prediction(
    id="guess-few-rows",
    name="few_rows_guess",
    experiment="ridge-few-rows",
    outcome=("α = 1 has the best median score, and α = 10 is little better than no penalty."),
)

EXERCISES = [
    LINE_BY_HAND,
    R_SQUARED,
    SCALING_BUG,
    ONE_BAD_POINT,
    LEAST_SQUARES,
    RIDGE,
    HOUSING_GUESS,
    RIDGE_HOUSING,
    FEW_ROWS_GUESS,
    RIDGE_FEW_ROWS,
    MORE_FEATURES,
]

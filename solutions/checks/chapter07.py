"""How sure is the fit?"""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from sumsq.base.arrays import Labels, Matrix, Vector
from sumsq.practice.answers import within
from sumsq.practice.exercise import NUMPY_ALONE, Case, Exercise, Function, Prediction, Value
from sumsq.practice.slips import Slip
from sumsq.regression.descent import design_matrix

from .problems import (
    LAYOUT,
    laid_out,
    regressions,
    table,
    with_ones,
)

# The mistakes that `_freedom` makes.
_DIVISOR = {
    "divides-by-n": "You divide the sum of squares by n. The fit has absorbed some of the noise.",
    "divides-by-n-minus-1": "You divide by n − 1, as for a mean. Each parameter takes one off.",
}


def _freedom(slip: Slip, n: Any, p: int) -> Any:
    return n - slip(
        p,
        divides_by_n=0,
        divides_by_n_minus_1=1,
        divides_by_n_minus_2=2,
        intercept_not_counted=p - 1,
    )


def _error_bar(slip: Slip) -> Any:
    variance = 10 / slip(_freedom(slip, 5, 2), not_divided=1)
    sigma = slip(variance**0.5, no_root=variance)
    S = slip(10, uncentred=30, error_of_a_mean=5, variance_of_x=2)
    both = np.array([sigma, sigma / slip(S**0.5, spread_unrooted=S)]) ** slip(1, variances=2)
    return slip(both, swapped=both[::-1])


ERROR_BAR_BY_HAND = Value(
    id="error-bar-by-hand",
    title="An error bar by hand",
    name="error_bar",
    reference=_error_bar,
    same=within(0.011),
    mistakes={
        **_DIVISOR,
        "variances": "Those are the variances. Take their square roots.",
        "uncentred": "For the second, measure each x from the mean of x, not from 0.",
        "spread-unrooted": "For the second, you divide by S itself.",
        "error-of-a-mean": (
            "The second is the standard error of a mean. That of a slope depends on how widely x "
            "is spread."
        ),
        "not-divided": "The sum of the squared residuals is still to be divided by n − p.",
        "no-root": "You use the estimate of σ² where its square root belongs.",
        "variance-of-x": "Your S is the variance of x. It is a sum, with no 1/n.",
        "swapped": "The estimate of σ goes first.",
    },
    hints=[
        "The residuals are y − (1 + 2x). As a check, they should add up to zero.",
        "A line has p = 2 parameters, so three of the five rows' worth of noise is left.",
    ],
)


def _errors(slip: Slip, X: Matrix, y: Vector) -> Any:
    A = with_ones(slip, X)
    r = y - A @ np.linalg.lstsq(A, y)[0]
    r = slip(r, spread_of_y=y - y.mean())
    variance = slip(r @ r / _freedom(slip, *A.shape), no_noise=1)
    gram = np.diag(A.T @ A)
    scales = slip(np.diag(np.linalg.inv(A.T @ A)), inverts_the_diagonal=1 / gram, not_inverted=gram)
    variances = scales * variance ** slip(1, variance_outside_root=2, sigma_inside_root=0.5)
    return laid_out(slip, variances ** slip(0.5, variances=1))


STANDARD_ERRORS = Function(
    id="standard-errors",
    title="Standard errors from scratch",
    name="standard_errors",
    cases=lambda rng: ({"X": X, "y": y} for X, y in regressions(rng) if len(X) > X.shape[1] + 1),
    reference=_errors,
    barred=NUMPY_ALONE,
    parts=["the intercept's error", "the weights' errors"],
    mistakes={
        **_DIVISOR,
        **LAYOUT,
        "divides-by-n-minus-2": (
            "You divide by n − 2, which suits a line. More features mean more parameters."
        ),
        "intercept-not-counted": "You divide by n − d. The intercept is a parameter too.",
        "variances": "Those are the variances. A standard error is in the units of its weight.",
        "no-noise": "Your answer does not depend on y. It is missing the estimate of σ.",
        "variance-outside-root": (
            "You multiply by the estimate of σ² outside the square root, where σ belongs."
        ),
        "inverts-the-diagonal": (
            "You invert the diagonal of AᵀA, entry by entry. Invert the matrix, and then take the "
            "diagonal."
        ),
        "sigma-inside-root": "Your covariance has σ where σ² belongs.",
        "not-inverted": "You use AᵀA where its inverse belongs.",
        "spread-of-y": "You estimate σ from the spread of y, and not from the residuals.",
    },
    hints=[
        "You need three things in turn: the fit, its residuals, and the estimate of σ².",
        "The variances are the diagonal of a covariance matrix. `np.linalg.inv` and `np.diag` "
        "will get you there.",
    ],
)


def _new_rows(rng: np.random.Generator) -> Iterator[Case]:
    yield {
        "a": np.array([1.0, 3]),
        "covariance": np.array([[2.6, -0.8], [-0.8, 0.6]]),
        "sigma": 2.0,
    }
    for n, d, sigma in (6, 2, 0.5), (9, 4, 3.0):
        A = design_matrix(table(rng, n + 1, d))
        yield {"a": A[0], "covariance": sigma**2 * np.linalg.inv(A[1:].T @ A[1:]), "sigma": sigma}


def _spread(slip: Slip, a: Vector, C: Matrix, sigma: float) -> Any:
    errors = np.sqrt(np.diag(C))
    C = slip(
        C, planted=np.diag(errors**2), pairs_once=np.triu(C), errors_added=np.outer(errors, errors)
    )
    fit = slip(1, noise_twice=sigma**2, noise_only=0) * a @ C @ a
    noise = slip(sigma**2, confidence_interval=0, sigma_unsquared=sigma)
    spread = slip(np.sqrt(noise + fit), adds_deviations=np.sqrt(noise) + np.sqrt(fit))
    return slip(spread, variance=spread**2)


PREDICTION_BUG = Function(
    id="prediction-bug",
    title="Find the bug in a prediction interval",
    name="prediction_spread",
    cases=_new_rows,
    reference=_spread,
    integers=1,
    mistakes={
        "planted": (
            "You still add the parameters' variances as if their errors were unrelated. Their "
            "covariances count too."
        ),
        "confidence-interval": (
            "That is the doubt about the line alone. A new target also has noise of its own."
        ),
        "adds-deviations": (
            "You add two standard deviations. For independent errors, the variances add."
        ),
        "noise-twice": "`covariance` already contains σ², and you multiply by it again.",
        "pairs-once": "Half mended: in the variance of a sum, each pair's covariance counts twice.",
        "noise-only": (
            "That would be right if the weights were known exactly. Their errors count too."
        ),
        "errors-added": "You add the parameters' errors before squaring, as if they moved as one.",
        "sigma-unsquared": "`sigma` is a standard deviation, and it is variances that add.",
        "variance": "That is the variance. Take its square root.",
    },
    hints=[
        "If a fitted slope is too steep, is the intercept more likely to be too high or too low?",
        "The variance of a sum is the sum of the variances only for uncorrelated terms. Which "
        "entries of `covariance` does the code never read?",
    ],
)


@cache
def _t_ratios() -> Any:
    """Return each world's error in the slope, over its standard error if σ̂² had no divisor."""
    noise = np.random.default_rng(1).standard_normal((30, 2000))
    A = design_matrix(np.linspace(0, 10, 30))
    B = np.linalg.pinv(A)
    return B[1] @ noise / (np.linalg.norm(B[1]) * np.linalg.norm(noise - A @ B @ noise, axis=0))


def _coverages(slip: Slip) -> Any:
    m = slip(np.array([1, 2, 4, 16]), no_copies=np.ones(4))
    # m copies multiply S and the residuals' sum of squares by m, and those two cancel.
    t = np.outer(_t_ratios(), np.sqrt(_freedom(slip, 30 * m, 2) / slip(1, old_spread=m)))
    width = slip(2, normal_quantile=1.96, one_standard_error=1, always_covered=np.inf)
    shares = np.mean(slip(np.abs(t), one_sided=t) <= width, axis=0)
    return slip(shares, misses=1 - shares) * slip(1, percentages=100)


COPIED_ROWS = Value(
    id="copied-rows",
    title="Certainty by photocopier",
    name="coverages",
    reference=_coverages,
    same=within(0.0051),
    mistakes={
        "no-copies": (
            "Your intervals all keep their promise. Do the copies reach the fit, with the very "
            "same targets, and does n count them?"
        ),
        "misses": "Those are the shares that miss the truth.",
        "old-spread": (
            "Your S is that of the 30 real rows. The careless fit adds over the copies too."
        ),
        "normal-quantile": "Reach 2 standard errors to each side, not 1.96.",
        "percentages": "Give shares between 0 and 1, not percentages.",
        "one-standard-error": (
            "Your intervals reach one standard error to each side. They should reach two."
        ),
        "always-covered": (
            "Every interval passes your test. Does it ask for the true slope, and take the size "
            "of the difference?"
        ),
        "divides-by-n": _DIVISOR["divides-by-n"],
        "one-sided": "You test one end of each interval only. Take the size of the difference.",
    },
    hints=[
        "`np.repeat(x, m)` and `np.repeat(Y, m, axis=0)` copy each row m times.",
        "`np.linalg.lstsq(A, Y)` fits every column of Y at once, and so does the formula for the "
        "slope. Sum the squared residuals with `axis=0`.",
        "An interval covers when `abs(slope - 0.5) <= 2 * error`. The mean of those truth values "
        "is the coverage.",
    ],
)


def _grouped_fits(rng: np.random.Generator) -> Iterator[Case]:
    for d, names in (
        (1, [0, 0, 1, 1, 2, 2]),
        (2, [7, 2, 7, 4, 2, 7, 4, 9]),
        (3, [3, 1, 5, 8, 1] * 5),
    ):
        groups, X = np.array(names), table(rng, len(names), d)
        y = 5 + X.sum(axis=1) + rng.normal(0, 3, 10)[groups] + rng.normal(size=len(X))
        case = {"X": X, "y": y.round(1), "groups": groups}
        yield ("the groups are mixed, and not numbered 0, 1, 2", case) if d > 1 else case


def _sandwich(slip: Slip, X: Matrix, y: Vector, groups: Labels) -> Any:
    A = with_ones(slip, X)
    (n, p), B, count = A.shape, np.linalg.pinv(A), len(set(groups))
    r, runs = y - A @ B @ y, np.cumsum(np.diff(groups, prepend=0) != 0)
    together = slip(
        groups[:, None] == groups,
        squares_first=np.eye(n),
        one_group=1,
        neighbours_only=runs[:, None] == runs,
        numbered_from_zero=(groups[:, None] == groups) & (groups < count),
    )
    noise = slip(np.outer(r, r) * together, usual_errors=np.eye(n) * (r @ r) / (n - p))
    correction = slip(
        1, corrected=count / (count - 1), fully_corrected=count / (count - 1) * (n - 1) / (n - p)
    )
    return laid_out(slip, np.abs(correction * np.diag(B @ noise @ B.T)) ** slip(0.5, variances=1))


GROUPED_ERRORS = Function(
    id="grouped-errors",
    title="Error bars for rows that come in groups",
    name="grouped_errors",
    cases=_grouped_fits,
    reference=_sandwich,
    # Where the variances cancel to rounding noise, a negative one has the root NaN.
    same=lambda errors, others: within(1e-5)(np.nan_to_num(errors), others),
    mistakes={
        "squares-first": (
            "You keep only each residual's own square, as if every row were a group. The products "
            "of different rows in one group are what carry the correlation."
        ),
        "one-group": (
            "You keep the products of all pairs of rows, and since Br = 0 they cancel. Rows of "
            "different groups should contribute nothing."
        ),
        "neighbours-only": (
            "You assume that a group's rows are next to each other. They can be anywhere."
        ),
        "numbered-from-zero": (
            "You assume that the groups are numbered 0, 1, 2 and so on. Ask `np.unique` for them."
        ),
        "usual-errors": "Those are the usual standard errors: `groups` has no effect.",
        "variances": "Those are the variances. Take their square roots.",
        **LAYOUT,
        "corrected": "You multiply by G/(G − 1), for G groups. Here there is no correction.",
        "fully-corrected": "You apply the usual correction for small samples. Here there is none.",
    },
    hints=[
        "`groups[:, None] == groups` is an n × n table of which rows share a group.",
        "Multiply that table, entry by entry, by `np.outer(r, r)`. Put the result between B and "
        "its transpose, and take the square roots of the diagonal.",
    ],
)

VARIANCE_INFLATION = Exercise(
    id="variance-inflation",
    title="The price of a look-alike feature",
    hints=[
        "The vector z is perpendicular to every other column, and a combination of all the "
        "columns. What is its dot product with the residuals of the full fit?",
        "Take the dot product of z with y = Aθ + r, at the fitted θ. Only one weight survives.",
        "For a fixed vector u, the variance of uᵀy is σ²‖u‖².",
    ],
)

COVERAGE_GUESS = Prediction(
    id="guess-coverage",
    name="coverage_guess",
    experiment="copied-rows",
    outcome=("about 0.66. The interval is half as wide, and the fit is no better."),
)

EXERCISES = [
    ERROR_BAR_BY_HAND,
    STANDARD_ERRORS,
    PREDICTION_BUG,
    COVERAGE_GUESS,
    COPIED_ROWS,
    GROUPED_ERRORS,
    VARIANCE_INFLATION,
]

"""Convexity and gradient descent."""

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
    GRADIENT,
    LAYOUT,
    gradient_factor,
    housing_split,
    laid_out,
    regressions,
    with_ones,
)


def _descend(slip: Slip, X: Matrix, y: Vector, step: float, epochs: int) -> Any:
    A = with_ones(slip, slip(X, scaled_inside=(X - X.mean(axis=0)) / X.std(axis=0)))
    return _descend_from(slip, A.T @ A, A.T @ y, step * gradient_factor(slip, len(y)), epochs)


def _descend_from(slip: Slip, gram: Matrix, moment: Vector, rate: float, epochs: int) -> Any:
    theta = start = np.full(len(moment), slip(0.0, starts_at_one=1.0))
    rates = np.r_[slip(rate, frozen_intercept=0), np.full(len(moment) - 1, rate)]
    for _ in range(
        slip(epochs, one_step_short=epochs - 1, one_step_over=epochs + 1, first_step_only=1)
    ):
        seen = start if "stale-gradient" in slip else theta
        if "one-after-another" in slip:
            seen = np.r_[theta[0] - rate * (gram[0] @ theta - moment[0]), theta[1:]]
            theta = np.r_[seen[0], theta[1:] - rate * (gram @ seen - moment)[1:]]
        else:
            theta = theta - rates * (gram @ seen - moment)
    return laid_out(slip, slip(theta, closed_form=np.linalg.solve(gram, moment)))


# These slips are the same on paper and in code.
_STEPS = {
    **GRADIENT,
    "one-step-short": "You stop one step early. The start does not count as a step.",
    "one-step-over": "You take one step too many.",
    "stale-gradient": "Every step follows the first gradient. Work it out again as θ moves.",
    "one-after-another": (
        "The intercept moves first, and the weights then see its new value. A step takes the "
        "whole gradient at one point."
    ),
    "closed-form": (
        "That is the bottom of the bowl. Give the place where descent stands after exactly so "
        "many steps, which may be far from it."
    ),
    "frozen-intercept": "The intercept never moves. It has a partial derivative too.",
    "starts-at-one": "You start from ones. Start from zeros.",
}

TWO_STEPS = Value(
    id="two-steps",
    title="Two steps by hand",
    name="after_two_steps",
    reference=lambda slip: _descend(slip, np.c_[[-1, 0, 1, 2]], np.array([0, 1, 3, 4]), 0.2, 2),
    same=within(0.006),
    mistakes=_STEPS | {"intercept-last": LAYOUT["intercept-last"]},
    hints=[
        "The gradient is (2/n)(AᵀAθ − Aᵀy). Work out AᵀA and Aᵀy once, and use them twice.",
        "Here η × 2/n = 0.1, so each step adds 0.1(Aᵀy − AᵀAθ). The first ends at (0.8, 1.1).",
    ],
)


def _descents(rng: np.random.Generator) -> Iterator[Case]:
    # Few enough steps that none has converged: else any method, at any speed, would agree.
    settings = (0.01, 1), (0.02, 2), (0.005, 7), (0.002, 30), (0.003, 60)
    for (X, y), (step, epochs) in zip(regressions(rng), settings, strict=True):
        yield {"X": X, "y": y, "learning_rate": step, "epochs": epochs}
    X, y = np.c_[[-0.003, 0, 0.003]], np.array([-0.0002, 0, 0.0002])
    creeping = {"X": X, "y": y, "learning_rate": 0.5, "epochs": 100}
    yield "every step is tiny, so a loop that stops early falls short", creeping


def _fit(slip: Slip, X: Matrix, y: Vector, step: float, epochs: int) -> Any:
    if "row-by-row" in slip:
        theta, rate = np.zeros(X.shape[1] + 1), step * gradient_factor(slip, 1)
        for a, target in list(zip(design_matrix(X), y, strict=True)) * epochs:
            theta -= rate * (a @ theta - target) * a
        return laid_out(slip, theta)
    if "broadcast-errors" in slip:
        return np.column_stack([_descend(slip, X, np.full(len(y), v), step, epochs) for v in y])
    return _descend(slip, X, y, step, epochs)


GRADIENT_DESCENT = Function(
    id="gradient-descent",
    title="Gradient descent from scratch",
    name="fit_gd",
    cases=_descents,
    reference=_fit,
    barred=NUMPY_ALONE,
    parts=["the intercept", "the weights"],
    mistakes={
        **_STEPS,
        **LAYOUT,
        "first-step-only": (
            "You take only one step. Is `return` inside the loop, or the update outside it?"
        ),
        "row-by-row": "You take a step for each row. Here each step uses all the rows at once.",
        "scaled-inside": "You standardise `X` inside the function. Here that is the caller's job.",
        "broadcast-errors": (
            "A column of shape (n, 1) met `y`, of shape (n,), and NumPy made an n × n table of "
            "errors. Keep θ flat."
        ),
    },
    hints=[
        "Put a column of ones in front of `X`, and the intercept is one more weight.",
        "Start from `np.zeros(d + 1)`. In each epoch, form the errors Aθ − y, turn them into the "
        "gradient, and step against it.",
        "Follow the shapes: A is (n, d + 1), the errors are (n,), and Aᵀ times the errors is (d + "
        "1,), like θ.",
    ],
)


@cache
def _housing() -> tuple[Matrix, Vector]:
    X, _, y, _ = housing_split()
    A = design_matrix(X)
    return A.T @ A / len(A), A.T @ y / len(A)


def _gaps(slip: Slip) -> Any:
    gram, moment = _housing()
    counts = slip([5, 50, 500], continued=[5, 55, 555])
    thetas = [_descend_from(slip, gram, moment, 0.4 * slip(2, lost_two=1), t) for t in counts]
    sizes = np.abs(thetas - np.linalg.solve(gram, moment))
    gaps = slip(
        sizes.max(axis=1),
        length_of_gap=np.linalg.norm(sizes, axis=1),
        mean_gap=sizes.mean(axis=1),
        summed_gap=sizes.sum(axis=1),
    )
    return slip(gaps, rounded_away=gaps.round(4))


DESCENT_HOUSING = Value(
    id="descent-housing",
    title="Race the closed form",
    name="gaps",
    reference=_gaps,
    same=within(0, each=0.05),
    mistakes={
        "lost-two": GRADIENT["lost-two"],
        "length-of-gap": (
            "Those are the lengths of the differences. Take the largest single entry, in size."
        ),
        "rounded-away": "The last gap is tiny, but it is not zero. Do not round it away.",
        "mean-gap": "You average the differences. Take the largest single one.",
        "summed-gap": "You add up the differences. Take the largest single one.",
        "continued": "Each run goes on from the last. Start each from zero.",
    },
    hints=[
        "Run descent three times, each from zero, and compare each result with `exact`.",
        "`np.abs(theta - exact).max()` is one gap.",
    ],
)


def _points_in_the_bowl(rng: np.random.Generator) -> Iterator[tuple[Matrix, Vector, Vector]]:
    for X, y in regressions(rng):
        # Near enough to the fit that some errors are small and some large.
        near = np.linalg.lstsq(design_matrix(X), y)[0] + rng.normal(0, 0.3, X.shape[1] + 1)
        yield X, y, near.round(1)


def _step(slip: Slip, X: Matrix, y: Vector, b: float, w: Vector, step: float) -> Any:
    def moved(b_seen: float, w_seen: Vector) -> tuple[Any, Any]:
        pulls = step * gradient_factor(slip, len(y)) * (b_seen + X @ w_seen - y)
        return b - pulls.sum(), w - X.T @ pulls

    new_b, new_w = moved(b, w)
    return slip(
        (new_b, new_w),
        planted=(new_b, moved(new_b, w)[1]),
        weights_first=(moved(b, new_w)[0], new_w),
    )


STEP_BUG = Function(
    id="step-bug",
    title="Find the bug in a step",
    name="one_step",
    cases=lambda rng: (
        {"X": X, "y": y, "b": float(theta[0]), "w": theta[1:], "learning_rate": 0.1}
        for X, y, theta in _points_in_the_bowl(rng)
    ),
    reference=_step,
    parts=["the intercept", "the weights"],
    mistakes={
        "planted": (
            "The weights' derivative still sees the new intercept. A step takes the whole "
            "gradient at one point."
        ),
        "weights-first": (
            "Swapping the lines moves the bug: now the intercept sees the new weights."
        ),
        **GRADIENT,
    },
    hints=[
        "The new intercept is right. Only the weights are off.",
        "At which point (b, w) is each of the two derivatives worked out?",
    ],
)


def _rises_above_the_chord(ends: Matrix) -> None:
    first, second, middle = ((u * v - 1) ** 2 for u, v in (*ends, ends.mean(axis=0)))
    chord = (first + second) / 2
    if middle <= chord + 1e-9 * (1 + chord):
        finding = f"The ends' losses average {chord:.4g}, and the midpoint's is {middle:.4g}."
        raise Wrong(finding, "one-factor-fixed" if (ends[0] == ends[1]).any() else "below-chord")


NOT_CONVEX = Example(
    id="not-convex",
    title="A squared error that is not convex",
    name="chord_ends",
    like=np.zeros((2, 2)),
    test=_rises_above_the_chord,
    mistakes={
        "one-factor-fixed": (
            "With u or v held still the model is linear in the other, and the loss is convex. "
            "Move both."
        ),
        "below-chord": "A convex function would allow that. The midpoint must come out higher.",
    },
    hints=[
        "Where is the loss zero? Sketch that set in the (u, v) plane.",
        "If both ends have zero loss, any midpoint with a positive loss will do.",
    ],
)


def _wild_points(rng: np.random.Generator) -> Iterator[Case]:
    for X, y, theta in _points_in_the_bowl(rng):
        yield {"X": X, "y": y, "theta": theta}
    wild = {"X": np.c_[[1.0, 2, 4]], "y": np.array([3.0, 5000, 8]), "theta": np.array([0.5, 2])}
    yield "one row is wild, and its sinh, cosh and exp are too large for a float", wild


def _log_cosh_gradient(slip: Slip, X: Matrix, y: Vector, theta: Vector) -> Any:
    A = slip(design_matrix(X), intercept_last=np.c_[X, np.ones(len(X))])
    r = slip(A @ theta, errors_without_intercept=X @ theta[1:]) - y
    slopes = slip(
        np.tanh(r),
        outer_derivative_only=1 / np.cosh(r),
        inner_derivative_only=np.sinh(r),
        upside_down=1 / np.tanh(r),
        squared_error=2 * r,
    )
    factor = slip(1, stray_two=2) * slip(1, flipped_sign=-1) / slip(len(y), lost_n=1)
    return factor * (A.T @ slopes)[slip(0, weights_only=1) :]


GENTLER_LOSS = Function(
    id="gentler-loss",
    title="The gradient of a gentler loss",
    name="log_cosh_gradient",
    cases=_wild_points,
    reference=_log_cosh_gradient,
    same=within(relative=1e-4),  # finite differences are a right answer too
    parts=["the intercept's derivative", "the weights' derivatives"],
    mistakes={
        "stray-two": (
            "That is twice too large. The usual 2 comes from the square, and there is none here."
        ),
        "lost-n": "That is n times too large. The loss is a mean, not a sum.",
        "flipped-sign": "That points downhill. The gradient points uphill: is your error Aθ − y?",
        "outer-derivative-only": (
            "You differentiated the logarithm. The chain rule also wants the cosh inside it."
        ),
        "inner-derivative-only": (
            "You differentiated the cosh. The chain rule also wants the logarithm around it."
        ),
        "squared-error": "That is the gradient of the mean squared error.",
        "weights-only": "The intercept has a partial derivative too, and it goes first.",
        "upside-down": "Your slope is cosh over sinh. The derivative of log u is u′/u.",
        "errors-without-intercept": "The errors leave out the intercept.",
        "intercept-last": "Your column of ones comes last, but `theta` has the intercept first.",
    },
    hints=[
        "First differentiate log cosh r with respect to the one number r.",
        "Row i's error depends on θ through row i of A. So the gradient is the mean, over the "
        "rows, of a slope times that row.",
    ],
)

ABSOLUTE_ERROR = Exercise(
    id="absolute-error-is-convex",
    title="Convex without a Hessian",
    hints=[
        "At a mixture of two θs, each row's error is the same mixture of its two errors.",
        "Use the triangle inequality row by row. For the last part, fit only an intercept to two "
        "rows.",
    ],
)

DIGITS_GUESS = Prediction(
    id="guess-digits",
    name="digits_guess",
    experiment="descent-housing",
    outcome=(
        "about six more. Digits come at a steady rate, so ten times the wait buys far more than "
        "one."
    ),
)

EXERCISES = [
    TWO_STEPS,
    GRADIENT_DESCENT,
    DIGITS_GUESS,
    DESCENT_HOUSING,
    STEP_BUG,
    NOT_CONVEX,
    GENTLER_LOSS,
    ABSOLUTE_ERROR,
]

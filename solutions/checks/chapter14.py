"""Using the curvature."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from sumsq.base.arrays import Matrix, Vector
from sumsq.datasets import load_co2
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

from .problems import LAYOUT, laid_out, with_ones


def _zigzag(slip: Slip) -> Any:
    H, start = np.diag([1, 4]), np.array([4, 1])

    def step(theta: Vector) -> Any:
        g = H @ theta
        return theta - slip(g @ g / (g @ H @ g), no_curvature=1) * g

    first = step(start)
    old, new = H @ start, H @ first
    beta = new @ new / (old @ old)
    beta = slip(beta, unsquared=beta**0.5, upside_down=1 / beta, no_memory=0)
    u = -new + beta * slip(-old, old_gradient=old, old_move=first - start)
    return [first, slip(step(first), second_is_conjugate=[0, 0]), slip(u, uphill=-u)]


ZIGZAG_BY_HAND = Value(
    id="zigzag-by-hand",
    title="A zigzag by hand",
    name="zigzag",
    reference=_zigzag,
    same=within(0.005),
    mistakes={
        "no-curvature": "Your step size is 1. The bottom of its fraction needs H between the u's.",
        "second-is-conjugate": (
            "The second row is where conjugate gradients lands. Search along the plain gradient."
        ),
        "unsquared": "Your β is the ratio of the gradients' lengths. Square them.",
        "upside-down": "Your β is upside down. The new gradient goes on top.",
        "no-memory": "The last row is the plain downhill direction. Add some of the old direction.",
        "old-gradient": "You add β times the old gradient. The old direction is its opposite.",
        "old-move": "You add β times the old move. Use the old direction, without its step size.",
        "uphill": "The last row points uphill. It begins with minus the gradient.",
    },
    hints=[
        "The gradient is (θ₁, 4θ₂). Along u = −g the best step size is gᵀg over gᵀHg.",
        "The new direction is minus the new gradient, plus β times the old direction. Here β is "
        "the new gradient's squared length over the old one's.",
    ],
)


def _misleads_newton(starts: Vector) -> None:
    cycling, leaving = starts
    if cycling == 0:
        raise Wrong("Your first start is the minimiser.", "at-rest")
    if abs(abs(cycling) - 5**0.5) > 0.01:
        finding = f"From {cycling:g}, Newton's method goes to {-(cycling**3) / 5:.4g}."
        raise Wrong(finding, "no-cycle")
    if abs(leaving) <= 5**0.5:
        finding = f"From {leaving:g}, Newton's method goes to {-(leaving**3) / 5 + 0:.4g}."
        raise Wrong(finding, "comes-home")


NEWTON_ASTRAY = Example(
    id="newton-astray",
    title="Lead Newton astray",
    name="bad_starts",
    like=np.zeros(2),
    test=_misleads_newton,
    mistakes={
        "at-rest": "The walk must move, and then come back.",
        "no-cycle": "The function is symmetric. Where must one step land, for the next to undo it?",
        "comes-home": "That second walk gets no further out. Begin where f is straighter.",
    },
    hints=[
        "With s = √(5 + θ²), the first derivative is θ/s and the second is 5/s³.",
        "Simplify θ − f′/f″ to a single term. When does it have the same size as θ?",
    ],
)


def _curves(rng: np.random.Generator) -> Iterator[Case]:
    yield {"theta": np.array([10.0, 2.0, 1.0]), "x": np.array([0.0, 2.0])}
    yield {"theta": np.array([6.0, 0.7, 3.0]), "x": np.array([1.0, 3.0, 4.5])}
    yield {"theta": np.array([40.0, 0.3, -2.0]), "x": rng.normal(0, 5, 7).round(1)}
    yield "the curve falls", {"theta": np.array([5.0, -1.5, 2.0]), "x": np.arange(4.0)}
    yield "the rate is 0", {"theta": np.array([5.0, 0.0, 2.0]), "x": np.array([1.0, 6.0])}


def _growth_jacobian(slip: Slip, theta: Vector, x: Vector) -> Any:
    a, k, c = theta
    s = 1 / (1 + np.exp(-k * (x - c)))
    bend = slip(a, lost_height=1) * s * (1 - s)
    by_centre = slip(-k, planted=-1, lost_minus=k, divided_by_rate=-1 / k) * bend
    J = np.column_stack([s, slip(x - c, lost_centre=x) * bend, by_centre])
    return slip(J, of_residuals=-J, transposed=J.T)


JACOBIAN_BUG = Function(
    id="jacobian-bug",
    title="Find the bug in a Jacobian",
    name="growth_jacobian",
    cases=_curves,
    reference=_growth_jacobian,
    same=within(1e-5, relative=1e-5),
    mistakes={
        "planted": (
            "The column for c still lacks a factor. The chain rule wants the derivative of k(x − "
            "c) with respect to c."
        ),
        "lost-minus": "The last column has the wrong sign. A larger c moves the curve right.",
        "divided-by-rate": "The last column is divided by k. The chain rule multiplies.",
        "lost-height": "The last two columns have lost the height a, which scales the whole curve.",
        "lost-centre": "The middle column has x where the chain rule gives x − c.",
        "of-residuals": "Those are derivatives of the residuals. Differentiate the predictions.",
        "transposed": "Give each prediction a row, and each parameter a column.",
    },
    hints=[
        "Move one parameter by ±1e-6, and divide the change in the predictions by 2e-6. That is "
        "one column. Try it with k = 3.",
        "Put z = k(x − c). What are the derivatives of z with respect to k and to c?",
    ],
)

SPECTRUM_GUESS = Prediction(
    id="spectrum-guess",
    name="spectrum_guess",
    outcome="the first takes 3 steps, the second 22 and the third 93.",
    experiment="three-spectra",
)


def _spectrum_counts(slip: Slip) -> Any:
    spectra = [np.repeat([1.0, 30, 1000], 100), np.linspace(1, 10, 300), np.linspace(1, 1000, 300)]
    target = slip(1e-6 * 300**0.5, absolute_target=1e-6, squared_lengths=1e-3 * 300**0.5)
    counts = [_steps_to(target, h) for h in spectra]
    return np.add(counts, slip(0, start_counted=1, one_short=-1))


def _steps_to(target: float, h: Vector) -> int:
    g = -np.ones(len(h))
    u, steps = -g, 0
    while np.linalg.norm(g) >= target:
        new = g - (g @ u) / (u @ (h * u)) * h * u
        g, u = new, -new + (new @ new) / (g @ g) * u
        steps += 1
    return steps


THREE_SPECTRA = Value(
    id="three-spectra",
    title="Three sets of eigenvalues",
    name="spectrum_counts",
    reference=_spectrum_counts,
    mistakes={
        "start-counted": "Every count is one too many. The start is not a step.",
        "one-short": "Every count is one too few. Count the step that crosses the target.",
        "absolute-target": "You stop at a length of 1e-6. Stop at 1e-6 times the first length.",
        "squared-lengths": "You compare squared lengths with 1e-6, and so stop too soon.",
    },
    hints=[
        "At θ = 0 the gradient is −c. As H is diagonal, its product with u is `h * u`.",
        "You need not keep θ. A step of size η along u adds ηHu to the gradient.",
    ],
)


def _counts(rng: np.random.Generator) -> Iterator[Case]:
    def problem(n: int, d: int, typical: float) -> dict[str, Any]:
        X = rng.uniform(0, 4, (n, d)).round(1)
        rate = typical * np.exp((X - 2) @ rng.uniform(-0.4, 0.4, d))
        return {"X": X, "y": np.ceil(rate * rng.uniform(0.5, 1.5, n))}

    yield {"X": np.array([[0.0], [1], [2], [4]]), "y": np.array([1.0, 3, 2, 6])}
    yield problem(7, 2, 2)
    yield problem(40, 4, 2)
    sparse = {"X": np.arange(6.0)[:, None], "y": np.array([0.0, 1, 0, 2, 1, 4])}
    yield "some counts are 0", sparse
    yield "the feature is in the thousands", sparse | {"X": 1000 * sparse["X"]}
    yield "the counts are in the thousands", problem(6, 1, 3000)


def _poisson(slip: Slip, X: Matrix, y: Vector) -> Any:
    A = with_ones(slip, X)
    if "log-target" in slip or "straight-line" in slip:
        target = slip(y, log_target=np.log1p(y), straight_line=y)
        return laid_out(slip, np.linalg.lstsq(A, target)[0])
    near = np.linalg.lstsq(A, np.log1p(y))[0]
    theta = slip(near, full_steps=0 * near, one_step=0 * near)
    for _ in range(slip(30, one_step=1)):
        rate = np.exp(A @ theta)
        if not np.isfinite(rate).all():
            return laid_out(slip, theta * np.nan)
        theta = theta - np.linalg.solve(A.T * rate @ A, A.T @ (rate - y))
    return laid_out(slip, theta)


POISSON_NEWTON = Function(
    id="poisson-newton",
    title="Newton's method for counts",
    name="fit_poisson",
    cases=_counts,
    reference=_poisson,
    same=within(1e-6, each=1e-4),
    barred=NUMPY_ALONE,
    parts=["the intercept", "the weights"],
    mistakes={
        "full-steps": (
            "With large counts, a full step from θ = 0 goes so far that the exponential "
            "overflows. Shorten the step, or start nearer."
        ),
        "one-step": "That is one Newton step from 0. The loss is not a quadratic, so go on.",
        "log-target": (
            "That is least squares on log(1 + y). It is a good start, but minimises another loss."
        ),
        "straight-line": "That is least squares on the counts. The prediction is exp(z), not z.",
        **LAYOUT,
    },
    hints=[
        "Differentiate one row's loss with respect to its score, twice. Then follow the pattern "
        "of the log loss.",
        "With q = exp(Aθ), the gradient is Aᵀ(q − y)/n. The Hessian is AᵀWA/n, with q on the "
        "diagonal of W.",
        "If every count is about 3,000, the first full step from 0 makes the scores about 3,000 "
        "too. Backtrack, or start with the intercept at the logarithm of the mean count.",
    ],
)


@cache
def _seasonal_fit(period: float, waves: int, steps: int) -> tuple[Vector, float]:
    """Return the parameters and the loss after so many Gauss–Newton steps."""
    co2 = load_co2()
    x, y = (co2.X[:, 0] - 1958) / 10, co2.y
    angle = 2 * np.pi * x / period
    seasons = np.column_stack([np.sin(angle), np.cos(angle)])[:, :waves]

    def residuals(theta: Vector) -> Any:
        return y - theta[0] - theta[1] * np.exp(theta[2] * x) - seasons @ theta[3:]

    theta = np.r_[280, 35, 0.3, np.zeros(waves)]
    for _ in range(steps):
        growth = np.exp(theta[2] * x)
        J = np.column_stack([np.ones(len(x)), growth, theta[1] * x * growth, seasons])
        theta = theta + np.linalg.lstsq(J, residuals(theta))[0]
    return theta, np.mean(residuals(theta) ** 2)


def _seasons(slip: Slip) -> Any:
    period, waves = slip(0.1, once_a_decade=1), slip(2, sine_only=1)
    theta, loss = _seasonal_fit(period, waves, slip(10, one_step=1))
    amplitude = slip(np.linalg.norm(theta[3:]), summed_sizes=np.abs(theta[3:]).sum())
    return [slip(loss, root_taken=loss**0.5), slip(2, amplitude=1) * amplitude]


CO2_SEASONS = Value(
    id="co2-seasons",
    title="Add the seasons",
    name="seasons",
    reference=_seasons,
    same=within(0.006),
    mistakes={
        "once-a-decade": "Your wave repeats once a decade. In ten years there are ten summers.",
        "sine-only": "You fit the sine alone, which fixes the date of the peak in advance.",
        "one-step": "That is the result of one step. Go on until the parameters settle.",
        "root-taken": "The first number is the root of the loss. Give the mean squared error.",
        "amplitude": "The second number is from the middle to the peak. Measure from the trough.",
        "summed-sizes": "You add the sizes of u and v. The two waves peak at different times.",
    },
    hints=[
        "The model is linear in u and v, so their columns of the Jacobian are just the two waves.",
        "Each step adds `np.linalg.lstsq(J, r)[0]` to the parameters. Ten steps are plenty.",
        "The sum u sin t + v cos t is a single wave, whose height above its middle is √(u² + v²).",
    ],
)

EARLY_FINISH = Exercise(
    id="early-finish",
    title="When conjugate gradients ends early",
    hints=[
        "Split the first gradient into k parts, one for each distinct eigenvalue. What does H do "
        "to each part?",
        "Show that every gradient is a combination of those k parts. How many non-zero orthogonal "
        "vectors can their span hold?",
    ],
)

EXERCISES = [
    ZIGZAG_BY_HAND,
    NEWTON_ASTRAY,
    JACOBIAN_BUG,
    SPECTRUM_GUESS,
    THREE_SPECTRA,
    POISSON_NEWTON,
    CO2_SEASONS,
    EARLY_FINISH,
]

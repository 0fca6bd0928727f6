"""Descent beyond quadratics."""

from collections.abc import Callable, Iterator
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

from .problems import regressions


def _constants(slip: Slip) -> Any:
    floor = slip(1 / 2, coefficient=1 / 4)
    ell = 1 + slip(floor, first_term_only=0)
    steps = slip(
        np.log(1000) / -np.log(1 - floor / ell),
        share_gained=np.log(1000) / -np.log(floor / ell),
        rough_count=np.log(1000) * ell / floor,
    )
    count = slip(np.ceil(steps), rounded_down=np.floor(steps))
    return [*slip([ell, floor], floor_first=[floor, ell]), count]


TWO_PARABOLAS = Value(
    id="two-parabolas",
    title="Two parabolas by hand",
    name="constants",
    reference=_constants,
    same=within(0.005),
    mistakes={
        "coefficient": "The curvature of θ²/4 is not 1/4. Differentiate it twice.",
        "first-term-only": "Your ℓ is that of the root alone. The two terms' curvatures add.",
        "floor-first": "The ceiling ℓ goes first, and it is the larger.",
        "share-gained": "A step removes the share μ/ℓ of the excess. What share does it leave?",
        "rough-count": (
            "The count (ℓ/μ) ln 1000 is enough, but is not the least. Use the theorem's own factor."
        ),
        "rounded-down": "After that many steps the bound is not quite there. Round up.",
    },
    hints=[
        "In one variable, ℓ and μ are the tightest bounds on the second derivative.",
        "The second derivative of the root is 1 over (1 + θ²) to the power 3/2. Where is that "
        "largest, and what does it tend to far away?",
        "Each step multiplies the bound on the excess by 1 − μ/ℓ.",
    ],
)


def fourth_power(theta: Vector) -> Any:
    return np.sum(theta**4.0)


def fourth_power_gradient(theta: Vector) -> Any:
    return 4 * theta**3.0


def sum_of_roots(theta: Vector) -> Any:
    return np.sum(np.sqrt(1 + theta**2))


def sum_of_roots_gradient(theta: Vector) -> Any:
    return theta / np.sqrt(1 + theta**2)


def _searches(rng: np.random.Generator) -> Iterator[Case]:
    power = {"f": fourth_power, "gradient": fourth_power_gradient}
    roots = {"f": sum_of_roots, "gradient": sum_of_roots_gradient}
    yield power | {"theta": np.array([3.0]), "s": 0.7, "steps": 3}
    yield power | {"theta": np.array([5.0, -2.0]), "s": 3.0, "steps": 4}
    yield roots | {"theta": rng.normal(0, 4, 3).round(1), "s": 11.0, "steps": 3}
    yield "the first trial always passes", roots | {"theta": np.array([6.0]), "s": 0.3, "steps": 5}
    yield "the start is the minimiser", power | {"theta": np.zeros(2), "s": 2.0, "steps": 2}


def _halving(
    slip: Slip,
    f: Callable[[Vector], float],
    gradient: Callable[[Vector], Vector],
    theta: Vector,
    s: float,
    steps: int,
) -> Any:
    eta, share = s, slip(1 / 4, any_fall=0, half_share=1 / 2)
    for _ in range(steps):
        g = gradient(theta)
        eta = slip(s, planted=eta, back_to_one=1, doubled=2 * eta)
        for _ in range(slip(100, halved_once=1)):
            if f(theta - eta * g) <= f(theta) - share * eta * (g @ g):
                break
            eta /= 2
        theta = theta - eta * g
    return theta


HALVING_BUG = Function(
    id="halving-bug",
    title="Find the bug in a line search",
    name="descend_by_halving",
    cases=_searches,
    reference=_halving,
    barred=NUMPY_ALONE,
    mistakes={
        "planted": (
            "Each search still starts from the step size that the last one found, so the size can "
            "only shrink."
        ),
        "back-to-one": "Each search begins at 1. The caller chose the bold step, `s`.",
        "doubled": (
            "Each search begins at twice the last step size. That is a sound method, but this one "
            "is to begin at `s`."
        ),
        "any-fall": "You accept any fall. Ask for a quarter of what the tangent predicts.",
        "half-share": "You ask for half of the fall that the tangent predicts. Ask for a quarter.",
        "halved-once": "You halve at most once. Go on until the test is passed.",
    },
    hints=[
        "Print `eta` at every step of a run from far away. What does it never do?",
        "Far from 0 the fourth power needs a tiny step, and near 0 it allows a long one. What is "
        "the first size that the second search tries?",
    ],
)


def _has_no_best_fit(rows: Matrix) -> None:
    x, y = rows.T
    if not np.isin(y, [0, 1]).all():
        raise Wrong("Some row's second number is neither 0 nor 1.", "not-a-class")
    if not np.ptp(y):
        raise Wrong(f"Every row has y = {y[0]:g}.", "one-class")
    overlap = min(x[y == 0].max() - x[y == 1].min(), x[y == 1].max() - x[y == 0].min())
    if overlap < 0:
        raise Wrong("A threshold on x separates your classes.", "separable")
    if overlap > 0:
        raise Wrong("Your log loss has a minimiser.", "overlapping")
    if not np.ptp(x):
        raise Wrong("Your log loss has many minimisers.", "one-place")


NO_BEST_FIT = Example(
    id="no-best-fit",
    title="Not separable, and still no best fit",
    name="four_rows",
    like=np.zeros((4, 2)),
    test=_has_no_best_fit,
    mistakes={
        "not-a-class": "Each row is `[x, y]`, with the class last.",
        "one-class": "Use both classes.",
        "separable": "The claim says nothing about such rows. Bring the classes closer.",
        "overlapping": (
            "Wherever the threshold is put, some row lies on the wrong side. That row's loss "
            "grows without end as the weight does, and holds the weight back."
        ),
        "one-place": (
            "With a single x there is a single score, and a best value for it. Some row must gain "
            "from a larger weight."
        ),
    },
    hints=[
        "As the weight grows, a row on the right side of the threshold gains and a row on the "
        "wrong side loses. Is there a third kind of row?",
        "Two rows may share an x and differ in y.",
    ],
)

FLAT_GUESS = Prediction(
    id="flat-guess",
    name="flat_guess",
    outcome="it takes 12,492 steps, about a hundred times as many.",
    experiment="flat-bottom",
)


@cache
def _arrivals(mu: float, factor: float) -> list[int]:
    """Return the steps to each target on θ⁴ + μθ²/2, if θ⁴ is given the slope `factor` × θ³."""
    theta, steps, counts = 1.0, 0, []
    for target in 1e-4, 1e-6, 1e-8:
        while theta**4 + mu * theta**2 / 2 >= target:
            theta -= 0.1 * (factor * theta**3 + mu * theta)
            steps += 1
        counts.append(steps)
    return counts


def _flat_counts(slip: Slip) -> Any:
    factor = slip(4, lost_four=1)
    counts = np.array([_arrivals(0, factor), _arrivals(slip(1, lost_half=2), factor)])
    counts = slip(counts, further_steps=np.diff(counts, prepend=0))
    counts = counts + slip(0, start_counted=1, one_short=-1)
    return slip(counts, transposed=counts.T)


FLAT_BOTTOM = Value(
    id="flat-bottom",
    title="A flat-bottomed valley",
    name="flat_counts",
    reference=_flat_counts,
    mistakes={
        "start-counted": "Every count is one too many. The start is not a step.",
        "one-short": "Every count is one too few. Count the step that crosses the target.",
        "further-steps": "You count from one target to the next. Count each from the start.",
        "lost-four": "The derivative of θ⁴ has lost its 4.",
        "lost-half": "Your second function adds θ². It should add half of that.",
        "transposed": "Give each function a row, and each target a column.",
    },
    hints=[
        "The derivatives are 4θ³ and 4θ³ + θ.",
        "Write one function of f, its derivative and a target. It steps and counts `while` f is "
        "at least the target.",
    ],
)


def _huber_problems(rng: np.random.Generator) -> Iterator[Case]:
    for (X, y), delta in zip(regressions(rng), [3.0, 6.0, 0.5, 8.0, 2.5], strict=True):
        theta = np.r_[10, rng.normal(0, 1, X.shape[1])].round(1)
        yield {"X": X, "y": y, "theta": theta, "delta": delta}
    X, theta = np.array([[1.0], [2.0], [4.0]]), np.array([1.0, 2.0])
    line = {"X": X, "y": np.array([3.0, 6.0, 7.0]), "theta": theta, "delta": 1.5}
    yield "one error is exactly 0", line
    yield "one target is wild", line | {"y": np.array([2.5, 6.0, 1e6])}
    wide = {"X": np.array([[1.0, 3, 0], [2, -1, 5]]), "y": np.array([4.0, -9])}
    yield "there are more parameters than rows", wide | {"theta": np.ones(4), "delta": 2.0}


def _huber_step(slip: Slip, X: Matrix, y: Vector, theta: Vector, delta: float) -> Any:
    A, n = design_matrix(X), len(X)
    r = A @ theta - y
    slopes = slip(
        np.clip(r, -delta, delta),
        not_capped=r,
        capped_above=np.minimum(r, delta),
        lost_sign=np.where(abs(r) <= delta, r, delta),
        lost_delta=np.where(abs(r) <= delta, r, np.sign(r)),
    )
    gradient = A.T @ slopes / slip(n, summed_gradient=1)
    top = np.linalg.norm(slip(A, ones_left_out=X), 2) ** 2 / slip(n, summed_curvature=1)
    ell = top * slip(1, squares_constant=2, log_loss_constant=1 / 4, delta_in_ell=delta)
    return theta - slip(1, uphill=-1) * gradient / ell


HUBER_STEP = Function(
    id="huber-step",
    title="A safe step for the Huber loss",
    name="huber_step",
    cases=_huber_problems,
    reference=_huber_step,
    barred=NUMPY_ALONE,
    parts=["the intercept", "the weights"],
    mistakes={
        "not-capped": "You take the slope of h to be r everywhere. Beyond δ it stops growing.",
        "capped-above": "The slope of h is capped for large positive errors, but not for negative.",
        "lost-sign": "Beyond δ your slope is always +δ. On the left, h falls.",
        "lost-delta": "Beyond δ your slope is ±1. It should meet the slope inside, with no jump.",
        "summed-gradient": (
            "The step is n times too long, as if the gradient were of a sum. The loss is a mean."
        ),
        "summed-curvature": (
            "The step is n times too short, as if ℓ were that of a sum. The loss is a mean."
        ),
        "ones-left-out": "Your ℓ comes from `X` alone. The intercept is a parameter too.",
        "squares-constant": (
            "The step is half as long as it should be. Least squares has a 2 in its ℓ, but h has "
            "a half in front of its square."
        ),
        "log-loss-constant": (
            "The step is four times too long. The quarter in the log loss's ℓ was the sigmoid's "
            "greatest slope. What is the greatest curvature of h?"
        ),
        "delta-in-ell": "Your ℓ grows with δ. But δ limits the slope of h, and not its curvature.",
        "uphill": "You step uphill. Look at the sign of the update, and at the order in Aθ − y.",
    },
    hints=[
        "Sketch the derivative of h. It is a ramp between two level stretches: see `np.clip`.",
        "The gradient is Aᵀh′(r)/n. The curvature is greatest when every error is inside ±δ, "
        "where the loss is a quadratic. What is its Hessian there?",
        "`np.linalg.eigvalsh` gives a symmetric matrix's eigenvalues, with the largest last.",
    ],
)


def _is_slow(delta: Any) -> None:
    if delta <= 0:
        raise Wrong(f"Your δ is {delta:g}.", "not-positive")
    theta = max(1 - 1000 * delta, 0)  # a step moves by δ, or to 0 if that is nearer
    excess = theta**2 / 2 if theta <= delta else delta * (theta - delta / 2)
    if excess <= 0.0002:
        finding = f"After 1,000 steps θ is {theta:.4g}, and the excess is {excess:.3g}."
        raise Wrong(finding, "too-steep" if theta < 0.5 else "too-shallow")


SLOW_RATE = Example(
    id="slow-rate",
    title="As slow as promised",
    name="slow_delta",
    like=0.0,
    test=_is_slow,
    mistakes={
        "not-positive": "It must be positive.",
        "too-steep": "The slope is so steep that the walk gets too far.",
        "too-shallow": "The walk is slow, but the slope is so gentle that there is little to lose.",
    },
    hints=[
        "While θ is above δ, every step has the same length. Where is θ after 1,000 of them?",
        "Write the excess there as a function of δ. It is a parabola: find its top.",
    ],
)

SMALL_GRADIENT = Exercise(
    id="small-gradient",
    title="A rate without convexity",
    hints=[
        "Write the descent lemma for each of the first T steps, and add them up.",
        "The smallest of T numbers is at most their mean.",
        "For the last part, look for a start from which descent never moves.",
    ],
)

EXERCISES = [
    TWO_PARABOLAS,
    HALVING_BUG,
    NO_BEST_FIT,
    FLAT_GUESS,
    FLAT_BOTTOM,
    HUBER_STEP,
    SLOW_RATE,
    SMALL_GRADIENT,
]

"""Momentum, minibatches and cost."""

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
    GRADIENT,
    gradient_factor,
    regressions,
)

_FLYING_START = "Your previous θ begins at zero, so the first step has momentum. Start at rest."


def _ball(slip: Slip) -> Any:
    path, beta = [slip(10, flying_start=0), 10.0], slip(0.6, no_momentum=0, flipped_momentum=-0.6)
    rate = 0.1 * slip(2, lost_two=1) * slip(1, damped=0.4)
    for t in range(3):
        last = slip(path[-1] - path[-2], last_gradient_only=-rate * path[-2] * (t > 0))
        path.append(path[-1] + beta * last - rate * (path[-1] + slip(0, looks_ahead=beta * last)))
    return slip(path[2:], includes_the_start=path[1:4])


BALL_BY_HAND = Value(
    id="ball-by-hand",
    title="Three steps of the heavy ball",
    name="ball_path",
    reference=_ball,
    same=within(0.006),
    mistakes={
        "no-momentum": "That is plain descent: β has no effect.",
        "lost-two": "The derivative of θ² is 2θ.",
        "flipped-momentum": "Your momentum undoes part of the last step. It should repeat it.",
        "includes-the-start": "Those are θ₀, θ₁ and θ₂. Take one more step.",
        "last-gradient-only": (
            "Momentum repeats the whole last step, including the momentum that was in it."
        ),
        "flying-start": _FLYING_START,
        "looks-ahead": "You measure the gradient after coasting. The heavy ball measures it at θ.",
        "damped": "You multiply the gradient by 1 − β. Here it is added whole.",
    },
    hints=[
        "Keep two numbers: θ, and the step that led to it. At first that step is 0.",
        "Each step is 0.6 times the last one, minus 0.2 times the present θ.",
    ],
)


def _break_even(slip: Slip) -> Any:
    n, p = 1000, 400
    setup = slip(n * p * p, uses_symmetry=n * p * p / 2) + n * p
    steps = setup / (slip(2, one_product=1) * n * p - slip(p * p, free_steps=0))
    return slip(steps // 1 + 1, rounded_down=steps // 1, not_whole=steps)


BREAK_EVEN = Value(
    id="break-even",
    title="When does the Gram shortcut pay?",
    name="break_even",
    reference=_break_even,
    mistakes={
        "rounded-down": "At that count, which way is still the cheaper?",
        "not-whole": "That is where the costs cross. Steps come in whole numbers.",
        "free-steps": "The shortcut's steps are cheap, but they are not free.",
        "one-product": (
            "A step by rows needs two products: one for the errors, and one for the gradient."
        ),
        "uses-symmetry": (
            "That is right for a routine that forms only half of AᵀA. Here count every entry."
        ),
    },
    hints=[
        "A matrix of shape (a, b) times one of shape (b, c) takes abc multiplications. A vector "
        "has c = 1.",
        "Divide the cost of setting up by what each step then saves.",
    ],
)


def _starts(rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    for X, y in regressions(rng):
        yield {"A": design_matrix(X), "y": y, "start": rng.normal(1, 2, X.shape[1] + 1).round(1)}


def _epochs(rng: np.random.Generator) -> Iterator[Case]:
    for problem, size in zip(_starts(rng), [3, 2, 10, 4, 8], strict=True):
        case = problem | {"eta": 0.01, "size": size}
        yield ("the last batch is short", case) if len(problem["y"]) % size else case


def _epoch(slip: Slip, A: Matrix, y: Vector, start: Vector, eta: float, size: int) -> Any:
    theta, n = start, len(y)
    for i in range(0, n, size):
        batch, errors = A[i : i + size], (A @ slip(theta, stale_gradient=start) - y)[i : i + size]
        rows = slip(len(batch), planted=size, divides_by_n=n, caps_the_size=min(size, n))
        if "drops-the-rest" not in slip or len(batch) == size:
            theta = theta - eta * gradient_factor(slip, rows) * batch.T @ errors
    return theta


BATCH_BUG = Function(
    id="batch-bug",
    title="Find the bug in an epoch",
    name="one_epoch",
    cases=_epochs,
    reference=_epoch,
    mistakes={
        "planted": "You still divide by `size`, but the last batch may have fewer rows.",
        "drops-the-rest": "The short batch is now skipped, so its rows are never used.",
        "divides-by-n": (
            "You divide by the rows of the whole table. A batch's gradient is a mean over itself."
        ),
        "caps-the-size": (
            "Half mended: one oversized batch is right now. What if several leave a remainder?"
        ),
        **GRADIENT,
        "stale-gradient": "Every batch measures its gradient at `start`, and not at the latest θ.",
    },
    hints=[
        "Follow the code with five rows and `size = 2`. How many rows has each batch?",
        "A slice that runs past the end raises no error. It is just shorter.",
    ],
)


@cache
def _rolled(eta: float, beta: float, batch: int) -> Any:
    """Return the heavy ball's path on the notebook's batches, of which it uses so many rows."""
    batches = np.random.default_rng(0).choice(np.arange(10.0), size=(50_000, 4))
    b, step, path = 0.0, 0.0, []
    for mean in batches[:, :batch].mean(axis=1).tolist():
        step = beta * step - 2 * eta * (b - mean)
        path.append(b := b + step)
    return np.array(path)


def _floors(slip: Slip) -> Any:
    floors, eta = [], slip(0.05, lost_two=0.025)
    for beta in slip([0, 0.5, 0.9], no_momentum=[0, 0, 0]):
        errors = _rolled(eta, beta, slip(4, one_row=1))[1000:] - 4.5
        floor = slip(
            np.mean(errors**2),
            absolute=np.abs(errors).mean(),
            averages_first=errors.mean() ** 2,
            last_step=errors[-1] ** 2,
        )
        floors.append(slip(floor, whole_loss=floor + 8.25, root=floor**0.5))
    return floors


MOMENTUM_FLOOR = Value(
    id="momentum-floor",
    title="Does momentum calm the noise?",
    name="floors",
    reference=_floors,
    same=within(0.006, each=0.02),
    mistakes={
        "no-momentum": (
            "β has no effect. Is the last step kept from one batch to the next, and is the new "
            "gradient added to it whole, with no factor 1 − β?"
        ),
        "lost-two": "The gradient has a factor of 2.",
        "whole-loss": "Those are whole losses. The floor is only the excess over the least loss.",
        "root": "Those are the square roots of the floors.",
        "absolute": "You average the sizes of b − ȳ, and not their squares.",
        "averages-first": "You average b and then square, so the noise cancels. Square first.",
        "last-step": "Those are the excess losses of the last step alone. Average over the steps.",
        "one-row": "Each step sees one target. Use the mean of its batch.",
    },
    hints=[
        "You need only each batch's mean: `batches.mean(axis=1)`.",
        "For each β, start with b = 0 and a last step of 0. For each mean, set `step = beta * "
        "step - eta * 2 * (b - mean)`, add it to b, and record b.",
    ],
)


def _runs(rng: np.random.Generator) -> Iterator[Case]:
    settings = [(0.02, 0.6, 2), (0.01, 0.8, 3), (0.01, 0.9, 1), (0.005, 0.0, 6), (0.004, 0.7, 25)]
    for problem, (eta, beta, steps) in zip(_starts(rng), settings, strict=True):
        yield problem | {"eta": eta, "beta": beta, "steps": steps}


def _nesterov(
    slip: Slip, A: Matrix, y: Vector, start: Vector, eta: float, beta: float, steps: int
) -> Any:
    look, coast = slip(
        (1, 1),
        heavy_ball=(0, 1),
        no_momentum=(0, 0),
        never_coasts=(1, 0),
        looks_behind=(-1, 1),
        backwards=(-1, -1),
    )
    path = [slip(start, flying_start=0 * start), start]
    for _ in range(slip(steps, one_step_short=steps - 1)):
        theta, push = path[-1], beta * (path[-1] - slip(path[-2], stale_previous=start))
        gradient = gradient_factor(slip, len(y)) * A.T @ (A @ (theta + look * push) - y)
        path.append(theta + coast * push - eta * gradient)
    rows = np.array(path[1:])
    rows = slip(rows, records_the_point_ahead=rows + beta * np.diff(path, axis=0))
    return slip(rows, start_left_out=rows[1:], one_array=rows[[-1] * len(rows)], last_only=rows[-1])


LOOK_AHEAD = Function(
    id="look-ahead",
    title="Look before you step",
    name="nesterov",
    cases=_runs,
    reference=_nesterov,
    mistakes={
        "heavy-ball": "That is the heavy ball, which measures the gradient before it coasts.",
        "no-momentum": "That is plain descent. Is the previous θ overwritten before you use it?",
        "never-coasts": "You measure the gradient at the point ahead, but step from the old θ.",
        "looks-behind": "You measure the gradient behind θ. Check the sign of your velocity.",
        "records-the-point-ahead": (
            "You record the points where the gradient is measured. Record θ after each step."
        ),
        "one-array": (
            "Every row is the last θ. `+=` changes an array in place, even once it is in a list."
        ),
        **GRADIENT,
        "flying-start": _FLYING_START,
        "stale-previous": "The previous θ stays at the start. Renew it at every step.",
        "backwards": "You coast backwards. The last move is θ minus the previous θ.",
        "start-left-out": "The path lacks its first row, the start.",
        "one-step-short": "You take one step too few. The start does not count as a step.",
        "last-only": "You return only the last θ. Return the whole path.",
    },
    hints=[
        "You need the last two values of θ. At first, both are `start`.",
        "In each pass, find the point ahead, then the gradient there, then the new θ. Append a "
        "new array to your list each time.",
    ],
)


def _fixed_steps(rng: np.random.Generator) -> Iterator[Case]:
    yield {"eigenvalues": np.array([2.0, 0.8, 4.0]), "eta": 0.4}
    yield {"eigenvalues": np.array([3.0]), "eta": 0.03}
    yield {"eigenvalues": np.array([0.1, 1.0]), "eta": 0.2}
    for fraction in 0.6, 1.8:
        eigenvalues = rng.uniform(0.2, 5, 6).round(2)
        yield {"eigenvalues": eigenvalues, "eta": round(fraction / eigenvalues.max(), 3)}


def _best_beta(slip: Slip, values: Vector, eta: float) -> Any:
    low, high = values.min(), values.max()
    values = slip(values, flattest_only=[low], steepest_only=[high], assumes_sorted=values[[0, -1]])
    pulls = slip(2, lost_two=1) * eta * np.array(values)
    # Each direction's two roots meet at the square of this.
    rates = np.abs(1 - slip(np.sqrt(pulls), no_root=pulls))
    rate = slip(
        rates.max(),
        fastest_direction=rates.min(),
        ignores_eta=(high**0.5 - low**0.5) / (high**0.5 + low**0.5),
    )
    if slip & {"real-parts", "coarse-grid"}:
        betas = np.linspace(0, 1, slip(1001, coarse_grid=101))
        sums = 1 + betas - pulls[:, None]
        gaps = np.emath.sqrt(sums**2 - 4 * betas)
        roots = np.vstack([sums + gaps, sums - gaps])
        rate = betas[np.abs(slip(roots, real_parts=roots.real)).max(axis=0).argmin()] ** 0.5
    return slip(rate**2, returns_the_rate=rate)


BEST_MOMENTUM = Function(
    id="best-momentum",
    title="The best momentum for a given step",
    name="best_momentum",
    cases=_fixed_steps,
    reference=_best_beta,
    same=within(0.0051),
    mistakes={
        "ignores-eta": "That is the chapter's β, which is best only together with the chapter's η.",
        "flattest-only": (
            "That suits the flattest direction. With a large step, the steepest can be slower."
        ),
        "steepest-only": (
            "That suits the steepest direction. With a small step, the flattest is slower."
        ),
        "assumes-sorted": "You look at the first and last eigenvalue, but they come in any order.",
        "fastest-direction": "You tune for the fastest direction. The slowest one sets the rate.",
        "lost-two": "The polynomial has 2ηλ, where you have ηλ.",
        "real-parts": "You measure only the real part of a complex root. Its size is `abs(z)`.",
        "coarse-grid": (
            "The rate climbs steeply on one side of the best β, so a search can miss it by a "
            "whole step. Make the grid finer."
        ),
        "returns-the-rate": "That is the best rate. Return the β that achieves it.",
        "no-root": "A square root is missing. Solve (1 + β − 2ηλ)² = 4β for √β.",
    },
    hints=[
        "For one eigenvalue, print the rate for a range of β. What are the roots doing where it "
        "is least?",
        "The roots meet where (1 + β − 2ηλ)² = 4β. Solve that for √β. With more momentum they are "
        "complex, and the rate is √β whatever λ is.",
        "So each direction has a β below which it gets slower. Which of those must you respect?",
    ],
)

NO_FLOOR = Exercise(
    id="no-floor",
    title="No noise, no floor",
    hints=[
        "Since the target of row i is aᵢᵀθ*, that row's error is aᵢᵀe, where e = θ − θ*.",
        "Write the new e in terms of the old, and expand its squared length.",
        "Averaged over the rows, (aᵢᵀe)² is eᵀAᵀAe/n. Bound that by an eigenvalue.",
    ],
)

FLOOR_GUESS = Prediction(
    id="guess-floor",
    name="floor_guess",
    experiment="momentum-floor",
    outcome=("about 10. At the same step, momentum raises the floor."),
)

EXERCISES = [
    BALL_BY_HAND,
    BREAK_EVEN,
    BATCH_BUG,
    FLOOR_GUESS,
    MOMENTUM_FLOOR,
    LOOK_AHEAD,
    BEST_MOMENTUM,
    NO_FLOOR,
]

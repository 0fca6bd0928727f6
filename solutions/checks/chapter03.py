"""The step-size bound."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sumsq import (
    load_iris,
)
from sumsq.base.arrays import Matrix, Vector
from sumsq.practice.answers import within
from sumsq.practice.exercise import Case, Example, Exercise, Function, Prediction, Value
from sumsq.practice.slips import RIGHT, Slip
from sumsq.practice.verdict import Wrong
from sumsq.regression.descent import design_matrix

from .problems import (
    regressions,
    table,
)

# The mistakes that `_eigenvalues` makes.
_SPECTRUM = {
    "no-ones": "The eigenvalues are those of AᵀA/n, and A has a column of ones that X lacks.",
    "diagonal": (
        "You read the eigenvalues off the diagonal. That works only if the other entries are zero."
    ),
    "singular-values": "You use the singular values of A. The eigenvalues are their squares.",
}
_SCALE = {
    "halved-loss": "You use the halved loss. Our gradient has a 2, so each factor is 1 − 2ηλ.",
    "hessian": "You use the eigenvalues of the Hessian, 2AᵀA/n, and so count the 2 twice.",
    "lost-n": "Your eigenvalues are n times too large. The matrix is AᵀA/n.",
}


def _eigenvalues(slip: Slip, X: Matrix) -> Any:
    A = slip(design_matrix(X), no_ones=X)
    values = slip(np.linalg.eigvalsh(A.T @ A), diagonal=np.sort(np.diag(A.T @ A)))
    values = slip(values, singular_values=values**0.5) / slip(len(A), lost_n=1)
    return values * slip(1, halved_loss=0.5, hessian=2)


def _limits(slip: Slip) -> Any:
    low, high = _eigenvalues(slip, np.c_[[-1, 1, 2, 2]])[[0, -1]]
    rate = (high - low) / (high + low)
    return {
        "limit": 1 / slip(high, least_eigenvalue=low) * slip(1, limit_doubled=2),
        "best": slip(1 / (low + high), best_doubled=2 / (low + high), half_the_limit=0.5 / high),
        "rate": slip(
            rate, half_the_limit=1 - low / high, kappa=high / low, one_over_kappa=low / high
        ),
    }


LIMIT_BY_HAND = Value(
    id="limit-by-hand",
    title="The limit by hand",
    name="steps",
    reference=_limits,
    same=within(0.006),
    mistakes={
        **_SCALE,
        **_SPECTRUM,
        "least-eigenvalue": (
            "Your limit comes from the least eigenvalue. Which direction fails first?"
        ),
        "limit-doubled": "Your limit is 2/λ, as for the halved loss. Our factor is 1 − 2ηλ.",
        "best-doubled": "Your best step is that of the halved loss. Our factor is 1 − 2ηλ.",
        "half-the-limit": "Your best step suits the steepest direction alone. Balance the two.",
        "kappa": "Your rate is κ. The rate is the size of a factor, and is below 1.",
        "one-over-kappa": "Your rate is 1/κ. The rate is the size of a factor 1 − 2ηλ.",
    },
    hints=[
        "AᵀA/n holds 1, the mean of x (twice) and the mean of x².",
        "The two eigenvalues add up to the trace, 3.5, and multiply to the determinant.",
    ],
)


def _budgets(rng: np.random.Generator) -> Iterator[Case]:
    def budget(n: int, d: int, share_of_limit: float, shrink: float) -> dict[str, Any]:
        X = table(rng, n, d)
        step = float(f"{share_of_limit / _eigenvalues(RIGHT, X)[-1]:.4g}")
        return {"X": X, "learning_rate": step, "shrink": shrink}

    yield budget(4, 1, 0.5, 0.1)
    yield budget(12, 2, 0.8, 1e-3)
    yield (
        "the step is so near the limit that the steepest direction is slowest",
        budget(5, 1, 0.997, 0.01),
    )
    yield "the step is past the limit", budget(4, 1, 1.2, 0.1)
    yield budget(30, 3, 0.3, 0.5)
    yield budget(3, 1, 0.2, 0.8)  # so short a step that one n times as long still converges


def _steps_needed(slip: Slip, X: Matrix, step: float, shrink: float) -> Any:
    factors = 1 - 2 * step * _eigenvalues(slip, X)
    rate = slip(
        np.abs(factors).max(), flattest_only=abs(factors[0]), steepest_only=abs(factors[-1])
    )
    if rate >= 1 and "ignores-divergence" not in slip:
        return np.inf
    whole = slip(np.ceil, rounded_down=np.floor, rounded_to_nearest=np.round, not_rounded=float)
    return whole(np.log(shrink) / np.log(rate)) + slip(0, one_over=1)


STEPS_NEEDED = Function(
    id="steps-needed",
    title="How long will it take?",
    name="steps_needed",
    cases=_budgets,
    reference=_steps_needed,
    mistakes={
        **_SCALE,
        **_SPECTRUM,
        "flattest-only": (
            "You watch only the flattest direction. The steepest has a negative factor, and it is "
            "the size that counts."
        ),
        "steepest-only": (
            "You watch only the steepest direction. With a modest step the flattest is slower."
        ),
        "rounded-down": "That is one step too few: it stops just short of the goal.",
        "not-rounded": "Steps come in whole numbers. Which way must you round?",
        "ignores-divergence": "This step is past the limit, so no number of steps is enough.",
        "rounded-to-nearest": "You round to the nearest step, which may stop short of the goal.",
        "one-over": "You count one step too many.",
    },
    hints=[
        "`np.linalg.eigvalsh` gives a symmetric matrix's eigenvalues. Turn each into a factor.",
        "The rate ρ is the largest factor in size. If it is below 1, take logarithms in ρᵗ ≤ "
        "shrink, and mind that log ρ is negative.",
    ],
)


def _kappas(slip: Slip) -> Any:
    X = load_iris().X[:, : slip(3, all_columns=4)]
    axis = slip(0, no_axis=None)
    centred = X - X.mean(axis)
    versions = {
        "raw": X,
        "centred": centred,
        "min-max": (X - X.min(axis)) / np.ptp(X, axis),
        "standardised": slip(centred, not_centred=X) / X.std(axis),
    }
    spectra = {name: _eigenvalues(slip, Z) for name, Z in versions.items()}
    power = slip(1, upside_down=-1) * slip(1, squared=2)
    return {name: (values[-1] / values[0]) ** power for name, values in spectra.items()}


WHICH_SCALING = Value(
    id="which-scaling",
    title="Which half of scaling matters?",
    name="kappas",
    reference=_kappas,
    same=within(0, each=0.02),
    mistakes={
        **_SPECTRUM,
        "upside-down": "κ is the largest over the smallest.",
        "squared": "Those are the squares of κ. The eigenvalues of AᵀA/n are squares already.",
        "no-axis": (
            "One number shifts or scales the whole table. Each column needs its own: `axis=0`."
        ),
        "not-centred": "Your standardised table is divided by its spreads, but not centred.",
        "all-columns": "You use all four measurements. `flowers` has three.",
    },
    hints=[
        "Write one small function from a table to its κ, and call it four times.",
        "Add the column of ones after scaling. `np.linalg.eigvalsh` sorts from small to large.",
    ],
)


def _jump(slip: Slip, X: Matrix, y: Vector, step: float, epochs: int) -> Any:
    A = design_matrix(X)
    best = np.linalg.lstsq(A, y)[0]
    eigenvalues, Q = np.linalg.eigh(A.T @ A / len(A))
    factors = 1 - slip(2, halved_loss=1) * step * eigenvalues
    factors = slip(factors, no_signs=np.abs(factors)) ** epochs
    parts = slip(Q.T, planted=Q, way_in=Q) @ slip(-best, flipped_error=best)
    return best + slip(Q, planted=Q.T, way_back=Q.T) @ (factors * parts)


def _jumps(rng: np.random.Generator) -> Iterator[Case]:
    # The one-feature case comes late: whether the bug shows there depends on eigh's signs.
    first, *others = regressions(rng)
    for (X, y), epochs in zip([*others, first], [2, 10, 50, 200, 3], strict=True):
        yield {"X": X, "y": y, "learning_rate": 0.01, "epochs": epochs}
    X, y = others[0]
    step = round(0.9 / _eigenvalues(RIGHT, X)[-1], 3)
    yield "a factor is negative", {"X": X, "y": y, "learning_rate": step, "epochs": 3}


JUMP_BUG = Function(
    id="jump-bug",
    title="Find the bug in a shortcut",
    name="jump_ahead",
    cases=_jumps,
    reference=_jump,
    mistakes={
        "planted": (
            "Q and its transpose still have each other's places. The eigenvectors are the columns "
            "of Q."
        ),
        "way-back": "The way back from the coordinates must undo the way in.",
        "way-in": (
            "The way in is wrong. A coordinate is the error's dot product with an eigenvector."
        ),
        "halved-loss": _SCALE["halved-loss"],
        "no-signs": "You drop the factors' signs. With a long step, the error changes sides.",
        "flipped-error": "The first error is the start minus the minimiser, in that order.",
    },
    hints=[
        "The factors are right. Look at the change of coordinates.",
        "Does `np.linalg.eigh` return the eigenvectors as rows or as columns?",
    ],
)


def _slides_down_the_valley(start: Vector) -> None:
    error = start - [1, 2]
    size, steep = np.linalg.norm(error), abs(error @ [1, 2]) / 5**0.5
    if size < 1e-6:
        raise Wrong("That is the minimiser itself.", "already-there")
    if steep > 1e-6 * size:
        shares = {
            "rounded": steep / size,
            "steep-direction": abs(error @ [2, -1]) / size,
            "forgot-the-minimiser": abs(start @ [1, 2]) / np.linalg.norm(start),
        }
        finding = f"From there the error has a part of size {steep:.3g} that doubles each step."
        raise Wrong(finding, next((name for name in shares if shares[name] < 0.01), "both-parts"))


LUCKY_START = Example(
    id="lucky-start",
    title="Past the limit, and converging",
    name="lucky_start",
    like=np.zeros(2),
    test=_slides_down_the_valley,
    mistakes={
        "already-there": "Find a start from which descent has somewhere to go.",
        "steep-direction": "Your error lies along an eigenvector, but it is the one that blows up.",
        "forgot-the-minimiser": (
            "That is the right direction. But it is the error, the start minus the minimiser, "
            "that must point along it."
        ),
        "rounded": (
            "You are very near. Any part at all in the bad direction grows, so do not round."
        ),
        "both-parts": "Your error has a part along each eigenvector. One of them must be missing.",
    },
    hints=[
        "Each eigen-direction of AᵀA/n has its own factor 1 − 2ηλ. Are both too large?",
        "Zero times any factor is zero. Choose a start whose error has nothing in the bad "
        "direction.",
    ],
)

SAFE_STEP = Exercise(
    id="safe-step",
    title="A step that is always safe",
    hints=[
        "Write AᵀA/n in blocks. What does centring do to its first row and column?",
        "The eigenvalues of the lower block are not negative, and add up to its trace.",
    ],
)

SCALING_GUESS = Prediction(
    id="guess-scaling",
    name="scaling_guess",
    experiment="which-scaling",
    outcome=("centring, which gives κ = 62 where min-max scaling gives 369."),
)

EXERCISES = [
    LIMIT_BY_HAND,
    STEPS_NEEDED,
    SCALING_GUESS,
    WHICH_SCALING,
    JUMP_BUG,
    LUCKY_START,
    SAFE_STEP,
]

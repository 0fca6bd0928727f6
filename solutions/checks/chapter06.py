"""When the inverse fails."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sumsq.base.arrays import Matrix, Vector
from sumsq.practice.answers import within
from sumsq.practice.exercise import NUMPY_ALONE, Case, Example, Exercise, Function, Value
from sumsq.practice.slips import Slip
from sumsq.practice.verdict import Wrong
from sumsq.regression.descent import design_matrix

from .problems import (
    table,
)


def _conditions(slip: Slip) -> Any:
    low, high = slip((4, 144), entries=(70, 74))
    ratio = slip(high / low, largest_only=high, upside_down=low / high)
    of_a = slip(ratio**0.5, no_root=ratio, both_of_gram=ratio)
    both = [
        of_a,
        slip(ratio, no_root=ratio**2, both_of_a=of_a, doubled=2 * of_a, squared_twice=ratio**2),
    ]
    return slip(both, swapped=both[::-1])


CONDITION_BY_HAND = Value(
    id="condition-by-hand",
    title="A condition number by hand",
    name="conditions",
    reference=_conditions,
    same=within(0.005),
    mistakes={
        "no-root": (
            "You use the eigenvalues of AᵀA as the singular values of A. They are their squares."
        ),
        "largest-only": "Those are the greatest stretches. Divide by the least.",
        "upside-down": "A condition number is never less than 1.",
        "swapped": "That of A goes first.",
        "both-of-gram": "A stretches once, and AᵀA twice.",
        "both-of-a": "You give that of A twice. A stretches once, and AᵀA twice over.",
        "doubled": "Stretching twice multiplies the two stretches. It does not add them.",
        "squared-twice": "The singular values of AᵀA are its eigenvalues, and not their squares.",
        "entries": "You use the entries of AᵀA in place of its eigenvalues.",
    },
    hints=[
        "The entries of AᵀA are the dot products of the columns with themselves and each other.",
        "A matrix with rows (a, b) and (b, a) has the eigenvectors (1, 1) and (1, −1). Multiply "
        "by each to find its eigenvalue.",
    ],
)


def _fits_from_afar(theta: Vector) -> None:
    error = theta - 1
    residual = np.linalg.norm(np.array([[1, 1], [1, 1.001]]) @ error)
    distance = np.linalg.norm(error)
    finding = f"Your residual has length {residual:.4g}, at a distance of {distance:.4g}."
    # The allowance lets an answer that is exactly on a limit pass, however it rounds.
    if distance < 10 - 1e-9:
        raise Wrong(finding, "too-near")
    if residual > 0.01 + 1e-9:
        if abs(theta.sum()) < 0.1:
            raise Wrong(finding, "from-the-origin")
        raise Wrong(finding, "too-far" if residual < distance / 1000 else "stretched-direction")


SMALL_RESIDUAL = Example(
    id="small-residual",
    title="A small residual, and the wrong weights",
    name="impostor",
    like=np.zeros(2),
    test=_fits_from_afar,
    mistakes={
        "too-near": "Go further from (1, 1). The distance must be at least 10.",
        "too-far": "The direction is good, but even it is stretched a little.",
        "stretched-direction": (
            "A notices a move in that direction. Which move do its two columns nearly cancel?"
        ),
        "from-the-origin": "That is a good move to make, but make it from (1, 1).",
    },
    hints=[
        "Write θ = (1, 1) + v. The residual is then Av, so you want a long v that A shrinks.",
        "The columns are nearly equal. Add some amount to one weight, take it from the other, and "
        "see how large the amount may be.",
    ],
)


def _readings(rng: np.random.Generator) -> Iterator[Case]:
    clocks = (0, 5, 1, 2), (1.7e9, 4, 1, 9), (3e6, 8, 1, 4e9), (-4e10, 8, 9, 2e5), (2e12, 8, 50, 9)
    # Those far from zero have exact means. This one's is rounded, so y needs centring too.
    two_clocks = 1.7e9, 7, 1, 1.7e9
    for start, n, gap, level in *clocks, two_clocks:
        ticks = np.cumsum(rng.integers(1, 4, n))
        y = gap * (level + 0.7 * ticks + rng.normal(0, 0.5, n))
        case = {"x": float(start) + gap * ticks, "y": y.round(1)}
        yield ("the readings lie far from zero, where digits cancel", case) if start else case


def _slope(slip: Slip, x: Vector, y: Vector) -> Any:
    def expanded(u: Vector, v: Vector) -> Any:
        return np.sum(u * v) - len(u) * u.mean() * v.mean()

    dx = x - slip(x.mean(), through_the_origin=x[0], through_the_first=x[0])
    dy = y - slip(y.mean(), y_not_centred=0, through_the_origin=0, through_the_first=y[0])
    top = slip(dx @ dy, planted=expanded(x, y), top_not_mended=expanded(x, y))
    bottom = slip(
        dx @ dx, planted=expanded(x, x), bottom_not_mended=expanded(x, x), spread_of_y=dy @ dy
    )
    factor = slip(1, mixed_divisors=len(x) / (len(x) - 1), standardised_slope=x.std())
    return slip(factor * top / bottom, cut_off=np.linalg.lstsq(design_matrix(x), y)[0][1])


CLOCK_BUG = Function(
    id="clock-bug",
    title="Find the bug in a correct formula",
    name="slope",
    cases=_readings,
    reference=_slope,
    same=within(relative=1e-4),
    integers=0,  # the task promises floats
    mistakes={
        "planted": (
            "You still subtract two huge sums that are nearly equal, and rounding has already "
            "taken their difference."
        ),
        "top-not-mended": "Half mended: `top` is still a small difference of two huge numbers.",
        "bottom-not-mended": (
            "Half mended: `bottom` is still a small difference of two huge numbers."
        ),
        "y-not-centred": (
            "The mean of x is rounded, so the centred x do not quite add up to zero. What does a "
            "huge y do to that small error?"
        ),
        "cut-off": (
            "A better solver is not enough. To `lstsq`, such an x is a multiple of the column of "
            "ones, and it drops the direction that tells them apart. Change x first."
        ),
        "standardised-slope": (
            "That is the slope for each standard deviation of x. Return it to the units of x."
        ),
        "through-the-origin": (
            "Counting from the first reading saves the digits, but the mean of x is still not 0, "
            "so the terms with the means are still needed."
        ),
        "mixed-divisors": "`np.cov` divides by n − 1, and `np.var` by n.",
        "through-the-first": (
            "Your line is forced through the first reading, and not through the means."
        ),
        "spread-of-y": "You divide by the spread of y. The slope divides by that of x.",
    },
    hints=[
        "Print the two terms of `bottom` for the clock's x. How many of their digits agree?",
        "Moving every x, or every y, by the same amount leaves the slope alone. Which moves leave "
        "nothing large to cancel?",
    ],
)


def _thermometers(slip: Slip) -> Any:
    if "intercept-in-norm" in slip:
        return np.linalg.pinv(np.array([[1, 0, 32], [0, 1, 1.8]])) @ [30, 2.12]
    shares = slip(
        [1, 1.8],
        equal_weights=[1, 1],
        equal_shares=[1.8, 1],
        dropped_column=[1, 0],
        fahrenheit_only=[0, 1],
    )
    w = 2.12 * np.array(shares) / np.dot(shares, [1, 1.8])
    b = 30 - 32 * slip(w[1], old_intercept=0, offset_added=-w[1], wrong_weight=w[0], whole_offset=1)
    return [b, *slip(w, swapped=w[::-1])]


TWO_THERMOMETERS = Value(
    id="two-thermometers",
    title="Two thermometers",
    name="shortest",
    reference=_thermometers,
    same=within(0.005),
    mistakes={
        "old-intercept": "F is 32 when C is 0, and the intercept must allow for it.",
        "equal-weights": (
            "That fits, but equal weights are shortest only for equal columns. A unit of weight "
            "buys more slope on F than on C."
        ),
        "equal-shares": (
            "That fits, with half of the slope from each column. The column with the larger "
            "numbers supplies slope more cheaply."
        ),
        "dropped-column": (
            "That fits, but sharing the work between the columns makes the weights shorter."
        ),
        "fahrenheit-only": (
            "That fits, and F is the better column. But a small weight on C costs almost nothing "
            "once it is squared."
        ),
        "intercept-in-norm": (
            "You count the intercept in the length, as `lstsq` and `pinv` do. Here it goes free."
        ),
        "offset-added": "F brings 32w₂ to the constant, so b must give that up. Mind the sign.",
        "wrong-weight": "The 32 comes with F, and so with the second weight.",
        "whole-offset": "The 32 in F is multiplied by its weight.",
        "swapped": "The weights have changed places. That of Celsius goes first.",
    },
    hints=[
        "Put F = 32 + 1.8C into the model. Matching the slope gives one equation in the two "
        "weights, and matching the constant gives b.",
        "That equation is a line in the plane of the weights. Its point nearest to the origin is "
        "a multiple of the line's normal vector, (1, 1.8).",
    ],
)


def _matrices(rng: np.random.Generator) -> Iterator[Case]:
    yield {"A": np.array([[3.0, 2], [4, 11]])}
    for n, p in (3, 1), (4, 3), (9, 5):
        yield {"A": table(rng, n, p)}
    for p in 3, 4:
        yield "the columns are nearly parallel", {"A": np.vstack([np.ones(p), 1e-8 * np.eye(p)])}


def _qr(slip: Slip, A: Matrix) -> Any:
    Q, R = np.zeros(A.shape), np.zeros((A.shape[1], A.shape[1]))
    for j, column in enumerate(A.T):
        rest = column
        for i in range(slip(0, previous_column_only=max(j - 1, 0)), j):
            R[i, j] = Q[:, i] @ slip(rest, classical=column)
            rest = rest - R[i, j] * Q[:, i]
        R[j, j] = np.linalg.norm(slip(rest, length_too_soon=column))
        Q[:, j] = rest / R[j, j]
    lengths = np.diag(R)
    Q, R = slip(
        (Q, R), unnormalised=(Q * lengths, R / lengths[:, None]), negative_diagonal=np.linalg.qr(A)
    )
    R = slip(R, transposed_r=R.T, empty_triangle=np.diag(lengths))
    return slip((Q, R), r_first=(R, Q))


GRAM_SCHMIDT = Function(
    id="gram-schmidt",
    title="QR from scratch",
    name="qr_factors",
    cases=_matrices,
    reference=_qr,
    same=within(2e-4),
    barred=[*NUMPY_ALONE, "qr"],
    integers=0,  # the task promises floats
    parts=["Q", "R"],
    mistakes={
        "classical": (
            "You measure every part on the original column. That is right on paper, but rounding "
            "leaves the columns of Q far from perpendicular. What else could you measure it on?"
        ),
        "previous-column-only": (
            "You remove the part along the previous column only. All the earlier ones count."
        ),
        "negative-diagonal": (
            "Those are valid factors, but R has a negative entry on its diagonal. Here that entry "
            "is a length."
        ),
        "unnormalised": "Q's columns are perpendicular, but not of length 1.",
        "transposed-r": (
            "Your R is lower triangular. Column j of R holds the recipe for column j of A."
        ),
        "empty-triangle": "R holds only the lengths. Record each part that you remove as well.",
        "length-too-soon": (
            "You take the length of the whole column, and not of what is left of it."
        ),
        "r-first": "Q goes first, and then R.",
    },
    hints=[
        "The part of v along a unit vector q is `(q @ v) * q`. The number `q @ v` goes into R.",
        "For column j, start v as a copy of it. Loop over i < j to fill `R[i, j]` and shorten v. "
        "Then `R[j, j]` is the length of v, and `Q[:, j]` is v over that length.",
        "For the nearly parallel columns, take each dot product with v as it now stands, not with "
        "the column of A. Each removal then also clears up the rounding of those before it.",
    ],
)

EXTRA_COLUMN = Exercise(
    id="extra-column",
    title="A new column never improves the conditioning",
    hints=[
        "The greatest and least stretch are a maximum and a minimum over unit vectors. Which "
        "vectors make the larger matrix act like the smaller?",
        "For the second part, let Ac be the projection of z. Try the vector (−c, 1) for the least "
        "stretch, and (0, 1) for the greatest.",
    ],
)

EXERCISES = [
    CONDITION_BY_HAND,
    SMALL_RESIDUAL,
    CLOCK_BUG,
    TWO_THERMOMETERS,
    GRAM_SCHMIDT,
    EXTRA_COLUMN,
]

"""Principal components."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from sumsq.base.arrays import Matrix, Vector
from sumsq.practice.answers import close, within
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

from .problems import table


def _closest_line(slip: Slip) -> Any:
    X = np.array([[14, 22], [6, 18], [9, 22], [11, 18]])
    X = X - slip(X.mean(axis=0), uncentred=0)
    squares, V = np.linalg.eigh(X.T @ X)
    squares = slip(squares, singular_values=squares**0.5) / slip(1, over_n=4, over_n_less_one=3)
    best = slip(1, smaller_eigenvalue=0)
    slope = V[1, best] / V[0, best]
    slope = slip(slope, upside_down=1 / slope, regression=X[:, 0] @ X[:, 1] / (X[:, 0] @ X[:, 0]))
    share = squares[best] / squares.sum()
    share = slip(share, share_lost=1 - share, percentage=100 * share)
    return [slope, squares[slip(1 - best, spread_kept=best)], share]


CLOSEST_LINE = Value(
    id="closest-line",
    title="The closest line by hand",
    name="closest_line",
    reference=_closest_line,
    same=within(0.006),
    mistakes={
        "uncentred": "That is the closest line through the origin. Subtract the mean first.",
        "smaller-eigenvalue": "That is the worst line through the mean. Take the other direction.",
        "regression": "That slope makes the vertical errors small. Ours are perpendicular.",
        "upside-down": "The slope is the direction's second entry over its first.",
        "singular-values": "You use singular values. Errors and shares come from their squares.",
        "over-n": "Your error is a mean over the rows. The reconstruction error is a sum.",
        "over-n-less-one": "Your error is divided by n − 1. The reconstruction error is a sum.",
        "spread-kept": "The second number is the spread along the line. The error is what is left.",
        "share-lost": "The last number is the share that is lost. Give the share that is kept.",
        "percentage": "Give the share as a number between 0 and 1.",
    },
    hints=[
        "Subtract the mean, (10, 20), and form the 2 × 2 matrix of sums of squares and products.",
        "Its eigenvalues add up to its trace, and multiply to its determinant. For the larger, λ, "
        "find the t that makes (1, t) an eigenvector.",
    ],
)


def _tables(rng: np.random.Generator) -> Iterator[Case]:
    for n, rows, d, m in (4, 2, 3, 1), (6, 3, 3, 2), (5, 2, 2, 1), (20, 5, 5, 3):
        yield {"train": table(rng, n, d), "new": table(rng, rows, d), "m": m}
    yield "there is one new row", {"train": table(rng, 5, 3), "new": table(rng, 1, 3), "m": 1}
    wide = {"train": table(rng, 4, 6), "new": table(rng, 2, 6), "m": 2}
    yield "there are more features than training rows", wide


def _nearest_on_flat(slip: Slip, train: Matrix, new: Matrix, m: int) -> Any:
    mean = train.mean(axis=0)
    rows = slip(train - mean, uncentred=train, from_new=new - new.mean(axis=0))
    Vt = np.linalg.svd(rows)[2]
    Q = slip(Vt[:m].T, planted=Vt[:, :m], smallest=Vt[-m:].T, one_direction=Vt[[m - 1]].T)
    mean = slip(mean, own_mean=new.mean(axis=0))
    scores = (new - slip(mean, new_not_centred=0)) @ Q
    return slip(mean, mean_not_restored=0) + scores @ Q.T


DIRECTIONS_BUG = Function(
    id="directions-bug",
    title="Find the bug in a projection",
    name="nearest_on_flat",
    cases=_tables,
    reference=_nearest_on_flat,
    barred=NUMPY_ALONE,
    mistakes={
        "planted": (
            "You still take columns of the matrix that `svd` returns last. That is Vᵀ, so the "
            "directions are its rows."
        ),
        "smallest": (
            "You keep the directions of least variance. `svd` puts the largest first, and `eigh` "
            "puts it last."
        ),
        "one-direction": "You keep direction m alone. Keep all of the first m.",
        "uncentred": "The directions come from rows that were not centred.",
        "from-new": "The directions come from the new rows. The training rows define the flat.",
        "own-mean": "Your flat passes through the new rows' mean. Use the training rows' mean.",
        "new-not-centred": "The new rows are projected without subtracting the mean first.",
        "mean-not-restored": "The result is still centred. Add the mean back.",
    },
    hints=[
        "Test it on training rows that lie exactly on a line in three dimensions, with m = 1. "
        "They should come back unchanged.",
        "In X = USVᵀ the directions are the columns of V. What does `np.linalg.svd` return?",
    ],
)


def _hides_the_groups(rows: Matrix) -> None:
    U, s, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    if s[1] <= 1e-12 * np.abs(rows).max():
        raise Wrong("Your rows all lie on one line.", "one-line-only")
    if (share := s[0] ** 2 / (s @ s)) <= 0.9:
        raise Wrong(f"The first component keeps {share:.1%} of the variance.", "small-share")
    first, second = U[:3], U[3:]
    gaps = np.maximum(first.min(0) - second.max(0), second.min(0) - first.max(0))
    if gaps[0] > 1e-9:
        raise Wrong("A threshold on the first component separates your groups.", "first-separates")
    if gaps[1] <= 1e-9:
        raise Wrong("No threshold on the second component separates your groups.", "still-mixed")


HIDDEN_GROUPS = Example(
    id="hidden-groups",
    title="Hide two groups",
    name="two_groups",
    like=np.zeros((6, 2)),
    test=_hides_the_groups,
    mistakes={
        "one-line-only": "The second component is then 0 for every row, and can separate nothing.",
        "small-share": "It must keep more than 90%. Stretch the cloud in one direction.",
        "first-separates": (
            "The gap between the groups is part of the largest spread. Make something else vary "
            "more."
        ),
        "still-mixed": "The groups should differ across the cloud. The first three rows are one.",
    },
    hints=[
        "The first direction follows the largest spread, whether it is between groups or inside "
        "them.",
        "Think of cars in two lanes of a long, straight road.",
    ],
)

NOISE_GUESS = Prediction(
    id="noise-guess",
    name="noise_guess",
    outcome="the plane keeps 16% of its own rows' variance, and 1% of the fresh rows'.",
    experiment="noise-components",
)


@cache
def _noise(centred: bool) -> tuple[Matrix, Matrix, Matrix]:
    """Return the notebook's two tables, less the first one's mean, and the first's directions."""
    rng = np.random.default_rng(0)
    few, fresh = rng.normal(size=(20, 200)), rng.normal(size=(500, 200))
    mean = few.mean(axis=0) * centred
    return few - mean, fresh - mean, np.linalg.svd(few - mean, full_matrices=False)[2]


@cache
def _refitted_share() -> Any:
    fresh = _noise(centred=False)[1]
    squares = np.linalg.eigvalsh(np.cov(fresh.T))
    return squares[-2:].sum() / squares.sum()


def _noise_shares(slip: Slip) -> Any:
    few, fresh, Vt = _noise("uncentred" not in slip)
    Q = Vt[: slip(2, one_component=1)].T
    own, other = (np.sum((rows @ Q) ** 2) / np.sum(rows**2) for rows in (few, fresh))
    if "singular-values" in slip:
        s = np.linalg.norm(few @ Vt.T, axis=0)
        own = s[:2].sum() / s.sum()
    shares = np.array([own, _refitted_share() if "refitted" in slip else other])
    return slip(100, fractions=1) * slip(shares, share_lost=1 - shares)


NOISE_COMPONENTS = Value(
    id="noise-components",
    title="Components of pure noise",
    name="noise_shares",
    reference=_noise_shares,
    same=within(0.06),
    mistakes={
        "refitted": "You fit a new plane to the fresh rows. Try the old plane on them.",
        "uncentred": "Subtract the mean of `few_rows`. It is near 0, but it is not 0.",
        "singular-values": "You add singular values. Shares of variance come from their squares.",
        "one-component": "Those are the shares of the first component. A plane has two.",
        "share-lost": "Those are the shares that are lost. Give those that are kept.",
        "fractions": "Those are fractions. Enter 12.3 for 12.3%.",
    },
    hints=[
        "Take the mean and the two directions from `few_rows`, once, and use them for both tables.",
        "With that mean subtracted, the share is the sum of the squared scores over the sum of "
        "the squared entries.",
    ],
)


def _starts(rng: np.random.Generator) -> Iterator[Case]:
    for n, d, steps in (4, 2, 1), (5, 3, 2), (3, 3, 3), (20, 5, 6):
        yield {"X": table(rng, n, d), "start": np.arange(1.0, d + 1), "steps": steps}
    start = np.array([3.0, -4.0])
    yield "there are no steps", {"X": table(rng, 4, 2), "start": start, "steps": 0}
    long = {"X": (1000 * table(rng, 4, 2)).round(), "start": start, "steps": 80}
    yield "the numbers are large and the steps are many", long
    wide = {"X": table(rng, 4, 300), "start": np.ones(300), "steps": 3}
    yield "there are far more features than rows", wide


def _power_method(slip: Slip, X: Matrix, start: Vector, steps: int) -> Any:
    X = X - slip(X.mean(axis=0), uncentred=0, row_means=X.mean(axis=1)[:, None], one_mean=X.mean())
    v = start / slip(np.linalg.norm(start), start_not_scaled=1)
    for _ in range(slip(steps, one_short=steps - 1)):
        v = X.T @ (X @ v)
        v = v / slip(np.linalg.norm(v), scaled_at_the_end=1)
    if "scaled-at-the-end" in slip:
        v = v / np.linalg.norm(v)
    kept = np.sum((X @ v) ** 2)
    share = kept / slip(np.sum(X**2), no_total=1, variance=len(X), mixed_divisors=X.var(0).sum())
    return v, slip(share, lengths=share**0.5)


def _same_line(answer: Any, expected: Any) -> bool:
    v, share = answer
    return close((v, share), expected) or close((-v, share), expected)


POWER_METHOD = Function(
    id="power-method",
    title="The first direction, by multiplying",
    name="power_method",
    cases=_starts,
    reference=_power_method,
    same=_same_line,
    large=lambda rng: {"X": rng.normal(size=(4, 500)), "start": np.ones(500), "steps": 1},
    barred=NUMPY_ALONE,
    parts=["the direction", "the share"],
    mistakes={
        "uncentred": "`X` is not centred, so your direction leans towards its mean.",
        "row-means": "You subtract each row's own mean. Centre the columns: `axis=0`.",
        "one-mean": "You subtract one mean from the whole table. Each column has its own.",
        "one-short": "You take one step too few.",
        "start-not-scaled": "With no steps, `start` comes back as it is. It needs length 1 too.",
        "scaled-at-the-end": "The vector overflows before you scale it. Scale it at every step.",
        "no-total": "The second part is the spread that is kept. Divide it by the total spread.",
        "variance": "The second part is the variance along the direction. Give its share.",
        "mixed-divisors": "The share divides a sum of squares by variances, which are means.",
        "lengths": "The share is a ratio of lengths. It should be one of squared lengths.",
    },
    hints=[
        "Brackets decide the cost. With C for the centred table, `C.T @ (C @ v)` forms only "
        "vectors.",
        "The scores along a unit vector v are `C @ v`. Compare their sum of squares with that of "
        "all the entries of C.",
    ],
)


def _gapped(rng: np.random.Generator) -> Iterator[Case]:
    def problem(n: int, d: int, m: int, rounds: int, gap: float = -99) -> dict[str, Any]:
        known = np.add.outer(np.arange(n), 2 * np.arange(d)) % 7 != 0
        X = np.where(known, table(rng, n, d) + np.arange(n)[:, None], gap)
        return {"X": X, "known": known, "m": m, "rounds": rounds}

    yield problem(4, 3, 1, 1)
    yield problem(6, 3, 1, 3)
    yield problem(12, 4, 2, 5)
    yield "there are no rounds", problem(4, 3, 1, 0)
    yield "the gaps hold NaN", problem(5, 3, 1, 2, np.nan)
    yield "there are more features than rows", problem(4, 6, 2, 2)
    whole = {"X": table(rng, 4, 2), "known": np.full((4, 2), True), "m": 1, "rounds": 2}
    yield "there are no gaps", whole


def _fill_gaps(slip: Slip, X: Matrix, known: Any, m: int, rounds: int) -> Any:
    zeroed = np.where(known, X, 0)
    start = slip(
        zeroed.sum(axis=0) / known.sum(axis=0),
        zero_start=0,
        gaps_counted=zeroed.mean(axis=0),
        one_mean=X[known].mean(),
        gaps_read=np.nanmean(X, axis=0),
    )
    filled = np.where(known, X, start)
    for _ in range(slip(rounds, one_round=min(rounds, 1))):
        mean = slip(filled.mean(axis=0), uncentred=0, old_mean=start)
        Q = np.linalg.svd(filled - mean)[2][:m].T
        rebuilt = slip(mean, mean_not_restored=0) + (filled - mean) @ Q @ Q.T
        filled = slip(np.where(known, X, rebuilt), known_replaced=rebuilt)
    return filled


FILL_GAPS = Function(
    id="fill-gaps",
    title="Fill the gaps in a table",
    name="fill_gaps",
    cases=_gapped,
    reference=_fill_gaps,
    barred=NUMPY_ALONE,
    mistakes={
        "zero-start": "The gaps start at 0. Start each at the mean of its column's known entries.",
        "gaps-counted": "Your first means divide by all the rows. Count only the known entries.",
        "one-mean": "The gaps start at the mean of the whole table. Each column has its own.",
        "gaps-read": "Your first means take in what the gaps hold. Only `known` says what counts.",
        "one-round": "Only one round has any effect. Each should begin from the last one's table.",
        "uncentred": "Your flat passes through the origin. Centre the table in each round.",
        "old-mean": "You keep the first means. They change as the gaps do.",
        "mean-not-restored": "The gaps are filled with centred values. Add the mean back.",
        "known-replaced": "The known entries are rebuilt too. They are data, and must stay.",
    },
    hints=[
        "`np.where(known, X, other)` makes a new table, with the known entries of `X` and the "
        "rest from `other`. It serves for the start and for every round.",
        "`X.mean(axis=0, where=known)` averages the known entries. In a round, the directions are "
        "the first m rows of the last array that `np.linalg.svd` returns for the centred table.",
    ],
)

BETWEEN_THE_SLOPES = Exercise(
    id="between-the-slopes",
    title="Between the two regression lines",
    hints=[
        "Write out the two equations that make (1, t) an eigenvector for the larger eigenvalue λ. "
        "Solve each for t.",
        "The eigenvalues add up to a + c, and neither is negative. What does that say about λ − a "
        "and λ − c?",
    ],
)

EXERCISES = [
    CLOSEST_LINE,
    DIRECTIONS_BUG,
    HIDDEN_GROUPS,
    NOISE_GUESS,
    NOISE_COMPONENTS,
    POWER_METHOD,
    FILL_GAPS,
    BETWEEN_THE_SLOPES,
]

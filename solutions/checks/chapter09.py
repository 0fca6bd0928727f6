"""Ridge and lasso."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from sumsq.base.arrays import Matrix, Vector
from sumsq.practice.answers import within
from sumsq.practice.exercise import NUMPY_ALONE, Case, Example, Exercise, Function, Value
from sumsq.practice.slips import Slip
from sumsq.practice.verdict import Wrong

from .problems import (
    LAYOUT,
    laid_out,
    regressions,
    table,
)

# The mistakes that `_soft` makes.
_THRESHOLD = {
    "hard-threshold": "You zero the weak weights, but the others should move towards zero too.",
    "past-zero": "The pull towards zero carries a weak weight past it. It should stop there.",
    "no-negative-weights": "Your weights are never negative. Soft thresholding has three cases.",
    "lost-sign": "The thresholded weights lose their signs.",
    "half-threshold": "Your threshold is α/2. The half in the loss cancels the derivative's 2.",
    "double-threshold": "Your threshold is 2α. The half in the loss cancels the derivative's 2.",
}


def _soft(slip: Slip, z: float, alpha: float) -> Any:
    alpha *= slip(1, half_threshold=0.5, double_threshold=2)
    moved = z - min(max(z, -alpha), alpha)
    return slip(
        moved,
        hard_threshold=z * (abs(z) > alpha),
        past_zero=z - math.copysign(alpha, z),
        no_negative_weights=max(moved, 0),
        lost_sign=abs(moved),
        always_subtracts=(z - alpha) * (abs(z) > alpha),
    )


def _shrunk(slip: Slip) -> Any:
    z = np.array([3, -1, 0.4])
    ridge = z * slip(
        20 / 25, ridge_without_n=1 / 6, part_removed=5 / 25, lost_n=1 / 25, ridge_doubled=20 / 30
    )
    lasso = [_soft(slip, one, slip(0.5, lasso_over_n=0.5 / 20, lasso_times_n=10)) for one in z]
    return slip({"ridge": ridge, "lasso": lasso}, swapped={"ridge": lasso, "lasso": ridge})


SHRINK_BY_HAND = Value(
    id="shrink-by-hand",
    title="Both penalties by hand",
    name="shrunk",
    reference=_shrunk,
    same=within(0.005),
    mistakes={
        "ridge-without-n": "For ridge, what is the sum of squares of a standardised column?",
        "always-subtracts": "The lasso moves a negative weight towards zero too.",
        "lasso-over-n": "The lasso's loss is already divided by n, so its α is not.",
        **_THRESHOLD,
        "part-removed": (
            "For ridge you give the part that is taken away, and not the part that is kept."
        ),
        "lost-n": "For ridge, Xᵀy is n times the least-squares weights.",
        "ridge-doubled": "Your ridge penalty is doubled. Both terms of the derivative have a 2.",
        "lasso-times-n": "Your lasso threshold is nα. Its loss is already divided by n.",
        "swapped": "Ridge and the lasso have changed places.",
    },
    hints=[
        "With uncorrelated columns, each weight is a problem of its own. Call its least-squares "
        "value z. Up to a constant, its share of the sum of squares is n(w − z)².",
        "Ridge minimises n(w − z)² + αw². The lasso minimises (w − z)²/2 + α|w|: try w > 0, w < 0 "
        "and w = 0 in turn.",
    ],
)


def _penalised_problems(rng: np.random.Generator) -> Iterator[Case]:
    for (X, y), alpha in zip(regressions(rng), [2.0, 0.5, 3.0, 0.0, 20.0], strict=True):
        yield {"X": X, "y": y, "alpha": alpha}


def _scaled_ridge(slip: Slip, X: Matrix, y: Vector, alpha: float) -> Any:
    mean = X.mean(axis=0)
    spread = slip(X.std(axis=0, ddof=slip(0, sample_deviation=1)), not_standardised=1)
    Z = (X - mean) / spread
    v = np.linalg.solve(Z.T @ Z + alpha * np.eye(X.shape[1]), Z.T @ y)
    w = slip(v / spread, multiplies=v * spread, scaled_weights=v)
    used = slip(
        w, planted=v, mean_intercept=0 * w, added_means=-w, multiplies_in_intercept=v * spread
    )
    return np.r_[y.mean() - mean @ used, w]


UNITS_BUG = Function(
    id="units-bug",
    title="Find the bug on the way back",
    name="scaled_ridge",
    cases=_penalised_problems,
    reference=_scaled_ridge,
    parts=["the intercept", "the weights"],
    mistakes={
        "planted": (
            "The intercept still multiplies the raw means by the standardised weights, which are "
            "in other units."
        ),
        "mean-intercept": (
            "The mean of y is the intercept for centred features. The caller's are not centred."
        ),
        "multiplies": (
            "You multiply by the spread. A feature with larger numbers needs a smaller weight."
        ),
        "scaled-weights": (
            "Those weights belong to the standardised features. The caller has the raw ones."
        ),
        "not-standardised": (
            "That is ridge on the raw features, whose penalty depends on their units."
        ),
        "added-means": "The fit should pass through the point of means. Mind the intercept's sign.",
        "multiplies-in-intercept": (
            "Your intercept multiplies by the spread, where the weights divide."
        ),
        "sample-deviation": "Your spread divides by n − 1, which changes the penalty. Keep the n.",
    },
    hints=[
        "At the mean of the rows, the model should predict the mean of y. Does it?",
        "Put z = (x − mean)/spread into ȳ + zᵀv, and gather the terms that do not contain x.",
    ],
)


def _a_weight_grows(rows: Matrix) -> None:
    X, y = rows[:, :2] - rows[:, :2].mean(axis=0), rows[:, 2] - rows[:, 2].mean()
    if np.linalg.matrix_rank(X, tol=1e-7 * np.abs(rows[:, :2]).max()) < 2:
        raise Wrong("Least squares has no single answer on your table.", "dependent-columns")
    plain = np.linalg.lstsq(X, y)[0]
    ridge = np.linalg.lstsq(np.vstack([X, np.eye(2)]), np.r_[y, 0, 0])[0]
    if (growth := np.max(np.abs(ridge) - np.abs(plain))) < 0.1 - 1e-9:
        a, b, c, d = np.round([*plain, *ridge], 3) + 0.0
        finding = f"The weights are ({a:g}, {b:g}) by least squares, and ({c:g}, {d:g}) by ridge."
        if abs(X[:, 0] @ X[:, 1]) <= 1e-9 * np.sum(X**2):
            raise Wrong(finding, "uncorrelated")
        raise Wrong(finding, "small-growth" if growth > 1e-6 else "no-growth")


GROWING_WEIGHT = Example(
    id="growing-weight",
    title="A weight that ridge makes larger",
    name="growing_rows",
    like=np.zeros((4, 3)),
    test=_a_weight_grows,
    mistakes={
        "dependent-columns": (
            "Once centred, one feature is a multiple of the other. Let them differ a little."
        ),
        "uncorrelated": (
            "Your features are uncorrelated. Each weight then shrinks alone, as the claim says."
        ),
        "no-growth": (
            "Neither grows by 0.1. Ridge likes to share the work between similar features, so let "
            "least squares share it very unequally."
        ),
        "small-growth": "One weight does grow, but by less than 0.1. What would a larger y do?",
    },
    hints=[
        "The easiest weight to enlarge is one that least squares sets to zero.",
        "Let y be a multiple of the first feature, and the second feature nearly a copy of the "
        "first. If the growth is too small, enlarge y.",
    ],
)


def _budgets(rng: np.random.Generator) -> Iterator[Case]:
    yield {"X": table(rng, 4, 1), "count": 0.25}
    yield {"X": table(rng, 5, 2), "count": 1.5}
    yield "α is large", {"X": 100 * table(rng, 9, 4), "count": 1.2}
    yield "α is tiny, and d exceeds n", {"X": 0.01 * table(rng, 4, 6), "count": 2.5}


def _alpha_for(slip: Slip, X: Matrix, count: float) -> Any:
    Z = X - slip(X.mean(axis=0), uncentred=0, no_axis=X.mean())
    singular = np.linalg.svd(Z / slip(1, standardised=X.std(axis=0)), compute_uv=False)
    values = singular ** slip(2, unsquared=1, squared_twice=4) / slip(1, over_n=len(X))
    low, high = 1e-8, 1e8
    for _ in range(30):
        alpha = (low * high) ** 0.5
        too_many = slip(np.sum, mean_share=np.mean)(values / (values + alpha)) > count
        low, high = (alpha, high) if too_many != ("wrong-half" in slip) else (low, alpha)
    return alpha


EFFECTIVE_COUNT = Function(
    id="effective-count",
    title="A penalty worth so many features",
    name="alpha_for",
    cases=_budgets,
    reference=_alpha_for,
    same=within(0, each=0.011),
    mistakes={
        "uncentred": (
            "You use the singular values of X as it came. The free intercept removes its means."
        ),
        "unsquared": "Your factors are s/(s + α). The singular values need squaring.",
        "squared-twice": "The eigenvalues of XᵀX are already the squares of the singular values.",
        "over-n": "Your α is n times too small. Ridge works with XᵀX, and not with XᵀX/n.",
        "wrong-half": "Your search runs to one end. If the sum is too large, must α rise or fall?",
        "standardised": "You divide the columns by their spreads. Here they are only centred.",
        "no-axis": "You subtract one mean from the whole table. Each column has its own.",
        "mean-share": "You average the shares. Add them up.",
    },
    hints=[
        "Compute the singular values once. As α grows, does the sum rise or fall?",
        "Keep one α that is too small and one that is too large. Try a value between them, and "
        "let it replace one of the two. That is bisection.",
        "The range spans many powers of ten, so try the geometric mean `np.sqrt(low * high)`. "
        "Fifty rounds are plenty.",
    ],
)


def _net_problems(rng: np.random.Generator) -> Iterator[Case]:
    penalties = [(0.5, 2.0), (0.8, 1.5), (0.3, 3.0), (4.0, 0.0), (0.0, 0.7)]
    for (X, y), (alpha, gamma) in zip(regressions(rng), penalties, strict=True):
        yield {"X": X, "y": y, "alpha": alpha, "gamma": gamma}
    X = (rng.normal(size=(12, 1)) + 0.7 * rng.normal(size=(12, 4))).round(1)
    alike = {"X": X, "y": (X @ [3, 2, -1, 2]).round(1), "alpha": 0.1, "gamma": 0.1}
    yield (
        "the features are much alike, so that each update needs the others, and many sweeps",
        alike,
    )


def _net(slip: Slip, X: Matrix, y: Vector, alpha: float, gamma: float) -> Any:
    mean, w = X.mean(axis=0), np.zeros(X.shape[1])
    Z, n = X - slip(mean, uncentred=0, only_y_centred=0), slip(len(y), sums_for_means=1)
    gram, pulls = Z.T @ Z / n, Z.T @ (y - slip(y.mean(), uncentred=0)) / n
    gamma *= slip(1, no_ridge_term=0, doubled_gamma=2, halved_gamma=0.5)
    curvatures = gamma + np.diag(gram) ** slip(1, assumes_standardised=0) * slip(
        1, summed_squares=len(y)
    )
    kept = slip(np.diag(gram), not_added_back=0 * w)
    for _ in range(slip(200, one_sweep=1)):  # as the task suggests, so that a slip gets as far
        before = w.copy()
        for j, c in enumerate(curvatures):
            z = pulls[j] - gram[j] @ slip(w, all_at_once=before) + kept[j] * w[j]
            w[j] = _soft(slip, z, slip(alpha, threshold_after_dividing=alpha * c)) / c
        if not np.abs(w - before).max() > 1e-9:
            break
    b = y.mean() - slip(1, mean_intercept=0, added_means=-1) * mean @ w
    return laid_out(slip, np.r_[b, w])


ELASTIC_NET = Function(
    id="elastic-net",
    title="Both penalties at once",
    name="fit_elastic_net",
    cases=_net_problems,
    reference=_net,
    same=within(1e-3, 1e-6),
    barred=NUMPY_ALONE,
    parts=["the intercept", "the weights"],
    mistakes={
        "one-sweep": "You update each weight once. Go round again.",
        "all-at-once": (
            "Every update in a sweep uses the old weights, so similar features all make the same "
            "correction and overshoot. Let each see the updates before it."
        ),
        "no-ridge-term": "That is the lasso: `gamma` has no effect.",
        "doubled-gamma": (
            "Your γ is twice too strong. The half in front of it cancels the derivative's 2."
        ),
        "sums-for-means": (
            "Both penalties are n times too weak. The squared errors here are divided by n."
        ),
        "threshold-after-dividing": (
            "You divide first and then move α towards zero. The threshold α is for the pull, and "
            "not for the weight."
        ),
        "assumes-standardised": (
            "You divide as if every column had mean square 1. These are not standardised."
        ),
        **_THRESHOLD,
        "weights-only": LAYOUT["weights-only"],
        "mean-intercept": "Your intercept is the mean of y, which suits only centred features.",
        "added-means": "The fit should pass through the point of means. Mind the intercept's sign.",
        "halved-gamma": (
            "Your γ is half as strong as it should be. Its half cancels the derivative's 2."
        ),
        "uncentred": "You fit the weights to `X` as it came. A free intercept needs it centred.",
        "only-y-centred": "You centre `y`, but not `X`. A free intercept needs both centred.",
        "summed-squares": "You divide a mean by a column's sum of squares. Both have the 1/n.",
        "not-added-back": (
            "Each update uses the residuals without adding that feature's share back."
        ),
    },
    hints=[
        "Centre X and y, find w, and recover the intercept at the end.",
        "Let t be the residuals with feature j's share added back. Put z = Xⱼᵀt/n and q = "
        "‖Xⱼ‖²/n. Up to a constant, the objective in wⱼ is (q + γ)wⱼ²/2 − zwⱼ + α|wⱼ|.",
        "That is the lasso for one feature, with q + γ in the place of q. Soft-threshold z, then "
        "divide.",
    ],
)

SHRINKS_AS_A_WHOLE = Exercise(
    id="shrinks-as-a-whole",
    title="The weights shrink as a whole",
    hints=[
        "You need no derivatives. Each minimiser does at least as well as the other on its own "
        "objective.",
        "Write down those two inequalities and add them. The losses cancel.",
    ],
)

EXERCISES = [
    SHRINK_BY_HAND,
    UNITS_BUG,
    GROWING_WEIGHT,
    EFFECTIVE_COUNT,
    ELASTIC_NET,
    SHRINKS_AS_A_WHOLE,
]

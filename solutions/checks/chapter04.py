"""k-means."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from sumsq import (
    KMeans,
    cross_tabulate,
    load_iris,
)
from sumsq.base.arrays import Labels, Matrix, Vector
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
from sumsq.practice.slips import Slip, Undefined
from sumsq.practice.verdict import Wrong

from .lloyd import LOOP, euclidean, manhattan, mean, median, run_lloyd, same_clusters
from .problems import (
    table,
)


def _settled(slip: Slip) -> Any:
    x, centres = np.array([0, 2, 4, 9, 12, 15]), np.array([0, 2])
    for _ in range(slip(9, stopped_early=1, stopped_half_way=1)):
        labels = np.abs(x[:, None] - centres).argmin(axis=1)
        centres = np.array([x[labels == j].mean() for j in (0, 1)])
    gaps = slip(np.abs(x - centres[labels]), stopped_half_way=np.abs(x[:, None] - centres).min(1))
    cost = np.sum(gaps ** slip(2, unsquared=1)) / slip(1, mean_cost=6, over_sizes=3, over_k=2)
    return {"centres": centres, "inertia": slip(cost, rooted=cost**0.5)}


def _same_in_any_order(answer: Any, expected: Any) -> bool:
    return within(0.05)(answer | {"centres": np.sort(answer["centres"])}, expected)


LLOYD_BY_HAND = Value(
    id="lloyd-by-hand",
    title="Lloyd's algorithm by hand",
    name="settled",
    reference=_settled,
    same=_same_in_any_order,
    mistakes={
        "stopped-early": (
            "Those are the centres after one update. Assign again: does any point change sides?"
        ),
        "stopped-half-way": (
            "You assign the points a second time, but the centres must then move again."
        ),
        "unsquared": "Inertia adds up squared distances.",
        "mean-cost": "Inertia is a sum, not a mean.",
        "over-sizes": "You add up the clusters' variances. Inertia is a sum, with no division.",
        "over-k": "You average over the clusters. Inertia is the sum over all of them.",
        "rooted": "You take a square root at the end. Inertia is the sum of squares itself.",
    },
    hints=[
        "On a line, the border between two clusters lies half way between their centres.",
        "The first assignment leaves 0 alone, so the centres move to 0 and 8.4. Where is the "
        "border now?",
    ],
)


def _groupings(rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    for sizes, d in ((3, 2), 2), ((2, 1, 3), 1), ((3, 0, 1), 4), ((9, 4, 2, 15), 3):
        labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
        yield {"X": table(rng, len(labels), d), "labels": labels}


def _between(slip: Slip, X: Matrix, labels: Labels) -> Any:
    used = np.unique(labels)
    visited = slip(used, empty_cluster=range(used[-1] + 1), misses_last=used[:-1])
    groups = [X[labels == j] for j in visited]
    means = np.array(
        [np.atleast_1d(rows.mean(slip(0, centres_without_axis=None))) for rows in groups]
    )
    middle = slip(X.mean(axis=0), mean_of_means=means.mean(axis=0), no_axis=X.mean(), from_origin=0)
    squares = slip(np.sum((means - middle) ** 2, 1), square_of_sum=np.sum(means - middle, 1) ** 2)
    sizes = np.array([len(rows) for rows in groups])
    total = slip(sizes, unweighted=sizes**0, shares=sizes / len(X)) @ squares ** slip(
        1, unsquared=0.5
    )
    return slip(total, within_clusters=sum(len(rows) * rows.var(axis=0).sum() for rows in groups))


BETWEEN_CLUSTERS = Function(
    id="between-clusters",
    title="The spread between clusters",
    name="between_clusters",
    cases=_groupings,
    reference=_between,
    mistakes={
        "unweighted": (
            "Each cluster counts once in your sum. It should count once for each of its rows."
        ),
        "unsquared": "The distances should be squared.",
        "mean-of-means": (
            "You measure from the mean of the centres. When sizes differ, that is not the mean of "
            "the rows."
        ),
        "no-axis": "`X.mean()` is one number for the whole table. The mean row needs `axis=0`.",
        "within-clusters": "That is the inertia: the spread within the clusters.",
        "centres-without-axis": "Each cluster's mean is one number. It has one for each feature.",
        "empty-cluster": (
            "A label may be unused, and the mean of no rows is NaN. Visit those in use."
        ),
        "misses-last": "You never visit the cluster with the highest label.",
        "from-origin": (
            "You measure each centre from the origin, and not from the mean of the rows."
        ),
        "square-of-sum": "You add up the coordinates' differences before you square them.",
        "shares": "Each cluster counts by its share of the rows. It should count by their number.",
    },
    hints=[
        "`X[labels == j]` is cluster j, and `np.unique(labels)` lists the labels in use.",
        "For each cluster, subtract the mean of all rows from its own mean, square, sum, and "
        "multiply by its size.",
    ],
)


def _updates(rng: np.random.Generator) -> Iterator[Case]:
    for case in _groupings(rng):
        yield case | {"centres": table(rng, case["labels"].max() + 1, case["X"].shape[1])}
    last_unused = {
        "X": table(rng, 3, 2),
        "labels": np.array([0, 1, 0]),
        "centres": table(rng, 3, 2),
    }
    yield "the last centre has no rows", last_unused


def _moved(slip: Slip, X: Matrix, labels: Labels, centres: Matrix) -> Any:
    moved = centres * slip(1, empty_is_nan=np.nan, empty_is_zero=0)
    for j in np.unique(labels):
        rows = X[labels == j]
        total = slip(rows.sum(axis=0), planted=rows[-1], no_axis=rows.mean(axis=1).sum())
        moved[j] = total / slip(len(rows), not_divided=1, over_n=len(X))
    return slip(moved, empty_is_dropped=moved[np.unique(labels)])


UPDATE_BUG = Function(
    id="update-bug",
    title="Find the bug in an update",
    name="move_centres",
    cases=_updates,
    reference=_moved,
    mistakes={
        "planted": (
            "Each cluster's sum still holds only one of its rows. Where an index repeats, "
            "`a[index] += b` keeps only the last write."
        ),
        "no-axis": "Each centre's coordinates are all equal. Average down the rows only: `axis=0`.",
        "empty-is-dropped": "An empty cluster has vanished. It must keep its old centre.",
        "empty-is-zero": "A cluster with no rows jumps to the origin. It must keep its old centre.",
        "empty-is-nan": "The mean of no rows is NaN. A cluster with no rows keeps its old centre.",
        "not-divided": "The sums are not divided by the clusters' sizes.",
        "over-n": "You divide by the number of all the rows, and not by each cluster's own.",
    },
    hints=[
        "Print `sums` for three rows that all have label 0.",
        "`a[index] += b` reads, adds and writes once. What happens when `index` repeats?",
    ],
)


def _starts(rng: np.random.Generator) -> Iterator[Case]:
    line, long = np.c_[[0.0, 2, 5, 9, 14, 20, 27]], np.c_[np.arange(24) ** 1.2].round(3)
    plane = np.array([[0.0, 0], [1, 4], [3, 3], [8, 2], [9, 7], [4, 1]])
    yield {"X": line, "start": line[:2]}
    yield {"X": plane, "start": plane[:2]}
    for n, d, k in (9, 2, 3), (12, 3, 3):
        X = (table(rng, n, d) + rng.normal(0, 0.1, (n, d))).round(3)
        yield {"X": X, "start": X[:k]}
    yield "one centre wins no rows", {"X": line, "start": np.c_[[1.0, 99, 4]]}
    yield "one row is equally near to two centres", {"X": line[:4], "start": np.c_[[1.0, 9]]}
    yield "every row begins nearest to centre 0", {"X": line, "start": np.c_[[1.0, 99]]}
    yield "the run needs over ten passes", {"X": long, "start": long[:5]}


def _plain_lloyd(slip: Slip, X: Matrix, start: Matrix) -> Any:
    def flat_mean(points: Matrix) -> Any:
        return mean(points).mean()

    update = slip(mean, medians=median, no_axis=flat_mean)
    return run_lloyd(slip, X, start, slip(euclidean, manhattan=manhattan), update)


PLAIN_LLOYD = Function(
    id="plain-lloyd",
    title="Lloyd's algorithm from scratch",
    name="run_lloyd",
    added=True,
    cases=_starts,
    reference=_plain_lloyd,
    same=same_clusters,
    barred=NUMPY_ALONE,
    parts=["the labels", "the centres"],
    mistakes={
        **LOOP,
        "manhattan": "You add up the sizes of the differences. Euclidean distance squares them.",
        "medians": "Each centre moves to the median of its rows, and not to their mean.",
        "no-axis": "Each centre's coordinates are all equal. Average down the rows only: `axis=0`.",
    },
    hints=[
        "Write one pass first. Build the n × k table of squared distances, take its `argmin` "
        "along each row, and then find the mean of `X[labels == j]` for each j.",
        "Work on `start.astype(float)`. Keep the last pass's labels, and stop when "
        "`np.array_equal` finds the new ones the same.",
    ],
)


def _gets_stuck(start: Vector) -> None:
    x = np.array([0.0, 1, 10, 12, 25, 27])
    if len(set(start)) < 3:
        raise Wrong("Your start has the same point twice.", "repeated")
    if not np.isin(start, x).all():
        raise Wrong("The start must be three different points of the six.", "not-rows")
    cost = KMeans(3, init=start).fit(x).inertia_
    if cost < 5:
        finding = f"From there it finds the three pairs, with inertia {cost:g}."
        one_each = len(set(np.digitize(start, [5, 20]))) == 3
        raise Wrong(finding, "one-in-each" if one_each else "recovers")


STUCK_START = Example(
    id="stuck-start",
    title="A start that never recovers",
    name="stuck_start",
    like=np.zeros(3),
    test=_gets_stuck,
    mistakes={
        "one-in-each": "One centre in each pair is the ideal start.",
        "recovers": (
            "Two centres began in one pair, but one of them won a point from outside and was "
            "drawn away. Leave it nothing to win."
        ),
        "repeated": "The three must all be different.",
        "not-rows": "Give values from among 0, 1, 10, 12, 25 and 27, and not their positions.",
    },
    hints=[
        "Waste two centres on one pair, so that the third must serve two pairs.",
        "The third centre ends at the mean of four points. All four must be nearer to it than to "
        "the wasted centres. Which pair is farthest from the rest?",
    ],
)


@cache
def _count_matches(*factors: float) -> int:
    iris = load_iris()
    X = iris.X * factors
    labels = KMeans(3, init=X[::50]).fit_predict(X)
    return int(cross_tabulate(np.asarray(iris.y), labels).counts.max(axis=0).sum())


def _matches(slip: Slip) -> Any:
    changed = slip(np.eye(4), changes_pile_up=np.tri(4))
    factors = slip(10, never_scaled=1, divided=0.1, hundredfold=100) ** changed
    counts = np.array([_count_matches(*row) for row in factors])
    return slip(counts, misses=150 - counts) / slip(1, shares=150)


MILLIMETRES = Value(
    id="millimetres",
    title="One column in millimetres",
    name="matches",
    reference=_matches,
    same=within(0.005),
    mistakes={
        "never-scaled": (
            "Those are the counts with every column in centimetres. Cluster the changed table."
        ),
        "divided": "You made each column ten times smaller. In millimetres the numbers are larger.",
        "changes-pile-up": (
            "Each run still has the earlier runs' columns in millimetres. Start from a fresh "
            "copy of `sumsq.load_iris().X` each time."
        ),
        "shares": "Give numbers of flowers, out of 150.",
        "hundredfold": "You multiply by 100. A centimetre has ten millimetres.",
        "misses": "You count the flowers that do not match.",
    },
    hints=[
        "`count_matches` does the clustering. Call it four times, each with a changed table.",
        "For each column: take `iris.X.copy()`, and multiply that column of the copy by 10.",
    ],
)


def _lines(rng: np.random.Generator) -> Iterator[Case]:
    yield {"x": np.array([7.0, 1, 12, 4, 9, 2.5])}
    yield {"x": np.array([3.0, 20, 1, 2])}
    yield {"x": np.array([5.0, 6, -9, 6, 8])}
    # The widest gap, the mean, and Lloyd's algorithm from the two ends all mislead here.
    yield {"x": np.array([6.0, 0, 13, 5, 1, 0, 6, 1, 5, 0, 7, 1])}
    for n in 9, 12, 25:
        yield {"x": (3 + rng.exponential(4, n)).round(1)}
    yield "there are only two numbers", {"x": np.array([4.0, 1])}


def _least_inertia(slip: Slip, x: Vector) -> Any:
    def cost(part: Vector) -> Any:
        total = np.sum(np.abs(part - part.mean()) ** slip(2, unsquared=1))
        return total / slip(1, variances=len(part))

    if "local-minimum" in slip:
        return KMeans(2, init=[x.min(), x.max()]).fit(x).inertia_
    x = slip(np.sort(x), unsorted=x, repeats_dropped=np.unique(x))
    cuts = slip(
        range(slip(1, misses_first_cut=2), len(x) - slip(0, misses_last_cut=1)),
        widest_gap=[np.diff(x).argmax() + 1],
        cut_at_mean=[np.sum(x <= x.mean())],
        cut_in_half=[len(x) // 2],
    )
    if not cuts:
        raise Undefined
    return min(cost(x[:i]) + cost(x[i:]) for i in cuts)


BEST_CUT = Function(
    id="best-cut",
    title="The exact answer on a line",
    name="least_inertia",
    cases=_lines,
    reference=_least_inertia,
    mistakes={
        "unsorted": "You cut the numbers in the order in which they came.",
        "widest-gap": (
            "You cut at the widest gap. Splitting a crowd can save more than losing a stray."
        ),
        "cut-at-mean": "You cut at the mean. The best border need not be there.",
        "local-minimum": "That is where Lloyd's algorithm stops, and it is not the best.",
        "misses-last-cut": "You never try the largest number as a cluster by itself.",
        "misses-first-cut": "You never try the smallest number as a cluster by itself.",
        "variances": "You add the two variances. A variance is a mean, and inertia is a sum.",
        "cut-in-half": "You cut in the middle. The best clusters need not be of one size.",
        "unsquared": "You add up distances. Inertia adds their squares.",
        "repeats-dropped": "A number that appears twice counts only once.",
    },
    hints=[
        "In the best clustering each number is with its nearer centre. On a line, what does that "
        "say about the shape of the two clusters?",
        "One cluster holds the i smallest numbers, for some i from 1 to n − 1. Try them all.",
    ],
)

PAIRWISE = Exercise(
    id="inertia-without-centres",
    title="Inertia without centres",
    hints=[
        "Write xᵢ − xⱼ as (xᵢ − μ) − (xⱼ − μ), and expand the square.",
        "Sum over i and j. The cross term holds the sum of xᵢ − μ, and what is that?",
    ],
)


UNITS_GUESS = Prediction(
    id="guess-units",
    name="units_guess",
    experiment="millimetres",
    outcome=("from 88 to 144. A change of units can ruin the clusters, or improve them."),
)

EXERCISES = [
    LLOYD_BY_HAND,
    BETWEEN_CLUSTERS,
    UPDATE_BUG,
    PLAIN_LLOYD,
    STUCK_START,
    UNITS_GUESS,
    MILLIMETRES,
    BEST_CUT,
    PAIRWISE,
]

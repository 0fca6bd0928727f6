"""Choosing k, and a first look at better starts and other distances."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from sumsq import (
    StandardScaler,
    adjusted_rand_score,
    load_iris,
)
from sumsq.base.arrays import Labels, Matrix, Vector
from sumsq.practice.answers import within
from sumsq.practice.exercise import (
    NUMPY_ALONE,
    Behaviour,
    Case,
    Example,
    Exercise,
    Function,
    Prediction,
    Value,
)
from sumsq.practice.slips import RIGHT, Slip
from sumsq.practice.verdict import Wrong

from . import seeding
from .lloyd import LOOP, cosine, euclidean, manhattan, mean, median, run_lloyd, same_clusters
from .problems import (
    table,
)


def _silhouettes(slip: Slip) -> Any:
    x, labels = np.array([0, 1, 5, 7, 9, 15]), np.array([0, 0, 0, 1, 1, 2])
    scores = []
    for i in 0, 2:
        gaps = np.abs(x - x[i]) ** slip(1, squared=2)
        own, *others = (gaps[labels == j] for j in range(3))
        a = own.sum() / slip(2, counts_itself=3, summed=1)
        means = [other.mean() for other in others]
        b = slip(
            min(means), pooled_clusters=gaps[3:].mean(), nearest_point=gaps[3], farthest=max(means)
        )
        scores.append((b - a) / slip(max(a, b), divided_by_b=b, divided_by_a=a, not_divided=1))
    return slip(1, flipped_sign=-1) * np.array([*scores, slip(0, lone_point=1)])


SILHOUETTE_BY_HAND = Value(
    id="silhouette-by-hand",
    title="Three silhouettes by hand",
    name="three_silhouettes",
    reference=_silhouettes,
    same=within(0.006),
    mistakes={
        "counts-itself": (
            "Your a includes the point's distance to itself. Average over the others only."
        ),
        "pooled-clusters": (
            "Your b averages over all the outsiders. Take each other cluster in turn, and keep "
            "the nearest."
        ),
        "nearest-point": "Your b is the distance to one point. It is a mean over a whole cluster.",
        "divided-by-b": "Divide by the larger of a and b. For the point 5, which is that?",
        "flipped-sign": "A well-placed point scores above zero: b − a.",
        "lone-point": "A lone point scores 0. If it scored 1, the best k would always be n.",
        "divided-by-a": "You always divide by a. Divide by the larger of a and b.",
        "not-divided": "The difference b − a is still to be divided by the larger of the two.",
        "farthest": "Your b belongs to the farthest other cluster. Keep the nearest.",
        "summed": "Your a is a sum of distances. It is their mean.",
        "squared": "You square the distances. The silhouette takes them as they are.",
    },
    hints=[
        "For the point 0, a is the mean of its distances to 1 and to 5.",
        "For b, find the mean distance to {7, 9} and the distance to {15}, and keep the smaller.",
    ],
)


def _labellings(rng: np.random.Generator) -> Iterator[Case]:
    yield {"first": np.array([0, 0, 1, 1]), "second": np.array([0, 1, 1, 1])}
    yield {"first": np.array([0, 0, 1, 2, 2]), "second": np.array([2, 2, 0, 1, 1])}
    for n, k in (7, 2), (30, 4):
        yield {"first": rng.integers(3, size=n), "second": rng.integers(k, size=n)}


def _rand(slip: Slip, first: Labels, second: Labels) -> Any:
    n, a, b = len(first), first[:, None] == first, second[:, None] == second
    agreed = slip(a == b, together_only=a & b).sum()
    count = agreed + slip(-n, planted=0, denominator_only=0, keeps_the_diagonal=n)
    pairs = n * n + slip(-n, planted=0, numerator_only=0, keeps_the_diagonal=n)
    share = count / pairs * slip(1, counted_twice=2, counted_once=0.5)
    return slip(
        share, adjusted=adjusted_rand_score(first, second), compares_labels=np.mean(first == second)
    )


RAND_BUG = Function(
    id="rand-bug",
    title="Find the bug in the Rand index",
    name="rand_index",
    cases=_labellings,
    reference=_rand,
    integers=0,  # labels are integers already
    mistakes={
        "planted": "Each row is still paired with itself, and those n pairs always agree.",
        "numerator-only": (
            "The pairs of a row with itself are out of the count, but not of the divisor."
        ),
        "denominator-only": (
            "The pairs of a row with itself are out of the divisor, but not the count."
        ),
        "keeps-the-diagonal": "Your triangle includes the diagonal, where each row meets itself.",
        "adjusted": "That is the adjusted index. Here we want the plain share of pairs.",
        "compares-labels": (
            "You compare the labels themselves, but a cluster's name means nothing. Compare pairs."
        ),
        "counted-twice": "Each pair is in your count twice, and in the divisor once.",
        "counted-once": "Each pair is in your count once, and in the divisor twice.",
        "together-only": (
            "You count only pairs that both put together. Both may also put them apart."
        ),
    },
    hints=[
        "Four rows make six pairs. How many entries does `agree` have?",
        "Some entries of `agree` are true whatever the labels are. Which?",
    ],
)

KMEANS_PLUS_PLUS = Behaviour(
    id="kmeans-plus-plus",
    title="k-means++",
    name="kmeans_plus_plus",
    test=seeding.test,
    barred=NUMPY_ALONE,
    mistakes={
        **seeding.SLIPS,
        "ignores-rng": (
            "Take every random number from `rng`, so that the caller's seed decides the result."
        ),
        "wrong-shape": (
            "Return the rows themselves, not their numbers. The first centre is one of the k."
        ),
        "not-rows": "Each centre is a whole row of the data, just as it came.",
        "repeated": "A row that equals a centre has no chance of being drawn.",
    },
    hints=[
        "Keep a list of the centres so far. For each row you need one number: its squared "
        "distance to the nearest of them.",
        "Divide those numbers by their sum, and they are chances. `rng.choice(n, p=chances)` "
        "draws a row number.",
        "Start the distances at infinity. After each draw, lower them with `np.minimum` and the "
        "squared distances to the new centre.",
    ],
)

# The least and the most that 50 runs may average, in passes, inertia and silhouette. Each end is
# over six deviations from the mean, or is what greedy k-means++ gives, which is the best possible.
_RANGES = {
    "random": ([3.0, 4000, 0.58], [6.0, 14_000, 0.78]),
    "k-means++": ([1.99, 363, 0.84], [3.1, 2300, 0.914]),
}


def _could_be(start: str, means: Vector) -> Any:
    least, most = _RANGES[start]
    return (least <= means) & (means <= most)


def _judge_race(race: dict[str, Vector]) -> None:
    random, spread = race["random"], race["k-means++"]
    if _could_be("k-means++", random).all() and _could_be("k-means++", spread).all():
        raise Wrong("Your random starts do far too well.", "not-plain-lloyd")
    if _could_be("random", spread).all():
        raise Wrong("Your k-means++ starts do no better than random ones should.", "no-win")
    for start, means in race.items():
        if off := np.array(["passes", "inertia", "silhouette"])[~_could_be(start, means)].tolist():
            finding = f'Fifty runs from "{start}" starts cannot average your {" or ".join(off)}.'
            causes = {
                "totals": _could_be(start, means / 50).all(),
                "wrong-order": _could_be(start, np.sort(means)[[1, 2, 0]]).all(),
                "iris": 135 < means[1] < 200 and 0.4 < means[2] < 0.5,
                "one-run": all(run[0].is_integer() for run in race.values()),
            }
            raise Wrong(finding, next((name for name in causes if causes[name]), "implausible"))


SEEDING_RACE = Example(
    id="seeding-race",
    title="Does a better start pay?",
    name="blob_race",
    like={"random": np.zeros(3), "k-means++": np.zeros(3)},
    test=_judge_race,
    mistakes={
        "not-plain-lloyd": (
            "Is a search or a restart mending them? Pass the start to `KMeans` as an array, or "
            "set `refine=False`."
        ),
        "no-win": (
            "Are the two the right way round, and does each run draw a new start of its kind?"
        ),
        "totals": "They look like sums over the 50 runs. Give the means.",
        "wrong-order": "They would fit in another order: passes, inertia, silhouette.",
        "iris": "They look like the results for Iris. Give those for the blobs.",
        "one-run": (
            "A whole number of passes suggests one run, or the same start 50 times. Make the "
            "generator outside the loop."
        ),
        "implausible": "Give the means for the blobs, with k = 9 and a new start for each run.",
    },
    hints=[
        "Write one function that takes the data, k and a way to start, and returns three means.",
        "Make one generator outside the loop. In each run, draw a start, fit `sumsq.KMeans(k, "
        "init=start)`, and note its three figures.",
    ],
)


def _pairs(rng: np.random.Generator) -> Iterator[Case]:
    yield {"a": np.array([1.0, 2]), "b": np.array([4.0, -2.5])}
    yield {"a": np.array([1.0, -2, 2]), "b": np.array([-3.0, 6, -6])}
    yield "the two are equal", {"a": np.array([3.0, 4]), "b": np.array([3.0, 4])}
    yield {"a": np.array([1.5]), "b": np.array([4.0])}
    for d in 4, 9:
        a, b = rng.normal(0.5, 3, (2, d)).round(2)
        yield {"a": a, "b": b}


def _manhattan(slip: Slip, a: Vector, b: Vector) -> Any:
    steps = slip(a - b, sizes_first=np.abs(a) - np.abs(b))
    sizes = slip(np.abs(steps), no_absolute=steps, squared=steps**2)
    return slip(
        sizes.sum(),
        absolute_of_sum=abs(steps.sum()),
        euclidean=np.linalg.norm(steps),
        mean=sizes.mean(),
        longest=sizes.max(),
        not_summed=sizes,
    )


MANHATTAN = Function(
    id="manhattan",
    title="Manhattan distance",
    name="manhattan",
    cases=_pairs,
    reference=_manhattan,
    barred=NUMPY_ALONE,
    mistakes={
        "no-absolute": "A step east cancels a step south in your sum. Each counts by its size.",
        "absolute-of-sum": "You take the size after adding, when the steps have already cancelled.",
        "euclidean": "That is the straight line. A taxi keeps to the grid.",
        "mean": "Add the steps; do not average them.",
        "not-summed": "Those are the steps. Add them up.",
        "sizes-first": "You take the sizes of `a` and `b` before you subtract. Subtract first.",
        "squared": "You square each step. Take its size.",
        "longest": "You keep only the longest step. Add them all.",
    },
    hints=[
        "`a - b` holds the step along each axis.",
        "Take each step's size, and only then add.",
    ],
)


def _cosine(slip: Slip, a: Vector, b: Vector) -> Any:
    p, q = (
        np.linalg.norm(v, slip(2, summed_sizes=1)) ** slip(1, squared_lengths=2) for v in (a, b)
    )
    divisor = slip(p * q, not_normalised=1, missing_brackets=p / q, added_lengths=p + q)
    cos = slip(a @ b, not_summed=a * b, absolute=abs(a @ b)) / divisor
    return slip(
        1 - cos, similarity=cos, one_on_top=1 / divisor - cos, angle=np.arccos(np.clip(cos, -1, 1))
    )


COSINE = Function(
    id="cosine",
    title="Cosine distance",
    name="cosine",
    cases=_pairs,
    reference=_cosine,
    barred=NUMPY_ALONE,
    mistakes={
        "similarity": (
            "That is the similarity, which is largest for vectors that point the same way. A "
            "distance should be zero there."
        ),
        "not-normalised": "The dot product grows with the vectors' lengths. Divide those out.",
        "squared-lengths": "You divide by the squares of the lengths.",
        "missing-brackets": "`x / y * z` multiplies by z. Both lengths belong under the line.",
        "not-summed": "`a * b` multiplies entry by entry. A dot product also adds those up.",
        "absolute": "Opposite vectors come out as close. Keep the cosine's sign.",
        "angle": "That is the angle itself. Here we want 1 minus its cosine.",
        "added-lengths": "You divide by the sum of the lengths, and not by their product.",
        "summed-sizes": "Your lengths add up the entries' sizes. They should be Euclidean.",
        "one-on-top": "The 1 is divided by the lengths too. It stands outside the fraction.",
    },
    hints=[
        "`a @ b` is the dot product, and `np.linalg.norm(a)` is a length.",
        "Try your function on a vector and its double, which should give 0, and on a vector and "
        "its negative, which should give 2.",
    ],
)


def _shortcut(vectors: Matrix) -> None:
    if (np.linalg.norm(vectors, axis=1) < 1e-100).any():
        raise Wrong("One of your vectors is zero.", "zero-vector")
    a, b, c = vectors
    direct, detour = _cosine(RIGHT, a, c), _cosine(RIGHT, a, b) + _cosine(RIGHT, b, c)
    if direct <= detour + 1e-9:
        finding = f"From a to c is {direct:.3f} directly, and {detour:.3f} by way of b."
        raise Wrong(finding, "no-shortcut")


COSINE_DETOUR = Example(
    id="cosine-detour",
    title="A detour that is shorter",
    name="detour",
    like=np.zeros((3, 2)),
    test=_shortcut,
    mistakes={
        "zero-vector": "It has no direction, so no cosine.",
        "no-shortcut": (
            "The way through b must be strictly shorter. Try smaller angles, with b in the middle."
        ),
    },
    hints=[
        "Only angles matter. For a small angle t, 1 − cos t is about t²/2.",
        "What happens to t²/2 when you cover the angle in two halves?",
    ],
)


def _clusterings(rng: np.random.Generator) -> Iterator[Case]:
    def case(X: Matrix, start: Any, distance: Any = euclidean, update: Any = mean) -> Any:
        return {"X": X, "start": np.array(start, float), "distance": distance, "update": update}

    line, long = np.c_[[0.0, 2, 5, 9, 14, 20, 27]], np.c_[np.arange(24) ** 1.2].round(3)
    yield case(line, line[:2])
    yield "one centre wins no rows", case(line, [[1], [99], [4]], manhattan)
    for n, d, k, *moves in (
        (8, 2, 2, manhattan, median),
        (9, 2, 3, cosine, mean),
        (16, 3, 4, manhattan, median),
    ):
        X = (table(rng, n, d) + rng.normal(0, 0.1, (n, d))).round(3)
        yield case(X, X[:k], *moves)
    yield "one row is equally near to two centres", case(line[:4], [[1], [9]])
    yield "every row begins nearest to centre 0", case(line, [[1], [99]])
    yield "the run needs over ten passes", case(long, long[:5])


ANY_DISTANCE = Function(
    id="kmeans-any-distance",
    title="k-means with any distance",
    name="kmeans_with",
    cases=_clusterings,
    reference=run_lloyd,
    same=same_clusters,
    barred=NUMPY_ALONE,
    parts=["the labels", "the centres"],
    mistakes={
        "ignores-distance": "You assign by Euclidean distance, whatever `distance` is.",
        "ignores-update": "You move each centre to the mean, whatever `update` is.",
        **LOOP,
    },
    hints=[
        "Build the n × k table of `distance(row, centre)`. The labels are its `argmin` along each "
        "row.",
        "Work on a copy of `start`. Loop: assign; stop if the labels are those of the last pass; "
        "otherwise update each centre that has rows.",
    ],
)


def _mean_direction(points: Matrix) -> Any:
    return mean(points / np.linalg.norm(points, axis=1, keepdims=True))


@cache
def _iris_labels(scaled: bool, scaled_start: bool, distance: Any, update: Any) -> Any:
    raw = load_iris().X
    versions = raw, StandardScaler().fit_transform(raw)
    return run_lloyd(RIGHT, versions[scaled], versions[scaled_start][::50], distance, update)[0]


def _indices(slip: Slip) -> Any:
    distances = slip([euclidean, manhattan, cosine], one_distance=[euclidean] * 3)
    updates = slip(
        [mean, median, _mean_direction],
        one_distance=[mean] * 3,
        always_the_mean=[mean] * 3,
        plain_mean_for_cosine=[mean, median, mean],
        mean_for_manhattan=[mean, mean, _mean_direction],
    )
    species, indices = np.asarray(load_iris().y), []
    for scaled in slip([False, True], swapped=[True, False], never_scaled=[False, False]):
        moves = zip(distances, updates, strict=True)
        runs = [_iris_labels(scaled, slip(scaled, raw_start=False), *pair) for pair in moves]
        indices.append([adjusted_rand_score(species, labels) for labels in runs])
    return {"raw": indices[0], "standardised": indices[1]}


DISTANCES_ON_IRIS = Value(
    id="distances-on-iris",
    title="Which distance finds the species?",
    name="rand_indices",
    reference=_indices,
    same=within(0.006),
    mistakes={
        "swapped": "The raw and the standardised results have changed places.",
        "one-distance": "All three runs are Euclidean. Does the distance reach the algorithm?",
        "always-the-mean": (
            "All three runs move centres to the plain mean. Each distance has its own update."
        ),
        "plain-mean-for-cosine": (
            "Your cosine runs average the rows as they are, so long rows count for more."
        ),
        "never-scaled": "Both lists belong to the raw measurements.",
        "mean-for-manhattan": (
            "Your Manhattan runs move each centre to the mean, and not the median."
        ),
        "raw-start": "The standardised runs start from raw rows. Each starts from its own table.",
    },
    hints=[
        "Take the start from the same version of the data that you cluster: `X[[0, 50, 100]]`.",
        "The mean and the median both need `axis=0`. For cosine, first divide by "
        "`np.linalg.norm(points, axis=1, keepdims=True)`.",
    ],
)

ONE_RANDOM_ROW = Exercise(
    id="one-random-row",
    title="A random row costs double",
    hints=[
        "Write xᵢ − c as (xᵢ − μ) + (μ − c), and expand the sum of squares.",
        "A centre c costs the least inertia plus n‖c − μ‖². Average that over the n rows.",
    ],
)

SEEDING_GUESS = Prediction(
    id="guess-seeding",
    name="seeding_guess",
    experiment="seeding-race",
    outcome=("the blobs, where the mean inertia falls about tenfold. On Iris it barely changes."),
)

DISTANCE_GUESS = Prediction(
    id="guess-distance",
    name="distance_guess",
    experiment="distances-on-iris",
    outcome=("cosine distance on the raw measurements, with an adjusted Rand index of 0.90."),
)

EXERCISES = [
    SILHOUETTE_BY_HAND,
    RAND_BUG,
    KMEANS_PLUS_PLUS,
    SEEDING_GUESS,
    SEEDING_RACE,
    MANHATTAN,
    COSINE,
    COSINE_DETOUR,
    ANY_DISTANCE,
    DISTANCE_GUESS,
    DISTANCES_ON_IRIS,
    ONE_RANDOM_ROW,
]

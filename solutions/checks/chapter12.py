"""Categories, products and logarithms."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sumsq.base.arrays import Matrix, Vector
from sumsq.datasets import load_penguins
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


def _rebased(slip: Slip) -> Any:
    intercepts, slopes = np.array([10, 13, 6]), np.array([2, 2.5, 3.5])

    def gaps(values: Vector) -> Any:
        to_b, to_c = values[1:] - values[0]
        right = values[:2] - values[2]
        return slip(
            right,
            old_gap_for_b=[right[0], to_b],
            signs_only=[-to_c, -to_b],
            backwards=-right,
            whole_lines=values[:2],
        )

    b, w = slip(intercepts[2], old_intercept=10), slip(slopes[2], old_slope=2)
    return [b, w, *gaps(intercepts), *slip(gaps(slopes), old_products=[0.5, 1.5])]


NEW_BASELINE = Value(
    id="new-baseline",
    title="Change the baseline",
    name="rebased",
    reference=_rebased,
    same=within(0.005),
    mistakes={
        "old-intercept": "The intercept is still A's. It belongs to the baseline's line.",
        "old-slope": "The weight of x is still A's slope. With products, it is the baseline's.",
        "old-gap-for-b": "B's weights are still gaps from A. Every gap is now measured from C.",
        "signs-only": "Changing a sign turns C − A into A − C. It does not turn B − A into B − C.",
        "backwards": "The gaps point the wrong way. Each is a category less the baseline.",
        "whole-lines": "Those are A's and B's own intercepts and slopes, and not gaps from C's.",
        "old-products": "The products' weights have not changed. They are gaps too, in slope.",
    },
    hints=[
        "Write out the three lines first, each as an intercept and a slope. They do not change.",
        "The first two numbers are C's line. The other four say how A's and B's differ from it.",
    ],
)


def _rents(slip: Slip) -> Any:
    def percent(change: float) -> Any:
        factor = slip(np.exp(change), base_ten=10**change, read_directly=1 + change)
        return (factor - slip(1, whole_factor=0)) * slip(100, fractions=1)

    gap = 0.8 - 0.1 * slip(3, main_effect=0, product_once=1)
    room = slip(0.25 - 0.1, baseline_slope=0.25)
    return [
        percent(gap),
        slip(abs(percent(-gap)), same_both_ways=percent(gap), signed_fall=percent(-gap)),
        slip(percent(2 * room), added_percentages=2 * percent(room), one_room=percent(room)),
    ]


RENT_PERCENTAGES = Value(
    id="rent-percentages",
    title="Rents in percentages",
    name="percentages",
    reference=_rents,
    same=within(0.51),
    mistakes={
        "read-directly": (
            "You read changes in the logarithm as percentages. That is close only for small ones."
        ),
        "main-effect": "The weight of z alone compares homes with no rooms. Bring in the product.",
        "product-once": "The product's column holds x times z, and here x is 3.",
        "baseline-slope": "The weight of x alone is the slope outside the centre.",
        "same-both-ways": (
            "A rise and the fall that undoes it are different percentages. Up 100% is down 50%."
        ),
        "signed-fall": "The second number says how much cheaper, so give it without a minus sign.",
        "added-percentages": "You add the two rooms' percentages. Their factors multiply.",
        "one-room": "The last number is for one more room. The question adds two.",
        "whole-factor": "You give one rent as a percentage of the other. Give the change.",
        "fractions": "Those are fractions. Enter 12 for 12%.",
        "base-ten": "The logarithm is the natural one, so the way back is by e and not by 10.",
    },
    hints=[
        "For each comparison, subtract one home's log rent from the other's. Most terms cancel.",
        "A difference of d in the logarithm is a factor of exp(d). A factor of 1.3 is 30% more, "
        "and one of 0.7 is 30% less.",
    ],
)


def _batches(rng: np.random.Generator) -> Iterator[Case]:
    train = np.array(["oak", "ash", "elm", "oak", "elm"])
    yield {"train": train, "new": np.array(["oak", "elm", "oak"])}
    yield {"train": train, "new": np.array(["elm", "oak", "ash", "ash"])}
    yield {"train": np.array(["yes", "no", "yes"]), "new": np.array(["no", "yes"])}
    yield "there is one new row", {"train": train, "new": np.array(["elm"])}
    yield "every new row is of the baseline", {"train": train, "new": np.array(["ash", "ash"])}
    codes = rng.permutation(np.repeat([2, 7, 10, 35], 2))
    yield "the labels are integers", {"train": codes, "new": np.array([35, 7, 10, 35, 7])}


def _encode(slip: Slip, train: Any, new: Any) -> Any:
    names = np.unique(train)
    known = slip(
        names,
        planted=np.unique(new),
        new_categories=np.unique(new),
        order_of_appearance=np.array(list(dict.fromkeys(train))),
    )
    codes = (slip(new, training_rows=train)[:, None] == known).argmax(axis=1)
    columns = np.eye(len(slip(names, new_categories=known)))[codes]
    return slip(columns[:, 1:], none_dropped=columns, last_dropped=columns[:, :-1])


ENCODING_BUG = Function(
    id="encoding-bug",
    title="Find the bug in an encoder",
    name="encode",
    cases=_batches,
    reference=_encode,
    barred=NUMPY_ALONE,
    mistakes={
        "planted": (
            "Each label is still numbered by its place among the new labels, and those may lack a "
            "category."
        ),
        "new-categories": (
            "The new rows decide which columns there are. The model has a weight for each of the "
            "training rows' columns, whichever categories turn up later."
        ),
        "order-of-appearance": "Your categories are in order of first appearance. Sort them.",
        "none-dropped": "Every category has a column. The baseline should have none.",
        "last-dropped": "You drop the last category. The baseline is the first.",
        "training-rows": "You encode the training rows. They only say what the categories are.",
    },
    hints=[
        'Train on "ash", "elm" and "oak". Encode an oak alone, and then beside an ash and an elm.',
        "`codes` holds each label's place in a sorted list of categories. Which list?",
    ],
)


def _trend(points: Matrix) -> float:
    """Return the least-squares slope, or 0 where only rounding could give it a sign."""
    dx, dy = (points - points.mean(axis=0)).T
    is_level = abs(dx @ dy) <= 1e-12 * np.linalg.norm(dx) * np.linalg.norm(dy)
    return 0.0 if is_level or not np.ptp(points, axis=0).all() else float(dx @ dy / (dx @ dx))


def _reverses(points: Matrix) -> None:
    first, second = points[:3], points[3:]
    for name, group in ("first", first), ("second", second):
        if not np.ptp(group[:, 0]):
            raise Wrong(f"The {name} group's points all have the same x.", "no-spread")
        if _trend(group) <= 0:
            raise Wrong(f"The {name} group's slope is {_trend(group):.3g}.", "group-not-rising")
    if (slope := _trend(points)) >= 0:
        across, up = second.mean(axis=0) - first.mean(axis=0)
        cause = "gap-too-small" if across * up < 0 else "means-do-not-fall"
        cause = "no-link" if np.isclose(across, 0) else cause
        raise Wrong(f"The slope through all six is {slope:.3g}, which is not negative.", cause)


OWN_REVERSAL = Example(
    id="own-reversal",
    title="A reversal of your own",
    name="six_points",
    like=np.zeros((6, 2)),
    test=_reverses,
    mistakes={
        "no-spread": "Such a group has no slope. Spread its points out.",
        "group-not-rising": "Each group's own line must rise. The first three rows are one group.",
        "no-link": (
            "The groups have the same mean x, so x says nothing about the group. Leaving the "
            "group out then changes no slope."
        ),
        "means-do-not-fall": "Look at the line from one group's mean to the other's. Does it fall?",
        "gap-too-small": "The groups' means pull the right way, but not hard enough.",
    },
    hints=[
        "The short slope is the long slope plus a product of two things. Make that product large "
        "and negative.",
        "Draw one rising group. Copy it, and move the copy. In which direction?",
    ],
)


def _panels(rng: np.random.Generator) -> Iterator[Case]:
    def panel(groups: Any) -> dict[str, Any]:
        groups = np.array(groups)
        level = rng.normal(0, 4, groups.max() + 1)[groups]
        x = level + rng.normal(5, 3, len(groups))
        y = 20 + 1.5 * x - 3 * level + rng.normal(0, 2, len(groups))
        return {"x": x.round(1), "y": y.round(1), "groups": groups}

    yield panel([0, 0, 0, 1, 1, 1])
    yield panel([0, 0, 1, 1, 1, 2, 2, 2, 2])
    yield "the groups' rows are mixed together", panel([1, 0, 2, 0, 1, 2, 1, 0])
    yield "the labels are not 0, 1, 2 and so on", panel([12, 12, 12, 40, 40, 7, 7])
    yield "one group has a single row", panel([0, 0, 0, 1, 2, 2, 2])
    yield "there is only one group", panel([0, 0, 0, 0, 0])
    yield "there are a hundred groups", panel(rng.permutation(np.arange(300) // 3))


def _within_slope(slip: Slip, x: Vector, y: Vector, groups: Any) -> Any:
    members = groups[:, None] == np.unique(groups)
    n, k = members.shape

    def adjusted(values: Vector) -> Any:
        overall = values - values.mean()
        return slip(values - members @ (values @ members / members.sum(axis=0)), pooled=overall)

    dx, dy = slip(adjusted(x), only_y_adjusted=x - x.mean()), adjusted(y)
    w = dx @ dy / (dx @ dx)
    rss = np.sum((slip(dy, only_x_adjusted=y - y.mean()) - w * dx) ** 2)
    spare = slip(
        n - k - 1,
        two_parameters=n - 2,
        one_parameter=n - 1,
        slope_not_counted=n - k,
        extra_intercept=n - k - 2,
        largest_label=n - groups.max() - 2,
    )
    variance = rss / spare / slip(dx @ dx, whole_spread=n * x.var())
    return w, slip(np.sqrt(variance), no_root=variance)


WITHIN_SLOPE = Function(
    id="within-slope",
    title="Thousands of groups",
    name="within_slope",
    cases=_panels,
    reference=_within_slope,
    large=lambda rng: {"x": rng.random(500), "y": rng.random(500), "groups": np.arange(500) % 300},
    barred=NUMPY_ALONE,
    parts=["the slope", "the standard error"],
    mistakes={
        "pooled": "You subtract the mean of all the rows, which leaves the groups' gaps in.",
        "only-y-adjusted": "The groups are fitted out of y, but x still holds their differences.",
        "only-x-adjusted": (
            "The groups are fitted out of x, but not of y. So the residuals still hold the gaps "
            "between the groups."
        ),
        "two-parameters": (
            "You divide RSS by n − 2, as for a plain line. How many means did you estimate?"
        ),
        "one-parameter": "You divide RSS by n − 1. The groups' means were estimated too.",
        "slope-not-counted": "You divide RSS by n − k. The slope is a parameter too.",
        "extra-intercept": (
            "You count one parameter too many. With an intercept for each group, there is no "
            "further one."
        ),
        "largest-label": "You count the groups by the largest label. Some numbers are not used.",
        "whole-spread": (
            "The standard error uses the whole spread of x. The slope was learned only from its "
            "spread within the groups."
        ),
        "no-root": "That is the slope's variance. Take its square root.",
    },
    hints=[
        "Fitting a column on the indicators alone gives each row its group's mean. By "
        "Frisch–Waugh–Lovell, which columns need that treatment?",
        "`np.unique(groups, return_inverse=True)` numbers the groups from 0. Then "
        "`np.bincount(codes, weights=x)` gives each group's total, and `np.bincount(codes)` its "
        "size.",
        "The short fit has the full fit's residuals, but p must count the full fit's parameters.",
    ],
)

ISLAND_GUESS = Prediction(
    id="island-guess",
    name="island_guess",
    outcome="with the species in the model, F for the island is 0.03.",
    experiment="island-test",
)


def _island_tests(slip: Slip) -> Any:
    penguins = load_penguins()
    y = penguins["body_mass_g"]

    def fit(*features: str) -> tuple[float, int]:
        """Return the RSS and the number of parameters."""
        columns = [np.ones(len(y))]
        for feature in features:
            names, codes = np.unique(penguins[feature], return_inverse=True)
            indicators = np.eye(len(names))[codes]
            columns.append(slip(indicators[:, 1:], all_indicators=indicators, numbered=codes))
        A = np.column_stack(columns)
        r = y - A @ np.linalg.lstsq(A, y)[0]
        return r @ r, A.shape[1]

    def statistic(added: str, *held: str) -> float:
        (rss_0, p_0), (rss, p) = fit(*slip(held, against_the_mean=())), fit(added, *held)
        noise = slip(rss / (len(y) - p), smaller_noise=rss_0 / (len(y) - p_0))
        return float((rss_0 - rss) / slip(p - p_0, whole_gain=1) / noise)

    return [statistic("island"), statistic("island", "species"), statistic("species", "island")]


ISLAND_TEST = Value(
    id="island-test",
    title="Does the island matter?",
    name="island_f",
    reference=_island_tests,
    same=within(0.006, each=5e-4),
    mistakes={
        "numbered": "You number the categories 0, 1 and 2, in one column. Give them indicators.",
        "all-indicators": (
            "You count three columns for each feature. Beside the ones, only two are independent."
        ),
        "against-the-mean": (
            "Each test is against the intercept alone. In the last two, the smaller model keeps "
            "the other feature."
        ),
        "smaller-noise": "The bottom of F comes from the smaller model. Use the larger one's.",
        "whole-gain": "The top of F is the gain for each extra column. Divide it by m.",
    },
    hints=[
        "There are four models: the ones alone, with the island, with the species, and with both.",
        "`labels[:, None] == np.unique(labels)[1:]` gives a feature's two indicators. Every test "
        "has m = 2, and p is 3 or 5.",
    ],
)

F_IS_T_SQUARED = Exercise(
    id="f-is-t-squared",
    title="One column, two tests",
    hints=[
        "Fit both y and the new column on the smaller model. What is the squared length of what "
        "is left of y?",
        "Frisch–Waugh–Lovell splits what is left of y into a multiple of what is left of x, and "
        "the larger model's residuals. What is the angle between those two?",
    ],
)

EXERCISES = [
    NEW_BASELINE,
    RENT_PERCENTAGES,
    ENCODING_BUG,
    OWN_REVERSAL,
    ISLAND_GUESS,
    ISLAND_TEST,
    WITHIN_SLOPE,
    F_IS_T_SQUARED,
]

"""Better starts and other distances."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sumsq.base.arrays import Labels, Matrix
from sumsq.practice.answers import within
from sumsq.practice.exercise import Case, Example, Exercise, Function, Value
from sumsq.practice.slips import Slip
from sumsq.practice.verdict import Wrong

from .problems import (
    squares_to,
    table,
)


def _bad_start_chance(slip: Slip) -> Any:
    power = slip(2, unsquared=1, uniform=0)
    seconds = [1 / (1 + 3**power), 1 / (1 + 2**power)]  # after 0, and after 1
    total = slip(sum(seconds), zero_first=seconds[0], one_first=seconds[1])
    chance = total / slip(3, first_draw_forgotten=1, two_first_draws=2)
    return slip(chance, complement=1 - chance)


BAD_START_CHANCE = Value(
    id="bad-start-chance",
    title="The chance of a bad start",
    name="bad_start_chance",
    reference=_bad_start_chance,
    same=within(0.002),
    mistakes={
        "unsquared": "Your chances follow the distances, and not their squares.",
        "zero-first": "That is 0 and then 1. They could also come the other way.",
        "first-draw-forgotten": "Each order also needs its first centre to be drawn.",
        "two-first-draws": "The first centre is drawn from all three points.",
        "uniform": "That is for equal chances. k-means++ favours the far point.",
        "one-first": "That is 1 and then 0, or twice 0 and then 1. Each order has its own chance.",
        "complement": "That is the chance that it does not happen.",
    },
    hints=[
        "There are two orders in which it can happen. Find the chance of each, and add.",
        "If the first centre is 0, the squared distances are 0, 1 and 9. What share has 1?",
    ],
)


def _trials(rng: np.random.Generator) -> Iterator[Case]:
    X = np.c_[[0.0, 2, 7, 10, 20]]
    yield {"X": X, "centres": X[:1], "candidates": X[[2, 4]]}
    for n, d, k, count in (6, 2, 2, 3), (5, 3, 1, 1), (25, 3, 3, 4):
        X = table(rng, n, d)
        yield {"X": X, "centres": X[:k], "candidates": X[-count:]}


def _trial_inertias(slip: Slip, X: Matrix, centres: Matrix, candidates: Matrix) -> Any:
    now, new = squares_to(X, centres).min(axis=1, keepdims=True), squares_to(X, candidates)
    costs = slip(
        np.minimum(now, new),
        candidate_alone=new,
        never_added=now + 0 * new,
        farther=np.maximum(now, new),
    )
    costs = slip(costs, planted=np.minimum.accumulate(costs, axis=1)) ** slip(1, unsquared=0.5)
    return costs.sum(axis=0) / slip(1, mean_cost=len(X))


GREEDY_BUG = Function(
    id="greedy-bug",
    title="Find the bug in a greedy draw",
    name="trial_inertias",
    cases=_trials,
    reference=_trial_inertias,
    mistakes={
        "planted": (
            "Each candidate is still scored together with all those before it. A trial must leave "
            "the distances as they were."
        ),
        "candidate-alone": (
            "Every row now goes to the candidate. A row keeps its old centre if that is nearer."
        ),
        "never-added": "That is the inertia before any candidate is added. Which array do you sum?",
        "unsquared": "You add up distances. Inertia adds their squares.",
        "farther": "Each row goes to the farther of its centre and the candidate.",
        "mean-cost": "You average the rows' costs. Inertia is their sum.",
    },
    hints=[
        "Give it the same candidates in the opposite order. Should a candidate's score change?",
        "What does `nearest` hold when the second candidate's turn begins?",
    ],
)


def _beats_the_median(answer: dict[str, Matrix]) -> None:
    points, centre = answer["points"], answer["centre"]
    median = np.median(points, axis=0)
    ours, theirs = (np.linalg.norm(points - c, axis=1).sum() for c in (median, centre))
    if theirs < ours * (1 - 1e-12):
        return
    finding = f"The median costs {ours:.5g}, and your centre costs {theirs:.5g}."
    # The median is best if the unit pulls of the points away from it cannot outweigh those on it.
    away = (points - median)[(points != median).any(axis=1)]
    pull = np.linalg.norm((away / np.hypot(*away.T)[:, None]).sum(axis=0))
    raise Wrong(finding, "median-is-best" if pull <= 3 - len(away) + 1e-9 else "poor-centre")


BEAT_THE_MEDIAN = Example(
    id="beat-the-median",
    title="The median, as the crow flies",
    name="crow",
    like={"points": np.zeros((3, 2)), "centre": np.zeros(2)},
    test=_beats_the_median,
    mistakes={
        "median-is-best": (
            "No centre can beat the median of these points. Make them a less flat triangle."
        ),
        "poor-centre": (
            "These points will do, but not this centre. Try a short move from the median, in the "
            "direction that brings it nearer to two of them."
        ),
    },
    hints=[
        "Choose a right-angled triangle whose median is one of its own corners.",
        "Move a little from that corner into the triangle. You get further from one point, and "
        "nearer to two.",
    ],
)


def _solutions(rng: np.random.Generator) -> Iterator[Case]:
    yield {"X": np.c_[[0.0, 1, 4, 10, 13]], "centres": np.c_[[0.5, 4, 11]]}
    for n, d, k in (6, 2, 2), (3, 3, 3), (30, 4, 5):
        yield {"X": table(rng, n, d), "centres": table(rng, k, d)}
    yield "the last centre has no rows", {"X": np.c_[[1.0, 3, 8]], "centres": np.c_[[2.0, 7, 50]]}


def _removal_costs(slip: Slip, X: Matrix, centres: Matrix) -> Any:
    squares = squares_to(X, centres)
    labels, costs = squares.argmin(axis=1), np.sort(squares) ** slip(1, unsquared=0.5)
    now, then = costs[:, 0], costs[:, slip(1, farthest_centre=-1)]
    rises = slip(
        then - now, new_cost=then, own_inertia=now, squared_difference=(then**0.5 - now**0.5) ** 2
    )
    totals = np.bincount(labels, rises, slip(len(centres), unused_centre_left_out=0))
    if "one-row-each" in slip:
        totals[labels] = rises
    return totals + slip(0, whole_inertia=now.sum())


REMOVAL_COSTS = Function(
    id="removal-costs",
    title="Which centre would be missed least?",
    name="removal_costs",
    cases=_solutions,
    reference=_removal_costs,
    mistakes={
        "new-cost": (
            "That is what the rows would pay afterwards. They were already paying something."
        ),
        "own-inertia": "That is what each centre's rows pay now. What would they pay without it?",
        "whole-inertia": "That is the whole inertia without each centre. Return only the rise.",
        "unsquared": "You compare distances. Inertia is made of their squares.",
        "squared-difference": (
            "You square the difference of two distances. Take the difference of their squares."
        ),
        "farthest-centre": (
            "Your rows fall back on the farthest centre. They would choose the next nearest."
        ),
        "unused-centre-left-out": (
            "A last centre with no rows is left out. It still needs its entry."
        ),
        "one-row-each": (
            "Only one row of each centre counts. `a[labels] += b` writes once per label."
        ),
    },
    hints=[
        "Build the n × k table of squared distances. Only the rows of the removed centre change "
        "their cost.",
        "Sort each row of the table. Its first two entries are that row's cost now, and its cost "
        "if its centre goes. Add up the differences by label.",
    ],
)


def _partitions(rng: np.random.Generator) -> Iterator[Case]:
    def line(x: list[float], labels: list[int]) -> dict[str, Any]:
        return {"X": np.c_[x].astype(float), "labels": np.array(labels)}

    yield line([0, 5, 9, 12], [0, 0, 1, 1])
    yield {"X": table(rng, 7, 2), "labels": rng.permutation(np.arange(7) % 2)}
    yield "every move does harm", line([0, 1, 2, 10, 12], [0, 0, 0, 1, 1])
    yield "some rows are alone", line([0, 3, 8, 9, 20], [0, 0, 0, 1, 2])
    yield "some rows are alone", line([0, 1, 7, 9], [0, 1, 2, 2])
    yield {"X": table(rng, 20, 3), "labels": rng.permutation(np.arange(20) % 4)}


def _best_move(slip: Slip, X: Matrix, labels: Labels) -> Any:
    m, own = np.bincount(labels), labels[:, None] == np.unique(labels)
    squares = squares_to(X, own.T @ X / m[:, None]) ** slip(1, unsquared=0.5)
    join = slip(m / (m + 1), means_held_still=1, new_mean_held_still=1, factors_swapped=(m + 1) / m)
    leave = slip(
        m / np.maximum(m - 1, 1),  # a lone row is at its mean, and saves nothing
        means_held_still=1,
        old_mean_held_still=1,
        same_factor=m / (m + 1),
        mean_with_the_row=(m - 1) / m,
        factors_swapped=(m - 1) / m,
        no_saving=0,
    )
    changes = join * squares - (leave * squares)[own][:, None]
    allowed = slip(~own, joins_its_own=True) & slip(m[labels, None] > 1, empties_a_cluster=True)
    best = slip(np.min, worst_move=np.max)(changes[np.broadcast_to(allowed, own.shape)])
    best += slip(0, new_inertia=squares[own].sum())
    return slip(best, never_positive=min(best, 0)) * slip(1, flipped_sign=-1)


BEST_MOVE = Function(
    id="best-move",
    title="The best single move",
    name="best_move",
    cases=_partitions,
    reference=_best_move,
    mistakes={
        "means-held-still": (
            "That is the change with the centres held still, as Lloyd's algorithm sees it. Both "
            "means move."
        ),
        "old-mean-held-still": (
            "You move the mean that gains the row. The one that loses it moves too."
        ),
        "new-mean-held-still": (
            "You move the mean that loses the row. The one that gains it moves too."
        ),
        "same-factor": (
            "You use the factor for joining on the way out too. A cluster that a row leaves was "
            "one of m − 1 rows before that row joined it."
        ),
        "mean-with-the-row": (
            "The factor (m − 1)/m for leaving goes with the distance to the other rows' mean. You "
            "measure to the mean of all m."
        ),
        "factors-swapped": (
            "Your factors are upside down. A mean moves towards a row that joins it, which makes "
            "joining cheaper."
        ),
        "joins-its-own": (
            "You let a row join the cluster that it is in, where the formula does not hold."
        ),
        "empties-a-cluster": (
            "You let a row that is alone leave its cluster, which would then be empty."
        ),
        "never-positive": (
            "Staying put is not a move. If every move raises the inertia, return the least rise."
        ),
        "flipped-sign": "The change is the new inertia minus the old.",
        "no-saving": "You count the cost of joining, but not what the row saves by leaving.",
        "unsquared": "You use distances. Inertia is made of their squares.",
        "new-inertia": "You return the inertia after the move, and not the change.",
        "worst-move": "You return the greatest change. The best move has the least.",
    },
    hints=[
        "To find the saving from leaving, run the formula backwards: the row joins the other m − "
        "1. How far is it from their mean, compared with the mean of all m?",
        "Leaving saves m/(m − 1) times the squared distance to the row's present mean.",
        "Build the n × k table of changes. Put infinity in each row's own cluster and in the rows "
        "that are alone, and take the least entry.",
    ],
)

FURTHEST_FIRST = Exercise(
    id="furthest-first",
    title="What the furthest row is good for",
    hints=[
        "Run the rule for one more step. How close together can any two of those k + 1 rows be?",
        "With k + 1 rows and only k rival centres, two of the rows share a nearest centre. Use "
        "the triangle inequality.",
    ],
)

EXERCISES = [
    BAD_START_CHANCE,
    GREEDY_BUG,
    BEAT_THE_MEDIAN,
    REMOVAL_COSTS,
    BEST_MOVE,
    FURTHEST_FIRST,
]

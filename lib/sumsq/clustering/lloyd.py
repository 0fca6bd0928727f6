"""Lloyd's algorithm: give each row to its nearest centre, move each centre, and repeat."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from sumsq.base.arrays import Labels, Matrix
from sumsq.clustering.distances import Cost, Update, means, squared_distance

Assign: TypeAlias = Callable[[Matrix, Matrix, Cost], Labels]


class State(NamedTuple):
    """Centres of shape (k, d), and the number of each row's nearest centre."""

    centres: Matrix
    labels: Labels


def nearest(X: Matrix, centres: Matrix, cost: Cost = squared_distance) -> Labels:
    """Return the number of each row's nearest centre. A tie goes to the lowest number."""
    labels: Labels = np.argmin([cost(X, centre) for centre in centres], axis=0)
    return labels


def lloyd(
    X: Matrix,
    centres: Matrix,
    cost: Cost = squared_distance,
    update: Update = means,
    assign: Assign = nearest,
) -> Iterator[State]:
    """Yield the state after each assignment, until one changes nothing."""
    previous = None
    while True:
        labels = assign(X, centres, cost)
        state = fill_empty(X, State(centres, labels), cost, assign)
        yield state
        if previous is not None and np.array_equal(state.labels, previous):
            return
        previous = state.labels
        centres = update(X, state.labels, len(centres))


def fill_empty(
    X: Matrix, state: State, cost: Cost = squared_distance, assign: Assign = nearest
) -> State:
    """While a centre has no rows, move it onto the row that costs most, and assign again."""
    k = len(state.centres)
    while True:
        sizes = np.bincount(state.labels, minlength=k)
        if sizes.all():
            return state
        costs = cost(X, state.centres[state.labels])
        if not costs.any():
            raise ValueError(
                f"Only {np.count_nonzero(sizes)} rows of X can be told apart, which is too few "
                f"for {k} clusters. Ask for fewer."
            )
        centres = state.centres.copy()
        centres[sizes.argmin()] = X[costs.argmax()]
        state = State(centres, assign(X, centres, cost))


def inertia(X: Matrix, state: State, cost: Cost = squared_distance) -> float:
    """Return the total cost, which k-means tries to make small."""
    return float(cost(X, state.centres[state.labels]).sum())

"""A NumPy warm-up."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sumsq.base.arrays import Matrix, Vector
from sumsq.practice.exercise import Behaviour, Case, Function, Graded, Prediction, Run
from sumsq.practice.slips import Slip
from sumsq.practice.verdict import Wrong

from .problems import table
from .shuffles import SHUFFLE, check_shuffles

# For each expression: its shape, and the mistakes that give others.
_SHAPES: dict[str, tuple[tuple[int, ...], dict[tuple[int, ...], str]]] = {
    "X[0]": ((3,), {(1, 3): "index-keeps-axis", (5,): "columns-first"}),
    "X[:, 0]": ((5,), {(5, 1): "index-keeps-axis", (3,): "columns-first"}),
    "X[:, :1]": ((5, 1), {(5,): "slice-drops-axis", (5, 2): "slice-includes-end"}),
    "X.mean(axis=0)": ((3,), {(5,): "axis-stays", (1, 3): "mean-keeps-axis"}),
    "X @ w": ((5,), {(5, 1): "product-is-column", (5, 3): "entry-by-entry"}),
    "X.T @ X": ((3, 3), {(5, 5): "inner-sizes"}),
}


class _Shapes(Graded):
    """Not a `Value`, whose verdicts would speak of the shape of a shape."""

    def judge(self, answer: Any) -> None:
        given = self._read_value(answer, {key: list(shape) for key, (shape, _) in _SHAPES.items()})
        for expression, (right, mistakes) in _SHAPES.items():
            if given[expression].ndim != 1:
                raise Wrong(f"Your shape for `{expression}` is not a tuple of sizes.", "no-comma")
            if (shape := tuple(given[expression].tolist())) != right:
                raise Wrong(f"Look again at the shape of `{expression}`.", mistakes.get(shape))


SHAPES = _Shapes(
    id="shapes",
    title="Six shapes",
    name="shapes",
    mistakes={
        "no-comma": "A tuple of one number needs its comma: `(4,)`. Without it, `(4)` is just 4.",
        "index-keeps-axis": "A single number as an index removes its axis. It leaves no 1 behind.",
        "columns-first": "The first index picks rows, and the second picks columns.",
        "slice-drops-axis": "A slice keeps its axis, even when only one column is left.",
        "slice-includes-end": "A slice stops before its end, so `:1` takes position 0 alone.",
        "axis-stays": "`axis=0` names the axis that goes, and not the one that stays.",
        "mean-keeps-axis": "A mean removes its axis, unless you ask for `keepdims=True`.",
        "product-is-column": "`w` has one axis, and the product removes it. No 1 takes its place.",
        "entry-by-entry": "That is the shape of `X * w`. The product `@` also adds along each row.",
        "inner-sizes": "A product keeps the outer sizes. Write down the shape of `X.T` first.",
    },
    hints=[
        "Write down (5, 3), and cross out each axis that the expression removes. A tuple of one "
        "number needs its comma.",
        "To see for yourself, make `X = np.ones((5, 3))` and print `X[0].shape`.",
    ],
)


def _tables(rng: np.random.Generator) -> Iterator[Case]:
    for n, d in (3, 2), (3, 3), (2, 4), (4, 1):
        yield {"X": rng.uniform(1, 9, (n, d)).round(1)}
    yield "the table has one row", {"X": np.array([[2.0, 6]])}


def _add_ones(slip: Slip, X: Matrix) -> Any:
    parts = [np.full(len(X), slip(1, zeros=0)), slip(X, overwritten=X[:, 1:])]
    A = np.column_stack(slip(parts, ones_last=parts[::-1]))
    return slip(A, row_of_ones=np.vstack([np.ones(X.shape[1]), X]))


ONES_IN_FRONT = Function(
    id="ones-in-front",
    title="A column of ones",
    name="add_ones",
    cases=_tables,
    reference=_add_ones,
    mistakes={
        "ones-last": "The ones come last. They go first.",
        "row-of-ones": "You add a row of ones. It should be a column, with a 1 for each row.",
        "overwritten": "The ones replace the first feature. They should stand beside it.",
        "zeros": "The new column holds zeros.",
    },
    hints=[
        "You need as many ones as `X` has rows, which is `len(X)`.",
        "Give `np.column_stack` a list of two things: the vector of ones, then `X`.",
    ],
)


def _row_shares(slip: Slip, X: Matrix) -> Any:
    sums = X.sum(axis=slip(1, down_the_columns=0, no_axis=None), keepdims="flat-sums" not in slip)
    return X / slip(sums, means=sums / X.shape[1])


ROW_SHARES = Function(
    id="row-shares",
    title="Each row as shares",
    name="row_shares",
    cases=_tables,
    reference=_row_shares,
    mistakes={
        "down-the-columns": "Your columns add up to 1. Which axis runs along a row?",
        "no-axis": "You divide by the sum of the whole table. Each row needs its own.",
        "flat-sums": "Sums of shape (n,) line up with the columns. Give them the shape (n, 1).",
        "means": "You divide by each row's mean, and not by its sum.",
    },
    hints=[
        "`X.sum(axis=1)` has a sum for each row. What is its shape?",
        "Line that shape up with (n, d), from the right. It needs a second axis, of size 1.",
    ],
)


def _lines(rng: np.random.Generator) -> Iterator[Case]:
    yield {"X": np.c_[[1.0, 2, 4]], "y": np.array([2.0, 4, 8]), "w": 2.0}
    for n, w in (4, 3.0), (9, -0.5):
        yield {"X": table(rng, n, 1), "y": rng.normal(3, 2, n).round(1), "w": w}


def _mean_squared_error(slip: Slip, X: Matrix, y: Vector, w: float) -> Any:
    errors = w * slip(X[:, 0], planted=X, first_row=X[0]) - y
    return np.mean(errors**2) * slip(1, summed=len(y))


COLUMN_BUG = Function(
    id="column-bug",
    title="Find the bug in a mean squared error",
    name="mean_squared_error",
    cases=_lines,
    reference=_mean_squared_error,
    mistakes={
        "planted": (
            "A column of shape (n, 1) still meets `y`, of shape (n,). So every prediction is "
            "compared with every target."
        ),
        "first-row": "`X[0]` is the first row. You want the first column.",
        "summed": "That is the sum of the squared errors, and not their mean.",
    },
    hints=[
        "Print `errors.shape`. How many errors should there be?",
        "Give the predictions and the targets the same shape before you subtract.",
    ],
)


def _rows_and_centres(rng: np.random.Generator) -> Iterator[Case]:
    for n, k, d in (3, 2, 2), (3, 3, 3), (4, 2, 1), (6, 4, 3):
        yield {"X": table(rng, n, d), "centres": table(rng, k, d)}
    yield "there is one centre", {"X": table(rng, 3, 2), "centres": table(rng, 1, 2)}


def _squared_distances(slip: Slip, X: Matrix, centres: Matrix) -> Any:
    gaps = X[:, None] - centres
    terms = slip(gaps**2, sizes=np.abs(gaps))
    total = slip(terms.sum(axis=2), square_of_sum=gaps.sum(axis=2) ** 2, means=terms.mean(axis=2))
    total = slip(total, rooted=total**0.5)
    return slip(total, transposed=total.T)


ALL_DISTANCES = Function(
    id="all-distances",
    title="Every row against every centre",
    name="squared_distances",
    cases=_rows_and_centres,
    reference=_squared_distances,
    mistakes={
        "rooted": "Those are the distances themselves. Return their squares.",
        "square-of-sum": "You add the differences before you square them. Mind the brackets.",
        "sizes": "You add up the sizes of the differences, and not their squares.",
        "means": "You average over the features. A squared distance is their sum.",
        "transposed": "You have a row for each centre. The rows of `X` go down the side.",
    },
    hints=[
        "What is the shape of `X[:, None] - centres`, and what does its entry [i, j] hold?",
        "Square every entry, and sum along the axis of the features, which is the last.",
    ],
)

VIEW_GUESS = Prediction(
    id="guess-view",
    name="view_guess",
    outcome=(
        "[10, 20, 3, 4]. The slice shares its memory with `x`, so writing to it changes `x`. "
        "The mask made a copy."
    ),
)


def _swaps(rng: np.random.Generator) -> Iterator[Case]:
    for n, d, i, j in (3, 2, 0, 2), (3, 3, 2, 1), (5, 4, 1, 3):
        yield {"X": table(rng, n, d), "i": i, "j": j}
    yield "the two rows are the same one", {"X": table(rng, 2, 2), "i": 1, "j": 1}


def _swap_rows(slip: Slip, X: Matrix, i: int, j: int) -> Any:
    swapped = X.copy()
    swapped[[i, j]] = X[slip([j, i], planted=[j, j], other_row_lost=[i, i], unchanged=[i, j])]
    return swapped


SWAP_BUG = Function(
    id="swap-bug",
    title="Find the bug in a swap",
    name="swap_rows",
    cases=_swaps,
    reference=_swap_rows,
    mistakes={
        "planted": (
            "A row of an array is a view, and not a copy. Once row `i` is overwritten, whatever "
            "you saved of it shows the new numbers."
        ),
        "other-row-lost": "Now row `j` is the one lost. A saved row is a view unless you copy it.",
        "unchanged": "The rows come back where they were. Which array do you return?",
    },
    hints=[
        "The two assignments happen one after the other. After the first, what does the view "
        "`swapped[i]` show?",
        "Read the two rows from somewhere that is not being written to.",
    ],
)


def _gappy(rng: np.random.Generator) -> Iterator[Case]:
    yield {"x": np.array([1, -1, 2])}
    yield {"x": np.array([-1, 7, 0, -1, 4])}
    yield "an entry is negative, and is not a gap", {"x": np.array([2.5, -1, -4, 8.25])}
    yield "there is no gap", {"x": np.array([3, 5])}


def _fill_gaps(slip: Slip, x: Vector) -> Any:
    mean = slip(x[x != -1], gaps_in_mean=x).mean()
    filled = np.where(x == -1, slip(mean, rounded=mean.round()), x)
    return slip(filled, planted=filled.astype(x.dtype))


DTYPE_BUG = Function(
    id="dtype-bug",
    title="Find the bug in a filled gap",
    name="fill_gaps",
    cases=_gappy,
    reference=_fill_gaps,
    mistakes={
        "planted": "The mean is still written into an array of integers, which drops its fraction.",
        "gaps-in-mean": "Your mean counts each gap as a −1.",
        "rounded": "You round the mean to fit the array. Make an array that fits the mean.",
    },
    hints=[
        "Print `filled.dtype` for each of the two examples.",
        "Converting at the end is too late. `filled` must hold floats before the mean goes in.",
    ],
)


def _shuffles_together(run: Run) -> None:
    y = np.arange(6.0)
    X = np.column_stack([y, 10 + y])

    def order(rng: np.random.Generator) -> Any:
        rows, targets = run({"X": X, "y": y, "rng": rng}, (X, y))
        shown = f"returned = ({rows.tolist()}, {targets.tolist()})"
        if not all(row in X.tolist() for row in rows.tolist()):
            raise Wrong("Some of your rows are not rows of `X`.", "rows-broken", shown)
        if not np.array_equal(rows[:, 0], targets):
            raise Wrong("Each target began equal to its row's first entry.", "unpaired", shown)
        return targets

    check_shuffles(order, len(y))


SHUFFLE_TOGETHER = Behaviour(
    id="shuffle-together",
    title="Shuffle a table and its targets",
    name="shuffle_together",
    test=_shuffles_together,
    mistakes={
        "rows-broken": "The numbers in a row belong together. Move whole rows.",
        "unpaired": "Yours have parted. Each call of `rng` gives a new order, so call it once.",
        **SHUFFLE,
    },
    hints=[
        "Shuffle the row numbers, and not the arrays.",
        "If `order` is an array of row numbers, `X[order]` has the rows in that order.",
    ],
)

EXERCISES = [
    SHAPES,
    ONES_IN_FRONT,
    ROW_SHARES,
    COLUMN_BUG,
    ALL_DISTANCES,
    VIEW_GUESS,
    SWAP_BUG,
    DTYPE_BUG,
    SHUFFLE_TOGETHER,
]

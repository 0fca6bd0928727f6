"""Hold rows back, to judge a model on data that it has not seen."""

import copy
import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sumsq.base.arrays import Seed, Vector
from sumsq.base.settings import as_choice, as_count, as_generator, as_number
from sumsq.base.validation import as_matrix, as_rows, as_vector, check_same_length, check_same_order
from sumsq.metrics import mean_absolute_error, mean_squared_error, r2_score, root_mean_squared_error

# A "neg_" score is minus the error, so that higher is always better.
_SCORES = {
    "r2": r2_score,
    "neg_mean_absolute_error": mean_absolute_error,
    "neg_mean_squared_error": mean_squared_error,
    "neg_root_mean_squared_error": root_mean_squared_error,
}


def train_test_split(
    *arrays: Any, test_size: float = 0.25, shuffle: bool = True, random_state: Seed = None
) -> list[Any]:
    """Split each array into its training rows and its test rows, all in the same way.

    `test_size` is a fraction of the rows, rounded up, or a whole number of them. With
    `shuffle=False` the last rows are the test rows. DataFrames stay DataFrames.

    >>> train_test_split([10, 11, 12, 13, 14], test_size=0.2, shuffle=False)
    [array([10, 11, 12, 13]), array([14])]
    """
    if not arrays:
        raise ValueError("There is nothing to split. Pass X, or X and y.")
    tables = {f"array {i}": as_rows(array, f"array {i}") for i, array in enumerate(arrays)}
    check_same_length(**tables)
    check_same_order(**tables)
    n = len(arrays[0])
    if isinstance(test_size, int | np.integer):
        n_test = as_count(test_size, "test_size")
    else:
        n_test = math.ceil(n * as_number(test_size, "test_size", positive=True, below=1))
    if n_test >= n:
        raise ValueError(
            f"test_size={test_size} leaves none of the {n} rows to train on. Lower it."
        )
    order = as_generator(random_state).permutation(n) if shuffle else np.arange(n)
    train, test = order[:-n_test], order[-n_test:]
    parts = []
    for table in tables.values():  # `take` is table[rows], for arrays and DataFrames alike
        parts += [table.take(train, axis=0), table.take(test, axis=0)]
    return parts


def folds(n: int, cv: int) -> Iterator[slice]:
    """Yield `cv` consecutive blocks of the n rows, whose sizes differ by at most one."""
    if as_count(cv, "cv", least=2) > n:
        raise ValueError(f"cv={cv} needs at least {cv} rows, but there are {n}. Lower cv.")
    size, longer = divmod(n, cv)  # the first `longer` folds get one more row
    edges = [i * size + min(i, longer) for i in range(cv + 1)]
    return (slice(start, stop) for start, stop in pairwise(edges))


def cross_val_score(
    estimator: Any, X: ArrayLike, y: ArrayLike, *, cv: int = 5, scoring: str | None = None
) -> Vector:
    """Return one score for each of `cv` folds, from a copy of `estimator` fitted on the others.

    Folds are consecutive blocks of rows, so shuffle sorted data first. By default the score is the
    estimator's own, which is R² for a regressor. `scoring` may be `"r2"`,
    `"neg_mean_squared_error"`, `"neg_root_mean_squared_error"` or `"neg_mean_absolute_error"`;
    higher is always better.

    >>> from sumsq import LinearRegression
    >>> cross_val_score(LinearRegression(), range(6), [0, 2, 4, 6, 8, 10], cv=3).round(6)
    array([1., 1., 1.])
    """
    as_choice(scoring, "scoring", [None, *_SCORES])
    features = as_matrix(X)
    table = as_rows(X, "X") if hasattr(X, "columns") else features  # a frame keeps its names
    classifier = getattr(estimator, "_kind", None) == "classifier"
    target = np.asarray(y) if classifier else as_vector(y)
    check_same_length(X=features, y=target)
    check_same_order(X=X, y=y)
    rows = np.arange(len(target))
    scores = []
    for fold in folds(len(target), cv):
        train = np.delete(rows, fold)
        held_out = table.take(rows[fold], axis=0)
        model = copy.deepcopy(estimator).fit(table.take(train, axis=0), target[train])
        if scoring is None:
            scores.append(model.score(held_out, target[fold]))
        else:
            value = _SCORES[scoring](target[fold], model.predict(held_out))
            scores.append(-value if scoring.startswith("neg_") else value)
    return np.array(scores)

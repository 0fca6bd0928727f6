"""Compare two labellings of the same rows, whatever their labels are called."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sumsq.base.arrays import Labels
from sumsq.base.validation import as_labels, check_same_length, check_same_order
from sumsq.results.clustering import CrossTable

# Far more counts than anyone can read; past it, one of the arguments is not a set of labels.
MOST_COUNTS = 10_000_000


def adjusted_rand_index(first: Labels, second: Labels) -> float:
    """Return (T − PQ/N)/((P + Q)/2 − PQ/N).

    Of the N pairs of rows, the first labelling puts P together, the second Q, and both T.
    """
    n = len(first)
    N = n * (n - 1) // 2
    P = pairs_together(first)
    Q = pairs_together(second)
    T = pairs_together(first.astype(np.int64) * n + second)  # the labels as two digits, base n
    if T == P == Q:  # the same groups, which includes every case of 0/0
        return 1.0
    # Top and bottom are multiplied by 2N, which leaves whole numbers, and those are exact.
    return 2 * (T * N - P * Q) / ((P + Q) * N - 2 * P * Q)


def pairs_together(labels: NDArray[np.integer[Any]]) -> int:
    """Return the number of pairs of rows that share a label. A group of m has m(m − 1)/2."""
    sizes = np.unique(labels, return_counts=True)[1].astype(np.int64)
    return int(sizes @ (sizes - 1)) // 2


# The method ends here. What follows takes labels of any kind, and checks them.


def adjusted_rand_score(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """Return how well two labellings agree: 1 for the same groups, and about 0 by chance.

    >>> adjusted_rand_score(["cat", "cat", "dog", "dog"], [1, 1, 0, 0])
    1.0
    """
    (_, first), (_, second) = _two_labellings(labels_true, labels_pred)
    return adjusted_rand_index(first, second)


def cross_tabulate(labels_true: ArrayLike, labels_pred: ArrayLike) -> CrossTable:
    """Count the rows that have each pair of labels. The result displays as a table.

    Its `counts` has a row for each of the first labels, named in `rows`, and a column for each of
    the second, named in `columns`.

    >>> print(cross_tabulate(["cat", "cat", "dog"], [1, 1, 0]))
         0  1
    cat  0  2
    dog  1  0
    """
    (rows, i), (columns, j) = _two_labellings(labels_true, labels_pred)
    if (size := len(rows) * len(columns)) > MOST_COUNTS:
        raise ValueError(
            f"The table would have {len(rows):,} × {len(columns):,} cells; the limit is "
            f"{MOST_COUNTS:,}. Pass labels of groups, not measurements."
        )
    counts = np.bincount(i * len(columns) + j, minlength=size)
    return CrossTable(counts.reshape(len(rows), -1), rows, columns)


def _two_labellings(
    labels_true: ArrayLike, labels_pred: ArrayLike
) -> list[tuple[NDArray[Any], Labels]]:
    first = as_labels(labels_true, "labels_true")
    second = as_labels(labels_pred, "labels_pred")
    check_same_length(labels_true=first[1], labels_pred=second[1])
    check_same_order(labels_true=labels_true, labels_pred=labels_pred)
    return [first, second]

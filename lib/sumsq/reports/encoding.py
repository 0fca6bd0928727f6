"""Turn a table's numbers and categories into the columns that a model is fitted on (chapter 12)."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sumsq.base.arrays import Indices, Matrix

RARE = 5  # a level with fewer rows than this, and under a twentieth of them, is rare
MOST_INDICATORS = 500  # shared among the categories, though each may have LEAST_SHARE
LEAST_SHARE = 50
UNSEEN = -1

Categories = Mapping[str, NDArray[Any]]  # each category's name, and a label for each row


class Indicators:
    """One category's columns. The commonest level is the baseline, and rare ones share a column."""

    def __init__(self, name: str, labels: NDArray[Any], most: int) -> None:
        counts = Counter(labels)
        baseline, *others = sorted(counts, key=lambda level: (-counts[level], level))
        least = np.clip(len(labels) // 20, 2, RARE)
        common = sorted(level for level in others[:most] if counts[level] >= least)
        rare = others[len(common) :]
        pool = [f"({len(rare):,} rare levels)"] if len(rare) > 1 else rare
        self.baseline = f"{name}: {baseline}"
        self.names = [f"{name}: {level}" for level in common + pool]
        self._codes = {level: code for code, level in enumerate([baseline, *common])}
        self._codes |= dict.fromkeys(rare, 1 + len(common))
        sizes = [counts[level] for level in self._codes]
        self._shares = np.bincount(list(self._codes.values()), weights=sizes) / len(labels)
        self.pooled_share = self._shares[-1] if len(rare) > 1 else 0.0

    def codes(self, labels: NDArray[Any]) -> Indices:
        """Return the column of each label, counted from 1. The baseline gets 0."""
        return np.array([self._codes.get(label, UNSEEN) for label in labels.tolist()])

    def apply(self, labels: NDArray[Any]) -> Matrix:
        """Return the columns. A level that was never seen gets their means: the average level."""
        patterns = np.vstack([np.eye(len(self._shares)), self._shares])  # UNSEEN picks the last row
        return patterns[self.codes(labels), 1:]


def learn_indicators(categories: Categories) -> dict[str, Indicators]:
    """Return each category's indicators, from the rows that a model will be fitted on."""
    sizes = [len(set(labels)) - 1 for labels in categories.values()]
    most = MOST_INDICATORS
    while most > LEAST_SHARE and np.minimum(sizes, most).sum() > MOST_INDICATORS:
        most -= 1
    return {name: Indicators(name, labels, most) for name, labels in categories.items()}


def encode(numbers: Matrix, categories: Categories, indicators: Mapping[str, Indicators]) -> Matrix:
    """Return the numbers, and then each category's indicator columns."""
    blocks = [indicators[name].apply(categories[name]) for name in indicators]
    return np.hstack([numbers, *blocks])

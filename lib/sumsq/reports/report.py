"""What both kinds of report share: the features in use, and results for new rows."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import compress
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from sumsq.base.arrays import Matrix, is_rounding
from sumsq.base.validation import Columns
from sumsq.display import TextTable
from sumsq.reports.encoding import Categories
from sumsq.reports.page import Sentences, number, part_of, put
from sumsq.tables import Table
from sumsq.tables.cells import listed

LEAST_ROWS = 3
SLOW_CELLS = 100_000  # past this many numbers, a report says what it is doing


class Results(TextTable):
    """New `columns` for the rows of a `table`, and their `source`. It displays the first few."""

    def __init__(self, table: Table, columns: dict[str, NDArray[Any]], fitted: Table) -> None:
        self.table = table
        self.columns = columns
        self.source = f"the rows of {table.source}, from a fit to {fitted.source}"
        rows = [
            [table.place(i), *(number(v) if isinstance(v, float) else v for v in values)]
            for i, *values in zip(range(5), *columns.values(), strict=False)
        ]
        note = f"{part_of(len(rows), len(table.X), 'rows')}For {self.source}."
        super().__init__(["", *columns], rows, " ".join([note, *table.cautions]))

    def save(
        self, path: str | os.PathLike[str], *, overwrite: bool | Literal["own"] = False
    ) -> Path:
        """Save a copy of the file as .csv, .tsv or .xlsx, with these columns and its source added.

        `overwrite="own"` replaces a file only if it is an earlier result.
        """
        return self.table.save(path, self.columns, overwrite=overwrite, signed=True)


class Report(ABC):
    """A model of a table. `X` and `names` are its features, less constants and identifiers."""

    def __init__(self, table: Table, categories: Categories) -> None:
        if len(table.X) < LEAST_ROWS:
            raise ValueError(
                f"A report needs at least {LEAST_ROWS} complete rows, and this table has "
                f"{len(table.X)}. Add rows, or leave out the columns with gaps."
            )
        self.table = table
        self._varies = ~is_rounding(np.ptp(table.X, axis=0), table.X[0])
        self._used = self._varies & ~np.isin(table.feature_names, table.identifiers)
        self.names = list(compress(table.feature_names, self._used))
        self.X = table.X[:, self._used]
        self._needed = [*self.names, *categories]  # the columns that a new row must have
        if not self.names and all(len(set(labels)) == 1 for labels in categories.values()):
            raise ValueError(
                "Every feature is the same in all rows, or is an identifier, or is a category, "
                "which k-means cannot use. Choose columns that vary, and name them in features."
            )

    def show_cautions(self) -> None:
        """Show the reasons to doubt the model."""
        put(Sentences(self.cautions() or ["None of the checks found a reason for caution."]))

    def cautions(self) -> list[str]:
        """Return the reasons to doubt the model."""
        found = self.doubts()
        if not self._varies.all():
            constant = compress(self.table.feature_names, ~self._varies)
            found.append(f"Not used, because they never vary: {listed(constant)}.")
        if self.table.identifiers:
            found.append(
                "Not used, as they seem to label or count the rows: "
                f"{listed(self.table.identifiers)}. If one is a quantity, such as a time, name it "
                "in features with the rest."
            )
        if (n := len(self.X)) < 30:
            found.append(f"With only {n} rows, every figure here could change with a few more.")
        return found

    def doubts(self) -> list[str]:
        """Return what must be settled before the verdict is believed."""
        return [*self.table.doubts, *_about_lost_rows(self.table)]

    def apply(self, path: Any = None, **options: Any) -> Results:
        """Return results for the rows of another file or DataFrame, or of this one.

        A row needs every numeric feature, but no target. The `options` go to `load_table`.
        """
        return self._results(self.table.read_like(path, self._needed, **options))

    @abstractmethod
    def _results(self, new: Table) -> Results: ...

    def _numbers_in(self, X: Any) -> Matrix:
        """Check rows that have the table's numeric features, and return the columns in use."""
        names = tuple(self.table.feature_names)
        return Columns(len(names), names).match(X)[:, self._used]

    def _progress(self, text: str) -> None:
        if self.X.size > SLOW_CELLS:
            print(text, flush=True)


def _about_lost_rows(table: Table) -> Iterator[str]:
    """Yield a doubt if gaps in the features cost over a tenth of the rows."""
    lost = {name: np.delete(table.grid.columns[name].values, table.rows) for name in table.units}
    y = lost.pop(str(table.target_name), None)  # a row with no target could not have been used
    gaps = {name: np.isnan(x if y is None else x[~np.isnan(y)]) for name, x in lost.items()}
    count = np.count_nonzero(np.any([*gaps.values()], axis=0))
    if 10 * count > count + len(table.X):
        means = ""
        if y is not None:
            theirs = number(np.nanmean(y))
            ours = number(np.asarray(table.y).mean())
            means = f" Their mean target is {theirs}, against {ours} in the rest."
        costs = {name: int(mask.sum()) for name, mask in gaps.items()}
        costly = [name for name in costs if 10 * costs[name] > max(costs.values())]
        yield (
            f"This report speaks only for the {len(table.X):,} complete rows: {count:,} more lack "
            f"a number.{means} To keep more rows at the cost of columns, pass "
            f"leave_out=[{listed(costly)}] to load_table."
        )

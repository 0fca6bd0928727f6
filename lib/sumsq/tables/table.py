"""Pick the features and the target from a source's columns."""

import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from sumsq.base.settings import as_choice
from sumsq.datasets import Dataset
from sumsq.display import and_more
from sumsq.tables.cells import listed, name_key, quote, read_number
from sumsq.tables.columns import CATEGORY, DATES, GAP, MIXED, NOTHING, NUMBERS, TEXT
from sumsq.tables.grid import Grid, as_list
from sumsq.tables.saving import SIGNATURE, save_copy


class TableWarning(UserWarning):
    """Some of a file was left out, or read in a way that its owner should check."""


class Table(Dataset):
    """A `Dataset` of the rows that have all their numbers, with `categories` beside `X`."""

    def __init__(
        self, grid: Grid, target: str | None, features: dict[str, str], left_out: dict[str, str]
    ) -> None:
        """`features` gives the kind of each. The grid may spell their names otherwise."""
        self.grid = grid
        self.source = grid.sheet.name
        self.path = grid.sheet.path
        self.left_out = left_out
        self.n_read = len(grid.positions)
        self.has_labels = target is not None and grid.kinds[target] in (CATEGORY, TEXT)
        self.identifiers: list[str] = []  # the columns of X that look like ids or postcodes
        self._inputs = [self.path] if self.path else []  # a saved copy must not replace these
        kinds = features | ({target: CATEGORY if self.has_labels else NUMBERS} if target else {})
        spelt = {name: grid.find(name) for name in kinds}
        columns = {name: grid.columns[spelt[name]] for name in kinds}
        measured = {name: columns[name] for name in kinds if kinds[name] == NUMBERS}
        for name in measured:
            _check_numbers(grid, spelt[name])
        self.units = {name: column.unit for name, column in measured.items()}

        filled = {name: c.finite for name, c in measured.items() if c.good < self.n_read}
        if target and self.has_labels and columns[target].counts[GAP]:
            filled[target] = columns[target].labels() != GAP
        self.missing = {name: int((~has).sum()) for name, has in filled.items()}
        self.rows = np.flatnonzero(np.all([np.ones(self.n_read, bool), *filled.values()], axis=0))
        rows = self.rows if self.missing else slice(None)
        names = [name for name in measured if name != target]
        X = np.empty((len(names), len(self.rows)))
        for j, name in enumerate(names):
            X[j] = columns[name].values[rows]
        y = columns[target].labels(rows) if target and self.has_labels else None
        if target in measured:
            y = measured[target].values[self.rows]
        super().__init__(X.T, y, names, target)
        self.categories = {n: columns[n].labels(rows) for n in features if n not in measured}

        codes = {name: column.gap_code() for name, column in measured.items()}
        self.gap_codes = {name: code for name, code in codes.items() if code is not None}
        self.doubts = [  # for a report to say before its verdict
            f"{code:g} stands apart from the other numbers in {listed(names, 5)}. If it is a code "
            f"for a gap, any fit is wrong until you pass missing=[{code:g}]."
            for code, names in _grouped(self.gap_codes).items()
        ]
        self.cautions = [*grid.cautions, *self._losses(), *self.doubts]
        for name in self.categories:  # Aa and AA may well differ, so they are not merged
            alike = _grouped({label: name_key(label).rstrip(".") for label in columns[name].counts})
            if same := next((labels for labels in alike.values() if len(labels) > 1), None):
                self.cautions.append(f"In {quote(name)}, {listed(same)} count as different labels.")
        if borrowed := [name for name in measured if spelt[name] in grid.borrowed]:
            self.cautions.append(
                f"No cell of {listed(borrowed)} shows its decimal mark, so the other columns' was "
                f'used. Pass decimal="{grid.decimal}" to confirm it, or else the other mark.'
            )

    def __repr__(self) -> str:
        categories = [f"Categories: {listed(self.categories)}."] if self.categories else []
        return "\n".join([super().__repr__(), *categories, *self.notes()])

    def notes(self) -> list[str]:
        """Return, in sentences, all that was left out or assumed."""
        notes = list(self.cautions)
        for reason, names in _grouped(self.left_out).items():
            why = "text that seldom repeats, such as names" if reason == TEXT else reason
            notes.append(f"Columns left out ({why}): {listed(names)}.")
        if self.grid.header is None:
            notes.append("There is no header, so the columns are named by their positions.")
        if self.identifiers:
            notes.append(
                f"Probably labels or row numbers, not quantities: {listed(self.identifiers)}. "
                "A report leaves them out unless you name them in features."
            )
        for unit, names in _grouped({n: unit for n, unit in self.units.items() if unit}).items():
            how = "as fractions, so that 25% is 0.25" if unit == "%" else f"in {quote(unit)}"
            notes.append(f"Read {how}: {listed(names)}.")
        return notes + self.grid.sheet.notes

    def place(self, row: int) -> str:
        """Return where an editor shows a row of `X`, such as "line 5"."""
        return self.grid.place(self.rows[row])

    def read_like(
        self, source: Any = None, features: Sequence[str] | None = None, **options: Any
    ) -> "Table":
        """Return the rows of another source, or of this one, for a model of this table to use.

        They have this table's `features` (by default all, categories too) under the same names,
        and need no target. The `options` go to `load_table`; `missing` and `keep_rows` carry over.
        """
        names = [*self.feature_names, *self.categories] if features is None else features
        kinds = {name: CATEGORY if name in self.categories else NUMBERS for name in names}
        options = {"missing": self.grid.missing, "keep_rows": self.grid.keep_rows} | options
        labelled = [name for name in names if name in self.categories]
        grid = self.grid if source is None else Grid(source, labelled, **options)
        new = Table(grid, None, kinds, {})
        for name, unit in new.units.items():
            units = [self.units.get(name, unit), unit]
            if units[0] != unit and (all(units) or "%" in units):
                old, now = (quote(each) if each else "plain numbers" for each in units)
                raise ValueError(f"{quote(name)} was fitted in {old}, not {now}. Convert it first.")
        new._inputs += self._inputs
        return new if source is None else new._warned()

    def save(
        self,
        path: str | os.PathLike[str],
        columns: Mapping[str, ArrayLike],
        *,
        overwrite: bool | Literal["own"] = False,
        signed: bool = False,
    ) -> Path:
        """Save a copy of the source with new `columns`, each of one value for each row of `X`.

        The rows that were left out stay in place, with the new cells empty. A `signed` copy names
        its source in a last column, and `overwrite="own"` replaces only such a copy.
        """
        file = Path(path).expanduser()
        as_choice(overwrite, "overwrite", [False, True, "own"])
        for read in self._inputs:
            if file.absolute() == read or (file.exists() and read.exists() and file.samefile(read)):
                raise ValueError(f"{file} is the file that was read. Save under another name.")
        signature = {SIGNATURE: [self.source] * len(self.rows)} if signed else {}
        return save_copy(self.grid, self.rows, {**columns, **signature}, file, overwrite)

    def _losses(self) -> list[str]:
        """Return sentences on the rows lost to gaps, and the columns lost to words."""
        mixed = _grouped(self.left_out).get(MIXED, [])[:12]
        found = [f"Left out a column of {MIXED}: {_first_fault(self.grid, n)}." for n in mixed]
        worst = sorted(self.missing, key=self.missing.__getitem__, reverse=True)
        counts = and_more([f"{self.missing[name]:,} in {quote(name)}" for name in worst], 12)
        if not len(self.rows):
            cure = "Name the emptiest columns in leave_out=[...]."
            raise self.grid.sheet.error(f"every row misses a value: {counts}. {cure}")
        if lost := self.n_read - len(self.rows):
            found.append(f"Left out {lost:,} of {self.n_read:,} rows for missing values: {counts}.")
        if self.has_labels and self.target_name in self.missing and not self.grid.missing:
            found[-1] += ' If "NA" or the like is a label, pass missing=[""].'
        return found

    def _warned(self) -> "Table":
        for caution in self.cautions:
            warnings.warn(f"{self.source}: {caution}", TableWarning, stacklevel=3)
        return self


def load_table(
    source: Any,
    target: str | None = None,
    features: Sequence[str] | None = None,
    *,
    leave_out: Sequence[str] | None = None,
    categories: Sequence[str] | None = None,
    missing: Sequence[str | float] | None = None,
    keep_rows: bool = False,
    header: int | bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Table:
    """Read a DataFrame, or a local CSV, TSV or .xlsx file of up to 2 GiB, as a `Dataset`.

    Of the columns other than `target` and `leave_out`, or those named in `features`, the numbers
    go in `X`. Labels that repeat go in `table.categories`, as do the columns named in `categories`.
    The rest are listed in `left_out`. A mistyped number is an error. A row that lacks a number is
    left out with a warning, and so is one that is proved to be a total, unless you `keep_rows`.
    `missing` replaces the list of what counts as a gap.

    Where a file's layout is in doubt, the message names one of these: `header`, the line that
    holds the names (from 1), or False for none; `separator`; `decimal`, `"."` or `","`;
    `encoding`, such as `"cp1251"`; `sheet`, a worksheet's name.

    >>> from sumsq.datasets import data_path
    >>> table = load_table(data_path("iris.csv"), target="Petal width")
    >>> table.X.shape, table.target_name, table.categories["species"][0]
    ((150, 3), 'petal width', 'setosa')
    """
    opening = {"sheet": sheet, "separator": separator, "encoding": encoding}
    grid = Grid(source, as_list(categories), missing, keep_rows, header, decimal, **opening)
    target = None if target is None else grid.find(target)
    if target and (kind := grid.kinds[target]) in (DATES, NOTHING):
        raise grid.sheet.error(f"{quote(target)} holds {kind}. Choose another target.")
    named = [grid.find(name) for name in as_list(features)]
    if features is not None and not named and not categories:
        raise ValueError("features is empty. Name at least one column, or pass None for all.")
    if target in named:
        raise ValueError(f"{quote(target)} is the target. Take it out of features.")
    if len(set(named)) < len(named):
        raise ValueError(f"features repeats {quote(max(named, key=named.count))}. Name it once.")

    named += map(grid.find, as_list(categories))
    blank = [n for n, c in grid.columns.items() if grid.kinds[n] == NOTHING and not c.named]
    skipped = {target, *named, *blank}
    others = [name for name in grid.names if name not in skipped]
    reasons = {n: _reason_to_leave(grid, n) if features is None else "not chosen" for n in others}
    reasons |= {name: "not chosen" for name in map(grid.find, as_list(leave_out)) if name != target}
    left_out = {name: reason for name, reason in reasons.items() if reason}
    used = [name for name in [*named, *others] if name != target and name not in left_out]
    if not used:
        found = and_more([f"{quote(name)} ({why})" for name, why in left_out.items()]) or "nothing"
        cure = 'If the columns are run together, pass their separator, such as separator=" ".'
        if target and grid.kinds[target] == NUMBERS:
            cure = f"{quote(target)} is the only column of numbers: to cluster it, pass no target."
        raise grid.sheet.error(f"no column of numbers or labels remains. Left out {found}. {cure}")
    kinds = {name: CATEGORY if grid.kinds[name] in (CATEGORY, TEXT) else NUMBERS for name in used}
    table = Table(grid, target, kinds, left_out)
    unasked = [name for name in table.feature_names if name in reasons]
    table.identifiers = [name for name in unasked if grid.columns[name].is_identifier(name)]
    return table._warned()


def _reason_to_leave(grid: Grid, name: str) -> str | None:
    """Return why a column that nobody named is of no use to a fit, if it is not."""
    column = grid.columns[name]
    kind = grid.kinds[name]
    n = len(grid.positions)
    if kind not in (NUMBERS, CATEGORY):
        return kind
    empty = column.counts[GAP] if kind == CATEGORY else n - column.good - column.bad
    if 2 * empty > n:
        return "mostly empty"
    if (empty or column.bad) and column.is_identifier(name):
        return "identifiers"
    costly = empty and n > 9 and kind == NUMBERS and not np.ptp(column.values[column.filled])
    return "one value only" if costly or (kind == CATEGORY and len(column.counts) == 1) else None


def _check_numbers(grid: Grid, name: str) -> None:
    """Refuse a column with a cell that is not a number, or could be either of two."""
    column = grid.columns[name]
    if count := column.bad:
        row = int(column.faulty.argmax())
        total = f" ({count:,} such cells in all)" if count > 1 else ""
        gaps = listed([*(grid.missing or [""])[1:], column.cells[row]])
        cure = (
            f"Correct the cell; or pass missing=[{gaps}] if it marks a gap, "
            f"categories=[{quote(name)}] if the column holds labels, or leave_out=[{quote(name)}]."
        )
        if row < 10 and not any(c.finite[row] for c in grid.columns.values()):
            cure += f" If it is a name, pass header={grid.sheet.line(grid.positions[row])}."
        raise grid.sheet.error(f"{_first_fault(grid, name)}{total}. {cure}")
    if column.doubt is not None:
        point, comma, _ = read_number(cell := column.cells[column.doubt])
        raise grid.sheet.error(
            f"{quote(cell)} in {grid.place(column.doubt)}, column {quote(name)}, could be "
            f'{point:g} or {comma:g}. Pass decimal="." for the first, decimal="," for the second.'
        )


def _first_fault(grid: Grid, name: str) -> str:
    row = int(grid.columns[name].faulty.argmax())
    cell = quote(grid.columns[name].cells[row])
    return f"{grid.place(row)}, column {quote(name)}, has {cell}, unlike the numbers around it"


def _grouped(values: Mapping[str, Any]) -> dict[Any, list[str]]:
    """Return the names that share each value."""
    groups: dict[Any, list[str]] = {}
    for name, value in values.items():
        groups.setdefault(value, []).append(name)
    return groups

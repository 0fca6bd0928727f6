"""Read a column's cells as numbers or as labels, and tell what kind of column it is."""

import re
from collections import Counter
from functools import cached_property
from math import isnan

import numpy as np
from numpy.typing import NDArray

from sumsq.base.arrays import Indices
from sumsq.base.extras import require
from sumsq.tables.cells import GAPS, NOT_A_NUMBER, as_text, is_date, is_gap, is_word, read_number
from sumsq.tables.sheets import Cells

Mask = NDArray[np.bool_]

GAP = "(missing)"  # the label of a gap in a category
MOST_LEVELS = 1000  # a column with more labels than this holds names

# The kinds of column, worded to follow "holds".
NUMBERS, CATEGORY, TEXT, MIXED = "numbers", "categories", "text", "both text and numbers"
DATES, ROW_NUMBERS, NOTHING = "dates or times", "row numbers", "no values"

_DATE_NAME = re.compile(r"(?<!to.)(?<![a-z])(date|datum|fecha)(?![a-z])", re.I)
_DATE_RANGES = [(20_000, 60_000), (1900_00_00, 2100_00_00)]  # days since 1900, and 20240131
_MONTHS = re.compile(r"(?=.*\b0)([01]\d\.(19|20)\d\d ?)+")  # no number is written 01.2024
_IDENTIFIER_NAME = re.compile(
    r"(\b(id|zip|(zip|post|postal) ?code|plz)|^id .*|^(respondent|(tele)?phone)"
    r"|\b(account|customer|employee|invoice|order|phone|row|serial) ?(#|no|nr|number))\.?$",
    re.I,
)
_AXIS_NAME = re.compile(r"year|quarter|month|week|day|hour|time|period|^(age|dose|t|x)\b", re.I)
# Straight after a few whole numbers, any other letters make a code, such as 4G or 1Fam.
_COMMON_UNIT = re.compile(
    r"|.*[^A-Za-z].*|[kcm]?[gmlsLAVW]|h|hrs?|min|days?|y(ea)?rs?|lbs?|oz|ft|in|mi|mph|[kMGT](B|Hz)"
    r"|kWh|kcal|USD|EUR|GBP|CHF|kr"
)
_RANGE = re.compile(r"\d+ ?(\+|or more|-\d+)|[<>]=? ?\d+")
_NINES = (99, 999, 9999, 99_999, 999_999)


class Column:
    """A column's `cells`, and their `values`: NaN for a cell that is not a number in its `unit`.

    `missing` is what counts as a gap, if not the usual. Unless a decimal `mark` is given, it is the
    one that more of the cells need. If none needs one, a cell such as 1,234 is left in `doubt`.
    A cell is `filled` unless it is a gap: `good` of those are `finite`, and `bad` are `faulty`.
    """

    def __init__(self, cells: Cells, missing: list[str] | None, mark: str | None = None) -> None:
        self.cells = cells
        self.missing = missing
        self.mark = mark
        self.unit = ""
        self.doubt: int | None = None
        self.named = True  # unless the header leaves it blank
        self.holds_names = False  # more distinct words than a category has
        self.text = ""  # each text at least once, for a quick search
        self.values = cells
        self.words = np.zeros(len(cells), dtype=bool)  # words are not gaps
        if cells.dtype == object:
            self._read_texts()
        else:
            self.written = cells == cells
        if missing:  # some may be numbers, such as -999
            codes = [read_number(text)[0] for text in missing]
            self.values = np.where(np.isin(self.values, codes), np.nan, self.values)
        self.low = float(np.fmin.reduce(self.values, initial=np.nan))
        self.high = float(np.fmax.reduce(self.values, initial=np.nan))
        self.finite = np.isfinite(self.values)
        self.faulty = self.words | np.isinf(self.values)
        self.filled = self.finite | self.faulty
        self.good = int(np.count_nonzero(self.finite))
        self.bad = int(np.count_nonzero(self.faulty))
        self.is_numeric = 0 < self.good + self.bad >= 2 * np.count_nonzero(self.words)

    def _read_texts(self) -> None:
        """Read each distinct text once."""
        pandas = require("pandas", "tables")
        cells = self.cells
        self.values = np.full(len(cells), np.nan)
        self.written = np.ones(len(cells), dtype=bool)
        sample = set(cells[:: max(1, len(cells) // (2 * MOST_LEVELS))].tolist())
        if len(sample) > MOST_LEVELS and sum(map(is_word, sample)) > MOST_LEVELS:
            self.words = self.written = cells != ""  # the sample spares us reading the rest
            self.text = " ".join(map(str, cells.tolist()))
            self.holds_names = True
            return
        texts = np.ones(len(cells), dtype=bool)
        codes, distinct = self._distinct
        if pandas.api.types.infer_dtype(distinct) != "string":  # some are stored as numbers
            texts[:] = [type(cell) not in (int, float) for cell in cells.tolist()]
            self.values[~texts] = cells[~texts]
            codes, distinct = pandas.factorize(cells[texts])
        self.text = " ".join(map(str, distinct))
        numbers = [read_number(cell) for cell in distinct]
        counts = np.bincount(codes)
        units = Counter({"": np.count_nonzero(~texts)})
        for number, count in zip(numbers, counts.tolist(), strict=True):
            units[number[-1]] += count * (number is not NOT_A_NUMBER)
        self.unit = units.most_common(1)[0][0]
        pairs = [pair if unit == self.unit else [np.nan, np.nan] for *pair, unit in numbers]
        point, comma = np.array(pairs, dtype=float).reshape(-1, 2).T
        if not self.mark and (np.isnan(point) != np.isnan(comma)).any():
            self.mark = "," if counts @ np.isnan(point) > counts @ np.isnan(comma) else "."
        if not self.mark and (unsure := (point != comma) & ~np.isnan(point)).any():
            self.doubt = int(np.flatnonzero(texts)[unsure[codes].argmax()])
        values = comma if self.mark == "," else point
        words = np.isnan(values)
        self.written[texts] = np.array([bool(str(c).strip()) for c in distinct], bool)[codes]
        words[words] = [
            not (is_gap(cell) if self.missing is None else as_text(cell) in self.missing)
            for cell in distinct[words]
        ]
        self.values[texts] = values[codes]
        self.words[texts] = words[codes]

    @cached_property
    def _distinct(self) -> tuple[Indices, Cells]:
        """Each row's place among the distinct cells, and those cells. NaN has the place -1."""
        return tuple(require("pandas", "tables").factorize(self.cells))

    @cached_property
    def _levels(self) -> NDArray[np.object_]:
        """The label of each distinct cell, and last of all that of NaN."""
        gaps = self.missing or GAPS
        texts = [*map(as_text, self._distinct[1].tolist()), ""]
        if {text.upper() for text in texts if text not in gaps} <= {"TRUE", "FALSE"}:
            texts = [text if text in gaps else text.upper() for text in texts]
        return np.array([GAP if text in gaps else text for text in texts], object)

    def labels(self, rows: Indices | slice = slice(None)) -> NDArray[np.object_]:
        """Return the cells of some rows as text, with `GAP` for a gap."""
        return self._levels[self._distinct[0][rows]]

    @cached_property
    def counts(self) -> Counter[str]:
        """How many rows have each label."""
        counts: Counter[str] = Counter()
        for place, count in enumerate(np.bincount(self._distinct[0] + 1).tolist(), start=-1):
            counts[self._levels[place]] += count
        return +counts  # without those of zero

    def kind(self, name: str) -> str:
        """Return what the column holds."""
        good, bad = self.good, self.bad
        if not good + bad:
            return NOTHING
        if self.cells.dtype == object:
            sample = [str(cell) for cell in self.cells[np.flatnonzero(self.filled)[:100]]]
            dated = (bad or self.unit) and 2 * sum(map(is_date, sample)) > len(sample)
            if dated or _MONTHS.fullmatch(" ".join(sample)):
                return DATES
            if 9 * good < bad or ((bad or self.unit) and self._holds_codes()):
                return CATEGORY if self._repeats() else TEXT
        # A few faulty cells are slips, to be reported. Many make a column of no use.
        if bad > max(1, good // 4) or not good:
            return MIXED
        if not self.named and good > 1 and self._counts_up():
            return ROW_NUMBERS
        for low, high in _DATE_RANGES if _DATE_NAME.search(name) else ():
            if low < self.low and self.high < high:
                return DATES
        return NUMBERS

    def _counts_up(self) -> bool:
        """Say whether the numbers, once sorted, go up by one."""
        return bool((np.diff(np.sort(self.values[self.filled])) == 1).all())

    def _holds_codes(self) -> bool:
        """Say whether a few whole numbers are labels, as in 3G and 4G, or 1, 2 and 3+."""
        numbers = np.unique(self.values[self.finite])
        if len(numbers) > 12 or (numbers % 1).any():
            return False
        others = Counter(map(as_text, self.cells[self.faulty]))
        meant = all(n > 1 or _RANGE.fullmatch(text) for text, n in others.items())
        spaced = re.search(r"\d\s", str(self.cells[self.finite.argmax()]))  # 3 apples
        odd_unit = not (spaced or _COMMON_UNIT.fullmatch(self.unit))
        return odd_unit or (self.bad > 0 and (meant or self.bad >= self.good) and self._repeats())

    def _repeats(self) -> bool:
        """Say whether at least half of the labelled rows share their label with another."""
        if self.holds_names:
            return False
        counts = [count for label, count in self.counts.items() if label != GAP]
        shared = len(counts) <= MOST_LEVELS and 2 * counts.count(1) <= sum(counts)
        return shared or set(self.counts) <= {"TRUE", "FALSE", GAP}

    def is_identifier(self, name: str) -> bool:
        """Say whether the column labels its rows, as "Postcode" does, or only counts them."""
        n = len(self.cells)
        if self.good == n >= 20 and self.high in (n - 1, n) and self._counts_up():
            return not _AXIS_NAME.search(name)
        called = bool(_IDENTIFIER_NAME.search(re.sub("(?<=[a-z])(?=I[dD])|_", " ", name)))
        if self.named and not called and not name.endswith("ID"):
            return False
        known = self.values[self.finite]
        whole = not len(known) or (known.max() > 1 and not (known % 1).any())
        return whole and (called or 20 <= len(known) == len(np.unique(known)))

    def gap_code(self) -> float | None:
        """Return a number such as -200 or 999 that recurs far beyond all the others, if any."""
        low, high = self.low, self.high
        for code, likely in ((low, low < 0 and low.is_integer()), (high, high in _NINES)):
            if likely and (np.count_nonzero(self.values == code) > 1 or -code in _NINES):
                distinct = np.unique(self.values)
                rest = distinct[np.isfinite(distinct) & (distinct != code)]
                if len(rest) > 3:
                    spread = np.ptp(np.quantile(rest, [0.25, 0.75]))
                    step = np.median(np.diff(rest))
                    if np.abs(rest - code).min() > max(spread / 2, 3 * step):
                        return code
        return None


def glance(cells: list[str]) -> tuple[bool, str | None]:
    """Say whether a column starts with bare numbers, and which decimal mark they show, if any."""
    bare = not _MONTHS.fullmatch(" ".join(cells))
    marks = []
    for cell in cells:
        point, comma, unit = number = read_number(cell)
        bare = bare and not unit and (number is not NOT_A_NUMBER or is_gap(cell))
        if isnan(point) != isnan(comma):
            marks.append("," if isnan(point) else ".")
        if len(marks) == 3:  # enough to outvote a slip
            break
    return bare, max(".,", key=marks.count) if marks else None

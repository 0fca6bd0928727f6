"""A source's rows of data by column, without the totals, notes and empty rows among them."""

import difflib
import os
import re
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from sumsq.base.extras import require
from sumsq.base.settings import as_choice
from sumsq.tables import margins
from sumsq.tables.cells import GAPS, as_text, is_number, listed, name_key, quote
from sumsq.tables.columns import CATEGORY, Column, glance
from sumsq.tables.layout import find_layout, name_columns
from sumsq.tables.sheets import HEAD_CELLS, HEAD_ROWS, Cells, Sheet, as_cells
from sumsq.tables.text import TextSheet
from sumsq.tables.workbook import Worksheet

_OTHER_FORMATS = ".xls .xlsb .ods .numbers .parquet .json .pdf .docx .zip .gz .npy .sav .dta"
_USUAL_MARKS = {",": ["."], ";": [","]}  # the decimal mark that goes with a separator


class NoFileError(FileNotFoundError, ValueError):
    """The path names no file."""


def as_list(given: Any) -> list[Any]:
    """Return a list, whether given several things, one or None."""
    return [] if given is None else [given] if np.isscalar(given) else [*given]


def open_sheet(
    source: Any, sheet: str | None = None, separator: str | None = None, encoding: str | None = None
) -> Sheet:
    """Open a DataFrame, or a local file as the kind that its name says it is."""
    if isinstance(source, require("pandas", "tables").DataFrame):
        return Sheet(None, source.copy())
    if not isinstance(source, str | os.PathLike):
        raise ValueError(f"source must name a file or be a DataFrame, not {type(source).__name__}.")
    if re.match(r"\w\w+://", str(source)):
        raise ValueError(f"{source} is a web address. Download the file, and pass its path.")
    if not (file := Path(source).expanduser().absolute()).is_file():
        raise NoFileError(f"There is no file at {file}. Check the name, or give the whole path.")
    if (suffix := file.suffix.lower()) in _OTHER_FORMATS.split():
        raise ValueError(f"Cannot read {file.name}. Save it as CSV or .xlsx, or pass a DataFrame.")
    is_workbook = suffix in (".xlsx", ".xlsm")
    return Worksheet(file, sheet) if is_workbook else TextSheet(file, separator, encoding)


class Grid:
    """The `columns` of a sheet by name, their `kinds`, and the `positions` of their rows."""

    def __init__(
        self,
        source: Any,
        categories: list[str],
        missing: Any = None,
        keep_rows: bool = False,
        header: int | bool | None = None,
        decimal: str | None = None,
        **opening: Any,
    ) -> None:
        as_choice(decimal, "decimal", [None, ".", ","])
        self.sheet = sheet = open_sheet(source, **opening)
        self.missing = None if missing is None else ["", *map(as_text, as_list(missing))]
        self.keep_rows = keep_rows
        self.cautions = list(sheet.cautions)
        above = header if isinstance(header, int) else 0
        width = max(sheet.widths) if isinstance(sheet, TextSheet) else sheet.frame.shape[1]
        depth = min(HEAD_ROWS, max(15, HEAD_CELLS // max(1, width)))  # fewer rows of a wide table
        head = sheet.rows(above + depth)
        self.header, self.start = find_layout(sheet, head, header, self.cautions)
        self.titles = [] if self.header is None else head[self.header].tolist()
        self.names = name_columns(self.titles, width)
        labelled = {*map(self.find, categories)}
        if isinstance(sheet, TextSheet):
            columns = self._read_text(sheet, head[self.start :], labelled, decimal)
        else:
            frame = sheet.frame.iloc[self.start if sheet.path else 0 :]
            columns = [Column(as_cells(s), self.missing, decimal) for _, s in frame.items()]
            labelled |= {*compress(self.names, frame.dtypes.astype(str) == "category")}
        self.columns = dict(zip(self.names, self._without_margins(columns), strict=True))
        self._share_mark(decimal)
        for column, title in zip(self.columns.values(), self.titles, strict=False):
            column.named = not re.match(r"\s*$|Unnamed: ", str(title))
        self.kinds = {name: column.kind(name) for name, column in self.columns.items()}
        self.kinds |= dict.fromkeys(labelled, CATEGORY)

    def place(self, row: int) -> str:
        """Return where an editor shows a row of data, such as "line 5"."""
        return self.sheet.place(int(self.positions[row]))

    def find(self, wanted: object) -> str:
        """Return the column meant by a name, whatever its letter case, spaces and underscores."""
        if (name := as_text(wanted)) in self.names:
            return name
        key = name_key(name)
        keys = {column: name_key(column) for column in self.names}
        if len(matches := [column for column in keys if keys[column] == key]) == 1:
            return matches[0]
        near = difflib.get_close_matches(key, keys.values(), n=1)
        matches = [column for column in keys if keys[column] in near or key in keys[column]]
        hints = [f"Did you mean {listed(matches, 3)}?"] if matches else []
        if title := self.sheet.elsewhere.get(key):
            hints = [f"The sheet {quote(title)} has it: pass sheet={quote(title)}."]
        if self.header is None:
            hints.append("No header was found; if there is one, pass its line, such as header=1.")
        hints += [f"The columns are {listed(keys, 30)}.", *self.sheet.notes]
        raise self.sheet.error(f"there is no column {quote(name)}. {' '.join(hints)}")

    def _read_text(
        self, sheet: TextSheet, top: Cells, labelled: set[str], decimal: str | None
    ) -> list[Column]:
        """Read a text file's columns. The `top` rows show which of them pandas can read faster."""
        gaps = {gap for gap in self.missing or GAPS if not is_number(gap)}
        glances = [glance([cell for cell in cells if cell not in gaps]) for cells in top.T.tolist()]
        marks = [decimal or shown for _, shown in glances]
        mark = max(".,", key=marks.count)
        # Between commas, an unquoted 1.234 comes from a program that writes decimal points.
        points = sheet.separator == "," and "," not in marks
        plain = {
            j: points or marks[j] == mark
            for j, (name, (bare, _)) in enumerate(zip(self.names, glances, strict=True))
            if bare and name not in labelled
        }
        columns = [
            Column(cells, self.missing, marks[j] if j in plain else decimal)
            for j, cells in enumerate(sheet.columns(self.start, plain, mark, gaps))
        ]
        sheet.count_breaks(self.start, [column.cells for column in columns if "\n" in column.text])
        width = sheet.widths[min(self.start if self.header is None else self.header, HEAD_ROWS - 1)]
        for count, column in reversed([*enumerate(columns, start=1)][width:]):
            if column.filled.any():  # a stray separator has moved cells out of place
                raise sheet.too_long(self.start + int(column.filled.argmax()), count)
        return columns

    def _without_margins(self, columns: list[Column]) -> list[Column]:
        """Return the columns with only their rows of data, and say what the other rows hold."""
        keep = np.logical_or.reduce([column.written for column in columns])

        def tell(rows: list[int], sentence: str, kept: bool = False) -> None:
            if rows:
                keep[rows] = kept
                place = self.sheet.place(self.start + min(rows))
                more = f" ({len(rows):,} such rows in all)" if len(rows) > 1 else ""
                self.cautions.append(sentence.format(place, more))

        again = margins.repeated_headers(columns, self.titles)
        tell(again, "Left out {}, which holds the header again{}.")
        tell(margins.footer(columns, keep), "Left out {}, which holds a note{}.")
        with np.errstate(all="ignore"):  # a sum that overflows proves nothing
            proved, seeming = ([], []) if self.keep_rows else margins.summaries(columns, keep)
        cure = " If it is data, pass keep_rows=True."
        tell(proved, "Left out {}, which holds totals or statistics of the other rows{}." + cure)
        tell(seeming, "Kept {}, which may sum up the others{}. If it does, delete it." + cure, True)
        self.positions = self.start + np.flatnonzero(keep)
        if not len(self.positions):
            raise self.sheet.error("there are no rows of data.")
        count = len(self.positions)
        whole = keep.all()
        rows = slice(count) if keep[:count].all() else keep  # a slice copies nothing
        return [c if whole else Column(c.cells[rows], c.missing, c.mark) for c in columns]

    def _share_mark(self, given: str | None) -> None:
        """Lend a decimal mark to the columns that show none, if two witnesses agree on it."""
        marks = [c.mark for c in self.columns.values() if c.mark and c.is_numeric]
        self.decimal = given or max(".,", key=marks.count)
        self.borrowed = []
        marks += _USUAL_MARKS.get(self.sheet.separator, [])
        for name, column in self.columns.items():
            if column.doubt is not None and len(set(marks)) == 1:
                usual = self.sheet.separator == "," and "." in column.cells[column.doubt]
                if usual or len(marks) > 1:
                    self.columns[name] = Column(column.cells, self.missing, marks[0])
                    self.borrowed += [] if usual else [name]

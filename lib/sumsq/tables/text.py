"""Read a file of separated values. pandas parses all of it."""

import io
import locale
import re
import warnings
from pathlib import Path
from typing import Any

from sumsq.base.extras import require
from sumsq.base.settings import as_choice, check_memory
from sumsq.tables.cells import is_number
from sumsq.tables.sheets import HEAD_ROWS, Cells, Sheet, as_cells

SEPARATORS = ["\t", ";", "|", ",", " "]  # a comma comes late: it is also found inside numbers
_QUOTED = re.compile(r'(?<![^\s;|,\ufeff])"((?:[^"]++|"")*+)"')
_UNDECODABLE = 'it is not {} text. Pass one like encoding="cp1252" or encoding="utf-16-le".'
_UNCLOSED = "{} opens a quotation mark that swallows the rows below it. Close or remove it."


class TextSheet(Sheet):
    """The bytes of a text file, as they were when it was read."""

    def __init__(self, file: Path, separator: str | None, encoding: str | None) -> None:
        super().__init__(file)
        self.check_size(file.stat().st_size)
        self.data = file.read_bytes() or b" "
        order = ["utf-8", locale.getencoding(), "cp1252"]
        decoder = require("bs4", "tables").UnicodeDammit
        self.encoding = encoding or decoder(self.data, user_encodings=order).original_encoding
        try:
            stream = io.TextIOWrapper(io.BytesIO(self.data), self.encoding)
            start = "".join(stream.readlines(50_000) + [stream.readline() for _ in range(20)])
        except (LookupError, UnicodeError):
            start = "\0"
        if start.count("\0") > len(start) / 4:
            raise self.error(_UNDECODABLE.format(self.encoding))
        if not self.encoding.lower().startswith("utf"):
            self.notes = [f'Read as {self.encoding}; if the text looks wrong, pass encoding="...".']
        # To count the separators, put one character in place of each quoted cell.
        lines = _QUOTED.sub(lambda cell: "x0"[is_number(cell[1])], start).split("\n")[:HEAD_ROWS]
        self.separator = as_choice(separator or _separator(lines), "separator", SEPARATORS)
        self.widths = [len(_split(line, self.separator)) for line in lines]
        self.spaced = f"{self.separator} " in start  # skipping spaces slows pandas by a third
        self.breaks: dict[int, int] = {}  # the line breaks inside the cells of each row
        height = len(self.data) * start.count("\n") // max(1, len(start))
        check_memory(height, max(self.widths), "The table", "Save a part of it.")

    def rows(self, count: int | None = None) -> Cells:
        rows: Cells = self._parse(0, nrows=count, dtype=str, na_filter=False).to_numpy(copy=True)
        self.count_breaks(0, [cells for cells in rows.T if "\n" in "".join(cells.tolist())])
        return rows

    def columns(self, start: int, plain: dict[int, bool], mark: str, gaps: Any) -> list[Cells]:
        """Return the rows from `start` on, by column. pandas reads the `plain` ones as numbers.

        Those marked False may not have this decimal `mark`, so only whole numbers are trusted.
        """
        text = {j: object for j in range(max(self.widths)) if j not in plain}
        options = {"dtype": text or None, "na_values": dict.fromkeys(plain, gaps) if text else gaps}
        if not all(plain.values()):  # whole numbers must then stay whole beside a gap
            options["dtype_backend"] = "numpy_nullable"
        frame = self._parse(start, decimal=mark, **options)
        if again := [j for j in plain if not plain[j] and frame[j].dtype.kind not in "iu"]:
            frame[again] = self._parse(start, dtype=dict.fromkeys(again, object))[again]
        return [as_cells(series) for _, series in frame.items()]

    def line(self, position: int) -> int:
        return position + 1 + sum(count for row, count in self.breaks.items() if row < position)

    def too_long(self, position: int, count: int) -> ValueError:
        """Return the error for a row that runs past the last column."""
        return self.error(
            f"{self.place(position)} has {count} cells, more than the header. Name every column, "
            f"and put quotes round any cell that holds {self.separator!r}. If that is not what "
            'separates them, pass separator=";" or the like: separator=" " is any run of spaces.'
        )

    def _parse(self, start: int, **options: Any) -> Any:
        pandas = require("pandas", "tables")
        if tuple(map(int, pandas.__version__.split(".")[:2])) < (3, 1):
            options["float_precision"] = "round_trip"  # before 3.1, the default dropped digits
        source = io.TextIOWrapper(io.BytesIO(self.data), self.encoding)
        for _ in range(above := self.line(start) - 1):
            source.readline()
        # pandas reads a path on several cores, but can miscount rows that are not plain lines.
        # It is quickest if it skips them as a header, which must then be as wide as any row.
        full = self.widths[start - 1 : start] == [max(self.widths)]
        skip = start if full and above == start and source.newlines in ("\n", "\r\n") else 0
        try:
            with warnings.catch_warnings(action="ignore", category=pandas.errors.DtypeWarning):
                return pandas.read_csv(
                    self.path if skip else source,
                    encoding=self.encoding,
                    compression=None,
                    sep=r"\s+" if self.separator == " " else self.separator,
                    names=range(max(self.widths)),
                    header=skip - 1 if skip else None,
                    skipinitialspace=self.spaced,
                    skip_blank_lines=False,
                    keep_default_na=False,
                    **options,
                )
        except UnicodeError:
            raise self.error(_UNDECODABLE.format(self.encoding)) from None
        except pandas.errors.ParserError as error:
            if found := re.search(r"at row (\d+)", str(error)):
                place = self.place(start - skip + int(found[1]))
                raise self.error(_UNCLOSED.format(place)) from None
            if found := re.search(r"in line (\d+), saw (\d+)", str(error)):
                raise self.too_long(start - skip + int(found[1]) - 1, int(found[2])) from None
            raise

    def count_breaks(self, start: int, columns: list[Cells]) -> None:
        """Note the cells of several lines, and refuse one that divides just as rows would."""
        self.breaks = {row: count for row, count in self.breaks.items() if row < start}
        for cells in columns:
            for row, cell in enumerate(cells.tolist(), start):
                if type(cell) is str and "\n" in cell:
                    self.breaks[row] = self.breaks.get(row, 0) + cell.count("\n")
                    parts = cell.replace("\n", self.separator).split(self.separator)
                    whole = len(parts) - 1 == cell.count("\n") * max(self.widths)
                    if whole and any(map(is_number, parts)) and f"{self.separator} " not in cell:
                        raise self.error(_UNCLOSED.format(self.place(row)))


def _split(line: str, separator: str) -> list[str]:
    return line.split(None if separator == " " else separator) or [""]


def _separator(lines: list[str]) -> str:
    """Return the separator that sets apart the most digits, or failing that the most rows."""
    if hint := re.match(r'\ufeff?"?sep=([\t;|,])', lines[0]):  # a line that is meant for Excel
        return hint[1]
    scores, widths = {}, {}
    for separator in SEPARATORS:
        rows = [_split(line, separator) for line in lines if line.strip()]
        split = [cells[:30] for cells in rows if len(cells) > 1]
        digits = sum(len(cell) for cells in split for cell in cells if is_number(cell))
        scores[separator] = (digits, 0 if digits else len(split), not digits and separator == ",")
        widths[separator] = len(rows[0]) if len(set(map(len, rows))) == 1 else 0
    best = max("\t;|,", key=scores.__getitem__)
    # Spaces also stand inside names and numbers, so they must divide every line alike.
    spaces = widths[best] < 2 < widths[" "] and scores[" "][0] >= max(1, scores[best][0])
    return " " if spaces else best

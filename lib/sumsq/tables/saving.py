"""Write a copy of a sheet with new columns beside its rows."""

import csv
import io
import os
import re
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sumsq.base.arrays import Indices
from sumsq.base.extras import require
from sumsq.tables.cells import Formatted, defuse, quote
from sumsq.tables.columns import NUMBERS, ROW_NUMBERS
from sumsq.tables.grid import Grid, open_sheet
from sumsq.tables.layout import name_columns
from sumsq.tables.sheets import HEAD_ROWS, Cells
from sumsq.tables.workbook import with_progress

SIGNATURE = "sumsq source"  # the column by which a result names its source, and is known as ours
# A worksheet's rows, its columns, and the characters in one cell.
MOST_ROWS = 1_048_576
MOST_COLUMNS = 16_384
LONGEST_CELL = 32_767


def save_copy(
    grid: Grid, rows: Indices, columns: Mapping[str, ArrayLike], file: Path, overwrite: bool | str
) -> Path:
    """Save the whole sheet, with the values of `columns` beside the grid's `rows`."""
    if (suffix := file.suffix.lower()) not in (".csv", ".tsv", ".xlsx"):
        raise ValueError(f"Cannot save {file.name}. End its name with .csv, .tsv or .xlsx.")
    if os.path.lexists(file) and not (overwrite and file.is_file()):
        raise ValueError(f"{file} already exists. Choose another name, or pass overwrite=True.")
    if file.exists() and overwrite == "own" and not _is_signed(file):
        raise ValueError(f"{file} is not a result that sumsq saved. Choose another name.")
    if not file.parent.is_dir():
        raise ValueError(f"There is no folder {file.parent}. Create it, or choose another.")
    cells = grid.sheet.rows()
    if suffix == ".xlsx" and grid.sheet.separator:
        _restore_numbers(grid, cells)
    cells = _extended(grid, cells, rows, columns)
    own = "\t" if suffix == ".tsv" else grid.sheet.separator.strip() or ";,"[grid.decimal == "."]
    data = _as_workbook(cells) if suffix == ".xlsx" else _as_text(cells, own, grid.decimal)
    with tempfile.TemporaryDirectory(dir=file.parent) as folder:
        (draft := Path(folder, file.name)).write_bytes(data)
        draft.replace(file)  # by renaming, so that a full disk leaves an old file whole
    return file


def _is_signed(file: Path) -> bool:
    """Say whether the file's last column is our signature, so that nobody has added one."""
    with suppress(ValueError):
        return any(str(row[-1]).startswith(SIGNATURE) for row in open_sheet(file).rows(HEAD_ROWS))
    return False


def _extended(grid: Grid, cells: Cells, rows: Indices, columns: Mapping[str, ArrayLike]) -> Cells:
    """Return the sheet's cells, with the new columns on their right."""
    width = cells.shape[1]
    cells = np.hstack([cells, np.full((len(cells), len(columns)), "", dtype=object)])
    for j, (name, column) in enumerate(columns.items(), start=width):
        if (values := np.asarray(column)).shape != rows.shape:
            raise ValueError(f"{quote(name)} has shape {values.shape}. Pass {len(rows):,} values.")
        cells[grid.positions[rows], j] = ["" if v != v else v for v in values.tolist()]
    if str(cells[0, 0]).startswith("sep="):  # it may not be the copy's separator
        cells[0, 0] = ""
    names = list(name_columns([*grid.names, *columns], cells.shape[1]))
    if grid.header is not None:
        cells[grid.header, width:] = names[width:]
    elif SIGNATURE in columns:  # it needs a header to stand in
        cells = np.insert(cells, grid.start, names, axis=0)
    return cells


def _as_text(cells: Cells, separator: str, mark: str) -> bytes:
    def spell(cell: Any) -> str:
        if isinstance(cell, float):
            return str(cell).replace(".", mark)
        return defuse(cell if isinstance(cell, str) else str(cell).removesuffix(" 00:00:00"))

    csv.writer(stream := io.StringIO(), delimiter=separator).writerows(map(spell, r) for r in cells)
    return stream.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents


def _as_workbook(cells: Cells) -> bytes:
    openpyxl = require("openpyxl", "tables")
    longest = max(len(cell) if isinstance(cell, str) else 0 for cell in cells.flat)
    if len(cells) > MOST_ROWS or cells.shape[1] > MOST_COLUMNS or longest > LONGEST_CELL:
        raise ValueError("The table, or one of its cells, is too large for .xlsx. Save it as .csv.")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()

    def as_cell(value: Any) -> Any:
        if not isinstance(value, int | float | date | time) or getattr(value, "tzinfo", None):
            value = openpyxl.cell.cell.ILLEGAL_CHARACTERS_RE.sub("", str(value)) or None
        cell = openpyxl.cell.WriteOnlyCell(sheet, value)
        if isinstance(value, str):
            cell.data_type = "s"  # or text that starts with = is stored as a formula
        elif isinstance(value, Formatted):
            cell.number_format = value.style
        return cell

    for row in with_progress(cells, "Writing the workbook"):
        sheet.append(list(map(as_cell, row)))
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def _restore_numbers(grid: Grid, cells: Cells) -> None:
    """Put numbers in place of a text file's spellings, each in a format that looks the same."""
    for j, (name, column) in enumerate(grid.columns.items()):
        if grid.kinds[name] in (NUMBERS, ROW_NUMBERS) and column.doubt is None:
            mark = column.mark or grid.decimal
            spelling = re.compile(rf"-?(\d+)([^{mark}\deE]\d{{3}})*[{mark}]?(\d*)([eE][-+]?\d+|%?)")
            for row, value in zip(grid.positions, column.values.tolist(), strict=True):
                parts = spelling.fullmatch(cells[row, j].strip())
                if parts and np.isfinite(value) and not re.fullmatch(r"0\d+|\d{16,}", parts[0]):
                    whole, grouped, part, end = parts.groups()
                    zeros = "#,##0" if grouped else "0" * len(whole) if whole[0] == "0" else "0"
                    style = f"{zeros}.{'0' * len(part)}".rstrip(".") + end
                    cells[row, j] = value if len(end) > 1 else Formatted(value, style)

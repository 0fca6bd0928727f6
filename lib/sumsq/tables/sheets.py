"""What text files, workbooks and DataFrames have in common: rows and columns of cells."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sumsq.base.extras import require

# Five times a million rows of 20 columns at full precision. A workbook is measured unpacked.
SIZE_LIMIT = 2 * 2**30
HEAD_ROWS = 100
HEAD_CELLS = 5000  # the layout is told from about this much

Cells = NDArray[Any]  # floats with NaN for a gap, or objects with "" for an empty cell


class Sheet:
    """Rows of cells, kept in a DataFrame. Positions count them from 0, the empty ones too."""

    separator = ""  # only a text file has one

    def __init__(self, path: Path | None, frame: Any = None) -> None:
        self.path = path
        self.name = path.name if path else "the DataFrame"
        self.frame = frame
        self.cautions: list[str] = []  # what its owner should check
        self.notes: list[str] = []  # what was assumed in opening it
        self.elsewhere: dict[str, str] = {}  # the names in a workbook's other sheets

    def rows(self, count: int | None = None) -> Cells:
        """Return the first rows, or all, as they were written. A DataFrame's names come first."""
        body = self.frame.iloc[:count].astype(object).to_numpy(object, na_value="")
        return np.vstack([np.array([*map(str, self.frame)], object), body])[bool(self.path) :]

    def line(self, position: int) -> int:
        """Return the number that an editor shows beside the row at a position."""
        return position + 1

    def place(self, position: int) -> str:
        """Return where the row at a position is, such as "line 5"."""
        if not self.path:
            return f"row {self.frame.index[position - 1]}"
        return f"{'line' if self.separator else 'row'} {self.line(position)}"

    def error(self, message: str) -> ValueError:
        """Return an error that names the source, and whatever was odd about it."""
        return ValueError(" ".join([f"{self.name}: {message}", *self.cautions]))

    def check_size(self, size: int) -> None:
        """Refuse more than `SIZE_LIMIT` bytes."""
        if size > SIZE_LIMIT:
            raise self.error(
                f"it holds {size / 2**30:.1f} GiB; the limit is {SIZE_LIMIT / 2**30:g} GiB. "
                "Save a sample of its rows, or fewer columns."
            )


def as_cells(series: Any) -> Cells:
    """Return a pandas column as floats if it holds numbers, and as objects otherwise."""
    if series.dtype.kind in "iuf":
        return np.asarray(series.values, dtype=float)
    cells = np.asarray(series.array, dtype=object)
    if require("pandas", "tables").api.types.infer_dtype(cells, skipna=False) == "string":
        return cells
    held = (cell if cell.__hash__ else str(cell) for cell in cells)  # a list is text to us
    return np.where(series.isna(), "", np.fromiter(held, object))

"""Put sentences, numbers and a file's names on a page."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np

from sumsq.base.extras import require
from sumsq.display import TextTable, plain

MOST_LISTED = 40  # rows of a table that has one for each feature


class Sentences(list[str]):
    """Short paragraphs, which show as they are written whatever the file's names hold."""

    def __repr__(self) -> str:
        return "\n".join(self)

    def _repr_html_(self) -> str:
        items = "".join(f"<p>{plain(text)}</p>" for text in self)
        # The rule sets what is said of this file apart from the chapter's own prose.
        style = "border-left:3px solid #0072b2;padding-left:0.8em;overflow-wrap:anywhere"
        return f'<div class="sumsq-table"><div style="{style}">{items}</div></div>'


def put(*parts: Sentences | TextTable) -> None:
    """Display each part in the notebook."""
    require("IPython.display", "plots").display(*parts)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Let a fault in a file or a setting stop a notebook with its message, and no traceback."""
    try:
        yield
    except (OSError, ValueError) as error:
        lines = [str(error)]
        vars(error)["_render_traceback_"] = lambda: lines  # what IPython shows in its place
        raise


def number(value: float) -> str:
    """Return a number to four significant digits, and a large one whole, and a dash for NaN."""
    if np.isnan(value):
        return "–"
    return f"{value:,.0f}" if 9999.5 <= abs(value) < 1e12 else f"{value:z.4g}"


def strongest(sizes: Iterable[float], most: int) -> list[int]:
    """Return the places of the `most` largest sizes, in their first order."""
    return sorted(np.argsort(-np.fromiter(sizes, float), kind="stable")[:most].tolist())


def part_of(shown: int, total: int, which: str) -> str:
    """Return a sentence that owns up to a shortened list, or nothing for a whole one."""
    return f"Shown: {shown:,} of the {total:,} {which}. " if shown < total else ""

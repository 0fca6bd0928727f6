"""Results for people to read: a small table, a short list, and text that stays text."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from html import escape


class TextTable:
    """Rows of formatted cells under a header. The first column names the rows.

    >>> TextTable(["k", "inertia"], [[2, "222.4"], [3, "139.8"]])
    k  inertia
    2    222.4
    3    139.8
    """

    def __init__(self, header: Sequence[object], rows: Iterable[Sequence[object]], note: str = ""):
        self.header = [str(cell) for cell in header]
        self.rows = [[str(cell) for cell in row] for row in rows]
        self.note = note

    def __repr__(self) -> str:
        lines = [self.header, *self.rows]
        first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
        text = [
            "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip()
            for name, *cells in lines
        ]
        return "\n".join([*text, self.note] if self.note else text)

    def _repr_html_(self) -> str:
        head = "".join(
            f'<th scope="col">{plain(cell)}</th>' if cell else "<td></td>" for cell in self.header
        )
        body = "".join(
            f'<tr><th scope="row">{plain(name)}</th>'
            + "".join(f"<td>{plain(cell)}</td>" for cell in cells)
            + "</tr>"
            for name, *cells in self.rows
        )
        note = f"<p>{plain(self.note)}</p>" if self.note else ""
        return (
            f'<div class="sumsq-table"><table><thead><tr>{head}</tr></thead>'
            f"<tbody>{body}</tbody></table>{note}</div>"
        )


class Tabular(ABC):
    """A result that displays as its `table`."""

    @abstractmethod
    def table(self) -> TextTable:
        """Return the result as formatted cells."""

    def __repr__(self) -> str:
        return repr(self.table())

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()


def and_more(names: Sequence[object], most: int = 5) -> str:
    """List the first few names, and count the rest.

    >>> and_more(["a", "b", "c", "d"], most=2)
    'a, b and 2 more'
    """
    listed = ", ".join(map(str, names[:most]))
    return f"{listed} and {len(names) - most:,} more" if len(names) > most else listed


def plain(text: str) -> str:
    """Return HTML that shows `text` as it is: neither as markup nor as a formula."""
    # Formula renderers look for a pair of delimiters within one run of text, so each stands alone.
    return escape(text).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")

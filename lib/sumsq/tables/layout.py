"""Find the column names and the first row of data among a sheet's first rows."""

import re
from collections.abc import KeysView, Sequence
from itertools import pairwise, takewhile
from statistics import mode
from typing import Any

from sumsq.base.settings import as_count
from sumsq.tables.cells import as_text, is_gap, is_number, is_word, read_number
from sumsq.tables.sheets import HEAD_CELLS, Cells, Sheet

Rows = dict[int, list[Any]]  # the rows that are not empty, by position


def find_layout(
    sheet: Sheet, head: Cells, header: int | bool | None, cautions: list[str]
) -> tuple[int | None, int]:
    """Return the positions of the names, if any, and of the first row of data.

    `header` is the line of the names, False for none, or None to look.
    """
    if not sheet.path:  # a DataFrame
        return 0, 1
    rows = {p: cells for p, cells in enumerate(head.tolist()) if any(map(as_text, cells))}
    if not rows:
        raise sheet.error("it is empty. Save the table again.")
    lower = list(rows.values())[len(rows) // 2 :][-max(3, HEAD_CELLS // head.shape[1]) :]
    numeric = [
        j
        for j, cells in enumerate(zip(*lower, strict=True))
        if 0 < 2 * sum(map(is_number, cells)) >= sum(not is_gap(cell) for cell in cells)
    ]
    names = None
    if header is None:
        names = _find_header(sheet, rows, numeric)
    elif header is not False:
        line = as_count(header, "header, a line number,")
        if (names := next((p for p in rows if sheet.line(p) == line), None)) is None:
            raise sheet.error(f"there are no names at header={line}. Pass the line that has them.")

    def has_numbers(position: int) -> bool:
        return any(is_number(rows[position][j]) for j in numeric)

    def is_wordy(position: int) -> bool:
        # Over a single column of numbers, one word is as likely a slip as a unit.
        words = (is_word(rows[position][j]) for j in numeric)
        return len(numeric) > 1 and not has_numbers(position) and any(words)

    if names is None:  # a title may still stand above the numbers
        start = next(filter(has_numbers, rows), min(rows))
        if header is None and start - 1 in rows:
            raise sheet.error(
                f"{sheet.place(start - 1)} names too few columns. If it is a title, pass "
                'header=False; if it names one column of numbers like 1,5, pass separator=";".'
            )
        return None, start
    if not (below := [position for position in rows if position > names]):
        raise sheet.error("there is a header, but no rows below it. Save the table again.")
    units = list(takewhile(is_wordy, below[:-1][:2]))  # a survey has questions, then their codes
    cautions += [
        f"Left out {sheet.place(position)}, which has words where numbers belong. "
        f"If it holds the column names, pass header={sheet.line(position)}."
        for position in units
    ]
    return names, below[len(units)]


def _find_header(sheet: Sheet, rows: Rows, numeric: list[int]) -> int | None:
    """Return the position of the fullest row of words above the data, if there is one."""
    filled = {p: [cell for cell in cells if str(cell).strip()] for p, cells in rows.items()}
    usual = mode(map(len, filled.values()))
    if not numeric:
        return next(p for p in rows if len(filled[p]) >= usual or 2 < len(filled[p]) == usual - 1)
    candidates = {}
    for order, (position, cells) in enumerate(rows.items()):
        if str(filled[position][0]).rstrip().endswith(":"):  # "Exported on:", and its value
            continue
        over = [cells[j] for j in numeric if j or as_text(cells[0])]
        if any(map(is_number, over)):
            if 2 * len(filled[position]) > usual:
                break
        elif 2 * sum(map(is_word, over)) > len(over):
            # The first column may go unnamed. Of equally full rows, the first wins, unless it is
            # a # comment or an empty row follows it.
            fullness = len(set(filled[position])) + (not as_text(cells[0]))
            candidates[position] = (fullness, position - order, not str(cells[0]).startswith("#"))
    if candidates:
        return max(candidates, key=candidates.__getitem__)
    # No row of words stands above the first numbers. They may be names, as in "land, 2023, 2024".
    numbered = [j for j in numeric if is_number(cells[j])]
    first, *below = (_patterns([rows[p][j] for j in numbered]) for p in rows if p >= position)
    own = first.difference(*below) - ({"whole"} if len(below) < 9 else set())
    words = any(is_word(cells[j]) for j in numeric)
    corner = not as_text(cells[0])
    years = "years" in own and (words or len(numbered) > 1)
    if below and (years or ("even" in own and (words or corner))):
        return position
    telling = corner or any(map(is_word, cells)) or len(numbered) > 4 or as_text(cells[0]) == "0"
    if below and (words or "years" in own or (own and telling)):
        raise sheet.error(
            f"{sheet.place(position)} could hold names or data. If it names the columns, pass "
            f"header={sheet.line(position)}; if not, pass header=False."
        )
    return None


def _patterns(cells: list[Any]) -> set[str]:
    """Return the patterns in a row's numbers that are commoner in names than in measurements."""
    numbers = [point if point == point else comma for point, comma, _ in map(read_number, cells)]
    steps = {b - a for a, b in pairwise(numbers)}
    several = len(numbers) > 2
    found = {
        "years": numbers and all(1900 <= n <= 2100 and n % 1 == 0 for n in numbers),
        "whole": len(numbers) > 1 and all(n % 1 == 0 for n in numbers),
        "even": several and len(steps) == 1 and min(steps) > 0,
        "rising": several and all(step > 0 for step in steps),
        "falling": several and all(step < 0 for step in steps),
        "tenfold": several and all(0 < 9 * a < b for a, b in pairwise(numbers)),
        "round": several and all(n == float(f"{n:.0e}") for n in numbers),
    }
    return {pattern for pattern, holds in found.items() if holds}


def name_columns(header: Sequence[Any], width: int) -> KeysView[str]:
    """Return a name of its own for each column: "column 3" if it has none, "x (2)" for a repeat."""
    names: dict[str, None] = {}
    for j in range(width):
        given = as_text(header[j]).removeprefix("# ") if j < len(header) else ""
        name = base = re.sub(r"""^['"“‘](.*)['"”’]$""", r"\1", given) or f"column {j + 1}"
        count = 1
        while name in names:
            count += 1
            name = f"{base} ({count})"
        names[name] = None
    return names.keys()

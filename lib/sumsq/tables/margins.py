"""Find the rows that stand in a table but are not data: summaries, notes and repeated headers.

A row that holds numbers is a summary only if the arithmetic proves it. Its label alone never does.
"""

import re
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from sumsq.base.arrays import Indices
from sumsq.tables.cells import as_text
from sumsq.tables.columns import Column, Mask

EDGE = 10  # how many of the last rows can be notes, or summaries of the whole table
ROUNDING = 5e-3  # a total of rounded numbers may be this far out, relatively

_TOTAL = r"(sub)?total[se]?|sum|\w*summe|(ins)?gesamt\w*|итого|合計|合计"
_ANY_TOTAL = re.compile(rf"\s*({_TOTAL})\b.{{0,30}}|.{{0,30}}\b({_TOTAL})\W*", re.I)  # North total
_SUMMARY = re.compile(
    rf"((grand )?({_TOTAL})|all|overall|average|avg|mean|mittelwert|median|count|m(in|ax)(imum)?"
    r"|sd|std|sem|variance|range|st(d|andard)?\.? ?(dev(iation)?|err(or)?))[.:]?",
    re.I,
)
_STATISTICS = [np.sum, np.mean, np.median, np.std, partial(np.std, ddof=1), len, np.min, np.max]


def repeated_headers(columns: list[Column], titles: list[Any]) -> list[int]:
    """Return the rows that spell the header again."""
    named = [(c, as_text(title)) for c, title in zip(columns, titles, strict=False) if title != ""]
    rows = next((np.flatnonzero(c.words).tolist() for c, _ in named if c.is_numeric), [])
    return [row for row in rows if all(as_text(c.cells[row]) == name for c, name in named)]


def footer(columns: list[Column], rows: Mask) -> list[int]:
    """Return the last `rows` if they hold no data, and the first is too bare to be a slip."""
    numeric = [column for column in columns if column.is_numeric]
    tail = []
    found = []
    for row in np.flatnonzero(rows)[:0:-1][:EDGE].tolist() if len(columns) > 1 else ():
        cells = [column.cells[row] for column in columns if column.written[row]]
        first = str(cells[0]).strip()
        detail = first.endswith(":")  # "Rows exported:", and its value
        if not detail and any(column.finite[row] for column in numeric):
            break
        tail.append(row)
        prose = re.search("[ :]", first) or any(column.words[row] for column in numeric)
        if detail or (prose and len(cells) <= min(2, len(numeric))):
            found = tail.copy()
    return found


def summaries(columns: list[Column], rows: Mask) -> tuple[list[int], list[int]]:
    """Return those of `rows` that are proved to sum up the others, and those that only seem to."""
    numeric = [c for c in columns if c.is_numeric]
    order = np.flatnonzero(rows)
    worded = [column for column in columns if column.text]
    edge = sorted({*order[:1].tolist(), *order[-EDGE:].tolist()})
    totals = _totals(worded, rows)
    called = [row for row in edge if any(_is_called_summary(column, row) for column in worded)]

    def agreeing(row: int, others: Indices, statistic: Any, slack: float = ROUNDING) -> int:
        """Count the columns that bear a row out, if all do, or most and at least two."""
        stated = (column for column in numeric if column.finite[row])
        pairs = ((c.values[row], c.values[others[c.finite[others]]]) for c in stated)
        votes = [_close(x, statistic(v), slack) for x, v in pairs if len(v) and (x or v.any())]
        return sum(votes) if all(votes) or (slack and sum(votes) > max(1, len(votes) / 2)) else 0

    # Subtotals. A few rows can add up by chance, so a label must add up wherever it stands.
    body = order[~np.isin(order, called)]
    votes = {}
    refuted = set()
    for before, row in pairwise([-1, *sorted(totals)]):
        if totals[row] not in refuted:
            group = body[np.searchsorted(body, before + 1) : np.searchsorted(body, row)]
            votes[row] = agreeing(row, group, np.sum)
            refuted |= set() if votes[row] else {totals[row]}
    proved = [row for row in votes if totals[row] not in refuted]
    proved = proved if sum(votes[row] for row in proved) > 1 else []

    body = body[~np.isin(body, proved)]
    usable = _STATISTICS if len(called) > 1 else _STATISTICS[:-2]  # alone, Max may be a name
    for row in {*called, *totals}.intersection(edge).difference(proved):
        others = body[body != row]
        statistics = usable if row in called else [np.sum]
        if len(others) > 1 and any(agreeing(row, others, each) for each in statistics):
            proved.append(row)
    if proved or called or len(order) < 6:
        return proved, [row for row in called if row not in proved]
    # With no label to go on, the last row must be the exact sum of each of two or more columns.
    last = int(order[-1])
    sums = ((c.values[last], c.values.sum(where=rows & c.finite)) for c in numeric)
    exact = sum(_close(2 * claim, total, 0) for claim, total in sums if claim)
    sure = exact > 1 and agreeing(last, order[:-1], np.sum, 0)
    return ([last], []) if sure else ([], [last] if exact and len(order) > 20 else [])


def _is_called_summary(column: Column, row: int) -> bool:
    """Say whether a row has a label such as "Average" that is not also a grade of other rows."""
    label = column.cells[row]
    return bool(_SUMMARY.fullmatch(as_text(label)) and (column.cells == label).sum() == 1)


def _totals(columns: list[Column], rows: Mask) -> dict[int, str]:
    """Return the labels such as "Total", "Total sales" or "North total", by row."""
    found: dict[int, str] = {}
    for column in columns:
        text = column.text.lower()  # this spares most the loop below
        if any(word in text for word in ("total", "sum", "gesamt", "итого", "合計", "合计")):
            for row in np.flatnonzero(column.words & rows).tolist():
                if len(label := str(column.cells[row])) < 50 and _ANY_TOTAL.fullmatch(label):
                    found[row] = label
    return found


def _close(claim: float, truth: float, slack: float) -> bool:
    """Say whether a claim is the truth: exactly, or with some `slack` and as it was rounded."""
    decimals = len(f"{claim:.10f}".rstrip("0").partition(".")[2])
    allowed = max(slack * abs(truth), 0.5 / 10**decimals) if slack else 1e-9 * abs(truth)
    return bool(abs(claim - truth) <= allowed < np.inf)

"""Show what was read from a file, before any model is fitted."""

import numpy as np

from sumsq.display import TextTable
from sumsq.reports import figures
from sumsq.reports.page import MOST_LISTED, Sentences, number, part_of, put
from sumsq.tables import Table
from sumsq.tables.cells import listed, quote


def show_overview(table: Table) -> None:
    """Show what was read and what was left out, and each numeric column's range and histogram."""
    columns = dict(zip(table.feature_names, table.X.T, strict=True))
    target = "no target"
    if table.y is not None and table.target_name is not None:
        target = f"the {'text ' * table.has_labels}target {quote(table.target_name)}"
        if not table.has_labels:
            columns = {table.target_name: table.y, **columns}
    d = len(table.feature_names) + len(table.categories)
    read = f"{table.source}: {len(table.X):,} rows, {d:,} feature{'s' * (d > 1)} and {target}."
    if table.categories:
        read += f" The categories are {listed(table.categories, MOST_LISTED)}."
    put(Sentences([read, *table.notes()]))
    if columns:
        rows = [
            [name, *map(number, np.quantile(columns[name], [0, 0.5, 1]))]
            for name in list(columns)[:MOST_LISTED]
        ]
        note = part_of(len(rows), len(columns), "columns").strip()
        put(TextTable(["", "least", "median", "most"], rows, note))
        figures.histograms(columns)

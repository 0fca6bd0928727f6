"""What chapter 16 shows about a reader's own table."""

from sumsq.reports.clusters import ClusterReport
from sumsq.reports.overview import show_overview
from sumsq.reports.page import plain_errors
from sumsq.reports.regression import RegressionReport
from sumsq.reports.report import Report
from sumsq.tables import Table

__all__ = [
    "ClusterReport",
    "RegressionReport",
    "Report",
    "make_report",
    "plain_errors",
    "show_overview",
]


def make_report(table: Table, k: int | None = None) -> RegressionReport | ClusterReport:
    """Return a regression report for a numeric target, and otherwise one on `k` clusters.

    With `k=None` the report chooses k. Every random choice is seeded.
    """
    if table.y is None or table.has_labels:
        return ClusterReport(table, k)
    return RegressionReport(table)

"""The results of the functions that judge clusters. Each function's docstring lists the parts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sumsq.base.arrays import Indices, Labels, Matrix, Vector
from sumsq.clustering.kmeans import KMeans
from sumsq.display import Tabular, TextTable, and_more


@dataclass(eq=False, repr=False)
class CrossTable(Tabular):
    """`counts[i, j]` rows have both the label `rows[i]` and the label `columns[j]`."""

    counts: NDArray[np.intp]
    rows: NDArray[Any]
    columns: NDArray[Any]

    def table(self) -> TextTable:
        lines = zip(self.rows, self.counts.tolist(), strict=True)
        return TextTable(["", *self.columns], ([name, *counts] for name, counts in lines))


@dataclass(eq=False, repr=False)
class KChoice(Tabular):
    """What `choose_k` found."""

    ks: Indices
    models: dict[int, KMeans]
    inertias: Vector
    silhouettes: Vector
    best_k: int

    def table(self) -> TextTable:
        rows = (
            [k, f"{inertia:.7g}", "–" if np.isnan(score) else f"{score:.4f}"]
            for k, inertia, score in zip(self.ks, self.inertias, self.silhouettes, strict=True)
        )
        note = f"The silhouette is highest at k = {self.best_k}."
        return TextTable(["k", "inertia", "silhouette"], rows, note)


@dataclass(eq=False, repr=False)
class GapResult(Tabular):
    """What `gap_statistic` found."""

    ks: Indices
    log_inertias: Vector
    reference_log_inertias: Matrix
    gaps: Vector
    standard_errors: Vector
    best_k: int

    def table(self) -> TextTable:
        rows = (
            [k, f"{gap:.3f}", f"{error:.3f}"]
            for k, gap, error in zip(self.ks, self.gaps, self.standard_errors, strict=True)
        )
        note = f"The gap statistic chooses k = {self.best_k}"
        if self.best_k == 1:
            note += ": it finds no clusters"
        elif self.best_k == self.ks[-1]:
            note += ", the largest tried, so there may be more"
        return TextTable(["k", "gap", "standard error"], rows, note + ".")


@dataclass(eq=False, repr=False)
class Evidence(Tabular):
    """What `find_clusters` found."""

    ks: Indices
    inertias: Vector
    silhouettes: Vector
    leads: Vector
    standard_errors: Vector
    depths: Vector
    clear: NDArray[np.bool_]
    valley_columns: Indices
    category_columns: Indices
    columns: Indices
    names: list[str]  # of all the columns
    largest_k: int  # that was tried on `columns`
    model: KMeans

    def __post_init__(self) -> None:
        self.labels: Labels = self.model.labels_
        self.k = self.model.n_clusters
        self.has_clusters = self.k > 1

    def table(self) -> TextTable:
        by_k = zip(self.ks, self.silhouettes, self.leads, self.depths, self.clear, strict=True)
        rows = (
            [k, f"{score:z.3f}", f"{lead:z.3f}", f"{depth:z.1f}", "yes" if clear else "no"]
            for k, score, lead, depth, clear in by_k
        )
        return TextTable(["k", "silhouette", "lead", "depth", "clear"], rows, self.note)

    @property
    def note(self) -> str:
        """The conclusion, in words."""
        if self.clear.any():
            note = f"Found {self.k} clusters."
        elif self.has_clusters:
            listed = and_more([self.names[j] for j in self.columns])
            note = f"No k is clear on all the columns. Found {self.k} clusters along {listed}."
        else:
            note = "No clusters found. Small groups, or those that overlap much, can be missed."
        if self.k == self.largest_k:
            note += " No larger k was tried, so there may be more."
        if len(self.category_columns):
            listed = and_more([self.names[j] for j in self.category_columns])
            note += f" Left out {listed}: two values make a category, not a measurement."
        return note

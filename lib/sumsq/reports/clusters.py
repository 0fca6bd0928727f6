"""The report on a table with no target, or with a text one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sumsq.base.arrays import Labels, Matrix
from sumsq.base.settings import as_count
from sumsq.base.validation import as_labels
from sumsq.clustering.agreement import adjusted_rand_score
from sumsq.clustering.evidence import MOST_ROWS, category_columns, find_clusters
from sumsq.clustering.kmeans import KMeans
from sumsq.display import TextTable
from sumsq.engine.distinct import count_distinct
from sumsq.preprocessing import StandardScaler
from sumsq.reports import figures
from sumsq.reports.page import MOST_LISTED, Sentences, number, part_of, put, strongest
from sumsq.reports.report import Report, Results
from sumsq.tables import Table
from sumsq.tables.cells import listed, quote

MOST_TRIED = 20
MOST_CLUSTERS = 50
MOST_FITTED = 20_000  # rows that place the centres; more would hardly move them
LEAST_TO_TELL = 50  # with fewer rows, even two clear clusters may not pass the tests


class ClusterReport(Report):
    """k-means on a table's standardised numbers, and the `evidence` of `find_clusters`.

    `has_clusters` says whether there are any. `labels` numbers the `k` parts from 1, largest
    first. Their `centres`, in standard units, come from the rows in `sample`.
    """

    def __init__(self, table: Table, k: int | None = None) -> None:
        super().__init__(table, categories={})
        self._scaler = StandardScaler().fit(self.X)
        self.sample = np.random.default_rng(0).permutation(len(self.X))[:MOST_FITTED]
        Z = self._Z = self._scaler.transform(self.X[self.sample])
        most = min(count_distinct(Z, MOST_CLUSTERS), len(Z) - 1)
        if most < 2:
            raise ValueError("Nearly all the rows are the same. Choose columns that vary more.")
        if k is not None and as_count(k, "k", least=2) > most:
            raise ValueError(f"k={k} is too many clusters for this report. Ask for at most {most}.")
        self._progress(f"Looking for clusters among the {len(self.X):,} rows")
        found = self.evidence = find_clusters(Z, range(2, MOST_TRIED + 1), random_state=0)
        self.has_clusters = found.has_clusters
        self.k = k or max(found.k, 2)  # two slices of one cloud say as much as any more would
        self._model = found.model
        if self.k != found.k:
            self._model = KMeans(self.k, random_state=0).fit(Z[:, found.columns])
        clear = self.k == found.k or self.k in found.ks[found.clear]
        self._part = "cluster" if clear else "slice"
        parts = self._nearest(self.X)
        self._rank = np.argsort(np.argsort(-np.bincount(parts), kind="stable")) + 1  # by size
        self.labels = self._rank[parts]
        fitted = self.labels[self.sample]
        self.centres = np.array([Z[fitted == j].mean(axis=0) for j in range(1, self.k + 1)])

    def verdict(self) -> str:
        """Return whether there are clusters, and how many."""
        found = self.evidence
        if found.clear.any():
            said = f"Found {found.k} clusters: the rows thin out between them."
            if others := [str(k) for k in found.ks[found.clear] if k != found.k]:
                said += f" That number is not sure: the tests also pass k = {', '.join(others)}."
        elif self.has_clusters:
            said = (
                f"Found {found.k} clusters along {listed(self.names[j] for j in found.columns)}, "
                "where the values have a gap. No k passes both tests on all the features."
            )
        elif len(self.X) < LEAST_TO_TELL:
            said = f"{len(self.X)} rows are too few to tell whether there are clusters."
        else:
            said = "No clusters found. Small groups, or those that overlap much, can be missed."
        if found.k == found.ks[-1]:
            said += " No larger k was tried, so there may be more."
        if self._part == "slice":
            said += f" Take the {self.k} parts below as slices that k-means has cut, and no more."
        elif self.k != found.k:
            said += f" Below are the {self.k} that you asked for."
        return "\n".join([*self.doubts(), said])

    def show_evidence(self) -> None:
        """Show the verdict, and the two tests for each k."""
        said = Sentences(self.verdict().splitlines())
        if self.table.has_labels:
            said.append(
                f"{quote(self.table.target_name)} holds text, so the rows are clustered without "
                "it, and the clusters are then compared with it. To predict one of two labels, "
                "use sumsq.LogisticRegression (chapter 13)."
            )
        note = "On standardised features."
        if (n := len(self.X)) > MOST_ROWS:
            note += f" From a random sample of {MOST_ROWS:,} of the {n:,} rows."
        if n > len(self.sample):
            note += f" The centres come from {len(self.sample):,}."
        found = self.evidence
        table = found.table()
        put(said, TextTable(table.header, table.rows, note))
        figures.choice_of_k(found.ks, found.leads, found.depths, self.k)

    def show_features(self) -> None:
        """Show each cluster's average row, in the file's units."""
        parts = [self.X[self.labels == j] for j in range(1, self.k + 1)]
        means = np.array([part.mean(axis=0) for part in [*parts, self.X]])
        standard = self._scaler.transform(means[:-1])
        shown = strongest(np.ptp(standard, axis=0), MOST_LISTED)
        rows = [["rows", *(f"{len(part):,}" for part in [*parts, self.X])]]
        rows += [[self.names[j], *map(number, means[:, j])] for j in shown]
        note = part_of(len(shown), len(self.names), "features, those that differ most")
        header = [self._part, *range(1, self.k + 1), "all"]
        put(TextTable(header, rows, f"{note}Each {self._part}'s means, in the file's units."))
        figures.profiles(self.names, standard, self._part)

    def show_rows(self) -> None:
        """Show the rows in a plane, and set their clusters beside a text target."""
        if self.table.y is not None:
            put(self._agreement(self.table.y))
        labels = self.labels[self.sample] - 1
        figures.clusters(self._Z, labels, self.centres, self.names, self._part)

    def _agreement(self, truth: NDArray[Any]) -> TextTable:
        names, codes = as_labels(truth)
        shown = strongest(np.bincount(codes), MOST_LISTED)
        rows = (
            [names[i], *np.bincount(self.labels[codes == i], minlength=self.k + 1)[1:]]
            for i in shown
        )
        note = part_of(len(shown), len(names), "labels, the commonest") + (
            f"The adjusted Rand index is {adjusted_rand_score(codes, self.labels):z.2f}: "
            "1 would be the same groups, and 0 no more alike than chance."
        )
        header = [self.table.target_name, *(f"{self._part} {j}" for j in range(1, self.k + 1))]
        return TextTable(header, rows, note)

    def cautions(self) -> list[str]:
        found = super().cautions()
        used = self.evidence.columns
        flags = [self.names[j] for j in category_columns(self._Z) if j not in used]
        if categories := [*self.table.categories, *flags]:
            found.append(
                f"k-means needs measurements, so it left out the categories {listed(categories)}."
            )
        if coded := [self.names[j] for j in used if len(np.unique(self._Z[:, j])) <= 3]:
            found.append(
                f"Features with two or three values, here {listed(coded)}, can draw the borders "
                "by themselves. Leave out any that is a code, or has no bearing on likeness."
            )
        extremes = np.abs(self._scaler.transform(self.X))
        row, j = np.unravel_index(extremes.argmax(), extremes.shape)
        if extremes[row, j] > 6:
            found.append(
                f"{quote(self.names[j])} on {self.table.place(int(row))} lies "
                f"{extremes[row, j]:.0f} standard deviations from its mean. Far rows pull centres "
                "to themselves. Check it for a slip; if the column is skewed, try its logarithm."
            )
        return found

    def predict(self, X: Any) -> Labels:
        """Return the cluster of each row of `X`, which has the table's numeric features."""
        return self._rank[self._nearest(self._numbers_in(X))]

    def _results(self, new: Table) -> Results:
        return Results(new, {self._part: self._rank[self._nearest(new.X)]}, self.table)

    def _nearest(self, X: Matrix) -> Labels:
        return self._model.predict(self._scaler.transform(X)[:, self.evidence.columns])

"""The reports' figures. Each must stay legible, and its description true, for any file."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from statistics import NormalDist
from typing import Any

import numpy as np

from sumsq import plots
from sumsq.base.arrays import Labels, Matrix, Vector
from sumsq.base.extras import require
from sumsq.components import PCA
from sumsq.reports.page import strongest

plt = require("matplotlib.pyplot", "plots")

MOST_POINTS = 3000
MOST_NAMES = 16
MOST_PANELS = 12
DASHED = {"color": plots.GUIDE, "ls": "--", "lw": 1}


@contextmanager
def _figure(alt: str, rows: int = 1, columns: int = 1, height: float = 3.4) -> Iterator[Any]:
    """Give axes to draw on, then show them. Dollar signs in a name do not start a formula."""
    with plt.rc_context({"text.parse_math": False, "text.usetex": False}):
        yield plt.subplots(rows, columns, figsize=(6, height), layout="constrained")[1]
        plots.show(alt)


def _short(name: str, stand_in: str, width: int = 22) -> str:
    """Return a name that fits, or `stand_in` if the font would draw it as empty boxes."""
    fonts = require("matplotlib.font_manager", "plots")
    font = fonts.get_font(fonts.findfont(fonts.FontProperties()))
    if not all(font.get_char_index(ord(character)) for character in name):
        return stand_in
    return name if len(name) <= width else f"{name[: width - 9]}…{name[-8:]}"


def _feature_axis(ax: Any, names: Sequence[str], shown: list[int]) -> None:
    ax.set_yticks(range(len(shown)), [_short(names[j], f"feature {j + 1}") for j in shown])
    ax.set_ylim(len(shown) - 0.5, -0.5)
    if len(shown) < len(names):
        ax.set_title(f"The strongest {len(shown)} of {len(names):,} features")


def _cloud(ax: Any, x: Vector, y: Vector) -> None:
    """Draw rows, which come shuffled, so that the first of them are a random sample."""
    size, alpha = (4, 0.7) if len(x) < 1000 else (2.5, 0.35)
    ax.plot(x[:MOST_POINTS], y[:MOST_POINTS], "o", color=plots.DATA, ms=size, alpha=alpha, mew=0)
    ax.locator_params(nbins=5)
    if len(x) > MOST_POINTS:
        ax.set_title(f"{MOST_POINTS:,} random rows")


def histograms(columns: Mapping[str, Vector]) -> None:
    names = list(columns)[:MOST_PANELS]
    across = min(len(names), 3 if len(names) > 4 else 2)
    down = math.ceil(len(names) / across)
    with _figure("A histogram of each numeric column.", down, across, 0.3 + 1.45 * down) as grid:
        axes = np.ravel(grid)
        for j, (ax, name) in enumerate(zip(axes, names, strict=False)):
            values = columns[name]
            low, high = values.min(), values.max()
            if high - low < 30 and not (values % 1).any():  # one bar for each whole number
                bins: Any = np.arange(low - 0.5, high + 1)
            else:
                bins = np.unique(np.linspace(low, high, 21)) if high > low else 1
            ax.hist(values, bins, color=plots.DATA, rwidth=0.88)
            ax.set_title(_short(name, f"column {j + 1}", 18))
            ax.set_ylabel("" if j % across else "rows")
            ax.locator_params(nbins=3)
        for ax in axes[len(names) :]:
            ax.set_visible(False)
        if len(names) < len(columns):
            plt.suptitle(f"The first {len(names)} of {len(columns):,} columns", fontsize="medium")


def predictions(truth: Vector, predicted: Vector, target: str, model: str) -> None:
    with _figure("The target against its cross-validated prediction, with the diagonal.") as ax:
        _cloud(ax, predicted, truth)
        middle = float(np.median(truth))
        ax.axline((middle, middle), slope=1, **DASHED, label="no error")
        ax.set(xlabel=f"predicted by {model}, unseen rows", ylabel=_short(target, "target", 30))
        ax.legend(loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)


def effects(
    names: Sequence[str], effects: Matrix, ranges: Matrix, sizes: Vector, target: str
) -> None:
    shown = strongest(sizes, MOST_NAMES)
    alt = "Each feature's effect under least squares, with its interval, and under ridge and lasso."
    with _figure(alt, height=1.4 + 0.36 * len(shown)) as ax:
        places = np.arange(len(shown))
        known = np.isfinite(ranges[shown]).all(axis=1)
        ax.axvline(0, **DASHED)
        ax.hlines(places[known] - 0.22, *ranges[shown][known].T, color=plots.FIT)
        least_squares, ridge, lasso = effects[:, shown]
        ax.plot(least_squares[known], places[known] - 0.22, "o", color=plots.FIT)
        ax.plot(ridge, places, "s", color=plots.RIVAL)
        ax.plot(lasso, places + 0.22, "^", color=plots.THIRD)
        _feature_axis(ax, names, shown)
        ax.set_xlabel(f"change in {_short(target, 'the target')}\nfor one standard deviation")
        ax.locator_params(axis="x", nbins=5)
        labels = ["least squares, 95% interval", "ridge", "lasso"]
        ax.figure.legend(ax.lines[1:], labels, loc="outside upper right", ncols=3)


def residuals(predicted: Vector, errors: Vector, target: str) -> None:
    alt = "Residuals against predictions, and the sorted residuals against a normal distribution."
    with _figure(alt, columns=2, height=3.1) as (left, right):
        _cloud(left, predicted, errors)
        left.axhline(0, **DASHED)
        if len(errors) >= 100:
            tenths = np.array_split(np.argsort(predicted), 10)
            means = np.array([[predicted[rows].mean(), errors[rows].mean()] for rows in tenths])
            left.plot(*means.T, "-o", color=plots.ERROR, ms=3.5)
        left.set(xlabel=f"predicted {_short(target, 'target', 16)}", ylabel="residual")
        n = len(errors)
        # About 500 rows, evenly spaced, and the 200 at each end, where the tails show.
        ranks = np.unique(np.r_[: n : 1 + n // 500, : min(n, 200), max(0, n - 200) : n])
        normal = [NormalDist().inv_cdf((rank + 0.5) / n) for rank in ranks]
        right.plot(normal, np.sort(errors)[ranks], "o", color=plots.DATA, ms=3, mew=0)
        right.axline((0, errors.mean()), slope=errors.std(), **DASHED)
        right.set(xlabel="normal quantile", ylabel="sorted residual")


def choice_of_k(ks: Labels, leads: Vector, depths: Vector, k: int) -> None:
    alt = "The silhouette's lead and the valleys' depth for each k, with a line at the k in use."
    with _figure(alt, columns=2, height=2.6) as axes:
        names = ["silhouette's lead", "depth of the valleys"]
        for ax, name, values in zip(axes, names, (leads, depths), strict=True):
            ax.plot(ks, values, "-o", color=plots.FIT, ms=4)
            ax.axhline(0, color=plots.GUIDE, lw=1)
            ax.axvline(k, **DASHED)
            ax.set(xlabel="k", ylabel=name, xticks=ks[:: 1 + ks[-1] // 8])


def profiles(names: Sequence[str], means: Matrix, part: str) -> None:
    shown = strongest(np.ptp(means, axis=0), MOST_NAMES)
    alt = f"Each {part}'s mean of each feature, in standard deviations from the overall mean."
    with _figure(alt, height=1.4 + 0.3 * len(shown) + 0.05 * len(means)) as ax:
        ax.axvline(0, **DASHED)
        ax.hlines(range(len(shown)), means.min(0)[shown], means.max(0)[shown], "0.85", zorder=0)
        labels, places = np.indices((len(means), len(shown))).reshape(2, -1)
        _clusters(ax, np.column_stack([means[:, shown].ravel(), places]), labels, part, size=7)
        _feature_axis(ax, names, shown)
        ax.set_xlabel("standard deviations from the overall mean")


def clusters(Z: Matrix, labels: Labels, centres: Matrix, names: Sequence[str], part: str) -> None:
    with _figure(f"The rows in a plane, marked by {part}, with the centres.", height=4.2) as ax:
        titles = []
        if len(names) > 2:
            pca = PCA(2).fit(Z)
            Z, centres = pca.transform(Z), pca.transform(centres)
            share = pca.explained_variance_ratio_.sum()
            titles.append(f"This plane holds {share:.0%} of the variance")
            axes = [f"{rank} principal component" for rank in ("first", "second")]
        else:
            axes = [f"{_short(n, f'feature {j + 1}')}, standardised" for j, n in enumerate(names)]
        if len(names) == 1:
            heights = np.random.default_rng(0).uniform(-1, 1, len(Z))
            Z, centres = np.c_[Z, heights], np.c_[centres, np.zeros(len(centres))]
            axes.append("spread out at random")
            ax.set_yticks([])
        if len(Z) > MOST_POINTS:
            titles.append(f"{MOST_POINTS:,} random rows")
        _clusters(ax, Z[:MOST_POINTS], labels[:MOST_POINTS], part, size=4 if len(Z) < 1000 else 2.5)
        plots.draw_centres(ax, centres)
        ax.set(xlabel=axes[0], ylabel=axes[1], title="; ".join(titles))


def _clusters(ax: Any, points: Matrix, labels: Labels, part: str, size: float) -> None:
    names = [f"{part} {j + 1}" for j in range(labels.max() + 1)]
    plots.draw_clusters(ax, points, labels, names, size)
    if len(names) <= len(plots.CLUSTERS):
        ax.figure.legend(
            loc="outside upper right",
            ncols=5,
            markerscale=7 / size,
            columnspacing=0.4,
            handletextpad=0,
        )

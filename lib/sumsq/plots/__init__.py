"""The book's figures: one style, alt text on everything, and figures that the reader moves."""

# ruff: noqa: E402  (a missing package must be named before the imports that need it)
from sumsq.base.extras import require

require("matplotlib", "plots")
require("IPython", "plots")

from sumsq.plots.clusters import draw_centres, draw_clusters
from sumsq.plots.code import show_code
from sumsq.plots.figures import show
from sumsq.plots.movable import show_line, show_states
from sumsq.plots.style import BEST, CLUSTERS, DATA, ERROR, FIT, GUIDE, RIVAL, THIRD, use_book_style

__all__ = [
    "BEST",
    "CLUSTERS",
    "DATA",
    "ERROR",
    "FIT",
    "GUIDE",
    "RIVAL",
    "THIRD",
    "draw_centres",
    "draw_clusters",
    "show",
    "show_code",
    "show_line",
    "show_states",
    "use_book_style",
]

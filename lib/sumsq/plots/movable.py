"""Figures that the reader moves, with no kernel behind them.

What is on the current figure becomes a fixed background. Python draws every state as a layer
over it, and `player.js` only chooses which layer to show. Without scripts, and in print, one
state stays as a still.
"""

import json
from collections.abc import Callable, Iterable
from html import escape
from importlib import resources
from typing import Any, TypeVar

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from sumsq.base.arrays import Vector
from sumsq.display import plain
from sumsq.plots.figures import image_tag, layer, publish
from sumsq.plots.style import ERROR, FIT

State = TypeVar("State")


def show_states(
    states: Iterable[State], draw: Callable[[State], str], *, slider: str, alt: str, still: int = 0
) -> None:
    """Display the current figure with a slider that runs through `states`.

    `draw(state)` adds that state's artists to the figure's axes, and returns the readout. Limits,
    ticks, titles and legends are fixed before the first call. `still` is the position of the state
    that the figure opens on and prints with.
    """
    figure = plt.gcf()
    background = _freeze(figure, alt)
    frames = [_frame(figure, draw, state) for state in states]
    still = range(len(frames))[still]
    controls = '<button type="button">Play</button>' + _slider(slider, 0, len(frames) - 1, 1, still)
    publish(figure, _assemble(background, frames[still], controls, frames, "player.js"), alt)


def show_line(x: Vector, y: Vector, ends: tuple[float, float], *, best: float, alt: str) -> None:
    """Display the current figure with a line to drag, and the squares of its errors at (x, y).

    The line's handles stand at the smallest and the largest x, and start at the heights `ends`.
    The readout sets its mean squared error beside `best`, the least that any line reaches.
    """
    figure, ax = plt.gcf(), plt.gca()
    background = _freeze(figure, alt)
    handles = [float(x.min()), float(x.max())]
    figure.set_dpi(72)  # the script draws in points, from the top left corner
    x0, y0, width, height = ax.bbox.bounds
    (left, right), (low, high) = ax.get_xlim(), ax.get_ylim()
    aspect = (right - left) / width / ((high - low) / height)  # so that a square looks square
    step = (high - low) / 500
    # On the sliders' grid, so that the still is the first live state.
    start = [low + step * round((end - low) / step) for end in ends]

    def draw(heights: list[float]) -> str:
        errors = np.interp(x, handles, heights) - y
        for corner, error in zip(zip(x, y, strict=True), errors, strict=True):
            ax.add_patch(Rectangle(corner, -error * aspect, error, color=ERROR, alpha=0.25))
        ax.plot(handles, heights, "o-", color=FIT, markersize=11)
        return f"Mean squared error {np.mean(errors**2):.3f}; the least possible is {best:.3f}"

    controls = _slider("Left end", low, high, step, start[0])
    controls += _slider("Right end", low, high, step, start[1])
    data = {
        "points": np.column_stack([x, y]).tolist(),
        "handles": handles,
        "best": best,
        "limits": [left, right, low, high],
        "size": list(figure.bbox.size),
        "box": [x0, figure.bbox.height - y0 - height, width, height],
        "colours": {"line": FIT, "squares": ERROR},
    }
    still = _frame(figure, draw, start)
    publish(figure, _assemble(background, still, controls, data, "line.js"), alt)


def _slider(label: str, low: float, high: float, step: float, value: float) -> str:
    settings = f'min="{low}" max="{high}" step="{step}" value="{value}"'
    return f'<label>{plain(label)} <input type="range" autocomplete="off" {settings}></label>'


def _freeze(figure: Figure, alt: str) -> str:
    """Draw the background, and keep later artists from moving the axes under it."""
    background = image_tag(figure, alt)
    figure.set_layout_engine("none")
    for ax in figure.axes:
        ax.set_autoscale_on(False)
    return background


def _frame(figure: Figure, draw: Callable[[State], str], state: State) -> tuple[str, str]:
    """Return one state's layer and readout, and leave the figure as it was."""
    fixed = {artist for ax in figure.axes for artist in ax.get_children()}
    readout = draw(state)
    added = [artist for ax in figure.axes for artist in ax.get_children() if artist not in fixed]
    image = layer(figure, added)
    for artist in added:
        artist.remove()
    return image, readout


def _assemble(
    background: str, still: tuple[str, str], controls: str, data: Any, script: str
) -> str:
    files = resources.files("sumsq.plots")
    # Within a script element, only "</script" and "<!--" could end the data early.
    payload = json.dumps(data, ensure_ascii=False).replace("</", "<\\/").replace("<!", "\\u003c!")
    return (
        # JupyterLab would take the arrow keys and Enter for moving between cells.
        '<div class="sumsq-movable" '
        'onkeydown="event.shiftKey || event.ctrlKey || event.metaKey || event.stopPropagation()">'
        f"<style>{(files / 'movable.css').read_text('utf-8')}</style>"
        f'<div class="stage">{background}<img class="layer" alt="" src="{escape(still[0])}"></div>'
        f'<div class="controls">{controls}</div><output>{plain(still[1])}</output>'
        f'<script type="application/json">{payload}</script>'
        f"<script>{(files / script).read_text('utf-8')}</script></div>"
    )

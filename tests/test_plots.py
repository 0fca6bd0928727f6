import json
import re

import matplotlib.pyplot as plt
import numpy as np
import pytest

from sumsq.plots import figures, show, show_line, show_states


@pytest.fixture
def shown(monkeypatch):
    pages = []
    monkeypatch.setattr(
        figures, "publish_display_data", lambda data, metadata: pages.append(data["text/html"])
    )
    plt.switch_backend("agg")
    return pages


def frames_of(html):
    return json.loads(re.search(r'application/json">(.*?)</script>', html)[1])


def test_a_still_carries_its_alt_text_as_text(shown):
    plt.plot([0, 1])
    show('a "line" <b>')
    assert 'alt="a &quot;line&quot; &lt;b&gt;"' in shown[0]
    assert plt.get_fignums() == []


@pytest.mark.parametrize(("points", "kind"), [(50, "svg"), (5000, "webp")])
def test_a_figure_is_made_of_curves_unless_it_is_dense(shown, points, kind):
    plt.scatter(range(points), range(points))
    show("points on a line")
    assert re.findall(r'src="data:image/(\w+)', shown[0]) == [kind]


def test_each_state_is_drawn_alone_on_axes_that_stay_put(shown):
    _, ax = plt.subplots()
    ax.plot([0, 1], [0, 1])
    limits = ax.get_ylim()

    def draw(height):
        assert (len(ax.lines), ax.get_ylim()) == (1, limits)
        ax.plot([0, 1], [0, height])
        return f"height {height}"

    show_states([0.5, 9, 0.2], draw, slider="height", alt="lines", still=-1)
    layers, readouts = zip(*frames_of(shown[0]), strict=True)
    assert readouts == ("height 0.5", "height 9", "height 0.2")
    assert len(set(layers)) == 3
    assert "<output>height 0.2</output>" in shown[0]


def test_a_readout_cannot_end_the_script_that_holds_it(shown):
    plt.subplots()
    text = "</script><!--<b>"
    show_states([text], str, slider="state", alt="nothing")
    assert frames_of(shown[0])[0][1] == text
    assert shown[0].count("</script>") == 2


def test_the_script_is_told_where_the_axes_are_and_starts_where_the_still_does(shown):
    ax = plt.figure(figsize=(6, 4), layout="none").add_axes((0.25, 0.125, 0.5, 0.625))
    ax.set(xlim=(0, 2), ylim=(0, 500))
    show_line(np.array([0.0, 2.0]), np.array([1.0, 5.0]), (3.2, 4.9), best=0, alt="a line")
    data = frames_of(shown[0])
    assert (data["size"], data["box"]) == ([432, 288], [108, 72, 216, 180])
    assert re.findall(r'step="1.0" value="(.*?)"', shown[0]) == ["3.0", "5.0"]
    assert "<output>Mean squared error 2.000;" in shown[0]

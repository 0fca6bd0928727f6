"""Each quick step gives the answer of the plain one."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sumsq import KMeans
from sumsq.clustering.distances import COSINE
from sumsq.clustering.lloyd import lloyd, nearest
from sumsq.clustering.search import settle
from sumsq.clustering.seeding import cost_table, greedy_start
from sumsq.engine import hamerly
from sumsq.engine.cells import quick_settle, summarise
from sumsq.engine.hamerly import merge_equal_rows, quick_lloyd
from sumsq.engine.layouts import LAYOUTS, EuclideanPoints
from sumsq.engine.points import ACCURACY
from tests.clustering.samples import KINDS, table

# Between them, these shapes reach several blocks and the direct path.
SHAPES = [(12, 2, 3), (400, 3, 5), (3000, 2, 40), (700, 30, 4), (9000, 3, 6), (600, 4, 1)]


@pytest.mark.parametrize("kind", KINDS)
def test_the_table_and_the_nearest_centres_match_direct_measurement(metric, kind):
    for n, d, k in SHAPES:
        X = metric.prepare(table(kind, n, d))
        centres, points = X[:: n // k][:k], LAYOUTS[metric.name](X)
        direct = np.array([metric.cost(X, centre) for centre in centres])
        assert_allclose(points.costs(centres), direct, rtol=ACCURACY)
        least = np.sort(np.vstack([direct, np.full(n, np.inf)]), axis=0)[:2]
        for rows in (None, np.arange(1, n, 2)):
            part = slice(None) if rows is None else rows
            labels, costs = points.nearest(centres, rows)
            assert_array_equal(labels, nearest(X, centres, metric.cost)[part])
            assert_allclose(costs, least[:, part], rtol=ACCURACY)
        assert_array_equal(points.assign_once(X, centres), nearest(X, centres, metric.cost))


@pytest.mark.parametrize("spread", [0, 1e-12, 1e-8, 1e-7, 1e-5, 1e-3])
@pytest.mark.parametrize("d", [3, 40])
def test_centres_that_share_a_tight_cluster_are_told_apart(spread, d):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4, d))[np.arange(800) % 4] + spread * rng.normal(size=(800, d))
    points, direct = EuclideanPoints(X), cost_table(X, X[:20])
    labels, costs = points.nearest(X[:20])
    assert_array_equal(labels, direct.argmin(axis=0))
    assert_allclose(costs, np.sort(direct, axis=0)[:2], rtol=ACCURACY)


def test_labels_past_255_do_not_wrap():
    X = np.arange(600.0)[:, None]
    assert_array_equal(EuclideanPoints(X).nearest(X[:300])[0], np.minimum(np.arange(600), 299))
    assert_array_equal(EuclideanPoints.assign_once(X, X[:300]), np.minimum(np.arange(600), 299))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("n", "d", "k"), [(30, 2, 4), (900, 3, 7), (1500, 2, 30)])
def test_every_quick_state_is_the_plain_step_from_the_one_before(metric, kind, n, d, k):
    if metric is COSINE and kind in ("offset", "mixed units"):
        kind = "plain"  # those rows all point one way, to within rounding
    X = metric.prepare(table(kind, n, d, seed=1))
    run = quick_lloyd(LAYOUTS[metric.name](X), X[np.linspace(0, n - 1, k).astype(int)])
    states = [state._replace(labels=state.labels.copy()) for state in run]
    kept = None
    for centres, labels in states:
        assert_array_equal(labels, nearest(X, centres, metric.cost))
        if kept is not None:
            assert_allclose(centres, metric.update(X, kept, k), rtol=1e-11, atol=1e-11)
        kept = labels
    assert_array_equal(states[-1].labels, states[-2].labels)


def test_a_cluster_that_empties_part_way_is_repaired_as_in_the_plain_loop():
    X = np.repeat([-1.0, 0, 10, 11], [5, 1, 1, 5])[:, None]
    start = np.array([[-6.5], [5], [16.5]])
    plain = list(lloyd(X, start))
    assert 1 not in nearest(X, np.array([[-1.0], [5], [11]]))
    for ours, theirs in zip(quick_lloyd(EuclideanPoints(X), start), plain, strict=True):
        assert_array_equal(ours.labels, theirs.labels)
        assert_allclose(ours.centres, theirs.centres, atol=1e-14)


def test_repeated_rows_are_measured_once_and_end_where_the_plain_loop_does(metric):
    X = table("lattice", 17_000, 2)
    rows, start = metric.prepare(X), table("plain", 5, 2) + 3
    distinct, places = merge_equal_rows(LAYOUTS[metric.name](rows))
    assert len(distinct.X) < 1000
    assert_array_equal(distinct.X[places], rows)
    model = KMeans(5, init=start, metric=metric.name).fit(X)
    plain = list(lloyd(rows, metric.prepare(start), metric.cost, metric.update))
    assert_array_equal(model.labels_, plain[-1].labels)
    assert_allclose(model.cluster_centers_, plain[-1].centres, rtol=1e-12)
    assert model.n_iter_ == len(plain)


def test_unequal_rows_with_one_key_are_not_merged():
    X = np.column_stack([np.full(20_000, 1e20), np.arange(20_000) % 7])
    distinct, places = merge_equal_rows(EuclideanPoints(X))
    assert_array_equal(distinct.X[places], X)


def test_the_bound_skips_most_rows(monkeypatch):
    X, measured, measure = table("plain", 2000, 2), [], hamerly.measure

    def counting(points, centres, rows=None):
        measured.append(len(X if rows is None else rows))
        return measure(points, centres, rows)

    monkeypatch.setattr(hamerly, "measure", counting)
    list(quick_lloyd(EuclideanPoints(X), X[:5]))
    assert measured[0] == 2000
    assert measured[-1] < 200


def test_a_far_row_leaves_no_rounding_behind_in_a_running_sum():
    X = np.array([[0.1], [0.2], [0.3], [7.0], [1e17]])
    update = EuclideanPoints(X).running_update(np.array([0, 0, 0, 1, 0]), 2)
    centres = update(np.array([0, 0, 0, 1, 1]), np.array([4]), np.array([0]))
    assert centres[0, 0] == pytest.approx(0.2, rel=1e-15)


@pytest.mark.parametrize("k", [4, 20])
def test_weighted_centres_are_those_of_repeated_rows(metric, k):
    X = metric.prepare(table("plain", 60, 3))
    weights, labels = np.random.default_rng(0).integers(1, 4, 60), np.arange(60) % k
    ours = LAYOUTS[metric.name](X, weights.astype(float)).update(labels, k)
    assert_allclose(ours, metric.update(X.repeat(weights, axis=0), labels.repeat(weights), k))


def test_cells_keep_the_total_and_a_lone_far_row():
    X = table("plain", 5000, 2).copy()
    X[17] = 1000
    cells = summarise(EuclideanPoints(X), 3, np.random.default_rng(0))
    assert len(cells.X) < 200
    assert cells.weights.sum() == 5000
    assert_allclose(cells.weights @ cells.X, X.sum(axis=0))
    assert [1000, 1000] in cells.X.tolist()


@pytest.mark.parametrize("kind", ["plain", "far value", "mixed units"])
def test_the_quick_start_and_the_quick_settle_are_the_plain_ones(kind):
    X = table(kind, 500, 3)
    points = EuclideanPoints(X)
    start = greedy_start(X, 7, np.random.default_rng(0))
    assert_array_equal(greedy_start(X, 7, np.random.default_rng(0), points.cost_table), start)
    for ours, plain in zip(quick_settle(points, X, start, 5), settle(X, start, 5), strict=True):
        assert_allclose(ours, plain, rtol=1e-7, atol=1e-7)


def test_weights_count_in_the_costs_of_a_search():
    X, weights = table("plain", 50, 2), np.arange(1, 51)
    points, repeated = EuclideanPoints(X, weights.astype(float)), X.repeat(weights, axis=0)
    ours, plain = quick_settle(points, X, X[:3], 5), settle(repeated, X[:3], 5)
    assert ours.inertia == pytest.approx(plain.inertia)
    assert_allclose(points.cost_table(X, ours.centres).min(axis=0), ours.costs)


@pytest.mark.parametrize("n", [20, 2000])
def test_ties_go_to_the_lowest_number_in_a_table_stored_by_columns(metric, n):
    X = metric.prepare(table("lattice", n, 3))
    centres = X[[0, 1, 0, 1]]
    points, plain = LAYOUTS[metric.name](np.asfortranarray(X)), nearest(X, centres, metric.cost)
    assert_array_equal(points.nearest(np.asfortranarray(centres))[0], plain)
    for rows in np.array_split(np.arange(n), 20):  # so few at a time take the other route
        assert_array_equal(points.nearest(np.asfortranarray(centres), rows)[0], plain[rows])

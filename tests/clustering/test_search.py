from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import cluster, datasets

from benchmarks.recovery import BLOBS, finds_every_cluster
from sumsq import KMeans, StandardScaler, adjusted_rand_score
from sumsq.clustering.hartigan import move_single_rows
from sumsq.clustering.lloyd import State, inertia
from sumsq.clustering.search import local_search, prune, settle
from sumsq.clustering.seeding import cost_table, greedy_start, plus_plus_start, random_start
from sumsq.datasets import make_blobs
from tests.clustering.samples import table


def test_random_starts_are_different_rows():
    X = np.arange(6.0)[:, None]
    assert sorted(random_start(X, 6, np.random.default_rng(0)).ravel()) == list(range(6))


def test_one_trial_draws_in_proportion_to_squared_distance():
    X, rng = np.array([[0.0], [1], [3]]), np.random.default_rng(0)
    first, second = np.array([plus_plus_start(X, 2, rng).ravel() for _ in range(3000)]).T
    assert (first != second).all()
    assert np.mean(first == 0) == pytest.approx(1 / 3, abs=0.03)
    assert np.mean(second[first == 0] == 3) == pytest.approx(9 / 10, abs=0.03)
    assert np.mean(second[first == 3] == 0) == pytest.approx(9 / 13, abs=0.04)


def test_greedy_starts_are_cheaper():
    X, rng = make_blobs([20] * 16, 8, random_state=0)[0], np.random.default_rng(0)

    def cost(start):
        return np.mean([cost_table(X, start(X, 16, rng)).min(axis=0).sum() for _ in range(20)])

    assert cost(greedy_start) < 0.8 * cost(plus_plus_start)


def test_every_round_keeps_k_centres_and_the_best_never_worsens():
    X = table("plain", 200, 3)
    rounds = list(local_search(X, X[:6], np.random.default_rng(0)))
    assert len(rounds) > 3
    for grown, shrunk, best in rounds:
        assert len(grown.centres) > len(shrunk.centres) == len(best.centres) == 6
        assert best.inertia <= shrunk.inertia * (1 + 1e-8)
        assert best.inertia == pytest.approx(inertia(X, State(*best[:2])))
    assert all(a.best.inertia >= b.best.inertia for a, b in pairwise(rounds))


def test_pruning_does_not_remove_both_of_two_centres_that_cover_for_each_other():
    X = np.array([[0.0], [0.1], [10], [11], [30]])
    assert prune(settle(X, X, 5), 2).ravel() == pytest.approx([0, 10, 30], abs=1.01)


def test_a_single_move_leaves_a_fixed_point_of_lloyd():
    X = np.array([[0.0], [2], [3.5]])
    fit = settle(X, np.array([[1.0], [3.5]]), 5)
    assert fit.inertia == 2
    assert_allclose(move_single_rows(X, fit), [[0], [2.75]])


def test_the_recovery_check_can_fail():
    truth = np.array([[0.0], [10], [20]])
    assert finds_every_cluster(truth[::-1] + 1, truth)
    assert not finds_every_cluster(np.array([[-1.0], [1], [15]]), truth)


@pytest.mark.parametrize("name", BLOBS)
def test_every_cluster_is_found(name):
    for seed in range(12):
        X, _, truth = make_blobs(*BLOBS[name], random_state=seed)
        found = KMeans(len(truth), random_state=seed).fit(X).cluster_centers_
        assert finds_every_cluster(found, truth)


def test_every_distance_finds_every_cluster(metric):
    for seed in range(5):
        X, labels, _ = make_blobs([100] * 20, 12, 3, random_state=seed)
        X = np.column_stack([X - X.mean(axis=0), np.full(len(X), 300)])  # far off, for cosine
        found = KMeans(20, metric=metric.name, random_state=seed).fit_predict(X)
        assert adjusted_rand_score(labels, found) > 0.999


@pytest.mark.parametrize("standardise", [False, True])
@pytest.mark.parametrize(("name", "k"), [("wine", 5), ("breast_cancer", 8), ("housing", 8)])
def test_real_data_ends_as_low_as_ten_restarts(name, k, standardise, housing):
    X = housing.X if name == "housing" else getattr(datasets, f"load_{name}")().data
    X = StandardScaler().fit_transform(X) if standardise else X
    ours = [KMeans(k, random_state=seed).fit(X).inertia_ for seed in range(6)]
    peer = [cluster.KMeans(k, n_init=10, random_state=seed).fit(X).inertia_ for seed in range(3)]
    assert np.mean(ours) < 1.002 * np.mean(peer)

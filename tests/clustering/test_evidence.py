import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import spearmanr
from sklearn import datasets

from benchmarks.detection import CLOUDS, one_column
from sumsq import StandardScaler, adjusted_rand_score, find_clusters
from sumsq.clustering.evidence import column_depth, one_cloud_like, unround, valley_depth
from sumsq.datasets import make_blobs


def judge(X, ks=range(2, 7)):
    return find_clusters(StandardScaler().fit_transform(X), ks, random_state=0)


def test_a_reference_keeps_the_columns_and_nearly_their_rank_correlations():
    rng = np.random.default_rng(0)
    X = CLOUDS["log-normal"](rng, 1000, 3)
    cloud = one_cloud_like(X, rng)
    assert_array_equal(np.sort(cloud, axis=0), np.sort(X, axis=0))
    assert not (cloud == X).all(axis=1).any()
    assert_allclose(spearmanr(cloud).statistic, spearmanr(X).statistic, atol=0.08)


def test_the_depth_of_a_valley_follows_its_formula():
    X = np.repeat([0.0, 4, 10], [9, 2, 7])[:, None]
    depth = valley_depth(X, np.array([[0.0], [10]]), np.repeat([0, 1], [11, 7]))
    assert depth == pytest.approx((7 - 2) / np.sqrt(7 + 2))


def test_rounding_makes_gaps_and_unrounding_fills_them():
    rng = np.random.default_rng(0)
    rounded = rng.normal(size=500).round()
    spread = unround(rounded, rng)
    assert column_depth(rounded) > 5
    assert column_depth(spread) < 2
    assert_array_equal(spread.round(), rounded)
    assert_array_equal(unround(np.array([3.0, 1, 7]), rng), [3, 1, 7])


@pytest.mark.parametrize("name", CLOUDS)
def test_one_cloud_has_no_clusters(name):
    found = judge(CLOUDS[name](np.random.default_rng(0), 200, 3))
    assert (found.has_clusters, found.k, found.labels.any()) == (False, 1, False)
    assert "No clusters" in repr(found)


def test_overlapping_wines_are_three_clusters():
    X, cultivar = datasets.load_wine(return_X_y=True)
    found = judge(X, range(2, 21))
    assert (found.has_clusters, found.k) == (True, 3)
    assert adjusted_rand_score(cultivar, found.labels) > 0.85


def test_the_seeds_and_the_mall(reference_data):
    seeds = np.loadtxt(reference_data / "csv/seeds_dataset.txt")
    found = judge(seeds[:, :7], range(2, 21))
    assert found.k == 3
    assert adjusted_rand_score(seeds[:, 7], found.labels) > 0.7
    mall = pd.read_csv(reference_data / "csv/Mall_Customers.csv")
    assert judge(mall.iloc[:, 3:], range(2, 21)).k == 5
    assert judge(mall.iloc[:, [1, 3, 4]], range(2, 13)).k == 5  # with its 0/1 gender


def test_a_column_of_two_values_is_left_out():
    rng = np.random.default_rng(0)
    blobs = make_blobs([40] * 3, 8, random_state=0)[0]
    for X in (blobs, one_column(rng, 120, 6)[0], rng.normal(size=(120, 2))):
        without, found = judge(X), judge(np.column_stack([rng.integers(2, size=120), X]))
        assert_array_equal(found.labels, without.labels)
        assert_array_equal(found.columns, without.columns + 1)
        assert_array_equal(found.valley_columns, without.valley_columns + 1)
        assert "Left out x0" in repr(found)


def test_a_table_of_mostly_yes_or_no_keeps_its_columns():
    rng = np.random.default_rng(0)
    truth = np.arange(200) % 2
    answers = rng.random((200, 12)) < np.where(truth, 0.9, 0.1)[:, None]
    found = judge(np.column_stack([answers, rng.normal(size=200)]))
    assert len(found.columns) == 13
    assert adjusted_rand_score(truth, found.labels) > 0.95


def test_fifteen_clusters_in_a_long_table_label_every_row():
    X, truth, _ = make_blobs([2000] * 15, 10, 3, random_state=0)
    found = find_clusters(X + 1.7e9, n_references=2, random_state=0)
    assert found.k == 15
    assert adjusted_rand_score(truth, found.labels) > 0.999


def test_a_gap_along_one_column_is_clustered_on_that_column():
    X, truth = one_column(np.random.default_rng(0), 200, 6)
    frame = pd.DataFrame(StandardScaler().fit_transform(X)[:, ::-1], columns=list("abcdef"))
    found = find_clusters(frame, range(2, 7), random_state=0)
    assert not found.clear.any()
    assert (found.k, found.columns.tolist()) == (2, [5])
    assert adjusted_rand_score(truth, found.labels) > 0.95
    assert_array_equal(found.model.predict(frame.to_numpy()[:, found.columns]), found.labels)
    assert "2 clusters along f." in repr(found)


def test_it_says_when_ks_ran_out():
    X = make_blobs([30] * 6, 10, 4, random_state=0)[0]
    assert "there may be more" in repr(find_clusters(X, [2, 3], random_state=0))


@pytest.mark.parametrize("X", [[0, 1], [5] * 30])
def test_too_few_rows_are_refused(X):
    with pytest.raises(ValueError, match="No k in ks can be tried"):
        find_clusters(X)

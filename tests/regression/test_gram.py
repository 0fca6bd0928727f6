import numpy as np
import pytest
from numpy.testing import assert_allclose

from sumsq.engine.factors import inverse_root
from sumsq.engine.gram import moments, pooled, rough_mean, triangular_factor
from tests.regression.problems import random_problem


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("centre", [True, False])
@pytest.mark.parametrize("near_zero", [True, False])
def test_both_summaries_give_the_gram_matrix_across_blocks(order, centre, near_zero):
    X, y = random_problem(0, n=20_001)
    X = X - X.mean(axis=0) + 0.1 if near_zero else X
    assert rough_mean(X, y)[:-1].any() != near_zero
    both = np.column_stack([X, y])
    mean = both.mean(axis=0) * centre
    gram = (both - mean).T @ (both - mean)
    m = moments(np.asarray(X, order=order), y, centre)
    R, found = triangular_factor(np.asarray(X, order=order), y, centre)
    assert_allclose([m.gram, R.T @ R], [gram, gram], rtol=1e-11)
    assert_allclose([m.mean, found], [mean, mean], rtol=1e-11)


def test_pooled_moments_are_those_of_all_the_rows():
    X, y = random_problem(0)
    both, whole = pooled([moments(X[:7], y[:7]), moments(X[7:], y[7:])]), moments(X, y)
    assert both.n == whole.n
    assert_allclose(both.mean, whole.mean, rtol=1e-12)
    assert_allclose(both.gram, whole.gram, rtol=1e-12)


@pytest.mark.parametrize("correlation", [0, 0.999])
@pytest.mark.parametrize("d", [1, 32, 33, 201])
def test_the_inverse_root_and_the_extreme_eigenvalues(d, correlation):
    X, _ = random_problem(0, 2 * d, d, correlation)
    root, *extremes = inverse_root(X.T @ X)
    assert_allclose((X @ root).T @ (X @ root), np.eye(d), atol=1e-8)
    assert_allclose(extremes, np.linalg.eigvalsh(X.T @ X)[[0, -1]], rtol=0.25)
    assert inverse_root(np.zeros((d, d)))[1] == 0

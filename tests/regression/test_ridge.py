import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import linear_model

from benchmarks.digits import digits, read_nist
from sumsq import DependentColumnsWarning, LinearRegression, Ridge, RidgeCV
from tests.regression.problems import (
    dependent,
    exact,
    exact_leave_one_out,
    ill_conditioned,
    random_problem,
    seeds,
    theta_of,
)


@pytest.mark.parametrize("model", [Ridge(2), RidgeCV(2)])
def test_the_intercept_is_free(model):
    assert_allclose(theta_of(model.fit([0, 1, 2], [100, 101, 102])), [100.5, 0.5])


@pytest.mark.parametrize("alpha", [1e-18, 1e-10])
@pytest.mark.parametrize(("name", "needed"), [("Longley", 13), ("Wampler5", 13), ("Filip", 11)])
def test_a_tiny_penalty_keeps_its_digits_on_nist(reference_data, name, needed, alpha):
    problem = read_nist(reference_data, name)
    truth = exact(problem.X, problem.y, alpha)
    for model in (Ridge(alpha), RidgeCV([alpha])):
        assert digits(theta_of(model.fit(problem.X, problem.y)), truth) >= needed


@given(seeds, st.integers(3, 30), st.integers(1, 30), st.floats(1e-3, 1e3))
def test_ridge_agrees_with_scikit_learn(seed, n, d, alpha):
    X, y = random_problem(seed, n, d)
    peer = linear_model.Ridge(alpha).fit(X, y)
    assert_allclose(theta_of(Ridge(alpha).fit(X, y)), theta_of(peer), atol=1e-8)


@pytest.mark.parametrize("shape", [(40, 4), (4500, 3), (12, 10), (12, 11), (12, 12), (12, 40)])
def test_ridge_cv_agrees_with_scikit_learn(shape):
    X, y = random_problem(0, *shape)
    alphas = np.random.default_rng(0).permutation(np.logspace(-3, 3, 13))
    ours, peer = RidgeCV(alphas).fit(X, y), linear_model.RidgeCV(alphas, store_cv_results=True)
    assert_allclose(ours.mse_path_, peer.fit(X, y).cv_results_.mean(axis=0), rtol=1e-7)
    assert (ours.alpha_, ours.best_score_) == pytest.approx((peer.alpha_, peer.best_score_))
    assert_allclose(theta_of(ours), theta_of(peer), atol=1e-8)


LEAVE_ONE_OUT = {
    "plain": random_problem(0, 9),
    "ill-conditioned": ill_conditioned(0, 1e9, n=9),
    "dependent": dependent(1, 9, 5, 3),
    "wide": random_problem(0, 4, 6),
    "wide and dependent": dependent(1, 5, 6, 2),
    "leverage 1": (np.column_stack([np.arange(6.0), np.arange(6) == 2]), np.arange(6.0) ** 2),
    "a row far from the rest": (
        random_problem(0, 8, 3)[0] * np.where(np.arange(8) == 2, 1e7, 1)[:, None],
        random_problem(0, 8, 3)[1],
    ),
    "large offset": (random_problem(0, 8, 3)[0] + 1.7e9, random_problem(0, 8, 3)[1]),
    "as many weights as rows": random_problem(0, 4, 3),
    "two rows": random_problem(0, 2, 1),
}


@pytest.mark.parametrize("problem", LEAVE_ONE_OUT.values(), ids=LEAVE_ONE_OUT)
@pytest.mark.parametrize("alpha", [1e-12, 1e-4, 10])
def test_leave_one_out_equals_refitting_in_fractions(problem, alpha):
    expected = exact_leave_one_out(*problem, alpha)
    assert_allclose(RidgeCV([alpha]).fit(*problem).mse_path_, expected, rtol=1e-6)


def test_a_penalty_that_vanishes_beside_wide_data_gives_the_limit():
    X, y = random_problem(0, 5, 9)
    expected = exact_leave_one_out(X, y, 1e-30)
    assert_allclose(RidgeCV([1e-300]).fit(X * 1e148, y).mse_path_, expected)


def test_errors_too_small_to_compare_are_refused():
    X, y = random_problem(0)
    with pytest.raises(ValueError, match="y varies too little"):
        RidgeCV().fit(X, y * 1e-200)


def test_errors_too_large_to_compare_are_refused():
    with pytest.raises(ValueError, match="too large to square"):
        RidgeCV().fit([0, 1, 2, 1e9], [0, 1e149, 2e149, 0])


@given(seeds, st.integers(1, 20), st.floats(1e-3, 1e3), st.integers(-50, 50))
def test_rescaling_the_features_is_rescaling_the_penalty(seed, d, alpha, exponent):
    (X, y), unit = random_problem(seed, 10, d), 10.0**exponent
    model = Ridge(alpha).fit(X, y)
    assert_allclose(Ridge(alpha * unit**2).fit(X * unit, y).coef_ * unit, model.coef_, atol=1e-10)
    assert np.linalg.norm(Ridge(2 * alpha).fit(X, y).coef_) < np.linalg.norm(model.coef_)


@pytest.mark.parametrize("alpha", [1e-6, 1])
@pytest.mark.parametrize(("n", "degree"), [(200, 15), (200, 30), (12, 20)])
def test_raw_powers_of_years_do_as_well_as_with_no_penalty(n, degree, alpha):
    X = np.power.outer(np.linspace(1950, 2020, n), np.arange(1, degree + 1))
    y = np.sin(np.linspace(0, 10, n))
    with pytest.warns(DependentColumnsWarning):
        plain = LinearRegression().fit(X, y)
    ours, other = (
        np.sum((model.predict(X) - y) ** 2) + alpha * model.coef_ @ model.coef_
        for model in (Ridge(alpha).fit(X, y), plain)
    )
    assert ours < 1.2 * other


@given(seeds, st.integers(4, 8), st.sampled_from([1e-12, 1e-4, 10]))
def test_leave_one_out_in_unequal_units_equals_refitting_in_fractions(seed, decades, alpha):
    X, y = random_problem(seed, 12, 3)
    X = X * np.random.default_rng(seed).permutation(np.logspace(0, decades, 3))
    expected = exact_leave_one_out(X, y, alpha)
    assert_allclose(RidgeCV([alpha]).fit(X, y).mse_path_, expected, rtol=1e-6)

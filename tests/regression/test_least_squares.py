import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import linear_model

from benchmarks.digits import SETS, digits, read_nist, weights
from sumsq import (
    DependentColumnsWarning,
    LinearRegression,
    PolynomialFeatures,
    Ridge,
    regression_summary,
)
from sumsq.engine.least_squares import least_squares
from tests.regression.problems import (
    VANISHING,
    dependent,
    exact,
    ill_conditioned,
    random_problem,
    relative_error,
    seeds,
    theta_of,
)


@pytest.mark.parametrize("name", SETS)
def test_nist_digits(reference_data, name):
    problem = read_nist(reference_data, name)
    wanted = {"Norris": 12, "Pontius": 12, "Filip": 7}.get(name, 13)
    assert digits(weights(LinearRegression(), problem), problem.estimates) >= wanted
    assert digits(weights(LinearRegression(), problem.repeated()), problem.estimates) >= min(
        wanted, 11
    )


@given(seeds, st.integers(8, 300), st.integers(1, 6), st.booleans())
def test_agrees_with_scikit_learn(seed, n, d, intercept):
    X, y = random_problem(seed, n, d)
    ours = LinearRegression(intercept).fit(X, y)
    peer = linear_model.LinearRegression(fit_intercept=intercept, tol=0).fit(X, y)
    assert_allclose(theta_of(ours), theta_of(peer), rtol=1e-8, atol=1e-10)
    assert ours.rank_ == peer.rank_
    assert ours.score(X, y) == pytest.approx(peer.score(X, y))


@given(seeds, st.integers(0, 12), st.sampled_from([0, 1e-12, 1]), st.booleans())
def test_agrees_with_exact_fractions_at_any_condition(seed, power, alpha, intercept):
    X, y = ill_conditioned(seed, 10.0**power)
    theta = least_squares(X, y, alpha, intercept).theta
    assert relative_error(theta, exact(X, y, alpha, intercept), X) < 1e-13


@pytest.mark.parametrize("copies", [1, 500])
def test_the_route_follows_the_conditioning_and_not_the_size(copies):
    def route(X, y):
        return least_squares(np.tile(X, (copies, 1)), np.tile(y, copies)).route

    assert route(*random_problem(0)) == "normal equation"
    assert route(*ill_conditioned(0, 1e4)) == "normal equation, refined"
    assert route(*ill_conditioned(0, 1e9)) == "QR, refined"


@given(seeds)
def test_residuals_are_orthogonal_to_the_columns(seed):
    X, y = random_problem(seed)
    residuals = y - LinearRegression().fit(X, y).predict(X)
    assert_allclose(np.append(residuals.sum(), residuals @ X), 0, atol=1e-11)


@given(seeds, st.lists(st.integers(-200, 140), min_size=4, max_size=4))
def test_rescaling_a_column_rescales_its_weight_and_keeps_the_rank(seed, powers):
    (X, y), units = random_problem(seed), 10.0 ** np.array(powers)
    plain, rescaled = LinearRegression().fit(X, y), LinearRegression().fit(X * units, y)
    assert rescaled.rank_ == 4
    assert_allclose(theta_of(rescaled) * np.append(1, units), theta_of(plain), atol=1e-12)


@pytest.mark.parametrize("fit", [LinearRegression().fit, regression_summary])
def test_weights_that_overflow_are_refused(fit):
    with pytest.raises(ValueError, match="overflow"):
        fit([1e-200, 2e-200, 4e-200], [1e140, 2e140, 3e140])


def test_the_warning_names_the_dependent_columns_alone():
    X, y = random_problem(0, d=3)
    frame = pd.DataFrame({"m": X[:, 0], "tiny": X[:, 1] * 1e-12, "z": X[:, 2], "cm": 100 * X[:, 0]})
    with pytest.warns(DependentColumnsWarning, match='weights of "m", "cm":') as caught:
        model = LinearRegression().fit(frame, y)
    assert caught[0].filename == __file__
    _, a, b, c = exact(X, y)
    assert_allclose(model.coef_, [a / 10_001, b * 1e12, c, a * 100 / 10_001], rtol=1e-12)


def test_a_duplicate_among_nearly_dependent_columns_is_found_alone():
    x = np.linspace(1, 2, 50)
    X, y = np.power.outer(x, [1, 2, 3, 4, 5, 6, 7, 3]), np.sin(9 * x)
    fit = least_squares(X, y)
    assert np.flatnonzero(fit.dependent).tolist() == [2, 7]
    assert relative_error(fit.theta, exact(X, y, VANISHING), X) < 1e-6


def test_raw_cubic_housing_features_reach_the_right_score(housing):
    X = PolynomialFeatures(3).fit_transform(housing.X)
    assert LinearRegression().fit(X, housing.y).score(X, housing.y) == pytest.approx(
        0.739, abs=5e-4
    )


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("alpha", [0, 1e-10, 1])
@pytest.mark.parametrize("shape", [(10, 5, 3), (4, 6, 6), (5, 6, 2)])
def test_dependent_columns_in_wild_units_agree_with_exact_fractions(shape, alpha, intercept):
    for seed in range(6):
        X, y = dependent(seed, *shape, doublings=6 * seed)
        theta = least_squares(X, y, alpha, intercept).theta
        assert relative_error(theta, exact(X, y, alpha or VANISHING, intercept), X) < 1e-11


@given(seeds, st.lists(st.integers(-100, 100), min_size=5, max_size=5))
def test_dependence_ignores_the_units(seed, exponents):
    X, y = random_problem(seed)
    X = np.column_stack([X, X[:, 0] - 0.3 * X[:, 2]]) * 10.0 ** np.array(exponents)
    with pytest.warns(DependentColumnsWarning, match='of "x0", "x2", "x4":'):
        model = LinearRegression().fit(X, y)
    without = LinearRegression().fit(X[:, :4], y)
    assert model.rank_ == without.rank_ == 4
    assert_allclose(model.predict(X), without.predict(X[:, :4]), atol=1e-9)


def test_start_and_end_times_with_their_difference():
    rng = np.random.default_rng(0)
    start, length = 1.7e9 + rng.integers(0, 10**7, 30), rng.integers(1, 100, 30)
    X, y = np.column_stack([start, start + length, length]), length + rng.normal(size=30)
    assert_allclose(least_squares(X, y).theta[1:], exact(X, y, VANISHING)[1:], rtol=1e-6)


@pytest.mark.parametrize("alpha", [0, 1e-20])
@pytest.mark.parametrize(("top", "degree"), [(1, 40), (10, 25), (10, 30), (10, 60), (1000, 40)])
def test_more_powers_than_float64_can_tell_apart_still_fit(top, degree, alpha):
    x = np.linspace(0, top, 200)
    X, y = np.power.outer(x, np.arange(1, degree + 1)), np.sin(10 * x / top)
    b, *w = least_squares(X, y, alpha).theta
    assert_allclose(b + X @ w, y, atol=1e-4)


@pytest.mark.parametrize("d", [4, 60])
@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-200, 1), (1, 1e-200), (1e-200, 1e-200)])
def test_units_whose_squares_underflow(x_unit, y_unit, d):
    X, y = random_problem(0, d=d)
    theta = least_squares(X * x_unit, y * y_unit).theta / y_unit
    assert_allclose(np.append(theta[0], theta[1:] * x_unit), least_squares(X, y).theta, atol=1e-11)


def test_wide_data_is_fitted_by_the_shortest_weights():
    X, y = random_problem(0, n=20, d=300)
    with pytest.warns(DependentColumnsWarning, match='"x9" and 290 more'):
        model = LinearRegression().fit(X, y)
    assert_allclose(model.coef_, np.linalg.pinv(X - X.mean(axis=0), 1e-10) @ y, atol=1e-12)
    assert model.rank_ == 19


@pytest.mark.parametrize("gap", [1e-3, 1e-4])
def test_two_close_rows_keep_the_dual_route_and_its_digits(gap):
    X, y = (np.array(v) for v in random_problem(0, n=5, d=7))
    X[0] = X[1] + gap * np.random.default_rng(0).normal(size=7)
    fit = least_squares(X, y)
    assert fit.route == "dual"
    assert relative_error(fit.theta, exact(X, y, VANISHING), X) < 1e-11


@given(seeds)
def test_a_tiny_penalty_gives_a_constant_column_no_weight(seed):
    X, y = random_problem(seed)
    model = Ridge(1e-10).fit(np.insert(X, 2, 2.0**24, axis=1), y)
    assert_allclose(theta_of(model), np.insert(exact(X, y, 1e-10), 3, 0), atol=1e-12)


@pytest.mark.parametrize("seed", [24, 26, 34, 49])
def test_a_wide_ridge_fit_whose_rows_cancel_keeps_its_digits(seed):
    X, y = dependent(seed, 5, 6, 2, doublings=3 * (seed % 8))
    theta = least_squares(X, y, 1, intercept=False).theta
    assert relative_error(theta, exact(X, y, 1, False), X) < 1e-11

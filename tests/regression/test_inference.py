import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from statsmodels.regression.linear_model import OLS, WLS

import sumsq
from benchmarks.digits import SETS, digits, read_nist
from sumsq import DependentColumnsWarning, regression_summary
from sumsq.regression.descent import design_matrix
from sumsq.regression.inference import (
    cooks_distances,
    f_statistic,
    leverages,
    robust_standard_errors,
    standard_errors,
)
from tests.regression.problems import random_problem, seeds


@pytest.mark.parametrize("name", SETS)
def test_nist_digits(reference_data, name):
    problem = read_nist(reference_data, name)
    summary = regression_summary(problem.X, problem.y, problem.intercept)
    needed = {"Norris": 12, "Pontius": 12, "Filip": 7}.get(name, 13)
    assert digits(summary.estimates, problem.estimates) >= needed
    if problem.standard_errors.any():
        needed = 6 if name == "Filip" else 9
        assert digits(summary.standard_errors, problem.standard_errors) >= needed
    else:
        assert (summary.standard_errors < 1e-9 * problem.estimates).all()


def assert_agrees_with_statsmodels(X, y, intercept, robust, weights=None):
    A = design_matrix(X) if intercept else X
    ours = regression_summary(X, y, intercept, robust, weights)
    weights = np.ones(len(y)) if weights is None else weights
    kind = "HC3" if robust else "nonrobust"
    peer = WLS(y, A, weights).fit(cov_type=kind, use_t=True)
    influence = OLS(peer.model.wendog, peer.model.wexog).fit().get_influence()
    new = peer.get_prediction(2 * A[:7] - A[7], weights=weights[:7])
    intervals = ours.prediction_intervals(2 * X[:7] - X[7], 0.8, weights[:7])
    for found, expected in [
        (ours.estimates, peer.params),
        (ours.standard_errors, peer.bse),
        (ours.t_values, peer.tvalues),
        (ours.p_values, peer.pvalues),
        (ours.confidence_intervals(0.9), peer.conf_int(0.1)),
        (intervals, new.conf_int(obs=True, alpha=0.2)),
        (ours.residuals, peer.resid),
        (ours.leverage, influence.hat_matrix_diag),
        (ours.cooks_distance, influence.cooks_distance[0]),
        (ours.residual_sd**2, peer.scale),
        (ours.degrees_of_freedom, peer.df_resid),
        (ours.r_squared, peer.rsquared),
        (ours.adjusted_r_squared, peer.rsquared_adj),
        (ours.f_value, peer.fvalue),
        (ours.f_p_value, peer.f_pvalue),
        (ours.leverage_at(X) * weights, ours.leverage),
    ]:
        assert_allclose(found, expected, rtol=1e-7, atol=1e-10)


@given(seeds, st.integers(9, 60), st.integers(1, 5), st.booleans(), st.booleans())
def test_agrees_with_statsmodels(seed, n, d, intercept, robust):
    assert_agrees_with_statsmodels(*random_problem(seed, n, d), intercept, robust)


@pytest.mark.parametrize("robust", [False, True])
def test_agrees_with_statsmodels_on_housing(housing, robust):
    assert_agrees_with_statsmodels(housing.X, housing.y, True, robust)


@given(seeds, st.lists(st.integers(-130, 130), min_size=5, max_size=5), st.booleans())
def test_t_values_ignore_the_units(seed, exponents, robust):
    (X, y), units = random_problem(seed), 10.0 ** np.array(exponents)
    plain = regression_summary(X, y, robust=robust)
    scaled = regression_summary(X * units[1:], y * units[0], robust=robust)
    assert_allclose(scaled.t_values, plain.t_values, atol=1e-9)
    assert_allclose(scaled.cooks_distance, plain.cooks_distance, atol=1e-10)
    intervals = scaled.prediction_intervals(X * units[1:]) / units[0]
    assert_allclose(intervals, plain.prediction_intervals(X), atol=1e-9)


@pytest.mark.parametrize("robust", [False, True])
def test_a_large_offset_costs_no_digits(robust):
    X, y = (np.round(v * 8) for v in random_problem(0))
    plain = regression_summary(X, y, robust=robust)
    moved = regression_summary(X + 1.7e12, y + 1e12, robust=robust)
    assert_allclose(moved.standard_errors[1:], plain.standard_errors[1:], rtol=1e-10)
    assert_allclose(moved.residuals, plain.residuals, atol=1e-10)
    assert_allclose(moved.leverage, plain.leverage, rtol=1e-10)
    intervals = moved.prediction_intervals(X + 1.7e12) - 1e12
    assert_allclose(intervals, plain.prediction_intervals(X), atol=10 * np.spacing(1.7e12))


@pytest.mark.parametrize(("n", "d", "intercept"), [(1, 1, True), (3, 2, True), (3, 9, False)])
def test_too_few_rows_are_refused(n, d, intercept):
    with pytest.raises(ValueError, match=f"has {n} for {d + intercept} weights"):
        regression_summary(*random_problem(0, n, d), intercept)


@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_a_row_of_leverage_one(offset):
    X, y = random_problem(0, 10, 1)
    X = np.column_stack([X, np.arange(10) == 4]) + offset
    summary = regression_summary(X, y)
    assert summary.leverage[4] == 1
    assert np.flatnonzero(~np.isfinite(summary.cooks_distance)).tolist() == [4]
    with pytest.raises(ValueError, match="Row 4 alone determines a weight"):
        regression_summary(X, y, robust=True)


@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize(
    ("extra", "undetermined"),
    [(lambda x: 10 * x, [1, 3]), (lambda x: 1 - x, [0, 1, 3]), (lambda x: 0 * x + 0.1, [0, 3])],
    ids=["two units", "every category", "constant"],
)
def test_only_undetermined_weights_get_infinite_errors(extra, undetermined, robust):
    X, y = random_problem(0, d=2)
    with pytest.warns(DependentColumnsWarning, match="infinite"):
        summary = regression_summary(np.column_stack([X, extra(X[:, 0])]), y, robust=robust)
    without = regression_summary(X, y, robust=robust)
    expected = np.append(without.standard_errors, 0)
    expected[undetermined] = np.inf
    assert_allclose(summary.standard_errors, expected)
    assert_allclose(summary.cooks_distance, without.cooks_distance)
    assert (summary.p_values[undetermined] == 1).all()
    assert "nan" not in repr(summary)


@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize("y", [[1, 3, 5, 7], [0.1] * 4, [0] * 4])
def test_a_perfect_fit_says_so(y, robust):
    summary = regression_summary([0, 1, 2, 3], y, robust=robust)
    assert summary.is_exact and summary.residual_sd == 0 and "exact" in repr(summary)
    assert "nan" not in repr(summary) and not np.isnan(summary.cooks_distance).any()
    assert np.isnan([*summary.p_values, summary.f_p_value]).all()
    assert_allclose(summary.r_squared, 1 if y[0] != y[1] else np.nan)


def test_columns_go_by_name_and_names_stay_text():
    X, y = random_problem(0, d=2)
    frame = pd.DataFrame(X, columns=["<b>", "c"])
    summary = regression_summary(frame, y)
    assert summary.names == ["intercept", "<b>", "c"]
    assert "<b>" not in summary._repr_html_()
    expected = summary.prediction_intervals(X)
    assert_allclose(summary.prediction_intervals(frame[["c", "<b>"]]), expected)
    assert_allclose(summary.prediction_intervals(X[0]), expected[:1])


@pytest.mark.parametrize("level", [0, 1, 95, "high"])
def test_a_bad_level_is_named(level):
    with pytest.raises(ValueError, match="level"):
        regression_summary(*random_problem(0)).confidence_intervals(level)


@given(seeds)
def test_the_summary_agrees_with_the_plain_formulas(seed):
    X, y = random_problem(seed)
    A, summary = design_matrix(X), regression_summary(X, y)
    assert_allclose(summary.leverage, leverages(A))
    assert_allclose(summary.cooks_distance, cooks_distances(A, y))
    assert_allclose(summary.standard_errors, standard_errors(A, y))
    robust = regression_summary(X, y, robust=True)
    assert_allclose(robust.standard_errors, robust_standard_errors(A, y))
    assert_allclose(summary.f_value, f_statistic(A[:, :1], A, y))
    smaller = regression_summary(X[:, :2], y)
    assert_allclose(summary.compare(smaller).f_value, f_statistic(A[:, :3], A, y))


@given(seeds, st.booleans(), st.booleans())
def test_weights_agree_with_statsmodels(seed, intercept, robust):
    weights = 10 ** np.random.default_rng(seed).uniform(1, 4, 40)
    assert_agrees_with_statsmodels(*random_problem(seed), intercept, robust, weights)


@pytest.mark.parametrize("robust", [False, True])
def test_a_column_of_ones_among_the_features_counts_as_the_constant(robust):
    X, y = random_problem(0)
    assert_agrees_with_statsmodels(design_matrix(X), y, False, robust)


def test_weights_by_hand():
    summary = regression_summary(range(5), [1, 3, 4, 8, 100], sample_weight=[1, 1, 1, 1, 0])
    assert_allclose(summary.estimates, [0.7, 2.2])
    assert_allclose(summary.standard_errors, [0.794, 0.424], atol=5e-4)
    assert repr(summary) == repr(regression_summary(range(4), [1, 3, 4, 8]))
    assert summary.residuals[4] == pytest.approx(90.5)
    assert summary.leverage[4] == summary.cooks_distance[4] == 0


@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize("unit", [1e-200, 1, 1e140])
def test_a_row_of_weight_zero_is_not_there_and_only_ratios_of_weights_matter(unit, robust):
    X, y = random_problem(0)
    weights = np.linspace(1, 2, 40)
    without = regression_summary(X, y, True, robust, weights)
    X, y, weights = np.vstack([X[0] * 1e100, X]), np.append(-1e100, y), np.append(0, weights)
    summary = regression_summary(X, y, True, robust, weights * unit)
    for name in ("estimates", "p_values", "adjusted_r_squared", "f_value", "degrees_of_freedom"):
        assert_allclose(getattr(summary, name), getattr(without, name), rtol=1e-10)
    assert_allclose(summary.cooks_distance[1:], without.cooks_distance)


@given(seeds, st.booleans(), st.booleans())
def test_compare_agrees_with_statsmodels(seed, intercept, weighted):
    X, y = random_problem(seed)
    weights = np.linspace(1, 9 if weighted else 1, 40)
    mixed = X[:, :2] + X[:, 2:]  # nested, though none of its columns is among the larger's
    larger = regression_summary(X, y, sample_weight=weights)
    found = larger.compare(regression_summary(mixed, y, intercept, sample_weight=weights))
    smaller = WLS(y, design_matrix(mixed) if intercept else mixed, weights).fit()
    expected = WLS(y, design_matrix(X), weights).fit().compare_f_test(smaller)
    assert_allclose(found, expected[:2], rtol=1e-7)


@pytest.mark.parametrize("n", [40, 50_000])
def test_compare_refuses_what_the_f_test_does_not_cover(n):
    X, y = random_problem(0, n)
    larger, unrelated = regression_summary(X, y), np.random.default_rng(9).normal(size=n)
    for other, message in [
        (regression_summary(X[:, 0], y, robust=True), "robust=False"),
        (regression_summary(X[1:, 0], y[1:]), "differ in y"),
        (regression_summary(X[:, 0], np.abs(y) + 1), "differ in y"),
        (regression_summary(X[:, 0], y, sample_weight=np.linspace(1, 2, n)), "weights"),
        (larger, "larger model"),
        (regression_summary(np.column_stack([X[:, :2], unrelated]), y), "not nested"),
        (sumsq.LinearRegression().fit(X[:, 0], y), "regression_summary"),
    ]:
        with pytest.raises(ValueError, match=message):
            larger.compare(other)
    with pytest.raises(ValueError, match="robust=False"):
        regression_summary(X, y, robust=True).compare(regression_summary(X[:, 0], y))
    with pytest.raises(ValueError, match="exactly"):
        regression_summary(X, X[:, 1]).compare(regression_summary(X[:, 0], X[:, 1]))


def test_penguins_by_species():
    birds = sumsq.load_penguins()
    length, depth = birds["bill_length_mm"], birds["bill_depth_mm"]
    species = sumsq.OneHotEncoder("first").fit_transform(birds["species"])
    tables = [length, np.c_[length, species], np.c_[length, species, species * length[:, None]]]
    pooled, shifted, tilted = (regression_summary(X, depth) for X in tables)
    assert_allclose([pooled.r_squared, shifted.r_squared], [0.0552, 0.7690], atol=5e-5)
    assert shifted.compare(pooled).f_value == pytest.approx(522.17, abs=0.005)
    assert_allclose(tilted.compare(shifted), [0.4785, 0.620], atol=5e-4)


@given(seeds, st.sampled_from([np.float32, np.float64]), st.sampled_from([0, 300]), st.booleans())
def test_an_exact_fit_gives_no_p_values_from_rounding(seed, dtype, offset, robust):
    rng = np.random.default_rng(seed)
    X = (rng.normal(size=(rng.integers(8, 3000), 2)) + offset).astype(dtype)
    y = dtype(0.1) * X[:, 0] + dtype(0.3 - 0.1 * offset)
    summary = regression_summary(X, y, robust=robust)
    assert summary.is_exact and np.isnan(summary.p_values).all() and summary.r_squared == 1
    noise = 300 * np.finfo(dtype).eps * (1 + offset / 10) * rng.normal(size=len(y))
    assert not regression_summary(X, y + noise.astype(dtype), robust=robust).is_exact

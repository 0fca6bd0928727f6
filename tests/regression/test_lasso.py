import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import linear_model

from benchmarks.digits import lasso_problems, lasso_violation
from sumsq import ConvergenceWarning, Lasso, LassoCV, cross_val_score, lasso_path
from sumsq.engine.active_systems import ActiveBasis, solve_afresh
from tests.regression.problems import dependent, ill_conditioned, random_problem, seeds, theta_of

COINS = np.random.default_rng(0).integers(0, 2, (20, 81)).astype(float)
PROBLEMS = lasso_problems() | {
    "wide": random_problem(0, 25, 200),
    "a little wide": random_problem(0, 25, 60),
    "square": random_problem(0, 30, 30, correlation=0.9),
    "wide, with ties": (np.hstack([COINS[:, 1:], -COINS[:, 1:9]]), COINS[:, 0]),
    "mixed units": ill_conditioned(0, 1e9),
}


def violation(X, y, alpha, model):
    assert np.mean(y - model.predict(X)) == pytest.approx(0, abs=1e-9)
    return lasso_violation(X, y, np.array([alpha]), model.coef_[:, None])


@pytest.mark.parametrize("problem", PROBLEMS.values(), ids=PROBLEMS)
def test_optimality_conditions(problem):
    alphas, coefs = lasso_path(*problem)
    assert lasso_violation(*problem, alphas, coefs) < 1e-8
    for alpha in alphas[0] * np.array([0.5, 1e-3, 1e-7]):
        assert violation(*problem, alpha, Lasso(alpha).fit(*problem)) < 1e-8
    chosen = LassoCV(cv=3).fit(*problem)
    assert violation(*problem, chosen.alpha_, chosen) < 1e-8


@given(seeds, st.integers(3, 12), st.integers(2, 12), st.integers(1, 6))
def test_optimality_conditions_on_dependent_columns(seed, n, d, rank):
    X, y = dependent(seed, n, d, rank)
    X[0, 0] += 1  # so that not every column is constant
    alphas = [*np.logspace(3, -9, 13), 0]
    assert lasso_violation(X, y, *lasso_path(X, y, alphas)) < 1e-8


@given(seeds, st.integers(10, 40), st.integers(1, 8), st.floats(0.01, 2))
def test_lasso_agrees_with_scikit_learn(seed, n, d, alpha):
    X, y = random_problem(seed, n, d)
    ours = Lasso(alpha).fit(X, y)
    peer = linear_model.Lasso(alpha, tol=1e-13, max_iter=100_000).fit(X, y)
    assert_allclose(theta_of(ours), theta_of(peer), atol=1e-7)
    assert ((ours.coef_ == 0) == (peer.coef_ == 0)).all()


def test_the_path_agrees_with_scikit_learn():
    X, y = random_problem(0, 50, 10)
    peer = linear_model.lasso_path(X - X.mean(axis=0), y - y.mean(), tol=1e-13)
    alphas, coefs = lasso_path(X, y)
    assert_allclose(alphas, peer[0])
    assert_allclose(coefs, peer[1], atol=1e-8)
    assert (coefs[:, 0] == 0).all() and coefs[:, 1].any()


@pytest.mark.parametrize(("n", "d", "cv"), [(103, 6, 5), (30, 10, 4), (12, 2, 12)])
def test_lasso_cv_agrees_with_scikit_learn(n, d, cv):
    X, y = random_problem(1, n, d)
    ours, peer = LassoCV(cv).fit(X, y), linear_model.LassoCV(cv=cv, tol=1e-13).fit(X, y)
    assert_allclose(ours.alphas_, peer.alphas_)
    assert_allclose(ours.mse_path_, peer.mse_path_, rtol=1e-6)
    assert ours.alpha_ == pytest.approx(peer.alpha_)
    assert_allclose(theta_of(ours), theta_of(peer), atol=1e-8)


@pytest.mark.parametrize("d", [4, 80])
def test_fold_errors_equal_refitting_where_one_fold_is_unlike_the_rest(d):
    X, y = (np.array(v) for v in random_problem(0, 60, d))
    X[:, 0], X[7, 1] = 0.1 + (np.arange(60) == 3), 1e3
    model = LassoCV(cv=3).fit(X, y)
    for k in (0, 50, 99):
        lasso = Lasso(model.alphas_[k])
        scores = cross_val_score(lasso, X, y, cv=3, scoring="neg_mean_squared_error")
        assert_allclose(model.mse_path_[k], -scores, rtol=1e-8)


def test_a_flat_target_has_a_path_of_zeros():
    alphas, coefs = lasso_path(random_problem(0, 6)[0], [5] * 6, 7)
    assert (alphas > 0).all() and coefs.shape == (4, 7) and not coefs.any()


def test_the_intercept_is_free():
    assert_allclose(theta_of(Lasso(1 / 3).fit([0, 1, 2], [100, 101, 102])), [100.5, 0.5])


@pytest.mark.parametrize("alphas", [0, 0.5, [], [-1, 1], [np.nan], None, 10**12])
def test_bad_alphas_are_named(alphas):
    with pytest.raises(ValueError, match="alphas"):
        lasso_path(*random_problem(0), alphas)


@pytest.mark.parametrize("d", [3, 12])
def test_a_solver_that_cannot_settle_says_so(d, monkeypatch):
    monkeypatch.setattr("sumsq.engine.active_systems.DAMPING", 1e9)
    with pytest.warns(ConvergenceWarning, match="did not settle"):
        model = Lasso(0.5).fit(*random_problem(0, 10, d))
    assert np.isfinite(model.coef_).all()


@pytest.mark.parametrize("d", [3, 12])
def test_a_penalty_that_overflows_holds_its_weight_at_zero(d):
    X, y = random_problem(0, 10, d)
    units = np.append(1e-130, np.full(d - 1, 1e120))
    coefs = lasso_path(X * units, y * 1e120)[1]
    assert_allclose(coefs, np.insert(lasso_path(X[:, 1:], y)[1], 0, 0, axis=0), atol=1e-9)


@pytest.mark.parametrize("correlation", [0, 0.9])
@pytest.mark.parametrize("shape", [(300, 120), (510, 500), (60, 300)])
def test_many_features_start_from_a_guess_and_end_exact(shape, correlation):
    X, y = random_problem(0, *shape, correlation)
    X = np.column_stack([X, X[:, :5], np.ones(len(y))])
    for alpha in (3, 0.1, 1e-3):
        assert violation(X, y, alpha, Lasso(alpha).fit(X, y)) < 1e-10


@given(seeds, st.booleans())
def test_an_updated_basis_solves_each_system_as_if_afresh(seed, repeated_column):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(400, 220))
    X[:, 1] = X[:, 0] if repeated_column else X[:, 1]
    X /= np.linalg.norm(X, axis=0)
    G = X.T @ X
    basis = ActiveBasis(G)
    for share in (0.8, 0.9, 0.2, 0.8, 0.8, 0.8, 1):  # enough comings and goings to begin again
        used, sides = np.flatnonzero(rng.random(220) < share), rng.normal(size=(2, 220))
        assert_allclose(basis.solve(used, sides), solve_afresh(G, used, sides), atol=1e-10)
    assert basis.is_accurate != repeated_column


@pytest.mark.parametrize("correlation", [0, 0.5])
@pytest.mark.parametrize("shape", [(400, 250), (200, 300)])
def test_a_path_among_hundreds_of_features_is_exact(shape, correlation):
    X, y = random_problem(0, *shape, correlation)
    assert lasso_violation(X, y, *lasso_path(X, y)) < 1e-10

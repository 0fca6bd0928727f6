import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import decomposition

from sumsq import PCA
from sumsq.components import fix_signs, principal_components
from sumsq.engine.components import lanczos, leading_components


@given(st.integers(0, 999), st.integers(3, 40), st.integers(1, 40), st.integers(0, 7))
def test_tall_or_wide_it_equals_the_plain_method_and_scikit_learn(seed, n, d, decades):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d)) * np.logspace(0, decades, d) + 50
    k = rng.integers(1, min(n - 1, d) + 1)
    ours, theirs = PCA(k).fit(X), decomposition.PCA(k, svd_solver="full").fit(X)
    assert_allclose(ours.components_, fix_signs(principal_components(X)[1][:k]), atol=1e-7)
    for name in "mean_", "explained_variance_", "explained_variance_ratio_", "singular_values_":
        assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=1e-7)
    assert_allclose(ours.components_, theirs.components_, atol=1e-7)
    assert_allclose(ours.transform(X), theirs.transform(X), atol=1e-7 * np.abs(X).max())


@pytest.mark.parametrize("shape", [(330, 300), (300, 330)])
@pytest.mark.parametrize("unit", [1e-100, 1, 1e90])
@pytest.mark.parametrize("noise", [0, 0.1, 100])
def test_a_large_square_table_equals_the_plain_method(shape, unit, noise):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(shape[0], 4)) @ rng.normal(size=(4, shape[1]))
    X = unit * (X + noise * rng.normal(size=shape))
    assert lanczos(X.T @ X, 2) is not None
    pca, (_, directions, variances) = PCA(2).fit(X), principal_components(X)
    assert_allclose(pca.components_, fix_signs(directions[:2]), atol=1e-11)
    assert_allclose(pca.explained_variance_, variances[:2], rtol=1e-12)
    assert_allclose(pca.explained_variance_ratio_, variances[:2] / variances.sum(), rtol=1e-12)


@pytest.mark.parametrize("shape", [(9, 4), (4, 9)])
def test_all_the_components_rebuild_the_rows(shape):
    X = np.random.default_rng(0).normal(size=shape)
    pca = PCA().fit(X)
    assert_allclose(pca.inverse_transform(pca.transform(X)), X)


def test_a_large_offset_costs_no_digits():
    X = np.tile([[2, 0], [-2, 0], [0, 1], [0, -1]], (10, 1)) + 1e9
    assert_allclose(PCA().fit(X).explained_variance_, [80 / 39, 20 / 39], rtol=1e-14)


@pytest.mark.parametrize(
    ("X", "k", "cause"),
    [
        ([[1, 2]], 1, "one row"),
        ([[1, 2], [3, 5]], 3, "Lower it"),
        ([[1, 2], [1, 2]], 1, "do not vary"),
        ([0.3, 0.1 + 0.2, 0.3], 1, "do not vary"),
    ],
)
def test_it_says_why_there_are_no_components(X, k, cause):
    with pytest.raises(ValueError, match=cause):
        PCA(k).fit(X)


@pytest.mark.parametrize("variances", [[9, 9, 9, 4], [1], [5, 5, 1e-20]])
def test_a_large_table_loses_no_repeated_or_lonely_component(variances):
    C = np.linalg.qr(np.random.default_rng(0).normal(size=(300, len(variances)))).Q
    X = np.zeros((600, 300))
    X[:, : len(variances)] = np.vstack([C, -C]) * np.sqrt(variances) * np.sqrt(599 / 2)
    pca = PCA(min(3, len(variances))).fit(X)
    assert_allclose(
        pca.explained_variance_, variances[:3], rtol=1e-4 if 1e-20 in variances else 1e-12
    )
    assert_allclose(pca.components_ @ pca.components_.T, np.eye(pca.n_components_), atol=1e-12)


def test_unequal_units_need_no_svd_of_the_rows(housing):
    _, directions, variances = principal_components(housing.X)
    _, quick_directions, quick_variances = leading_components(housing.X, 8)
    assert_allclose(quick_variances[:8], variances, rtol=1e-10)
    assert_allclose(fix_signs(quick_directions), fix_signs(directions), atol=1e-10)

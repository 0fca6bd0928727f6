"""Look for cliffs: every estimator, with rows, columns and k each spanning three powers of ten."""

import warnings
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from sklearn import cluster, decomposition, linear_model, preprocessing

import sumsq
from benchmarks.clustering import blobs
from benchmarks.regression import Problem, fits, generated, logistic, path
from benchmarks.timing import Race
from sumsq.base.arrays import Matrix, Vector

Runners = tuple[Any, Any, Any]  # our call, the peer's, and the check that ours is as good

SHAPES = [(100, 2), (100, 2_000), (1_000, 20), (1_000, 1_000), (10_000, 500), (100_000, 2)]
INDICATORS = [(100_000, 3, 10), (2_000, 10, 100)]  # rows, categories, and the levels of each
CLUSTERINGS = [
    (100, 20_000, 5),
    (200, 2, 2),
    (2_000, 2_000, 5),
    (2_000, 4, 200),
    (20_000, 8, 1_000),
    (20_000, 200, 20),
    (200_000, 2, 2),
    (200_000, 20, 20),
]
# A cliff is a call of over 50 ms that takes twice its peer's time.
sweep_race = partial(Race, target=0.5, too_quick=0.05, budget=0.1)


def races() -> Iterator[Race]:
    warnings.simplefilter("ignore", UserWarning)  # of dependent columns, or the peer stopping short
    for n, d in SHAPES:
        X, y = generated(n, d)  # independent columns, on which the peer's iterations are quickest
        for job, runners in chain(_models(X, y), _transformers(X)):
            yield sweep_race(job, f"{n:,} × {d:,}", *runners)
        yield sweep_race("lasso_path", f"{n:,} × {d:,}", *path(X, y))
        yield sweep_race("OneHotEncoder", f"{n:,} × {d:,}", *_encodes(X.round().astype(int)))
        if n >= 20 * d:  # with fewer rows the classes may be separated
            runners = logistic(X, y, alpha=0)
            yield sweep_race("LogisticRegression, no penalty", f"{n:,} × {d:,}", *runners)
    for n, features, levels in INDICATORS:
        size = f"{n:,} × {features * levels:,} indicators"
        yield sweep_race("LinearRegression", size, *_same_fit(*indicators(n, features, levels)))
    for size, table, y in _real_kinds():
        for job, runners in chain(_models(table, y), _transformers(table)):
            yield sweep_race(job, size, *runners)
    yield sweep_race("OneHotEncoder", "200,000 × 5 of text", *_encodes(_words(200_000, 5)))
    for size, X, k in _clusterings():
        yield sweep_race(
            "KMeans",
            f"{size}, k = {k:,}",
            partial(sumsq.KMeans(k, random_state=0).fit, X),
            partial(cluster.KMeans(k, n_init=10, random_state=0).fit, X),
            lambda ours, peer: ours.inertia_ <= 1.002 * peer.inertia_,
            against="ten restarts",
        )


def indicators(n: int, features: int, levels: int) -> Problem:
    """Return a column for every level of each category, which makes the columns dependent."""
    rng = np.random.default_rng([n, features, levels])
    X = np.eye(levels)[rng.integers(levels, size=(n, features))].reshape(n, -1)
    return X, X @ rng.normal(size=X.shape[1]) + rng.normal(size=n)


def _real_kinds() -> Iterator[tuple[str, Any, Vector]]:
    X, y = generated(50_000, 30, correlation=0.3)
    yield "50,000 × 30 in unequal units", X * np.logspace(-2, 3, 30), y
    yield "50,000 × 30 Python objects", X.astype(object), y  # as a mixed DataFrame's `values` are


def _words(n: int, d: int) -> pd.DataFrame:
    return pd.DataFrame(np.random.default_rng(0).choice(list("abcdefg"), (n, d)))


def _clusterings() -> Iterator[tuple[str, Matrix, int]]:
    for n, d, k in CLUSTERINGS:
        yield f"{n:,} × {d:,}", blobs(n, d, min(k, 20), 4), k
    rng = np.random.default_rng(0)
    yield "20,000 × 50 indicators", np.eye(50)[rng.integers(50, size=20_000)], 10
    yield "5 very tight blobs, 20,000 × 10", blobs(20_000, 10, 5, 3_000), 20


def _models(X: Matrix, y: Vector) -> Iterator[tuple[str, Runners]]:
    """Each peer keeps its default solver and tolerance."""
    yield "LinearRegression", _same_fit(X, y)
    yield "Ridge", fits("Ridge")(X, y)
    yield "RidgeCV", fits("RidgeCV", alphas=np.logspace(-1, 3, 20))(X, y)
    yield "Lasso", fits("Lasso", alpha=0.05)(X, y)
    yield "LassoCV", fits("LassoCV")(X, y)
    yield "LogisticRegression", logistic(X, y)


def _transformers(X: Matrix) -> Iterator[tuple[str, Runners]]:
    for name in ("StandardScaler", "MinMaxScaler"):
        yield name, _transforms(getattr(sumsq, name)(), getattr(preprocessing, name)(), X)
    yield "PCA", _transforms(sumsq.PCA(2), decomposition.PCA(2), X, _keeps_as_much)


def _encodes(labels: Any) -> Runners:
    peer = preprocessing.OneHotEncoder(sparse_output=False)
    return _transforms(sumsq.OneHotEncoder(), peer, labels)


def _same_fit(X: Matrix, y: Vector) -> Runners:
    ours, peer = (partial(module.LinearRegression().fit, X, y) for module in (sumsq, linear_model))
    return ours, peer, lambda a, b: _same(a.predict(X), b.predict(X)) and _same(a.coef_, b.coef_)


def _same(ours: Matrix, peer: Matrix) -> bool:
    return ours.shape == peer.shape and np.allclose(ours, peer, rtol=0, atol=1e-8)


def _keeps_as_much(ours: Matrix, peer: Matrix) -> bool:
    """The peer's PCA is approximate on large tables, so compare the sums of squares kept."""
    return bool(ours.shape == peer.shape and np.sum(ours**2) >= np.sum(peer**2) * (1 - 1e-9))


def _transforms(ours: Any, peer: Any, X: Any, as_good: Any = _same) -> Runners:
    return partial(ours.fit_transform, X), partial(peer.fit_transform, X), as_good

"""Races for the linear models and their summary."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn import linear_model
from statsmodels.regression.linear_model import OLS

import sumsq
from benchmarks.digits import lasso_violation
from benchmarks.timing import Race
from sumsq.base.arrays import Matrix, Vector
from sumsq.regression.descent import design_matrix
from sumsq.regression.logistic import log_loss

Problem = tuple[Matrix, Vector]
Job = Callable[[Any, Any], tuple[Callable[[], Any], Callable[[], Any], Callable[[Any, Any], bool]]]

PENALTIES = np.logspace(-3, 3, 30)
PATHS = "lasso_path, LassoCV"
ACCURATE = "LinearRegression, accurate path"


def generated(n: int, d: int, correlation: float = 0.0) -> Problem:
    """Return features that share one factor, and a noisy target that uses half of them."""
    rng = np.random.default_rng([n, d])
    X = rng.normal(size=(n, d)) * np.sqrt(1 - correlation)
    X += np.sqrt(correlation) * rng.normal(size=(n, 1))
    return X, 3 + X @ (rng.normal(size=d) * (np.arange(d) % 2 == 0)) + rng.normal(size=n)


def housing(degree: int = 1, scaled: bool = True) -> Problem:
    data = sumsq.load_housing()
    X = sumsq.PolynomialFeatures(degree).fit_transform(data.X)
    X = sumsq.StandardScaler().fit_transform(X) if scaled else X
    return np.ascontiguousarray(X), np.asarray(data.y)


def powers(n: int, degree: int) -> Problem:
    """Return the powers of one feature, which are nearly dependent."""
    rng = np.random.default_rng([n, degree])
    x = rng.uniform(0, 1, n)
    return np.power.outer(x, np.arange(1, degree + 1)), np.sin(6 * x) + rng.normal(size=n) / 10


def penguins() -> Problem:
    """Return the four measurements in their own units, and 1 for each male."""
    birds = sumsq.load_penguins()
    birds = birds[birds["sex"] != "unknown"]
    names = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]
    return np.column_stack([birds[name] for name in names]), 1.0 * (birds["sex"] == "male")


def frame(n: int, d: int) -> tuple[pd.DataFrame, "pd.Series[float]"]:
    X, y = generated(n, d)
    return pd.DataFrame(X).add_prefix("x"), pd.Series(y)


INPUTS: dict[str, Callable[[], tuple[Any, Any]]] = {
    "10 × 3": partial(generated, 10, 3),
    "housing": partial(housing, scaled=False),
    "scaled housing": housing,
    "housing, 44 products": partial(housing, 2),
    "penguins": penguins,
    "1,000 × 1,000": partial(generated, 1_000, 1_000),
    "5,000 × 200": partial(generated, 5_000, 200),
    "10k × 500": partial(generated, 10_000, 500),
    "100k × 200": partial(generated, 100_000, 200),
    "1M × 20": partial(generated, 1_000_000, 20),
    "200k × 5 powers": partial(powers, 200_000, 5),
    "200k × 12 powers": partial(powers, 200_000, 12),
    "frame, 100k × 20": partial(frame, 100_000, 20),
}
UNSEEN: dict[str, Callable[[], tuple[Any, Any]]] = {
    "25 × 2": partial(generated, 25, 2, 0.3),
    "12k × 70, correlated": partial(generated, 12_000, 70, 0.3),
    "300k × 35, correlated": partial(generated, 300_000, 35, 0.3),
    "60k × 10 powers": partial(powers, 60_000, 10),
    "frame, 40k × 55": partial(frame, 40_000, 55),
}


def fits(name: str, peer_only: dict[str, Any] | None = None, **settings: Any) -> Job:
    """Race two estimators of one name. Ours must bring their shared objective as low."""

    def job(X: Any, y: Any) -> Any:
        ours = getattr(sumsq, name)(**settings)
        peer = getattr(linear_model, name)(**settings, **peer_only or {})

        def objective(model: Any) -> float:
            alpha, w = getattr(ours, "alpha_", getattr(ours, "alpha", 0)), model.coef_
            penalty = 2 * len(y) * np.abs(w).sum() if "Lasso" in name else w @ w
            return float(np.sum((y - model.predict(X)) ** 2) + alpha * penalty)

        def as_good(ours: Any, peer: Any) -> bool:
            if name == "RidgeCV" and not np.isclose(ours.best_score_, peer.best_score_):
                return False
            if name == "LassoCV":  # the peer's unfinished fits move its errors a little
                best, rival = (model.mse_path_.mean(axis=1).min() for model in (ours, peer))
                if best > 1.01 * rival:
                    return False
            return objective(ours) <= objective(peer) * (1 + 1e-9)

        return partial(ours.fit, X, y), partial(peer.fit, X, y), as_good

    return job


def weighted(X: Matrix, y: Vector) -> Any:
    weights = np.linspace(1, 10, len(y))
    ours, peer = sumsq.LinearRegression(), linear_model.LinearRegression()

    def as_good(ours: Any, peer: Any) -> bool:
        return bool(np.allclose(ours.coef_, peer.coef_))

    return partial(ours.fit, X, y, weights), partial(peer.fit, X, y, weights), as_good


def logistic(X: Matrix, y: Vector, alpha: float = 0.5, **peer_only: Any) -> Any:
    """Tell high targets from low. α = 1/2 is the peer's default penalty."""
    if len(np.unique(y)) > 2:
        noise = np.random.default_rng(0).logistic(size=len(y))
        y = 1.0 * (2 * (y - y.mean()) / y.std() + noise > 0)
    ours = sumsq.LogisticRegression(alpha)
    peer = linear_model.LogisticRegression(C=0.5 / alpha if alpha else np.inf, **peer_only)

    def objective(model: Any) -> float:
        theta = np.append(model.intercept_, model.coef_)
        A = design_matrix(X.astype(float))
        return len(y) * log_loss(A, y, theta) + alpha * float(theta[1:] @ theta[1:])

    def as_good(ours: Any, peer: Any) -> bool:
        return objective(ours) <= objective(peer) * (1 + 1e-12)

    return partial(ours.fit, X, y), partial(peer.fit, X, y), as_good


def path(X: Matrix, y: Vector, **peer_only: Any) -> Any:
    centred = X - X.mean(axis=0), y - y.mean()  # the peer needs this done, and is not charged

    def as_good(ours: Any, peer: Any) -> bool:
        return lasso_violation(X, y, *ours) <= max(1e-10, lasso_violation(X, y, *peer[:2]))

    peer = partial(linear_model.lasso_path, *centred, **peer_only)
    return partial(sumsq.lasso_path, X, y), peer, as_good


def descent(X: Matrix, y: Vector) -> Any:
    step, A = sumsq.step_size_limit(X) / 2, design_matrix(X)
    model = sumsq.GradientDescentRegressor(step, max_iter=800, tol=0, scaling=None)

    def plain() -> Vector:
        theta = np.zeros(A.shape[1])
        for _ in range(800):
            theta = theta - step * 2 / len(y) * (A.T @ (A @ theta - y))
        return theta

    def as_good(ours: Any, theta: Vector) -> bool:
        return bool(np.allclose(np.append(ours.intercept_, ours.coef_), theta, 1e-9, 1e-12))

    return partial(model.fit, X, y), plain, as_good


def predict(X: Matrix, y: Vector) -> Any:
    ours, peer = (module.Ridge().fit(X, y) for module in (sumsq, linear_model))
    return partial(ours.predict, X), partial(peer.predict, X), np.allclose


def summary(X: Matrix, y: Vector, robust: bool = False) -> Any:
    def ours() -> Matrix:
        fit = sumsq.regression_summary(X, y, robust=robust)
        return np.column_stack([fit.p_values, fit.confidence_intervals()])

    def peer() -> Matrix:
        fit = OLS(y, design_matrix(X)).fit(cov_type="HC3" if robust else "nonrobust", use_t=True)
        return np.column_stack([fit.pvalues, fit.conf_int()])

    return ours, peer, np.allclose


def race(name: str, job: Job, targets: dict[str, float], note: str = "", **kind: Any) -> Any:
    for size, target in targets.items():
        runners = job(*(INPUTS | UNSEEN)[size]())
        yield Race(name, note + size, *runners, target, unseen=size in UNSEEN, **kind)


def races() -> Iterator[Race]:
    # Both sides are timed as they are, even where they stop short and say so.
    warnings.filterwarnings("ignore", module="sklearn")
    warnings.filterwarnings("ignore", "Gradient descent had not converged")
    tall = ["housing", "1M × 20", "100k × 200", "300k × 35, correlated"]
    medium = ["scaled housing", "housing, 44 products", "5,000 × 200", "12k × 70, correlated"]
    each, main = dict.fromkeys, partial(race, main=True)

    yield from main("LinearRegression", fits("LinearRegression"), each(tall, 4))
    yield from main("Ridge", fits("Ridge"), each(tall, 2.0) | {"100k × 200": 1.3})
    yield from main("RidgeCV", fits("RidgeCV", alphas=PENALTIES), each(medium, 8))
    yield from main("Lasso", fits("Lasso", alpha=0.01), each(medium, 2))
    targets = each(medium, 4.0) | {"5,000 × 200": 1.2}
    yield from main(PATHS, path, targets, "path: ")
    yield from main(PATHS, fits("LassoCV"), targets, "CV: ")
    targets = {"scaled housing": 8, "1M × 20": 100, "12k × 70, correlated": 8}
    yield from race("800 epochs of descent", descent, targets, against="plain NumPy loop")

    for alpha in (1, 0.1, 0.01):
        job = fits("Lasso", {"tol": 1e-9}, alpha=alpha)
        yield from race("Lasso, against tol=1e-9", job, {"1,000 × 1,000": 1 / 3}, f"α = {alpha}: ")
    job = partial(path, tol=1e-9)
    yield from race("lasso_path, against tol=1e-9", job, {"1,000 × 1,000": 1 / 3})
    yield from race("LinearRegression, weighted", weighted, each(tall, 1))
    classes = ["penguins", "housing", *medium, "1M × 20"]
    yield from race("LogisticRegression", logistic, each(classes, 2))
    newton = partial(logistic, solver="newton-cholesky")
    yield from race("LogisticRegression, against newton-cholesky", newton, each(classes, 1))
    unpenalised = partial(newton, alpha=0)
    name = "LogisticRegression, no penalty, against newton-cholesky"
    yield from race(name, unpenalised, {"10k × 500": 1})

    sizes = each(["10 × 3", "housing", "1M × 20", "12k × 70, correlated"], 1.0)
    yield from race("predict", predict, sizes)
    yield from race("regression_summary", summary, sizes, against="statsmodels")
    robust = partial(summary, robust=True)
    yield from race("regression_summary, HC3", robust, sizes, against="statsmodels")
    hard = ["housing, 44 products", "200k × 5 powers", "200k × 12 powers", "60k × 10 powers"]
    yield from race(ACCURATE, fits("LinearRegression", {"tol": 0}), each(hard, 1 / 6))
    small = ["frame, 100k × 20", "frame, 40k × 55", "10 × 3", "25 × 2"]
    yield from race("LinearRegression, other input", fits("LinearRegression"), each(small, 1))

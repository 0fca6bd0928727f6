"""The data that ships with the book. `data/README.md` gives each file's origin and licence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sumsq.base.arrays import Labels, Matrix, Seed
from sumsq.base.extras import require
from sumsq.base.settings import as_count, as_generator, as_number


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Features `X` of shape (n, d), a target `y` of shape (n,) or None, and their names."""

    X: Matrix
    y: NDArray[Any] | None
    feature_names: list[str]
    target_name: str | None

    def __repr__(self) -> str:
        target = f"target {self.target_name}" if self.target_name else "no target"
        return f"Dataset({len(self.X):,} rows; features {', '.join(self.feature_names)}; {target})"


def data_path(name: str) -> Path:
    """Return the path of a shipped file, such as "penguins.csv"."""
    return Path(str(resources.files("sumsq.data") / name))


def load_housing() -> Dataset:
    """Return 20,640 California districts from the 1990 census.

    The target is the district's median house value, in units of $100,000.

    >>> load_housing().X.shape
    (20640, 8)
    """
    return _load("housing.csv", float)


def load_iris() -> Dataset:
    """Return four measurements, in cm, of 150 iris flowers. The target is the species' name.

    >>> print(load_iris().y[0])
    setosa
    """
    return _load("iris.csv", str)


def load_penguins() -> NDArray[np.void]:
    """Return the 342 Palmer penguins that were measured, as an array whose columns have names.

    `species`, `island` and `sex` hold text; `sex` is "unknown" for nine birds. `bill_length_mm`,
    `bill_depth_mm`, `flipper_length_mm`, `body_mass_g` and `year` hold numbers.

    >>> penguins = load_penguins()
    >>> print(len(penguins), penguins["species"][0], penguins["bill_depth_mm"][0])
    342 Adelie 18.7
    """
    header, *lines = data_path("penguins.csv").read_text(encoding="utf-8").splitlines()
    text = ("species", "island", "sex")
    kinds = [(name, "U9" if name in text else "f8") for name in header.split(",")]
    measured = [line.replace(",NA,", ",unknown,") for line in lines if ",NA,NA," not in line]
    return np.loadtxt(measured, dtype=kinds, delimiter=",")


def load_longley() -> Dataset:
    """Return Longley's 16 years of US economic figures. The target is total employment."""
    return _load("longley.csv", float)


def load_co2() -> Dataset:
    """Return 2,225 weeks of carbon dioxide in the air at Mauna Loa, in parts per million.

    The one feature is the date as a decimal year, from 1958 to 2001.
    """
    return _load("co2.csv", float)


def load_photograph() -> NDArray[np.uint8]:
    """Return a colour photograph, as red, green and blue values of shape (427, 640, 3)."""
    with require("PIL.Image", "plots").open(data_path("china.jpg")) as image:
        return np.array(image)


def make_blobs(
    sizes: Sequence[int], separation: float, n_features: int = 2, random_state: Seed = None
) -> tuple[Matrix, Labels, Matrix]:
    """Return `(X, labels, centres)` for round clusters of the given sizes, with σ = 1.

    The centres are scattered at random, no two closer than `separation`.

    >>> X, labels, centres = make_blobs([50] * 9, separation=8, random_state=0)
    >>> X.shape, centres.shape
    ((450, 2), (9, 2))
    """
    sizes = [as_count(size, "Each size") for size in sizes]
    k = as_count(len(sizes), "The number of blobs")
    d = as_count(n_features, "n_features")
    separation = as_number(separation, "separation")
    rng = as_generator(random_state)
    side = 1.5 * separation * math.pow(k, 1 / d)
    centres = rng.uniform(0, side, (1, d))
    while len(centres) < k:
        candidate = rng.uniform(0, side, (1, d))
        if np.linalg.norm(centres - candidate, axis=1).min() >= separation:
            centres = np.vstack([centres, candidate])
        else:
            side *= 1.0005  # so that a crowded box cannot keep us here for ever
    labels = np.repeat(np.arange(k), sizes)
    return centres[labels] + rng.standard_normal((len(labels), d)), labels, centres


def _load(name: str, target_type: type) -> Dataset:
    """Read a shipped CSV file whose last column is the target."""
    header, *lines = data_path(name).read_text(encoding="utf-8").splitlines()
    *features, target = header.split(",")
    X = np.loadtxt(lines, delimiter=",", usecols=range(len(features)), ndmin=2)
    y: NDArray[Any] = np.array([line.rpartition(",")[2] for line in lines], dtype=target_type)
    return Dataset(X, y, features, target)

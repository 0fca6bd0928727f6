"""Find the columns that are combinations of others, whatever their units."""

import math
import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sumsq.base.arrays import EPSILON, Indices, Matrix, Vector, lengths
from sumsq.base.exceptions import DependentColumnsWarning
from sumsq.base.validation import Columns
from sumsq.display import and_more

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class RowSpace:
    """An orthonormal `basis` of the weights that the data can tell apart, of shape (d, rank)."""

    basis: Matrix
    dependent: Mask  # the columns that take part in some dependence
    sizes: Vector  # the columns' lengths, or more for columns that came with fewer digits
    Vt: Matrix  # the same space as rows, for columns divided by those sizes


def rounding_level(d: int, epsilon: Vector | float = EPSILON) -> Vector:
    """Return the singular value that rounding alone can give to d columns of length 1.

    It comes from our own arithmetic, or from a column's own `epsilon` if that is coarser.
    """
    return np.asarray(np.maximum(16 * EPSILON * math.sqrt(d), 2 * epsilon))


def row_space(R: Matrix, mean: Vector, n: int, epsilon: Vector | float) -> RowSpace:
    """Return the row space of n centred rows, from their triangular factor R and their `mean`.

    First we scale the columns so that their rounding errors are equally large. Then we keep some
    columns that span the rest, and write each of the rest as a recipe of those.
    """
    d = len(mean)
    level = rounding_level(d)
    sizes = np.hypot(lengths(R), math.sqrt(n) * mean)  # the lengths before centring
    sizes = np.where(sizes > 0, sizes, 1.0) * (rounding_level(d, epsilon) / level)
    B = R / sizes
    _, singular, Vt = np.linalg.svd(B, full_matrices=False)
    rank = int((singular > level).sum())
    Vt = Vt[:rank]
    if rank in (0, d):
        return RowSpace(np.eye(d, rank), np.full(d, rank == 0), sizes, Vt)
    kept = _pivots(Vt, sizes)
    rest = np.delete(np.arange(d), kept)
    Q, T = np.linalg.qr(Vt[:, kept])
    recipes = np.linalg.solve(T, Q.T @ Vt[:, rest])  # B[:, rest] = B[:, kept] @ recipes

    # In the caller's units, noise in a recipe could outweigh its true entries. So remove it.
    recipes[np.abs(recipes) < level] = 0  # most of it, cheaply
    doubtful = np.abs(recipes) < level / singular[rank - 1]
    for j in np.flatnonzero((doubtful & (recipes != 0)).any(axis=0)):
        sure = B[:, kept[~doubtful[:, j]]]
        column = B[:, rest[j]]
        shorter = np.linalg.lstsq(sure, column, rcond=0)[0]
        if np.linalg.norm(sure @ shorter - column) < level:
            recipes[:, j] = 0
            recipes[~doubtful[:, j], j] = shorter

    span = np.vstack([np.eye(rank), (recipes * sizes[rest] / sizes[kept, None]).T])
    basis = np.linalg.qr(span)[0][np.argsort(np.append(kept, rest))]
    return RowSpace(basis, ~np.isin(np.arange(d), kept[~recipes.any(axis=1)]), sizes, Vt)


def _pivots(Vt: Matrix, sizes: Vector) -> Indices:
    """Choose columns that span the rest: at each turn the largest that is clearly new."""
    left = np.einsum("ij,ij->j", Vt, Vt)  # of each column's square, after those chosen so far
    done = np.zeros((len(Vt), len(Vt)))  # the chosen columns, made orthonormal, as rows
    chosen = []
    for k in range(len(Vt)):
        j = np.argmax(np.sqrt(left * (left > 1e-4 * left.max())) * sizes)
        direction = Vt[:, j]
        for _ in range(2):  # the second pass removes what rounding left of the first
            direction = direction - (done[:k] @ direction) @ done[:k]
        done[k] = direction / np.linalg.norm(direction)
        left -= (done[k] @ Vt) ** 2
        chosen.append(j)
    return np.array(chosen)


def warn_if_dependent(
    dependent: Mask,
    columns: Columns,
    outcome: str = "These are the shortest weights that fit.",
    penalty: str = "use Ridge",
) -> None:
    """Name the dependent columns to the caller of the function that calls this one."""
    if dependent.any():
        names = and_more([f'"{name}"' for name in np.array(columns.labels())[dependent]], 10)
        warnings.warn(
            f"The data cannot determine the weights of {names}: each is constant or a linear "
            f"combination of other columns. {outcome} Drop the redundant columns, or {penalty}.",
            DependentColumnsWarning,
            stacklevel=3,
        )

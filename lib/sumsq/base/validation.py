"""Turn the caller's data into clean float64 arrays, or say what is wrong with it.

An array that is already clean is returned as it is, so no algorithm may write to its input.
Rows and columns are counted from 0, as NumPy counts them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sumsq.base.arrays import EPSILON, Indices, Matrix, Vector

# A float64 ends near 1.8e308, and we sum squares, so a column's length must stay below this.
LARGEST_NORM = 1e150

Names = tuple[str, ...] | None


@dataclass(frozen=True)
class Columns:
    """The columns that a model was fitted on: how many, and their names if they had any.

    `epsilon` is the relative rounding error of each, which is larger if it came as float32.
    `column_target` says that y came with shape (n, 1), as the predictions then should.
    """

    count: int
    names: Names = None
    epsilon: Vector = field(default_factory=lambda: np.array([EPSILON]), compare=False)
    column_target: bool = False

    def labels(self) -> list[str]:
        """Return the names, or x0, x1, ... for columns without names."""
        return list(self.names or (f"x{j}" for j in range(self.count)))

    def with_target(self, y: ArrayLike) -> "Columns":
        """Return these columns, with a note of whether y came as a column."""
        return replace(self, column_target=np.asarray(y).ndim == 2)

    def match(self, X: Any) -> Matrix:
        """Check new rows against these columns; a DataFrame's are matched by name."""
        return self.shaped(_numbers(self.by_name(X), "X"))

    def by_name(self, X: Any) -> Any:
        """Return a DataFrame's columns in the fitted order, and anything else as it is."""
        if self.names and self.count > 1 and hasattr(X, "to_frame") and self.names[0] in X.index:
            X = X.to_frame().T  # one row of a DataFrame
        given = _column_names(X)
        if self.names and given and given != self.names:
            return _select(X, given, self.names)
        return X

    def shaped(self, values: NDArray[Any]) -> NDArray[Any]:
        """Return new rows as a table of these columns."""
        if values.ndim == 1:
            values = values.reshape((-1, 1) if self.count == 1 else (1, -1))
        if values.shape[1] != self.count:
            raise ValueError(
                f"X has {values.shape[1]} features, but the model was fitted on {self.count}. "
                "Pass the same columns as in fit."
            )
        return values


def as_features(X: ArrayLike, name: str = "X") -> tuple[Matrix, Columns]:
    """Return `X` with shape (n, d), and its columns. A flat sequence is one feature."""
    values = _numbers(X, name)
    if values.ndim == 1:
        values = values[:, None]
    return values, Columns(values.shape[1], _column_names(X), _epsilon(X, values.shape[1]))


def as_matrix(X: ArrayLike, name: str = "X") -> Matrix:
    """Return `X` with shape (n, d). A flat sequence is one feature."""
    return as_features(X, name)[0]


def as_vector(y: ArrayLike, name: str = "y") -> Vector:
    """Return `y` with shape (n,). A single column is flattened, so that nothing broadcasts."""
    return _flat(_numbers(y, name), name)


def as_problem(X: ArrayLike, y: ArrayLike) -> tuple[Matrix, Vector, Columns]:
    """Return the features, target and columns of a regression problem."""
    features, columns = as_features(X)
    if y is None:
        raise ValueError("y is None, but regression needs a target. Pass one number for each row.")
    target = as_vector(y)
    check_same_length(X=features, y=target)
    check_same_order(X=X, y=y)
    return features, target, columns.with_target(y)


def as_weights(sample_weight: ArrayLike, X: Any) -> Vector:
    """Return a weight of at least 0 for each row of `X`, which is passed as the caller gave it."""
    weights = as_vector(sample_weight, "sample_weight")
    check_same_length(X=np.asarray(X), sample_weight=weights)
    check_same_order(X=X, sample_weight=sample_weight)
    _refuse(weights < 0, "sample_weight", None, "a negative value", "Use 0 to leave a row out.")
    if not weights.any():
        raise ValueError("Every sample_weight is zero. Give at least one row a positive weight.")
    return weights


def as_labels(labels: ArrayLike, name: str = "labels") -> tuple[NDArray[Any], Indices]:
    """Return the distinct labels in order, and each row's position among them."""
    values = _flat(_array(as_rows(labels, name), name), name)
    missing = _gaps(values) | _mask(labels).ravel()
    _refuse(missing, name, None, "a missing value", "Drop or label those rows.")
    try:
        return np.unique(values, return_inverse=True)
    except TypeError:
        raise ValueError(f"{name} mixes text with numbers. Use one kind of label.") from None


def as_categories(X: Any) -> tuple[NDArray[Any], Columns]:
    """Return a table of labels with shape (n, d), and its columns. A flat sequence is one."""
    # A DataFrame's columns keep their own types, so that 3 beside 2.5 does not become 3.0.
    values = _array(X.astype(object) if hasattr(X, "columns") else as_rows(X, "X"), "X")
    names = _column_names(X)
    _refuse(_gaps(values) | _mask(X), "X", names, "a missing value", "Drop or label those rows.")
    table = values.reshape(len(values), -1)
    return table, Columns(table.shape[1], names)


def as_rows(data: Any, name: str) -> Any:
    """Return something whose rows can be taken by position, whatever its entries hold."""
    if hasattr(data, "iloc") or _is_masked(data):
        return data
    values = _array(data, name)
    # NumPy turns the numbers in a list into text if any entry is text.
    boxed = values.dtype.kind == "U" and not isinstance(data, np.ndarray)
    return np.asarray(data, dtype=object) if boxed else values


def check_same_length(**arrays: Any) -> None:
    """Refuse arrays that differ in their number of rows."""
    if len({len(array) for array in arrays.values()}) > 1:
        sizes = " and ".join(f"{name} has {len(array):,}" for name, array in arrays.items())
        raise ValueError(f"Unequal numbers of rows: {sizes}. Pass one entry for each row.")


def check_same_order(**tables: Any) -> None:
    """Refuse pandas objects that hold the same rows, by their labels, in different orders."""
    labelled = [(name, table.index) for name, table in tables.items() if hasattr(table, "iloc")]
    for (first, ours), (second, theirs) in pairwise(labelled):
        if not ours.equals(theirs) and ours.isin(theirs).all() and theirs.isin(ours).all():
            raise ValueError(
                f"{first} and {second} have the same row labels in different orders. To pair the "
                "rows by label, sort both with .sort_index(); to pair them by position, pass "
                "one as .to_numpy()."
            )


def _epsilon(X: Any, count: int) -> Vector:
    """Return the relative rounding error of each column, from the type that it came in."""
    kinds = X.dtypes if hasattr(X, "columns") else [getattr(X, "dtype", None)]
    kinds = [getattr(kind, "numpy_dtype", kind) for kind in kinds]  # pandas wraps its Float32
    errors = [np.finfo(k).eps if getattr(k, "kind", "") == "f" else EPSILON for k in kinds]
    return np.full(count, np.maximum(np.array(errors, dtype=np.float64), EPSILON))


def _column_names(X: Any) -> Names:
    return tuple(map(str, getattr(X, "columns", ()))) or None


def _select(X: Any, given: Sequence[str], wanted: Sequence[str]) -> Any:
    for name in wanted:
        if name not in given:
            raise ValueError(f'X has no column "{name}", which the model was fitted on. Add it.')
        if given.count(name) > 1 or wanted.count(name) > 1:
            raise ValueError(f'Several columns are named "{name}". Give each its own name.')
    return X[[X.columns[given.index(name)] for name in wanted]]


def _array(data: Any, name: str) -> NDArray[Any]:
    """Return `data` as an array of one or two dimensions that is not empty."""
    if hasattr(data, "toarray"):
        raise ValueError(f"{name} is a sparse matrix. Pass {name}.toarray() instead.")
    if hasattr(data, "columns") and any(kind == "category" for kind in map(str, data.dtypes)):
        data = data.astype(object)  # or a gap among whole numbers would be cast to an integer
    try:
        values = np.asarray(data)
    except ValueError:
        raise ValueError(
            f"{name} is ragged: its rows differ in length. Give every row the same columns."
        ) from None
    if values.ndim not in (1, 2):
        found = f"has {values.ndim} dimensions" if values.ndim else f"is {type(data).__name__}"
        raise ValueError(f"{name} {found}, but it must be a list or a table of rows.")
    if values.size == 0:
        what = "columns" if len(values) else "rows"
        raise ValueError(f"{name} has no {what}. Pass at least one.")
    return values


def _flat(values: NDArray[Any], name: str) -> NDArray[Any]:
    if values.ndim == 2 and values.shape[1] != 1:
        raise ValueError(f"{name} has {values.shape[1]} columns. Pass one value for each row.")
    return values.reshape(-1)


def _numbers(data: Any, name: str) -> NDArray[np.float64]:
    kinds = data.dtypes if hasattr(data, "columns") else [getattr(data, "dtype", None)]
    if hasattr(data, "iloc") and all(getattr(kind, "kind", "O") in "biuf" for kind in kinds):
        # np.asarray would box every entry of a frame that mixes, say, floats with booleans.
        values = _array(data.to_numpy(np.float64, na_value=np.nan), name)
    else:
        values = _array(data, name)
    if values.dtype.kind == "c":
        raise ValueError(f"{name} holds complex numbers. Pass their real parts or their sizes.")
    if values.dtype.kind in "mM":
        raise ValueError(f"{name} holds dates or durations. Convert them to numbers, such as days.")
    if values.dtype.kind not in "biuf":
        boxed = values if values.dtype == object else np.asarray(data, dtype=object)
        values = _unbox(boxed, name, _column_names(data))
    values = values.astype(np.float64, copy=False)

    flat = values.ravel(order="K")
    with np.errstate(all="ignore"):  # one pass finds NaN, infinity and overflow alike
        clean = flat @ flat < LARGEST_NORM**2
    if not clean or _is_masked(data):
        names = _column_names(data)
        drop = "Drop or fill those rows first."
        _refuse(np.isnan(values) | _mask(data), name, names, "a missing value", drop)
        _refuse(np.isinf(values), name, names, "an infinite value", drop)
        huge = np.abs(values) == np.abs(values).max()
        _refuse(huge, name, names, "a value too large to square", "Use larger units.")
    return values


def _unbox(entries: NDArray[np.object_], name: str, names: Names) -> NDArray[np.float64]:
    """Convert Python objects to numbers. Text is refused even where it spells a number."""
    if not all(map(_is_number, _types(entries))):
        missing = _gaps(entries)
        numbers = np.vectorize(lambda entry: _is_number(type(entry)), otypes=[bool])(entries)
        if (foreign := ~missing & ~numbers).any():
            first = entries[foreign][0]
            what = "text" if isinstance(first, str) else "a value that is not a real number"
            cure = "Convert it to numbers, or leave it out."
            if name == "y" and isinstance(first, str) and (foreign | missing).all():
                cure = "Predicting a category needs a classifier; regression needs numbers."
            _refuse(foreign, name, names, f"{what} ({str(first)[:40]!r})", cure)
        entries = np.where(missing, np.nan, entries)
    try:
        return entries.astype(np.float64)
    except OverflowError:
        raise ValueError(f"{name} has a value too large to square. Use larger units.") from None


def _types(entries: NDArray[np.object_]) -> set[type]:
    """Return the types present, which usually spare us a question about each entry."""
    return set(map(type, entries.ravel(order="K")))


def _is_number(kind: type) -> bool:
    return hasattr(kind, "__float__") and not issubclass(kind, str | bytes | complex | np.ndarray)


def _gaps(values: NDArray[Any]) -> NDArray[np.bool_]:
    """Mark the missing values in an array of any type."""
    if values.dtype != object:
        return np.asarray(values != values)  # true of NaN and NaT alone
    if _types(values) <= {str, int, bool}:  # none of which can be missing
        return np.zeros(values.shape, bool)
    return np.asarray(np.vectorize(_is_missing, otypes=[bool])(values))


def _is_missing(entry: object) -> bool:
    marker = type(entry).__name__ in ("NoneType", "NAType", "NaTType")
    return marker or (isinstance(entry, float | np.floating) and math.isnan(entry))


def _is_masked(data: Any) -> bool:
    # NumPy's own test would take one of pandas' arrays for a masked one.
    return isinstance(data, np.ndarray) and bool(np.ma.is_masked(data))


def _mask(data: Any) -> NDArray[np.bool_]:
    return np.asarray(data.mask if _is_masked(data) else False)


def _refuse(bad: NDArray[np.bool_], name: str, names: Names, what: str, cure: str) -> None:
    """Raise an error that names the first entry marked in `bad`, if there is one."""
    if not bad.any():
        return
    row, *column = np.unravel_index(bad.argmax(), bad.shape)
    place = f"row {row}"
    if column:
        place += f', column "{names[column[0]]}"' if names else f", column {column[0]}"
    count = bad.reshape(len(bad), -1).any(axis=1).sum()
    total = f" ({count:,} rows in all)" if count > 1 else ""
    raise ValueError(f"{name} has {what} in {place}{total}. {cure}")

"""What every linear model shares: it predicts from b + Xw.

An estimator is a dataclass whose fields are its settings, so Python writes its `__init__`
(`eq=False, repr=False` stops it from writing its own `==` and printout).
Its `fit` always has three parts.

1. Check. `as_number` and its like refuse a bad setting. `as_problem` turns X and y into arrays,
   `features` and `target`, and returns `columns`: no data, but a record of the features' names and
   of their `epsilon`, the relative rounding error that each came with.
2. Find θ, usually by a function from `engine` that gives the chapter's answer with more digits.
3. `_keep` θ and that record.
"""

from typing import Any, ClassVar, Self

from numpy.typing import ArrayLike, NDArray

from sumsq.base.arrays import Vector
from sumsq.base.estimator import Estimator
from sumsq.base.validation import Columns, check_same_order
from sumsq.engine.gram import check_finite
from sumsq.metrics import r2_score


class LinearModel(Estimator):
    """A model whose fit is an `intercept_` and one weight for each feature, `coef_`."""

    def _keep(self, theta: Vector, columns: Columns) -> Self:
        """Store θ = (b, w), and the columns that new rows must have."""
        check_finite(theta)
        self.intercept_ = float(theta[0])
        self.coef_ = theta[1:]
        return self._fitted_on(columns)

    def _linear(self, X: ArrayLike) -> Vector:
        """Return b + Xw, after checking that X has the fitted columns."""
        values = self._new_rows(X) @ self.coef_
        values += self.intercept_
        return values

    def _shaped_as_y(self, predictions: NDArray[Any]) -> NDArray[Any]:
        """Return a column if y was one, or else y − predictions would broadcast to n × n."""
        return predictions[:, None] if self._columns.column_target else predictions


class Regressor(LinearModel):
    """A linear model that predicts a number, b + Xw."""

    _kind: ClassVar[str] = "regressor"  # scikit-learn's tools ask

    def predict(self, X: ArrayLike) -> Vector:
        """Return one prediction for each row of `X`: flat, or a column if y was one in `fit`."""
        return self._shaped_as_y(self._linear(X))

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Return the R² of the predictions for `X`."""
        check_same_order(X=X, y=y)  # pandas rows carry labels, which must pair up
        return r2_score(y, self.predict(X))

"""What every estimator shares: its settings, its repr and the columns that it was fitted on."""

import inspect
import sys
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sumsq.base.arrays import Matrix
from sumsq.base.exceptions import NotFittedError
from sumsq.base.extras import require
from sumsq.base.settings import as_choice
from sumsq.base.validation import Columns, as_features

CONTAINERS = ("default", "pandas")


@dataclass(eq=False, repr=False)
class Estimator:
    """Base class. A subclass is a dataclass whose fields are its settings.

    Its `fit` ends by calling `_fitted_on`, so a fit that fails leaves the old model whole.
    """

    _kind: ClassVar[str]  # "regressor", "classifier", "clusterer" or "transformer"

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the settings by name."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        """Change settings by name; they take effect at the next `fit`."""
        known = self.get_params()
        for name in params.keys() - known.keys():
            raise ValueError(
                f"{type(self).__name__} has no setting {name!r}. "
                f"Its settings are: {', '.join(known) or 'none'}."
            )
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        with np.printoptions(threshold=6, edgeitems=2, precision=4):
            changed = [
                f"{field.name}={' '.join(text.split())}"
                for field in fields(self)
                if (text := repr(getattr(self, field.name))) != repr(field.default)
            ]
        return f"{type(self).__name__}({', '.join(changed)})"

    @property
    def n_features_in_(self) -> int:
        """The number of features seen in `fit`."""
        return self._columns.count

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        """The column names seen in `fit`, if it was given a DataFrame."""
        if self._columns.names is None:
            raise AttributeError("feature_names_in_ exists only after a fit on named columns.")
        return np.array(self._columns.names, dtype=object)

    def _fitted_on(self, columns: Columns) -> Self:
        self._columns = columns
        return self

    def _fitted_columns(self) -> Columns:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self._columns

    def _new_rows(self, X: ArrayLike) -> Matrix:
        return self._fitted_columns().match(X)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_columns")

    # Only scikit-learn calls the next two, so it is already loaded.

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, RegressorTags, Tags, TargetTags, TransformerTags

        kind = self._kind
        return Tags(
            estimator_type=None if kind == "transformer" else kind,
            target_tags=TargetTags(required=kind in ("regressor", "classifier")),
            regressor_tags=RegressorTags() if kind == "regressor" else None,
            classifier_tags=ClassifierTags(multi_class=False) if kind == "classifier" else None,
            transformer_tags=TransformerTags() if isinstance(self, Transformer) else None,
        )

    def get_metadata_routing(self) -> Any:
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        # A pipeline always offers `score` a sample_weight. None refuses any but the empty one.
        request.score.add_request(param="sample_weight", alias=None)
        if "sample_weight" in inspect.signature(getattr(self, "fit")).parameters:  # noqa: B009
            request.fit.add_request(param="sample_weight", alias=True)
        return request


class Transformer(Estimator):
    """An estimator that maps rows of features to new rows.

    A subclass writes `_learn`, `_apply`, and `_rename` if its columns are new.
    """

    _kind: ClassVar[str] = "transformer"

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn from the rows of `X`. `y` is ignored."""
        rows, columns = self._first_rows(X)
        self._learn(rows, columns)
        return self._fitted_on(columns)

    def transform(self, X: ArrayLike) -> Any:
        """Return the transformed rows, with shape (n, number of output features)."""
        return self._contain(self._apply(self._new_rows(X)), X)

    def fit_transform(self, X: ArrayLike, y: object = None) -> Any:
        """Learn from `X`, and return it transformed."""
        rows, columns = self._first_rows(X)
        self._learn(rows, columns)
        self._fitted_on(columns)
        return self._contain(self._apply(rows), X)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        """Return the names of the output columns, from the given or the fitted input names."""
        names = self._fitted_columns().labels()
        given = names if input_features is None else [str(v) for v in np.ravel(input_features)]
        if len(given) != len(names):
            raise ValueError(f"input_features has {len(given)} names. Pass {len(names)}.")
        return np.array(self._rename(given), dtype=object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Choose what `transform` returns: "default" for an array, or "pandas" for a DataFrame."""
        if transform is not None:
            container = as_choice(transform, "transform", CONTAINERS)
            self._sklearn_output_config = {"transform": container}  # the name that `clone` copies
        return self

    def _container(self) -> str:
        if hasattr(self, "_sklearn_output_config"):
            return self._sklearn_output_config["transform"]
        sklearn = sys.modules.get("sklearn")  # its `set_config` chooses for every transformer
        chosen: str = sklearn.get_config()["transform_output"] if sklearn else "default"
        return as_choice(chosen, "scikit-learn's transform_output", CONTAINERS)

    def _contain(self, result: Matrix, X: Any) -> Any:
        """Return the result as an array, or as a DataFrame with the row labels of X."""
        if self._container() == "default":
            return result
        index = X.index if hasattr(X, "iloc") and len(X) == len(result) else None
        return require("pandas", "tables").DataFrame(result, index, self.get_feature_names_out())

    def _first_rows(self, X: ArrayLike) -> tuple[Matrix, Columns]:
        return as_features(X)

    def _learn(self, X: Matrix, columns: Columns) -> None:
        raise NotImplementedError

    def _apply(self, X: Matrix) -> Matrix:
        raise NotImplementedError

    def _rename(self, names: list[str]) -> list[str]:
        return names

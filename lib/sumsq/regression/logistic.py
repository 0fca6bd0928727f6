"""Logistic regression (chapter 13): the chance that yᵢ = 1 is σ(aᵢᵀθ), where aᵢ is row i of A.

Each target is 0 or 1. The likeliest θ minimises the log loss. No formula gives it, so we take
Newton steps (chapter 14).
"""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sumsq.base.arrays import Matrix, Vector
from sumsq.base.settings import as_number
from sumsq.base.validation import as_features, as_labels, check_same_length, check_same_order
from sumsq.display import and_more
from sumsq.engine.dependence import warn_if_dependent
from sumsq.engine.log_loss import LogLoss
from sumsq.engine.newton_cg import newton_cg
from sumsq.regression.linear_model import LinearModel
from sumsq.regression.newton import newton


def sigmoid(z: Vector) -> Vector:
    """Return σ(z) = 1/(1 + exp(−z)), in a form that cannot overflow."""
    return np.exp(-np.logaddexp(0, -z))  # logaddexp(0, u) is log(1 + exp(u))


def log_loss(A: Matrix, y: Vector, theta: Vector) -> float:
    """Return the mean, over the rows, of −log(the chance that θ gives to the true class)."""
    z = A @ theta
    return float(np.mean(np.logaddexp(0, z) - y * z))


def log_loss_gradient(A: Matrix, y: Vector, theta: Vector) -> Vector:
    """Return the gradient of the log loss, Aᵀ(σ(Aθ) − y)/n."""
    return A.T @ (sigmoid(A @ theta) - y) / len(y)


def log_loss_hessian(A: Matrix, theta: Vector) -> Matrix:
    """Return the Hessian of the log loss, AᵀWA/n, where W has ω = q(1 − q) on its diagonal."""
    q = sigmoid(A @ theta)
    omega = q * (1 - q)
    return A.T @ (omega[:, None] * A) / len(A)


# The method ends here. The estimator runs `newton` on the engine's `LogLoss`, which holds these
# three functions with a penalty added, on rescaled columns. With many features it first tries
# `newton_cg`, which finds each step by chapter 14's conjugate gradients.


@dataclass(eq=False, repr=False)
class LogisticRegression(LinearModel):
    """Tell two classes apart: minimise the log loss, summed over the rows, plus α‖w‖².

    Chapter 13 adds μ‖θ‖²/2 to the mean instead: α is nμ/2, and here the intercept is free.
    The labels may be of any kind, and b + Xw is the log odds of the second of `classes_`. Where
    the features separate the classes and `alpha` is 0, no finite fit exists, and that is an error.
    It takes Newton steps on rescaled columns: see the appendix "Inside the library".

    Fitted: `coef_`, `intercept_`, `classes_` and `n_iter_`, the number of Newton steps.

    >>> model = LogisticRegression().fit([0, 0, 0, 1, 1], ["no", "no", "yes", "no", "yes"])
    >>> model.predict_proba([0, 1]).round(3)
    array([[0.667, 0.333],
           [0.5  , 0.5  ]])
    """

    _kind: ClassVar[str] = "classifier"

    alpha: float = 0.0

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Find the weights under which the labels `y` of the rows of `X` are likeliest."""
        alpha = as_number(self.alpha, "alpha")
        features, columns = as_features(X)
        classes, target = as_labels(y, "y")  # each row's position among the classes
        check_same_length(X=features, y=target)
        check_same_order(X=X, y=y)
        if len(classes) != 2:
            raise ValueError(
                f"LogisticRegression needs two classes, but y has {len(classes):,}: "
                f"{and_more(classes.tolist())}. Pass two, such as one class against the rest."
            )
        signs = 2.0 * target - 1  # ±1 in place of 1 and 0, so a row's loss is ln(1 + exp(−sign·z))
        # With few features this gives up at once. It can vouch for a minimum only under a penalty,
        # which rules out both separation and undetermined weights.
        theta, steps, is_minimum = newton_cg(features, signs, alpha)
        if not is_minimum:
            loss = LogLoss(features, signs, alpha, columns.epsilon, guess=theta)
            iterates = newton(loss.value, loss.gradient, loss.hessian, loss.start)
            # Stop when a step changes no row's log odds. A step that helps some rows and harms
            # none proves that the classes are separated, and raises the error.
            theta, more_steps = loss.follow(iterates)
            steps += more_steps
            if alpha == 0:
                warn_if_dependent(loss.dependent, columns, penalty="set alpha above 0")
        self._keep(theta, columns.with_target(y))
        self.classes_ = classes
        self.n_iter_ = steps
        return self

    def decision_function(self, X: ArrayLike) -> Vector:
        """Return b + Xw, the log odds of the second class, for each row of `X`."""
        return self._linear(X)

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """Return the chances of the two `classes_`, as a row for each row of `X`."""
        z = self.decision_function(X)
        return np.column_stack([sigmoid(-z), sigmoid(z)])  # σ(−z) is 1 − σ(z)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the likelier class for each row of `X`: flat, or a column if y was one."""
        second = self.decision_function(X) > 0
        return self._shaped_as_y(self.classes_[second.astype(int)])

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Return the accuracy: the share of the rows of `X` whose class is predicted rightly."""
        predictions = self.predict(X).ravel()
        classes, positions = as_labels(y, "y")
        check_same_length(X=predictions, y=positions)
        check_same_order(X=X, y=y)
        if not set(classes.tolist()) & set(self.classes_.tolist()):
            known = and_more(self.classes_.tolist())
            raise ValueError(f"y has neither of the fitted classes, {known}. Label it as in fit.")
        return float(np.mean(predictions == classes[positions]))

"""Gradient descent (chapters 2, 3 and 10): θ ← θ − η∇L(θ), where L(θ) = ‖Aθ − y‖²/n.

There is one loop, and three ways to find the gradient. η is `step`, and β is `momentum`
(chapter 10). With no momentum, `velocity` is just −η∇L(θ), and the loop is chapter 2's. It yields
each θ as it goes, and leaves its caller to say when to stop.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sumsq.base.arrays import Indices, Matrix, Seed, Vector
from sumsq.base.settings import as_choice, as_count, as_generator, as_number
from sumsq.base.validation import as_matrix, as_problem
from sumsq.engine.bowl import Bowl
from sumsq.engine.dependence import warn_if_dependent
from sumsq.regression.linear_model import Regressor

Gradient = Callable[[Vector], Vector]


def descend(
    gradient: Gradient, start: Vector, step: float, momentum: float = 0.0
) -> Iterator[Vector]:
    """Yield the iterates of gradient descent for ever, beginning with `start`."""
    theta = start
    velocity = np.zeros(np.shape(start))
    while True:
        yield theta
        velocity = momentum * velocity - step * gradient(theta)
        theta = theta + velocity


def design_matrix(X: Matrix) -> Matrix:
    """Return A = [1 X], as the chapters' `with_ones` does."""
    return np.column_stack([np.ones(len(X)), X])


def full_gradient(A: Matrix, y: Vector) -> Gradient:
    """Return the function θ ↦ ∇L = 2Aᵀ(Aθ − y)/n. Each call reads all n rows."""
    return lambda theta: 2 / len(y) * (A.T @ (A @ theta - y))


def gram_gradient(gram: Matrix, moment: Vector) -> Gradient:
    """Return θ ↦ ∇L from `gram`, M = AᵀA/n, and `moment`, c = Aᵀy/n. No call reads a row."""
    return lambda theta: 2 * (gram @ theta - moment)


def minibatch_gradient(
    A: Matrix, y: Vector, batch_size: int, rng: "np.random.Generator"
) -> Gradient:
    """Return a function that estimates ∇L from the next batch of rows at each call.

    Each epoch shuffles the rows and deals them into ⌈n / batch_size⌉ batches of even size, since
    a last batch of a row or two would give a wild step. Chapter 10 draws each batch afresh, which
    is easier to reason about; dealing uses every row once an epoch.
    """
    n = len(y)
    waiting: list[Indices] = []  # the batches that this epoch has yet to use

    def gradient(theta: Vector) -> Vector:
        if not waiting:
            batches = np.array_split(rng.permutation(n), math.ceil(n / batch_size))
            waiting.extend(reversed(batches))  # since `pop` takes from the end
        rows = waiting.pop()
        return full_gradient(A[rows], y[rows])(theta)

    return gradient


def step_size_limit(X: ArrayLike) -> float:
    """Return 1/λmax(AᵀA/n), with A = [1 X]. Plain descent converges for any smaller step.

    >>> f"{step_size_limit([100, 200, 300]):.3g}"
    '2.14e-05'
    """
    A = design_matrix(as_matrix(X))
    n, p = A.shape
    # Use the smaller of two matrices that share λmax: if AᵀAv = λv, then AAᵀ(Av) = λ(Av).
    gram = A.T @ A if p <= n else A @ A.T
    return float(n / np.linalg.eigvalsh(gram)[-1])


# The method ends here. The estimator runs `descend` on the engine's `Bowl`, the scaled loss.


@dataclass(eq=False, repr=False)
class GradientDescentRegressor(Regressor):
    """Minimise the mean squared error by gradient descent, from zero.

    `scaling` is `"standard"`, `"minmax"` or `None`, and applies to the features and the target;
    `learning_rate` is the step on that scale, and `"auto"` is chapter 3's best step,
    1/(λmax + λmin), kept 5% clear of the limit and adjusted for momentum or minibatches.

    `max_iter` counts epochs, each one step unless `batch_size` is set. The descent stops when the
    weights' relative error is certain to be below `tol`, or when minibatches stop making progress;
    `tol=0` runs every epoch. Stopping short of `tol` warns, and a step that diverges is an error.
    It runs `descend`; the appendix "Inside the library" says how it judges the iterates.

    Fitted: `coef_` and `intercept_` in the original units, `loss_history_` (the mean squared
    error after each epoch, in the original units too), `learning_rate_`, `n_iter_`, `converged_`.

    >>> model = GradientDescentRegressor().fit([100, 200, 300], [1, 3, 5])
    >>> model.converged_, model.coef_.round(6)
    (True, array([0.02]))
    """

    learning_rate: float | str = "auto"
    max_iter: int = 10_000
    tol: float = 1e-8
    scaling: str | None = "standard"
    momentum: float = 0.0
    batch_size: int | None = None
    random_state: Seed = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Find the weights that fit the rows of `X` to `y`."""
        max_iter = as_count(self.max_iter, "max_iter")
        tol = as_number(self.tol, "tol")
        momentum = as_number(self.momentum, "momentum", below=1)
        scaling = as_choice(self.scaling, "scaling", ["standard", "minmax", None])
        features, target, columns = as_problem(X, y)
        n, d = features.shape
        size = n if self.batch_size is None else as_count(self.batch_size, "batch_size")
        batches = math.ceil(n / size)

        # Scale the columns, and find λmax and λmin of M = AᵀA/n.
        bowl = Bowl(features, target, scaling, columns.epsilon)
        warn_if_dependent(bowl.dependent, columns, "Descent finds those nearest its start.")
        if batches > 1:
            gradient = minibatch_gradient(*bowl.A_and_y, size, as_generator(self.random_state))
        elif bowl.wide:  # more columns than rows, so M would be larger than A
            gradient = full_gradient(*bowl.A_and_y)
        else:
            gradient = gram_gradient(bowl.gram, bowl.moment)
        limit = (1 + momentum) / bowl.lambda_max
        step = self._step(bowl.safe_step(momentum, batches), limit)

        iterates = descend(gradient, np.zeros(d + 1), step, momentum)
        stop = max_iter * batches + 1
        epochs = islice(iterates, 0, stop, batches)  # iterates[0:stop:batches], one for each epoch
        # Stop when ‖∇L‖/(2λmin), which bounds the distance left, is small. Then undo the scaling:
        # multiply each weight by y's unit over its feature's, and move b to suit.
        theta, losses, converged = bowl.follow(epochs, tol, noisy=batches > 1)
        # Noise alone may leave the loss a little above its start, but not at ten times that.
        if batches > 1 and (np.isnan(losses[-1]) or losses[-1] > 10 * losses[0]):
            raise ValueError(
                f"learning_rate={step:g} diverged. Minibatches can diverge far below the limit "
                f'for all the rows, {limit:.3g}. Use a smaller step, or learning_rate="auto".'
            )
        if not converged:
            bowl.warn_unfinished(len(losses) - 1, noisy=batches > 1)
        self._keep(theta, columns)
        self.loss_history_ = losses[1:]
        self.learning_rate_ = step
        self.n_iter_ = len(losses) - 1
        self.converged_ = converged
        return self

    def _step(self, safe: float, limit: float) -> float:
        if isinstance(self.learning_rate, str) and self.learning_rate == "auto":
            return safe
        step = as_number(self.learning_rate, 'learning_rate, if not "auto",', positive=True)
        if step >= limit:
            raise ValueError(
                f"learning_rate={step:g} diverges: the limit for this data is {limit:.3g}. "
                'Use a smaller step, or learning_rate="auto".'
            )
        return step

"""How a wrong answer is explained, by each of the general means."""

import math

import numpy as np
import pytest
from sklearn.metrics import r2_score

import sumsq
from sumsq.practice import calls
from sumsq.practice.registry import chapters, find, graded_of
from sumsq.regression.descent import design_matrix
from tests.practice.answers.chapter01 import ridge_by_centring as ridge
from tests.practice.answers.chapter01 import standardise_to_lists
from tests.practice.notebooks import read, run
from tests.practice.test_exercises import making


def grade(exercise_id, answer):
    return find(exercise_id)[1].grade(answer)


def test_the_commonest_ridge_in_public_code_has_each_slip_named():
    def fit(X, y, alpha):
        A = design_matrix(X)
        return np.linalg.solve(A.T @ A + 2 * len(y) * alpha * np.eye(A.shape[1]), A.T @ y)

    assert grade("ridge", fit).mistake == "penalised-intercept+mean-loss+doubled-penalty"


@pytest.mark.parametrize(
    ("exercise_id", "first", "second"),
    [
        ("r-squared", "uncentred", "unexplained-share"),
        ("gradient-descent", "lost-two", "no-intercept"),
        ("two-steps", "lost-two", "one-step-short"),
        ("ridge-housing", "training-scores", "no-root"),
        ("standard-errors", "divides-by-n", "variances"),
        ("kmeans-plus-plus", "unsquared", "fixed-first"),
    ],
)
def test_two_slips_at_once_are_both_named(exercise_id, first, second):
    result = grade(exercise_id, making(find(exercise_id)[1], first, second))
    assert set(result.mistake.split("+")) == {first, second}


def sorts_in_place(x):
    x = x.copy().sort()
    return x[0]


@pytest.mark.parametrize(
    ("exercise_id", "answer", "mistake", "words"),
    [
        ("r-squared", lambda y, p: np.sum((y - p) ^ 2), "caret", "y - p has shape (3,)"),
        ("best-cut", sorts_in_place, "holds-none", "x is None"),
        ("kmeans-plus-plus", lambda X, k, rng: rng.randint(3), "old-random", "`integers`"),
        ("manhattan", lambda a, b: max(a, b), "truth-of-array", "`np.maximum`"),
        ("ridge", lambda X, y, alpha: X.T @ y[1:], "matrix-shapes", "X.T has shape (1, 4)"),
        ("ridge", lambda X, y, alpha: y + np.ones(9), "broadcast-shapes", "y has shape (4,)"),
        ("ridge", lambda X, y, alpha: np.hstack([X, y]), "joined-shapes", "X has shape (4, 1)"),
        ("ridge", lambda X, y, alpha: np.zeros(3, 2), "separate-arguments", "np.zeros((n, d))"),
        ("ridge", lambda X, y, alpha: X @ np.linalg.lstsq(X, y), "whole-tuple", "length 4"),
        ("ridge", lambda X, y, alpha: y - y.mean, "brackets-for-call", "round brackets"),
        ("ridge", lambda X, y, alpha: X.shape(0), "not-callable", "square brackets"),
        ("ridge", lambda X, y, alpha: y[len(y) / 2], "not-whole", "len(y) / 2 is 2.0"),
        ("ridge", lambda X, y, alpha: y.sum(axis=1), "no-such-axis", "y has shape (4,)"),
        ("ridge", lambda X, y, alpha: y[len(y)], "past-the-end", "len(y) is 4"),
        ("ridge", lambda X, y, alpha: np.inv(X), "no-such-name", "`np.linalg`"),
        ("ridge", lambda X, y, alpha: np.mean([y, y[1:]]), "ragged", "differ in shape"),
        ("ridge", lambda X, y, alpha: np.min(y, y), "second-is-axis", "`np.minimum`"),
        ("ridge", lambda X, y, alpha: y.append(1), "array-for-list", "method of lists"),
        ("ridge", lambda X, y, alpha: math.sqrt(y), "not-one-number", "y has shape (4,)"),
        ("ridge", lambda X, y, alpha: math.log(-alpha), "out-of-domain", "-alpha is -10.0"),
    ],
)
def test_an_exception_is_put_in_the_learners_terms(exercise_id, answer, mistake, words):
    result = grade(exercise_id, answer)
    assert (result.status, result.mistake) == ("error", mistake)
    assert words in result.message


@pytest.mark.parametrize(
    ("change", "mistake", "words"),
    [
        (lambda theta, y: 3 * theta, "constant-ratio", "multiplied by 3"),
        (lambda theta, y: theta + 7, "constant-offset", "shifted by 7"),
        (lambda theta, y: theta + np.random.default_rng().random(), "unsteady", "random"),
        (lambda theta, y: theta[::-1], "reversed", "reverse order"),
        (lambda theta, y: np.r_[y[0], theta[1:]], "wrong-part", "Look again at the intercept"),
    ],
)
def test_a_slip_that_nobody_listed_is_described(change, mistake, words):
    result = grade("ridge", lambda X, y, alpha: change(np.array(ridge(X, y, alpha)), y))
    assert result.mistake in (mistake, "one-line")
    assert words in result.message


def takes_the_median(X, labels, centres):
    moved = centres.astype(float)
    for j in np.unique(labels):
        moved[j] = np.median(X[labels == j], axis=0)
    return moved


def starts_at_zero(x):
    x, least = np.sort(x), 0
    for i in range(1, len(x)):
        least = min(least, i * x[:i].var() + (len(x) - i) * x[i:].var())
    return least


@pytest.mark.parametrize(
    ("exercise_id", "answer", "words"),
    [
        ("update-bug", takes_the_median, "whether `median` is the right function"),
        ("best-cut", starts_at_zero, "`x, least = np.sort(x), 0`"),
        ("r-squared", lambda y, p: 1 - np.sum(y - p**2) / (len(y) * y.var()), "brackets"),
        ("manhattan", lambda a, b: np.abs(a - b).sum() * len(a), "`len(a)` belongs"),
        ("column-bug", lambda X, y, w: np.mean((X[:, 0] - y) ** 2), "never uses its argument `w`"),
        ("manhattan", lambda a, b: np.abs(a + b).min(), "Two small changes"),
        ("cosine", lambda a, b: a @ b / np.sqrt(a @ a + b @ b), "the `+` in `a @ a + b @ b`"),
    ],
)
def test_the_faulty_line_is_found(exercise_id, answer, words):
    result = grade(exercise_id, answer)
    assert result.mistake
    assert words in result.message


def test_a_change_that_cancels_everything_is_not_taken_for_a_listed_slip():
    def variances(X, y, groups):
        B = np.linalg.pinv(design_matrix(X))
        r = y - design_matrix(X) @ B @ y
        return np.diag(B @ (np.outer(r, r) * (groups[:, None] != groups)) @ B.T)

    assert "all pairs of rows" not in grade("grouped-errors", variances).advice


def test_deleting_a_fault_is_not_taken_for_a_listed_slip():
    def fit(X, y, alpha):
        A = design_matrix(X)
        return np.linalg.solve(A.T @ A + np.diag(np.arange(A.shape[1])) * alpha, A.T @ y)

    assert "no-penalty" not in (grade("ridge", fit).mistake or "")


def test_code_that_touches_files_is_never_run_changed(tmp_path):
    folder = str(tmp_path)

    def keeps_a_log(a, b):
        with open(f"{folder}/log{1}", "w") as file:
            file.write("called")
        return np.abs(a * b).sum()

    assert grade("manhattan", keeps_a_log).status == "failed"
    assert [file.name for file in tmp_path.iterdir()] == ["log1"]


def test_changed_code_is_stopped_once_a_list_is_inside_itself():
    def nests():
        path = []
        for _ in range(20):
            path.append(path)
        return len(path)  # an array of it would fill the memory

    assert isinstance(calls.call(nests, {}, lines=1000).error, calls.OutOfTime)


def test_changed_code_is_stopped_once_an_array_grows():
    sizes = []

    def grows(x):
        for _ in range(20):
            sizes.append(x.size)
            x = x[..., None] - np.zeros(2)

    assert isinstance(calls.call(grows, {"x": np.zeros(2)}, lines=1000).error, calls.OutOfTime)
    assert max(sizes) == 1024


@pytest.mark.parametrize(
    ("chapter", "exercise"),
    [(c, e) for c in chapters() for e in graded_of(c) if "planted" in e.mistakes],
    ids=lambda value: getattr(value, "id", None),
)
def test_a_planted_bug_is_told_to_one_who_rewrote_the_stub_and_to_no_other(chapter, exercise):
    cells = read(chapter, "exercises").cells
    [stub] = [cell.source for cell in cells if cell.source.startswith(f"def {exercise.name}(")]
    bug = exercise.mistakes["planted"]
    for code in stub, stub.replace("\n    return ", "\n    print('here')\n    return "):
        result = exercise.grade(run(code, {"np": np})[exercise.name])
        assert (result.status, bug in result.message) == ("unattempted", False)
    rewritten = stub.replace("\n    return ", "\n    result = ") + "\n    return result"
    result = exercise.grade(run(rewritten, {"np": np})[exercise.name])
    assert (result.status, result.mistake, bug in result.message) == ("failed", "planted", True)


def scales_a_copy(train, test):
    scaled = train.copy(), test.copy()
    for rows in scaled:
        rows[:] = (rows - train.mean(axis=0)) / train.std(axis=0)
    return scaled


def moves_a_copy(X, labels, centres):
    moved = centres.copy()
    for j in np.unique(labels):
        moved[j] = X[labels == j].mean(axis=0)
    return moved


def steps_a_copy(A, y, start, eta, beta, steps):
    path = np.array([start] * (steps + 1))
    for t in range(steps):
        ahead = path[t] + beta * (path[t] - path[max(t - 1, 0)])
        path[t + 1] = ahead - 2 * eta * A.T @ (A @ ahead - y) / len(y)
    return path


@pytest.mark.parametrize(
    ("exercise_id", "answer"),
    [("scaling-bug", scales_a_copy), ("update-bug", moves_a_copy), ("look-ahead", steps_a_copy)],
)
def test_an_answer_that_is_right_only_on_floats_fails_and_is_told_why(exercise_id, answer):
    result = grade(exercise_id, answer)
    assert (result.status, result.mistake) == ("failed", "integers")
    assert ".0," not in result.details.partition("\n\n")[0]


def test_an_answer_that_is_right_only_on_mild_input_fails():
    def by_sinh_and_cosh(X, y, theta):
        r = design_matrix(X) @ theta - y
        return design_matrix(X).T @ (np.sinh(r) / np.cosh(r)) / len(y)

    assert "one row is wild" in grade("gentler-loss", by_sinh_and_cosh).message
    assert grade("jump-bug", making(find("jump-bug")[1], "no-signs")).status == "failed"


def test_a_harmless_guard_passes():
    def standardise(train, test):
        return [(rows - train.mean(0)) / (train.std(0) + 1e-8) for rows in (train, test)]

    assert grade("scaling-bug", standardise).status == "passed"
    assert grade("ridge", lambda X, y, alpha: ridge(X, y, alpha + 1e-8)).status == "passed"


def test_eigvals_passes_whether_or_not_numpy_makes_it_complex(monkeypatch):
    def steps_needed(X, learning_rate, shrink):
        A = design_matrix(X)
        low, *_, high = sorted(np.linalg.eigvals(A.T @ A / len(A)).tolist())
        rate = max(1 - 2 * learning_rate * low, 2 * learning_rate * high - 1)
        return np.ceil(np.log(shrink) / np.log(rate)) if rate < 1 else np.inf

    eigvals = np.linalg.eigvals
    monkeypatch.setattr(np.linalg, "eigvals", as_complex := lambda M: eigvals(M) + 0j)
    assert grade("steps-needed", steps_needed).status == "passed"
    assert np.linalg.eigvals is as_complex


def by_our_estimator(X, y, alpha):
    model = sumsq.Ridge(alpha).fit(X, y)
    return [model.intercept_, *model.coef_]


@pytest.mark.parametrize(
    ("exercise_id", "answer"),
    [
        ("r-squared", sumsq.r2_score),
        ("r-squared", lambda y, p: r2_score(y, p)),
        ("ridge", by_our_estimator),
        ("gram-schmidt", lambda A: np.linalg.qr(A)),
    ],
)
def test_a_library_may_not_do_the_work_that_the_task_sets(exercise_id, answer):
    assert grade(exercise_id, answer).mistake == "library-call"


def test_an_argument_that_is_never_read_is_named():
    result = grade("k-fold", lambda X, y, K: np.cos(X.sum() + y.sum()))
    assert (result.mistake, "`K`" in result.advice) == ("unused-argument", True)


def test_a_constant_and_swapped_parts_are_called_what_they_are():
    assert grade("best-momentum", lambda *inputs: 0).mistake == "constant"
    swapped = grade("scaling-bug", lambda *tables: standardise_to_lists(*tables)[::-1])
    assert swapped.mistake == "swapped-parts"


def power_method_by(product):
    def power_method(X, start, steps):
        Z, v = X - X.mean(axis=0), start / np.linalg.norm(start)
        for _ in range(steps):
            v = product(Z, v) / np.linalg.norm(product(Z, v))
        return v, np.sum((Z @ v) ** 2) / np.sum(Z**2)

    return power_method


def by_indicators(x, y, groups):
    A = np.c_[x, groups[:, None] == np.unique(groups)]
    inverse = np.linalg.inv(A.T @ A)
    r = y - A @ (theta := inverse @ A.T @ y)
    return theta[0], np.sqrt(r @ r / (len(A) - len(theta)) * inverse[0, 0])


def test_a_matrix_that_the_task_rules_out_fails():
    assert grade("power-method", power_method_by(lambda Z, v: Z.T @ (Z @ v))).status == "passed"
    assert grade("power-method", power_method_by(lambda Z, v: Z.T @ Z @ v)).mistake == "large-array"
    assert grade("within-slope", by_indicators).mistake == "large-array"


def test_descent_that_stops_early_fails():
    def fit(X, y, learning_rate, epochs):
        A, theta = design_matrix(X), np.zeros(X.shape[1] + 1)
        for _ in range(epochs):
            gradient = 2 * A.T @ (A @ theta - y) / len(y)
            if np.linalg.norm(gradient) < 1e-6:
                break
            theta = theta - learning_rate * gradient
        return theta

    assert "stops early" in grade("gradient-descent", fit).message


def test_an_exception_is_not_taken_for_slips_that_exclude_each_other():
    def fill(X, known, m, rounds):
        filled = np.where(known, X, np.where(known, X, 0).sum(axis=0) / known.sum(axis=0))
        for _ in range(rounds):
            filled[~known] = X
        return filled

    assert grade("fill-gaps", fill).mistake == "mask-shapes"


def test_slips_that_give_the_same_numbers_are_both_offered():
    exercise = find("best-move")[1]
    result = exercise.grade(making(exercise, "same-factor", "never-positive"))
    assert exercise.mistakes["never-positive"] in result.advice


def test_a_loose_tolerance_does_not_make_small_values_match():
    assert grade("rent-percentages", [0.5, 0.5, 0.3]).mistake.count("+") == 1
    assert grade("rent-percentages", [0.31, 0.07, 0.22]).mistake is None


def test_the_entries_of_a_value_are_explained_one_by_one_but_not_by_chance():
    assert grade("line-by-hand", [-0.9, 1 / 1.2]).mistake == "flipped-sign+upside-down"
    result = grade("limit-by-hand", {"limit": 2 / 3, "best": 4 / 7, "rate": 0.6})
    assert "matches `steps['limit']`, `steps['best']`" in result.advice
    assert grade("left-out-by-hand", [-1.48, 1, -3]).mistake == "wrong-part"
    assert grade("momentum-floor", [0.2, 0.27, 1.01]).mistake is None


def test_whole_numbers_are_shown_as_such():
    assert "returned = 3\n" in grade("steps-needed", lambda *inputs: 3.0).details

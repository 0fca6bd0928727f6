import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from sumsq import load_table
from sumsq.datasets import data_path
from sumsq.reports import encoding, make_report
from sumsq.reports.comparison import Comparison, Problem
from sumsq.reports.encoding import Indicators

pytestmark = pytest.mark.filterwarnings("ignore::sumsq.tables.TableWarning")


@pytest.fixture
def shops(rng):
    shop = np.repeat(["a", "b", "c", "r1", "r2", "r3"], [60, 90, 43, 3, 2, 2])
    x = rng.normal(size=200)
    y = x + 5 * (shop == "a") - 3 * (shop == "c") + rng.normal(size=200)
    return pd.DataFrame({"x": x, "shop": shop, "y": y}).sample(frac=1, random_state=0)


def test_the_penguins_weights_and_intervals_are_statsmodels():
    report = make_report(load_table(data_path("penguins.csv"), "bill_depth_mm"))
    frame = pd.read_csv(data_path("penguins.csv")).fillna({"sex": "unknown"})
    peer = smf.ols(
        "bill_depth_mm ~ bill_length_mm + flipper_length_mm + body_mass_g + year + species + island"
        " + C(sex, Treatment('male'))",
        frame,
    ).fit(cov_type="HC3", use_t=True)
    ours = np.c_[report.summary.estimates, report.summary.confidence_intervals()]
    theirs = np.c_[peer.params, peer.conf_int()]
    assert_allclose(ours[ours[:, 0].argsort()], theirs[theirs[:, 0].argsort()], rtol=1e-6)
    assert len(report.y) == 342
    assert "sex: (missing)" in report.names
    assert ours[1 + report.names.index("flipper_length_mm"), 0] == pytest.approx(0.027, abs=5e-4)


def test_smoking_explains_the_insurance_charges(reference_data):
    report = make_report(load_table(reference_data / "csv" / "insurance.csv", "charges"))
    assert report.summary.r_squared == pytest.approx(0.751, abs=1e-3)
    assert float(report.verdict().split("R² of ")[1][:5]) == pytest.approx(0.75, abs=0.03)


def test_the_ames_houses_get_a_report(reference_data):
    report = make_report(load_table(reference_data / "csv" / "ames_iowa.csv", "price"))
    assert float(report.verdict().split("R² of ")[1][:5]) > 0.8
    assert report.summary.robust
    assert "(inf)" not in " ".join(report.cautions())


def test_rare_levels_share_a_column_against_the_commonest(shops, page):
    report = make_report(load_table(shops, "y"))
    assert report.names == ["x", "shop: a", "shop: c", "shop: (3 rare levels)"]
    assert report.X[:, 1:].sum(axis=0).tolist() == [60, 43, 7]
    report.show_features()
    assert "baseline (&quot;shop: b&quot;)" in "".join(page[0])


def test_categories_share_a_limit_and_much_pooling_is_said(rng, monkeypatch):
    monkeypatch.setattr(encoding, "MOST_INDICATORS", 12)
    monkeypatch.setattr(encoding, "LEAST_SHARE", 3)
    frame = pd.DataFrame({"few": rng.choice([*"abc"], 400), "y": rng.normal(size=400)})
    frame["many"] = rng.choice([*"abcdefghijklmnopqrst"], 400)
    report = make_report(load_table(frame, "y"))
    assert (len(report.names), report.names[-1]) == (13, "many: (9 rare levels)")
    assert 'level of "many" too rare' in report.cautions()[0]


@given(st.lists(st.sampled_from("abcdefghijklm"), min_size=1, max_size=150), st.integers(1, 12))
def test_indicators_are_independent_and_a_new_level_is_their_average(labels, most):
    indicators = Indicators("letter", np.array(labels), most)
    A = np.c_[np.ones(len(labels)), indicators.apply(np.array(labels))]
    assert np.linalg.matrix_rank(A) == A.shape[1] <= most + 2
    assert len(indicators.names) == A.shape[1] - 1
    assert_allclose(indicators.apply(np.array(["y", "z"])), [A[:, 1:].mean(axis=0)] * 2)


def test_the_judged_rows_have_no_say_in_which_levels_are_rare(rng):
    codes, y = np.r_[rng.integers(2, size=194), 2, 2, 2, 3, 3, 3], rng.normal(size=200)
    codes[40] = 2  # the first row of the first fold
    changed = codes.copy()
    changed[:40] = changed[41:72] = 2  # level 2 is now common, but not among the fold's fitted rows
    no_numbers = np.empty((200, 0))
    before, after = (
        Comparison(Problem(no_numbers, {"c": c.astype(str)}, y + 3 * (c == 2)), np.arange(200), str)
        for c in (codes, changed)
    )
    for name, errors in before.validated.items():
        assert after.validated[name][0] == errors[0]


def test_a_level_of_one_row_leaves_the_other_intervals_robust(shops):
    shops = shops[shops["shop"] < "r"].reset_index(drop=True)
    shops.loc[0, "shop"] = "lone"
    report = make_report(load_table(shops, "y"))
    peer = sm.OLS(report.y[1:], sm.add_constant(report.X[1:, :3])).fit(cov_type="HC3", use_t=True)
    assert report.names[3] == "shop: lone"
    assert_allclose(report.summary.confidence_intervals(), [*peer.conf_int(), [-np.inf, np.inf]])


def test_a_new_level_is_flagged_and_is_not_the_baseline(shops):
    report = make_report(load_table(shops, "y"))
    new = pd.DataFrame({"shop": ["b", "z", "r1"], "x": [0.0, 0.0, 0.0]})
    results = report.apply(new)
    predicted, low, _, extrapolated = results.columns.values()
    assert predicted[1] == pytest.approx(report.predict(shops.assign(x=0.0)).mean())
    assert predicted[1] - predicted[0] > 0.5
    assert np.isnan(low).tolist() == [False, True, False]
    assert extrapolated[:2].tolist() == ["no", "yes"]
    assert 'never saw "shop: z"' in repr(results)
    with pytest.raises(ValueError, match='new level: "shop: z"'):
        report.predict(new)
    with pytest.raises(ValueError, match="Pass a DataFrame"):
        report.predict([[0.0]])


@pytest.mark.parametrize("labels", ["aaaabbbbcccc", "aaaaaaaaaaab"])
def test_categories_alone_are_enough(rng, labels):
    frame = pd.DataFrame({"kind": list(labels), "y": rng.normal(size=12)})
    report = make_report(load_table(frame, "y"))
    means = frame.groupby("kind")["y"].transform("mean")
    assert_allclose(report.fits["least squares"].predict(report.X), means)


def test_an_hour_predicts_better_as_a_label(rng):
    hour, size = rng.integers(24, size=1000), rng.integers(1, 9, 1000)
    y = size + 2 * np.isin(hour, [8, 9, 17, 18]) + rng.normal(size=1000)
    frame = pd.DataFrame({"hour": hour, "size": size, "y": y})
    (caution,) = make_report(load_table(frame, "y")).cautions()
    assert "categories=['hour']" in caution
    assert make_report(load_table(frame, "y", categories=["hour"])).cautions() == []

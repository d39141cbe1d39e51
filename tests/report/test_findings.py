"""What the report concludes from results whose right reading is known."""

import json
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from support.invented import declare, hits, sample, study

from hawkes_study.digests import digest
from hawkes_study.report.analysis import Analysis
from hawkes_study.report.outline import Outline

PUBLISHED = files("hawkes_study.conf") / "published"
TABLE1 = pd.read_csv(PUBLISHED / "table1.csv", index_col=["row", "set"])
FIGURE4 = pd.read_csv(PUBLISHED / "figure4.csv").query("true_beta == 1600 and n == 5000")[::3]
BFGS, PROFILE = ({"_target_": f"ours.{name}"} for name in ("Bfgs", "Profile"))


def outline(results, **settings):
    return Outline(Analysis(results, **settings))


def answer(results, **settings):
    return " ".join(outline(results, **settings).answer)


def table1(means=1.0, stds=1.0, replications=500):
    """The paper's own means and spreads, times these factors. The errors are of the spread."""
    true, mean, std = (TABLE1.loc[row] for row in ("True", "Mean", "Std."))
    mean, std = (mean * means).to_numpy(), (std * stds).to_numpy()
    axes = {"parameter_set": ["set1", "set2"], "sample_size": [10_000] * 2, "estimator": ["x"] * 2}
    estimates = [sample(*pair, replications) for pair in zip(mean, std, strict=True)]
    return study(estimates, axes, [*"ab"], truth=true.to_dict("records"), errors=std[:, None])


def in_second_set(name, factor):
    factors = pd.DataFrame(1.0, [1, 2], TABLE1.columns)
    factors.loc[2, name] = factor
    return factors


def test_the_papers_own_numbers_reproduce_table1():
    assert "Table 1 is reproduced: all 18 means" in answer(table1())


def test_one_wide_spread_is_named_and_explained():
    found = outline(table1(stds=in_second_set("beta", 2.5)))
    assert "Table 1 is reproduced, except for 1 number" in found.answer[0]
    assert "deviation of beta (set2): 18.93 ± 0.60 here, 7.57 in the paper" in found.answer[1]
    assert "information bound of 18.9" in found.answer[1]
    flags = found.topics[0].section.tables[0].entries.map(lambda entry: entry.endswith("*"))
    assert flags.sum()[lambda counts: counts > 0].to_dict() == {("beta",): 2}


def test_one_wrong_mean_is_named():
    assert "The exception is the mean of xi (set2)" in answer(table1(in_second_set("xi", 1.1)))


def test_small_gaps_are_no_exception_but_are_owned_up_to():
    findings = outline(table1(in_second_set("xi", 1.02))).topics[0].section.findings
    assert "Table 1 is reproduced: " in findings[0]
    assert "In 1 of Table 1's 36 numbers, the gap is small but beyond" in findings[1]


def test_table1_can_fail_or_be_out_of_reach():
    assert "Table 1 is not reproduced" in answer(table1(stds=2.0))
    assert "Table 1 cannot be judged from 8 fits" in answer(table1(replications=8))


def figure4(shift):
    """BFGS succeeds as often as in the paper, plus `shift`, and stops short. profile is exact."""
    truth = dict.fromkeys(TABLE1.columns, 400) | {"mu": 0.1, "eta": 0.1, "beta": 1600, "xi": 160}
    rates = [*np.clip(FIGURE4["success_rate"] + shift, 0, 1), *[1] * len(FIGURE4)]
    factors = np.array([np.where(hits(round(500 * rate), 500), 1, 2) for rate in rates])
    cells = [(name, beta0) for name in ("bfgs", "profile") for beta0 in FIGURE4["beta0"]]
    specs = [
        {
            "start": {"_target_": "ours.Paper", "beta0": beta0},
            "estimator": {"bfgs": BFGS, "profile": PROFILE}[name],
        }
        for name, beta0 in cells
    ]
    axes = pd.DataFrame(cells, columns=["estimator", "beta0"]).assign(
        start="paper", sample_size=5000
    )
    heights = np.where(axes[["estimator"]] == "bfgs", -1.0 * hits(415, 500), 0)
    estimates = factors[..., None] * list(truth.values())
    fits = {"log_likelihood": heights, "max_log_likelihood": 0.0}
    return study(estimates, axes.to_dict("list"), truth=truth, specs=specs, **fits)


@pytest.mark.parametrize(
    ("shift", "verdict"),
    [
        (0, "Figure 4 is reproduced within Monte Carlo error: over 8 points"),
        (np.eye(8)[4] * 0.2, "Figure 4 is reproduced closely, but not exactly"),
        (-0.2, "Figure 4 is not reproduced"),
    ],
)
def test_the_verdict_on_figure4(shift, verdict):
    assert verdict in answer(figure4(shift))


def test_the_papers_rates_belong_to_its_optimiser_and_threshold():
    table = Analysis(figure4(0)).convergence
    assert table["published_success_rate"].notna().equals(table["estimator"] == "bfgs")
    assert "Figure 4" not in answer(figure4(0), success_threshold=0.5)


def test_each_estimator_is_judged_apart_and_without_a_start_that_it_ignores():
    found = outline(figure4(0))
    text = " ".join(found.answer)
    assert "Recommended: profile, which beats BFGS beyond Monte Carlo error." in text
    assert "of fits (83.0 ± 1.7 percentage points above BFGS)" in text
    assert "stops short of the maximum, is 83.0% ± 1.7% with BFGS." in text
    assert found.analysis.strategies["start"].tolist() == ["paper", ""]


@pytest.mark.parametrize(
    ("misses", "seconds", "verdict"),
    [
        (5, 2.0, "Recommended: x, which ties with y but is faster."),
        (6, 0.5, "Recommended: x, which beats y beyond Monte Carlo error."),
        (5, 0.5, "No way of fitting wins: x ties with y."),
        (0, 1.0, "No way of fitting wins: x ties with y."),
    ],
)
def test_estimators_tie_unless_the_sign_test_parts_them(misses, seconds, verdict):
    fits = {"max_log_likelihood": 0.0, "seconds": [[1.0], [seconds]]}
    heights = [np.zeros(100), -1.0 * hits(misses, 100)]
    results = study(np.ones((2, 100)), {"estimator": [*"xy"]}, log_likelihood=heights, **fits)
    assert verdict in answer(results)


def rival_models(wins, truth=None):
    """The true model, and one that fits better on so many of 200 paths. Each estimates theta."""
    rival, truth = {"_target_": "mine.Rival"}, truth or {"theta": 1}
    specs = [{"truth": truth}, {"truth": truth, "fit_model": rival}]
    heights = [np.zeros(200), np.where(hits(wins, 200), 1.0, -1.0)]
    axes = {"fit_model": ["simulated", "rival"], "estimator": ["x"] * 2}
    estimates = [sample(1, 0.1, 200), sample(1.5, 0.1, 200)]
    trues = [{"theta": 1}, {"theta": np.nan}]
    results = study(estimates, axes, truth=trues, specs=specs, log_likelihood=heights)
    model = {"parameters": ["theta"], "quantities": [], "event_types": 1}
    declare(results, models={digest(spec): model for spec in (rival, {"_target_": "mine.Model"})})
    return results


@pytest.mark.parametrize(
    ("wins", "verdict"),
    [
        (
            107,
            "a tie between the rival model and the true simulated model. Of 200 paths, they win "
            "107 to 93",
        ),
        (114, "BIC gives a tie"),
        (
            115,
            "chooses the rival model on 57.5% ± 3.5% of 200 paths. It chooses the true simulated "
            "model on 42.5%",
        ),
        (20, "BIC chooses the true simulated model on 90.0% ± 2.1% of 200 paths."),
    ],
)
def test_models_tie_unless_the_sign_test_parts_them(wins, verdict):
    assert verdict in answer(rival_models(wins))


def test_a_wrong_model_stands_beside_the_scales_that_it_blends():
    text = answer(rival_models(0, truth={"theta_1": 40, "theta_2": 0.5}))
    assert "puts theta at 1.5000 ± 0.0071 on average" in text
    assert "where the paths have theta_1 = 40 and theta_2 = 0.5." in text


def test_a_quantity_that_both_models_define_has_a_bias():
    results = rival_models(0)
    results["true"][:] = 1
    assert "its true value is 1: a bias of 50.0% ± 0.7%." in answer(results)


def test_the_residual_test_is_quoted_only_where_it_can_reject():
    def rejected_always(replications):
        results = rival_models(0).isel(replication=slice(replications))
        results["residual_p_value"] = results["seconds"] / (replications + 1)
        return answer(results)

    assert "the rival model on 100.0% ± 4.0% of paths" in rejected_always(30)
    assert "residual" not in rejected_always(18)


def with_tests(**rejections):
    """By method: of 400 paths, those that reject where theta = 0 holds, and where it does not."""
    specs = [{"holds": {"t": holds}} for holds in (True, False)]
    axes, truth = {"theta": [0, 1], "estimator": ["x"] * 2}, [{"theta": 0}, {"theta": 1}]
    results = study(np.ones((2, 400)), axes, [*"ab"], truth=truth, specs=specs)
    for method, counts in rejections.items():
        p_values = [np.where(hits(count, 400), 0.01, 0.5) for count in counts]
        results[method] = (results["status"].dims, p_values)
        results[f"status.{method}"] = results["status"]
    about = {"kind": "test", "test": "t", "hypothesis": "theta = 0"}
    declare(results, about={method: about | {"method": method} for method in rejections})
    return results


def test_a_test_that_rejects_too_often_wins_nothing_by_its_power():
    found = outline(with_tests(wald=(60, 390), lr=(22, 300), robust=(8, 297), bootstrap=(20, 250)))
    size, power = found.answer
    assert "likelihood ratio and bootstrap hold the 5% level (5.0% to 5.5% ± 1.1%)" in size
    assert "Wald rejects more than 5% (15.0% ± 1.8%); robust Wald rejects less than 5%" in size
    assert "likelihood ratio has a power of 75.0% ± 2.2%" in power
    # They differ on 50 of 400 paths, and sqrt(0.125 * 0.875 / 400) is 1.7%.
    assert power.endswith(
        "It beats bootstrap by 12.5 ± 1.7 percentage points, and ties with robust Wald."
    )
    # A size of 15% has an error of 0.5% on 0.15 * 0.85 / 0.005**2 paths.
    assert found.needs[0][::3] == ("sizes of tests", 5100)


def test_a_pooled_size_says_so():
    results = with_tests(wald=(16, 24))
    results["spec"].values[1] = results["spec"].values[0]  # so the hypothesis holds in both
    assert "(5.0% ± 0.8%, pooled over 2 scenarios)" in answer(results)


def test_a_recommendation_gives_the_gap_to_the_closest_rival():
    heights = [-1.0 * hits(misses, 100) for misses in (50, 0, 10)]
    fits = {"log_likelihood": heights, "max_log_likelihood": 0.0}
    results = study(np.ones((3, 100)), {"estimator": [*"xyz"]}, **fits)
    assert "of fits (10.0 ± 3.0 percentage points above z)" in answer(results)


def test_the_introduction_names_every_option_of_the_model():
    options = {"extension": "I", "scales": 2, "bins": 2, "paths": 2}
    plain = {"_target_": "hawkes_study.BidAskHawkes"}
    results = study(np.ones((1, 30)), {"estimator": ["x"]}, specs=[{"model": plain | options}])
    (run,) = json.loads(results.attrs["provenance"])
    run["config"]["models"] = {"bid_ask": plain}
    results.attrs["provenance"] = json.dumps([run])
    assert "(extension = I, scales = 2, bins = 2, paths = 2)" in outline(results).introduction


def cells_of(estimates, errors=0.1):
    count = len(estimates)
    axes = {"parameter_set": [f"s{i}" for i in range(count)], "estimator": ["x"] * count}
    return study(estimates, axes, list(map(str, range(count))), errors=errors)


def test_a_bias_is_reported_where_it_is_clear_alone_or_on_average():
    unbiased, slight, clear = (sample(mean, 0.1, 100) for mean in (1, 1.015, 1.05))
    assert "No bias is beyond" in answer(cells_of([unbiased, slight]))
    assert "in 1 of 2 cases. It is 5.0% ± 1.0% of the true" in answer(cells_of([unbiased, clear]))
    assert "but their average does: 1.5% ± 0.3%" in answer(cells_of([slight] * 9))


def test_undercoverage_is_reported_where_it_is_clear_alone_or_overall():
    right, slight, clear = (1 + hits(misses, 100) for misses in (5, 9, 20))
    assert "which is 95% within Monte Carlo error" in answer(cells_of([right, slight]))
    assert "error: theta (s1) at 80.0% ± 4.0%" in answer(cells_of([right, clear]))
    assert "which is under 95% beyond" in answer(cells_of([slight] * 9))


@pytest.mark.parametrize(("power", "verdict"), [(0.5, "which agrees"), (0.25, "1 differs beyond")])
def test_the_rate_of_convergence_is_judged(power, verdict):
    sizes = [100, 400, 1600]
    estimates = [sample(1, 1.5 / size**power, 200) for size in sizes]
    text = answer(study(estimates, {"sample_size": sizes, "estimator": ["x"] * 3}, [*"abc"]))
    assert verdict in text
    assert ("All are under 10% from n = 400." in text) == (power == 0.5)


def test_the_coarsest_harmless_clock_is_named():
    steps = [0, 0.001, 0.01]
    estimates = [sample(mean, 0.1, 100) for mean in (1, 0.96, 0.8)]
    specs = [{"resolution": step} for step in steps]
    text = answer(study(estimates, {"resolution": steps, "estimator": ["x"] * 3}, specs=specs))
    assert "No bias clearly exceeds 5% with a clock of 1 ms. With a clock of 10 ms, 1 " in text


def test_a_study_of_accuracy_says_nothing_of_optimisers(tmp_path):
    found = outline(cells_of([sample(1, 0.1, 100)] * 2))
    sections = [found.page(tmp_path).answer, *found.page(tmp_path).sections]
    assert "succe" not in " ".join(section.text for section in sections).lower()
    assert [picture.name for picture in found.pictures] == ["errors"]
    assert "Relative biases are good to ± 1.0%; ± 0.5% takes about 400" in found.summary()


@pytest.mark.parametrize(("failed", "alerts"), [(1, 0), (20, 1)])
def test_only_many_failures_raise_an_alert(failed, alerts, tmp_path):
    results = study([sample(1, 0.1, 100)], {"estimator": ["x"]}, status=1 + hits(failed, 100))
    assert len(outline(results).page(tmp_path).alerts) == alerts
    assert f"{failed} of 100 replications failed" in outline(results).summary()


def test_a_summary_with_much_to_say_fits_a_screen(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    results = with_tests(wald=(60, 390), lr=(22, 300), robust=(8, 297))
    about = json.loads(results.attrs["study"])["about"]
    for number in range(8):
        for method in ("wald", "lr"):
            results[f"{method}{number}"] = results[method]
            results[f"status.{method}{number}"] = results["status"]
            about[f"{method}{number}"] = about[method] | {
                "test": f"t{number}",
                "hypothesis": f"x{number} = 0",
            }
    declare(results, about=about)
    found = outline(results)
    lines = found.summary().splitlines()
    assert len(found.answer) < len(found.topics[0].section.findings)
    assert (len(lines) <= 22, max(map(len, lines)) <= 80) == (True, True)

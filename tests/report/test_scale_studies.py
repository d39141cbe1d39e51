"""The reports of small runs of the two shipped studies of time scales."""

import pytest

import hawkes_study as hs


def test_wrong_scales_says_how_far_beta_and_the_branching_ratio_mislead(tmp_path, cluster, report):
    settings = {"replications": 8, "output": tmp_path}
    results = hs.run_study("wrong_scales", settings, client=cluster.client)
    text = " ".join(hs.write_report(results, tmp_path).split())
    assert "In all 3 comparisons, BIC chooses the true model" in text
    assert "For three_scales, the bid-ask model puts branching_ratio at" in text
    assert "For three_scales, the bid-ask model puts beta at" in text


def test_two_scales_gives_the_bias_and_a_curve_for_each_set(tmp_path, cluster, report):
    settings = {"replications": 8, "grid.sample_size": [2000, 4000], "output": tmp_path}
    results = hs.run_study("two_scales", settings, client=cluster.client)
    assert "bias is beyond Monte Carlo error" in hs.write_report(results, tmp_path)
    figure = hs.plot_intervals(results)
    assert {"close, Wald", "far_apart, robust Wald"} < {
        t.get_text() for t in figure.legends[0].texts
    }
    assert figure.axes[0].lines[0].get_xdata() == pytest.approx([2000, 4000])

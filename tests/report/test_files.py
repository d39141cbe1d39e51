"""The files of a result folder, and the Dataset that users select from."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from support.invented import sample, study

import hawkes_study as hs
from hawkes_study.cli import main
from hawkes_study.outputs import OutputFolder
from hawkes_study.report.typeset import mathtext

ODD_NAME = "=1+1 <b>&$x_{[ \\beta 50% #~^ é 価格 \\"


def relabelled(results, **axes):
    plain = results.drop_indexes(list(results.xindexes.get_all_coords("beta")))
    return plain.assign_coords({name: ("cell", values) for name, values in axes.items()})


def test_cells_are_selected_by_any_axes(results):
    chosen = results.sel(beta=400, sample_size=500, estimator="bfgs")
    assert chosen["beta0"].values.tolist() == [20, 900]
    xr.testing.assert_equal(chosen, results.sel(cell=chosen["cell"].values))
    assert chosen["estimate"].sel(beta0=900, parameter="mu").shape == (1, 12)
    assert results.sel(beta0=slice(100, None), estimator=["bfgs", "profile"]).sizes["cell"] == 4
    assert results["seconds"].groupby("estimator").mean(...).size == 2
    assert len(results["status"].where(results["beta0"] == 20, drop=True).to_dataframe()) == 48
    assert results.rename(cell="row", beta0="guess").sel(guess=20).sizes["row"] == 4
    with pytest.raises(KeyError, match=r"no cell has sample_size = 7.*\[300, 500\]"):
        results.sel(sample_size=7)


def test_selection_passes_over_cells_where_an_axis_does_not_apply(results):
    index = type(results.xindexes["beta"])
    gaps = relabelled(results, beta0=[np.nan, 20] * 4, start=["", "paper"] * 4)
    gaps = gaps.set_xindex(["beta0", "start"], index)
    assert gaps.sel(beta0=20, start="paper")["cell"].values.tolist() == [1, 3, 5, 7]
    assert gaps.sel(beta0=None, start=None)["cell"].values.tolist() == [0, 2, 4, 6]


@pytest.mark.slow
def test_the_command_changes_the_threshold_without_refitting(small_study, results, tmp_path):
    assert main(["report", str(small_study), "--threshold", "0.5", "-o", str(tmp_path)]) == 0
    errors = np.sqrt(((results["estimate"] / results["true"] - 1) ** 2).mean("parameter"))
    expected = ((errors < 0.5) & (results["status"] == 1)).sum("replication").values.tolist()
    before, after = (pd.read_csv(f / "convergence.csv") for f in (small_study, tmp_path))
    assert after["successes"].tolist() == expected != before["successes"].tolist()


def test_the_command_refuses_bad_input(small_study, tmp_path, capsys):
    assert main(["report", str(small_study), "--confidence", "95"]) == 2
    assert main(["report", str(tmp_path)]) == 2
    assert re.search("confidence must be at most.*\n.*holds no study", capsys.readouterr().err)


def test_the_command_refuses_a_store_with_a_missing_chunk(small_study, tmp_path, capsys):
    shutil.copytree(small_study, tmp_path, dirs_exist_ok=True)
    (tmp_path / "estimates.zarr/estimate/c/0/0/0").unlink()
    assert main(["report", str(tmp_path)]) == 2
    assert "is missing: run the study again" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize("done", [0, 5])
def test_an_unfinished_study_reports_true_counts(results, done, tmp_path):
    results["status"] = results["status"].where(results["replication"] < done, 0)
    OutputFolder(tmp_path).write("rmse.png", b"of an earlier report")
    assert f"unfinished: {8 * done} of 96" in hs.write_report(results, tmp_path)
    table = pd.read_csv(tmp_path / "convergence.csv")
    assert (set(table["replications"]), set(table["pending"])) == ({done}, {12 - done})
    assert pd.read_csv(tmp_path / "table.csv")["n"].max() == done
    assert not (tmp_path / "rmse.png").exists()


@pytest.fixture(scope="module")
def odd_report(small_study, tmp_path_factory):
    """Two of the stored cells, with a name that means something in every format."""
    folder = tmp_path_factory.mktemp("odd")
    chosen = hs.open_results(small_study).isel(cell=[0, 1])
    axes = {"start": [ODD_NAME, "[truth]"], "uses_truth": ["no", "yes"]}
    hs.write_report(relabelled(chosen, parameter_set=[ODD_NAME] * 2, **axes), folder)
    return folder


@pytest.mark.slow
def test_users_text_stays_text(odd_report):
    assert set(pd.read_csv(odd_report / "table.csv")["parameter_set"]) == {f"'{ODD_NAME}"}
    page = (odd_report / "report.html").read_text(encoding="utf-8")
    assert "1+1 &lt;b&gt;&amp;$x" in page
    assert "1+1 <b>" not in page


@pytest.mark.slow
def test_outputs_mark_the_truth_and_say_which_cells_they_cover(odd_report):
    for name in ("table.md", "table.tex", "report.html"):
        text = (odd_report / name).read_text(encoding="utf-8")
        assert "This covers 2 cells (0-1)" in text
        assert re.search(r"truth\S*(†|\\dag)", text)
        assert not re.search(r"uses\\?_truth =", text)


@pytest.mark.slow
@pytest.mark.parametrize("source", ["table.tex", "paper.tex"])
def test_the_table_compiles_alone_and_in_a_paper(odd_report, source, pdflatex):
    (odd_report / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}"
        r"\begin{document}\input{table}\typeout{the paper goes on}\end{document}"
    )
    assert ("the paper goes on" in pdflatex(odd_report / source)) == (source == "paper.tex")


@given(st.lists(st.sampled_from([*"$\\{}_^% ", "beta", "alpha_s1", "n = "])).map("".join))
def test_any_label_can_be_drawn(text):
    label = Figure().text(0, 0, mathtext(f"x{text}"))
    assert label.get_window_extent().width > 0


def test_the_curves_are_the_success_rates(small_study, results):
    (panel,) = hs.plot_convergence(results).axes
    table = pd.read_csv(small_study / "convergence.csv")
    drawn = np.concatenate([line.get_xydata() for line in panel.lines if line.get_ls() != "None"])
    assert drawn == pytest.approx(table[["beta0", "success_rate"]].to_numpy())


def test_the_coverage_figure_names_every_estimator(results):
    (legend,) = hs.plot_coverage(results.sel(sample_size=500)).legends
    assert [text.get_text().split(",")[0] for text in legend.texts] == ["BFGS", "BFGS", "profile"]


def test_forty_parameters_are_drawn_on_several_rows():
    truth = {f"beta_{k}": k for k in range(1, 41)}
    results = study([sample(np.arange(1, 41), 0.1, 10)], {"estimator": ["x"]}, truth=truth)
    assert [len(panel.get_xticks()) for panel in hs.plot_errors(results).axes] == [14, 14, 12]


@pytest.mark.slow
def test_misspecified_models_are_judged_by_their_criteria(tmp_path):
    grid = ["grid.fit_model=[bid_ask,classical,symmetric]", "grid.parameter_set=[set1]"]
    small = ["replications=6", "grid.sample_size=[400]", "cluster.workers=1", f"output={tmp_path}"]
    results = hs.run_study("table1", grid + small)
    table, rates, selection = (
        pd.read_csv(tmp_path / f"{name}.csv") for name in ("table", "convergence", "selection")
    )
    assert table.groupby("cell").size().tolist() == [10, 22, 5]  # with the branching ratio
    assert table.groupby("cell")["bias"].count().tolist() == [10, 1, 1]
    assert rates["success_rate"].notna().tolist() == [True, False, False]
    bic = np.log(400) * np.array([[9], [21], [4]]) - 2 * results["log_likelihood"].values
    assert selection["bic"].values == pytest.approx(bic.mean(axis=1))
    wins = (bic[0] < bic[1]).mean()
    assert selection["bic_win_rate"].values == pytest.approx([wins, 1 - wins, np.nan], nan_ok=True)
    assert selection["bic_excess"][:2].values == pytest.approx((bic[:2] - bic[0]).mean(axis=1))
    rejected = (results["residual_p_value"] <= 0.05).mean("replication").values
    assert selection["rejection_rate"].values == pytest.approx(rejected)

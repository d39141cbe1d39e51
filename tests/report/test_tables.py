"""`hawkes-study table` and `export`, against the stored estimates."""

import csv
import io
import re
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.invented import sample, study

import hawkes_study as hs
from hawkes_study.cli import main
from hawkes_study.report.csv_files import as_csv

ODD = "=1+1 <b>&$x_{[ \\input 50% #~^ | é 価格 \\"
LAYOUT = ["--rows", "sample_size", "--columns", "estimator", "--parameters", "beta"]


def two_sets(names=("set1", "set2"), count=2):
    truths = [{f"beta_{k}": size * k for k in range(1, count + 1)} for size in (1, 10)]
    estimates = [sample(np.array([*truth.values()]) + 0.5, 0.25, 20) for truth in truths]
    return study(
        estimates, {"parameter_set": list(names), "estimator": ["x"] * 2}, [*"ab"], truth=truths
    )


def test_the_default_is_the_papers_layout():
    assert hs.make_table(two_sets()).to_markdown().splitlines() == [
        "| set |  | beta_1 | beta_2 |",
        "| --- | --- | --: | --: |",
        "| set1 | True | 1.000 | 2.000 |",
        "| set1 | Mean | 1.500 | 2.500 |",
        "| set1 | Std. | 0.250 | 0.250 |",
        "| set2 | True | 10.00 | 20.00 |",
        "| set2 | Mean | 10.50 | 20.50 |",
        "| set2 | Std. | 0.250 | 0.250 |",
    ]


def test_many_parameters_go_down_the_page():
    assert hs.make_table(two_sets(count=40)).numbers.shape == (80, 3)


def test_digits_and_errors():
    table = hs.make_table(two_sets(), "parameter", "parameter_set", "bias", digits=2, mcse=True)
    assert "| beta_1 | 0.50 (0.06) | 0.50 (0.06) |" in table.to_markdown()
    assert table.to_csv().splitlines()[:2] == [
        "parameter,set1 bias,set1 bias_mcse,set2 bias,set2 bias_mcse",
        "beta_1,0.5,0.06,0.5,0.06",
    ]


def test_the_chosen_layout_holds_each_cells_own_numbers(small_study, results, capsys):
    assert (
        main(["table", str(small_study), *LAYOUT, "--measures", "bias,rmse", "--format", "csv"])
        == 0
    )
    table = pd.read_csv(io.StringIO(capsys.readouterr().out), index_col=["beta0", "sample_size"])
    assert list(table) == ["bfgs bias", "bfgs rmse", "profile bias", "profile rmse"]
    assert len(table) == 4  # beta0 varies, and is not averaged over
    for (beta0, size), row in table.iterrows():
        cell = results.sel(beta0=beta0, sample_size=size, estimator="bfgs")
        errors = cell["estimate"].sel(parameter="beta").values[cell["status"] == 1] - 400
        assert row.iloc[:2].tolist() == pytest.approx([errors.mean(), np.sqrt(np.mean(errors**2))])


def test_each_line_of_a_deep_header_names_its_own_axis(results):
    table = hs.make_table(results, "beta0", "sample_size,estimator", "bias,rmse", "mu").to_latex()
    spans = re.findall(r"multicolumn\{(\d)\}\{c\}\{(.*?)\}", table)
    assert spans == [("4", "$n$ = 300"), ("4", "$n$ = 500"), *[("2", "BFGS"), ("2", "profile")] * 2]
    assert "Parameter: $\\mu$." in table


def test_measures_of_fits_and_of_estimates_mix(results):
    chosen = results.sel(estimator="profile", beta0=20)
    table = hs.make_table(chosen, "sample_size", "measure", "bias,success_rate", "mu").numbers
    assert (
        table["success_rate"].values.ravel().tolist()
        == hs.convergence_table(chosen)["success_rate"].tolist()
    )


def test_an_axis_may_be_named_like_a_measure_or_a_dimension():
    results = study(
        [[1, 3], [5, 7]], {"mean": [8.0, 9.0], "measure": [*"ab"], "estimator": [*"xx"]}
    )
    table = hs.make_table(results, "mean", "grid.measure", "mean").numbers
    np.testing.assert_equal(table.values, [[2, np.nan], [np.nan, 6]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rows": "set"}, "unknown axis 'set'.*parameter_set"),
        ({"measures": "rsme"}, "unknown measure 'rsme'. Did you mean 'rmse'"),
        ({"parameters": "beta"}, "unknown parameter 'beta'"),
        ({"rows": "estimator", "columns": "estimator"}, "both the rows and the columns"),
        ({"measures": "failed,seconds", "columns": "method"}, "has failed, seconds by method"),
        ({"digits": -1}, "digits must be at least 0"),
        ({"label": "a}b"}, "a label may hold only"),
    ],
)
def test_a_bad_choice_is_named(options, message):
    with pytest.raises(hs.InputError, match=message):
        hs.make_table(two_sets(), **options)


def test_the_commands_refuse_bad_input(small_study, tmp_path, capsys):
    assert main(["table", str(small_study), "--where", "beta0=7"]) == 2
    assert main(["export", str(small_study), str(tmp_path / "estimates.xlsx")]) == 2
    errors = capsys.readouterr().err
    assert "--where beta0=7: no cell has beta0" in errors
    assert "unknown file ending '.xlsx'" in errors
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_latex_compiles_in_a_paper_with_booktabs_alone(tmp_path, pdflatex):
    odd = two_sets([ODD, "[b]"])
    hs.make_table(odd, caption=ODD, label="tab:odd_1").save(tmp_path / "a.tex")
    hs.make_table(odd, "parameter", "parameter_set", "bias,coverage", mcse=True).save(
        tmp_path / "b.tex"
    )
    hs.make_table(two_sets(count=40), caption="Several pages").save(tmp_path / "c.tex")
    (paper := tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}"
        r"\begin{document}\input{a}\input{b}\input{c}\end{document}"
    )
    assert "Float too large" not in pdflatex(paper)
    assert r"\newlabel{tab:odd_1}{{1}" in (tmp_path / "paper.aux").read_text()
    assert r"\cmidrule(lr){2-3}\cmidrule(lr){4-5}" in (tmp_path / "b.tex").read_text()


def test_users_text_stays_text_in_markdown_and_csv():
    table = hs.make_table(two_sets([ODD, "b"]), caption="*a*")
    assert table.to_markdown().startswith(r"**\*a\***")
    assert r"\<b\>\&\$x\_{\[ \\input 50% #\~^ \| é" in table.to_markdown()
    assert pd.read_csv(io.StringIO(table.to_csv()))["parameter_set"][0] == f"'{ODD}"


@given(st.lists(st.tuples(st.floats(), st.text("a,\"\n' 価", min_size=1)), min_size=1))
def test_csv_reads_back(rows):
    table = pd.DataFrame(rows, columns=["x", 'a "name", too'])
    for rounded, tolerance in [(False, 0), (True, 1e-11)]:
        header, *lines = csv.reader(io.StringIO(as_csv(table, rounded).decode()))
        assert (header, [text for _, text in lines]) == (list(table), [text for _, text in rows])
        np.testing.assert_allclose([float(x or "nan") for x, _ in lines], table["x"], tolerance)


def test_each_estimate_has_a_row_with_its_axes(results):
    table = hs.estimates_table(results)
    assert len(table) == 8 * 12 * 9
    row = table.query(
        "sample_size == 500 and beta0 == 900 and estimator == 'profile' and replication == 7"
    )
    stored = results.sel(sample_size=500, beta0=900, estimator="profile").sel(replication=7)
    for name in ("estimate", "std_error", "true"):
        np.testing.assert_equal(row[name].values, stored[name].values[0])
    means = hs.estimates_table(results, derived=True).groupby(["cell", "parameter"], sort=False)
    assert means["estimate"].mean().values == pytest.approx(hs.accuracy_table(results)["mean"])


def test_a_failed_fit_keeps_its_row_but_gives_no_estimate():
    table = hs.estimates_table(study([[1, 2, 3, 4]], {"estimator": ["x"]}, status=[1, 2, 4, 0]))
    assert table["status"].tolist() == ["converged", "not_converged", "error"]
    np.testing.assert_equal(
        table[["estimate", "stopped_at"]].values, [[1, np.nan], [np.nan, 2], [np.nan] * 2]
    )


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("e.csv", partial(pd.read_csv, engine="pyarrow")),
        ("e.parquet", pd.read_parquet),
        ("e.dta", pd.read_stata),
    ],
)
def test_an_export_reads_back_exactly(small_study, results, tmp_path, name, read):
    assert main(["export", str(small_study), str(tmp_path / name), "--where", "beta0=20"]) == 0
    expected = hs.estimates_table(results.sel(beta0=20))
    pd.testing.assert_frame_equal(
        read(tmp_path / name), expected, check_dtype=False, check_exact=True
    )


@pytest.mark.parametrize("command", [["table", "--output"], ["export"]])
def test_only_our_own_unedited_file_is_replaced(small_study, tmp_path, command, capsys):
    def write(beta0):
        line = [command[0], str(small_study), *command[1:], str(file), "--where", f"beta0={beta0}"]
        assert main(line) == 0
        return file.read_text()

    file = tmp_path / "mine.csv"
    assert write(20) != write(900)
    file.write_text("edited")
    assert write(20) == "edited"
    assert capsys.readouterr().out.endswith("mine.new.csv\n")


def test_power_says_what_is_tested():
    for measures in ("power", "power,bias"):
        assert "Power to reject parameter = 0" in str(hs.make_table(two_sets(), measures=measures))


@pytest.mark.parametrize(
    ("measure", "lacking"),
    [("rejection_rate", "tests"), ("mean_length", "intervals"), ("aic_win_rate", "rival models")],
)
def test_a_measure_says_what_the_study_lacks(measure, lacking):
    with pytest.raises(hs.InputError, match=f"these results have no {lacking}"):
        hs.make_table(two_sets(), measures=measure)

import os
import pickle
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.cases import SET1

import hawkes_study as hs
from hawkes_study.calibration.jumps import jump_table
from hawkes_study.calibration.settings import Settings
from hawkes_study.calibration.work import Job, run_job
from hawkes_study.cli import main
from hawkes_study.config.plan import load_plan
from hawkes_study.models.jumps import count_jumps
from hawkes_study.quotes.sources import sources_of

MODEL = hs.BidAskHawkes()
TEN = 36_000


@pytest.fixture
def data():
    if not (folder := os.environ.get("HAWKES_STUDY_DATA")):
        pytest.skip("set HAWKES_STUDY_DATA to a folder with the LOBSTER and TAQ samples")
    return Path(folder)


def quotes(params=SET1, size=2000, seed=0, model=MODEL):
    frame = model.simulate(params, size, seed).to_quotes()
    return frame.assign(time=frame["time"] + TEN)


@pytest.mark.parametrize("tick", [1e-5, 0.001, 1 / 32, 0.05, 0.25, 5])
def test_the_tick_is_found(tick):
    model = hs.BidAskHawkes(tick=tick, bid=16_000 * tick, ask=16_001 * tick, level_scale=1e4 * tick)
    frame = quotes(model=model).astype({"bid": np.float32})
    assert hs.calibrate(frame).estimates[["tick", "events"]].to_numpy().tolist() == [[tick, 2000]]


def test_a_doubtful_tick_must_be_given():
    frame = quotes()
    frame.loc[::40, "bid"] -= 0.003
    with pytest.raises(hs.InputError, match=r"give --tick 0\.01 to drop the others"):
        hs.calibrate(frame)
    assert hs.calibrate(frame, tick=0.01).preparation["off_tick"].item() == 51


def test_a_price_that_stays_near_a_round_number_is_on_the_cent():
    assert hs.calibrate(quotes(size=100)).days[0].path.tick == 0.01


def test_jump_sizes_are_freed_of_the_cap():
    truth = [0.4, 0.3, 0.2, 0.1]
    table = jump_table([count_jumps(hs.BidAskHawkes(jumps=truth).simulate(SET1, 100_000, seed=0))])
    for name, rows in table.groupby("type"):
        assert rows["probability"].tolist() == pytest.approx(truth, abs=0.015)
        assert (rows["share"].iloc[0] > 0.43) == (name in ("ask_down", "bid_up"))


@pytest.mark.slow
def test_the_whole_loop(tmp_path, monkeypatch, capsys, blank_figures):
    def run(*arguments):
        assert main(arguments) == 0
        return shlex.split(capsys.readouterr().out.splitlines()[-1])[1:]

    monkeypatch.chdir(tmp_path)
    folder = Path("-it's ${a} folder, x=1")
    fitting = run("simulate", "--output", "my quotes.csv", "--events", "3e3", "--days", "2")
    bootstrap = run(*fitting[:-2], f"--output={folder}")
    estimates = pd.read_csv(folder / "estimates.csv")
    fits = [MODEL.fit(MODEL.simulate(SET1, 3000, seed)) for seed in (0, 1)]
    for fit, (_, row) in zip(fits, estimates.iterrows(), strict=True):
        for name in SET1:
            assert row[name] == pytest.approx(fit.params[name], rel=1e-5)
            assert row[f"se_{name}"] == pytest.approx(fit.robust_std_errors[name], rel=1e-5)
            assert row[f"model_se_{name}"] == pytest.approx(fit.std_errors[name], rel=1e-5)
        assert row["aic"] == pytest.approx(18 - 2 * fit.log_likelihood)
        assert row["bic"] == pytest.approx(9 * np.log(3000) - 2 * fit.log_likelihood)
    delta = pd.read_csv(folder / "comparison.csv").groupby("model")["delta_aic"]
    assert delta.max()["bid_ask"] < 10 < delta.min()["classical"]
    assert {f.stem for f in folder.glob("*.png")} == {"residuals", "jumps", "estimates"}

    assert main([*bootstrap, "replications=40", "cluster.workers=1"]) == 0
    table = pd.read_csv(folder / "bootstrap/table.csv").query("parameter == 'beta'")
    assert table["true"].tolist() == pytest.approx(estimates["beta"].tolist())
    assert table["std"].tolist() == pytest.approx(estimates["se_beta"].tolist(), rel=0.4)
    assert main(["simulate", "--output", "my quotes.csv"]) == 2


def test_one_day_hands_over_its_quote_jumps_and_size(tmp_path):
    frame = quotes(model=hs.BidAskHawkes(bid=50.1, ask=50.13, jumps="unit"))
    calibration = hs.calibrate(frame, tmp_path)
    (cell,) = load_plan(tmp_path / "study.yaml").study.cells
    assert (cell.scenario.model["bid"], cell.scenario.model["ask"], cell.scenario.sample_size) == (
        50.1,
        50.13,
        2000,
    )
    assert cell.scenario.model["jumps"]["bid_up"] == {1: 1}
    assert cell.scenario.truth == calibration.days[0].fit.params


@pytest.mark.slow
def test_an_unstable_fit_is_not_handed_over(tmp_path, blank_figures):
    events = np.arange(400)  # the ask only rises, and ever faster
    frame = pd.DataFrame({"time": TEN + np.log1p(events), "bid": 160, "ask": 160.01 + events / 100})
    hs.calibrate(quotes(), tmp_path)
    assert (tmp_path / "study.yaml").exists()
    summary = hs.calibrate(frame, tmp_path).summary(tmp_path)
    assert "the fit is unstable" in summary
    assert "no bootstrap study" in summary
    assert not (tmp_path / "study.yaml").exists()


def test_a_coarse_clock_is_reported():
    assert "resolution" not in hs.calibrate(quotes()).summary()
    assert "clock's resolution of 0.01 s" in hs.calibrate(quotes().round(2)).summary()


def test_times_that_mostly_miss_the_window_are_reported():
    frame = quotes()
    late = frame.assign(time=frame["time"] + 19_500)
    assert "rows are outside the window" in hs.calibrate(late).summary()


@pytest.mark.slow
def test_a_thin_day_is_kept_without_a_fit(tmp_path, blank_figures):
    days = [quotes(size=5).assign(date="2018-01-02"), quotes().assign(date="2018-01-03")]
    calibration = hs.calibrate(days, tmp_path)
    assert calibration.estimates["events"].tolist() == [5, 2000]
    assert calibration.estimates["beta"].isna().tolist() == [True, False]
    assert list(calibration.study["parameter_sets"]) == ["2018-01-03"]
    for window in ("09:00-09:30", "20:00-21:00"):
        with pytest.raises(hs.InputError, match="check --window"):
            hs.calibrate(days, window=window)


def test_moves_that_all_pass_through_a_locked_book_are_not_fitted():
    frame = quotes()
    frame.loc[1::2, "bid"] = frame["ask"]
    with pytest.raises(hs.InputError, match="0 usable price changes"):
        hs.calibrate(frame)


@pytest.mark.slow
def test_ibm_shows_the_papers_errors(tmp_path, blank_figures):
    assert len(load_plan("ibm").study.cells) == 21
    overrides = ["grid.parameter_set=['2018-01-03']", "replications=40", "cluster.workers=1"]
    hs.run_study("ibm", [*overrides, f"output={tmp_path}"])
    table = pd.read_csv(tmp_path / "table.csv", index_col="parameter")
    assert table.loc[["mu", "beta"], "published_std"].tolist() == [0.0016, 0.0444]
    assert table.loc["mu", "std"] == pytest.approx(0.0016, rel=0.4)


@pytest.mark.parametrize(
    ("ties", "expected"),
    [
        ("spread", [0.1324, 0.0264, 108.9, 36.80, 85.42, 154.3, 63.44, 426.6, 6.474]),
        ("merge", [0.1286, 0.0267, 92.75, 34.70, 79.94, 122.9, 56.89, 384.7, 6.052]),
    ],
)
def test_amzn_matches_a_separate_implementation(data, ties, expected):
    estimates = hs.calibrate(
        sorted((data / "lobster").glob("AMZN*")), ties=ties, residual_draws=0
    ).estimates
    assert estimates.loc[0, list(SET1)].tolist() == pytest.approx(expected, rel=0.01)


@pytest.mark.slow
def test_amzn_has_larger_errors_than_the_model_says_and_rejects_it(data):
    row = hs.calibrate(sorted((data / "lobster").glob("AMZN*"))).estimates.iloc[0]
    ratios = [row[f"se_{name}"] / row[f"model_se_{name}"] for name in SET1]
    assert [min(ratios), max(ratios)] == pytest.approx([1.8, 5.3], rel=0.15)
    assert (row["residual_p_value"], row["residual_draws"]) == (0.01, 99)


@pytest.mark.slow
@pytest.mark.parametrize("clock", [1e-9, 0.02])
def test_the_residual_test_holds_its_level(clock):
    days = [quotes(size=1000, seed=seed) for seed in range(30)]
    days = [day.assign(time=(np.floor(day["time"] / clock) * clock).round(9)) for day in days]
    p_values = hs.calibrate(days, residual_draws=9).estimates["residual_p_value"]
    assert (p_values <= 0.1).sum() <= 8  # which chance passes once in 500 times
    assert 0.35 < p_values.mean() < 0.75


def test_the_residual_test_stops_early_on_a_good_fit():
    row = hs.calibrate(quotes(), residual_draws=999).estimates.iloc[0]
    assert row["residual_draws"] == pytest.approx(10 / row["residual_p_value"])
    assert "residuals reject" not in hs.calibrate(quotes(), residual_draws=0).summary()


def test_a_days_fit_answers_as_any_fit_does(tmp_path):
    quotes().to_csv(tmp_path / "day.csv")
    hs.calibrate(tmp_path / "day.csv", tmp_path)
    day = pickle.loads(pickle.dumps(hs.calibrate(tmp_path / "day.csv", tmp_path))).days[0]
    expected = MODEL.fit(day.path)
    assert day.fit.test("xi = 2", "robust") == expected.test("xi = 2", "robust")
    assert day.fits["classical"].bic == hs.ClassicalHawkes(4).fit(day.path).bic


def test_the_bootstrap_has_the_days_clock(tmp_path):
    assert "resolution" not in hs.calibrate(quotes()).study["grid"]
    for days, expected in [
        ([quotes().round(2)], [0.01]),
        ([quotes().round(2), quotes().round(3)], [0.01, 0.001]),
    ]:
        hs.calibrate(days, tmp_path, residual_draws=0)
        cells = load_plan(tmp_path / "study.yaml").study.cells
        assert [cell.method.resolution for cell in cells] == expected


def test_taq_gives_two_days(data):
    file = data / "taq" / "sampleQDataRaw.csv.gz"
    assert hs.calibrate(file, residual_draws=0).estimates["day"].tolist() == [
        "2018-01-02",
        "2018-01-03",
    ]
    day = hs.calibrate(file, exchange="N", resolution=0.001, ties="spread", residual_draws=0).days[
        0
    ]
    found = [day.events, *(day.fit.params[name] for name in ("mu", "eta", "beta"))]
    assert found == pytest.approx([16_630, 0.125, 0.0715, 2700], rel=0.02)


def test_a_decay_that_the_clock_cannot_measure_is_not_given():
    frame = quotes(size=5000)
    calibration = hs.calibrate(frame.assign(time=np.floor(frame["time"] * 4) / 4))
    row = calibration.estimates.iloc[0]
    assert row[["beta", "se_beta", "alpha_s2", "xi"]].isna().all()
    assert row["mu"] == pytest.approx(SET1["mu"], rel=0.2)
    assert row["alpha_s2_over_beta"] == pytest.approx(26 / 50, rel=0.25)
    assert "resolution of 0.25 s cannot measure beta" in calibration.summary()
    assert " >4 " in calibration.summary()


@pytest.mark.slow
def test_symbols_are_fitted_apart(tmp_path, blank_figures):
    frames = {"A/B": quotes(seed=1), "C": quotes(seed=2)}
    mixed = pd.concat(frame.assign(symbol=name) for name, frame in frames.items())
    calibration = hs.calibrate(mixed.sort_values("time", kind="stable"), tmp_path)
    for day, (name, frame) in zip(calibration.days, frames.items(), strict=True):
        assert (day.key.symbol, day.fit) == (name, hs.calibrate(frame).days[0].fit)
    assert {file.name for file in tmp_path.glob("*.yaml")} == {"study_A_B.yaml", "study_C.yaml"}
    assert "${here:}/bootstrap_C" in (tmp_path / "study_C.yaml").read_text()
    hs.calibrate(mixed, tmp_path, symbol="C")
    assert {file.name for file in tmp_path.glob("*.yaml")} == {"study.yaml"}
    with pytest.raises(hs.InputError, match=r"unknown symbol 'D'.*A/B, C"):
        hs.calibrate(mixed, symbol="D")


@pytest.mark.slow
def test_a_day_split_over_files_is_one_day(tmp_path):
    days = [quotes(seed=seed).assign(date=f"2018-01-0{seed}", ex="N") for seed in (2, 3)]
    whole = pd.concat(days, ignore_index=True).round(9)
    whole.loc[[5, 1500], ["ex", "bid", "ask"]] = ["A", 1, 999]  # venues differ between the files
    files = [tmp_path / f"{name}.csv" for name in "cab"]
    for file, piece in zip(files, [whole[:700], whole[700:1000], whole[1000:]], strict=True):
        piece.to_csv(file, index=False)
    split, expected = hs.calibrate(sorted(files), workers=1), hs.calibrate(whole)
    pd.testing.assert_frame_equal(split.estimates, expected.estimates)
    assert np.array_equal(split.days[0].path.times, expected.days[0].path.times)
    with pytest.raises(hs.InputError, match="overlap"):
        hs.calibrate([whole, whole])


@pytest.mark.slow
def test_a_bad_file_does_not_stop_the_others(tmp_path, capsys):
    files = [tmp_path / name for name in ("good.csv", "bad.csv", "crossed.csv", "torn.csv.gz")]
    quotes().to_csv(files[0])
    files[1].write_text("time,bid,ask\n36000,1,2\n36001,oops,2\n")
    quotes().rename(columns={"bid": "ask", "ask": "bid"}).to_csv(files[2])
    quotes().to_csv(files[3])
    files[3].write_bytes(files[3].read_bytes()[:5000])
    assert main(["calibrate", *map(str, files), "--output", str(tmp_path / "fit")]) == 1
    summary = capsys.readouterr().out
    assert summary.count("failed: ") == 3
    assert "bad.csv, row 3: the bid 'oops'" in summary
    assert pd.read_csv(tmp_path / "fit" / "estimates.csv")["events"].tolist() == [0, 2000]


def test_a_job_travels_and_its_outcome_is_small(tmp_path):
    quotes(size=20_000).to_csv(tmp_path / "day.csv")
    job = Job(tuple(sources_of(tmp_path / "day.csv")), Settings(residual_draws=0))
    sent = pickle.dumps(run_job(pickle.loads(pickle.dumps(job))))
    assert len(sent) < 30_000
    assert pickle.loads(sent).days[0].events == 20_000


@pytest.mark.slow
def test_rolling_windows_are_fits_of_those_windows(tmp_path, blank_figures):
    frame = quotes(size=3000)
    rolling = hs.calibrate(frame, tmp_path, rolling="10min", step="5min").rolling
    assert rolling.loc[1, ["start", "end"]].tolist() == ["10:05:00", "10:15:00"]
    alone = hs.calibrate(frame, window="10:05-10:15").estimates
    names = [*SET1, "se_beta", "events", "duration"]
    assert rolling.loc[1, names].tolist() == pytest.approx(alone.loc[0, names].tolist())
    assert len(pd.read_csv(tmp_path / "rolling.csv")) == len(rolling)
    assert (tmp_path / "rolling.png").exists()
    hs.calibrate(frame, tmp_path)
    assert not list(tmp_path.glob("rolling*"))


def test_days_may_differ_in_their_tick(tmp_path):
    coarse = hs.BidAskHawkes(tick=0.05, ask=160.1)
    hs.calibrate([quotes(), quotes(model=coarse)], tmp_path)
    cells = load_plan(tmp_path / "study.yaml").study.cells
    assert [cell.scenario.model["tick"] for cell in cells] == [0.01, 0.05]


def test_the_bootstrap_of_several_days_on_a_coarse_tick(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    coarse = ["model.tick=0.05", "model.ask=160.1", "--days", "2", "--events", "2000"]
    assert main(["simulate", *coarse, "--output", "quotes.csv"]) == 0
    hs.calibrate("quotes.csv", "fit", tick=0.05, residual_draws=0)
    assert main(["run", "fit/study.yaml", "--dry-run"]) == 0
    assert "2 cells" in capsys.readouterr().err


@pytest.mark.slow
def test_users_files_and_edits_are_kept(tmp_path, blank_figures):
    mine = {name: f"my {name}" for name in ("study.yaml", "summary.txt", "estimates.png")}
    for name, text in mine.items():
        (tmp_path / name).write_text(text)
    hs.calibrate(quotes(), tmp_path)
    mine["estimates.csv"] = (tmp_path / "estimates.csv").read_text() + "my note"
    (tmp_path / "estimates.csv").write_text(mine["estimates.csv"])
    summary = hs.calibrate(quotes(size=1500), tmp_path).summary(tmp_path)
    assert {name: (tmp_path / name).read_text() for name in mine} == mine
    assert pd.read_csv(tmp_path / "estimates.new.csv")["events"].item() == 1500
    assert summary.endswith("study.new.yaml")
    assert "output: ${here:}/bootstrap" in (tmp_path / "study.new.yaml").read_text()

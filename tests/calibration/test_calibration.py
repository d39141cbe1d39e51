import os
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hawkes_study as hs
from hawkes_study.calibration.jumps import jump_table
from hawkes_study.calibration.prepare import prepare
from hawkes_study.calibration.settings import Settings
from hawkes_study.cli import main
from hawkes_study.plan.compose import compose
from hawkes_study.plan.plan import plan_study

SET1 = {"mu": 0.08, "eta": 0.1, "alpha_s1": 4, "alpha_s2": 26, "alpha_m": 5}
SET1 |= {"alpha_w1": 11, "alpha_w2": 7, "beta": 50, "xi": 2.7}
MODEL = hs.BidAskHawkes()
TEN = 36_000


@pytest.fixture
def data():
    if not (folder := os.environ.get("HAWKES_STUDY_DATA")):
        pytest.skip("set HAWKES_STUDY_DATA to a folder with the LOBSTER and TAQ samples")
    return Path(folder)


def prepared(rows, names=("time", "bid", "ask"), **options):
    columns = dict(zip(names, map(np.array, zip(*rows, strict=True)), strict=True))
    columns["time"] = np.rint((columns["time"] + TEN) * 1e9).astype(int)
    return prepare(columns, Settings(**options))


def quotes(params=SET1, size=2000, seed=0, model=MODEL):
    frame = model.simulate(params, size, seed).to_quotes()
    return frame.assign(time=frame["time"] + TEN)


def test_each_rule_of_preparation():
    day = prepared(
        [
            (-9, 9.00, 9.05),
            (-5, 10.00, 10.02),  # opens the window
            (1, 10.00, 10.03),
            (2, 10.00, 10.03),
            (3, 0, 10.03),
            (4, 10.00, np.nan),
            (5, 10.03, 10.03),
            (6, 10.04, 10.03),
            (7, 10.005, 10.03),
            (8, 10.04, 10.06),  # the ask must move first
            (20_000, 11.00, 11.01),
        ],
        tick=0.01,
    )
    assert day.counts == {
        "rows": 11,
        "outside_window": 3,
        "empty_side": 1,
        "zero_price": 1,
        "not_firm": 0,
        "halted": 0,
        "off_tick": 1,
        "locked_or_crossed": 2,
        "split": 1,
        "tied": 1,
        "halted_seconds": 0,
    }
    assert day.path.to_quotes().to_numpy().tolist() == [
        [0, 10.00, 10.02],
        [1, 10.00, 10.03],
        [8, 10.00, 10.06],
        [8.5, 10.04, 10.06],
        [19_800, 10.04, 10.06],
    ]


def test_halts_are_cut_from_the_clock():
    rows = [(0, 10, 10.02, False), (5, 10, 10.03, False), (10, 10, 10.03, True)]
    rows += [(20, 10, 10.03, False), (21, 10, 10.04, False)]  # a declared halt of 10 s
    rows += [(30, 0, 0, False), (330, 10, 10.04, False), (331, 10, 10.05, False)]  # and 300 s
    day = prepared(rows, ("time", "bid", "ask", "halted"))
    assert day.path.elapsed.tolist() == [5, 11, 21]
    assert (day.counts["halted"], day.counts["halted_seconds"]) == (2, 310)


def test_a_halt_at_either_end_of_the_window():
    rows = [(-200, 10, 10.02), (-100, 0, 0), (50, 10, 10.02), (51, 10, 10.03), (60, 0, 0)]
    day = prepared([*rows, (500, 0, 0)])
    assert (day.path.elapsed.tolist(), day.path.duration) == ([1], 10)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4), st.integers(0, 4)), max_size=30))
def test_the_best_quotes_across_venues(updates):
    rows = [(0, 10.0, 10.09, 4), (1, 10.0, 10.08, 4)]
    for time, (venue, bid, ask) in enumerate(updates, 2):
        rows.append((time, bid and 10 + bid / 100, ask and 10.03 + ask / 100, venue))
    book, expected = {}, []
    for _, bid, ask, venue in rows:
        book[venue] = (round(bid * 100), round(ask * 100) or 9999)
        best = max(b for b, _ in book.values()), min(a for _, a in book.values())
        if best[0] < best[1] and best not in expected[-1:]:
            expected.append(best)
    path = prepared(rows, ("time", "bid", "ask", "venue"), tick=0.01).path
    whole_moves = np.append(np.diff(np.append(0, path.elapsed) // 1) > 0, True)
    found = zip(path.bid_ticks[whole_moves], path.ask_ticks[whole_moves], strict=True)
    assert list(found) == expected


@pytest.mark.parametrize("tick", [0.001, 0.05, 0.25])
def test_another_tick_must_be_given(tick):
    frame = quotes(model=hs.BidAskHawkes(tick=tick, bid=160, ask=160 + tick))
    with pytest.raises(hs.InputError, match="--tick"):
        hs.calibrate(frame)
    assert hs.calibrate(frame, tick=tick).estimates["events"].item() == 2000


def test_a_price_that_stays_near_a_round_number_is_on_the_cent():
    assert hs.calibrate(quotes(size=100)).days[0].path.tick == 0.01


def test_jump_sizes_are_freed_of_the_cap():
    truth = [0.4, 0.3, 0.2, 0.1]
    table = jump_table([hs.BidAskHawkes(jumps=truth).simulate(SET1, 100_000, seed=0)])
    for name, rows in table.groupby("type"):
        assert rows["probability"].tolist() == pytest.approx(truth, abs=0.015)
        assert (rows["share"].iloc[0] > 0.43) == (name in ("ask_down", "bid_up"))


def test_the_whole_loop(tmp_path, monkeypatch, capsys):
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
            assert row[f"se_{name}"] == pytest.approx(fit.std_errors[name], rel=1e-5)
        assert row["aic"] == pytest.approx(18 - 2 * fit.log_likelihood)
        assert row["bic"] == pytest.approx(9 * np.log(3000) - 2 * fit.log_likelihood)
    delta = pd.read_csv(folder / "comparison.csv").groupby("model")["delta_aic"]
    assert delta.max()["bid_ask"] < 10 < delta.min()["classical"]
    assert {f.stem for f in folder.glob("*.png")} == {"residuals", "jumps", "estimates"}

    assert main([*bootstrap, "replications=40", "cluster.workers=1", "output=bootstrap"]) == 0
    table = pd.read_csv("bootstrap/table.csv").query("parameter == 'beta'")
    assert table["true"].tolist() == pytest.approx(estimates["beta"].tolist())
    assert table["std"].tolist() == pytest.approx(estimates["se_beta"].tolist(), rel=0.4)
    assert main(["simulate", "--output", "my quotes.csv"]) == 2


def test_one_day_hands_over_its_quote_jumps_and_size(tmp_path):
    frame = quotes(model=hs.BidAskHawkes(bid=50.1, ask=50.13, jumps="unit"))
    calibration = hs.calibrate(frame, tmp_path)
    (cell,) = plan_study(compose(["output=bootstrap"], file=tmp_path / "study.yaml")).cells
    assert (cell.model["bid"], cell.model["ask"], cell.sample_size) == (50.1, 50.13, 2000)
    assert cell.model["jumps"]["bid_up"] == {1: 1}
    assert cell.truth == calibration.days[0].fit.params


def test_an_unstable_fit_is_not_handed_over(tmp_path):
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


def test_a_thin_day_is_kept_without_a_fit(tmp_path):
    days = [quotes(size=5).assign(date="2018-01-02"), quotes().assign(date="2018-01-03")]
    calibration = hs.calibrate(days, tmp_path)
    assert calibration.estimates["events"].tolist() == [5, 2000]
    assert calibration.estimates["beta"].isna().tolist() == [True, False]
    assert list(calibration.study["parameter_sets"]) == ["2018-01-03"]
    for window in ("09:00-09:30", "20:00-21:00"):
        with pytest.raises(hs.InputError, match="check --window"):
            hs.calibrate(days, window=window)


def test_ibm_shows_the_papers_errors(tmp_path):
    assert len(plan_study(compose(["study=ibm"])).cells) == 21
    overrides = ["grid.parameter_set=['2018-01-03']", "replications=40", "cluster.workers=1"]
    hs.run_study("ibm", [*overrides, f"output={tmp_path}"])
    table = pd.read_csv(tmp_path / "table.csv", index_col="parameter")
    assert table.loc[["mu", "beta"], "published_std"].tolist() == [0.0016, 0.0444]
    assert table.loc["mu", "std"] == pytest.approx(0.0016, rel=0.4)


def test_amzn_matches_a_separate_implementation(data):
    estimates = hs.calibrate(sorted((data / "lobster").glob("AMZN*"))).estimates
    expected = [0.1324, 0.0264, 108.9, 36.80, 85.42, 154.3, 63.44, 426.6, 6.474]
    assert estimates.loc[0, list(SET1)].tolist() == pytest.approx(expected, rel=0.01)


def test_taq_gives_two_days(data):
    file = data / "taq" / "sampleQDataRaw.csv.gz"
    assert hs.calibrate(file).estimates["day"].tolist() == ["2018-01-02", "2018-01-03"]
    nyse = hs.calibrate(file, exchange="N", resolution=0.001).estimates
    assert len(nyse) == 2
    found = nyse.loc[0, ["events", "mu", "eta", "beta"]].tolist()
    assert found == pytest.approx([16_630, 0.125, 0.0715, 2700], rel=0.02)
    assert "resolution" in nyse.loc[0, "warnings"]


def test_the_bootstrap_of_several_days_on_a_coarse_tick(command, tmp_path):
    coarse = ["model.tick=0.05", "model.ask=160.1", "--days", "2", "--events", "2000"]
    assert command("simulate", *coarse, "--output", "quotes.csv").returncode == 0
    hs.calibrate(tmp_path / "quotes.csv", tmp_path / "fit", tick=0.05)
    assert "2 cells" in command("run", "fit/study.yaml", "output=bootstrap", "--dry-run").stderr


def test_users_files_and_edits_are_kept(tmp_path):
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

"""Each file holds a known path, and gives its fit or an error that names the option that does."""

import shlex
from pathlib import Path

import pandas as pd
import pytest

import hawkes_study as hs
from hawkes_study.cli import main

FILES = Path(__file__).parent / "files"  # all are synthetic
A = {"events": 1500, "duration": 1154.3, "mu": 0.08670, "eta": 0.10538}
A |= {"alpha_s1": 3.762, "beta": 51.84}
B = {"events": 4000, "duration": 3209.8, "mu": 0.08186, "eta": 0.10022}
B |= {"alpha_s1": 3.784, "beta": 50.29}
NY = "--timezone America/New_York"

# The file, the options at first, the options that errors then ask for in turn, and the fit.
CASES = [
    ("plain.csv", "", [], A),
    ("plain_ns.csv", "", [], B),
    ("databento_sweeps.csv", NY, [], B),
    ("databento_cmbp1.csv", NY, [], B),
    ("databento_step_back.csv", NY, ["--time-column ts_recv"], B),
    ("wrds_nbbom.csv", "", [], B),
    ("taq_zero_size.csv", "", [], B),
    ("nyse_short_trailer.psv", "", [], B),
    ("mt5_blank_unchanged.csv", "", ["--blank-side unchanged"], A),
    ("mt5_one_side_only.csv", "", ["--blank-side unchanged"], A),
    (
        "one_side_a_row.zip",
        "",
        [
            "--columns time,bid,,ask",
            "--time-unit ms",
            "--blank-side unchanged",
            "--price-scale 1e4",
        ],
        A,
    ),
    (
        "histdata_headerless.csv",
        "",
        ["--columns time,bid,ask", "--time-format '%Y%m%d %H%M%S%f'"],
        A,
    ),
    ("tick_5.csv", "", [], A | {"eta": 52.69}),
    ("dukascopy_gmt.csv", f"--time-column 'Gmt time' {NY}", ["--window 06:00-07:00"], A),
    ("hhmmss_decimal.csv", "--window all", ["--time-format %H%M%S.%f"], A),
    ("ctp_millisec.csv", "--time-column UpdateTime", [], A),
    ("ctp_gbk.csv", "", ["--encoding gbk", "--columns date,time,bid,ask"], A),
    ("dst.csv", f"--window all {NY}", [], A),
    ("midnight.csv", "--timezone UTC --window 23:00-01:00", [], A),
    ("binance_interleaved.csv", f"--time-column transaction_time {NY}", ["--sort"], A),
]


def file_of(name):
    return next(FILES.glob(f"{name}*"))


def fit_of(name, **options):
    (row,) = hs.calibrate(file_of(name), residual_draws=0, **options).estimates.to_dict("records")
    return row


@pytest.mark.slow
@pytest.mark.parametrize(("name", "options", "remedies", "fit"), CASES, ids=[c[0] for c in CASES])
def test_the_right_fit_or_the_way_to_it(name, options, remedies, fit, tmp_path, capsys):
    line = ["calibrate", str(file_of(name)), "--output", str(tmp_path), *shlex.split(options)]
    line += ["--residual-draws", "0"]
    for remedy in map(shlex.split, remedies):
        assert main(line) == 2
        assert remedy[0] in capsys.readouterr().err
        line += remedy
    assert main(line) == 0
    (found,) = pd.read_csv(tmp_path / "estimates.csv")[list(fit)].to_dict("records")
    assert found == pytest.approx(fit, rel=3e-4)


def test_a_lunch_break_leaves_the_clock():
    # The true gap that the break hides is lost with it.
    found = fit_of("lunch_break.csv")
    assert {name: found[name] for name in A} == pytest.approx(A, rel=0.01)


def test_a_crossed_book_leaves_the_clock():
    found = fit_of("stale_venue.csv")
    assert found["mu"] == pytest.approx(A["mu"], abs=2 * found["se_mu"])
    assert found["duration"] == pytest.approx(A["duration"] - 433.1, rel=0.01)


def test_nyse_milliseconds():
    found = fit_of("nyse_milliseconds.psv")
    assert {name: found[name] for name in B} == pytest.approx(B, rel=0.01)


def test_moves_of_both_sides_invent_no_fast_decay():
    assert fit_of("two_sided_ns.csv", timezone="America/New_York")["beta"] < 100


def test_sampled_feeds_are_refused():
    with pytest.raises(hs.InputError, match="bbo-1s is sampled"):
        fit_of("databento_bbo1s.csv", timezone="America/New_York")
    bare = pd.read_csv(file_of("databento_bbo1s.csv")).drop(columns="rtype")
    for received in (bare["ts_recv"], pd.to_datetime(bare["ts_recv"], utc=True).astype(str)):
        with pytest.raises(hs.InputError, match="whole seconds as here, is sampled"):
            hs.calibrate(bare.assign(ts_recv=received), timezone="America/New_York")
    trades = pd.read_csv(file_of("databento_sweeps.csv")).assign(rtype=1, action="T")
    with pytest.raises(hs.InputError, match="tbbo is sampled"):
        hs.calibrate(trades, timezone="America/New_York")


@pytest.mark.parametrize(("tick", "message"), [(1, "give --tick 5"), (10, "not multiples of 10")])
def test_a_tick_that_the_prices_contradict(tick, message):
    with pytest.raises(hs.InputError, match=message):
        fit_of("tick_5.csv", tick=tick)

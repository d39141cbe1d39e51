"""Every way of saving the same quotes gives the same rows, or a message that names the cause."""

import numpy as np
import pandas as pd
import pytest

import hawkes_study as hs
from hawkes_study.quotes import read as reader
from hawkes_study.quotes.options import QuoteOptions
from hawkes_study.quotes.sources import sources_of
from hawkes_study.quotes.times import wall_times

DAY = "2018-01-25"
CLOCKS = ["09:59:59.500000000", "10:00:00.000000001", "13:05:07.123456789"]
NANOSECONDS = [35_999_500_000_000, 36_000_000_000_001, 47_107_123_456_789]
SECONDS = ["35999.5", "36000.000000001", "47107.123456789"]
UTC = [1_516_856_400 * 10**9 + time for time in NANOSECONDS]  # from midnight in New York
STAMPS = [f"{DAY} {clock}" for clock in CLOCKS]
BIDS, ASKS = [1160.0, 1160.01, 1159.9], [1160.02, 1160.02, 1160.5]
NEW_YORK = {"timezone": "America/New_York"}
FRAME = pd.DataFrame({"time": STAMPS, "bid": BIDS, "ask": ASKS})
CLEAN = FRAME.to_csv(index=False)
LOBSTER = f"XYZ_{DAY}_34200000_57600000_{{}}_1.csv"


def read_days(quotes, **options):
    sources, options = sources_of(quotes), QuoteOptions(**options)
    found = [reader.read_days(source, options)[0] for source in sources]
    return {str(key): rows for days in found for key, rows in days.items()}


@pytest.fixture
def read(tmp_path):
    def days(text, **options):
        file = tmp_path / "quotes.csv"
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_days([file], **options)

    return days


def table(**columns):
    return pd.DataFrame(columns | {"bid": BIDS, "ask": ASKS}).to_csv(index=False)


def assert_clean(days, label=DAY):
    ((key, rows),) = days.items()
    assert key.endswith(label)
    assert (wall_times(rows.times, rows.zone).view(int) % (86_400 * 10**9)).tolist() == NANOSECONDS
    assert (rows.bids.tolist(), rows.asks.tolist()) == (BIDS, ASKS)


SAVED = {
    "clean": CLEAN,
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands": CLEAN.replace(",", ";").replace(".", ",").replace(";11", ";1.1"),
    "spaced thousands": CLEAN.replace(",11", ",1\xa01"),
    "tabs": CLEAN.replace(",", "\t"),
    "padding": CLEAN.replace(",", " , "),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "letter case": CLEAN.replace("time,bid,ask", "Time,BID,Ask Price"),
    "blank rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "title": "Bid, ask and time for XYZ\nsep=,\n\n" + CLEAN,
    "exponents": CLEAN.replace("1160.0,", "1.16e3,"),
    "quoted": FRAME.to_csv(quoting=1),
    "blank rows with dates": table(date=DAY, time=CLOCKS).replace("\n", "\n,,,\n"),
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(read, name):
    assert_clean(read(SAVED[name]))


@pytest.mark.parametrize(
    "date", [DAY, "20180125", "25.01.2018", "1/25/2018", "25/01/2018", "25JAN2018", "Jan 25, 2018"]
)
def test_date_spellings(read, date):
    assert_clean(read(table(DATE=date, TIME_M=[clock.lstrip("0") for clock in CLOCKS])))
    assert_clean(read(table(time=[f"{date} {clock}" for clock in CLOCKS])))


@pytest.mark.parametrize(
    ("times", "options"),
    [
        (SECONDS, {}),
        (NANOSECONDS, {"time_unit": "ns"}),
        ([clock.replace(":", "").replace(".", "") for clock in CLOCKS], {}),
        (["9:59:59.5 AM", "10:00:00.000000001 am", "1:05:07.123456789 PM"], {}),
        (UTC, NEW_YORK),
        ([np.datetime64(time, "ns") for time in UTC], NEW_YORK | {"source_timezone": "UTC"}),
        ([clock.replace(":", "").lstrip("0") for clock in CLOCKS], {"time_format": "%H%M%S.%f"}),
        ([clock.replace(":", "h", 1) for clock in CLOCKS], {"time_format": "%Hh%M:%S.%f"}),
        ([f"{time // 10**9}.{time % 10**9:09}" for time in UTC], NEW_YORK),
        ([f"{np.datetime64(time, 'ns')}Z" for time in UTC], NEW_YORK),
        ([f"{stamp}-05:00" for stamp in STAMPS], NEW_YORK),
        ([f"25.01.2018 {clock} -0500" for clock in CLOCKS], NEW_YORK),
    ],
)
def test_times_keep_their_nanoseconds(read, times, options):
    assert_clean(read(table(date=DAY, time=times), **options))


@pytest.mark.parametrize("suffix", ["csv.gz", "csv.bz2", "csv.xz", "zip", "parquet"])
def test_containers(tmp_path, suffix):
    file = tmp_path / f"quotes.{suffix}"
    typed = FRAME.assign(time=pd.to_datetime(STAMPS)).set_index("time")
    typed.to_parquet(file) if suffix == "parquet" else typed.to_csv(file)
    assert_clean(read_days([file]))


def test_data_frames():
    times = pd.to_datetime(STAMPS)
    for frame in [
        FRAME,
        FRAME.astype("category"),
        FRAME.drop(columns="time").set_index(times.tz_localize("America/New_York")),
        FRAME.assign(date=times.normalize(), time=times - times.normalize()),
        FRAME.assign(date=20180125, time=CLOCKS, symbol=pd.Categorical(["A"] * 3, ["B", "A"])),
    ]:
        assert_clean(read_days([frame]))


def test_databento(read):
    prices = {
        "bid_px_00": [round(b * 1e9) for b in BIDS],
        "ask_px_00": [round(a * 1e9) for a in ASKS],
    }
    frame = pd.DataFrame({"ts_recv": np.add(UTC, 99), "ts_event": UTC, "publisher_id": 2, **prices})
    assert_clean(read(frame.to_csv(index=False), **NEW_YORK))
    frame.loc[1, "ask_px_00"] = 2**63 - 1
    assert np.isnan(read(frame.to_csv(index=False), **NEW_YORK)[DAY].asks[1])


def test_wrds_suffixes_are_other_books(read):
    text = table(DATE=DAY, TIME_M=CLOCKS, SYM_ROOT="BRK", SYM_SUFFIX=["A", "B", "A"])
    assert list(read(text)) == [f"BRK.A {DAY}", f"BRK.B {DAY}"]
    (rows,) = read(text, symbol="brk.b").values()
    assert rows.bids.tolist() == [BIDS[1]]


@pytest.mark.parametrize(
    ("columns", "withdrawn"),
    [
        ({"QU_COND": list("RLY")}, [False, True, False]),
        ({"QU_CANCEL": ["A", "", "B"]}, [False, False, True]),
    ],
)
def test_daily_taq_quotes_that_are_not_firm(read, columns, withdrawn):
    rows = read(table(DATE=DAY, TIME_M=CLOCKS, BIDSIZ=[0, 10, 1], ASKSIZ=[2, 1, None], **columns))
    assert rows[DAY].withdrawn.tolist() == withdrawn
    assert (rows[DAY].bids.tolist(), rows[DAY].asks.tolist()) == ([0, *BIDS[1:]], [*ASKS[:2], 0])


def test_monthly_taq_modes(read):
    text = table(DATE=DAY, TIME=CLOCKS, MODE=[12, 4, 10]).replace("ask", "OFR")
    assert read(text)[DAY].withdrawn.tolist() == [False, True, False]


def test_nyse_national_best_quotes(read):
    times = [clock.replace(":", "").replace(".", "") for clock in CLOCKS]
    own = {"Exchange": list("NPK"), "Symbol": "IBM", "Bid_Price": 1, "Offer_Price": 9999}
    frame = pd.DataFrame({"Time": times, **own, "Best_Bid_Price": BIDS, "Best_Offer_Price": ASKS})
    days = read(frame.to_csv(index=False, sep="|"))
    assert_clean(days, "quotes.csv")
    assert days["IBM quotes.csv"].venue_names == ("",)


def test_books_need_only_be_in_order_one_by_one(read):
    frame = pd.concat([FRAME.assign(symbol=name, ex=ex) for name in "AB" for ex in "NP"])
    days = read(frame.to_csv(index=False), exchange="each")
    assert list(days) == [f"{name} {ex} {DAY}" for name in "AB" for ex in "NP"]
    assert list(read(frame.to_csv(index=False), symbol=["b"], exchange="N")) == [f"B N {DAY}"]


def test_sorting_a_file_that_has_the_newest_row_first(read):
    frame = FRAME.assign(time=[STAMPS[0], STAMPS[1], STAMPS[1]])[::-1]
    assert read(frame.to_csv(index=False), sort=True)[DAY].bids.tolist() == BIDS


@pytest.mark.parametrize("name", ["decimal commas", "tabs", "title", "blank rows", "quoted"])
def test_columns_in_place_of_a_header(read, name):
    skip = "," * (name == "quoted")
    assert_clean(read(SAVED[name], columns=f"{skip}time,bid,ask"))


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252", "utf-8-sig"])
def test_encodings(read, encoding):
    text = CLEAN.replace("bid", "Gebühr").encode(encoding)
    assert_clean(read(text, encoding=encoding, bid_column="Gebühr"))


def test_the_largest_float_is_no_price(read):
    rows = read(CLEAN.replace("1160.5", "1.7976931348623157e308"), blank_side="empty")[DAY]
    assert np.isnan(rows.asks).tolist() == [False, False, True]


def test_named_columns(read):
    text = CLEAN.replace("time,bid,ask", "Zeit,Geld,Brief")
    assert_clean(read(text, time_column="zeit", bid_column="Geld", ask_column="Brief"))


def test_lobster_pair(tmp_path):
    message, orderbook = (tmp_path / LOBSTER.format(half) for half in ("message", "orderbook"))
    message.write_text("".join(f"{time},1,7,100,11600000,1\n" for time in SECONDS))
    with pytest.raises(hs.InputError, match="half of a LOBSTER pair"):
        read_days([message])
    book = [f"{a * 1e4:.0f};1;{b * 1e4:.0f};1\r\n" for b, a in zip(BIDS, ASKS, strict=True)]
    orderbook.write_text("".join(book))
    assert_clean(read_days([orderbook, message]))
    assert_clean(read_days([message]))

    message.write_text("36000,7,0,0,-1,-1\n36001,7,0,0,0,-1\n36002,7,0,0,1,-1\n")
    orderbook.write_text("".join(book[:2]) + "9999999999;0;11600000;1")
    (rows,) = read_days([message]).values()
    assert rows.halted.tolist() == [True, True, False]
    assert np.isnan(rows.asks[2])
    orderbook.write_text("".join(book[:2]))
    with pytest.raises(hs.InputError, match=r"has 3 rows .* has 2"):
        read_days([message])


def test_files_without_dates_are_a_day_each(tmp_path):
    files = [tmp_path / day / "quotes.csv" for day in ("monday", "tuesday")]
    for file in files:
        file.parent.mkdir()
        file.write_text(table(time=SECONDS))
    assert_clean(read_days(files[:1]), "quotes.csv")
    assert list(read_days(files)) == list(map(str, files))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (table(time=UTC), {}, "--timezone"),
        (table(time=NANOSECONDS), {}, "--time-unit"),
        (table(date="02/01/2018", time=CLOCKS), {}, "--date-format"),
        (table(time=["36,000", "36,001", "36,002"]), {}, "row 2.*--decimal"),
        (table(time=CLOCKS, best_bid=BIDS), {}, "--bid-column"),
        (table(time=CLOCKS, timestamp=STAMPS), {}, "--time-column"),
        (table(when=CLOCKS), {}, "no time column among 'when'"),
        ("time;bid;ask\n36000;80.000;80.005", {}, "'80.000' may have decimals or thousands"),
        ("36000,oops,2\n36001,1,2", {"columns": "time,bid,ask"}, "row 1: the bid 'oops'"),
        (table(TIME_M=STAMPS), {"timezone": "Europe/London"}, "--source-timezone"),
        (CLEAN, NEW_YORK, "--source-timezone"),
        (table(time=CLOCKS), NEW_YORK | {"source_timezone": "UTC"}, "need dates"),
        (CLEAN, {"time_format": "%d.%m.%Y %H:%M"}, "row 2: .* --time-format"),
        (CLEAN.replace("1159.9", ""), {}, "row 4: the bid is blank.*--blank-side"),
        (table(time=CLOCKS, symbol=["A", "", "A"]), {}, "row 3: the symbol is missing"),
        (table(time=CLOCKS, ex=["N", "", "P"]), {}, "row 3: the exchange is missing"),
        (table(time=CLOCKS, ex=list("NPN")).replace("bid", "best_bid"), {}, "--exchange-column"),
        (CLEAN, {"exchange": "N"}, "--exchange-column"),
        ("A title\n\n" + table(time=CLOCKS[::-1]), {}, "row 5: times must be in order"),
        (table(time=["59:59.5", "00:00.0", "05:07.1"]), {}, "row 2: the time '59:59.5'"),
        (table(time=[CLOCKS[0], "", CLOCKS[2]]), {}, "row 3: the time is missing"),
        (CLEAN.replace("1159.9", "#DIV/0!"), {}, "row 4: the bid '#DIV/0!'"),
        (CLEAN.replace("1159.9", "1159,9"), {}, "Expected 3 columns, got 4"),
        ("time,bid,ask\n" + "43125.4201,1,2\n" * 40, {}, "spreadsheet"),
        (CLEAN.encode("utf-16"), {}, "--encoding"),
        ("time,bid,ask\n", {}, "no quote rows"),
        ("", {}, "empty"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_doubt_stops_with_the_cause(read, text, options, message):
    with pytest.raises(hs.InputError, match=message):
        read(text, **options)

"""What the columns of each vendor's files mean, and the usual names in any other file.

Column names are written here as `columns.normalised_name` gives them: in lower case, with letters
and digits only. Names after a bar count only if the header has none of those before it.
"""

from dataclasses import dataclass, field, replace

USUAL_NAMES = {
    "time": "time timem timestamp datetime dt ts tsevent quotetime seconds | tsrecv t",
    "date": "date tradedate quotedate | day",
    "milliseconds": "updatemillisec millisec millisecond milliseconds",
    "nanoseconds": "timemnano nanoseconds",
    "bid": "bid bidprice bidpx bidprice1 bestbid bestbidprice nbb",
    "ask": "ask askprice askpx askprice1 ofr offer offerprice "
    "bestask bestaskprice bestofr bestoffer bestofferprice nbo",
    "symbol": "symbol symroot sym ticker ric | stock instrument instrumentid permno",
    "suffix": "symsuffix",
    "exchange": "ex exchange exch venue | publisherid",
    "condition": "qucond quotecondition",
}


@dataclass(frozen=True)
class Layout:
    """How one vendor's files are read."""

    signature: str  # a header has this layout if it holds all of these names
    names: dict[str, str] = field(default_factory=dict)  # by role, in place of the usual names
    zone: str | None = None  # the market's time zone, in which the times are written
    time_format: str | None = None  # for times that are written as digits alone
    price_scale: float = 1.0  # the written price of one currency unit
    no_price: float = 2.0**63  # a price of this size or more stands for a blank
    blank_side: str | None = "empty"  # what a blank price means, if that is known
    if_unsorted: str = "give --sort"  # the advice for times that are out of order

    def names_of(self, role: str) -> str:
        return self.names.get(role, USUAL_NAMES.get(role, ""))


GENERAL = Layout("", blank_side=None)

# TAQ. Holden and Jacobsen (2014) leave out the other conditions, cancelled quotes, these monthly
# modes and sides of size 0. We also keep Y, which is Nasdaq's regular quote with one side.
FIRM_CONDITIONS = ["", "A", "B", "H", "O", "R", "W", "Y"]
CANCELLED = "B"
MODES_NOT_FIRM = [4, 7, 9, 11, 13, 14, 15, 19, 20, 27, 28]
NEW_YORK = "America/New_York"
# A file of national best quotes also has the venue and condition of the quote that changed them.
CONSOLIDATED = {"exchange": "", "condition": ""}

NYSE_QUOTES = Layout(
    "time exchange symbol bidprice bidsize offerprice offersize",
    {"bid": "bidprice", "ask": "offerprice", "bid_size": "bidsize", "ask_size": "offersize"}
    | {"cancel": "quotecancelcorrection"},
    zone=NEW_YORK,
    time_format="%H%M%S%f",
)
NYSE_NBBO = replace(
    NYSE_QUOTES,
    signature="time symbol bestbidprice bestofferprice",
    names={"bid": "bestbidprice", "ask": "bestofferprice", **CONSOLIDATED}
    | {"bid_size": "bestbidsize", "ask_size": "bestoffersize"},
)
WRDS_QUOTES = Layout(
    "timem bid ask",
    {"bid": "bid", "ask": "ask", "bid_size": "bidsiz", "ask_size": "asksiz", "cancel": "qucancel"},
    zone=NEW_YORK,
)
WRDS_NBBO = Layout(
    "timem bestbid bestask",
    {"bid": "bestbid", "ask": "bestask", **CONSOLIDATED}
    | {"bid_size": "bestbidsiz", "ask_size": "bestasksiz"},
    zone=NEW_YORK,
)
MONTHLY_TAQ = Layout(
    "bid ofr",
    {"bid": "bid", "ask": "ofr", "bid_size": "bidsiz", "ask_size": "ofrsiz", "mode": "mode"},
    zone=NEW_YORK,
)

# Databento. Its tbbo has mbp-1's columns and record type, but only rows whose action is a trade.
# In its bbo and cbbo, ts_recv is the end of each second or minute.
SAMPLED_RECORDS = {192: "cbbo-1s", 193: "cbbo-1m", 194: "tcbbo", 195: "bbo-1s", 196: "bbo-1m"}
TRADE = "T"

DATABENTO = Layout(
    "bidpx00 askpx00",
    {"bid": "bidpx00", "ask": "askpx00", "record_type": "rtype", "action": "action"}
    | {"received": "tsrecv"},
    price_scale=1e9,
    if_unsorted="give --time-column ts_recv, by which Databento orders its rows",
)
# In cmbp-1 the prices are already the best of all venues, and publisher_id is only the event's.
DATABENTO_CONSOLIDATED = replace(
    DATABENTO, signature="bidpx00 askpx00 bidpb00", names=DATABENTO.names | CONSOLIDATED
)

LOBSTER = Layout("", zone=NEW_YORK, price_scale=10_000, no_price=9_999_999_999)  # has no header

# A header takes the first of these that it matches.
BY_HEADER = (
    NYSE_NBBO,
    NYSE_QUOTES,
    WRDS_NBBO,
    WRDS_QUOTES,
    MONTHLY_TAQ,
    DATABENTO_CONSOLIDATED,
    DATABENTO,
)

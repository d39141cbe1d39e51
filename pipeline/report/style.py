"""The look that all figures share."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")  # Okabe-Ito
DASHES = ("-", "--", "-.", ":")
MARKERS = "os^Dv<>PXph*"
GREY = "#999999"
WIDTH = 7.0  # inches: the text width of a journal page
STYLE: Any = {
    "font.family": "STIXGeneral",  # it matches a paper's text, and is quick to embed in a PDF
    "mathtext.fontset": "stix",
    "font.size": 10,
    "axes.titlesize": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.alpha": 0.25,
    "legend.frameon": False,
    "text.parse_math": False,  # labels hold users' text
    "pdf.fonttype": 42,
}


class Plot(Figure):
    """A Figure that a notebook shows as a picture, even if pyplot was never used."""

    def _repr_png_(self) -> bytes:
        with rc_context(STYLE), io.BytesIO() as picture:
            self.savefig(picture, format="png")
            return picture.getvalue()


@contextmanager
def typeset_style() -> Iterator[None]:
    """The style with math enabled, for figures that pass all users' text through `mathtext`."""
    with rc_context(STYLE | {"text.parse_math": True}):
        yield


def save(figure: Figure, stem: Path) -> None:
    """Save the figure as PNG and PDF. Its layout is worked out once, which halves the time."""
    with rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        if engine := figure.get_layout_engine():
            engine.execute(figure)
            figure.set_layout_engine(None)
        figure.savefig(stem.with_suffix(".png"), dpi=200, pil_kwargs={"compress_level": 3})
        figure.savefig(stem.with_suffix(".pdf"), metadata={"CreationDate": None})

import pytest

import hawkes_study as hs


@pytest.fixture(autouse=True)
def no_figures(request, monkeypatch):
    """Figures take most of the time, so only a test that asks for `blank_figures` makes them."""
    if "blank_figures" not in request.fixturenames:
        monkeypatch.setattr(hs.Calibration, "_draw", lambda *_: None)

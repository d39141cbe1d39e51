"""Study YAML as people type it gives the same cells, or a message that names the cause."""

import pytest

import hawkes_study as hs
from hawkes_study.config.plan import load_plan

CLEAN = """\
# @package _global_
replications: 1000
parameter_sets:
  one: {mu: 0.08, eta: 0.1, alpha_s1: 4, alpha_s2: 26, alpha_m: 5,
        alpha_w1: 11, alpha_w2: 7, xi: 2.7}
grid:
  beta: [50, 1600]
  sample_size: [5000]
"""


@pytest.fixture(params=["file", "config folder"])
def plan(request, tmp_path):
    def of(text, encoding="utf-8"):
        file = tmp_path / "study" / "mine.yaml"
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(text.encode(encoding))
        by_name = request.param == "config folder"
        found = (load_plan("mine", config_dir=tmp_path) if by_name else load_plan(file)).study
        return found.replications, [cell.key for cell in found.cells]

    return of


@pytest.mark.slow
def test_the_same_study(plan):
    expected = plan(CLEAN)
    for old, new in [
        ("# @", "\ufeff# @"),
        ("\n", "\r\n\r\n"),
        ("1000", "1e3"),
        ("5000", "5_000"),
        ("50, 1600", "50,1600"),
        ("grid:", "model: bid_ask\ngrid:"),
    ]:
        assert plan(CLEAN.replace(old, new)) == expected, new


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.08", "0,08", "line 4: the comma splits 0,08"),
        ("2.7", "2,7", "line 5: the comma splits 2,7"),
        ("50, 1600", "50,5, 1600", "line 7: 50,5 may be one number"),
        ("50, 1600", "50,5", "50,5 may be one number"),
        ("[5000]", "[5,500]", "5,500 may be one number"),
        ("[5000]", "[5,000, 10,000]", "5,000 may be one number"),
        ("[5000]", "[5.000]", "5.000 would be read as 5"),
        ("1000", "1,000", "thousands separator"),
        ("1000", "1 000", "thousands separator"),
        ("1000", "0100", "octal"),
        ("sample_size: [5000]", "duration: 5:30", "base 60"),
        ("grid:", "replications: 5\ngrid:", "replications is given twice"),
        ("grid:", "model: {jumps: {1: 5, 1: 2}}\ngrid:", "1 is given twice"),
        ("replications", "Replications", "Did you mean 'replications'"),
        ("beta:", "Beta:", "Did you mean 'beta'"),
        (" 1000", "", "needs a value for replications"),
        (" [50, 1600]", "", "grid.beta needs at least one value"),
        ("grid:", "model:\ngrid:", "needs a value for model"),
        (": 1000", ":\xa01000", "line 2: replace the no-break space"),
        (CLEAN, "", "is empty"),
    ],
    ids=lambda value: value[:20],
)
def test_the_cause_is_named(plan, old, new, message):
    with pytest.raises(hs.InputError, match=message):
        plan(CLEAN.replace(old, new))


def test_other_encodings_are_named(plan):
    with pytest.raises(hs.InputError, match="save it as UTF-8"):
        plan(CLEAN, "utf-16")

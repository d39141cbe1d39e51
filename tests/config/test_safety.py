"""A config is data: it is read as typed, runs no command, and cannot exhaust the machine."""

import pytest
import yaml

import hawkes_study as hs
from hawkes_study.cli import main
from hawkes_study.config.plan import load_plan

NAMES = ["résultats", "table (1)", r"C:\Users\José\res", "2027_01_02", "1.10", "007", "a,b", "[1]"]


@pytest.mark.slow
@pytest.mark.parametrize("name", [*NAMES, "x=y", "true", "1e3", "it's", "{a:b}"])
def test_a_path_or_name_is_taken_as_typed(name, capsys):
    assert main(["run", "--cfg", "job", f"output={name}", f"name={name}"]) == 0
    config = yaml.safe_load(capsys.readouterr().out)
    assert config["output"] == config["name"] == name


def test_quotes_and_references_still_work_in_a_path():
    assert str(load_plan("table1", ["output='a b/${name}'"]).output) == "a b/table1"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["2027_01_02", "1.10", "007", "été"])
@pytest.mark.parametrize("by_name", [False, True])
def test_names_in_a_file_are_taken_as_typed(tmp_path, name, by_name):
    (file := tmp_path / f"study/{name}.yaml").parent.mkdir()
    file.write_text(
        f"output: {name}\nmodel: poisson\nparameter_sets: {{{name}: {{rate: 1}}, b: {{rate: 2}}}}\n"
        "grid: {sample_size: 5}",
        encoding="utf-8",
    )
    plan = load_plan(name if by_name else file, [f"grid.parameter_set=[{name}]"], tmp_path)
    (cell,) = plan.study.cells
    assert str(plan.output) == plan.study.name == cell.axes["parameter_set"] == name


COMMAND = "{_target_: os.system, command: 'touch MARK'}"
WRITER = "{_target_: numpy.savetxt, fname: MARK, X: [1]}"
OURS = "{_target_: hawkes_study.outputs.os.system, command: 'touch MARK'}"
CLASS = "{_target_: numpy.memmap, filename: MARK, mode: w+, shape: 1}"


@pytest.mark.slow
@pytest.mark.parametrize("spec", [COMMAND, WRITER, OURS, CLASS])
@pytest.mark.parametrize(
    "place",
    [
        "cluster: SPEC",
        "cluster: {workers: SPEC}",
        "model: SPEC",
        "model: {jumps: SPEC}",
        "models: {bid_ask: SPEC}\ngrid: {fit_model: bid_ask}",
        "starts: {data: SPEC}",
        "starts: {multistart: {around: SPEC}}\ngrid: {start: multistart}",
        "estimators: {profile: SPEC}",
        "statistics: {mine: SPEC}",
        "grid: {jumps: [SPEC]}",
    ],
)
def test_a_target_of_the_wrong_kind_is_never_called(tmp_path, capsys, place, spec):
    text = place.replace("SPEC", spec.replace("MARK", str(tmp_path / "mark")))
    (tmp_path / "bad.yaml").write_text(text)
    truth = "{mu:1,eta:1,alpha_s1:1,alpha_s2:1,alpha_m:1,alpha_w1:1,alpha_w2:1,beta:9,xi:1}"
    rest = ["grid.sample_size=5", f"+parameter_sets.a={truth}", "--dry-run"]
    assert main(["run", str(tmp_path / "bad.yaml"), *rest]) == 2
    assert "_target_" in capsys.readouterr().err
    assert not (tmp_path / "mark").exists()


@pytest.mark.parametrize("target", ["subprocess.call", "hawkes_study.calibrate", "pip.__main__.x"])
def test_a_function_of_the_wrong_kind_is_refused(target):
    with pytest.raises(hs.InputError, match="_target_ must be"):
        load_plan("table1", {"estimators.profile": {"_target_": target, "_partial_": True}})


def nested(item):
    return "a0: &a0 [1, 2]\n" + "".join(
        f"a{i + 1}: &a{i + 1} [{', '.join([item.replace('N', str(i))] * 9)}]\n" for i in range(9)
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (nested("*aN"), "aliases .* repeat more than"),
        (nested("'${aN}'"), "repeat more than"),
        ("a: &a [*a]", "refer to themselves"),
    ],
    ids=["aliases", "references", "cycle"],
)
@pytest.mark.parametrize("route", ["file", "study", "defaults", "group"])
def test_a_config_that_explodes_is_refused(tmp_path, text, message, route):
    file = tmp_path / ("start" if route == "group" else "study") / "bomb.yaml"
    file.parent.mkdir()
    file.write_text(f"# @package _global_\n{text}")
    if route == "defaults":
        file.with_name("mine.yaml").write_text("defaults: [bomb]")
    study = {"file": file, "study": "bomb", "defaults": "mine", "group": "table1"}[route]
    if route == "group" and "$" in text:  # a definition's references are never resolved
        assert load_plan(study, config_dir=tmp_path).config["starts"]["bomb"]["a1"][0] == "${a0}"
        return
    with pytest.raises(hs.InputError, match=message):
        load_plan(study, config_dir=tmp_path)

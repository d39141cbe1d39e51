"""A few numbers from each shipped component, which stand for its results.

`python tests/study/samples.py` adds those of new revisions to revisions.json, and changes no other.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np

import hawkes_study as hs
from hawkes_study.components import shipped_names
from hawkes_study.config.plan import load_plan
from hawkes_study.study.identity import code_of
from hawkes_study.study.targets import build_cached

FILE = Path(__file__).with_name("revisions.json")
SET1 = {"mu": 0.08, "eta": 0.1, "alpha_s1": 4, "alpha_s2": 26, "alpha_m": 5}
SET1 |= {"alpha_w1": 11, "alpha_w2": 7, "beta": 50, "xi": 2.7}
HAWKES = dict.fromkeys(["bid_ask", "absolute", "constant"], SET1) | {
    "classical": {"mu": 0.1, "alpha": 8, "beta": 50},
    "basic": {"mu": 0.1, "alpha": 8, "beta": 50},
    "symmetric": {"mu": 0.1, "alpha_s": 20, "alpha_c": 10, "beta": 50},
}
TWO_SCALES = {"mu": 0.1, "alpha_s": [200, 2], "alpha_c": [100, 1], "beta": [1000, 10]}
COMPONENTS = [(g, name) for g in ("model", "start", "estimator") for name in shipped_names(g)]


@cache
def scenario_of(model):
    sets = {f"+parameter_sets.{model}": HAWKES[model]} if model in HAWKES else {}
    overrides = {"model": model, "grid.sample_size": 500, **sets}
    return load_plan("baselines", overrides).study.cells[0].scenario


def sample(group, name):
    """The component's name with its revisions, and its numbers."""
    if group == "model":
        spec = (scenario := scenario_of(name)).model
        model = build_cached(group, spec)
        fits = [model.fit(model.simulate(scenario.truth, 500, seed)) for seed in range(3)]
        numbers = [(of_fit(fit), *map(values, model.derived_estimates(fit))) for fit in fits]
    else:
        spec = load_plan("table1").config[f"{group}s"][name]
        numbers = {"start": of_start, "estimator": of_estimator}[group](build_cached(group, spec))
    return ", ".join([f"{group} {name}", *code_of(spec)]), flat(numbers)


def of_start(start):
    model = hs.BidAskHawkes()
    points = start(model, model.simulate(SET1, 500, 0), SET1, np.random.default_rng(0))
    return list(map(values, points if isinstance(points, list) else [points]))


def of_estimator(estimator):
    if type(estimator).__name__ == "Own":
        return []  # it stands for the models' own fits
    model = hs.BidAskHawkes()
    starts = [SET1, {name: 1.5 * value for name, value in SET1.items()}]
    paths = [model.simulate(SET1, 1000, seed) for seed in range(2)]
    fits = [model.fit(path, start, estimator) for path in paths for start in starts]
    if type(estimator).__name__ == "Profile":  # which has another search for several rates
        model = hs.SymmetricHawkes(scales=2)
        fits.append(model.fit(model.simulate(TWO_SCALES, 1000, 0)))
    return list(map(of_fit, fits))


def of_fit(fit):
    return values(fit.params), values(fit.std_errors), fit.log_likelihood, fit.converged


def values(named):
    return list(named.values())


def flat(nested):
    if isinstance(nested, list | tuple):
        return [number for part in nested for number in flat(part)]
    return [float(f"{float(nested):.7g}")]


if __name__ == "__main__":
    known = json.loads(FILE.read_text())
    current = {key: known.get(key, numbers) for key, numbers in (sample(*c) for c in COMPONENTS)}
    lines = (f"{json.dumps(key)}: {json.dumps(numbers)}" for key, numbers in current.items())
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")

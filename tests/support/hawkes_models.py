"""One model of each kind beyond a single decay rate, with true parameters."""

import re

import numpy as np

import hawkes_study as hs

BID_ASK = {f"extension {name}": {"extension": name} for name in ("I", "II", "III", "IV", "V")} | {
    "three scales": {"scales": 3},
    "constant, two scales": {"variant": "constant", "scales": 2},
    "bins": {"bins": 3, "day_length": 40.0},
    "V, scales and bins": {"extension": "V", "scales": 2, "bins": 2, "day_length": 50.0},
}
CLASSICAL = {name: {"dimension": 2, "decay": name} for name in ("source", "target", "pair")} | {
    "basic": {"dimension": 4, "shared_mu": True},
    "one type, three scales": {"dimension": 1, "scales": 3},
    "two types, scales and bins": {"dimension": 2, "scales": 2, "bins": 2, "day_length": 30.0},
}
MODELS = {name: hs.BidAskHawkes(**options) for name, options in BID_ASK.items()}
MODELS |= {name: hs.ClassicalHawkes(**options) for name, options in CLASSICAL.items()}


def truth_of(model, seed=0):
    """Stable parameters that all differ. Each scale is thirty times slower than the last."""
    rng, params = np.random.default_rng(seed), {}
    reads = 4 if isinstance(model, hs.BidAskHawkes) else len(model.event_types)
    for name in model.parameters:
        scale = int(name.rpartition("_")[2]) - 1 if model.scales > 1 and name[0] in "abx" else 0
        rate, share = 1000 / 30**scale, rng.uniform(0.7, 1.3)
        if name.startswith("beta"):
            params[name] = rate * share
        elif re.match("alpha|xi", name):
            params[name] = rate * share * 0.5 / (reads * model.scales)
        else:
            params[name] = share * (0.03 if re.match("eta_[14]", name) else 0.3)
    return params

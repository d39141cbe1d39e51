"""Results that no run made, so that the right verdict on them is known."""

import json

import numpy as np
import xarray as xr

RUN = {"started": "", "system": "", "cpu": "", "numerics": "", "versions": {}}


def study(estimates, axes, paths=None, status=1, truth=None, specs=None, errors=1.0, **variables):
    """From arrays by [cell, replication], and by parameter too if `truth` names several.

    By default there is one parameter, theta, whose true value is 1, and cells share their paths.
    `truth` and `specs` may be lists, with an item for each cell.
    """
    values, dims = np.atleast_3d(np.array(estimates, float)), ("cell", "replication")
    shape = values.shape[:2]
    truths = truth if isinstance(truth, list) else [truth or {"theta": 1}] * shape[0]
    defaults = {"log_likelihood": 0.0, "max_log_likelihood": np.nan, "seconds": 1.0}
    defaults |= {"status": status, "evaluations": 1, "gradient_evaluations": 1, "observations": 1}
    data = {k: (dims, np.broadcast_to(v, shape)) for k, v in (defaults | variables).items()}
    for name, array in [("estimate", values), ("std_error", np.broadcast_to(errors, values.shape))]:
        data[name] = ((*dims, "parameter"), array)
        data[f"derived_{name}"] = ((*dims, "quantity"), np.empty((*shape, 0)))
    data["true"] = (("cell", "parameter"), np.array([[*own.values()] for own in truths], float))
    data["derived_true"] = (("cell", "quantity"), np.empty((shape[0], 0)))
    texts = []
    for i, (own, changes) in enumerate(zip(truths, specs or [{}] * shape[0], strict=True)):
        spec = {"truth": own, "model": {"_target_": "mine.Model"}, "fit_model": None}
        spec |= {"start": {"_target_": "mine.Start"}, "estimator": {"_target_": f"mine.Fit{i}"}}
        texts.append(json.dumps(spec | changes))
    on_cell = axes | {"path_id": paths or ["a"] * shape[0], "spec": texts}
    coords = {name: ("cell", labels) for name, labels in on_cell.items()}
    coords |= {"cell": range(shape[0]), "replication": range(shape[1])}
    coords |= {"parameter": list(truths[0]), "quantity": []}
    settings = {"name": "test", "axes": list(axes), "success_threshold": 0.2, "confidence": 0.95}
    runs = [RUN | {"config": {"seed": 0}}]
    return xr.Dataset(data, coords, {"study": json.dumps(settings), "provenance": json.dumps(runs)})


def declare(results, **settings):
    """Change what the results say of their study."""
    results.attrs["study"] = json.dumps(json.loads(results.attrs["study"]) | settings)


def sample(mean, std, size):
    """Values by [replication, parameter] whose mean and standard deviation are exactly these."""
    draws = np.random.default_rng(0).normal(size=(size, np.size(mean)))
    return mean + std * (draws - draws.mean(axis=0)) / draws.std(axis=0, ddof=1)


def hits(count, trials):
    return np.arange(trials) < count

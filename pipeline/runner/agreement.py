"""Whether a replication that is computed again gives what was stored, to within rounding."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hawkes_study.store.variables import VERSION1_VARIABLES

ReplicationValues = Mapping[str, NDArray[Any]]

COUNTS = ("evaluations", "gradient_evaluations")
# How far an estimate may move, in standard errors. Rounding can make an optimiser take other steps,
# which shows in its counts. It then stops anywhere within its own tolerance.
SLACK_AFTER_SAME_STEPS = 1e-5
SLACK_AFTER_OTHER_STEPS = 1e-2


def differences(
    stored: ReplicationValues, computed: ReplicationValues, exactly: bool = False
) -> list[str]:
    """The variables that differ. Timings never count, and an optimiser's counts only `exactly`."""
    took_same_steps = all(stored[name] == computed[name] for name in COUNTS if name in stored)
    slack = SLACK_AFTER_SAME_STEPS if took_same_steps else SLACK_AFTER_OTHER_STEPS
    differing = []
    ignored = {"seconds", *VERSION1_VARIABLES, *COUNTS * (not exactly)}
    for name in sorted((stored.keys() | computed.keys()) - ignored):
        old, new = (np.asarray(values.get(name, np.nan), float) for values in (stored, computed))
        if exactly or name in ("status", "on_boundary", "observations"):
            relative, absolute = 0.0, np.zeros(())
        elif name.endswith("estimate"):
            errors = stored.get(name.replace("estimate", "std_error"), np.zeros(()))
            relative, absolute = 1e-8, slack * np.nan_to_num(errors)
        elif name.endswith("log_likelihood"):
            relative, absolute = 1e-10, np.array(slack / 100)
        else:
            # The information is taken before the search's last step, which is not 0.
            relative, absolute = max(slack * 10, 1e-3 * name.endswith("std_error")), np.zeros(())
        if not np.allclose(new, old, relative, absolute, equal_nan=True):
            differing.append(name)
    return differing

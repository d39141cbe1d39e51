"""Every Hawkes model written out from its definition, in O(n^2).

A model here is a function from the parameters, and from a path's levels, to:
- `base(level, bin)`: the base rate of each type;
- `kicks(cause, level)`: the (excited type, size, decay rate) of all that an event adds;
- `wiped(cause, level)`: the types whose excitation that event first clears.
"""

import itertools

import numpy as np

ASK_UP, ASK_DOWN, BID_UP, BID_DOWN = range(4)
NAMES = ["mu", "eta", "alpha_s1", "alpha_s2", "alpha_m", "alpha_w1", "alpha_w2", "beta", "xi"]


def copy_of(p, name, index, count, label=""):
    return p[name if count == 1 else f"{name}_{label}{index + 1}"]


def bid_ask(p, extension=None, variant="relative", scales=1, bins=1):
    def base(level, b):
        def of(name):
            return copy_of(p, name, b, bins, "bin")

        if extension == "II":
            etas = np.array([of(f"eta_{m}") for m in (1, 2, 3, 4)])
            return np.array([of("mu_1"), 0, 0, of("mu_4")]) + etas * level
        return np.array([of("mu"), of("eta") * level, of("eta") * level, of("mu")])

    def kicks(cause, level):
        xi = ["xi_1", "xi_3", "xi_2", "xi_4"] if extension == "III" else ["xi"] * 4
        row = [
            ["alpha_s1", "alpha_w1", "alpha_w2", "alpha_41" if extension == "I" else None],
            ["alpha_m", xi[0], xi[1], "alpha_s2"],
            ["alpha_s2", xi[2], xi[3], "alpha_m"],
            ["alpha_14" if extension == "I" else None, "alpha_w2", "alpha_w1", "alpha_s1"],
        ][cause]
        for (excited, name), k in itertools.product(enumerate(row), range(scales)):
            rate = {"IV": f"beta_{cause + 1}", "V": f"beta_{excited + 1}"}.get(extension, "beta")
            if name:
                size = copy_of(p, name, k, scales) * (level if name.startswith("xi") else 1)
                yield excited, size, copy_of(p, rate, k, scales)

    def wiped(cause, level):
        resets = cause in (ASK_DOWN, BID_UP) and (variant != "constant" or level == 0)
        return (ASK_DOWN, BID_UP) if resets else ()

    return base, kicks, wiped


def classical(p, dimension, decay="shared", shared_mu=False, scales=1, bins=1):
    def base(level, b):
        names = ["mu" if shared_mu else f"mu_{i}" for i in range(dimension)]
        return np.array([copy_of(p, name, b, bins, "bin") for name in names])

    def kicks(j, level):
        for i, k in itertools.product(range(dimension), range(scales)):
            rate = {"shared": "", "source": f"_{j}", "target": f"_{i}", "pair": f"_{i}_{j}"}[decay]
            yield i, copy_of(p, f"alpha_{i}_{j}", k, scales), copy_of(p, f"beta{rate}", k, scales)

    return base, kicks, lambda cause, level: ()


def levels_of(bids, asks, variant="relative", tick=0.01):
    """Of the opening quote, and after each event."""
    above = np.round((asks - bids) / tick) - 1
    relative = 100 * above / ((asks + bids) / 2)
    return {"relative": relative, "absolute": above, "constant": 1.0 * (above > 0)}[variant]


def terms(model, times, types, levels, end, bins=1, day_length=np.inf):
    """Each event's intensity, and each type's integral up to each event and to the end."""
    base, kicks, wiped = model
    length = day_length / bins
    alive = np.empty((0, 4))  # rows of time, excited type, size and rate
    now, own, areas = 0.0, [], []
    for i, then in enumerate([*times, end]):
        born, excited, size, rate = alive.T
        lost = size * np.exp(-rate * (now - born)) * -np.expm1(-rate * (then - now)) / rate
        area = np.bincount(excited.astype(int), lost, len(base(0, 0))).astype(float)
        for b in range(int(now // length), int(then // length) + 1):
            overlap = min(then, (b + 1) * length) - max(now, b * length if b else 0)
            area += base(levels[i], b % bins) * overlap
        areas.append(area)
        if i < len(times):
            excitation = (size * np.exp(-rate * (then - born)))[excited == types[i]].sum()
            own.append(base(levels[i], int(then // length) % bins)[types[i]] + excitation)
            added = [(then, *kick) for kick in kicks(types[i], levels[i + 1])]
            alive = np.vstack([alive[~np.isin(excited, wiped(types[i], levels[i + 1]))], added])
        now = then
    return np.array(own), np.cumsum(areas, axis=0)


def log_likelihood(*arguments, **options):
    own, integrals = terms(*arguments, **options)
    with np.errstate(divide="ignore"):
        return np.log(own).sum() - integrals[-1].sum()


def residuals(model, times, types, *arguments, **options):
    integrals = terms(model, times, types, *arguments, **options)[1][:-1]
    return [np.diff(integrals[types == m, m], prepend=0) for m in range(integrals.shape[1])]


def on_quotes(p, time, bid, ask, variant="relative"):
    """The arguments of `terms` for Definition 1 on rows of quotes.

    The first row opens the window. A last row that changes nothing closes it.
    """
    time, bid, ask = np.subtract(time, time[0]), np.asarray(bid), np.asarray(ask)
    asks, bids = np.diff(ask), np.diff(bid)
    rows, types = np.nonzero(np.column_stack([asks > 0, asks < 0, bids > 0, bids < 0]))
    return (
        bid_ask(p, variant=variant),
        time[rows + 1],
        types,
        levels_of(bid, ask, variant),
        time[-1],
    )


def bid_ask_log_likelihood(p, time, bid, ask, variant="relative"):
    return log_likelihood(*on_quotes(p, time, bid, ask, variant))


def classical_log_likelihood(mu, alpha, beta, times, types, end):
    """alpha[i][j] is the effect of type j on type i. The window opens at 0."""
    p = {f"mu_{i}": value for i, value in enumerate(mu)} | {"beta": beta}
    p |= {f"alpha_{i}_{j}": value for (i, j), value in np.ndenumerate(alpha)}
    return log_likelihood(classical(p, len(mu)), times, types, np.zeros(len(times) + 1), end)


def bid_ask_sums(types, levels):
    """Definition 1 as seven decaying sums: what each event keeps of each, and what it adds.

    Sums 0 to 3 count each type. Sums 4 and 5 count the widening events since the last narrowing
    one, which also sets sum 6 to the level. `levels` has that of the opening quote first.
    """
    moves, narrows = np.eye(4)[types], np.isin(types, [ASK_DOWN, BID_UP])
    added = np.column_stack([moves, moves[:, [ASK_UP, BID_DOWN]], narrows * levels[1:]])
    kept = np.ones_like(added)
    kept[narrows, 4:] = 0
    return kept, added


# The sums that each type's intensity reads, in the order of their coefficients.
WIDENING_READS = {ASK_UP: [0, 2, 1], BID_DOWN: [3, 1, 2]}  # alpha_s1, alpha_s2, alpha_m
NARROWING_READS = {ASK_DOWN: [4, 5, 6], BID_UP: [5, 4, 6]}  # alpha_w1, alpha_w2, xi

"""The likelihood, residuals and estimators of any Hawkes model that a table describes."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hawkes_study import kernels
from hawkes_study.checks import InputError
from hawkes_study.estimators import Estimator, Own, estimate
from hawkes_study.estimators.bfgs import Bfgs
from hawkes_study.estimators.compiled import HawkesLikelihood
from hawkes_study.estimators.fit import Fit
from hawkes_study.estimators.likelihood import Likelihood
from hawkes_study.estimators.profile import Profile
from hawkes_study.estimators.restrictions import Restriction
from hawkes_study.inheritance import overrides
from hawkes_study.kernels.arrays import Floats
from hawkes_study.models.intervals import Events, in_a_row, intervals_of, split_at
from hawkes_study.models.model import Params
from hawkes_study.models.paths import EventPath, Observed, Paths, each_path
from hawkes_study.models.process import HawkesProcess
from hawkes_study.models.quotes import QuotePath
from hawkes_study.structure.rules import whole_of


class HawkesModel(HawkesProcess):
    """A Hawkes model whose intensities are linear in all its parameters but the decay rates.

    A subclass sets `table` to a `Table`, and gets a simulator, a likelihood, residuals and every
    estimator. Wherever a method takes a path, it also takes a list of independent paths;
    `intensities` is the exception.

    Args:
        scales: The number of time scales, up to 8. Each excitation is the sum of that many parts,
            each with its own decay rates and coefficients. Their names end in `_1` for the
            fastest, then `_2`, and so on.
        bins: The number of equal bins of the day, up to 100, each with its own base rates. Their
            names end in `_bin1`, `_bin2`, and so on.
        day_length: The length of that day, which begins when a path opens and then repeats. The
            default is 10:00 to 15:30 in seconds.
        paths: How many independent paths `simulate` returns.
        method: How paths are drawn: "exact" (by inversion), "thinning" or, in a model without
            quotes or resets, "branching".

    Example:
        A process with one self-exciting type::

            class SelfExciting(hs.HawkesModel):
                table = hs.Table(
                    sums={"recent": hs.Sum("beta", counts=["event"])},
                    intensities={"event": "mu + alpha * recent"},
                )
    """

    always_reported_axes = ("beta", "beta0")
    _exact_estimator = "profile"

    def likelihood(self, path: Observed) -> Likelihood:
        """The path's log-likelihood as a `Likelihood`, with an analytic gradient."""
        compiled = self._compiled(path)
        if self._has_shipped_likelihood:
            return compiled

        def with_gradient(params: Params) -> tuple[float, Floats]:
            value, gradient = compiled.value_and_gradient(self.point(params))
            return value, np.append(gradient, np.zeros(len(params) - len(gradient)))

        return self.likelihood_from(lambda p: compiled.value(self.point(p)), with_gradient)

    def log_likelihood(self, params: Params, path: Observed) -> float:
        """The log-likelihood of the path at `params`.

        With lambda_i(t) the intensity of type i just before the time t, it is::

            sum over scored events n of log lambda_type(n)(t_n)
                - sum over types i of the integral of lambda_i(t) over the window

        The window opens with no excitation. The value is -inf if a scored event has no positive
        intensity.
        """
        return self._compiled(path).value(self._decaying(params))

    def gradient(self, params: Params, path: Observed) -> Floats:
        """The gradient of the path's log-likelihood at `params`, in the order of `parameters`."""
        return self.likelihood(path).value_and_gradient(self._decaying(params))[1]

    def hessian(self, params: Params, path: Observed) -> Floats:
        """The Hessian of the path's log-likelihood at `params`, in the order of `parameters`."""
        return self.likelihood(path).hessian(self._decaying(params))

    def guess(self, path: Observed) -> dict[str, float]:
        """Starting values by name, from the path alone.

        The fastest decay rate is 0.5 over the lower quartile of the gaps between events, and
        each further scale is ten times slower. The base rates explain half of the events.
        """
        structure, design = self._structure, self._compiled(path).design
        gaps, levels = design.intervals.gaps[1:], design.intervals.levels[1:]
        fastest = 0.5 / np.quantile(gaps[gaps > 0], 0.25) if gaps.any() else 1 / design.duration
        most_terms = whole_of(structure).rules.terms.shape[1]
        own = self._with_rates(float(fastest), 1 / (2 * most_terms), 1.0)

        counts, integrals = np.zeros((2, len(own)))
        for event_type, j, bin_, per_level in structure.base_terms:
            counts[j] += design.counts[bin_ * len(self.event_types) + event_type]
            integrals[j] += design.base_integrals[:, 2 * bin_ + per_level].sum()
        for j in structure.base_rates.ravel().tolist():
            own[self.parameters[j]] = float(
                max(counts[j], 1) / (2 * (integrals[j] or design.duration))
            )
        for j in {
            t.coefficient for t in structure.sum_terms if structure.effects[t.sum, :, 2].any()
        }:
            own[self.parameters[j]] /= float(levels.mean()) or 1.0
        return self._example() | own

    def residuals(self, params: Params, path: Observed) -> list[Floats]:
        """The time-rescaled residuals of the path at `params`.

        An event's residual is the integral of its type's intensity since the last event of that
        type. Under the model they are independent and unit exponential. An event that is not
        scored has no residual, and the integral runs on past it.

        Returns:
            An array of residuals for each event type, in the order of `event_types`.
        """
        residuals, closers = self._by_interval(params, path), self._compiled(path).intervals.closers
        return [residuals[closers == kind] for kind in range(len(self.event_types))]

    def intensities(self, params: Params, path: EventPath, times: Floats) -> Floats:
        """The intensity of each event type just before each of the given times.

        Args:
            params: The parameters by name.
            path: One path.
            times: Times within the path's window, on the clock of `path.times`.

        Returns:
            An array with a row for each time and a column for each event type.
        """
        if not isinstance(path, EventPath):
            raise InputError(f"intensities takes one path, not a {type(path).__name__}")
        moments, places = np.unique(np.asarray(times, float), return_inverse=True)
        # An event's own time must not round to the other side of it.
        events = np.minimum(path.times.searchsorted(moments), len(path) - 1)
        elapsed = np.where(
            path.times[events] == moments, path.elapsed[events], moments - path.start
        )
        split, is_asked = split_at(elapsed, path, self._compiled(path).intervals, self._structure)
        result = np.empty((len(split.gaps), len(self.event_types)))
        kernels.compensator.residuals(self._process(self._decaying(params)), split, result)
        return np.asarray(result[is_asked][places])

    def _compiled(self, data: Observed) -> HawkesLikelihood:
        """The likelihood that the table defines, even if a subclass overrides it. It is cached."""
        known = data.likelihoods if isinstance(data, EventPath | Paths) else {}
        if self not in known:
            paths, structure = each_path(data), self._structure
            pieces = [intervals_of(p, self._events(p), structure, self.day_length) for p in paths]
            duration = max(path.duration for path in paths)
            known[self] = HawkesLikelihood(structure, in_a_row(pieces), duration)
        likelihood: HawkesLikelihood = known[self]
        return likelihood

    def _events(self, path: EventPath) -> Events:
        size, kinds = len(self.event_types), np.empty(len(path) + 1, np.uint8)
        types = kinds[1:]
        types[:] = path.types
        if isinstance(path, QuotePath) and size == 2:
            types %= 2  # the mid-price's moves up and down
        if types.max() >= size:
            i = int((types >= size).argmax())
            raise InputError(
                f"types[{i}] = {types[i]}, but this model has the types 0 to {size - 1}"
            )
        return Events(types, kinds, np.zeros(len(kinds)))

    def _can_fit(self, source: HawkesModel) -> bool:
        if self._has_quotes:
            return source._has_quotes
        size = len(self.event_types)
        return len(source.event_types) == size or (source._has_quotes and size == 2)

    @property
    def _simulation_settings(self) -> Sequence[str]:
        """The settings that leave the likelihood alone."""
        return ["method", "paths", *["day_length"] * (self.bins == 1)]

    def _by_interval(self, params: Params, path: Observed) -> Floats:
        process, none = self._process(self._decaying(params)), np.empty((0, 0))
        return kernels.compensator.residuals(process, self._compiled(path).intervals, none)

    def _pooled_residuals(self, params: Params, path: Observed) -> Floats:
        if overrides(self, "residuals"):
            return np.concatenate(self.residuals(params, path))
        closers = self._compiled(path).intervals.closers
        return np.asarray(self._by_interval(params, path)[closers < len(self.event_types)])

    @property
    def _has_scores(self) -> bool:
        return super()._has_scores or not overrides(self, "log_likelihood", "parameters")

    def _scores(self, fit: Fit, path: Observed) -> Floats:
        if super()._has_scores:
            return super()._scores(fit, path)
        return self._compiled(path).by_stretch(self.point(fit.params))[1]

    def _unidentified_under(self, restriction: Restriction) -> Sequence[str]:
        """A rate with no excitation, and the coefficients of two scales that share their rate."""
        names, fixed = self.parameters, restriction.is_fixed
        zero = {names[j] for j in np.flatnonzero(fixed & (restriction.offset == 0)).tolist()}
        idle = [rate for rate, own in self.coefficients_by_rate.items() if zero.issuperset(own)]
        forms = np.column_stack([restriction.offset, restriction.basis])  # of each parameter
        first: dict[tuple[object, ...], int] = {}  # the coefficient of each distinct regressor
        for term in self._structure.sum_terms:
            if not fixed[j := term.coefficient]:
                other = first.setdefault((term.event_type, term.sum, *forms[term.rate]), j)
                if (forms[other] != forms[j]).any():
                    idle += [names[other], names[j]]
        return list(dict.fromkeys(idle))

    def _compile_fit(self, estimator: Estimator | Own, restriction: Restriction | None) -> None:
        """Make numba compile the kernels that this estimator will need, on a tiny path."""
        ask_rises = QuotePath.from_quotes([0.0, 1.0, 3.0], [1, 1, 1], [2, 3, 4], tick=1)
        likelihood = self._compiled(ask_rises)
        point = np.array([*self._with_rates(1.0, 1.0, 1.0).values()])
        if isinstance(estimator, Bfgs | Profile | Own) and self._has_shipped_likelihood:
            quick = Bfgs(max_iterations=1) if isinstance(estimator, Bfgs) else Profile()
            estimate(quick, likelihood, point, restriction)
        if restriction or not isinstance(estimator, Profile):
            likelihood.hessian(point)

    @property
    def _bytes_per_event(self) -> int:
        """The peak memory of simulating, fitting and testing a path: measured, and rounded up."""
        structure = self._structure
        most_terms = max(np.bincount([term.event_type for term in structure.sum_terms])) + 2
        return int(160 + 16 * most_terms + 130 * structure.rates.size)

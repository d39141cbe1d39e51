"""Fit the model to real quotes, and hand the fit over to a study."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from hawkes_study.calibration.day import MAIN, Day, fit_day, models_of
from hawkes_study.calibration.handover import bootstrap_study, write_study
from hawkes_study.calibration.jumps import jump_table
from hawkes_study.calibration.read import read_days
from hawkes_study.calibration.settings import Settings
from hawkes_study.calibration.times import time_text
from hawkes_study.checks import InputError
from hawkes_study.outputs import OutputFolder
from hawkes_study.terminal import command_line

Quotes = str | os.PathLike[str] | pd.DataFrame

STUDY_FILE = "study.yaml"


def calibrate(
    quotes: Quotes | Iterable[Quotes], output: str | os.PathLike[str] | None = None, **options: Any
) -> "Calibration":
    """Fit each day of these files or data frames, and write the results to `output` if given.

    The options are those of `hawkes-study calibrate`, such as `symbol="IBM"` or `tick=0.05`.
    """
    settings = Settings.of(options)
    given = [quotes] if isinstance(quotes, str | os.PathLike | pd.DataFrame) else quotes
    rows = read_days([q if isinstance(q, pd.DataFrame) else Path(q) for q in given], settings)
    models = models_of(settings)
    with ThreadPoolExecutor(settings.workers or os.cpu_count()) as pool:
        days = list(pool.map(lambda label: fit_day(label, rows[label], models, settings), rows))
    if not any(day.fits for day in days):
        first, times = days[0], rows[days[0].label]["time"]
        raise InputError(
            f"{first.label} is {first.warnings[0]}. Its rows run from {time_text(times[0])} to "
            f"{time_text(times[-1])}: check --window (or give --window all) and the time zone"
        )
    calibration = Calibration(days, settings)
    if output is not None:
        calibration.write(output)
    return calibration


@dataclass(frozen=True)
class Calibration:
    days: list[Day]
    settings: Settings

    @cached_property
    def estimates(self) -> pd.DataFrame:
        """A row for each day. What the quotes do not determine is left empty."""
        rows = []
        for day in self.days:
            row: dict[str, Any] = {"day": day.label}
            if day.fits and day.path:
                fit = day.fit
                row |= fit.params | dict.fromkeys(fit.unidentified, float("nan"))
                row |= {f"se_{name}": error for name, error in fit.std_errors.items()}
                row |= {"events": len(day.path), "duration": day.path.duration, **day.scores[MAIN]}
                row |= {"residual_p_value": day.residual_p_value, "tick": day.path.tick}
                row |= {"resolution": day.resolution}
            rows.append(row | {"events": len(day.path or ()), "warnings": "; ".join(day.warnings)})
        return pd.DataFrame(rows, columns=max(map(list, rows), key=lambda names: len(names)))

    @cached_property
    def comparison(self) -> pd.DataFrame:
        """A row for each day and model. The day's best model has a `delta_aic` of 0."""
        table = pd.DataFrame(
            {"day": day.label, "model": name, "parameters": len(fit.params), **day.scores[name]}
            for day in self.days
            for name, fit in day.fits.items()
        )
        scores = table[["aic", "bic"]]
        return table.join(
            (scores - scores.groupby(table["day"]).transform("min")).add_prefix("delta_")
        )

    @cached_property
    def preparation(self) -> pd.DataFrame:
        """For each day, the rows that each rule touched."""
        rows = [{"day": day.label, **day.counts} for day in self.days]
        return pd.DataFrame(rows).fillna(0).convert_dtypes()

    @cached_property
    def jumps(self) -> pd.DataFrame:
        """The jump sizes of all days together."""
        return jump_table([day.path for day in self.days if day.path])

    @cached_property
    def study(self) -> dict[str, Any] | None:
        """The config of the bootstrap, or None if no day's fit can be simulated."""
        return bootstrap_study(self.days, self.jumps, self.settings.level_scale)

    def write(self, output: str | os.PathLike[str]) -> None:
        from hawkes_study.calibration.figures import plot_estimates, plot_jumps, plot_residuals
        from hawkes_study.report.formats import write_csv
        from hawkes_study.report.style import save

        folder = OutputFolder(output)
        with folder.drafts(replacing=[STUDY_FILE, "estimates.png", "estimates.pdf"]) as drafts:
            for name in ("estimates", "comparison", "preparation", "jumps"):
                write_csv(getattr(self, name), drafts / f"{name}.csv")
            if self.study:
                write_study(self.study, drafts / STUDY_FILE)
            fitted = [day for day in self.days if day.fits]
            save(plot_residuals(fitted), drafts / "residuals")
            save(plot_jumps(self.jumps), drafts / "jumps")
            if len(fitted) > 1:
                save(plot_estimates(self.estimates), drafts / "estimates")
        folder.write("summary.txt", f"{self.summary(folder.path)}\n".encode())

    def summary(self, folder: Path | None = None) -> str:
        """What the command prints. Given the written `folder`, it ends in the next command."""
        names = list(next(day.fit.params for day in self.days if day.fits))
        shown = self.estimates.set_index("day")
        errors = shown[[f"se_{name}" for name in names]].set_axis(names, axis=1)
        aic = self.comparison.pivot_table("delta_aic", "day", "model", sort=False)
        tables = {
            "Rows that each rule touched": (self.preparation.set_index("day"), "{:.10g}"),
            "Estimates": (shown[[*names, "events"]], "{:.4g}"),
            "Standard errors": (errors, "{:.3g}"),
            "AIC above the best model's": (aic, "{:.1f}"),
        }
        parts = [
            f"{title}\n{table.to_string(index_names=False, na_rep='', float_format=form.format)}"
            for title, (table, form) in tables.items()
        ]
        rejected, fitted = (shown["residual_p_value"] < 0.01).sum(), len(aic)
        notes = [f"The residuals reject the model at the 1% level on {rejected} of {fitted} days."]
        notes += [f"warning: {day.label}: {text}." for day in self.days for text in day.warnings]
        if left_out := [day.label for day in self.days if not day.can_be_simulated]:
            which = "The bootstrap leaves out" if self.study else "There is no bootstrap study of"
            notes.append(
                f"{which} {', '.join(left_out)}: only a sound, stable fit can be simulated."
            )
        parts.append("\n".join(notes))
        if folder:
            parts.append(f"Results are in {folder}")
            for study in OutputFolder(folder).ours([STUDY_FILE])[:1]:
                parts[-1] += f". To bootstrap the fit, run:\n{command_line('run', study)}"
        return "\n\n".join(parts)

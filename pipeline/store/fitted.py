"""What a store records about the fitted models, so that a report need not import them."""

from collections.abc import Iterable
from typing import Any

from hawkes_study.components import built
from hawkes_study.plan.cell import Cell, digest


def fitted_models(cells: Iterable[Cell]) -> dict[str, dict[str, Any]]:
    """By the digest of each model's spec. Likelihoods compare only over equal `event_types`."""
    specs = (cell.fit_model or cell.model for cell in cells)
    models = {digest(spec): built(spec) for spec in specs}
    return {
        key: {
            "parameters": list(model.parameters),
            "quantities": list(model.quantities),
            "event_types": len(getattr(model, "event_types", ())),
        }
        for key, model in models.items()
    }

"""Configs and modules that lie in a result folder, which may have been moved or handed over."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from omegaconf import DictConfig

from hawkes_study.config.python_values import escaped
from hawkes_study.store.variables import STORE_NAME
from hawkes_study.study.modules import SAVED_MODULES, Modules
from hawkes_study.trust import Code, require_trust

EARLIER_RUNS = "earlier"  # holds a numbered folder with each earlier config and its tables
LOCAL = "hawkes_study.cluster.local.Local"
VERSION1_CLUSTERS = {
    "hawkes_study.runner.local.local_cluster": LOCAL,
    "hawkes_study.runner.existing.existing_cluster": "hawkes_study.cluster.existing.Existing",
    "hawkes_study.runner.batch.BatchCluster": "hawkes_study.cluster.batch.Batch",
}


def as_saved_run(config: DictConfig, file: Path) -> DictConfig:
    """Adapt a config that a run saved: its output becomes the folder where the file lies now.

    A cluster's `_target_` from release 0.1 is also brought up to date. Other configs pass through.
    """
    cluster = config.get("cluster")
    if isinstance(cluster, DictConfig) and cluster.get("_target_") in VERSION1_CLUSTERS:
        cluster._target_ = VERSION1_CLUSTERS[cluster._target_]
    if (store := _result_folder(file.parent) / STORE_NAME).is_dir() and "estimators" in config:
        from hawkes_study.store.catalogue import Catalogue

        if any(
            run["config"]["output"] == config.get("output") for run in Catalogue.read(store).runs
        ):
            config.output = escaped(str(store.parent))
    return config


def require_trusted(
    modules: Modules, config: Mapping[str, Any], folders: Iterable[Path], chose_cluster: bool
) -> None:
    """Raise `InputError` if these folders hold somebody else's results, with code that would run.

    A cluster counts as code too: a job script runs commands, and a scheduler sends pickles.
    """
    for folder in map(_result_folder, folders):
        has_store, home = (folder / STORE_NAME).exists(), folder.resolve()
        code = [
            Code(str(file), source.text, file, may_be_edited=SAVED_MODULES not in file.parts)
            for source in modules.values()
            if (file := Path(source.file)).is_relative_to(
                home if has_store else home / SAVED_MODULES
            )
        ]
        if has_store and not chose_cluster and config["cluster"].get("_target_") != LOCAL:
            name = "the cluster in its config (or choose your own with cluster=NAME)"
            code.append(Code(name, cluster_text(config), folder, may_be_edited=True))
        require_trust(folder, code)


def _result_folder(config_folder: Path) -> Path:
    """The result folder of a config: its own folder, unless that is one of the earlier runs'."""
    above = config_folder.resolve().parent
    is_earlier = above.name == EARLIER_RUNS and (above.parent / STORE_NAME).exists()
    return above.parent if is_earlier else config_folder


def cluster_text(config: Mapping[str, Any]) -> str:
    return json.dumps(config["cluster"], sort_keys=True)

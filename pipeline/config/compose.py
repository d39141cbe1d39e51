"""Config files and overrides become one plain dict."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from hawkes_study.checks import InputError, one_of, unknown
from hawkes_study.components import is_spec
from hawkes_study.config.axes import DEFINED_UNDER
from hawkes_study.config.files import read_file
from hawkes_study.config.groups import Groups
from hawkes_study.config.limits import check_references
from hawkes_study.config.overrides import CHOSEN_GROUPS, Override
from hawkes_study.config.python_values import escaped
from hawkes_study.config.result_folder import as_saved_run
from hawkes_study.wording import listed

Config = dict[str, Any]

# Under these keys, an override may add an entry without Hydra's +.
OPEN_KEYS = {"grid", "parts", "restrictions", "tests", "statistics", *DEFINED_UNDER.values()}


def compose(
    overrides: Sequence[Override] = (),
    config_dir: Path | None = None,
    study: Path | Mapping[str, Any] | None = None,
) -> Config:
    """Merge the defaults, the study and the overrides into one dict, with references resolved.

    `study` is a file or a dict of plain data, which takes the place of `study=NAME`.
    """
    with _readable_errors():
        groups = Groups(config_dir)
        choices = [o for o in overrides if o.key in CHOSEN_GROUPS and isinstance(o.value, str)]
        config = _chosen(groups, {choice.key: choice.value for choice in choices}, study)
        for override in overrides:
            if override not in choices:
                _apply(override, config, groups)
        check_references(OmegaConf.to_container(config))
        here = study.parent if isinstance(study, Path) else Path()
        OmegaConf.register_new_resolver("here", lambda *_: str(here), replace=True)
        resolved: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
        _add_definitions(groups, resolved)
        return dict(resolved)


def to_yaml(config: Mapping[str, Any]) -> str:
    """Text that composes to this resolved config again."""
    return OmegaConf.to_yaml(escaped(config))


def _chosen(
    groups: Groups, chosen: dict[str, str], study: Path | Mapping[str, Any] | None
) -> DictConfig:
    """The defaults, merged with the study and the chosen model and cluster."""
    if study is not None and "study" in chosen:
        given = study if isinstance(study, Path) else "a dict"
        raise InputError(f"give either {given} or study={chosen['study']}, not both")
    config = groups.composed(chosen, with_study=study is None)
    OmegaConf.set_struct(config, False)
    HydraConfig.instance().set_config(config)  # this lets ${hydra:runtime.choices.model} resolve
    if isinstance(study, Path):
        name, own = study.stem, as_saved_run(read_file(study), study)
        if "defaults" in own:
            raise InputError(
                f"{study} has a defaults list: put it in DIR/study and use --config-dir DIR"
            )
    elif study is None:
        # A study file without Hydra's `@package _global_` header lands under its group's name.
        name, own = config.hydra.runtime.choices.study, config.pop("study", {})
    else:
        name, own = "study", OmegaConf.create(dict(study))
    del config["hydra"]
    for group in CHOSEN_GROUPS[1:]:
        if isinstance(own.get(group), DictConfig) and "_target_" in own[group]:
            del (own if group in chosen else config)[group]
    config.merge_with(own)
    for group in CHOSEN_GROUPS[1:]:
        if not isinstance(config[group], DictConfig | None):  # such as `model: absolute`
            config[group] = groups.definition(group, chosen.get(group, config[group]))
    config.name = escaped(name) if config.name is None else config.name
    return config


def _apply(override: Override, config: DictConfig, groups: Groups) -> None:
    """Set, add or delete one key. A grid axis or a component is replaced whole."""
    path = override.key.split(".")
    if len(path) == 1 and path[0] in OPEN_KEYS and isinstance(override.value, dict):
        for key, value in override.value.items():
            _apply(Override(f"{override.key}.{key}", value), config, groups)
        return
    parent: Any = config
    for depth, key in enumerate(path):
        if isinstance(parent, DictConfig) and key in parent.keys():  # noqa: SIM118 (sees ??? too)
            if depth == len(path) - 1 and override.deletes:
                del parent[key]
                return
            parent = parent.get(key) if depth < len(path) - 1 else None
        elif override.deletes or not (override.adds or path[0] in OPEN_KEYS):
            above = "".join(f"{part}." for part in path[:depth])
            known = [above + str(name) for name in parent] if isinstance(parent, DictConfig) else []
            if depth == 0 and key in config.grid:
                known = [f"grid.{key}"]
            if above == "cluster.":
                _refuse_key_of_other_cluster(key, groups)
            raise unknown("key", f"{above}{key}", known)
    merge = path[0] not in ("grid", "parts") and not is_spec(override.value)
    OmegaConf.update(config, override.key, override.value, merge=merge)


def _refuse_key_of_other_cluster(key: str, groups: Groups) -> None:
    """Raise `InputError` if some cluster has this key, since the user likely meant to choose it."""
    names = [name for name in groups.files("cluster") if key in groups.definition("cluster", name)]
    if names:
        choices = listed((f"cluster={name}" for name in names), len(names), "or")
        raise InputError(f"unknown key 'cluster.{key}' for the chosen cluster: it needs {choices}")


def _add_definitions(groups: Groups, config: Config) -> None:
    """Copy each file of the groups start, estimator and model into the config, for a grid to name.

    They go under `starts`, `estimators` and `models`, where the config's own entries override them.
    """
    for section in dict.fromkeys(DEFINED_UNDER.values()):
        group = section.removesuffix("s")
        own, files = config.get(section), groups.files(group)
        if not isinstance(own, dict):
            raise InputError(f"{section} must map names to definitions, not {own!r}")
        for name, entry in own.items():
            if not is_spec(entry):
                one_of(f"name without a _target_ in {section}:", name, files)
        for name in files:
            entry = own.get(name, {})
            if isinstance(entry, dict) and not is_spec(entry):
                own[name] = groups.definition(group, name) | entry


@contextmanager
def _readable_errors() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except UnicodeError as error:
        raise InputError(f"cannot read the config: save it as UTF-8 ({error})") from error
    except RecursionError as error:
        raise InputError("cannot read the config: it is nested too deeply") from error
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, OSError, ValueError) as error:
        message = str(error).split("\nSee http")[0].split("\nConfig search path")[0].strip()
        raise InputError(f"cannot read the config: {message}") from error

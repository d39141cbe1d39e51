"""Hydra's part: config files and overrides become one plain dict."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.core_plugins.file_config_source import FileConfigSource
from hydra._internal.utils import create_config_search_path
from hydra.core.config_loader import ConfigLoader
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.core.utils import setup_globals
from hydra.errors import HydraException
from hydra.plugins.config_source import ConfigResult
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from hawkes_study.checks import InputError, one_of, unknown
from hawkes_study.plan.spelling import check_spelling

Config = dict[str, Any]

CHOICES = ("study", "model", "cluster")  # groups of which a run uses one file
# Groups whose files a grid names, by the grid's key. Their definitions are copied into the config.
CATALOGUES = {"start": "starts", "estimator": "estimators", "fit_model": "models"}
OPEN = ("grid", "parts", *CATALOGUES.values())  # where a new key needs no +


def compose(
    overrides: Sequence[str] = (), config_dir: Path | None = None, file: Path | None = None
) -> Config:
    """The resolved config. `file`, a study's YAML or a run's config.yaml, replaces `study=`."""
    with readable_errors():
        parsed = OverridesParser.create().parse_overrides(list(overrides))
        if sweep := next((o for o in parsed if o.is_sweep_override()), None):
            raise InputError(
                f"{sweep.input_line} has several values: add --multirun for a run of each, "
                "or put them in [brackets] for a grid axis"
            )
        loader = config_loader(config_dir)
        chosen = {o.key_or_group: o.value() for o in parsed if o.key_or_group in CHOICES}
        config = choose(loader, chosen, file)
        for override in parsed:
            if override.key_or_group not in CHOICES:
                apply(override, config)
        resolved: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
        add_definitions(loader, resolved)
        return dict(resolved)


class CheckedFiles(FileConfigSource):
    """A user's config folder. Each file is checked as Hydra loads it."""

    def load_config(self, config_path: str) -> ConfigResult:
        check_spelling(Path(self.path, self._normalize_file_name(config_path)))
        return super().load_config(config_path)


def config_loader(config_dir: Path | None) -> ConfigLoader:
    search_path = create_config_search_path("pkg://hawkes_study.conf")
    if config_dir is not None:
        if not config_dir.is_dir():
            raise InputError(f"the config folder {config_dir} does not exist")
        search_path.prepend("command-line", f"file://{config_dir.resolve()}", anchor="main")
    loader = ConfigLoaderImpl(search_path)
    loader.repository.sources = [
        CheckedFiles(source.provider, source.full_path()) if source.scheme() == "file" else source
        for source in loader.get_sources()
    ]
    return loader


def choose(loader: ConfigLoader, chosen: dict[str, Any], file: Path | None) -> DictConfig:
    """The defaults, merged with the chosen file of each group."""
    for group, name in chosen.items():
        one_of(group, name, loader.get_group_options(group))
    if file and "study" in chosen:
        raise InputError(f"give either {file} or study={chosen['study']}, not both")
    overrides = [f"{group}='{name}'" for group, name in chosen.items()] + ["~study"] * bool(file)
    config = loader.load_configuration("config", overrides, RunMode.RUN, from_shell=False)
    OmegaConf.set_struct(config, False)
    name = file.stem if file else config.hydra.runtime.choices.study
    setup_globals()  # with the next line, this lets ${hydra:runtime.choices.model} resolve
    HydraConfig.instance().set_config(config)
    del config["hydra"]
    # A study file without Hydra's `@package _global_` header lands under its group's name.
    study = read(file) if file else config.pop("study", {})
    for group in CHOICES[1:]:
        if isinstance(study.get(group), DictConfig) and "_target_" in study[group]:
            del (study if group in chosen else config)[group]
    config.merge_with(study)
    for group in CHOICES[1:]:
        if not isinstance(config[group], DictConfig | None):  # such as `model: absolute`
            choice = chosen.get(group, config[group])
            one_of(group, choice, loader.get_group_options(group))
            config[group] = definition(loader, group, choice)
    config.name = name if config.name is None else config.name
    return config


def read(file: Path) -> DictConfig:
    check_spelling(file)
    config = OmegaConf.load(file)
    if not isinstance(config, DictConfig):
        raise InputError(f"{file} must hold keys and values")
    if "defaults" in config:
        raise InputError(
            f"{file} has a defaults list: put it in DIR/study and use --config-dir DIR"
        )
    return config


def apply(override: Override, config: DictConfig) -> None:
    """Set, add or delete one key. A grid axis is replaced whole, whatever form it had."""
    path = override.key_or_group.split(".")
    parent: Any = config
    for depth, key in enumerate(path):
        if isinstance(parent, DictConfig) and key in parent.keys():  # noqa: SIM118 (sees ??? too)
            if depth == len(path) - 1 and override.is_delete():
                del parent[key]
                return
            parent = parent.get(key) if depth < len(path) - 1 else None
        elif override.is_delete() or not (
            override.is_add() or override.is_force_add() or path[0] in OPEN
        ):
            above = "".join(f"{part}." for part in path[:depth])
            known = [above + str(name) for name in parent] if isinstance(parent, DictConfig) else []
            if depth == 0 and key in config.grid:
                known = [f"grid.{key}"]
            raise unknown("key", f"{above}{key}", known)
    merge = path[0] not in ("grid", "parts") or len(path) == 1
    OmegaConf.update(config, override.key_or_group, override.value(), merge=merge)


def add_definitions(loader: ConfigLoader, config: Config) -> None:
    """Put every file of the start, estimator and model groups beneath the config's own entries."""
    for axis, section in CATALOGUES.items():
        group, own = axis.removeprefix("fit_"), config[section]
        if not isinstance(own, dict):
            raise InputError(f"{section} must map names to definitions, not {own!r}")
        files = loader.get_group_options(group)
        for name, entry in own.items():
            if not (isinstance(entry, dict) and "_target_" in entry):
                one_of(f"name without a _target_ in {section}:", name, files)
        for name in files:
            entry = own.get(name, {})
            if isinstance(entry, dict) and "_target_" not in entry:
                own[name] = definition(loader, group, name) | entry


def definition(loader: ConfigLoader, group: str, name: str) -> Config:
    """One file of a group, on top of the files of that group that its defaults list names."""
    config = loader.repository.load_config(f"{group}/{name}")  # type: ignore[attr-defined]
    own: Any = OmegaConf.to_container(config.config)
    for base in config.defaults_list:
        if not base.is_self():
            own = definition(loader, group, base.get_name()) | own
    return dict(own)


@contextmanager
def readable_errors() -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", message=".*Defaults list is missing `_self_`")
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

"""The config groups: the shipped files, and beneath a config folder the user's own."""

import posixpath
import re
import shutil
import warnings
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import hydra
from hydra.core.global_hydra import GlobalHydra
from omegaconf import DictConfig, OmegaConf

from hawkes_study.checks import InputError, one_of
from hawkes_study.config.files import read_file

SHIPPED = Path(str(files("hawkes_study.conf")))


class Groups:
    def __init__(self, config_dir: Path | None) -> None:
        if config_dir is not None and not config_dir.is_dir():
            raise InputError(f"the config folder {config_dir} does not exist")
        self.config_dir = config_dir

    def files(self, group: str) -> dict[str, Path]:
        """The files of a group, by name. A user's file hides a shipped one of the same name."""
        folders = filter(None, [SHIPPED, self.config_dir])
        return {
            file.stem: file
            for folder in folders
            for file in sorted((folder / group).glob("*.yaml"))
        }

    def definition(self, group: str, name: object) -> dict[str, Any]:
        """One file of a group, on top of the files of that group that its defaults list names."""
        known = self.files(group)
        file = known[one_of(group, name, known)]
        config = OmegaConf.load(file) if file.is_relative_to(SHIPPED) else read_file(file)
        own: Any = OmegaConf.to_container(config)
        for base in own.pop("defaults", []):
            if base != "_self_":
                own = self.definition(group, base) | own
        return dict(own)

    def composed(self, chosen: dict[str, str], with_study: bool) -> DictConfig:
        """The defaults, merged by Hydra with the chosen file of each group.

        Hydra reads checked copies of the user's files, so it meets none that was not checked.
        """
        for group, name in chosen.items():
            one_of(group, name, self.files(group))
        overrides = ["hydra.searchpath=['pkg://hawkes_study.conf']", *["~study"] * (not with_study)]
        overrides += [f"{group}='{name}'" for group, name in chosen.items()]
        callers = GlobalHydra.instance().hydra  # the program that calls us may use Hydra too
        with TemporaryDirectory() as copies, warnings.catch_warnings():
            warnings.filterwarnings("ignore", message=".*Defaults list is missing `_self_`")
            shutil.copy(SHIPPED / "config.yaml", copies)
            for name in ["model/bid_ask", "cluster/local", *["study/laptop"] * with_study]:
                group = name.partition("/")[0]
                self._copy(f"{group}/{chosen[group]}" if group in chosen else name, Path(copies))
            GlobalHydra.instance().clear()
            try:
                with hydra.initialize_config_dir(copies, version_base="1.3"):
                    return hydra.compose("config", overrides, return_hydra_config=True)
            finally:
                GlobalHydra.instance().hydra = callers

    def _copy(self, name: str, copies: Path) -> None:
        """Copy the checked file of this name, and those that its defaults list leads to."""
        if self.config_dir is None or (copy := copies / f"{name}.yaml").exists():
            return
        candidates = (folder / f"{name}.yaml" for folder in (self.config_dir, SHIPPED))
        if (file := next(filter(Path.is_file, candidates), None)) is None:
            return
        config = read_file(file)
        package = re.search(r"^#\s*@package\s+\S+", file.read_text("utf-8-sig"), re.MULTILINE)
        copy.parent.mkdir(parents=True, exist_ok=True)
        header = package[0] if package else ""
        copy.write_text(f"{header}\n{OmegaConf.to_yaml(config)}", encoding="utf-8")
        plain: Any = OmegaConf.to_container(config)
        for entry in plain.get("defaults") or []:
            for group, options in entry.items() if isinstance(entry, dict) else [(".", entry)]:
                for option in options if isinstance(options, list) else [options]:
                    parts = (str(part).split()[-1].partition("@")[0] for part in (group, option))
                    path = posixpath.join("/", posixpath.dirname(name), *parts)
                    self._copy(posixpath.normpath(path).lstrip("/").removesuffix(".yaml"), copies)

"""Finding and reading `harness.toml`."""

import os
from pathlib import Path

from harness.config.observing import made_strict
from harness.config.schema import parse_toml, read_text, require_version, validate
from harness.config.settings import Project, ProjectFile
from harness.config.side_table import as_side
from harness.config.suite_table import read_suite
from harness.config.tolerances import load_tolerances
from harness.errors import ConfigError
from harness.formats import confined
from harness.rules import Tolerances

CONFIG = "harness.toml"
TOLERANCES = "tolerances.toml"


def find_config(start: Path) -> Path | None:
    candidates = (folder / CONFIG for folder in (start, *start.parents))
    return next((path for path in candidates if path.is_file()), None)


def load_project(config: str | os.PathLike[str] | None = None) -> Project:
    """`config` is a `harness.toml` or its folder; by default, the nearest one here or above."""
    path = _config_path(config)
    text = read_text(path, path.name)
    data = parse_toml(text, path.name)
    require_version(data, path.name)
    file = validate(data, ProjectFile, path.name)
    as_side(file.legacy, f"{path.name}: [legacy]")
    as_side(file.rewrite, f"{path.name}: [rewrite]")
    suites = {name: read_suite(name, file, path.name, text) for name in file.suite}
    rules = path.with_name(TOLERANCES)
    tolerances = load_tolerances(rules, TOLERANCES) if os.path.lexists(rules) else Tolerances()
    if not file.strict:
        tolerances = confined(tolerances)
    project = Project(config=path, seed=file.seed, suites=suites, tolerances=tolerances)
    return made_strict(project) if file.strict else project


def _config_path(config: str | os.PathLike[str] | None) -> Path:
    if config is None:
        found = find_config(Path.cwd())
        if found is None:
            raise ConfigError(
                f"no {CONFIG} in {Path.cwd()} or above. "
                "Start one with `harness init`, or name one with --config."
            )
        return found
    path = Path(config, CONFIG) if Path(config).is_dir() else Path(config)
    if not path.is_file():
        raise ConfigError(f"{path}: no such file. Check the path given for the configuration.")
    return path.parent.resolve() / path.name

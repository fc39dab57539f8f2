"""The places to which commands write new cases."""

from pathlib import Path

from harness.config.settings import Project
from harness.errors import ConfigError


def require_outside_corpora(project: Project, option: str, to: Path) -> None:
    """Refuses a place in any suite's corpus. `option` is the one that named it."""
    for corpus in (corpus for suite in project.suites.values() for corpus in suite.corpus):
        if to.resolve().is_relative_to((project.root / corpus).resolve()):
            raise ConfigError(f"{option}: `{to}` is in the corpus `{corpus}`. Name another place.")

import pytest
from hypothesis import HealthCheck, settings

from tests.pull_request import fake_github
from tests.scratch import Scratch

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path):
    root = tmp_path / "project"
    root.mkdir()
    return Scratch(root)


@pytest.fixture
def real_processes(project):
    """Each command of `project` starts a new interpreter, with one job for each core."""
    project.forks = False


@pytest.fixture
def github():
    with fake_github() as server:
        yield server

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from tests.support.pull_request import fake_github
from tests.support.scratch import Scratch

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# Hypothesis also draws on the constants of whichever of our modules are imported, and has no
# setting against that. A test's examples would then depend on the tests that ran before it.
providers.is_local_module_file = lambda path: False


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


@pytest.fixture
def red(project):
    """Of three cases, the first two differ, and all three have a difference that a rule frees."""
    rules = '[[rule]]\npath = "bleu"\nepsilon = 1e-3\nwhy = "float order"'
    legacy = "return {'engines': [{'cer': 0.1, 'bleu': 0.5}] * len(x)}"
    rewrite = "return {'engines': [{'cer': 0.1 if x == 'ok' else 0.2, 'bleu': 0.50001}] * len(x)}"
    project.functions(legacy, rewrite, "phase = 5", cases=["long", "s", "ok"], rules=rules)
    return project

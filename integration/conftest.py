import pytest

from tests.support.scratch import Scratch


@pytest.fixture
def project(tmp_path):
    """These tests are about real installations, so each command starts a new interpreter."""
    root = tmp_path / "project"
    root.mkdir()
    return Scratch(root, forks=False)

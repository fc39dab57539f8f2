import pytest


@pytest.fixture(autouse=True)
def _measure_workers(monkeypatch):
    """Under coverage, only these tests pay for measuring the workers that call functions."""
    monkeypatch.setenv("MEASURE_WORKERS", "1")

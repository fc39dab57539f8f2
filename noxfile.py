"""`nox` runs the checks; `nox -s bench` runs the benchmarks."""

import shutil
from pathlib import Path

import nox

nox.options.default_venv_backend = "uv|virtualenv"


def install(session: nox.Session, *requirements: str) -> None:
    # Sides never write bytecode, so without this each one would compile scipy and pandas anew.
    compiled = ["--compile-bytecode"] if session.venv_backend == "uv" else []
    session.install(*compiled, *requirements)


@nox.session
def lint(session: nox.Session) -> None:
    """ruff on all code; strict mypy and the import layers on the source."""
    session.install("-e", ".[lint,test,dask,postgres]")
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("mypy")
    session.run("lint-imports")


@nox.session
def tests(session: nox.Session) -> None:
    """The tests that need only Python and git."""
    install(session, "-e", ".[test]")
    session.run("pytest", *(session.posargs or ["-n", "auto"]))


@nox.session(venv_backend="uv")
def lowest(session: nox.Session) -> None:
    """The same tests on the oldest version of each library that pyproject.toml allows."""
    session.install("--resolution=lowest-direct", "-e", ".")
    # The newest pyarrow needs NumPy 2 and does not declare it.
    install(session, "-e", ".[test]", "pyarrow<22")
    session.run("pytest", *(session.posargs or ["-n", "auto"]))


@nox.session(default=False)
def coverage(session: nox.Session) -> None:
    """The same tests with branch coverage, which must reach the floor in pyproject.toml."""
    install(session, "-e", ".[test]")
    session.run("coverage", "erase")
    measuring = {"PYTHONPATH": str(Path("tests/support/measuring").resolve())}
    session.run("pytest", *(session.posargs or ["-n", "auto"]), env=measuring)
    session.run("coverage", "combine", "--quiet")
    session.run("coverage", "report")


@nox.session
def integration(session: nox.Session) -> None:
    """The tests that need other programs. Name some: `nox -s integration -- integration/sdks`."""
    listed = [f"--requirement={path}" for path in Path("integration").glob("*/requirements.txt")]
    install(session, "-e", ".[test,dask,postgres]", *listed)
    session.run("pytest", *(session.posargs or ["-n", "auto", "integration"]))


@nox.session(default=False)
def postgres(session: nox.Session) -> None:
    """The part of `integration` that starts a PostgreSQL server of its own, on loopback."""
    install(session, "-e", ".[test,postgres]")
    session.run("pytest", *(session.posargs or ["integration/postgres"]))


@nox.session
def workflows(session: nox.Session) -> None:
    """actionlint on this repository's workflows."""
    if shutil.which("actionlint") is None:
        session.error("prerequisite missing: actionlint")
    session.run("actionlint", external=True)


@nox.session(default=False)
def bench(session: nox.Session) -> None:
    """Each benchmark beside its peer. Name some to run only those: `nox -s bench -- csv`."""
    install(session, ".", "-r", "benchmarks/requirements.txt")
    session.run("python", "-m", "benchmarks", *session.posargs)

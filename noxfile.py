"""`nox` runs the checks; `nox -s bench` runs the benchmarks."""

import shutil

import nox

nox.options.default_venv_backend = "uv|virtualenv"


def install(session: nox.Session, *requirements: str) -> None:
    # Sides never write bytecode, so without this each one would compile scipy and pandas anew.
    compiled = ["--compile-bytecode"] if session.venv_backend == "uv" else []
    session.install(*compiled, *requirements)


def integration(session: nox.Session, *requirements: str) -> None:
    install(session, "-e", ".[test]", *requirements)
    session.run("pytest", f"integration/{session.name}", *session.posargs)


@nox.session
def lint(session: nox.Session) -> None:
    """ruff on all code; strict mypy and the import layers on the source."""
    session.install("-e", ".[lint,test,dask]")
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("mypy")
    session.run("lint-imports")


@nox.session
def tests(session: nox.Session) -> None:
    """The tests that need only Python and git."""
    install(session, "-e", ".[test]")
    session.run("pytest", *(session.posargs or ["-n", "auto"]))


@nox.session
def packaging(session: nox.Session) -> None:
    """Installs the project as users do, and compares two real virtual environments."""
    integration(session, "uv")


@nox.session
def languages(session: nox.Session) -> None:
    """Sides in Node, Perl and Python 3.8."""
    integration(session)


@nox.session
def cluster(session: nox.Session) -> None:
    """A real Dask scheduler and its workers, on loopback."""
    integration(session, "-e", ".[dask]")


@nox.session
def sdks(session: nox.Session) -> None:
    """The five providers' official SDKs, against the shipped fixtures."""
    integration(session, "-r", "integration/sdks/requirements.txt")


@nox.session
def clients(session: nox.Session) -> None:
    """HTTP clients in Python, curl, Java and Node, and the network namespace."""
    integration(session, "-r", "integration/clients/requirements.txt")


@nox.session
def browser(session: nox.Session) -> None:
    """The HTML report in headless Chromium."""
    integration(session, "playwright")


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

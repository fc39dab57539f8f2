"""Put on the path of a `ref` side: logs the repository's files and the packages that it runs."""

from __future__ import annotations

import os
import sys
from typing import Any


def watch(log: str, repository: str) -> None:
    installed = tuple(
        os.path.join(os.path.realpath(prefix), "") for prefix in (sys.prefix, sys.base_prefix)
    )
    installed = tuple(prefix for prefix in installed if not repository.startswith(prefix))

    packages = set()

    def record(line: str) -> None:
        with open(log, "ab") as file:
            file.write(os.fsencode(line) + b"\0")

    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("exec", "import"):
            file = getattr(arguments[0], "co_filename", None) if event == "exec" else arguments[1]
            if isinstance(file, str) and os.path.isfile(file):
                path = os.path.realpath(file)
                if path.startswith(repository) and not path.startswith(installed):
                    record(path)
                if (package := installed_package(path)) not in packages:
                    packages.add(package)
                    record(package)

    record("")
    sys.addaudithook(on_event)


def installed_package(path: str) -> str:
    """The top-level name, which no path in the log can be mistaken for."""
    below = path.replace("/dist-packages/", "/site-packages/").partition("/site-packages/")
    return below[2].partition("/")[0].partition(".")[0]


def run_the_hidden_sitecustomize() -> None:
    sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = this


if __name__ == "sitecustomize":
    watch(os.environ["HARNESS_WATCH_LOG"], os.environ["HARNESS_WATCH_REPOSITORY"])
    run_the_hidden_sitecustomize()

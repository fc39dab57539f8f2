"""A note on changed dependency files, which can move two live sides' outputs alike."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping

from harness.config import Project
from harness.model import Notice
from harness.wording import some_of

_DEPENDENCY_FILE = re.compile(
    r"""(.*/)?(
    [^/]*(requirements|constraints)[^/]*\.(txt|in|pip) | (requirements|constraints)/[^/]+\.(txt|in)
    | [^/]+\.lock | [^/]+\.lockfile | [^/]+[.-]lock\.(json|ya?ml|toml) | pylock(\.[^/]+)?\.toml
    | pyproject\.toml | setup\.(py|cfg) | Pipfile | pixi\.toml | (environment|conda)[^/]*\.ya?ml
    | package\.json | npm-shrinkwrap\.json | bun\.lockb | deno\.jsonc?
    | go\.(mod|sum) | Cargo\.toml | Gemfile | [^/]+\.gemspec | composer\.json | cpanfile | mix\.exs
    | pom\.xml | build\.gradle(\.kts)? | libs\.versions\.toml | build\.sbt | deps\.edn
    | [^/]+\.(cs|fs|vb)proj | packages\.config | Directory\.Packages\.props
    | Package\.(swift|resolved) | pubspec\.yaml | DESCRIPTION | (Project|Manifest)\.toml
    | conanfile\.(txt|py) | vcpkg\.json
    | \.(python|node|ruby)-version | \.nvmrc | \.tool-versions | (Docker|Container)file[^/]*
    )""",
    re.VERBOSE,
)


def is_dependency_file(name: str) -> bool:
    """Whether a file of this name says which libraries or runtime get installed."""
    return _DEPENDENCY_FILE.fullmatch(name) is not None


def dependency_notices(
    project: Project, changed: Collection[str], guarded: Mapping[str, Collection[str]]
) -> Iterator[Notice]:
    """`guarded` holds each suite's changed legacy code, of which the gate speaks already."""
    files = sorted(filter(is_dependency_file, changed), key=lambda n: (posixpath.dirname(n), n))
    unguarded = [
        (suite.name, name)
        for suite in project.suites.values()
        for name in files
        if suite.baseline == "live" and name not in guarded.get(suite.name, ())
    ]
    if unguarded:
        suites, names = zip(*unguarded, strict=True)
        yield Notice(
            "note",
            f"{some_of(suites)}: a dependency file was changed ({some_of(names)}), "
            "so both live sides may have moved alike\n"
            f'to make that need an issue, list it in `legacy.sources`, as in ["{names[0]}"]; '
            "or freeze the suite, or give legacy an environment of its own",
        )

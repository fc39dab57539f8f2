"""The ways in which a commit message names an issue of this repository."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from harness.vcs.git import GitError, git

_NUMBER = r"[1-9][0-9]{0,9}(?!\w)"
_REFERENCE = re.compile(
    rf"""
    https?://(?:www\.)?(?P<host>[\w.-]+)(?::[0-9]+)?/(?P<path>[\w./-]+?)(?:/-)?
        /issues/(?P<linked>{_NUMBER})
    | https?://[^\s,;)\]>]+
    | (?<![\w&/\#.-])(?P<repository>[\w.-]+(?:/[\w.-]+)+)(?P<theirs>\#{_NUMBER}(?:/\#{_NUMBER})*)
    | (?P<ours>(?:(?<![\w&/\#])\#|(?<![\w&\#-])GH-){_NUMBER}(?:/(?:\#|GH-){_NUMBER})*)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_REMOTE = re.compile(r"(?:\w+://)?(?:[^/]+@)?([\w.-]+)(?::[0-9]+(?=/))?[:/]/?(.+?)(?:\.git)?/?")


class Repository(NamedTuple):
    """One name that this repository goes by, in lower case."""

    host: str
    path: str


def own_repositories(folder: Path, env: Mapping[str, str]) -> list[Repository]:
    """The one that CI names, as issues are verified there; without one, the clone's remotes."""
    if path := env.get("GITHUB_REPOSITORY", "").strip().lower():
        server = env.get("GITHUB_SERVER_URL")
        urls = [server] if server else ["https://github.com", env.get("GITHUB_API_URL", "")]
        return [Repository(urlsplit(url).hostname or "", path) for url in urls]
    try:
        settings = git(folder, "config", "--get-regexp", r"^remote\..*\.url$").lower()
    except GitError:
        return []
    remotes = (_REMOTE.fullmatch(line.partition(" ")[2]) for line in settings.splitlines())
    return [Repository(*remote.groups()) for remote in remotes if remote]


def issues_named(message: str, own: Iterable[Repository] = ()) -> list[int]:
    """`other/repo#1`, `page#1` and `&#39;` name none of this repository's."""
    names = set(own)
    paths = {repository.path for repository in names}
    numbers = []
    for found in _REFERENCE.finditer(message.lower()):
        if (found["host"], found["path"]) in names:
            numbers.append(found["linked"])
        elif found["ours"] or found["repository"] in paths:
            numbers += re.findall("[0-9]+", found["ours"] or found["theirs"])
    return list(dict.fromkeys(map(int, numbers)))

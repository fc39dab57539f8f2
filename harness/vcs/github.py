"""Reading issues from GitHub's REST API."""

import os
import re
import time
from collections.abc import Mapping
from http import HTTPStatus
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urljoin, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

import msgspec
from msgspec import Struct

from harness.errors import ToolingError

_DEFAULT_API = "https://api.github.com"
_MOST_REQUESTS = 4
_LONGEST_WAIT = 10
_LONGEST_COMPLAINT = 4096
_REDIRECTS = (301, 302, 307, 308)


class ApiError(ToolingError):
    """GitHub gave no answer about an issue."""


class RefusedError(ApiError):
    """GitHub will not tell of this number, though it may of another."""


class Issue(Struct, frozen=True):
    title: str = ""
    labels: frozenset[str] = frozenset()
    """In lower case, as GitHub does not tell labels apart by case."""
    flaw: str = ""
    """Why the number is not an issue at all, such as `is a pull request`."""


class _Label(Struct):
    name: str = ""


class _Answer(Struct):
    title: str
    labels: list[_Label | str]
    pull_request: Any = None


class _NoRedirects(HTTPRedirectHandler):
    """urllib would hand the token to whichever host a redirect names."""

    def redirect_request(self, *arguments: Any, **options: Any) -> None:
        return None


class GitHub:
    """Reads the issues of one repository, each only once."""

    def __init__(self, api: str, repository: str, token: str, timeout: float = 10) -> None:
        self._api = api.rstrip("/")
        self._repository = repository
        self._token = token
        self._timeout = timeout
        self._known: dict[int, Issue] = {}

    @classmethod
    def from_environment(cls, env: Mapping[str, str] = os.environ) -> "GitHub | None":
        token, repository = (env.get(f"GITHUB_{n}", "").strip() for n in ("TOKEN", "REPOSITORY"))
        if not token or not repository:
            return None
        return cls(env.get("GITHUB_API_URL", "").strip() or _DEFAULT_API, repository, token)

    def issue(self, number: int) -> Issue:
        if number not in self._known:
            try:
                self._known[number] = self._fetch(number)
            except (ApiError, OSError, HTTPException, ValueError) as error:
                reason = str(getattr(error, "reason", error)).replace(self._token, "***")
                kind = RefusedError if isinstance(error, RefusedError) else ApiError
                raise kind(f"#{number} could not be read from GitHub: {reason}") from None
        return self._known[number]

    def _fetch(self, number: int) -> Issue:
        self._require_usable()
        url = f"{self._api}/repos/{self._repository}/issues/{number}"
        for _ in range(_MOST_REQUESTS):
            try:
                return self._get(url)
            except HTTPError as error:
                with error:
                    complaint = error.read(_LONGEST_COMPLAINT).lower()
                if error.code == HTTPStatus.NOT_FOUND:
                    return Issue(flaw=f"is not in {self._repository}, or the token cannot read it")
                if error.code == HTTPStatus.GONE and b"disabled" in complaint:
                    raise RefusedError(
                        f"issues are disabled in {self._repository}. "
                        "Enable them; for another tracker, the gate takes --no-verify-issues"
                    ) from None
                if error.code == HTTPStatus.GONE:
                    return Issue(flaw="was deleted")
                url, last = self._next_try(url, error), error.code
        raise ApiError(f"it answered {last} {_MOST_REQUESTS} times. Run again later")

    def _require_usable(self) -> None:
        if urlsplit(self._api).scheme not in ("http", "https"):
            raise ApiError("GITHUB_API_URL is not an http or https address. Correct it")
        if not re.fullmatch(r"[\w.-]+/[\w.-]+", self._repository, re.ASCII):
            raise ApiError("GITHUB_REPOSITORY is not OWNER/NAME. Correct it")
        if not re.fullmatch(r"[!-~]+", self._token):
            raise ApiError("GITHUB_TOKEN holds a character that no token has. Set it again")

    def _get(self, url: str) -> Issue:
        headers = {
            "Accept": "application/vnd.github+json",
            "Authorization": f"Bearer {self._token}",
            "User-Agent": "regression-harness",
            "X-GitHub-Api-Version": "2022-11-28",
        }
        request = Request(url, headers=headers)
        with build_opener(_NoRedirects).open(request, timeout=self._timeout) as response:
            body = response.read()
        try:
            answer = msgspec.json.decode(body, type=_Answer)
        except msgspec.DecodeError:
            raise ApiError("the answer is not an issue. Check GITHUB_API_URL") from None
        if answer.pull_request is not None:
            return Issue(answer.title, flaw="is a pull request")
        names = (label if isinstance(label, str) else label.name for label in answer.labels)
        return Issue(answer.title, frozenset(map(str.lower, names)))

    def _next_try(self, url: str, error: HTTPError) -> str:
        if error.code in _REDIRECTS:
            moved = urljoin(url, error.headers.get("Location", ""))
            if urlsplit(moved)[:2] != urlsplit(self._api)[:2]:
                raise ApiError("it redirects to another host. Check GITHUB_API_URL")
            return moved
        wait = error.headers.get("Retry-After", "")
        if wait.isdecimal() and int(wait) <= _LONGEST_WAIT:
            time.sleep(int(wait))
        elif wait or error.code == 429 or error.headers.get("X-RateLimit-Remaining") == "0":
            raise ApiError("the rate limit is reached. Run again later")
        elif error.code >= HTTPStatus.INTERNAL_SERVER_ERROR:
            time.sleep(0.25)
        else:
            # A token that may read issues alone gets a 403 for the number of a pull request.
            kind = RefusedError if error.code == HTTPStatus.FORBIDDEN else ApiError
            raise kind(f"it answered {error.code}. Check that GITHUB_TOKEN may read issues")
        return url

"""The answers that GitHub documents for one issue, from a server on loopback."""

import socket

import pytest

from harness.vcs.github import ApiError, GitHub
from tests.support.pull_request import TOKEN, fake_github, issue


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with fake_github() as running:
        yield running


def ask(server, *answers, **env):
    server.answer(1, *answers)
    return GitHub.from_environment(server.env | env).issue(1)


def test_an_issue_is_asked_for_once_with_the_token(server):
    github = GitHub.from_environment(server.env)
    assert github.issue(123) is github.issue(123)
    assert github.issue(123).labels == {"bug", "regression-intentional"}
    assert server.requests == [("/repos/o/r/issues/123", f"Bearer {TOKEN}")]


@pytest.mark.parametrize(
    ("answer", "flaw"),
    [
        (issue("x", pull_request={}), "is a pull request"),
        ((404, {}, {}), "is not in o/r, or the token cannot read it"),
        ((410, {}, {}), "was deleted"),
    ],
)
def test_a_number_that_is_no_issue_has_no_labels(server, answer, flaw):
    found = ask(server, answer)
    assert (found.flaw, found.labels) == (flaw, set())


def test_a_transferred_issue_is_followed(server):
    server.answers["/repositories/9/issues/4"] = [issue("moved")]
    moved = (301, {"Location": f"{server.url}/repositories/9/issues/4"}, {})
    assert ask(server, moved).labels == {"moved"}


def test_the_token_never_follows_a_redirect_to_another_host(server):
    with fake_github() as other, pytest.raises(ApiError, match="another host"):
        ask(server, (301, {"Location": f"{other.url}/repos/o/r/issues/123"}, {}))
    assert other.requests == []


@pytest.mark.parametrize("first", [(429, {"Retry-After": "0"}, {}), (502, {}, {})])
def test_a_passing_trouble_is_waited_out(server, first):
    assert ask(server, first, issue("x")).labels == {"x"}


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [
        ((403, {"X-RateLimit-Remaining": "0"}, {}), "rate limit"),
        ((429, {"Retry-After": "600"}, {}), "rate limit"),
        ((401, {}, {}), "answered 401"),
        ((410, {}, {"message": "Issues are disabled for this repo"}), "issues are disabled in o/r"),
        ((301, {"Location": "/repos/o/r/issues/1"}, {}), "301 4 times"),
        ((200, {}, "a login page"), "not an issue"),
    ],
)
def test_no_answer_is_an_error(server, answer, complaint):
    with pytest.raises(ApiError, match=complaint):
        ask(server, answer)


def test_a_malformed_token_is_not_shown(server):
    with pytest.raises(ApiError, match="GITHUB_TOKEN") as raised:
        ask(server, issue(), GITHUB_TOKEN="made-up\nsecret")
    assert "secret" not in str(raised.value)


def test_a_silent_server_times_out(server):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        github = GitHub(f"http://127.0.0.1:{silent.getsockname()[1]}", "o/r", TOKEN, timeout=0.05)
        with pytest.raises(ApiError, match="timed out"):
            github.issue(1)

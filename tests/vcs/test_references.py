"""Which issues of this repository a commit message names."""

import pytest

from harness.vcs.references import Repository, issues_named, own_repositories

OWN = [Repository("github.com", "o/r")]


@pytest.mark.parametrize(
    ("message", "issues"),
    [
        ("Fix #12, (#3) and #12.\n#7 other/repo#4 &#39; #1a2b3c page#5", [12, 3, 7]),
        ("GH-123, gh-4; HIGH-5 X-GH-6 GH-7a", [123, 4]),
        ("o/r#1 (O/R#2) x/o/r#3 o/r2#4 no/r#5", [1, 2]),
        ("#122/#123/GH-124 o/r#5/#6", [122, 123, 124, 5, 6]),
        ("other/repo#1/#2 docs/#3", []),
        (
            "https://github.com/o/r/issues/1. <https://github.com/o/r/issues/2#issuecomment-3>",
            [1, 2],
        ),
        ("https://github.com/o/other/issues/1 https://elsewhere.invalid/o/r/issues/2", []),
        ("https://docs.invalid/o/r#1 https://docs.invalid/GH-2 (https://docs.invalid),#3", [3]),
    ],
)
def test_a_message_names_only_this_repositorys_issues(message, issues):
    assert issues_named(message, OWN) == issues


@pytest.mark.parametrize(
    "url",
    [
        "git@git.invalid:Group/sub/r.git",
        "ssh://git@git.invalid:2222/group/sub/r.git",
        "https://ci:made-up@git.invalid/group/sub/r/",
    ],
)
def test_outside_ci_the_remotes_name_the_repository(project, url):
    project.git("init")
    project.git("remote", "add", "origin", url)
    message = "group/sub/r#1 https://git.invalid/group/sub/r/-/issues/2"
    assert issues_named(message, own_repositories(project.root, {})) == [1, 2]
    assert issues_named(message, own_repositories(project.root, {"GITHUB_REPOSITORY": "o/r"})) == []

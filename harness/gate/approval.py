"""Whether each loosening has an issue to stand for it, and what to do where it has none."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal

from harness.gate.blame import UNCOMMITTED
from harness.gate.loosening.state import Level, Loosening
from harness.model import Notice
from harness.vcs.github import ApiError, GitHub, Issue, RefusedError
from harness.vcs.history import Branch, Commit
from harness.vcs.references import issues_named, own_repositories
from harness.wording import some_of, visible

_MOST_DETAILS = 3
_NO_TOKEN = "set GITHUB_TOKEN and GITHUB_REPOSITORY"

Finding = tuple[Literal["failure", "inconclusive", "note"], str]


class Approval:
    def __init__(self, branch: Branch, *, verify: bool) -> None:
        self._branch = branch
        self._commits = {commit.id: commit for commit in branch.commits}
        self._verify = verify
        self._github = GitHub.from_environment() if verify else None
        self._repositories = own_repositories(branch.top, os.environ)
        self._answers: dict[int, Issue | ApiError] = {}
        self._outage: ApiError | None = None

    def notices(self, blamed: Iterable[tuple[Loosening, frozenset[str]]]) -> Iterator[Notice]:
        alike: dict[tuple[str, str, Level, int | None], list[Loosening]] = defaultdict(list)
        for found, commits in blamed:
            for commit in sorted(commits):
                alike[commit, found.words, found.level, found.issue].append(found)
        for (commit, *_), group in alike.items():
            if commit == UNCOMMITTED:
                level, rest = self._uncommitted(group[0])
            else:
                level, rest = self._judge(group[0], self._commits[commit])
            first, *advice = rest.split("\n")
            lines = [f"{_in_words(group)}, {first}", *_details(group), *advice]
            yield Notice(level, "\n".join(lines))

    def _uncommitted(self, found: Loosening) -> Finding:
        advice = f"commit it with a message that names {_wanted(found)}, or undo it"
        return "failure", f"in uncommitted changes, which name no issue\n{advice}"

    def _judge(self, found: Loosening, commit: Commit) -> Finding:
        where = f"in {commit.id[:7]}"
        issues = issues_named(commit.message, self._repositories)
        named = [number for number in issues if found.issue in (None, number)]
        named = [number for number in named if number != found.spent_issue]
        if not named:
            lack = f"does not name #{found.issue}" if found.issue else "names no other issue"
            lack = lack if issues else "names no issue"
            return "failure", f"{where}, which {lack}\n{self._way_out(found, commit)}"
        if self._github is None:
            return self._unverified(found, f"{where}, which names {_numbers(named)}")
        return self._verified(self._github, found, commit, named)

    def _verified(
        self, github: GitHub, found: Loosening, commit: Commit, named: list[int]
    ) -> Finding:
        """One issue that fits is enough, whatever became of the others."""
        where = f"in {commit.id[:7]}"
        flaws, errors = [], []
        for number in named:
            answer = self._issue(github, number)
            if isinstance(answer, ApiError):
                errors.append(answer)
            elif flaw := _flaw(answer, found.level):
                flaws.append(f"#{number} {flaw}")
            else:
                return "note", f"{where}, approved by #{number}"
        if errors:
            return "inconclusive", f"{where}, is not verified\n{errors[0]}"
        advice = f"label the issue and run again, or {self._way_out(found, commit)}"
        return "failure", f"{where}, which names no issue that fits: {'; '.join(flaws)}\n{advice}"

    def _issue(self, github: GitHub, number: int) -> Issue | ApiError:
        """Once GitHub is down, it is asked nothing more."""
        if number not in self._answers:
            try:
                self._answers[number] = self._outage or github.issue(number)
            except RefusedError as error:
                self._answers[number] = error
            except ApiError as error:
                self._answers[number] = self._outage = error
        return self._answers[number]

    def _unverified(self, found: Loosening, told: str) -> Finding:
        told += f", not verified to have the label {' or '.join(found.level.value)}"
        if found.level is Level.HARD:
            also = "" if self._verify else ", and leave out --no-verify-issues"
            return "inconclusive", f"{told}\na hard change must be verified: {_NO_TOKEN}{also}"
        if self._verify and os.environ.get("CI", "").lower() not in ("", "0", "false"):
            return "inconclusive", f"{told}\n{_NO_TOKEN}; for another tracker, --no-verify-issues"
        return "note", told

    def _way_out(self, found: Loosening, commit: Commit) -> str:
        short = commit.id[:7]
        if commit.id == self._branch.head:
            how = "git commit --amend"
        elif any(len(each.parents) > 1 for each in self._branch.commits[:-1]):
            how = f"git rebase -i --rebase-merges {self._branch.merge_base[:7]}"
        else:
            how = f"git rebase -i {self._branch.merge_base[:7]}"
        return (
            f"reword {short} to name {_wanted(found)} ({how}); "
            "or undo the change in one commit, and make it again in one that names the issue"
        )


def _flaw(issue: Issue, level: Level) -> str:
    labelled = issue.labels.intersection(level.value)
    return issue.flaw or ("" if labelled else f"lacks the label {' or '.join(level.value)}")


def _wanted(found: Loosening) -> str:
    labels = " or ".join(found.level.value)
    if found.issue:
        return f"#{found.issue}, labelled {labels}"
    return f"{'a new' if found.spent_issue else 'an'} issue labelled {labels}"


def _numbers(numbers: list[int]) -> str:
    return ", ".join(f"#{number}" for number in numbers)


def _details(group: list[Loosening]) -> list[str]:
    details = dict.fromkeys(found.detail for found in group if found.detail)
    return [visible(detail) for detail in list(details)[:_MOST_DETAILS]]


def _in_words(group: list[Loosening]) -> str:
    first = group[0]
    if first.subject[0] in ("rule", "check"):
        return first.words
    suites = some_of(found.suite for found in group if found.suite)
    items = some_of(found.item for found in group if found.item)
    return (f"{suites}: " if suites else "") + first.words + (f" ({items})" if items else "")

"""Where only one side refuses a case, its pin holds what `observe` saw of the rewrite."""

import json

import pytest

from tests.waivers.test_except import PINS, accept, excepted

SUITE = 'rejects = ["ValueError"]\nobserve = "all"'
RETURNS, RAISES = "return [1]", "raise ValueError(%r)"
WARNS = "print(%r, file=sys.stderr); return [1]"


def accepted(project, legacy, rewrite):
    project.functions(
        f"if x == 2: return 0\n{legacy}", f"if x == 2: return 0\n{rewrite}", SUITE, cases=(1, 2)
    )
    assert project.run().code == 1
    accept(project)


def code_with(project, body, module="new"):
    project.function(module, f"if x == 2: return 0\n{body}  # {module}")
    return project.run().code


@pytest.mark.parametrize(
    ("legacy", "rewrite", "first"),
    [(RETURNS, RAISES, "no items"), (RETURNS, RAISES, ""), (RAISES % "no", WARNS, "no items")],
    ids=["a message", "no message", "the rewrite accepts"],
)
def test_another_message_fails(project, legacy, rewrite, first):
    accepted(project, legacy, rewrite % first)
    assert project.run().code == 0
    assert code_with(project, rewrite % "oops") == 1


def test_a_promoted_message_holds_until_legacy_has_it_too(project):
    accepted(project, RETURNS, RAISES % "no items")
    excepted(project, "--promote")
    assert code_with(project, RAISES % "oops") == 1
    assert code_with(project, RAISES % "no items") == 0
    assert code_with(project, RAISES % "no items", "old") == 0


def test_a_pin_that_was_stored_without_the_message_keeps_its_meaning(project):
    accepted(project, RETURNS, RAISES % "no items")
    pin = json.loads(project.read(PINS)) | {"rewrite": '{"refused": "ValueError"}'}
    project.write(PINS, json.dumps(pin) + "\n")
    assert code_with(project, RAISES % "oops") == 0

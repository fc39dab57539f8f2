"""A reader of the tutorial gets from a module, its tests and a rewrite to a first find."""

import json
import re

from tests.support.manual import blocks, check_session
from tests.support.scratch import REPO


def test_four_commands_give_a_corpus_a_figure_and_a_find(project):
    for name, language, content in blocks(REPO / "docs/recipes/no-corpus.md"):
        if name:
            project.write(name, content)
        elif language == "console":
            check_session(project, re.sub("harness explore.*", r"\g<0>; test $? = 1", content))
    assert json.loads(project.read("found.jsonl"))["args"][0] == 7350

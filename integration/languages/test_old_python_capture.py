"""`capture` and `coverage` on a Python that is too old for the harness's own libraries."""

from tests.support.scratch import require

CODE = """
def each(items):
    for item in items:
        yield item
def f(items):
    if not items:
        return None
    return repr(list(each(items)))
"""


def test_python_3_8_is_captured_and_measured_as_this_python_is(project):
    python = require("python3.8")
    project.write("old.py", CODE)
    project.write("new.py", CODE)
    project.configure(
        f"""
        corpus = "calls.jsonl"
        legacy = {{ function = "old:f", interpreter = "{python}" }}
        rewrite.function = "new:f"
        args = ["{{*json.args}}"]
        """
    )
    done = project.harness("capture", "--", python, "-c", "import old; old.f((b'a', 1))")
    assert done.stdout == "1 call, 1 distinct, 1 new\n"
    files = project.reported("coverage").report["coverage"]
    gaps = [(file["missing_lines"], file["missing_branches"]) for file in files]
    assert gaps == [([6], [[5, 6]])] * 2

"""Noticing that both sides would run one program."""

import pytest


@pytest.mark.parametrize(
    ("file", "flag", "cause"),
    [("app.py", "-u", "same_code"), ("app.py", "-P", None), ("old/app.py", "-u", None)],
)
def test_a_module_in_the_cwd_that_hides_the_rewrite(project, file, flag, cause):
    for name in (file, "old/app.py", "src/app.py"):
        project.write(name, "print('same')")
    project.configure(f"""
        legacy = {{ command = "{{python}} {flag} -m app", pythonpath = ["old"] }}
        rewrite = {{ command = "{{python}} {flag} -m app", pythonpath = ["src"] }}
    """)
    assert project.run().cause == cause

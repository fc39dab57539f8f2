"""`examples/billing`, as it is and with faults planted in it."""

import pytest


def test_it_passes_without_a_doubt(project):
    project.copy("examples/billing")
    finished = project.run()
    assert (finished.code, finished.report["notices"]) == (0, [])


@pytest.mark.parametrize(
    ("old", "new", "case", "place"),
    [
        ("cents FROM", "nullif(cents, 0) FROM", "within-free-minutes", "$.invoices[*].cents"),
        ("due.customer = calls.customer", "true", "two-customers", "$.calls[*].invoice"),
    ],
)
def test_a_fault_fails_its_own_case(project, old, new, case, place):
    project.copy("examples/billing")
    project.edit("rewrite.py", old, new)
    finished = project.run()
    assert {name for name, cause in finished.causes.items() if cause} == {case}
    assert f"(database)  {place}" in finished.stdout

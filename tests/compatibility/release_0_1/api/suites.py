"""Suites as pytest tests, as written for release 0.1. One of them is meant to fail."""

import harness

test_phase = harness.as_tests(phase=1)
test_case = harness.as_tests(suite="different", case="one", config="harness.toml", repeats=1)
test_live = harness.as_tests(suite="unfrozen", case="two", live=True)

import harness

test_narrative = harness.as_tests(phase=3)

import harness

test_text_metrics = harness.as_tests(phase=1)

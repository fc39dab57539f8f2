import harness

test_document_metrics = harness.as_tests(phase=4)

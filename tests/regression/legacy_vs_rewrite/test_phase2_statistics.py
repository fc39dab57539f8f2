import harness

test_statistics = harness.as_tests(phase=2)

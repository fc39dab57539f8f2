import harness

test_cloud_engines = harness.as_tests(phase=6)

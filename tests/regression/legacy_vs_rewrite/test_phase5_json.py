import harness

test_json_report = harness.as_tests(suite="report_json")

import harness

test_csv_report = harness.as_tests(suite="report_csv")

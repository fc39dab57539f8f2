import harness

test_html_report = harness.as_tests(suite="report_html")

"""A run, as a terminal report, JSON, JUnit, Markdown or HTML."""

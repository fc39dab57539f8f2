"""One case from its input to its verdict, and a run of many over an executor."""

"""What `capture` and `coverage` start in each Python process that runs the user's code."""

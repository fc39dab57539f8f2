"""Programs that run in the user's interpreter. They import nothing of the harness."""

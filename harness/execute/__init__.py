"""(entry point, case) -> outcome: commands, warm workers and their environment."""

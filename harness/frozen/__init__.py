"""The project's `frozen/` folder: evidence that the harness writes and people review."""

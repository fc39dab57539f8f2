"""What starts in each Python process of a `ref` side, to log the files that it runs."""

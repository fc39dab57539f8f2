"""The two TOML files and the corpora they name, as validated, immutable settings."""

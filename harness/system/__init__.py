"""Calls to the operating system. Only `atomic_files` works without POSIX."""

"""Calls to the operating system. Only `atomic_files` and `disk` load without POSIX."""

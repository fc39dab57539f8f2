"""Git LFS, which leaves a small pointer in place of a file that was not fetched."""

POINTER_START = b"version https://git-lfs.github.com/spec/v1"


def is_lfs_pointer(start: bytes) -> bool:
    """`start` is a file's content, or its first bytes."""
    return start.startswith(POINTER_START)

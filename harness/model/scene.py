"""Small pictures of a difference, which travel with a case's result to the HTML report."""

from typing import Literal

from msgspec import Struct


class Picture(Struct, frozen=True):
    """An image that any browser shows."""

    type: Literal["image/png", "image/webp", "image/svg+xml"]
    content: bytes


class Scene(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One image, frame or page as each side made it. A side that lacks it has no picture."""

    output: str
    title: str
    legacy: Picture | None = None
    rewrite: Picture | None = None
    changes: Picture | None = None
    """Legacy's picture, with the pixels that changed marked."""

    @property
    def size(self) -> int:
        return sum(len(each.content) for each in (self.legacy, self.rewrite, self.changes) if each)

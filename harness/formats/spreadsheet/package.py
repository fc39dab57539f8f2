"""The zip of XML parts that an .xlsx or .ods file is."""

import io
from collections.abc import Iterator
from typing import TYPE_CHECKING
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from lxml import etree

from harness.values import Unreadable, too_large

if TYPE_CHECKING:
    from lxml.etree import _Element as Element
else:
    Element = etree._Element

__all__ = ["ENCRYPTED", "Element", "elements", "local_name", "parsed", "require_sound", "rewritten"]

MAX_UNPACKED_BYTES = 512 << 20
ENCRYPTED = "it is encrypted. Save it without a password."
_ENCRYPTED_FLAG = 1


def require_sound(package: ZipFile) -> None:
    """`zipfile` reads no more of a part than the size that is added up here."""
    parts = package.infolist()
    if any(part.flag_bits & _ENCRYPTED_FLAG for part in parts):
        raise Unreadable(ENCRYPTED)
    if (size := sum(part.file_size for part in parts)) > MAX_UNPACKED_BYTES:
        raise too_large(f"{size:,} bytes once unpacked", f"{MAX_UNPACKED_BYTES >> 20} MiB")
    if len(parts) != len(set(package.namelist())):
        raise ValueError("two of its parts have one name")


def parsed(package: ZipFile, part: str) -> Element:
    with package.open(part) as stream:
        return etree.parse(stream).getroot()


def elements(package: ZipFile, part: str, *tags: str) -> Iterator[Element]:
    """Each as it ends. It is then thrown away, so that a long part is never whole in memory."""
    with package.open(part) as stream:
        for _, element in etree.iterparse(stream, tag=tags, remove_comments=True, remove_pis=True):
            yield element
            element.clear()
            previous, parent = element.getprevious(), element.getparent()
            if previous is not None and parent is not None:
                parent.remove(previous)


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def rewritten(package: ZipFile, part: str, content: bytes) -> bytes:
    """The package, with other content in one part."""
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as copy:
        for each in package.infolist():
            own = content if each.filename == part else package.read(each)
            copy.writestr(ZipInfo(each.filename), own, each.compress_type)
    return buffer.getvalue()

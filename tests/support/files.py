"""Small made-up images, arrays, PDF files and archives."""

import io
import struct
import tarfile
import zipfile
import zlib

import numpy as np
from PIL import Image


def written(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def picture(pixels=(), mode="RGB", size=(20, 10), ground="white"):
    made = Image.new(mode, size, ground)
    for place, colour in dict(pixels).items():
        made.putpixel(place, colour)
    return made


def saved(*frames, kind="PNG", **options):
    more = {"save_all": True, "append_images": frames[1:]} if frames[1:] else {}
    return written(lambda out: frames[0].save(out, kind, **more, **options))


def png(pixels=(), mode="RGB", size=(20, 10), **options):
    return saved(picture(pixels, mode, size), **options)


def raw_png(width, height, depth, colour_type, rows, **chunks):
    """Pillow cannot write 16-bit colour, nor a header that lies."""
    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    data = zlib.compress(b"".join(b"\0" + row for row in rows))
    parts = {"IHDR": header, **chunks, "IDAT": data, "IEND": b""}
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(f">I4s{len(v)}sI", len(v), k.encode(), v, zlib.crc32(k.encode() + v))
        for k, v in parts.items()
    )


def raw_tiff(samples, bits=16, deflated=False, planar=1):
    """One RGB pixel, with any further samples as extra channels."""
    data = struct.pack(f"<{len(samples)}{'H' if bits == 16 else 'B'}", *samples)
    data = zlib.compress(data) if deflated else data
    tags = {256: 1, 257: 1, 258: bits, 259: 8 if deflated else 1, 262: 2, 273: 8}
    tags |= {277: len(samples), 278: 1, 279: len(data), 284: planar}
    tags |= {338: 0} if samples[3:] else {}
    entries = b"".join(struct.pack("<HHII", tag, 3, 1, value) for tag, value in tags.items())
    start = struct.pack("<2sHI", b"II", 42, 8 + len(data))
    return start + data + struct.pack("<H", len(tags)) + entries + bytes(4)


def npy(values, dtype=None):
    return written(lambda out: np.save(out, np.asarray(values, dtype)))


def npz(save=np.savez, **arrays):
    return written(lambda out: save(out, **arrays))


def pdf(*pages, title="a", drawing="", size="200 100", trailer=""):
    """Each page is lines of text. `drawing` holds PDF operators that come before them."""
    kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        f"<< /Title ({title}) >>",
    ]
    for page in pages:
        lines = enumerate(page.split("\n"))
        body = drawing + "".join(f" BT /F 12 Tf 10 {80 - 20 * n} Td ({s}) Tj ET" for n, s in lines)
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {size}] /Contents {len(objects) + 2} 0 R"
            " /Resources << /Font << /F 3 0 R >> >> >>",
            f"<< /Length {len(body)} >>\nstream\n{body}\nendstream",
        ]
    text, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    end = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R /Info 4 0 R {trailer} >>\n"
    return f"{text}{table}{end}startxref\n{len(text)}\n%%EOF\n".encode()


def zipped(members, year=2020, method=zipfile.ZIP_STORED):
    def write(out):
        with zipfile.ZipFile(out, "w") as archive:
            for name, content in members.items():
                archive.writestr(zipfile.ZipInfo(name, (year, 1, 1, 0, 0, 0)), content, method)

    return written(write)


def tarred(*members, mode="w"):
    """Each member is a name, its content, and perhaps other fields of its header."""

    def write(out):
        with tarfile.open(fileobj=out, mode=mode) as archive:
            for name, content, *fields in members:
                entry = tarfile.TarInfo(name)
                for field, value in {"size": len(content), **dict(*fields)}.items():
                    setattr(entry, field, value)
                archive.addfile(entry, io.BytesIO(content))

    return written(write)

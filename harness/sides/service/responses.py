"""A response as two outputs: its head, and its body under the suffix of its media type."""

import codecs
import re
from collections import defaultdict

import msgspec
import webencodings

from harness.model import HEAD_SUFFIX
from harness.sides.service.client import Response
from harness.sides.service.stand_ins import StandIns

_ABOUT_TRANSPORT = {
    *("date", "server", "connection", "keep-alive"),
    *("transfer-encoding", "content-length", "content-encoding"),
}
# Python's own table differs between releases and machines, and snapshots keep these names.
_SUFFIXES = {
    **{name: f".{name}" for name in ("json", "jsonl", "ndjson", "xml", "html", "csv", "yaml")},
    **{name: f".{name}" for name in ("toml", "pdf", "zip", "tar", "png", "gif", "webp", "bmp")},
    "jpeg": ".jpg",
    "tiff": ".tiff",
    "svg+xml": ".svg",
    "markdown": ".md",
    "tab-separated-values": ".tsv",
    "javascript": ".txt",
    "www-form-urlencoded": ".txt",
    "vnd.apache.parquet": ".parquet",
    "vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
}
_JSON = (".json", ".jsonl", ".ndjson")
_PARAMETER = re.compile(r';\s*([^\s;=]+)=(?:"([^"\\]*)"|([^\s;"]*))\s*')
_MEDIA_TYPE = re.compile(rf"(?P<name>[^\s;/]+/[^\s;]+)\s*(?P<more>(?:{_PARAMETER.pattern})*);?")


class MediaType(msgspec.Struct, frozen=True):
    name: str
    parameters: dict[str, str] = {}

    @classmethod
    def of(cls, header: str) -> "MediaType":
        """One that is malformed is kept whole, as its name."""
        found = _MEDIA_TYPE.fullmatch(header)
        listed = _PARAMETER.findall(found["more"]) if found else []
        parameters = {name.lower(): quoted or plain for name, quoted, plain in listed}
        if found is None or len(parameters) < len(listed):
            return cls(header)
        if "charset" in parameters:
            parameters["charset"] = parameters["charset"].lower()
        return cls(found["name"].lower(), parameters)

    @property
    def suffix(self) -> str:
        kind, _, subtype = self.name.partition("/")
        known = _SUFFIXES.get(subtype.removeprefix("x-")) or _SUFFIXES.get(subtype.split("+")[-1])
        return known or (".txt" if kind == "text" else ".bin")

    def __str__(self) -> str:
        implied = ("charset", "utf-8") if self.suffix in _JSON else None
        listed = (
            f'{name}="{value}"' if ";" in value else f"{name}={value}"
            for name, value in sorted(self.parameters.items())
            if (name, value) != implied
        )
        return "; ".join((self.name, *listed))


def outputs_of(name: str, response: Response, stand_ins: StandIns) -> dict[str, bytes]:
    headers: dict[str, list[str]] = defaultdict(list)
    for header, value in response.headers:
        if header not in _ABOUT_TRANSPORT:
            headers[header].append(stand_ins.put_in(value).decode("latin-1"))
    if "set-cookie" in headers:  # Their order counts only among those of one name.
        headers["set-cookie"].sort(key=lambda cookie: cookie.partition("=")[0])
    types = [MediaType.of(text) for text in headers.get("content-type", ())]
    if types:
        headers["content-type"] = list(map(str, types))
    listed = {key: all if len(all) > 1 else all[0] for key, all in sorted(headers.items())}
    head = msgspec.json.format(msgspec.json.encode({"status": response.status, "headers": listed}))
    suffix, body = _decoded(response.body, types[-1] if types else MediaType(""))
    body = stand_ins.put_in_json(body) if suffix in _JSON else stand_ins.put_in(body)
    return {f"{name}{HEAD_SUFFIX}": head + b"\n", f"{name}.body{suffix}": body}


def _decoded(body: bytes, media: MediaType) -> tuple[str, bytes]:
    """The suffix, and the body with its text in UTF-8. XML says its own encoding."""
    if not body:  # As after HEAD, or with 204: whatever the header says, it is no document.
        return ".txt", body
    encoding = webencodings.lookup(media.parameters.get("charset", "utf-8"))
    is_text = media.suffix in _JSON or (media.name.startswith("text/") and media.suffix != ".xml")
    if not is_text or (encoding and encoding.name == "utf-8"):
        return media.suffix, body
    try:
        text = encoding.codec_info.decode(body)[0].encode() if encoding else None
    except UnicodeError:
        text = None
    if text is None:
        return ".bin", body
    # The mark outranks a `<meta charset>`, as the header did.
    return media.suffix, codecs.BOM_UTF8 + text if media.suffix == ".html" else text

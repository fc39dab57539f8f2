"""The formats that come with the harness, as rows that can be searched without loading any."""

from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from harness.model import DATABASE_OUTPUT, OBSERVED_OUTPUTS
from harness.values import ONE_FRAME, WITH_FRAMES


class BuiltIn(NamedTuple):
    source: str
    """Its module below `harness.formats`, and its class."""
    suffixes: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    """The names of its class's `options`. A rule that sets one loads the module, which must
    therefore import no heavy library until an output is read."""
    was_bytes: bool = False
    """Whether release 0.1 compared these suffixes as bytes. See `released.py`."""
    has_members: bool = False
    """Whether its files hold others, which are outputs of their own."""
    layout: Literal["text", "value", "lines", "table"] = "text"
    """How `explore` takes a case of this format apart to change it."""


BUILT_IN = {
    "json": BuiltIn("json_data:JsonFormat", (".json",), layout="value"),
    "jsonl": BuiltIn("json_data:JsonLines", (".jsonl", ".ndjson"), layout="lines"),
    "csv": BuiltIn(
        "table.csv_format:Csv",
        (".csv", ".tsv"),
        ("header", "quoting", "ordered_columns"),
        layout="table",
    ),
    "frame": BuiltIn("frames.alone:OneFrame", options=("ordered_columns",)),
    "frames": BuiltIn("frames.inside:Frames", options=("ordered_columns",)),
    "parquet": BuiltIn(
        "table.arrow.format:Parquet", (".parquet",), ("ordered_columns",), was_bytes=True
    ),
    "arrow": BuiltIn(
        "table.arrow.format:Arrow", (".arrow", ".feather"), ("ordered_columns",), was_bytes=True
    ),
    "fixed": BuiltIn("fixed_width:FixedWidth", options=("ordered_columns", "widths")),
    "spreadsheet": BuiltIn(
        "spreadsheet.format:Spreadsheet",
        (".xlsx", ".xlsm", ".xls", ".ods"),
        ("ordered_columns", "header", "formulas"),
        was_bytes=True,
    ),
    "sqlite": BuiltIn(
        "sqlite.format:Sqlite", (".sqlite", ".sqlite3", ".db"), ("ordered_columns",), was_bytes=True
    ),
    "database": BuiltIn("dump.format:DatabaseDump", options=("ordered_columns",)),
    "html": BuiltIn("markup.format:Html", (".html", ".htm")),
    "svg": BuiltIn("markup.format:Svg", (".svg",)),
    "xml": BuiltIn("markup.format:Xml", (".xml",)),
    "text": BuiltIn("text:Text", (".txt", ".md", ".log", "")),
    "bytes": BuiltIn("binary:Bytes"),
    "yaml": BuiltIn("files.yaml_data:Yaml", (".yaml", ".yml"), was_bytes=True),
    "toml": BuiltIn("files.toml_data:Toml", (".toml",), was_bytes=True),
    "image": BuiltIn(
        "files.image:Image",
        (".png", ".jpg", ".jpeg", ".gif", ".webp", ".tif", ".tiff", ".bmp"),
        ("max_pixels",),
        was_bytes=True,
    ),
    "array": BuiltIn("files.array:Array", (".npy", ".npz"), was_bytes=True),
    "pdf": BuiltIn("files.pdf:Pdf", (".pdf",), ("max_pixels",), was_bytes=True),
    "archive": BuiltIn(
        "files.archive:Archive",
        (".zip", ".tar", ".tar.gz", ".tgz", ".gz", ".docx", ".pptx"),
        was_bytes=True,
        has_members=True,
    ),
}
_BY_SUFFIX = {suffix: name for name, row in BUILT_IN.items() for suffix in row.suffixes}
_BY_NAME = {ONE_FRAME: "frame", WITH_FRAMES: "frames"}


def name_by_suffix(file_name: str) -> str:
    """The built-in format of a file. A double suffix, such as `.tar.gz`, comes before its end."""
    if file_name == DATABASE_OUTPUT:
        return "database"
    if observable := OBSERVED_OUTPUTS.get(file_name):
        return "json" if observable.is_json else "text"
    path = PurePosixPath(file_name.lower())
    if path.name in _BY_NAME:
        return _BY_NAME[path.name]
    double = "".join(path.suffixes[-2:]) or path.suffix
    return _BY_SUFFIX.get(double) or _BY_SUFFIX.get(path.suffix, "bytes")


def row_by_suffix(file_name: str) -> BuiltIn:
    return BUILT_IN[name_by_suffix(file_name)]


def archives_around(name: str) -> list[str]:
    """The archives that an output's name, or a glob, leads through. The outermost is first."""
    return [folder for folder in folders_around(name) if row_by_suffix(folder).has_members]


def folders_around(name: str) -> list[str]:
    parts = name.split("/")
    return ["/".join(parts[:count]) for count in range(1, len(parts))]

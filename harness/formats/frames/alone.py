"""The format `frame`: a result that is one DataFrame, Series or Arrow table."""

from harness.formats.context import Context
from harness.formats.frames.stored import FrameReader, read_result
from harness.formats.table.format import TableFormat
from harness.formats.table.layout import Table
from harness.model import Output
from harness.rules import PlaceKind
from harness.values import Unreadable


class OneFrame(TableFormat):
    places: tuple[PlaceKind, ...] = ("column", "path")

    def read(self, output: Output, context: Context) -> Table[FrameReader]:
        frame = read_result(output)
        if not isinstance(frame, FrameReader):
            raise Unreadable('it holds more than a frame. Set `format = "frames"` for it.')
        return Table(frame, context)

"""Reading a text as a timestamp, with every digit of its seconds."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from decimal import Context, Decimal
from typing import NamedTuple

_ISO = re.compile(
    r"(?P<clock>\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?P<a>:\d\d)?|\d{8}T\d{4}(?P<b>\d\d)?)"
    r"(?:(?(a)|(?(b)|(?!)))[.,](?P<fraction>\d{1,100}))?"
    r"(?: ?(?P<offset>Z|UTC|[-+]\d\d(?::?[0-5]\d)?))?",
    re.ASCII | re.IGNORECASE,
)
_DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_ZONE = r"(?:GMT|UTC?|[ECMP][SD]T|[-+]\d\d[0-5]\d)"
# The standard library passes over whatever else a date holds, so its form is checked first.
_MAIL = re.compile(
    rf"(?:[A-Z][a-z]{{2}}, )?[ \d]?\d [A-Z][a-z]{{2}} [1-9]\d{{3}} \d\d:\d\d(?::\d\d)? {_ZONE}"
    r"|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day, \d\d-[A-Z][a-z]{2}-\d\d \d\d:\d\d:\d\d GMT"
    r"|(?P<no_offset>[A-Z][a-z]{2} [A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d [1-9]\d{3})",
    re.ASCII,
)
_CLOCK_WIDTH = len("2024-03-01T12:00:00")
_EVERY_DIGIT = Context(prec=120)


class Timestamp(NamedTuple):
    clock: datetime
    """To the whole second. One with an offset is in UTC, unless that is outside the calendar."""
    fraction: str

    @property
    def has_offset(self) -> bool:
        return self.clock.tzinfo is not None

    @property
    def text(self) -> str:
        """The same for all spellings of it."""
        fraction = f".{self.fraction}" if self.fraction else ""
        written = self.clock.isoformat().replace("+00:00", "Z")
        return written[:_CLOCK_WIDTH] + fraction + written[_CLOCK_WIDTH:]

    @property
    def seconds(self) -> bytes:
        epoch = datetime(1970, 1, 1, tzinfo=UTC if self.has_offset else None)
        whole = (self.clock - epoch) // timedelta(seconds=1)
        return f"{_EVERY_DIGIT.add(whole, Decimal(f'0.{self.fraction}0')):f}".encode()


def read_timestamp(text: str, zone: str | None = None) -> Timestamp | None:
    """`zone` says what no offset means. Gives `None` unless the whole text is a timestamp."""
    try:
        if iso := _ISO.fullmatch(text):
            offset = (iso["offset"] or "").upper().replace("UTC", "Z")
            clock = datetime.fromisoformat(iso["clock"].upper() + offset)
        elif mail := _MAIL.fullmatch(text):
            clock = _mail_date(text, has_offset=not mail["no_offset"])
        else:
            return None
        if zone and not clock.tzinfo:
            clock = _in_zone(clock, zone)
    except (ValueError, OverflowError):
        return None
    # The last second of 9999, which often stands for "never", is in the year 10000 west of UTC.
    with suppress(OverflowError):
        clock = clock.astimezone(UTC) if clock.tzinfo else clock
    fraction = iso["fraction"] if iso else None
    return Timestamp(clock, (fraction or "").rstrip("0"))


def _mail_date(text: str, *, has_offset: bool) -> datetime:
    from email.utils import parsedate_to_datetime

    clock = parsedate_to_datetime(text)
    if text[0].isalpha() and not text.startswith(_DAYS[clock.weekday()]):
        raise ValueError("the day of the week is not that of the date")
    return clock.replace(tzinfo=UTC) if has_offset and not clock.tzinfo else clock


def _in_zone(clock: datetime, zone: str) -> datetime:
    """A time that the clocks skip or repeat names no one instant, and stays without an offset."""
    from zoneinfo import ZoneInfo

    first, second = (ZoneInfo(zone).utcoffset(clock.replace(fold=fold)) for fold in (0, 1))
    return clock if first is None or first != second else clock.replace(tzinfo=timezone(first))

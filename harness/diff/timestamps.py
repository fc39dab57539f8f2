"""Reading a text as a timestamp, with every digit of its seconds."""

import re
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
_EVERY_DIGIT = Context(prec=120)


class Timestamp(NamedTuple):
    clock: datetime
    """To the whole second, and in UTC if `has_offset`."""
    fraction: str
    has_offset: bool

    @property
    def text(self) -> str:
        """The same for all spellings of it."""
        fraction = f".{self.fraction}" if self.fraction else ""
        return self.clock.isoformat() + fraction + ("Z" if self.has_offset else "")

    @property
    def seconds(self) -> bytes:
        whole = (self.clock - datetime(1970, 1, 1)) // timedelta(seconds=1)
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
        plain = clock.astimezone(UTC).replace(tzinfo=None) if clock.tzinfo else clock
    except (ValueError, OverflowError):
        return None
    fraction = iso["fraction"] if iso else None
    return Timestamp(plain, (fraction or "").rstrip("0"), clock.tzinfo is not None)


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

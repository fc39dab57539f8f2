"""Dates and times in a text, whose parts name a moment and are no measurements."""

import re

_YEAR = r"[12]\d{3}"
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])\.?"
)
_FOREIGN_MONTH = (
    r"(?:jan|ene|f[eé][bv]|m[aä]{1,2}r|a[pbv]r|m[ae][iy]|ju[inl]|a[uo][gtuû]|ago|sep|o[ck]t|nov"
    r"|d[eéi][cz])[a-zû]*\.?"
)
_END = r"(?!\.?\d)"
_AND = r"(?:,? {1,2}(?:of )?|\. ?|[-/])?"
_ZONE = r"(?: ?(?:UTC|GMT))?(?: ?[-+](?:\d\d:?[0-5]\d)|(?<![ ])[-+]\d\d?)"
_CLOCK = r"(?:\d{1,4}:\d\d?(?::\d++)++|\d\d?:[0-5]\d)(?:\.\d++|,\d{3}(?![\d.]))?(?!\d)"
_TIME = rf"{_CLOCK}(?:{_ZONE}(?![.:]?\d))?(?:(?: [a-z]{{3,4}})? (?:19|20)\d\d{_END})?"
_DATES = (
    r"\d{1,4}(?P<mark>[-/])\d{1,2}(?P=mark)\d{1,4}",
    rf"\d\d?\. ?\d\d?\. {_YEAR}",
    r"(?:19|20)\d\d[-/](?:[wq]?\d{1,4}(?:-\d)?)",
    r"\d\d?[-/](?:19|20)\d\d",
    r"0\d/\d\d|\d\d/0\d",
    rf"(?:{_YEAR}{_AND})?{_MONTH}{_AND}{_DAY}(?!\d)(?:(?:-{_DAY})?{_AND}{_YEAR})?",
    rf"{_DAY}{_AND}(?:de )?{_FOREIGN_MONTH}{_AND}(?:de )?{_YEAR}",
    r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])(?:[t_]?\d{4}(?:\d\d)?)?",
    rf"(?:{_DAY}{_AND}{_MONTH})(?:{_AND}(?:{_YEAR}|\d\d(?!:)){_END})?",
    rf"(?:{_MONTH}|q[1-4]){_AND}{_YEAR}",
    rf"{_YEAR}{_AND}(?:{_MONTH}|q[1-4])",
    r"\d{1,4}[年月日년월일時时]",
)
_MOMENT = re.compile(
    # Most words and measurements are ruled out at their start, which is far quicker.
    rf"(?<![a-z0-9])(?=\d(?!\d*+\.\d{{3}})|{_MONTH}|q\d)(?<!\d\.)"
    rf"(?:(?:{'|'.join(_DATES)})(?:t{_TIME}|(?:(?<!\d)|{_END}))|{_TIME}"
    rf"|\d{{8}}t\d{{4,6}}(?:\.\d++)?(?:{_ZONE})?"
    r"|\d\d?(?:\.\d\d)? ?[ap]\.?m\b|\d\d?h\d\d(?!\d))",
    re.ASCII | re.IGNORECASE,
)


def without_dates(text: str) -> str:
    """A text of the same length, with letters in place of each date and time."""
    return _MOMENT.sub(lambda found: "x" * len(found[0]), text)

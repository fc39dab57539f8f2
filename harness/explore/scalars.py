"""Changing one number, date or text."""

import calendar
import math
import re
import string
import unicodedata
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from random import Random
from typing import Any, Literal

from harness.explore import patterns
from harness.explore.constants import Constants

DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?:([T ])(\d\d):(\d\d))?", re.ASCII)
NUMERAL = re.compile(r"-?\d{1,30}(?:\.(\d{1,20}))?", re.ASCII)

_EDGES = [sign * 2**bits for bits in (7, 8, 15, 16, 31, 32, 53, 63, 64) for sign in (1, -1)]
_ROUND = [10**power for power in (1, 2, 3, 3, 4, 5, 6, 9, 12, 15, 21)]
_FRACTIONS = [0.5, 0.25, 0.125, 0.1, 0.05, 0.005, 0.0005, 0.995, 1e-5, 1e-7, 1e-9, 1 / 3]
_FLOATS = [0.0, -0.0, 1.0, -1.0, 0.1 + 0.2, 1e16, 1e22, 1e308, 5e-324]
_YEARS = [1, 999, 1600, 1899, 1900, 1969, 1970, 1999, 2000, 2038, 2100, 2400, 9999]
_ASCII = [chr(code) for code in range(32, 127)]
_ALPHABETS = (string.digits, string.ascii_lowercase, string.ascii_uppercase)
_NORMAL_FORMS: list[Literal["NFD", "NFKC"]] = ["NFD", "NFKC"]
_SPACES = [" ", " ", " ", "  ", "\t", "\n", "\n", "\n\n", "\r\n", "\r", "\f", "\v", "    "]
_ODD = [
    *"\0\x1c\x1f\x7f\x85\xa0\xad\u2003\u200b\u2028\ufeffßẞİıſǅéÉñøςΣﬁ²½٣１中😀–’",
    *("e\u0301", "ss", "\\n", "\\\\", "%20", "%", "&amp;", "..", "//", "--", "''", '""'),
    *("0", "00", "-0", "+1", "1e3", "1_0", "0x1", ".5", "1,000", "nan", "null", "true"),
    *("__proto__", "constructor"),
]
_BRACKETS = ['""', "''", "()", "[]", "{}", "<>", "**", "__", "``", "  ", "//"]
_TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)
_LARGE = 5000
_HUGE = 1e40


class Clues:
    """What one input holds, and what the sides compared while they ran it."""

    def __init__(self, values: Sequence[Any], compared: Sequence[tuple[Any, Any]]) -> None:
        self.numbers = [each for each in values if type(each) in (int, float)] or [0]
        self.texts = [each for each in values if isinstance(each, str)] or [""]
        pairs = [(a, b) for pair in compared for a, b in (pair, pair[::-1])]
        self.number_pairs = [p for p in pairs if not any(isinstance(x, str) for x in p)]
        self.text_pairs = [p for p in pairs if all(isinstance(x, str) for x in p)]


class Scalars:
    """Changes single values at random, guided by the code's constants and comparisons."""

    def __init__(self, random: Random, constants: Constants) -> None:
        self._random = random
        self._constants = constants
        self.clues = Clues((), ())
        self.boldness = 1.0
        """The chance that a number may grow large, which makes some programs slow."""
        self._edits: list[Callable[[str], str]] = [
            *[self._insert, self._as_compared] * 4,
            *[self._replace] * 3,
            *[self._overwrite, self._whole, self._delete] * 2,
            *(self._repeat, self._recase, self._wrap, self._renumber, self._shuffle, self._resize),
        ]

    def integer(self, value: int) -> int:
        return round(self._tamed(value, self._number(value))) if abs(value) < _HUGE else 0

    def real(self, value: float) -> float:
        random = self._random
        roll = random.random()
        if roll < 0.08:
            changed = random.choice(_FLOATS)
        elif roll < 0.25:
            changed = math.trunc(value) + random.choice(_FRACTIONS) * random.choice((1, 1, -1, 3))
        elif roll < 0.4:
            changed = round(
                random.uniform(-0.2, 1) * 10 ** random.randint(0, 3), random.randint(1, 4)
            )
        elif roll < 0.5:
            changed = value + random.choice((1, -1)) * random.choice(_FRACTIONS)
        else:
            changed = self._number(value) if abs(value) < _HUGE else 0
        return float(self._tamed(value, changed))

    def numeral(self, text: str) -> str:
        """A number that is written as text keeps its decimal places, and mostly its width."""
        if "." in text:
            places = len(text.partition(".")[2]) + (self._random.random() < 0.15)
            return f"{max(-1e20, min(self.real(float(text)), 1e20)):.{places}f}"
        width = len(text) if self._random.random() < (0.8 if text[0] == "0" else 0.1) else 0
        return str(self.integer(int(text))).zfill(width)

    def dated(self, text: str) -> str:
        """A text that starts with a date, with another date or time of day."""
        found, random = DATE.match(text), self._random
        assert found is not None
        if found[4] and random.random() < 0.4:
            hour = random.choice((0, 11, 12, 23, random.randint(0, 23)))
            minute = random.choice((0, 30, 59, random.randint(0, 59)))
            return f"{text[:11]}{hour:02}:{minute:02}{text[16:]}"
        others = [*self.clues.texts, *(b for _, b in self.clues.text_pairs), self.word()]
        near = DATE.match(random.choice(others)) if random.random() < 0.3 else None
        year, month, day = map(int, (near or found).groups()[:3])
        if not near:
            year = random.choice((year, year, random.choice(_YEARS), self.integer(year)))
            month = random.choice((month, month, 1, 2, 12, random.randint(1, 12)))
            day = random.choice((day, 1, 31, random.randint(1, 31)))
        year, month = min(max(year, 1), 9999), min(max(month, 1), 12)
        moved = date(year, month, min(max(day, 1), calendar.monthrange(year, month)[1]))
        if 1 < year < 9999:
            moved += timedelta(random.choice((0, 0, 0, 1, -1, random.randint(-40, 40))))
        return moved.isoformat() + text[10:]

    def text(self, value: str) -> str:
        if value.lower() in self._constants.named and self._random.random() < 0.5:
            return self.word()  # One of the code's own words is likely one of several choices.
        return self._random.choice(self._edits)(value)

    def twin(self, text: str) -> str:
        """Another spelling, which one program may take for the same text and another may not."""
        form = self._random.choice(_NORMAL_FORMS)
        spellings = text.upper(), text.lower(), text.casefold(), unicodedata.normalize(form, text)
        others = [each for each in (*spellings, text.strip()) if each != text]
        return self._random.choice([*others, f"{text} "])

    def word(self) -> str:
        return self._constants.words.draw(self._random)

    def length(self, now: int) -> int:
        """A size for a text or a list, such as one that the code compares with."""
        wanted = self._compared_with(now) if self._random.random() < 0.6 else self._constant()
        size = round(wanted) + self._random.choice((0, 0, 1, -1)) if 0 <= wanted < 2000 else -1
        return size if size >= 0 else self._random.randint(0, 12)

    def _tamed(self, value: float, changed: float) -> float:
        if not abs(changed) < (_HUGE if isinstance(value, int) else math.inf):
            return value
        grew = abs(changed) > max(_LARGE, 2 * abs(value))
        if grew and self._random.random() > self.boldness:
            return self._random.randint(-2, 100)
        return changed

    def _constant(self) -> float:
        return self._constants.numbers.draw(self._random)

    def _number(self, value: float) -> float:
        random = self._random
        beside, sign = random.choice((0, 0, 0, 1, -1)), random.choice((1, -1))
        match random.randint(0, 13):
            case 0 | 1 | 2:
                return self._compared_with(value) + beside
            case 3 | 4:
                return self._constant() * random.choice((1, 1, 1, -1)) + beside
            case 5:
                return random.choice((0, 0, 1, -1, 2, random.randint(-3, 13)))
            case 6 | 7:
                far = 2 ** random.randint(0, 15), self._constant()
                return value + sign * random.choice((1, 2, random.randint(1, 16), *far))
            case 8:
                return random.choice(random.choice((_EDGES, _ROUND))) + beside
            case 9:
                return random.choice((-value, value * 2, value // 2, value * 10, value // 10))
            case 10:
                other: float = random.choice(self.clues.numbers)
                return beside + other
            case 11:
                step = self._constant() or 5
                times = random.choice((value // step, random.randint(1, 30), self._constant()))
                return step * times + random.choice((beside, step / 2))
        return random.randint(0, 10 ** random.choice((1, 2, 2, 3, 4, 6)))

    def _compared_with(self, value: float) -> float:
        """What the value would have to be for a comparison to come out equal."""
        pairs, random = self.clues.number_pairs, self._random
        if not pairs:
            return self._constant()
        if random.random() < 0.5 and (direct := [b for a, b in pairs if a == value]):
            return float(other) if isinstance(other := random.choice(direct), float) else other
        had, wanted = random.choice(pairs)
        if had and random.random() < 0.3:
            return float(value * wanted / had)
        slope = random.choice((1, 1, 1, -1, random.choice(self.clues.numbers), self._constant()))
        gap: float = wanted - had
        if slope in (0, 1, -1) or abs(slope) > 1e30:
            return value + (-gap if slope < 0 else gap)
        return value + random.choice((gap / slope, gap * slope))

    def _piece(self) -> str:
        random, constants = self._random, self._constants
        match random.randint(0, 9):
            case 0 | 1 | 2:
                return self.word()
            case 3:
                return random.choice(_SPACES)
            case 4:
                return random.choice(_ODD)
            case 5 if constants.patterns:
                return patterns.example(constants.patterns.draw(random), random)
            case 6:
                return constants.letters.draw(random) * random.choice((1, 1, 2, 3))
            case 7:
                other = random.choice(self.clues.texts)
                start, end = self._span(other)
                return other[start:end]
            case 8 if random.random() < 0.5:
                return str(self.integer(0))
        return random.choice(_ASCII)

    def _span(self, text: str) -> tuple[int, int]:
        random = self._random
        start, roll = random.randint(0, max(len(text) - 1, 0)), random.random()
        if roll < 0.4:
            while start and text[start - 1 : start + 1].isalnum():
                start -= 1
            token = _TOKEN.match(text, start)
            return token.span() if token else (0, 0)
        if roll < 0.5:
            return text.rfind("\n", 0, start) + 1, text.find("\n", start) + 1 or len(text)
        return start, start + (1 if roll < 0.8 else random.randint(1, len(text) + 1))

    def _insert(self, text: str) -> str:
        random = self._random
        at = random.choice((0, len(text), *self._span(text), random.randint(0, len(text))))
        pieces = (self._piece() for _ in range(random.choice((1, 1, 1, 2, 3))))
        return text[:at] + "".join(pieces) + text[at:]

    def _replace(self, text: str) -> str:
        start, end = self._span(text)
        if start < end and text and self._random.random() < 0.1:
            return text.replace(text[start:end], self._piece())
        return text[:start] + self._piece() + text[end:]

    def _as_compared(self, text: str) -> str:
        """With a part that was compared replaced by what it was compared with."""
        random, pairs, lower = self._random, self.clues.text_pairs, text.lower()
        if not pairs:
            return self._whole(text)
        drawn = [random.choice(pairs) for _ in range(4)]
        had, wanted = next((pair for pair in drawn if pair[0].lower() in lower), drawn[0])
        at = max(lower.find(had.lower()), lower.find(had.lower(), self._span(text)[0]))
        if len(had) > len(wanted) > 0:  # It may have been asked how the text starts or ends.
            start, end = wanted + had[len(wanted) :], had[: -len(wanted)] + wanted
            wanted = random.choice((wanted, wanted, start, start, end, wanted + had, had + wanted))
        return str(wanted if at < 0 else text[:at] + wanted + text[at + len(had) :])

    def _overwrite(self, text: str) -> str:
        """The text keeps its length, and mostly a digit stays a digit and a letter a letter."""
        at = self._span(text)[0]
        alike = next((each for each in _ALPHABETS if text[at : at + 1] in each), None)
        piece = (
            self._random.choice(alike) if alike and self._random.random() < 0.7 else self._piece()
        )
        return (text[:at] + piece + text[at + len(piece) :])[: len(text) or None]

    def _whole(self, _: str) -> str:
        if self._random.random() < 0.15:
            return self.twin(self._random.choice(self.clues.texts))
        if self._random.random() < 0.4:
            return self._random.choice(
                (self.word(), self.word(), self._random.choice(self.clues.texts))
            )
        return "".join(self._piece() for _ in range(self._random.choice((0, 1, 1, 1, 2, 3, 5))))

    def _delete(self, text: str) -> str:
        start, end = self._span(text)
        return self._random.choice((text[:start] + text[end:],) * 3 + (text[:start], text[end:]))

    def _repeat(self, text: str) -> str:
        start, end = self._span(text)
        return text[:end] + text[start:end] * self._random.choice((1, 1, 2, 3, 7)) + text[end:]

    def _recase(self, text: str) -> str:
        start, end = self._random.choice(((0, len(text)), self._span(text)))
        change = self._random.choice((str.upper, str.lower, str.title, str.swapcase, str.casefold))
        return text[:start] + change(text[start:end]) + text[end:]

    def _wrap(self, text: str) -> str:
        start, end = self._random.choice(((0, len(text)), self._span(text)))
        marks = self._random.choice((self._random.choice(_BRACKETS), [self._piece()]))
        return text[:start] + marks[0] + text[start:end] + marks[-1] + text[end:]

    def _renumber(self, text: str) -> str:
        if dates := list(DATE.finditer(text)):
            start = self._random.choice(dates).start()
            return text[:start] + self.dated(text[start:])
        if not (numerals := list(NUMERAL.finditer(text))):
            return self._insert(text)
        found = self._random.choice(numerals)
        return text[: found.start()] + self.numeral(found[0]) + text[found.end() :]

    def _shuffle(self, text: str) -> str:
        start, end = self._span(text)
        rest = self._random.choice((text, text[:start] + text[end:]))
        at = self._span(rest)[0]
        return rest[:at] + text[start:end] + rest[at:]

    def _resize(self, text: str) -> str:
        if self._random.random() < 0.5 and NUMERAL.search(text):
            return self._renumber(text)
        size = self.length(len(text))
        filler = self._random.choice((text, text[-1:], "a")) or "a"
        return (text + filler * (size // len(filler) + 1))[:size]

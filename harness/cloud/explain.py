"""Saying how a request differs from the nearest fixture."""

import json
import re
from functools import cache, partial

from rapidfuzz.distance import Prefix

from harness.cloud.credentials import Secrets
from harness.cloud.facts import Address, Content, ExactValue, Facts, Leaf, Slot, sent_facts, spelt
from harness.cloud.fields import REDACTED
from harness.cloud.library import FixtureExchange, Library
from harness.cloud.messages import Request
from harness.cloud.pattern import Pattern
from harness.wording import counted, shortened, visible

SHOWN_DIFFERENCES = 6
WIDTH = 70
Gap = tuple[str, Slot, Leaf | None, Leaf | None]
"""A name, the place in the body if it is there, the fixture's value and the request's."""


def request_line(request: Request, secrets: Secrets) -> str:
    line = f"{request.method} {secrets.strip_url(request.url)}"
    return visible(shortened(secrets.hide(line), 300))


def explain_miss(request: Request, library: Library, secrets: Secrets) -> str:
    # The query may hold a secret that only a fixture's `ignore` names. Its differences follow.
    heading = f"no fixture answers {request_line(request, secrets).partition('?')[0]}"
    address = Address.of(request.method, request.url)
    facts_for = cache(partial(sent_facts, request))

    def gaps(exchange: FixtureExchange) -> tuple[list[Gap], list[Gap]]:
        pattern = exchange.pattern
        sent = facts_for(pattern.reading, pattern.ignored)
        in_request = _header_gaps(pattern, request) + _body_gaps(pattern, sent)
        return _address_gaps(pattern, address), in_request

    def distance(exchange: FixtureExchange) -> tuple[int, ...]:
        return exchange.pattern.address.path != address.path, *map(len, gaps(exchange))

    nearest = min(library, key=distance, default=None)
    if nearest is None:
        places = ", ".join(fixtures.label for fixtures in library.sets)
        return f"{heading}\n  there is no exchange in {visible(places)}"
    found = [gap for group in gaps(nearest) for gap in group]
    lines = [heading, f"  nearest: {nearest.origin}"]
    lines += [f"    {_describe(gap, secrets)}" for gap in found[:SHOWN_DIFFERENCES]]
    if len(found) > SHOWN_DIFFERENCES:
        lines.append(f"    and {counted(len(found) - SHOWN_DIFFERENCES, 'more difference')}")
    return "\n".join(visible(secrets.hide(line)) for line in lines)


def _address_gaps(pattern: Pattern, sent: Address) -> list[Gap]:
    written = pattern.address
    pairs: list[tuple[str, str | None, str | None]] = [
        ("method", written.method, sent.method),
        ("scheme", written.scheme, sent.scheme),
        ("host", sent.host if pattern.fits_host(sent.host) else written.host, sent.host),
        ("path", written.path, sent.path),
    ]
    gaps: list[Gap] = [(name, (), _text(a), _text(b)) for name, a, b in pairs if a != b]
    if written.scheme == sent.scheme and written.port != sent.port:
        gaps.append(("port", (), written.port, sent.port))
    queries = pattern.counted_query(written), pattern.counted_query(sent)
    for name in sorted({name for query in queries for name, _ in query}):
        first, second = ([value for key, value in query if key == name] for query in queries)
        if first != second:
            shown = (_text(", ".join(values) if values else None) for values in (first, second))
            gaps.append((f"?{name}", (), next(shown), next(shown)))
    return gaps


def _header_gaps(pattern: Pattern, request: Request) -> list[Gap]:
    if pattern.headers is None:
        return []
    written, sent = pattern.headers, pattern.sent_headers(request)
    return [
        (f"header {name}", (), _text(written.get(name)), _text(sent.get(name)))
        for name in sorted(written | sent)
        if written.get(name) != sent.get(name)
    ]


def _text(value: str | None) -> Content | None:
    return None if value is None else Content.of(value)


def _body_gaps(pattern: Pattern, sent: Facts | None) -> list[Gap]:
    if sent is None:
        return [
            ("body", (), ExactValue(f"{pattern.reading}"), ExactValue(f"not {pattern.reading}"))
        ]
    return [
        (spelt(place) if place else "body", place, pattern.facts.get(place), sent.get(place))
        for place in pattern.facts | sent
        if pattern.facts.get(place) != sent.get(place)
    ]


def _describe(gap: Gap, secrets: Secrets) -> str:
    name, place, *leaves = gap
    field = str(place[-1]) if place else ""
    texts = [_readable(leaf, field, secrets) for leaf in leaves]
    shared = Prefix.similarity(texts[0] or "", texts[1] or "")
    start = max(0, shared - 20) if shared > WIDTH - 20 else 0
    written, sent = (
        _summary(leaf) if text is None else _window(text, start)
        for leaf, text in zip(leaves, texts, strict=True)
    )
    return f"{name}: fixture {written}, request {sent}"


def _readable(leaf: Leaf | None, field: str, secrets: Secrets) -> str | None:
    """Secrets go before the text is cut, or half of one would be left."""
    if not isinstance(leaf, Content) or leaf.value is None:
        return None
    try:
        text = leaf.value.decode() if isinstance(leaf.value, bytes) else leaf.value
    except UnicodeDecodeError:
        return None
    if secrets.claims_field(field, text):
        return REDACTED
    if isinstance(leaf.value, bytes) and re.search(r"[\0-\x08]", text):
        return None
    return secrets.hide(secrets.redact_text(text))


def _window(text: str, start: int) -> str:
    return json.dumps(shortened(f"…{text[start:]}" if start else text, WIDTH), ensure_ascii=False)


def _summary(leaf: Leaf | None) -> str:
    if isinstance(leaf, Content):
        size = "" if leaf.value is None else f" ({counted(len(leaf.value), 'byte')})"
        return f"sha256 {leaf.sha256[:12]}…{size}"
    if isinstance(leaf, ExactValue):
        return leaf.json
    return "(absent)" if leaf is None else shortened(str(leaf), WIDTH)

"""The password of a database, in each spelling in which a program may repeat it."""

import json
import os
import re
from urllib.parse import quote, unquote

from harness.config import Database

_IN_URL = re.compile(r"://[^:/@]*:(.*)@|[?&](?:ssl)?password=([^&]*)")


def passwords_in(database: Database) -> set[str]:
    """Those in its URL, and the one in `PGPASSWORD`."""
    if not database.is_postgres:
        return set()
    written = {found[1] or found[2] or "" for found in _IN_URL.finditer(database.address)}
    plain = {*map(unquote, written), os.environ.get("PGPASSWORD", "")}
    escaped = {
        spelling
        for each in plain
        for spelling in (quote(each, safe=""), json.dumps(each)[1:-1], repr(each)[1:-1])
    }
    return (written | plain | escaped) - {""}

"""Release 2.0 of a made-up library. An apostrophe now ends a word."""

import re
import unicodedata


def slug(title):
    plain = "".join(c for c in unicodedata.normalize("NFKD", title) if not unicodedata.combining(c))
    words = re.findall(r"[^\W_]+", plain.lower())
    if not words:
        raise ValueError("the title has no letters")
    return "-".join(words)

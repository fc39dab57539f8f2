"""Release 1.1 of a made-up library. It finds the words with a regular expression."""

import re
import unicodedata


def slug(title):
    plain = "".join(c for c in unicodedata.normalize("NFKD", title) if not unicodedata.combining(c))
    words = re.findall(r"[^\W_]+", plain.lower().replace("'", ""))
    if not words:
        raise ValueError("the title has no letters")
    return "-".join(words)

"""Release 1.0 of a made-up library that turns a title into a part of a URL."""

import unicodedata


def slug(title):
    letters = ""
    for character in unicodedata.normalize("NFKD", title.lower()):
        if character.isalnum():
            letters += character
        elif character != "'" and not unicodedata.combining(character):
            letters += " "
    if not letters.strip():
        raise ValueError("the title has no letters")
    return "-".join(letters.split())

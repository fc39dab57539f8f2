"""Asks a made-up cloud service for the mood of a review, and picks a queue for it."""

import json
import os
import sys
import urllib.request

with open(sys.argv[1], encoding="utf-8") as file:
    text = file.read().strip()

request = urllib.request.Request(
    "https://api.moods.invalid/v1/classify",
    data=json.dumps({"model": "small", "text": text}).encode(),
    headers={
        "Authorization": "Bearer " + os.environ.get("MOODS_API_KEY", "made-up"),
        "Content-Type": "application/json",
    },
)
with urllib.request.urlopen(request) as response:
    angry = json.load(response)["scores"]["angry"]

print(json.dumps({"queue": "support" if angry > 0.5 else "archive", "angry": angry}))

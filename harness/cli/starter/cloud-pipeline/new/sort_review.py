"""The same step with another HTTP client."""

import json
import os
import sys
from pathlib import Path

import httpx

THRESHOLD = 0.5

response = httpx.post(
    "https://api.moods.invalid/v1/classify",
    json={"text": Path(sys.argv[1]).read_text("utf-8").strip(), "model": "small"},
    headers={"Authorization": f"Bearer {os.environ.get('MOODS_API_KEY', 'made-up')}"},
)
angry = response.raise_for_status().json()["scores"]["angry"]
print(json.dumps({"angry": angry, "queue": "support" if angry > THRESHOLD else "archive"}))

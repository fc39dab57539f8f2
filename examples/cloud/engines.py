"""The rewritten OCR adapters: one client, and for each provider only what is its own."""

import json
import os
import time
from base64 import b64encode
from dataclasses import dataclass
from email.message import Message
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

PROMPT = {"type": "text", "text": "Transcribe this page."}


@dataclass(frozen=True)
class Client:
    endpoint: str
    headers: dict[str, str]

    def call(self, path: str, body: object = None) -> tuple[Any, Message]:
        url = path if "://" in path else self.endpoint + path
        data = None if body is None else json.dumps(body, sort_keys=True).encode()
        headers = self.headers | {"content-type": "application/json"}
        with urlopen(Request(url, data, headers), timeout=60) as reply:
            return json.loads(reply.read() or "null"), reply.headers


def _mistral(endpoint: str, key: str, image: str) -> str:
    document = {"type": "image_url", "image_url": f"data:image/png;base64,{image}"}
    client = Client(endpoint, {"authorization": f"Bearer {key}"})
    answer, _ = client.call("/v1/ocr", {"model": "mistral-ocr-latest", "document": document})
    return "\n\n".join(page["markdown"] for page in answer["pages"])


def _openai(endpoint: str, key: str, image: str) -> str:
    picture = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{image}"}}
    body = {"model": "gpt-4o", "messages": [{"role": "user", "content": [PROMPT, picture]}]}
    client = Client(endpoint, {"authorization": f"Bearer {key}"})
    answer, _ = client.call("/v1/chat/completions", body)
    return answer["choices"][0]["message"]["content"]


def _anthropic(endpoint: str, key: str, image: str) -> str:
    source = {"type": "base64", "media_type": "image/png", "data": image}
    message = {"role": "user", "content": [{"type": "image", "source": source}, PROMPT]}
    body = {"model": "claude-sonnet-4-6", "max_tokens": 1024, "messages": [message]}
    client = Client(endpoint, {"x-api-key": key, "anthropic-version": "2023-06-01"})
    answer, _ = client.call("/v1/messages", body)
    return "".join(block["text"] for block in answer["content"] if block["type"] == "text")


def _google(endpoint: str, key: str, image: str) -> str:
    request = {"image": {"content": image}, "features": [{"type": "DOCUMENT_TEXT_DETECTION"}]}
    client = Client(endpoint, {"x-goog-api-key": key})
    answer, _ = client.call("/v1/images:annotate", {"requests": [request]})
    return answer["responses"][0]["fullTextAnnotation"]["text"]


def _azure(endpoint: str, key: str, image: str) -> str:
    client = Client(f"{endpoint}/documentintelligence", {"ocp-apim-subscription-key": key})
    path = "/documentModels/prebuilt-read:analyze?api-version=2024-11-30"
    _, accepted = client.call(path, {"base64Source": image})
    while True:
        operation, headers = client.call(accepted["operation-location"])
        if operation["status"] not in {"notStarted", "running"}:
            return operation["analyzeResult"]["content"]
        time.sleep(int(headers.get("retry-after-ms", 1000)) / 1000)


ENGINES = {
    "mistral": _mistral,
    "openai": _openai,
    "anthropic": _anthropic,
    "google": _google,
    "azure": _azure,
}


def transcribe(engine: str, page: str, endpoint: str) -> str:
    key = os.environ.get(f"{engine.upper()}_API_KEY", "made-up")
    return ENGINES[engine](endpoint, key, b64encode(Path(page).read_bytes()).decode()).strip()

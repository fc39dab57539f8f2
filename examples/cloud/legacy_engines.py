"""The legacy OCR adapters: a function for each provider, each with its own HTTP call."""

import base64
import json
import os
import time
import urllib.request


def encode(path):
    with open(path, "rb") as f:
        return base64.b64encode(f.read()).decode()


def post(url, body, headers):
    headers["Content-Type"] = "application/json"
    return urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode(), headers))


def mistral(path, endpoint):
    body = {
        "model": "mistral-ocr-latest",
        "document": {"type": "image_url", "image_url": "data:image/png;base64," + encode(path)},
    }
    key = os.environ.get("MISTRAL_API_KEY", "made-up")
    with post(endpoint + "/v1/ocr", body, {"Authorization": "Bearer " + key}) as reply:
        pages = json.load(reply)["pages"]
    return "\n\n".join([page["markdown"] for page in pages]).strip()


def openai(path, endpoint):
    content = [
        {"type": "text", "text": "Transcribe this page."},
        {"type": "image_url", "image_url": {"url": "data:image/png;base64," + encode(path)}},
    ]
    body = {"model": "gpt-4o", "messages": [{"role": "user", "content": content}]}
    key = os.environ.get("OPENAI_API_KEY", "made-up")
    with post(endpoint + "/v1/chat/completions", body, {"Authorization": "Bearer " + key}) as reply:
        return json.load(reply)["choices"][0]["message"]["content"].strip()


def anthropic(path, endpoint):
    source = {"type": "base64", "media_type": "image/png", "data": encode(path)}
    content = [
        {"type": "image", "source": source},
        {"type": "text", "text": "Transcribe this page."},
    ]
    body = {
        "model": "claude-sonnet-4-6",
        "max_tokens": 1024,
        "messages": [{"role": "user", "content": content}],
    }
    headers = {
        "x-api-key": os.environ.get("ANTHROPIC_API_KEY", "made-up"),
        "anthropic-version": "2023-06-01",
    }
    text = ""
    with post(endpoint + "/v1/messages", body, headers) as reply:
        for block in json.load(reply)["content"]:
            if block["type"] == "text":
                text += block["text"]
    return text.strip()


def google(path, endpoint):
    request = {
        "image": {"content": encode(path)},
        "features": [{"type": "DOCUMENT_TEXT_DETECTION"}],
    }
    url = endpoint + "/v1/images:annotate?key=" + os.environ.get("GOOGLE_API_KEY", "made-up")
    with post(url, {"requests": [request]}, {}) as reply:
        return json.load(reply)["responses"][0]["fullTextAnnotation"]["text"].strip()


def azure(path, endpoint):
    headers = {"Ocp-Apim-Subscription-Key": os.environ.get("AZURE_API_KEY", "made-up")}
    url = endpoint + "/documentintelligence/documentModels/prebuilt-read:analyze"
    with post(url + "?api-version=2024-11-30", {"base64Source": encode(path)}, headers) as reply:
        location = reply.headers["Operation-Location"]
    while True:
        with urllib.request.urlopen(urllib.request.Request(location, headers=headers)) as reply:
            wait = int(reply.headers.get("retry-after-ms", 1000))
            operation = json.load(reply)
        if operation["status"] not in ("notStarted", "running"):
            return operation["analyzeResult"]["content"].strip()
        time.sleep(wait / 1000)

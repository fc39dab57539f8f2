"""The example's adapters again, on the official SDKs. Every host and key is made up."""

from base64 import b64encode
from pathlib import Path

KEY = "made-up-key"
PROMPT = {"type": "text", "text": "Transcribe this page."}


def _data_url(page):
    return f"data:image/png;base64,{b64encode(page).decode()}"


def mistral(page):
    from mistralai.client import Mistral

    client = Mistral(api_key=KEY, server_url="https://api.mistral.invalid")
    document = {"type": "image_url", "image_url": _data_url(page)}
    return client.ocr.process(model="mistral-ocr-latest", document=document).pages[0].markdown


def _openai(page, **options):
    from openai import OpenAI

    content = [PROMPT, {"type": "image_url", "image_url": {"url": _data_url(page)}}]
    client = OpenAI(api_key=KEY, base_url="https://api.openai.invalid/v1")
    messages = [{"role": "user", "content": content}]
    return client.chat.completions.create(model="gpt-4o", messages=messages, **options)


def openai(page):
    return _openai(page).choices[0].message.content


def openai_stream(page):
    return "".join(chunk.choices[0].delta.content or "" for chunk in _openai(page, stream=True))


def _anthropic(page, method):
    from anthropic import Anthropic

    source = {"type": "base64", "media_type": "image/png", "data": b64encode(page).decode()}
    messages = [{"role": "user", "content": [{"type": "image", "source": source}, PROMPT]}]
    client = Anthropic(api_key=KEY, base_url="https://api.anthropic.invalid")
    call = getattr(client.messages, method)
    return call(model="claude-sonnet-4-6", max_tokens=1024, messages=messages)


def anthropic(page):
    return _anthropic(page, "create").content[0].text


def anthropic_stream(page):
    with _anthropic(page, "stream") as stream:
        return stream.get_final_text()


def google_grpc(page, transport="grpc"):
    from google.cloud import vision

    options = {"api_key": KEY, "api_endpoint": "vision.google.invalid"}
    client = vision.ImageAnnotatorClient(client_options=options, transport=transport)
    request = {"image": {"content": page}, "features": [{"type_": "DOCUMENT_TEXT_DETECTION"}]}
    return client.batch_annotate_images(requests=[request]).responses[0].full_text_annotation.text


def google_rest(page):
    return google_grpc(page, "rest")


def azure(page):
    from azure.ai.documentintelligence import DocumentIntelligenceClient
    from azure.ai.documentintelligence.models import AnalyzeDocumentRequest
    from azure.core.credentials import AzureKeyCredential

    client = DocumentIntelligenceClient("https://archive.azure.invalid", AzureKeyCredential(KEY))
    request = AnalyzeDocumentRequest(bytes_source=page)
    return client.begin_analyze_document("prebuilt-read", request).result().content


def transcribe(way, path):
    return globals()[way](Path(path).read_bytes()).strip()


def swallowing(way, path):
    try:
        return transcribe(way, path)
    except Exception:
        return "swallowed"

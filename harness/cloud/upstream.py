"""Passing a request on to its real server, by the user's own proxy and trust store."""

import base64
import http.client
import socket
import ssl
from collections.abc import Mapping
from contextlib import closing
from functools import cache
from urllib.parse import SplitResult, unquote, urlsplit
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import h2.exceptions

from harness.cloud.environment import TRUST_VARIABLES, is_loopback
from harness.cloud.http2 import call_grpc
from harness.cloud.messages import (
    BODY_LIMIT,
    DEFAULT_PORTS,
    Pairs,
    Request,
    Response,
    UnservableError,
    require_small,
)

_NOT_PASSED_ON = (
    "accept-encoding",
    "connection",
    "content-length",
    "expect",
    "grpc-accept-encoding",
    "host",
    "http2-settings",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "transfer-encoding",
    "upgrade",
)


def forward(request: Request, env: Mapping[str, str], timeout: float) -> Response:
    """`env` is the environment that the program would have had without the harness."""
    headers = [(name, value) for name, value in request.headers if name not in _NOT_PASSED_ON]
    try:
        proxy = _proxy_for(request.parts, env)
        with _connect(request, proxy, env, timeout) as sock:
            if request.is_grpc:
                return call_grpc(sock, request, headers)
            return _call(sock, request, headers, None if _tunnels(request) else proxy)
    except ssl.SSLCertVerificationError as error:
        raise UnservableError(
            f"the server's certificate is not trusted ({error.verify_message}). If its authority "
            "is your own, name it in SSL_CERT_FILE"
        ) from None
    except (OSError, ValueError, http.client.HTTPException, h2.exceptions.H2Error) as error:
        raise UnservableError(f"the server gave no answer ({error})") from None


def _setting(env: Mapping[str, str], name: str) -> str:
    return env.get(name) or env.get(name.upper(), "")


def _proxy_for(url: SplitResult, env: Mapping[str, str]) -> SplitResult | None:
    address = _setting(env, f"{url.scheme}_proxy") or _setting(env, "all_proxy")
    bypassed = proxy_bypass_environment(url.netloc, {"no": _setting(env, "no_proxy")})
    if not address or bypassed or is_loopback(url.hostname or ""):
        return None
    proxy = urlsplit(address if "://" in address else f"http://{address}")
    if proxy.scheme != "http":
        raise UnservableError(f"only an http:// proxy can be used, and yours is {proxy.scheme}://")
    return proxy


def _proxy_login(proxy: SplitResult) -> Pairs:
    if proxy.username is None:
        return []
    login = f"{unquote(proxy.username)}:{unquote(proxy.password or '')}".encode()
    return [("proxy-authorization", f"Basic {base64.b64encode(login).decode()}")]


def _tunnels(request: Request) -> bool:
    return request.parts.scheme == "https" or request.is_grpc


def _connect(
    request: Request, proxy: SplitResult | None, env: Mapping[str, str], timeout: float
) -> socket.socket:
    url = request.parts
    host, port = url.hostname or "", url.port or DEFAULT_PORTS[url.scheme]
    first_hop = (proxy.hostname or "", proxy.port or 80) if proxy else (host, port)
    with closing(http.client.HTTPConnection(*first_hop, timeout=timeout)) as connection:
        if proxy and _tunnels(request):
            connection.set_tunnel(host, port, dict(_proxy_login(proxy)))
        connection.connect()
        sock: socket.socket = connection.sock.dup()
    if url.scheme == "http":
        return sock
    files = tuple(sorted({env[name] for name in TRUST_VARIABLES if env.get(name)}))
    with sock:
        context = _trusting(files, env.get("SSL_CERT_DIR"), request.is_grpc)
        return context.wrap_socket(sock, server_hostname=host)


@cache
def _trusting(files: tuple[str, ...], folder: str | None, grpc: bool) -> ssl.SSLContext:
    context = ssl.create_default_context()
    context.set_alpn_protocols(["h2" if grpc else "http/1.1"])
    for file in files:
        try:
            context.load_verify_locations(file)
        except OSError as error:
            raise UnservableError(f"the trust store {file} cannot be read ({error})") from None
    if folder:
        context.load_verify_locations(capath=folder)
    return context


def _call(
    sock: socket.socket, request: Request, headers: Pairs, proxy: SplitResult | None
) -> Response:
    url = request.parts
    target = (url.path or "/") + (f"?{url.query}" if url.query else "")
    headers = [("host", url.netloc.rpartition("@")[2]), *headers]
    if proxy:
        target, headers = request.url, [*headers, *_proxy_login(proxy)]
    if request.body or request.method in ("POST", "PUT", "PATCH"):
        headers.append(("content-length", str(len(request.body))))
    connection = http.client.HTTPConnection(url.hostname or "")
    connection.sock = sock
    connection.putrequest(request.method, target, skip_host=True)
    for name, value in headers:
        connection.putheader(name, value)
    connection.endheaders(request.body)
    with connection.getresponse() as reply:
        body = reply.read(BODY_LIMIT + 1)
        require_small(len(body))
        if reply.length:
            raise ConnectionError("its response broke off")
        return _response(reply, body)


def _response(reply: http.client.HTTPResponse, body: bytes) -> Response:
    """No compression was asked for, so any that there is belongs to the stored object."""
    encoding = reply.getheader("content-encoding", "").lower()
    if body and encoding in ("br", "zstd", "compress"):
        raise UnservableError(
            f"its response is compressed with {encoding}, so it cannot be searched for secrets. "
            "Write this exchange by hand"
        )
    headers = [(name.lower(), " ".join(value.split())) for name, value in reply.getheaders()]
    return Response(reply.status, headers, body)

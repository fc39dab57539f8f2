"""A throw-away certificate authority. Its key is only ever in memory."""

import ssl
from collections.abc import Callable
from pathlib import Path

import trustme
from cryptography import x509
from cryptography.hazmat.primitives.serialization import NoEncryption, pkcs12


class Authority:
    """Makes a certificate for any host that a side asks for, and the files that trust it."""

    def __init__(self, folder: Path) -> None:
        self._ca = trustme.CA(organization_name="regression-harness")
        self._contexts: dict[str, ssl.SSLContext] = {}
        pem = self._ca.cert_pem.bytes()
        self.pem_file = folder / "authority.pem"
        self.pem_file.write_bytes(pem)
        entry = pkcs12.PKCS12Certificate(x509.load_pem_x509_certificate(pem), b"harness")
        self.java_store = folder / "authority.p12"
        self.java_store.write_bytes(pkcs12.serialize_java_truststore([entry], NoEncryption()))

    def context(self, host_for: Callable[[str | None], str]) -> ssl.SSLContext:
        """For one connection. `host_for` turns the name a client asks for into the one to prove."""

        def choose(tls: ssl.SSLSocket | ssl.SSLObject, name: str | None, _: object) -> int | None:
            try:
                tls.context = self._context_of(host_for(name))
            except ValueError:
                return ssl.ALERT_DESCRIPTION_UNRECOGNIZED_NAME
            return None

        context = _server_context()
        context.sni_callback = choose
        return context

    def _context_of(self, host: str) -> ssl.SSLContext:
        if host not in self._contexts:
            context = _server_context()
            self._ca.issue_cert(host).configure_cert(context)
            self._contexts[host] = context
        return self._contexts[host]


def _server_context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    # In this order only gRPC, which has no choice, speaks HTTP/2.
    context.set_alpn_protocols(["http/1.1", "h2"])
    context.num_tickets = 0
    return context

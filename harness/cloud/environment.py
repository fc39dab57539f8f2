"""The variables that send a program's requests to the proxy and make it trust the proxy."""

import ipaddress
import re
from collections.abc import Mapping, Sequence

from harness.cloud.authority import Authority

LOOPBACK = ("localhost", "127.0.0.1", "::1")
TRUST_VARIABLES = (
    "SSL_CERT_FILE",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS",
    "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
    "AWS_CA_BUNDLE",
    "HTTPLIB2_CA_CERTS",
    "GIT_SSL_CAINFO",
)
_PROXY_VARIABLE = re.compile(r"(?i)(no|all|https?|grpc|no_grpc)_proxy")


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def chosen_direct_hosts(side_env: Mapping[str, str]) -> list[str] | None:
    """The loopback part of a side's own NO_PROXY, if it sets one."""
    listed = side_env.get("no_proxy", side_env.get("NO_PROXY"))
    return None if listed is None else list(filter(is_loopback, re.split(r"[,\s]+", listed)))


def proxied(
    env: Mapping[str, str], port: int, authority: Authority, direct_hosts: Sequence[str]
) -> dict[str, str]:
    address = f"http://127.0.0.1:{port}"
    routes = {"http_proxy": address, "https_proxy": address, "no_proxy": ",".join(direct_hosts)}
    java = [
        *(f"-D{scheme}.proxyHost=127.0.0.1" for scheme in ("http", "https")),
        *(f"-D{scheme}.proxyPort={port}" for scheme in ("http", "https")),
        f"-Dhttp.nonProxyHosts={'|'.join(direct_hosts).replace('::1', '[::1]')}",
        f'-Djavax.net.ssl.trustStore="{authority.java_store}"',
        "-Djavax.net.ssl.trustStoreType=PKCS12",
        "-Djavax.net.ssl.trustStorePassword=",
    ]
    return {
        **{name: value for name, value in env.items() if not _PROXY_VARIABLE.fullmatch(name)},
        **routes,
        **{name.upper(): value for name, value in routes.items()},
        **dict.fromkeys(TRUST_VARIABLES, str(authority.pem_file)),
        "NODE_USE_ENV_PROXY": "1",
        "JAVA_TOOL_OPTIONS": " ".join([env.get("JAVA_TOOL_OPTIONS", ""), *java]).strip(),
    }

"""The address of a translation service, and what may be sent to it."""

import ipaddress
from urllib.parse import urlsplit


def is_loopback(endpoint: str) -> bool:
    try:
        host = urlsplit(endpoint).hostname or ""
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def is_private(endpoint: str) -> bool:
    """Whether credentials would reach it unread by others."""
    return endpoint.startswith("https://") or (endpoint.startswith("http://") and is_loopback(endpoint))


def server_name(endpoint: str) -> str:
    """For the store. A server on this machine is the same on any port."""
    return "loopback" if is_loopback(endpoint) else endpoint

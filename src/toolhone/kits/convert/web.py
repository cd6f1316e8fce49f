"""Fetch a URL, within a size limit and, if asked, from public addresses only."""

import asyncio
import socket
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import TYPE_CHECKING

from toolhone.core.errors import ToolhoneError, needs_extra
from toolhone.core.files import too_large

if TYPE_CHECKING:
    from httpx2 import URL, AsyncClient, Request, Response

MOST_REDIRECTS = 10

_NAT64 = ip_network("64:ff9b::/96")


@dataclass(frozen=True)
class Download:
    url: str  # after redirects
    data: bytes
    media_type: str
    charset: str


def is_public(address: str) -> bool:
    """An IPv6 address that carries an IPv4 one is judged by that."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        translated = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        if carried := ip.ipv4_mapped or ip.sixtofour or translated:
            return is_public(str(carried))
        if ip.is_site_local:
            return False
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


async def fetch(url: str, limit: int, *, public_only: bool) -> Download:
    with needs_extra("convert", "Fetching a URL"):
        import httpx2
    try:
        place = httpx2.URL(url)
        # A proxy would look the name up again, out of our sight.
        async with httpx2.AsyncClient(timeout=None, trust_env=not public_only) as client:
            for _ in range(MOST_REDIRECTS + 1):
                request = await _request(client, place, public_only)
                response = await client.send(request, stream=True)
                if not response.has_redirect_location:
                    return await _read(response, place, limit)
                await response.aclose()
                place = place.join(response.headers["location"])
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError, OverflowError) as error:
        raise _failed(str(error) or type(error).__name__) from None
    raise _failed(f"it redirects more than {MOST_REDIRECTS} times")


async def _request(client: "AsyncClient", url: "URL", public_only: bool) -> "Request":
    headers = {"User-Agent": "toolhone", "Host": url.netloc.decode()}
    if not public_only:
        return client.build_request("GET", url, headers=headers)
    host = url.raw_host.decode()
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    addresses = [str(entry[4][0]) for entry in found]
    if not all(map(is_public, addresses)):
        raise ToolhoneError(
            "PRIVATE_ADDRESS",
            f"{host} is a private or loopback address, so it was not contacted.",
            "Give a public URL, or ask the user to serve the kit with `?allow_private=true`.",
        )
    # Connect to the address that was checked: a second look-up could give another.
    pinned = url.copy_with(host=addresses[0])
    return client.build_request("GET", pinned, headers=headers, extensions={"sni_hostname": host})


async def _read(response: "Response", url: "URL", limit: int) -> Download:
    if not response.is_success:
        raise _failed(f"the server answered {response.status_code} {response.reason_phrase}")
    data = bytearray()
    async for chunk in response.aiter_bytes():
        data += chunk
        if len(data) > limit:
            raise too_large("The download", limit)
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    plain = url.copy_with(userinfo=b"")
    return Download(str(plain), bytes(data), media_type, response.charset_encoding or "")


def _failed(cause: str) -> ToolhoneError:
    fix = "Check the URL, or save the page from a browser and convert that file."
    return ToolhoneError("FETCH_FAILED", f"It could not be fetched: {cause.rstrip('.')}.", fix)

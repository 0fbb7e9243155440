"""Whom the server answers, and keeping its business on this machine."""

import secrets
import socket

import psutil
from starlette.datastructures import Headers, MutableHeaders
from starlette.formparsers import MultiPartParser
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit import net_util
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

LOOPBACK = ("localhost", "127.0.0.1")
COOKIE = "metriclab_browser"
REFUSAL = "This server does not answer to that name. Its owner can add it with --allow-host."


def keep_to_this_machine() -> None:
    """Neither library has a setting for these."""
    # Streamlit asks an outside service for the machine's address: at the start, and whenever a
    # page of another origin connects.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
    # Starlette moves an upload to a temporary file once it passes this size, unless that is zero.
    MultiPartParser.spool_max_size = 0


def own_addresses() -> list[str]:
    """The IPv4 addresses at which other machines may find this one."""
    found = [address for card in psutil.net_if_addrs().values() for address in card]
    return [a.address for a in found if a.family == socket.AF_INET and a.address not in LOOPBACK]


def own_names(host: str) -> list[str]:
    """The names that visitors may use when the server listens on `host`."""
    if host in LOOPBACK:
        return list(LOOPBACK)
    name = socket.gethostname()
    return [*LOOPBACK, host, name, f"{name}.local", *own_addresses()]


def refuse_other_names(app: ASGIApp) -> ASGIApp:
    """Middleware against DNS rebinding. Streamlit applies this rule to its WebSocket alone."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and not is_host_allowed(Headers(scope=scope).get("host")):
            await PlainTextResponse(REFUSAL, status_code=403)(scope, receive, send)
        else:
            await app(scope, receive, send)

    return guarded


def mark_browser(app: ASGIApp) -> ASGIApp:
    """Middleware that gives each browser a random cookie, by which a reload finds its own work."""

    async def marking(scope: Scope, receive: Receive, send: Send) -> None:
        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                cookie = f"{COOKIE}={secrets.token_urlsafe()}; Path=/; HttpOnly; SameSite=Lax"
                headers = MutableHeaders(scope=message)
                headers.append("set-cookie", cookie)
                headers["cache-control"] = "no-store"  # or a proxy could hand it to others
            await send(message)

        is_page = scope["type"] == "http" and "text/html" in Headers(scope=scope).get("accept", "")
        is_new = is_page and COOKIE not in HTTPConnection(scope).cookies
        await app(scope, receive, marked if is_new else send)

    return marking

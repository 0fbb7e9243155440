"""The routes and the start-up that the app adds to Streamlit's server."""

import secrets
import threading
import webbrowser
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

MAX_PREVIEW_REQUEST = 1000  # bytes


class PreviewChannel:
    """One visitor's way to redraw charts during a drag, without the cost of a rerun.

    The session holds the only strong reference, so the channel goes when the visitor does.
    """

    def __init__(self) -> None:
        self.token = secrets.token_urlsafe()
        self.answer: Callable[[Any], str] = lambda places: "{}"
        _channels[self.token] = self


_channels: WeakValueDictionary[str, PreviewChannel] = WeakValueDictionary()


async def _preview(request: Request) -> Response:
    channel = _channels.get(request.path_params["token"])
    if channel is None:
        return Response(status_code=404)
    if int(request.headers.get("content-length", MAX_PREVIEW_REQUEST)) >= MAX_PREVIEW_REQUEST:
        return Response(status_code=413)
    try:
        figures = await run_in_threadpool(channel.answer, await request.json())
    except ValueError:  # the rerun that follows shows the reason
        return Response(status_code=422)
    return _uncompressed(Response(figures, media_type="application/json"))


async def _plotly(request: Request) -> Response:
    """The copy inside the plotly package, so that the page needs no other host."""
    package = find_spec("plotly")
    assert package and package.origin
    script = Path(package.origin).parent / "package_data" / "plotly.min.js"
    return _uncompressed(FileResponse(script, headers={"Cache-Control": "max-age=86400"}))


def _uncompressed(response: Response) -> Response:
    """Compressing would block the server for longer than sending takes."""
    response.headers["Content-Encoding"] = "identity"
    return response


# The prefix is whatever sub-path the app is served under.
ROUTES = [
    Route("/{prefix:path}metriclab/plotly.min.js", _plotly),
    Route("/{prefix:path}metriclab/preview/{token}", _preview, methods=["POST"]),
]


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    threading.Thread(target=_warm_up, daemon=True).start()
    if not st.get_option("server.headless"):  # Streamlit opens no browser for an st.App
        address = st.get_option("server.address").replace("0.0.0.0", "127.0.0.1")
        url = (
            f"http://{address}:{st.get_option('server.port')}/{st.get_option('server.baseUrlPath')}"
        )
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    yield


def _warm_up() -> None:
    """Import and train while the browser is still loading the page."""
    from metriclab.ui.labs import warm_up

    warm_up()

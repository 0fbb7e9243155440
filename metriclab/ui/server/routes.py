"""The routes and the start-up that the app adds to Streamlit's server."""

import asyncio
import secrets
import threading
import time
import webbrowser
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import cache
from importlib.resources import files
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from streamlit import delta_generator

from metriclab.ui.server.hosting import (
    keep_to_this_machine,
    mark_browser,
    own_addresses,
    refuse_other_names,
)
from metriclab.ui.server.memory import long_lived, tidy_forever

MAX_PREVIEW_REQUEST = 1000  # bytes
QUIET_SECONDS = 8  # for the first page to load, before any work in the background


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
    headers = {"Cache-Control": "max-age=86400"}
    return _uncompressed(Response(_plotly_script(), headers=headers, media_type="text/javascript"))


@cache
def _plotly_script() -> bytes:
    """The copy inside the plotly package, so that the page needs no other host. It is sent in one
    piece: streamed, each chunk would wait its turn behind the training."""
    return files("plotly").joinpath("package_data", "plotly.min.js").read_bytes()


def _uncompressed(response: Response) -> Response:
    """Compressing would block the server for longer than sending takes."""
    response.headers["Content-Encoding"] = "identity"
    return response


# The prefix is whatever sub-path the app is served under.
ROUTES = [
    Route("/{prefix:path}metriclab/plotly.min.js", _plotly),
    Route("/{prefix:path}metriclab/preview/{token}", _preview, methods=["POST"]),
]
MIDDLEWARE = [Middleware(refuse_other_names), Middleware(mark_browser)]


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    # The first element would check for a REPL by looking up every loaded module's file. Beside the
    # warm-up's imports, that holds the page back for most of a second.
    delta_generator._use_warning_has_been_displayed = True
    keep_to_this_machine()  # under `streamlit run` too
    threading.Thread(target=_warm_up, daemon=True).start()
    if (host := st.get_option("server.address")) == "0.0.0.0":
        for address in own_addresses():
            print(f"  Network URL: {_url(address)}", flush=True)
    if not st.get_option("server.headless"):  # Streamlit opens no browser for an st.App
        url = _url(host.replace("0.0.0.0", "127.0.0.1"))
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    tidying = asyncio.create_task(tidy_forever())
    yield
    tidying.cancel()
    from metriclab.ui.server.workers import Workers  # late, since it is slow to import

    for workers in Workers.every:
        workers.stop()


def _url(address: str) -> str:
    return f"http://{address}:{st.get_option('server.port')}/{st.get_option('server.baseUrlPath')}"


def _warm_up() -> None:
    """Import and train while the browser is still loading the page, then prepare UMAP."""
    with long_lived():
        from metriclab.ui.server.projections import compile_umap
        from metriclab.ui.workspaces import warm_up

        warm_up()
    time.sleep(QUIET_SECONDS)
    compile_umap()

"""Keeping the server's memory to what its present visitors need."""

import asyncio
import ctypes
import gc
import platform
from collections.abc import Iterator
from contextlib import contextmanager

from streamlit.runtime import Runtime
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.state import SessionState

TIDY_SECONDS = 5


@contextmanager
def long_lived() -> Iterator[None]:
    """Hide what is made inside from the garbage collector. Walking the libraries' objects takes a
    tenth of a second at each full collection, and importing them sets off several."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


async def tidy_forever() -> None:
    earlier: set[AppSession] = set()
    while True:
        await asyncio.sleep(TIDY_SECONDS)
        # Streamlit drops expired sessions only when it lists them or another visitor leaves, so an
        # idle server would keep its last visitors' uploads. There is no public way to list them.
        present = {info.session for info in Runtime.instance()._session_mgr.list_sessions()}
        departed, earlier = earlier - present, present
        if departed:
            _forget(departed)
        gc.collect()
        if platform.libc_ver()[0] == "glibc":  # it keeps freed pages until told otherwise
            await asyncio.to_thread(ctypes.CDLL(None).malloc_trim, 0)


def _forget(sessions: set[AppSession]) -> None:
    while sessions:
        # Streamlit's main loop holds on to the last session that it served, and clearing that
        # session's state would leave the widgets' callbacks, with all that they refer to.
        session = sessions.pop()
        session.shutdown()
        session._session_state = SessionState()
    with long_lived():
        gc.unfreeze()  # their objects may have been hidden along with the libraries'
        gc.collect()

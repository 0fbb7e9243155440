"""The scripts and the style sheet in web/. This imports nothing slow, so it can go first."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

_WEB = Path(__file__).parent / "web"


def prepare_browser() -> None:
    st.html(_WEB / "page.css")
    component("preload")(key="preload")


def component(name: str, html: str | None = None) -> Callable[..., Any]:
    """Registered at each use, since a registration belongs to one Streamlit runtime."""
    return st.components.v2.component(
        f"metriclab_{name}", html=html, js=_script(name), isolate_styles=False
    )


@cache
def _script(name: str) -> str:
    return "".join((_WEB / f"{part}.js").read_text(encoding="utf-8") for part in ("hub", name))

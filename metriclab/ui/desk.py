"""What one browser has brought and done. It outlasts a reload, and no link carries it.

A reload starts a new session, while Streamlit keeps the old one for two minutes. The new session
finds the desk by the browser's cookie. Only sessions hold it, so it goes with the last of them.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st

from metriclab.data.judgements import Judgements
from metriclab.explore.workspace import Workspace
from metriclab.ui.server.hosting import COOKIE


@dataclass(eq=False)
class Desk:
    upload: Any = None  # the files and their corrections
    workspace: Workspace | None = None  # of the upload, or of an analysis that was opened
    judgements: dict[Hashable, Judgements] = field(default_factory=dict)
    pins: dict[Hashable, dict[str, Any] | None] = field(default_factory=dict)  # of settings

    def judged(self, workspace: Workspace) -> Judgements:
        return self.judgements.get(_key(workspace), ())

    def keeper(self, workspace: Workspace) -> Callable[[Judgements], None]:
        """It stores this data's judgements. It does not hold the data, so a widget may keep it."""
        return partial(self.judgements.__setitem__, _key(workspace))

    def pinned(self, page: str, workspace: Workspace) -> dict[str, Any] | None:
        return self.pins.get((page, _key(workspace)))

    def pinner(self, page: str, workspace: Workspace) -> Callable[[dict[str, Any] | None], None]:
        return partial(self.pins.__setitem__, (page, _key(workspace)))

    def has_seen(self, workspace: Workspace) -> bool:
        return _key(workspace) in self.judgements


_desks: WeakValueDictionary[str, Desk] = WeakValueDictionary()


def desk() -> Desk:
    if "desk" not in st.session_state:
        token = st.context.cookies.get(COOKIE)
        st.session_state["desk"] = _desks.setdefault(token, Desk()) if token else Desk()
    return st.session_state["desk"]


def _key(workspace: Workspace) -> Hashable:
    """The same for as long as the first file and the ids are, however the columns are read."""
    return workspace.title.split(" + ")[0], int(workspace.data.keys.sum())

"""Charts that update in place, and sliders that redraw them during a drag."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from metriclab.explore.figures.style import Figure, to_json
from metriclab.learners.parameters import Parameter
from metriclab.threads import single_blas_thread
from metriclab.ui.server.routes import PreviewChannel
from metriclab.ui.widgets.components import component
from metriclab.ui.widgets.state import PageState

Values = dict[str, Any]


@dataclass(frozen=True)
class Slider:
    name: str
    label: str
    hint: str
    stops: Sequence[float]
    default: float

    @classmethod
    def of(cls, parameter: Parameter, default: float) -> "Slider":
        return cls(parameter.name, parameter.title, parameter.hint, parameter.stops, default)


class LiveSliders:
    """A page's sliders; there is one set a page. `values` are where they last came to rest."""

    def __init__(self, state: PageState, sliders: Sequence[Slider]) -> None:
        self._sliders = sliders
        self._channel = st.session_state.setdefault("preview_channel", PreviewChannel())
        key = f"{state.page}_sliders"
        rested = st.session_state.get(key, {}).get("rested")
        if rested and rested["revision"] > _revision():
            st.session_state["revision"] = rested["revision"]
            state.set(**self._read(rested["places"]))
        self.values: Values = {s.name: state.number(s.name, s.stops, s.default) for s in sliders}
        rows = [
            {
                **vars(slider),
                "texts": [f"{stop:,g}" for stop in slider.stops],
                "place": slider.stops.index(self.values[slider.name]),
            }
            for slider in sliders
        ]
        data = {"sliders": rows, "token": self._channel.token, "revision": _revision()}
        component("sliders", '<div class="live-sliders"></div>')(
            key=key, data=data, on_rested_change=lambda: None
        )

    def on_drag(self, preview: Callable[[Values], Mapping[str, Figure]]) -> None:
        """`preview` gives new figures by chart key. It runs outside the script: no `st` calls."""
        values, read = self.values, self._read
        answer = single_blas_thread()(lambda places: to_json(preview(values | read(places))))
        self._channel.answer = answer

    def _read(self, places: Any) -> Values:
        return {
            slider.name: slider.stops[place]
            for slider in self._sliders
            if isinstance(places, dict)
            and isinstance(place := places.get(slider.name), int)
            and 0 <= place < len(slider.stops)
        }


def chart(
    key: str,
    figure: Figure,
    *,
    view: str = "",
    live: bool = False,
    on_pick: Callable[[list[Any]], None] | None = None,
) -> None:
    """Zoom survives until `view` changes. `live` marks a chart that previews redraw. `on_pick` gets
    the rows that were clicked or lassoed, or a heat map's [row, column]."""

    def picked() -> None:
        if on_pick and (event := st.session_state[f"chart_{key}"].get("picked")):
            on_pick(event["points"])

    data = {
        "key": key,
        "figure": to_json(figure),
        "height": figure["layout"]["height"],
        "view": view or key,
        "revision": _revision() if live else None,
        "pickable": on_pick is not None,
    }
    component("chart")(key=f"chart_{key}", data=data, on_picked_change=picked)


def mark_settled() -> None:
    """Say that the numbers above are those of the sliders' positions."""
    component("settled")(key="settled", data={"revision": _revision()})


def _revision() -> int:
    return st.session_state.get("revision", 0)

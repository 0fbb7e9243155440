"""Charts that update in place, and sliders that redraw them during a drag."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from metriclab.explore.figures.style import Figure, to_json
from metriclab.learners.parameters import Parameter
from metriclab.threads import single_blas_thread
from metriclab.ui.server.routes import PreviewChannel
from metriclab.ui.widgets.components import component
from metriclab.ui.widgets.state import PageState, as_number

Values = dict[str, Any]


@dataclass(frozen=True)
class Slider:
    name: str
    label: str
    hint: str
    stops: Sequence[float]
    default: float
    ends_in_all: bool = False  # its last stop reads "all", and has the value None

    @classmethod
    def of(cls, parameter: Parameter, default: float) -> "Slider":
        return cls(parameter.name, parameter.title, parameter.hint, parameter.stops, default)

    def offering(self, state: PageState) -> "Slider":
        """With a stop for a link's value, if that lies between two."""
        value = as_number(state.linked.get(self.name, [""])[0], self.stops[0])
        is_whole = isinstance(self.stops[0], int)
        if not self.stops[0] < value < self.stops[-1] or (is_whole and value % 1):
            return self
        return replace(self, stops=sorted({*self.stops, int(value) if is_whole else value}))

    def meant(self, stop: float) -> float | None:
        return None if self.ends_in_all and stop == self.stops[-1] else stop

    def text(self, stop: float) -> str:
        return "all" if self.meant(stop) is None else f"{stop:,g}"


class LiveSliders:
    """A page's sliders; there is one set a page. `values` are where they last came to rest."""

    def __init__(self, state: PageState, sliders: Sequence[Slider]) -> None:
        self._sliders = sliders = [s.offering(state) for s in sliders]
        self._channel = st.session_state.setdefault("preview_channel", PreviewChannel())
        key = f"{state.page}_sliders"
        rested = st.session_state.get(key, {}).get("rested")
        if rested and rested["revision"] > _revision():
            st.session_state["revision"] = rested["revision"]
            state.set(**self._read(rested["places"]))
            state.drop("step")  # the sliders are those of the last step, so that is shown again
        stops = {s.name: state.number(s.name, s.stops, s.default) for s in sliders}
        self.values = self._meant(stops)
        rows = [
            {
                **vars(slider),
                "texts": list(map(slider.text, slider.stops)),
                "place": slider.stops.index(stops[slider.name]),
            }
            for slider in sliders
        ]
        data = {"sliders": rows, "token": self._channel.token, "revision": _revision()}
        component("sliders", '<div class="live-sliders"></div>')(
            key=key, data=data, on_rested_change=lambda: None
        )

    def on_drag(self, preview: Callable[[Values], Mapping[str, Figure]]) -> None:
        """`preview` gives new figures by chart key. It runs outside the script: no `st` calls."""
        values, read, meant = self.values, self._read, self._meant
        self._channel.answer = single_blas_thread()(
            lambda places: to_json(preview(values | meant(read(places))))
        )

    def _meant(self, stops: Values) -> Values:
        return {s.name: s.meant(stops[s.name]) for s in self._sliders if s.name in stops}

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


def legend(entries: list[dict[str, Any]], note: str, on_toggle: Callable[[str], None]) -> None:
    """One legend for the plots above it. `on_toggle` gets the name of an entry that is clicked."""

    def toggled() -> None:
        if name := st.session_state["legend"].get("toggled"):
            on_toggle(str(name))

    component("legend", '<div class="plot-legend"></div>')(
        key="legend", data={"entries": entries, "note": note}, on_toggled_change=toggled
    )


def slide_buttons(figure: Figure) -> None:
    """Downloads of a figure that has a width and a height. The browser makes the files."""
    buttons = "".join(
        f'<button data-format="{kind}" data-scale="{scale}">Plots as {kind.upper()}</button>'
        for kind, scale in (("svg", 1), ("png", 3))
    )
    component("slide", f'<div class="slide-buttons">{buttons}</div>')(
        key="slide", data={"figure": to_json(figure)}, width="content"
    )


def mark_settled() -> None:
    """Say that the numbers above are those of the sliders' positions."""
    component("settled")(key="settled", data={"revision": _revision()})


def _revision() -> int:
    return st.session_state.get("revision", 0)

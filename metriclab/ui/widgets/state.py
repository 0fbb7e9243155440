"""A page's settings. Each is declared once, by its widget, and the page's link is derived."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import streamlit as st

T = TypeVar("T")


class PageState:
    """Values are kept as a link holds them, as text, and checked against the options on reading."""

    def __init__(self, page: str) -> None:
        self.page = page
        pages = st.session_state.setdefault("pages", {})
        if page not in pages:
            # A link speaks for the page that it opens, and no other.
            linked = () if st.session_state.get("link_read") else st.query_params
            pages[page] = {name: st.query_params.get_all(name) for name in linked}, {}
        st.session_state["link_read"] = True
        self._texts: dict[str, list[str]] = pages[page][0]
        self.memory: dict[str, Any] = pages[page][1]  # what the link does not hold
        self._shown: dict[str, list[str]] = {}

    def number(self, name: str, stops: Sequence[T], default: float) -> T:
        """The stop nearest to the stored value."""
        try:
            wanted = float(self._texts[name][0])
        except (KeyError, ValueError):
            wanted = default
        value = min(stops, key=lambda stop: abs(stop - wanted))  # type: ignore[operator]
        self._shown[name] = [str(value)]
        return value

    def choice(
        self,
        widget: Callable[..., Any],
        name: str,
        label: str,
        options: Sequence[T],
        default: T,
        resets: Iterable[str] | None = (),
        **options_of_widget: Any,
    ) -> T:
        """One of `options`. A change drops the settings in `resets`; None drops all the others."""
        stored = self._texts.get(name, [""])[0]
        value = next((option for option in options if str(option) == stored), default)
        self._shown[name] = [str(value)]
        if widget is st.segmented_control:
            options_of_widget["required"] = True
        arguments = [label] if widget is st.toggle else [label, options]
        widget(*arguments, **self._bind(name, value, resets), **options_of_widget)
        return value

    def toggle(self, name: str, label: str, default: bool, **options: Any) -> bool:
        return self.choice(st.toggle, name, label, [False, True], default, **options)

    def choices(
        self, name: str, label: str, options: Sequence[str], default: Sequence[str], **more: Any
    ) -> tuple[str, ...]:
        """Any of `options`, in their order."""
        values = self.several(name, options, default)
        st.multiselect(label, options, **self._bind(name, list(values), ()), **more)
        return values

    def several(self, name: str, options: Sequence[str], default: Sequence[str]) -> tuple[str, ...]:
        values = tuple(option for option in options if option in self._texts.get(name, default))
        self._shown[name] = list(values) or [""]
        return values

    def set(self, **values: Any) -> None:
        for name, value in values.items():
            several = value if isinstance(value, list | tuple) else [value]
            self._texts[name] = [str(one) for one in several] or [""]

    def write_link(self) -> None:
        if self._shown != {name: st.query_params.get_all(name) for name in st.query_params}:
            st.query_params.from_dict(self._shown)

    def _bind(self, name: str, value: Any, resets: Iterable[str] | None) -> dict[str, Any]:
        key = f"{self.page}_{name}"

        def store() -> None:
            if resets is None:
                self.memory.clear()
            for dropped in list(self._texts) if resets is None else resets:
                self._texts.pop(dropped, None)
                self.memory.pop(dropped, None)
            self.set(**{name: st.session_state[key]})

        st.session_state[key] = value
        return {"key": key, "on_change": store}


def forget_pages() -> None:
    st.session_state["pages"], st.session_state["link_read"] = {}, True

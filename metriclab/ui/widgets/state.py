"""A page's settings. Each is declared once, by its widget, and the page's link is derived."""

from collections.abc import Callable, Iterable, Sequence
from math import isfinite
from typing import Any, TypeVar

import streamlit as st

T = TypeVar("T")


class PageState:
    """Values are kept as a link holds them, as text, and checked against the options on reading."""

    def __init__(self, page: str) -> None:
        self.page = page
        pages = st.session_state.setdefault("pages", {})
        is_new = page not in pages
        self._texts: dict[str, list[str]]
        self.memory: dict[str, Any]  # what the link does not hold
        self._texts, self.memory = pages.setdefault(page, ({}, {}))
        self._shown: dict[str, list[str]] = {}
        self._suggested: dict[str, list[str]] = {}
        # A link speaks for the page that it opens, and no other.
        if is_new and not st.session_state.get("link_read"):
            self.restart(**{name: st.query_params.get_all(name) for name in st.query_params})
        st.session_state["link_read"] = True

    @property
    def linked(self) -> dict[str, list[str]]:
        """What the page was opened with."""
        return self.memory.get("linked", {})

    def restart(self, **values: Any) -> None:
        """Forget everything, as if a link with these values had been opened."""
        self._texts.clear()
        self.memory.clear()
        self.set(**values)
        self.memory.update(linked=dict(self._texts), unchecked=True)

    def suggest(self, **values: Any) -> None:
        """Other defaults, for this run."""
        self._suggested |= {name: [str(value)] for name, value in values.items()}

    def text(self, name: str) -> str:
        return self._texts.get(name, self._suggested.get(name, [""]))[0]

    def number(self, name: str, stops: Sequence[T], default: float) -> T:
        """The stop nearest to the stored value."""
        wanted = as_number(self.text(name), default)
        value = min(stops, key=lambda stop: abs(stop - wanted))  # type: ignore[operator]
        self._shown[name] = [str(value)]
        return value

    def whole_number(self, name: str, label: str, default: int, **options: Any) -> int:
        text = self.text(name)
        value = int(text) if text.isdecimal() and len(text) < 10 else default
        self._shown[name] = [str(value)]
        st.number_input(label, 0, 10**9 - 1, **self._bind(name, value, ()), **options)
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
        stored = self.text(name)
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

    def drop(self, *names: str) -> None:
        for name in names:
            self._texts.pop(name, None)
            self.memory.pop(name, None)

    def refused(self) -> list[str]:
        """The values of a link that the page could not take. They are told once."""

        def meaning(texts: list[str]) -> set[object]:
            return {as_number(text, text) for text in texts}

        linked = self.linked if self.memory.pop("unchecked", False) else {}
        return [
            f"{name}={','.join(texts)} (now {','.join(self._shown[name]) or 'none'})"
            for name, texts in linked.items()
            if name in self._shown and meaning(texts) != meaning(self._shown[name])
        ]

    def mark(self, name: str) -> None:
        """Say in the link that there is something which it does not carry."""
        self._shown[name] = ["1"]

    def write_link(self) -> None:
        self.memory["link"] = self._shown
        if self._shown != {name: st.query_params.get_all(name) for name in st.query_params}:
            st.query_params.from_dict(self._shown)

    def _bind(self, name: str, value: Any, resets: Iterable[str] | None) -> dict[str, Any]:
        key = f"{self.page}_{name}"

        def store() -> None:
            if resets is None:
                self.memory.clear()
            self.drop(*(self._texts if resets is None else resets))
            self.set(**{name: st.session_state[key]})

        st.session_state[key] = value
        return {"key": key, "on_change": store}


def as_number(text: str, otherwise: T) -> float | T:
    try:
        return float(text) if isfinite(float(text)) else otherwise
    except ValueError:
        return otherwise


def forget_pages() -> None:
    st.session_state["pages"], st.session_state["link_read"] = {}, True

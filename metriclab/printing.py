"""Printing usefully, in a terminal and in Jupyter."""

from collections.abc import Iterable
from html import escape

from metriclab.phrases import listing


class Summarised:
    """Prints as a few named lines."""

    def _summary(self) -> dict[str, str]:
        raise NotImplementedError

    @staticmethod
    def _listed(names: Iterable[object]) -> str:
        texts = list(map(str, names))
        return f"{len(texts):,}: {listing(texts, 6)}" if texts else "none"

    def __repr__(self) -> str:
        lines = self._summary()
        width = max(map(len, lines))
        return "\n".join(f"{name:<{width}}  {text}" for name, text in lines.items())

    def _repr_html_(self) -> str:
        left = 'style="text-align: left"'
        rows = "".join(
            f"<tr><th {left}>{escape(name)}</th><td {left}>{escape(text)}</td></tr>"
            for name, text in self._summary().items()
        )
        return f"<table>{rows}</table>"

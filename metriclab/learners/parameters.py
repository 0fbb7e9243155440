"""How a method declares a parameter. Its check, slider, sweep, tuning and cache key follow."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple

from metriclab.errors import InputError

Values = dict[str, Any]


class Facts(NamedTuple):
    """What a default may depend on. None of it comes from a held-out label."""

    n_labels: int
    n_classes: int
    n_sources: int
    variance: float  # summed over the columns
    has_context: bool
    n_guessable: int = 0  # rows with links and without a label


@dataclass(frozen=True, eq=False)
class Parameter:
    """One setting of a method.

    Parameters
    ----------
    name : str
        The keyword of `evaluate` and of the estimator, and the name in a page's link.
    title, hint : str
        What the slider says.
    default : value, or function of `Facts`
    span : (lowest, highest)
        The slider's ends. A linear parameter must stay between them.
    scale : "linear", "log", "count", "switch", or function
        A function checks a value that has no slider, and returns it in a hashable form.
    presets : dict
        Other defaults, by the name of the preset.
    swept : sequence
        The values that Compare sweeps; by default six of the slider's.
    tried : sequence, or function
        The values that tuning tries. A function of the best values so far gives a list of
        changes, which get a round of their own.

    Examples
    --------
    >>> Parameter("ridge", "Ridge", "Larger trusts the labels less.", 0.1, (1e-3, 10), "log").name
    'ridge'
    """

    name: str
    title: str
    hint: str
    default: Any
    span: tuple[float, float] = (0, 1)
    scale: Literal["linear", "log", "count", "switch"] | Callable[[Any], Any] = "linear"
    presets: Mapping[str, Any] = field(default_factory=dict)
    swept: Sequence[float] = ()
    tried: Sequence[float] | Callable[[Values], list[Values]] = ()

    def usual(self, preset: str) -> Any:
        """The default under a preset; None if it depends on the data."""
        value = self.presets.get(preset, self.default)
        return None if callable(value) else value

    @property
    def has_slider(self) -> bool:
        return self.scale in ("linear", "log", "count")

    def checked(self, value: Any) -> Any:
        if callable(self.scale):
            return self.scale(value)
        is_number = isinstance(value, Real) and 0 <= float(value) < float("inf")
        low, high = self.span
        fits, wanted = {
            "switch": (value in (True, False), "True or False"),
            "count": (is_number and isinstance(value, Integral), "a whole number, 0 or more"),
            "log": (is_number, "a positive number"),
            "linear": (isinstance(value, Real) and low <= float(value) <= high, f"{low} to {high}"),
        }[self.scale]
        if not fits:
            raise InputError(f"{self.name} must be {wanted}, not {value!r}.")
        return {"switch": bool, "count": int}.get(self.scale, float)(value)

    @property
    def stops(self) -> Sequence[float]:
        """Where its slider can rest."""
        low, high = self.span
        if self.scale == "count":
            return sorted({int(low), *count_stops(int(low) or 10, int(high))})
        return log_stops(low, high) if self.scale == "log" else even_stops(low, high, 51)

    @property
    def sweep(self) -> Sequence[float]:
        return self.swept or self.stops[:: max((len(self.stops) - 1) // 5, 1)]


def log_stops(lowest: float, highest: float) -> list[float]:
    """Ten round numbers a decade, close to evenly spaced on a log scale."""
    digits = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
    stops = [float(f"{digit}e{power}") for power in range(-6, 7) for digit in digits]
    return [stop for stop in stops if lowest <= stop <= highest]


def count_stops(lowest: int, highest: int) -> list[int]:
    return sorted({lowest, highest, *map(round, log_stops(lowest, highest))})


def even_stops(lowest: float, highest: float, count: int) -> list[float]:
    step = (highest - lowest) / (count - 1)
    return [round(lowest + place * step, 6) + 0.0 for place in range(count)]  # never −0

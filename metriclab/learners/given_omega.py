"""An Ω that the user sets, in place of the learned one."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

from metriclab.errors import InputError

Entries = tuple[tuple[Any, float], ...]
Omega = str | Mapping[Any, float] | Entries


def checked_omega(omega: Any) -> str | Entries:
    """In a form that can be a cache's key."""
    if isinstance(omega, str) and omega in ("learned", "alike"):
        return omega
    try:
        entries = None if isinstance(omega, str) or getattr(omega, "ndim", 1) > 1 else dict(omega)
    except (TypeError, ValueError):
        entries = None
    if entries is None:
        raise InputError(
            'omega must be "learned", "alike", or a dict from sources to their correlations with '
            f"the target; not {omega!r}."
        )
    for name, value in entries.items():
        if not isinstance(value, Real) or not -1 <= float(value) <= 1:
            raise InputError(f"omega[{name!r}] must be from −1 to 1, not {value!r}.")
    return tuple((name, float(entries[name])) for name in sorted(entries, key=str))

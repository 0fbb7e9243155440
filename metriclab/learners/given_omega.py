"""An Ω that the user sets, in place of the learned one."""

from collections.abc import Hashable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from metriclab.arrays import Floats
from metriclab.errors import InputError

Entries = tuple[tuple[Any, float], ...]
Omega = str | Mapping[Any, float] | Entries


def checked_omega(omega: Any) -> str | Entries:
    """In a form that can be a cache's key."""
    if isinstance(omega, str) and omega in ("learned", "alike"):
        return omega
    try:
        entries = None if isinstance(omega, str | np.ndarray) else dict(omega)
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


def given_correlations(omega: Any, sources: Sequence[Hashable]) -> Floats | None:
    """One for each source, or None if Ω is to be learned. A source that is not named has 0.

    Ω ⪰ 0 takes Σ ρᵢ² ≤ 1, so larger entries are scaled down together.
    """
    checked = checked_omega(omega)
    if checked == "learned":
        return None
    entries = dict.fromkeys(sources, 1.0) if isinstance(checked, str) else dict(checked)
    if strangers := [name for name in entries if name not in sources]:
        raise InputError(f"omega names {strangers[0]!r}, which is not a source: {list(sources)}.")
    row = np.array([entries.get(name, 0.0) for name in sources])
    return row / max(float(np.linalg.norm(row)), 1.0)

"""When two spellings are one word: Yes and yes, 1 and 1.0."""

import re
from collections.abc import Iterable

import numpy as np

from metriclab.arrays import Ints

_WHOLE_WITH_ZEROS = re.compile(r"^([+-]?\d+)[.,]00?$")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # East Asian forms of ASCII
_LONGEST_CODE = 2  # in codes as short as "a" and "A", or "Aa" and "AA", letter case has meaning


def without_zeros(text: str) -> str:
    return _WHOLE_WITH_ZEROS.sub(r"\1", text)


def spelling_key(text: str) -> str:
    text = re.sub(r"^\+(?=\d)", "", without_zeros(" ".join(text.translate(_FULL_WIDTH).split())))
    return text.casefold() if len(text) > _LONGEST_CODE or text.lower() == "no" else text


def united_names(old: Iterable[str], new: Iterable[str]) -> tuple[tuple[str, ...], Ints]:
    """The old names followed by those that are new, and the place there of each of `new`."""
    place_of = {name: place for place, name in enumerate(old)}
    by_key = {spelling_key(str(name)): name for name in place_of}
    for word, digit in (("true", "1"), ("false", "0")):  # as a database would save them
        if word in by_key:
            by_key.setdefault(digit, by_key[word])
    meant = (n if n in place_of else by_key.setdefault(spelling_key(str(n)), n) for n in new)
    places = [place_of.setdefault(name, len(place_of)) for name in meant]
    return tuple(place_of), np.array(places, dtype=np.intp)

"""When two spellings are one word: Yes and yes, 1 and 1.0."""

import re

_WHOLE_WITH_ZEROS = re.compile(r"^([+-]?\d+)[.,]00?$")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # East Asian forms of ASCII
_LONGEST_CODE = 2  # in codes as short as "a" and "A", or "Aa" and "AA", letter case has meaning


def without_zeros(text: str) -> str:
    return _WHOLE_WITH_ZEROS.sub(r"\1", text)


def spelling_key(text: str) -> str:
    text = re.sub(r"^\+(?=\d)", "", without_zeros(" ".join(text.translate(_FULL_WIDTH).split())))
    return text.casefold() if len(text) > _LONGEST_CODE or text.lower() == "no" else text

"""Users' text, made safe to show in Markdown."""

import re


def code_span(text: object) -> str:
    """Markdown that shows `text` as typed. Backslash escapes would leave bare links live."""
    flat = " ".join(str(text).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", flat)), default=0))
    return f"{fence} {flat} {fence}"

"""Users' text, made safe to show in Markdown."""

import re


def code_span(text: object) -> str:
    """Markdown that shows `text` as typed. Backslash escapes would leave bare links live."""
    flat = " ".join(str(text).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", flat)), default=0))
    return f"{fence} {flat} {fence}"


def sentence(message: object) -> str:
    """A message as Markdown: a code span if it could hold a link, an image or other markup."""
    text = str(message)
    is_plain = (
        re.fullmatch(r"(?:[\w ,;'()=%+]|[.:](?= |$)|(?<=\w)-(?=\w))*", text) and "_" not in text
    )
    return text if is_plain else code_span(text)

"""Factors that describe entities by their relations alone. `columns` can add them as context."""

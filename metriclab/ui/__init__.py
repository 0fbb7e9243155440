"""Widgets, state and caches: the only package that imports Streamlit."""

import os

# Arrow's own allocator keeps what each page's short-lived thread has freed. It reads this once.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")

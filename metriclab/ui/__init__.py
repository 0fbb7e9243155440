"""Widgets, state and caches: the only package that imports Streamlit."""

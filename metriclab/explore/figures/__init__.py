"""Projections and Plotly figures, as pure functions."""

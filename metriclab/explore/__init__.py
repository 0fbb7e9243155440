"""Caches, projections, selections and figures, for the app and for notebooks."""

"""Columns that say what the relations know about each entity."""

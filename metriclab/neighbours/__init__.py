"""Nearest rows, and their vote."""

"""Held-out scoring, tuning and experiments."""

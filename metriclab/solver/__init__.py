"""Constraints, and the solvers that turn them into a metric."""

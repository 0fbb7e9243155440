"""Metric learners, as scikit-learn estimators."""

"""Metric learning on relational data."""

import lazy_loader

# The public names are in __init__.pyi. Each is imported on first use, so that `metriclab --help`
# loads no scientific library.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

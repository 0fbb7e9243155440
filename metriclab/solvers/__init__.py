"""The optimisers. They see constraints and matrices, never data sets."""

"""Controls and charts, and the state that they keep."""

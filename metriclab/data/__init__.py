"""The data set types, and what can be said about one."""

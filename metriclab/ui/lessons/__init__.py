"""The lessons of the Learn page. Each module has a `TITLE` and a `show(state)`."""

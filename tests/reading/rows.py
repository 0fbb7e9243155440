"""Small tables as text: 24 things of three kinds, in a ring."""

N = 24
KINDS = ("red", "green", "blue")


def kind(row):
    return KINDS[row % 3]


def size(row):
    """A measure that tells nothing of the kind."""
    return row * 7 % 11 + row / 100 + 0.25


def after(row):
    return (row + 1) % N


def lines(header, row, rows=range(N)):
    """A file with this header, if any, and `row(i)` for each i."""
    return "\n".join([header] * bool(header) + [row(i) for i in rows]) + "\n"


def notes(data):
    return "\n".join(data.notes)


NODES = lines("id,size,label", lambda i: f"{i},{size(i)},{kind(i)}")
RING = lines("", lambda i: f"{i} {after(i)}")
